package main

import "math"

// cells holds the kernels that work on a table's float64 numbers. Their widths still count four bytes as one.
var cells = []description{{"tally", tally}, {"standardize", standardize}, narrow("narrow", false), narrow("narrowSoftly", true), {"ramps", ramps}}

// ifNumber is a where x is a number, and b where it is NaN or −∞.
func ifNumber(x, a, b value) value { return ifGreater(x, x.k.constant(float32(math.Inf(-1))), a, b) }

func tally(k *kernel) {
	const cells, zoom, origin, sum, squares, low, high, notBinary, missing = 0, 1, 2, 3, 4, 5, 6, 7, 8
	k.double = true
	k.eachColumn(9, func(c cursor) {
		var t [missing + 1]value
		for i := zoom; i <= missing; i++ {
			t[i] = c.load(i)
		}
		c.eachRow(func(row cursor) {
			x, zero := row.load(cells), k.zero(1)
			d := ifNumber(x, x.mul(t[zoom]).sub(t[origin]), zero)
			t[sum].into(opAddFloat, 0, t[sum], d)
			t[squares].into(opAddFloat, 0, t[squares], d.mul(d))
			t[low].into(opMin, 0, x, t[low])
			t[high].into(opMax, 0, x, t[high])
			t[notBinary].into(opOr, 0, t[notBinary], ifNumber(x, x.mul(x).sub(x), zero))
			t[missing].into(opAddFloat, 0, t[missing], ifNumber(x, zero, k.constant(1)))
		})
		for i := sum; i <= missing; i++ {
			c.store(i, t[i])
		}
	})
}

func standardize(k *kernel) {
	const dst, cells, mean, wild, center, factor, largest = 0, 1, 2, 3, 4, 5, 6
	k.double = true
	k.eachColumn(7, func(c cursor) {
		mean, wild, center, factor, largest := c.load(mean), c.load(wild), c.load(center), c.load(factor), c.load(largest)
		least := k.zero(1).sub(largest)
		c.eachRow(func(row cursor) {
			x := row.load(cells)
			distance := x.sub(mean).atLeast(mean.sub(x))
			x = ifGreater(distance, wild, mean, ifNumber(distance, x, mean))
			row.store(dst, x.sub(center).mul(factor).atLeast(least).atMost(largest))
		})
	})
}

func (v value) narrow() value { return apply(opNarrow, 0, v) }

func (v value) writeHalf(at address) {
	v.k.emit(instruction{op: opStoreHalf, src: v.regs, at: at})
}

func narrow(name string, softly bool) description {
	return description{name, func(k *kernel) {
		k.double = true
		dst, src := k.arg(pointer(0)), k.arg(pointer(1))
		k.consume(k.arg("args_width"), k.target().width, func() {
			z := k.newValue(1).read(opLoadVector, address{base: src})
			if softly {
				z = z.div(z.mul(z).div(k.scalar(0)).add(k.constant(1)).sqrt())
			}
			z.narrow().writeHalf(address{base: dst})
			k.advance(dst, k.bytes/2)
			k.advance(src, k.bytes)
		})
	}}
}

func ramps(k *kernel) {
	const places, from, span, mean = 2, 3, 4, 5
	list := k.arg(pointer(places))
	c := cursor{k: k, pointers: []*register{from: k.arg(pointer(from)), span: k.arg(pointer(span)), mean: k.arg(pointer(mean))}, vectors: 1}
	k.repeat(k.arg("args_width"), func() {
		k.double = true
		from, span, mean, zero, one := c.load(from), c.load(span), c.load(mean).narrow(), k.zero(1), k.constant(1)
		dst := address{base: k.arg(pointer(0)), index: k.loadScalar(opLoadIndex, address{base: list, offset: 4}), scale: 4}
		src := address{base: k.arg(pointer(1)), index: k.loadScalar(opLoadIndex, address{base: list}), scale: 8}
		k.repeat(k.arg("args_rows"), func() {
			way := k.newValue(1).read(opBroadcast, src).sub(from).div(span)
			way = apply(opMax, 0, way, zero).atMost(one).narrow()
			k.double = false
			way.sub(mean).writeHalf(dst)
			k.addArg(dst.base, "args_bRow")
			k.addArg(src.base, "args_stride")
		})
		for _, p := range c.pointers[places+1:] {
			k.advance(p, k.bytes)
		}
		k.advance(list, 8)
	})
}
