package main

import (
	"fmt"
	"math/bits"
	"strings"
)

// neon is the back end for arm64. Go's assembler lacks most vector float instructions, so all
// vector instructions are encoded here, each with its Arm syntax in a comment.
type neon struct{}

// R0 to R17 are allocated. These have one job each.
const (
	neonArgs      = "R19"
	neonConstants = "R20"
	neonScratch   = 21
)

func (neon) target() target { return target{"neon", "arm64", 4, 32, 18} }

func (neon) temps(o op) int {
	switch o {
	case opMulHigh:
		return 2
	case opIfGreater, opMax, opMin, opFMA:
		return 1
	}
	return 0
}

func (neon) multiples(k *kernel, stride *register, n int) []address {
	all := []address{{}, {index: stride, scale: 1}}
	for i := 2; i < n; i++ {
		all = append(all, address{index: k.sum(all[i-1].index, stride), scale: 1})
	}
	return all
}

func (neon) prologue() []string {
	return []string{"MOVD a+0(FP), " + neonArgs, "MOVD $constants<>(SB), " + neonConstants}
}

func (neon) epilogue() []string { return []string{"RET"} }

func (neon) name(r *register) string {
	if r == nil {
		return ""
	}
	return fmt.Sprint("R", r.real)
}

// An encoding is an instruction with its register fields empty, and its syntax.
type encoding struct {
	word   uint32
	syntax string
}

// with fills in the registers d, n and m.
func (e encoding) with(regs ...int) string {
	text := e.syntax
	for i, r := range regs {
		e.word |= uint32(r) << []int{0, 5, 16}[i]
		text = strings.Replace(text, "_", fmt.Sprint(r), 1)
	}
	return fmt.Sprintf("WORD $0x%08x // %s", e.word, text)
}

// sized returns an instruction for float32 as it is, or its form for float64, which has one more bit set.
func (e encoding) sized(double bool, bit int) encoding {
	if double {
		return encoding{e.word | 1<<bit, strings.ReplaceAll(e.syntax, ".4s", ".2d")}
	}
	return e
}

// The bits that choose float64: in arithmetic, and in loads.
const sizeBit, loadSizeBit = 22, 10

const (
	floats2 = " v_.4s, v_.4s"
	floats3 = floats2 + ", v_.4s"
	bytes3  = " v_.16b, v_.16b, v_.16b"
	longs3  = " v_.2d, v_.2d, v_.2d"
)

var (
	neonEncodings = map[op]encoding{
		opZero:     {0x4f000400, "movi v_.4s, #0"},
		opAddFloat: {0x4e20d400, "fadd" + floats3}, opSub: {0x4ea0d400, "fsub" + floats3},
		opMul: {0x6e20dc00, "fmul" + floats3}, opDiv: {0x6e20fc00, "fdiv" + floats3},
		opSqrt: {0x6ea1f800, "fsqrt" + floats2}, opToFloat: {0x4e21d800, "scvtf" + floats2},
		opAnd: {0x4e201c00, "and" + bytes3}, opOr: {0x4ea01c00, "orr" + bytes3}, opXor: {0x6e201c00, "eor" + bytes3},
		opAddInt: {0x4ea08400, "add" + floats3}, opSubInt: {0x6ea08400, "sub" + floats3}, opMulInt: {0x4ea09c00, "mul" + floats3},
		opZipLow32: {0x4e803800, "zip1" + floats3}, opZipHigh32: {0x4e807800, "zip2" + floats3},
		opZipLow64: {0x4ec03800, "zip1" + longs3}, opZipHigh64: {0x4ec07800, "zip2" + longs3},
	}
	fmla   = encoding{0x4e20cc00, "fmla" + floats3}
	fcmgt  = encoding{0x6ea0e400, "fcmgt" + floats3}
	bsl    = encoding{0x6e601c00, "bsl" + bytes3}
	umull  = encoding{0x2ea0c000, "umull v_.2d, v_.2s, v_.2s"}
	umull2 = encoding{0x6ea0c000, "umull2 v_.2d, v_.4s, v_.4s"}
	uzp2   = encoding{0x4e805800, "uzp2" + floats3}
	fcvtn  = encoding{0x0e616800, "fcvtn v_.2s, v_.2d"}
	ld1r   = encoding{0x4d40c800, "ld1r {v_.4s}, [x_]"}
)

func (b neon) lower(in *instruction, constant func(int) int) []string {
	dst, src := b.name(in.dst), names(in.src, b.name)
	scratch, ld1r := fmt.Sprint("R", neonScratch), ld1r.sized(in.double, loadSizeBit)
	switch in.op {
	case opArg:
		return lines(line("MOVD", "("+in.text+")("+neonArgs+")", dst))
	case opAddArg:
		return lines(line("MOVD", "("+in.text+")("+neonArgs+")", scratch), line("ADD", scratch, dst))
	case opSet:
		return lines(line("MOVD", immediate(in.n), dst))
	case opAdd:
		return lines(line("ADD", src[0], src[1], dst))
	case opAddN:
		return lines(line("ADD", immediate(in.n), dst))
	case opLoad:
		return lines(line("MOVD", fmt.Sprintf("%d(%s)", in.at.offset, b.name(in.at.base)), dst))
	case opLoadIndex:
		return lines(line("MOVWU", fmt.Sprintf("%d(%s)", in.at.offset, b.name(in.at.base)), dst))
	case opJump:
		return lines(line("B", in.text))
	case opJumpBelow:
		return lines(line("CMP", immediate(in.n), src[0]), line("BLT", in.text))
	case opCountDown:
		return lines(line("SUBS", "$1", dst), line("BNE", in.text))
	case opConstant:
		return lines(line("ADD", immediate(constant(in.n)), neonConstants, scratch), ld1r.with(in.dst.real, neonScratch))
	case opSplatArg:
		return lines(line("ADD", "$("+in.text+")", neonArgs, scratch), ld1r.with(in.dst.real, neonScratch))
	case opBroadcast:
		code, base := b.indexed(in.at)
		return append(code, ld1r.with(in.dst.real, base))
	case opPrefetch:
		code, base := b.indexed(in.at)
		return append(code, line("PRFM", fmt.Sprintf("(R%d)", base), "PLDL1KEEP"))
	case opLoadVector, opLoadQuad:
		return b.access("ldr", 1<<22, in.dst.real, in.at)
	case opStore:
		return b.access("str", 0, in.src[0].real, in.at)
	case opStoreHalf:
		code, base := b.indexed(in.at)
		return append(code, encoding{0xfd000000 | uint32(in.at.offset/8)<<10, fmt.Sprintf("str d_, [x_, #%d]", in.at.offset)}.with(in.src[0].real, base))
	}
	return b.compute(in)
}

// indexed returns a register that holds the address without its offset, and the code that sets it.
func (b neon) indexed(a address) ([]string, int) {
	if a.index == nil {
		return nil, a.base.real
	}
	index := fmt.Sprintf("%s<<%d", b.name(a.index), bits.TrailingZeros(uint(a.scale)))
	return lines(line("ADD", index, b.name(a.base), fmt.Sprint("R", neonScratch))), neonScratch
}

func (b neon) access(mnemonic string, load uint32, vector int, a address) []string {
	if a.index != nil && a.scale == 1 && a.offset == 0 {
		return lines(encoding{0x3ca06800 | load, mnemonic + " q_, [x_, x_]"}.with(vector, a.base.real, a.index.real))
	}
	code, base := b.indexed(a)
	withOffset := encoding{0x3d800000 | load | uint32(a.offset/16)<<10, fmt.Sprintf("%s q_, [x_, #%d]", mnemonic, a.offset)}
	return append(code, withOffset.with(vector, base))
}

func neonCopy(dst, src int) string { return neonEncodings[opOr].with(dst, src, src) }

func (neon) compute(in *instruction) []string {
	number := func(r *register) int { return r.real }
	dst, src, temps := in.dst.real, names(in.src, number), names(in.temps, number)
	fcmgt := fcmgt.sized(in.double, sizeBit)
	// The instructions fmax and fmin treat NaN and −0 otherwise than x86 does, so those compare and select too.
	choose := func(a, b, c, d int) []string {
		if dst != c && dst != d {
			return lines(fcmgt.with(dst, a, b), bsl.with(dst, c, d))
		}
		return lines(fcmgt.with(temps[0], a, b), bsl.with(temps[0], c, d), neonCopy(dst, temps[0]))
	}
	shift := func(word uint32, field int, mnemonic string) []string {
		return lines(encoding{word | uint32(field)<<16, fmt.Sprintf("%s%s, #%d", mnemonic, floats2, in.n)}.with(dst, src[0]))
	}
	switch in.op {
	case opFMA:
		switch dst {
		case src[2]:
			return lines(fmla.with(dst, src[0], src[1]))
		case src[0], src[1]:
			return lines(neonCopy(temps[0], src[2]), fmla.with(temps[0], src[0], src[1]), neonCopy(dst, temps[0]))
		}
		return lines(neonCopy(dst, src[2]), fmla.with(dst, src[0], src[1]))
	case opMax:
		return choose(src[0], src[1], src[0], src[1])
	case opMin:
		return choose(src[1], src[0], src[0], src[1])
	case opIfGreater:
		return choose(src[0], src[1], src[2], src[3])
	case opAddFloat, opSub, opMul, opDiv, opSqrt:
		return lines(neonEncodings[in.op].sized(in.double, sizeBit).with(append([]int{dst}, src...)...))
	case opNarrow:
		return lines(fcvtn.with(dst, src[0]))
	case opMulHigh:
		return lines(umull.with(temps[0], src[0], src[1]), umull2.with(temps[1], src[0], src[1]), uzp2.with(dst, temps[0], temps[1]))
	case opShiftLeft:
		return shift(0x4f005400, 32+in.n, "shl")
	case opShiftRight:
		return shift(0x6f000400, 64-in.n, "ushr")
	case opShiftSigned:
		return shift(0x4f000400, 64-in.n, "sshr")
	}
	return lines(neonEncodings[in.op].with(append([]int{dst}, src...)...))
}
