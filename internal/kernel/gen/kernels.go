package main

import (
	"math"

	"runexp/internal/kernel/coef"
)

// The element-wise kernels. The comments on their Go twins say what they compute and why.

// powerOfTwo returns r, p and s such that 2^(x × factor) = s × (1 + r × p).
func powerOfTwo(x value, factor float32) (r, p, s value) {
	k := x.k
	f, round := k.constant(factor), k.constant(coef.Round)
	t := fma(x, f, round)
	r = fma(x, f, round.sub(t))
	p = k.constant(coef.Exp4)
	for _, c := range []float32{coef.Exp3, coef.Exp2, coef.Exp1, coef.Exp0} {
		p = fma(p, r, k.constant(c))
	}
	return r, p, t.shiftLeft(23)
}

func clamp(x value, limit float32) value {
	return x.atLeast(x.k.constant(-limit)).atMost(x.k.constant(limit))
}

func logistic(gain float32) func(value) value {
	return func(x value) value {
		r, p, s := powerOfTwo(clamp(x, coef.ExpLimit/gain), -gain*math.Log2E)
		one := x.k.constant(1)
		return one.div(fma(fma(r, p, one), s, one))
	}
}

func log2(x value) value {
	k := x.k
	x = x.atLeast(k.constant(coef.LeastLikely))
	exponent := apply(opShiftSigned, 23, x.subInt(k.bits(coef.RootHalfBits)))
	m, one := x.subInt(exponent.shiftLeft(23)), k.constant(1)
	s := m.sub(one).div(m.add(one))
	ss, p := s.mul(s), k.constant(coef.Log7)
	for _, c := range []float32{coef.Log5, coef.Log3, coef.Log1} {
		p = fma(p, ss, k.constant(c))
	}
	return fma(s, p, apply(opToFloat, 0, exponent).add(x.sub(x)))
}

func flush(x value) value {
	tiny := x.k.constant(coef.Tiny)
	return x.add(tiny).sub(tiny)
}

func function(name string, f func(x value) value) description {
	return description{name, func(k *kernel) {
		k.eachColumn(1, func(c cursor) { c.store(0, f(c.load(0))) })
	}}
}

func slope(name string, f func(delta, y value) value) description {
	return description{name, func(k *kernel) {
		k.eachColumn(2, func(c cursor) { c.store(0, f(c.load(0), c.load(1))) })
	}}
}

var activations = []description{
	function("tanh", func(x value) value {
		r, p, s := powerOfTwo(clamp(x, coef.ExpLimit/2.0), 2*math.Log2E)
		e := fma(r.mul(p), s, s.sub(x.k.constant(1)))
		return e.div(e.add(x.k.constant(2)))
	}),
	slope("tanhSlope", func(delta, y value) value {
		one := y.k.constant(1)
		return delta.mul(one.sub(y).mul(one.add(y)))
	}),

	function("sigmoid", logistic(1)),
	function("unitTanh", logistic(2)),
	slope("sigmoidSlope", func(delta, y value) value { return delta.mul(y.mul(y.k.constant(1).sub(y))) }),

	function("relu", func(x value) value { return x.atLeast(x.k.zero(1)) }),
	slope("reluSlope", func(delta, y value) value {
		zero := y.k.zero(1)
		return ifGreater(y, zero, delta, zero)
	}),

	function("softsign", func(x value) value { return x.div(x.abs().add(x.k.constant(1))) }),
	slope("softsignSlope", func(delta, y value) value {
		rest := y.k.constant(1).sub(y.abs())
		return delta.mul(rest.mul(rest))
	}),

	{"softmax", func(k *kernel) {
		k.eachColumn(1, func(c cursor) {
			top := c.load(0)
			c.eachRow(func(row cursor) { top.into(opMax, 0, row.load(0), top) })
			sum := c.zero()
			c.eachRow(func(row cursor) {
				r, p, s := powerOfTwo(row.load(0).sub(top).atLeast(k.constant(-coef.ExpLimit)), math.Log2E)
				e := fma(r, p, k.constant(1)).mul(s)
				row.store(0, e)
				sum.into(opAddFloat, 0, sum, e)
			})
			share := k.constant(1).div(sum)
			c.eachRow(func(row cursor) { row.store(0, row.load(0).mul(share)) })
		})
	}},
	{"softmaxSlope", func(k *kernel) {
		const delta, y = 0, 1
		k.eachColumn(2, func(c cursor) {
			mean := c.zero()
			c.eachRow(func(row cursor) { mean.addProduct(row.load(delta), row.load(y)) })
			c.eachRow(func(row cursor) { row.store(delta, row.load(delta).sub(mean).mul(row.load(y))) })
		})
	}},
}

// loss describes a kernel that adds up a term of each output and its target.
func loss(name string, addTerm func(sum, y, t value)) description {
	return description{name, func(k *kernel) {
		k.eachColumn(3, func(c cursor) {
			sum := c.zero()
			c.eachRow(func(row cursor) { addTerm(sum, row.load(1), row.load(2)) })
			c.store(0, sum)
		})
	}}
}

var losses = []description{
	{"difference", func(k *kernel) {
		const dst, y, t, share = 0, 1, 2, 3
		factor := k.scalar(0)
		k.eachColumn(4, func(c cursor) {
			scale := c.load(share).mul(factor)
			c.eachRow(func(row cursor) { row.store(dst, row.load(y).sub(row.load(t)).mul(scale)) })
		})
	}},
	loss("squaredError", func(sum, y, t value) {
		d := y.sub(t)
		sum.addProduct(d, d)
	}),
	loss("logLikelihood", func(sum, y, t value) { sum.addProduct(t, log2(y)) }),
	loss("binaryLogLikelihood", func(sum, y, t value) {
		sum.addProduct(t, log2(y))
		one := y.k.constant(1)
		sum.addProduct(one.sub(t), log2(one.sub(y)))
	}),
	{"hits", func(k *kernel) {
		const dst, y, t = 0, 1, 2
		k.eachColumn(3, func(c cursor) {
			top, hit := c.load(y), c.load(t)
			c.eachRow(func(row cursor) {
				output := row.load(y)
				hit.into(opIfGreater, 0, output, top, row.load(t), hit)
				top.into(opMax, 0, output, top)
			})
			c.store(dst, hit)
		})
	}},
	{"sum", func(k *kernel) {
		k.eachColumn(2, func(c cursor) {
			sum := c.load(0)
			c.eachRow(func(row cursor) { sum.into(opAddFloat, 0, sum, row.load(1)) })
			c.store(0, sum)
		})
	}},
	{"nonFinite", func(k *kernel) {
		k.eachColumn(2, func(c cursor) {
			found := c.zero()
			c.eachRow(func(row cursor) {
				x := row.load(1)
				found.into(opOr, 0, found, x.sub(x))
			})
			c.store(0, found)
		})
	}},
}

// The updates load all their operands before they store any. The arrays often lie a multiple of
// 4096 bytes apart, and a load then waits for a store that only seems to overlap it.
var updates = []description{
	{"decay", func(k *kernel) {
		const dst, weights, decays, rate = 0, 1, 2, 3
		k.eachColumn(4, func(c cursor) {
			rate := c.load(rate)
			c.eachRow(func(row cursor) {
				row.store(dst, flush(row.load(weights).mul(row.load(decays)).mul(rate)).add(row.load(dst)))
			})
		})
	}},
	{"scale", func(k *kernel) {
		const dst, x, factor = 0, 1, 2
		k.eachColumn(3, func(c cursor) {
			factor := c.load(factor)
			c.eachRow(func(row cursor) { row.store(dst, flush(row.load(x).mul(factor))) })
		})
	}},
	{"scaleBack", func(k *kernel) {
		const gradient, x, factor, byFactor = 0, 1, 2, 3
		k.eachColumn(4, func(c cursor) {
			factor, sum := c.load(factor), c.load(byFactor)
			c.eachRow(func(row cursor) {
				g := row.load(gradient)
				sum.addProduct(row.load(x), g)
				row.store(gradient, g.mul(factor))
			})
			c.store(byFactor, sum)
		})
	}},
	{"blend", func(k *kernel) {
		const mean, weights, share = 0, 1, 2
		k.eachColumn(3, func(c cursor) {
			share := c.load(share)
			c.eachRow(func(row cursor) {
				m := row.load(mean)
				row.store(mean, m.add(flush(row.load(weights).sub(m).mul(share))))
			})
		})
	}},
	{"sgd", sgd},
	{"sgdOnOne", sgdOnOne},
	adam("adam", false),
	adam("adamWithFactors", true),
	{"rprop", func(k *kernel) {
		const weights, gradient, direction, step, least = 0, 1, 2, 3, 4
		zero, one := k.zero(1), k.constant(1)
		k.eachColumn(5, func(c cursor) {
			least := c.load(least)
			c.eachRow(func(row cursor) {
				g := row.load(gradient)
				now := ifGreater(g, zero, k.constant(-1), ifGreater(zero, g, one, zero))
				agree := now.mul(row.load(direction))
				factor := ifGreater(agree, zero, k.constant(coef.Grow), ifGreater(zero, agree, k.constant(coef.Shrink), one))
				size := row.load(step).mul(factor).atMost(k.constant(coef.LargestStep)).atLeast(least)
				row.store(weights, fma(now, size, row.load(weights)).add(g.sub(g)))
				row.store(direction, now)
				row.store(step, size)
			})
		})
	}},
}

// stepDown takes one step of SGD on the weights and the velocity, which are operands 0 and 1.
func stepDown(row cursor, gradient, down, momentum, tiny value) {
	const weights, velocity = 0, 1
	v := fma(momentum, row.load(velocity), fma(down, gradient, tiny)).sub(tiny)
	row.store(weights, row.load(weights).add(v))
	row.store(velocity, v)
}

func sgd(k *kernel) {
	const eta, momentum, gradient = 2, 3, 4
	tiny := k.constant(coef.Tiny)
	k.eachColumn(5, func(c cursor) {
		down, momentum := c.zero().sub(c.load(eta)), c.load(momentum)
		c.eachRow(func(row cursor) { stepDown(row, row.load(gradient), down, momentum, tiny) })
	})
}

func sgdOnOne(k *kernel) {
	const eta, momentum, deltas, inputs = 2, 3, 4, 5
	tiny := k.constant(coef.Tiny)
	k.eachColumn(6, func(c cursor) {
		down, momentum := c.zero().sub(c.load(eta)), c.load(momentum)
		input, start := k.sum(c.pointers[inputs], k.number(0)), k.number(0)
		k.repeat(k.arg("args_count"), func() {
			x, delta, row := k.newValue(c.vectors).read(opLoadVector, address{base: input}), k.number(0), c
			row.row = k.sum(start, delta)
			k.repeat(k.arg("args_rows"), func() {
				gradient := x.mul(k.newValue(c.vectors).read(opLoadVector, address{base: c.pointers[deltas], index: delta, scale: 1}))
				stepDown(row, gradient, down, momentum, tiny)
				k.addArg(row.row, "args_stride")
				k.addArg(delta, "args_bRow")
			})
			k.addArg(input, "args_aRow")
			k.addArg(start, "args_cColumn")
		})
	})
}

func adam(name string, withFactors bool) description {
	return description{name, func(k *kernel) {
		// The first operands are walked along. There are too few registers for the others, which are found from the column.
		const weights, gradient, mean, square, factors, column = 0, 1, 2, 3, 4, 5
		const eta, meanShare, squareShare, weightDecay, places = 5, 6, 7, 8, 9
		beta1, rest1 := k.constant(coef.Beta1), k.constant(1-coef.Beta1)
		beta2, rest2 := k.constant(coef.Beta2), k.constant(1-coef.Beta2)
		tiny, floor := k.constant(coef.Tiny), k.constant(coef.LeastSquare)
		k.along(append(k.pointers(column), k.number(0)), func(c cursor) {
			at := func(operand int) address { return address{base: k.sum(k.arg(pointer(operand)), c.pointers[column])} }
			load := func(at address) value { return k.newValue(c.vectors).read(opLoadVector, at) }
			share1, share2 := fma(beta1, load(at(meanShare)), rest1), fma(beta2, load(at(squareShare)), rest2)
			share1.write(at(meanShare))
			share2.write(at(squareShare))
			root, minusEta := share2.sqrt(), c.zero().sub(load(at(eta)))
			down, epsilon := minusEta.mul(root).div(share1), root.mul(k.constant(coef.Epsilon))
			var shrink value
			var list *register
			if withFactors {
				shrink, list = minusEta.mul(load(at(weightDecay))), k.arg(pointer(places))
			}
			c.eachRow(func(row cursor) {
				g := row.load(gradient)
				m := fma(beta1, row.load(mean), fma(rest1, g, tiny)).sub(tiny)
				v := fma(g.mul(rest2), g, fma(beta2, row.load(square), floor))
				w, rate := row.load(weights), down
				if withFactors {
					own := address{base: c.pointers[factors], index: k.loadScalar(opLoadIndex, address{base: list}), scale: 1}
					rate = down.mul(load(own))
					k.addArg(own.index, "args_bRow")
					w = w.add(w.mul(load(own)).mul(shrink).add(tiny).sub(tiny))
					k.advance(list, 4)
				}
				row.store(mean, m)
				row.store(square, v)
				row.store(weights, fma(rate, m.div(v.sqrt().add(epsilon)), w))
			})
		})
	}}
}
