package main

import (
	"slices"

	"runexp/internal/random"
)

// rows holds the kernels that pick and fetch the rows of a batch.
var rows = []description{{"draw", draw}, {"gather", gather}, {"copyRows", copyRows}, {"prefetch", prefetch}}

func draw(k *kernel) {
	const dst, key0, key1, counter, bound, scale, offset, advance = 0, 1, 2, 3, 4, 5, 6, 7
	counterStep, boundStep := k.scalar(0), k.scalar(1)
	k.eachColumn(8, func(c cursor) {
		position, key, bound := c.load(counter).addInt(c.load(key0)), c.load(key1), c.load(bound)
		c.store(counter, c.load(counter).addInt(c.load(advance)))
		c.eachRow(func(row cursor) {
			x := position.mulInt(k.bits(random.Spread))
			x = x.xor(x.shiftRight(16)).xor(key).mulInt(k.bits(random.MixA))
			x = x.xor(x.shiftRight(13)).mulInt(k.bits(random.MixB))
			row.store(dst, apply(opMulHigh, 0, x.xor(x.shiftRight(16)), bound).mulInt(c.load(scale)).addInt(c.load(offset)))
			position.into(opAddInt, 0, position, counterStep)
			bound.into(opAddInt, 0, bound, boundStep)
		})
	})
}

// gather transposes squares of a vector's length, and what is left in strips of four. That is several
// times as fast as the gather instructions, and NEON has none.
func gather(k *kernel) {
	width := k.target().width
	column, places, stride := k.arg(pointer(0)), k.arg(pointer(2)), k.arg("args_stride")
	down := k.multiples(k, stride, 4)
	fourDown := k.sum(k.sum(stride, stride), k.sum(stride, stride))
	k.consume(k.arg("args_width"), width, func() {
		src, dst, rows := k.arg(pointer(1)), k.sum(column, k.number(0)), k.arg("args_rows")
		source := func(i int) address {
			return address{base: src, index: k.loadScalar(opLoadIndex, address{base: places, offset: 4 * i}), scale: 4}
		}
		write := func(out []value) {
			for four := range slices.Chunk(out, 4) {
				for i, v := range four {
					v.write(from(dst, down[i]))
				}
				k.emit(instruction{op: opAdd, dst: dst, src: []*register{dst, fourDown}})
			}
			k.advance(src, 4*len(out))
		}
		if width > 4 {
			k.consume(rows, width, func() {
				write(transposeSquare(width, func(i int) value { return k.newValue(1).read(opLoadVector, source(i)) }))
			})
		}
		k.consume(rows, 4, func() {
			in := []value{k.newValue(1), k.newValue(1), k.newValue(1), k.newValue(1)}
			for i := range width {
				k.emit(instruction{op: opLoadQuad, dst: in[i%4].regs[0], n: i / 4, at: source(i)})
			}
			write(transposeQuads(in))
		})
		k.advance(column, k.bytes)
		k.advance(places, k.bytes)
	})
}

// transposeQuads transposes each square of four floats that four vectors hold side by side.
func transposeQuads(in []value) (out []value) {
	for _, zip := range []op{opZipLow32, opZipHigh32} {
		a, b := apply(zip, 0, in[0], in[1]), apply(zip, 0, in[2], in[3])
		out = append(out, apply(opZipLow64, 0, a, b), apply(opZipHigh64, 0, a, b))
	}
	return out
}

// transposeSquare transposes as many vectors as each has floats: first within the quads, and then the quads.
func transposeSquare(width int, load func(row int) value) []value {
	var byColumn [4][]value
	for row := 0; row < width; row += 4 {
		for column, v := range transposeQuads([]value{load(row), load(row + 1), load(row + 2), load(row + 3)}) {
			byColumn[column] = append(byColumn[column], v)
		}
	}
	out := make([]value, width)
	for column, vectors := range byColumn {
		for quads := len(vectors); quads > 1; quads /= 2 {
			var even, odd []value
			for pair := range slices.Chunk(vectors, 2) {
				even, odd = append(even, apply(opEvenQuads, 0, pair...)), append(odd, apply(opOddQuads, 0, pair...))
			}
			vectors = slices.Concat(even, odd)
		}
		for quad, v := range vectors {
			out[4*quad+column] = v
		}
	}
	return out
}

// copyRows copies whole vectors, and then one that ends with the row, which is args.aColumn bytes into it.
func copyRows(k *kernel) {
	row, places, last := k.arg(pointer(0)), k.arg(pointer(2)), k.arg("args_aColumn")
	k.repeat(k.arg("args_rows"), func() {
		place := k.loadScalar(opLoadIndex, address{base: places})
		src, dst := address{base: k.arg(pointer(1)), index: place, scale: 4}, k.sum(row, k.number(0))
		end := address{base: k.sum(src.base, last), index: place, scale: 4}
		k.consume(k.arg("args_width"), k.target().width, func() {
			k.newValue(1).read(opLoadVector, src).write(address{base: dst})
			k.advance(src.base, k.bytes)
			k.advance(dst, k.bytes)
		})
		k.newValue(1).read(opLoadVector, end).write(address{base: row, index: last, scale: 1})
		k.addArg(row, "args_stride")
		k.advance(places, 4)
	})
}

// prefetch asks for args.rows cache lines from each of args.width places on.
func prefetch(k *kernel) {
	src, places := k.arg(pointer(0)), k.arg(pointer(1))
	k.repeat(k.arg("args_width"), func() {
		line, place := k.sum(src, k.number(0)), k.loadScalar(opLoadIndex, address{base: places})
		k.repeat(k.arg("args_rows"), func() {
			k.emit(instruction{op: opPrefetch, at: address{base: line, index: place, scale: 4}})
			k.advance(line, 64)
		})
		k.advance(places, 4)
	})
}

// from returns the address that lies a multiple of a stride after base.
func from(base *register, multiple address) address {
	multiple.base = base
	return multiple
}
