package kernel

import (
	"math"
	"strconv"
	"unsafe"

	"runexp/internal/kernel/coef"
)

// These kernels serve one example of one run, whose values lie side by side, padded to whole vectors.

// An Outer is the product of a column A and a row B, by which a matrix is yet to grow.
type Outer struct{ A, B []float32 }

// AddAndMultiply adds an outer product to w, which is k × n, and sets dst to the row x times the new w. Each
// gives the bits of [Set.Product], but w is read only once.
func (s *Set) AddAndMultiply(dst, x []float32, w Matrix, k, n int, add Outer) (program Program) {
	g := Grid{Rows: k, Width: n, Stride: w.Row}
	s.args(g, g.all(w.Data), g.row(dst), g.row(add.B), first(x, k), first(add.A, k))
	if s.assembly == nil {
		return Program{func() {
			clear(dst[:n])
			g.each(func(column, i int) {
				row := i / g.Stride
				w.Data[i] = fma(add.A[row], add.B[column], w.Data[i])
				dst[column] = fma(x[row], w.Data[i], dst[column])
			})
		}}
	}
	for _, vectors := range cut(n/s.Width, coef.LongestAdded(s.registers)) {
		for vector := range vectors.starts {
			at := func(row []float32) unsafe.Pointer { return unsafe.Pointer(&row[vector*s.Width]) }
			a := s.args(g, at(w.Data), at(dst), at(add.B), first(x, k), first(add.A, k))
			program = append(program, s.bind("addAndMultiply"+strconv.Itoa(vectors.size), a, nil))
		}
	}
	return program
}

// SoftmaxAlong is [Set.Softmax] for the first n floats of x. The mask is 1 for those, and 0 for the padding, which ends as 0.
func (s *Set) SoftmaxAlong(x, mask []float32, n int) Step {
	g := Grid{Rows: n, Width: len(mask), Stride: 1}
	return s.bind("softmaxAlong", s.args(g, g.row(x), g.row(mask)), func() {
		top, sum := x[0], float32(0)
		for _, other := range x[:n] {
			top = atLeast(top, other)
		}
		for i := range mask {
			r, p, scale := powerOfTwo(atMost(atLeast(x[i]-top, -coef.ExpLimit), 0), math.Log2E)
			x[i] = float32(fma(r, p, 1) * float32(scale*mask[i]))
		}
		for _, e := range x[:n] {
			sum += e
		}
		for i := range mask {
			x[i] *= 1 / sum
		}
	})
}

// SoftmaxSlopeAlong is [Set.SoftmaxSlope] for the first n floats of delta, which has the padding too.
func (s *Set) SoftmaxSlopeAlong(delta, y []float32, n int) Step {
	g := Grid{Rows: n, Width: len(delta), Stride: 1}
	return s.bind("softmaxSlopeAlong", s.args(g, g.row(delta), g.row(y)), func() {
		var mean float32
		for i := range n {
			mean = fma(delta[i], y[i], mean)
		}
		for i := range delta {
			delta[i] = (delta[i] - mean) * y[i]
		}
	})
}
