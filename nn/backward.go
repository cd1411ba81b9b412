package nn

import "runexp/internal/kernel"

// The factors of some columns of a layer's gradient are two matrices, whose product sums over the
// examples. That product has the shape in which the layer's weights are stored. It lacks only its C.
type factors struct {
	layer, column int
	product       kernel.Product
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
	var all []factors
	for l := range f.layers {
		turn, some := t.factorsOf(l, deltas[l])
		program, all = append(program, turn...), append(all, some...)
	}
	return program, all
}

// factorsOf returns the factors of a layer's gradient, and the steps that ready them.
func (t *tile) factorsOf(l int, deltas kernel.Matrix) (turn kernel.Program, all []factors) {
	n, layer, width := t.net, t.net.form.layers[l], t.net.kernels.Width
	inputs := t.units(t.values, layer.reads)
	p := kernel.Product{A: inputs, B: deltas.T(), M: layer.fanIn + 1, N: layer.units, K: t.examples, Lanes: n.lanes}
	if l == 0 && t.common.Data != nil {
		p.A, p.CommonA = t.common.T(), true
	}
	if n.lanes > 1 {
		return nil, []factors{{l, 0, p}}
	}
	isByUnit, done := n.places[l].unit != 1, 0
	if isByUnit {
		p.A, p.B, p.M, p.N = deltas, inputs.T(), p.N, p.M
	}
	// With one lane the vectors run along the gradient's rows. The net's inputs are staged so. Only
	// their whole vectors can be read there, since what follows them would spoil the gradient's padding.
	runsAlongInputs := l == 0 && isByUnit
	if runsAlongInputs && p.N >= leastPicked*width {
		done = p.N / width * width
		all = []factors{{l, 0, kernel.Product{A: p.A, Picks: t.pickInputs(), M: p.M, N: done, K: p.K, Lanes: 1}}}
	}
	if done == p.N {
		return nil, all
	}
	// All else must be transposed in memory. A tile's last row is zero, which keeps the padding zero.
	rest, columns := p.B.From(0, done).T(), p.N-done
	p.N = roundUp(columns, width)
	p.B = kernel.Matrix{Data: aligned(roundUp(t.examples, kernel.GatherRows) * spread(p.N)), Row: spread(p.N), Column: 1}
	return kernel.Program{transpose(n.kernels, p.B, rest, columns, t.examples, len(rest.Data)-rest.Row)}, append(all, factors{l, done, p})
}

// leastPicked is the number of vectors from which two products are quicker than one with a longer transposition.
const leastPicked = 3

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
	for _, x := range all {
		p := x.product
		g, first, end := n.matrix(array, x.layer), 0, p.M
		if n.lanes == 1 {
			if g.Column != 1 {
				g = g.T()
			}
			offset := n.places[x.layer].offset
			first, end = max(0, from-offset)/g.Row, min(p.M, (to-offset)/g.Row)
		}
		if first < end {
			p.C, p.A, p.M, p.Accumulate = g.From(first, x.column), p.A.From(first, 0), end-first, add
			program = append(program, n.kernels.Product(p)...)
		}
	}
	return program
}
