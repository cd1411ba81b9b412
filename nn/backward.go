package nn

import "runexp/internal/kernel"

// The factors of a layer's gradient are two matrices, whose product sums over the examples. That product
// has the shape in which the layer's weights are stored.
type factors struct {
	a, b    kernel.Matrix
	m, n    int
	commonA bool
}

// backward returns the steps that follow forward in training, and leave the factors of each layer's
// gradient. That is the gradient of the examples' loss, each multiplied by its share and by the sign.
func (t *tile) backward(loss Loss, shares []float32, sign float32) (kernel.Program, []factors) {
	n, f, k := t.net, t.net.form, t.net.kernels
	// A unit's delta is the loss's derivative by its weighted sum.
	deltas := make([]kernel.Matrix, len(f.layers))
	for l, layer := range f.layers {
		deltas[l] = t.units(t.newRows(roundUp(layer.units, kernel.GatherRows)), 0)
	}
	last := len(f.layers) - 1
	program := kernel.Program{k.Difference(t.rows(f.outputs), deltas[last].Data, t.outputValues(), t.targetValues(), shares, sign*f.outputGain())}
	for l := last; l >= 0; l-- {
		layer := f.layers[l]
		for later := l + 1; later <= last && (later == l+1 || f.shortcuts); later++ {
			reader := f.layers[later]
			weights := n.matrix(n.weights, later).From(layer.writes-reader.reads, 0)
			program = append(program, t.multiply(deltas[l], weights, deltas[later], layer.units, reader.units, later > l+1)...)
		}
		if slope := f.slope(l, loss); slope != nil {
			program = append(program, slope(k, t.rows(layer.units), deltas[l].Data, t.row(t.values, layer.writes)))
		}
	}
	all := make([]factors, len(f.layers))
	for l, layer := range f.layers {
		a, b, rows, columns := t.units(t.values, layer.reads), deltas[l], layer.fanIn+1, layer.units
		isCommon := l == 0 && t.common.Data != nil
		if isCommon {
			a = t.common.T()
		}
		if n.lanes > 1 {
			all[l] = factors{a, b.T(), rows, columns, isCommon}
			continue
		}
		if n.places[l].unit != 1 {
			a, b, rows, columns = b, a, columns, rows
		}
		// With one lane the vectors run along the gradient's rows, so b must be transposed in memory.
		// Its last row is zero, which keeps the gradient's padding zero.
		padded := roundUp(columns, k.Width)
		turned := kernel.Matrix{Data: aligned(roundUp(t.examples, kernel.GatherRows) * spread(padded)), Row: spread(padded), Column: 1}
		program = append(program, transpose(k, turned, b, columns, t.examples, len(b.Data)-b.Row))
		all[l] = factors{a, turned, rows, padded, false}
	}
	return program, all
}

// outputGain is the factor by which the output function multiplies its sums, which its slope's kernel leaves out.
func (f *form) outputGain() float32 {
	if f.output == UnitTanh {
		return 2
	}
	return 1
}

// slope returns the kernel that takes a layer's deltas back through its function, or nil if none is needed.
func (f *form) slope(l int, loss Loss) slopeKernel {
	if l == len(f.layers)-1 && loss == CrossEntropy {
		return nil // Cross-entropy's derivative cancels that of the output function.
	}
	return functions[f.function(l)].slope
}

// gradient returns the steps that write, or add, the gradient to the floats [from, to) of an array that
// is laid out like the weights. That array may be the weights themselves. Only one lane can be cut so, and only between rows.
func (t *tile) gradient(all []factors, array []float32, add bool, from, to int) (program kernel.Program) {
	n := t.net
	for l, x := range all {
		g, first, end := n.matrix(array, l), 0, x.m
		if n.lanes == 1 {
			if g.Column != 1 {
				g = g.T()
			}
			offset := n.places[l].offset
			first, end = max(0, from-offset)/g.Row, min(x.m, (to-offset)/g.Row)
		}
		if first < end {
			program = append(program, n.kernels.Product(kernel.Product{
				C: g.From(first, 0), A: x.a.From(first, 0), B: x.b, M: end - first, N: x.n, K: t.examples, Lanes: n.lanes, CommonA: x.commonA, Accumulate: add,
			})...)
		}
	}
	return program
}
