package main

// This file is the vocabulary in which kernels are described. A description runs once for each
// back end, and records instructions on as many registers as it likes.

// A register is a scalar or vector register that is not yet bound to a real one.
type register struct {
	vector      bool
	first, last int // the instructions between which it is live
	real        int
}

// An address is base + index × scale + offset, in bytes. The index may be nil.
type address struct {
	base, index   *register
	scale, offset int
}

func (a address) plus(bytes int) address {
	a.offset += bytes
	return a
}

// An op is one word of the vocabulary. All are exactly specified, so every back end gives the same bits.
type op int

const (
	// Scalars.
	opArg       op = iota // dst = the field of args that text names
	opAddArg              // dst += that field
	opSet                 // dst = n
	opAdd                 // dst = a + b
	opAddN                // dst += n
	opLoad                // dst = 64 bits at the address
	opLoadIndex           // dst = 32 bits at the address
	opLabel
	opJump
	opJumpBelow // to the label if a < n
	opCountDown // dst--, and to the label unless it is 0

	// Vectors to and from memory.
	opZero
	opConstant // the bits n in every element
	opSplatArg // the float32 field of args that text names, in every element
	opLoadVector
	opBroadcast
	opLoadQuad // four floats into the n-th 128 bits of dst
	opStore
	opStoreHalf // the lower half of a
	opPrefetch  // a hint that the address will soon be read

	// Vectors of floats. All but opFMA also work on float64, as do opConstant, opSplatArg and opBroadcast.
	opAddFloat
	opSub
	opMul
	opDiv
	opSqrt
	opFMA       // a × b + c, rounded once
	opMax       // a > b ? a : b
	opMin       // a < b ? a : b
	opIfGreater // a > b ? c : d
	opNarrow    // float64 to float32, in the lower half of dst

	// Vectors of 32-bit integers.
	opAnd
	opOr
	opXor
	opAddInt
	opSubInt
	opMulInt
	opMulHigh // the high half of the unsigned product
	opShiftLeft
	opShiftRight
	opShiftSigned
	opToFloat

	// Interleaving, within each 128 bits.
	opZipLow32
	opZipHigh32
	opZipLow64
	opZipHigh64

	// The even or odd 128 bits of a, and then those of b. Only vectors of several have them.
	opEvenQuads
	opOddQuads
)

type instruction struct {
	op    op
	dst   *register
	src   []*register
	temps []*register // scratch vectors, distinct from the sources
	at    address
	n     int
	text  string
	// double says that the elements are float64.
	double bool
}

// A backend turns instructions on real registers into assembly.
type backend interface {
	target() target
	// temps is the number of scratch vectors that an op needs.
	temps(op) int
	// multiples returns the index and scale with which addresses reach 0 to n−1 strides further.
	multiples(k *kernel, stride *register, n int) []address
	prologue() []string
	lower(in *instruction, constant func(bits int) int) []string
	epilogue() []string
}

// A target describes an instruction set.
type target struct {
	name, arch       string
	width            int // floats in a vector
	vectors, scalars int // registers
}

// A kernel is one function being described.
type kernel struct {
	backend
	bytes  int // in a vector
	unroll int // the number of vectors that eachColumn takes at once
	code   []*instruction
	loops  [][2]int // the first and last instruction of each loop, inner ones first
	labels int
	// double says that the instructions from now on work on float64.
	double bool
}

func (k *kernel) emit(in instruction) *register {
	for range k.temps(in.op) {
		in.temps = append(in.temps, &register{vector: true})
	}
	in.double = k.double
	k.code = append(k.code, &in)
	return in.dst
}

func (k *kernel) arg(field string) *register {
	return k.emit(instruction{op: opArg, dst: &register{}, text: field})
}

func (k *kernel) addArg(r *register, field string) {
	k.emit(instruction{op: opAddArg, dst: r, text: field})
}

func (k *kernel) number(n int) *register {
	return k.emit(instruction{op: opSet, dst: &register{}, n: n})
}

func (k *kernel) sum(a, b *register) *register {
	return k.emit(instruction{op: opAdd, dst: &register{}, src: []*register{a, b}})
}

func (k *kernel) advance(r *register, n int) {
	k.emit(instruction{op: opAddN, dst: r, n: n})
}

func (k *kernel) loadScalar(o op, at address) *register {
	return k.emit(instruction{op: o, dst: &register{}, at: at})
}

func (k *kernel) newLabel() int {
	k.labels++
	return k.labels
}

func (k *kernel) place(label int) { k.emit(instruction{op: opLabel, text: labelName(label)}) }
func (k *kernel) jump(label int)  { k.emit(instruction{op: opJump, text: labelName(label)}) }

func (k *kernel) jumpBelow(r *register, n, label int) {
	k.emit(instruction{op: opJumpBelow, src: []*register{r}, n: n, text: labelName(label)})
}

// repeat runs body count times, which is at least once, and uses count up.
func (k *kernel) repeat(count *register, body func()) {
	top, first := k.newLabel(), len(k.code)
	k.place(top)
	body()
	k.emit(instruction{op: opCountDown, dst: count, text: labelName(top)})
	k.loops = append(k.loops, [2]int{first, len(k.code) - 1})
}

// consume runs body for as long as n can be taken from left.
func (k *kernel) consume(left *register, n int, body func()) {
	top, end, first := k.newLabel(), k.newLabel(), len(k.code)
	k.place(top)
	k.jumpBelow(left, n, end)
	body()
	k.advance(left, -n)
	k.jump(top)
	k.loops = append(k.loops, [2]int{first, len(k.code) - 1})
	k.place(end)
}
