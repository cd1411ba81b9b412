package main

import (
	"fmt"
	"math"

	"runexp/internal/kernel/coef"
)

// singles returns the kernels for one example of one run.
func singles(t target) []description {
	all := []description{{"softmaxAlong", softmaxAlong}, {"softmaxSlopeAlong", softmaxSlopeAlong}}
	for n := 1; n <= coef.LongestAdded(t.vectors); n++ {
		all = append(all, description{fmt.Sprint("addAndMultiply", n), func(k *kernel) { addAndMultiply(k, n) }})
	}
	return all
}

// eachFloat goes through the first args.rows floats of some operands, and gives each in all elements of a vector.
func (k *kernel) eachFloat(operands []int, body func(x []value)) {
	pointers, offset := make([]*register, len(operands)), k.number(0)
	for i, operand := range operands {
		pointers[i] = k.arg(pointer(operand))
	}
	k.repeat(k.arg("args_rows"), func() {
		x := make([]value, len(operands))
		for i, p := range pointers {
			x[i] = k.newValue(1).read(opBroadcast, address{base: p, index: offset, scale: 1})
		}
		body(x)
		k.advance(offset, 4)
	})
}

func addAndMultiply(k *kernel, n int) {
	const weights, dst, addB, x, addA = 0, 1, 2, 3, 4
	row, sums := address{base: k.arg(pointer(weights))}, k.zero(n)
	b := k.newValue(n).read(opLoadVector, address{base: k.arg(pointer(addB))})
	k.eachFloat([]int{x, addA}, func(factors []value) {
		for j := range n {
			w := k.newValue(1).read(opLoadVector, row.plus(j*k.bytes))
			w.addProduct(factors[1], b.vector(j))
			w.write(row.plus(j * k.bytes))
			sums.vector(j).addProduct(factors[0], w)
		}
		k.addArg(row.base, "args_stride")
	})
	sums.write(address{base: k.arg(pointer(dst))})
}

func softmaxAlong(k *kernel) {
	const x, mask = 0, 1
	top, sum := k.newValue(1).read(opBroadcast, address{base: k.arg(pointer(x))}), k.zero(1)
	k.eachFloat([]int{x}, func(other []value) { top.into(opMax, 0, other[0], top) })
	k.unroll = 1
	k.eachColumn(2, func(c cursor) {
		r, p, s := powerOfTwo(c.load(x).sub(top).atLeast(k.constant(-coef.ExpLimit)).atMost(k.zero(1)), math.Log2E)
		c.store(x, fma(r, p, k.constant(1)).mul(s.mul(c.load(mask))))
	})
	k.eachFloat([]int{x}, func(e []value) { sum.into(opAddFloat, 0, sum, e[0]) })
	share := k.constant(1).div(sum)
	k.eachColumn(1, func(c cursor) { c.store(x, c.load(x).mul(share)) })
}

func softmaxSlopeAlong(k *kernel) {
	const delta, y = 0, 1
	mean := k.zero(1)
	k.eachFloat([]int{delta, y}, func(x []value) { mean.addProduct(x[delta], x[y]) })
	k.unroll = 1
	k.eachColumn(2, func(c cursor) { c.store(delta, c.load(delta).sub(mean).mul(c.load(y))) })
}
