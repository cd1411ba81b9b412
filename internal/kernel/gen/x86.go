package main

import (
	"fmt"
	"slices"
	"strings"
)

// x86 is the back end for AVX2 and for AVX-512, which differ in little but their registers.
type x86 struct{ wide bool }

// x86Scalars leaves out DI, which points to the args.
var x86Scalars = []string{"AX", "BX", "CX", "DX", "SI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}

func (b x86) target() target {
	if b.wide {
		return target{"avx512", "amd64", 16, 32, len(x86Scalars)}
	}
	return target{"avx2", "amd64", 8, 16, len(x86Scalars)}
}

func (b x86) temps(o op) int {
	switch {
	case o == opMulHigh:
		return 3
	case o == opIfGreater && !b.wide:
		return 1
	}
	return 0
}

// multiples needs a register only for the odd multiples, since an address can scale its index.
func (x86) multiples(k *kernel, stride *register, n int) []address {
	all := []address{{}, {index: stride, scale: 1}}
	for i := 2; i < n; i++ {
		if i%2 == 0 {
			all = append(all, address{index: all[i/2].index, scale: 2 * all[i/2].scale})
		} else {
			all = append(all, address{index: k.sum(k.sum(all[i-2].index, stride), stride), scale: 1})
		}
	}
	return all
}

func (x86) prologue() []string { return []string{"MOVQ a+0(FP), DI"} }
func (x86) epilogue() []string { return []string{"VZEROUPPER", "RET"} }

func (b x86) name(r *register) string {
	switch {
	case r == nil:
		return ""
	case !r.vector:
		return x86Scalars[r.real]
	case b.wide:
		return fmt.Sprint("Z", r.real)
	}
	return fmt.Sprint("Y", r.real)
}

func (b x86) address(a address) string {
	text := fmt.Sprintf("%d(%s)", a.offset, b.name(a.base))
	if a.index != nil {
		text += fmt.Sprintf("(%s*%d)", b.name(a.index), a.scale)
	}
	return text
}

var x86Mnemonics = map[op]string{
	opAddFloat: "VADDPS", opSub: "VSUBPS", opMul: "VMULPS", opDiv: "VDIVPS", opSqrt: "VSQRTPS",
	opMax: "VMAXPS", opMin: "VMINPS", opAnd: "VANDPS", opOr: "VORPS", opXor: "VXORPS",
	opAddInt: "VPADDD", opSubInt: "VPSUBD", opMulInt: "VPMULLD", opToFloat: "VCVTDQ2PS",
	opShiftLeft: "VPSLLD", opShiftRight: "VPSRLD", opShiftSigned: "VPSRAD",
	opZipLow32: "VUNPCKLPS", opZipHigh32: "VUNPCKHPS", opZipLow64: "VUNPCKLPD", opZipHigh64: "VUNPCKHPD",
}

// x86Doubles turns the instructions for float32 into those for float64.
var x86Doubles = strings.NewReplacer("PS ", "PD ", "SS ", "SD ")

func (b x86) lower(in *instruction, constant func(int) int) []string {
	code := b.lowerSingle(in, constant)
	if in.double && in.op != opNarrow {
		for i := range code {
			code[i] = x86Doubles.Replace(code[i])
		}
	}
	return code
}

// half returns the name of a vector register's lower half.
func (b x86) half(name string) string {
	if b.wide {
		return "Y" + name[1:]
	}
	return "X" + name[1:]
}

func (b x86) lowerSingle(in *instruction, constant func(int) int) []string {
	dst, src, at := b.name(in.dst), names(in.src, b.name), b.address(in.at)
	switch in.op {
	case opArg:
		return lines(line("MOVQ", "("+in.text+")(DI)", dst))
	case opAddArg:
		return lines(line("ADDQ", "("+in.text+")(DI)", dst))
	case opSet:
		return lines(line("MOVQ", immediate(in.n), dst))
	case opAdd:
		return lines(line("LEAQ", fmt.Sprintf("(%s)(%s*1)", src[0], src[1]), dst))
	case opAddN:
		return lines(line("ADDQ", immediate(in.n), dst))
	case opLoad:
		return lines(line("MOVQ", at, dst))
	case opLoadIndex:
		return lines(line("MOVL", at, dst))
	case opJump:
		return lines(line("JMP", in.text))
	case opJumpBelow:
		return lines(line("CMPQ", src[0], immediate(in.n)), line("JLT", in.text))
	case opCountDown:
		return lines(line("DECQ", dst), line("JNZ", in.text))
	case opZero:
		return lines(line("VXORPS", dst, dst, dst))
	case opConstant:
		return lines(line("VBROADCASTSS", fmt.Sprintf("constants<>+%d(SB)", constant(in.n)), dst))
	case opSplatArg:
		return lines(line("VBROADCASTSS", "("+in.text+")(DI)", dst))
	case opLoadVector:
		return lines(line("VMOVUPS", at, dst))
	case opBroadcast:
		return lines(line("VBROADCASTSS", at, dst))
	case opStore:
		return lines(line("VMOVUPS", src[0], at))
	case opStoreHalf:
		return lines(line("VMOVUPS", b.half(src[0]), at))
	case opNarrow:
		return lines(line(map[bool]string{false: "VCVTPD2PSY", true: "VCVTPD2PS"}[b.wide], src[0], b.half(dst)))
	case opLoadQuad:
		return b.loadQuad(in.n, at, dst)
	case opPrefetch:
		return lines(line("PREFETCHT0", at))
	case opEvenQuads, opOddQuads:
		return b.pickQuads(in.op == opOddQuads, dst, src)
	case opFMA:
		return b.fma(dst, src[0], src[1], src[2])
	case opIfGreater:
		return b.ifGreater(dst, src, names(in.temps, b.name))
	case opMulHigh:
		return b.mulHigh(dst, src, names(in.temps, b.name))
	case opShiftLeft, opShiftRight, opShiftSigned:
		return lines(line(x86Mnemonics[in.op], immediate(in.n), src[0], dst))
	}
	slices.Reverse(src)
	return lines(line(x86Mnemonics[in.op], append(src, dst)...))
}

func (b x86) loadQuad(quad int, at, dst string) []string {
	switch {
	case quad == 0:
		return lines(line("VMOVUPS", at, "X"+dst[1:]))
	case b.wide:
		return lines(line("VINSERTF32X4", immediate(quad), at, dst, dst))
	}
	return lines(line("VINSERTF128", immediate(quad), at, dst, dst))
}

func (b x86) pickQuads(odd bool, dst string, src []string) []string {
	mnemonic, picks := "VPERM2F128", map[bool]string{false: "$0x20", true: "$0x31"}
	if b.wide {
		mnemonic, picks = "VSHUFF32X4", map[bool]string{false: "$0x88", true: "$0xdd"}
	}
	return lines(line(mnemonic, picks[odd], src[1], src[0], dst))
}

func (x86) fma(dst, a, b, c string) []string {
	switch dst {
	case c:
		return lines(line("VFMADD231PS", a, b, dst))
	case a:
		return lines(line("VFMADD213PS", c, b, dst))
	case b:
		return lines(line("VFMADD213PS", c, a, dst))
	}
	return lines(line("VMOVAPS", c, dst), line("VFMADD231PS", a, b, dst))
}

func (b x86) ifGreater(dst string, src, temps []string) []string {
	const greater = "$0x1e" // ordered and quiet
	if b.wide {
		return lines(line("VCMPPS", greater, src[1], src[0], "K1"), line("VBLENDMPS", src[2], src[3], "K1", dst))
	}
	return lines(line("VCMPPS", greater, src[1], src[0], temps[0]), line("VBLENDVPS", temps[0], src[2], src[3], dst))
}

// mulHigh multiplies the even and the odd elements to 64 bits, and interleaves the high halves.
func (x86) mulHigh(dst string, src, temps []string) []string {
	even, odd, spare := temps[0], temps[1], temps[2]
	return lines(
		line("VPMULUDQ", src[0], src[1], even),
		line("VPSRLQ", "$32", src[0], odd),
		line("VPSRLQ", "$32", src[1], spare),
		line("VPMULUDQ", odd, spare, odd),
		line("VSHUFPS", "$0xdd", odd, even, even),
		line("VPSHUFD", "$0xd8", even, dst),
	)
}
