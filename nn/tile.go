package nn

import "runexp/internal/kernel"

// A tile is a few examples on their way through a network, few enough to stay in the cache.
//
// Its values are indexed [unit][example][lane]. So a layer's function is the same element-wise
// map for any number of lanes, and with one lane the vectors simply run along the examples.
type tile struct {
	net           *network
	examples      int
	width, stride int // of a row of values
	values        []float32
	// common has a row with a 1 and the inputs for each example, where all lanes share those. The values then lack them.
	common kernel.Matrix
	// gather fetches the examples that start at the given places.
	gather  func(rows []float32, places []int32)
	forward kernel.Program
	// holds says which examples were fetched last, and forgets that they serve only once.
	holds   position
	forgets bool
}

// newTile returns a tile for so many examples. If they are alike, all lanes get the same ones, in their own order.
func newTile(n *network, examples int, alike bool) *tile {
	f := n.form
	t := &tile{net: n, examples: examples, width: roundUp(examples*n.lanes, n.kernels.Width)}
	t.stride = spread(roundUp(t.width, kernel.GatherRows))
	t.values = t.newRows(f.valueRows())
	t.gather = n.kernels.Gather(t.rows(f.rowWidth()), t.values)
	if alike && n.lanes > 1 && !f.shortcuts {
		t.shareInputs()
	}
	for _, layer := range f.layers {
		fill(t.values[layer.reads*t.stride:][:t.stride], 1)
	}
	t.forward = t.through(n.weights)
	return t
}

// shareInputs makes the first layer read one copy of the inputs for all lanes. Each target is multiplied by
// a 1 for each lane, which spreads it over them.
func (t *tile) shareInputs() {
	f, lanes := t.net.form, t.net.lanes
	ones := f.layers[0].reads
	staged := kernel.Matrix{Data: aligned(t.examples * f.rowWidth()), Row: f.rowWidth(), Column: 1}
	t.common = staged.From(0, ones)
	var toLanes kernel.Program
	for target := ones - f.outputs; target < ones; target++ {
		toLanes = append(toLanes, t.net.kernels.Product(kernel.Product{
			C: t.units(t.values, target).T(), A: staged.From(0, target), B: t.units(t.values, ones), M: t.examples, N: 1, K: 1, Lanes: lanes, CommonA: true,
		})...)
	}
	t.gather = func(rows []float32, _ []int32) {
		copy(staged.Data, rows)
		toLanes.Run()
	}
}

// pickInputs returns a row with a 1 and the inputs for each example, where it is staged. Fetching keeps them up to date.
func (t *tile) pickInputs() *kernel.Picks {
	picks, ones, gather := kernel.NewPicks(t.examples), t.net.form.layers[0].reads, t.gather
	t.gather = func(rows []float32, places []int32) {
		picks.Set(rows[ones:], places)
		gather(rows, places)
	}
	return picks
}

// through returns the steps that take the tile's examples through a net with the given weights.
func (t *tile) through(weights []float32) (program kernel.Program) {
	n := t.net
	for l, layer := range n.form.layers {
		sums, inputs := t.units(t.values, layer.writes), t.units(t.values, layer.reads)
		if l == 0 && t.common.Data != nil {
			program = n.kernels.Product(kernel.Product{
				C: sums.T(), A: t.common, B: n.matrix(weights, l), M: t.examples, N: layer.units, K: layer.fanIn + 1, Lanes: n.lanes, CommonA: true,
			})
		} else {
			program = append(program, t.multiply(sums, n.matrix(weights, l).T(), inputs, layer.units, layer.fanIn+1, false)...)
		}
		if apply := functions[n.form.function(l)].apply; apply != nil {
			program = append(program, apply(n.kernels, t.rows(layer.units), sums.Data))
		}
	}
	return program
}

// newEnsembleTile returns a tile whose outputs are the mean of those of some networks of one layout.
func newEnsembleTile(members []*network, examples int, alike bool) *tile {
	t := newTile(members[0], examples, alike)
	if len(members) == 1 {
		return t
	}
	outputs, count := t.outputValues()[:t.net.form.outputs*t.stride], float32(len(members))
	sum := aligned(len(outputs))
	t.forward = append(t.forward, func() { copy(sum, outputs) })
	for _, member := range members[1:] {
		t.forward = append(append(t.forward, t.through(member.weights)...), func() { add(sum, outputs) })
	}
	t.forward = append(t.forward, func() {
		for i, x := range sum {
			outputs[i] = x / count
		}
	})
	return t
}

type slopeKernel func(k *kernel.Set, g kernel.Grid, delta, y []float32) kernel.Step

// functions holds the kernels of each function and of its derivative. Linear needs neither.
var functions = map[Function]struct {
	apply func(k *kernel.Set, g kernel.Grid, x []float32) kernel.Step
	slope slopeKernel
}{
	Tanh:     {(*kernel.Set).Tanh, (*kernel.Set).TanhSlope},
	ReLU:     {(*kernel.Set).ReLU, (*kernel.Set).ReLUSlope},
	Sigmoid:  {(*kernel.Set).Sigmoid, (*kernel.Set).SigmoidSlope},
	UnitTanh: {(*kernel.Set).UnitTanh, (*kernel.Set).SigmoidSlope}, // see form.outputGain
	Softsign: {(*kernel.Set).Softsign, (*kernel.Set).SoftsignSlope},
	Softmax:  {(*kernel.Set).Softmax, (*kernel.Set).SoftmaxSlope},
}

// newRows returns n rows and a last one that stays zero.
func (t *tile) newRows(n int) []float32          { return aligned((n + 1) * t.stride) }
func (t *tile) rows(n int) kernel.Grid           { return kernel.Grid{Rows: n, Width: t.width, Stride: t.stride} }
func (t *tile) row(x []float32, i int) []float32 { return x[i*t.stride:] }
func (t *tile) outputValues() []float32          { return t.row(t.values, t.net.form.last().writes) }
func (t *tile) targetValues() []float32 {
	return t.row(t.values, t.net.form.layers[0].reads-t.net.form.outputs)
}

// copyOutputs writes the outputs of the first examples of a tile of one lane to dst, row after row.
func (t *tile) copyOutputs(dst []float32, examples int) {
	outputs, values := t.net.form.outputs, t.outputValues()
	for unit := range outputs {
		copyStrided(dst[unit:], outputs, t.row(values, unit), 1, examples)
	}
}

// units returns the rows of x from the given one on, as a matrix with a column for each example.
func (t *tile) units(x []float32, first int) kernel.Matrix {
	return kernel.Matrix{Data: t.row(x, first), Row: t.stride, Column: t.net.lanes}
}

// multiply returns the steps of c = a × b, where a is m × k weights, and b and c are rows of the tile.
// It may write up to three rows past the end of c.
func (t *tile) multiply(c, a, b kernel.Matrix, m, k int, accumulate bool) (program kernel.Program) {
	_, swap := multiplyCost(m, k, t.examples, t.net.kernels.Width, a.Row == 1)
	if t.net.lanes > 1 || accumulate || !swap {
		return t.net.kernels.Product(kernel.Product{C: c, A: a, B: b, M: m, N: t.width / t.net.lanes, K: k, Lanes: t.net.lanes, Accumulate: accumulate})
	}
	// Vectors along so few examples would be mostly padding, so this finds cᵀ = bᵀ × aᵀ and transposes it.
	n := roundUp(m, max(t.net.kernels.Width, kernel.GatherRows))
	if a.Row != 1 {
		turned := kernel.Matrix{Data: aligned(roundUp(k, kernel.GatherRows) * spread(n)), Row: spread(n), Column: 1}
		program, a = append(program, transpose(t.net.kernels, turned, a, m, k, 0)), turned.T()
	}
	sums := kernel.Matrix{Data: aligned((t.examples + 1) * n), Row: n, Column: 1}
	program = append(program, t.net.kernels.Product(kernel.Product{C: sums, A: b.T(), B: a.T(), M: t.examples, N: n, K: k, Lanes: 1})...)
	return append(program, transpose(t.net.kernels, c, sums, t.examples, m, t.examples*n))
}

// transpose returns a step that sets dst to the transpose of src, which is rows × columns. It rounds
// dst's rows up to a multiple of four, and pads each to whole vectors from a row that starts at src.Data[pad].
func transpose(k *kernel.Set, dst, src kernel.Matrix, rows, columns, pad int) kernel.Step {
	places := make([]int32, roundUp(rows, k.Width))
	fill(places, int32(pad))
	for i := range rows {
		places[i] = int32(i * src.Row)
	}
	gather := k.Gather(kernel.Grid{Rows: roundUp(columns, kernel.GatherRows), Width: len(places), Stride: dst.Row}, dst.Data)
	return func() { gather(src.Data, places) }
}
