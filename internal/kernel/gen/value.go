package main

import (
	"fmt"
	"math"
)

// A value is one or more vectors that go through the same operations. Their instructions are
// interleaved, which hides the latency of each. A value of one vector combines with any other.
type value struct {
	k    *kernel
	regs []*register
}

func (k *kernel) newValue(vectors int) value {
	v := value{k, make([]*register, vectors)}
	for i := range v.regs {
		v.regs[i] = &register{vector: true}
	}
	return v
}

// vector returns one of the vectors of v.
func (v value) vector(i int) value { return value{v.k, v.regs[i : i+1]} }

// into records dst = o(operands).
func (v value) into(o op, n int, operands ...value) value {
	for i, dst := range v.regs {
		in := instruction{op: o, dst: dst, n: n}
		for _, x := range operands {
			in.src = append(in.src, x.regs[i%len(x.regs)])
		}
		v.k.emit(in)
	}
	return v
}

func apply(o op, n int, operands ...value) value {
	vectors := 0
	for _, x := range operands {
		vectors = max(vectors, len(x.regs))
	}
	return operands[0].k.newValue(vectors).into(o, n, operands...)
}

func (k *kernel) zero(vectors int) value { return k.newValue(vectors).into(opZero, 0) }
func (k *kernel) bits(n uint32) value    { return k.newValue(1).into(opConstant, int(n)) }

func (k *kernel) constant(x float32) value {
	if k.double {
		return k.newValue(1).into(opConstant, int(math.Float64bits(float64(x))))
	}
	return k.bits(math.Float32bits(x))
}

// scalar returns args.scalars[i] in every element.
func (k *kernel) scalar(i int) value {
	v := k.newValue(1)
	k.emit(instruction{op: opSplatArg, dst: v.regs[0], text: fmt.Sprintf("args_scalars+%d", 4*i)})
	return v
}

// read fills v from consecutive vectors in memory.
func (v value) read(o op, at address) value {
	for i, r := range v.regs {
		v.k.emit(instruction{op: o, dst: r, at: at.plus(i * v.k.bytes)})
	}
	return v
}

func (v value) write(at address) {
	for i, r := range v.regs {
		v.k.emit(instruction{op: opStore, src: []*register{r}, at: at.plus(i * v.k.bytes)})
	}
}

func (v value) add(w value) value       { return apply(opAddFloat, 0, v, w) }
func (v value) sub(w value) value       { return apply(opSub, 0, v, w) }
func (v value) mul(w value) value       { return apply(opMul, 0, v, w) }
func (v value) div(w value) value       { return apply(opDiv, 0, v, w) }
func (v value) sqrt() value             { return apply(opSqrt, 0, v) }
func (v value) abs() value              { return apply(opAnd, 0, v, v.k.bits(math.MaxInt32)) }
func (v value) xor(w value) value       { return apply(opXor, 0, v, w) }
func (v value) addInt(w value) value    { return apply(opAddInt, 0, v, w) }
func (v value) subInt(w value) value    { return apply(opSubInt, 0, v, w) }
func (v value) mulInt(w value) value    { return apply(opMulInt, 0, v, w) }
func (v value) shiftLeft(n int) value   { return apply(opShiftLeft, n, v) }
func (v value) shiftRight(n int) value  { return apply(opShiftRight, n, v) }
func (v value) atLeast(low value) value { return apply(opMax, 0, low, v) }  // keeps NaN
func (v value) atMost(high value) value { return apply(opMin, 0, high, v) } // keeps NaN
func fma(a, b, c value) value           { return apply(opFMA, 0, a, b, c) }
func ifGreater(a, b, c, d value) value  { return apply(opIfGreater, 0, a, b, c, d) }

// addProduct records v = a × b + v, for a sum that a loop carries.
func (v value) addProduct(a, b value) { v.into(opFMA, 0, a, b, v) }

// A cursor points at the same columns of one row of each of a kernel's operands.
type cursor struct {
	k        *kernel
	pointers []*register
	row      *register // the row's offset, or nil for the first row
	vectors  int
}

func (c cursor) at(operand int) address {
	return address{base: c.pointers[operand], index: c.row, scale: 1}
}

func (c cursor) load(operand int) value {
	return c.k.newValue(c.vectors).read(opLoadVector, c.at(operand))
}

func (c cursor) store(operand int, v value) { v.write(c.at(operand)) }
func (c cursor) zero() value                { return c.k.zero(c.vectors) }

func pointer(i int) string { return fmt.Sprintf("args_pointers+%d", 8*i) }

// pointers returns the addresses of the first operands.
func (k *kernel) pointers(operands int) []*register {
	pointers := make([]*register, operands)
	for i := range pointers {
		pointers[i] = k.arg(pointer(i))
	}
	return pointers
}

// eachColumn walks along the first args.width elements of the operands.
func (k *kernel) eachColumn(operands int, body func(cursor)) { k.along(k.pointers(operands), body) }

// along moves some registers along args.width elements.
func (k *kernel) along(pointers []*register, body func(cursor)) {
	left := k.arg("args_width")
	for vectors := k.unroll; vectors >= 1; vectors /= 2 {
		k.consume(left, vectors*k.target().width, func() {
			body(cursor{k: k, pointers: pointers, vectors: vectors})
			for _, p := range pointers {
				k.advance(p, vectors*k.bytes)
			}
		})
	}
}

// eachRow walks down args.rows rows, which are args.stride bytes apart.
func (c cursor) eachRow(body func(cursor)) {
	c.row = c.k.number(0)
	c.k.repeat(c.k.arg("args_rows"), func() {
		body(c)
		c.k.addArg(c.row, "args_stride")
	})
}
