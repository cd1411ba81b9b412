package nn

import (
	"slices"

	"runexp/internal/kernel"
)

// A single is the way of one example through one lane, where that is all that an update has.
//
// Vectors along the examples would be nearly empty, so here they run along the units: each layer's
// values lie side by side, and its weights are stored input by input. Every sum is the same chain as in a tile.
type single struct {
	net     *network
	example []float32 // as it is staged
	// values[l] is a 1 and then the inputs of layer l, and its last entry holds the outputs likewise.
	values  [][]float32
	deltas  [][]float32
	program kernel.Program
	// turned holds the weights of each layer but the first, unit by unit, for the way back. Turn sets it.
	turned []kernel.Matrix
	turn   kernel.Program
}

// goesSingly reports whether batches of some size go through a network as singles.
func goesSingly(f *form, lanes, batch int) bool {
	padded := 0
	for _, l := range f.layers {
		padded += (l.fanIn + 1) * roundUp(l.units, lineFloats)
	}
	isMostlyPadding := padded > 4*f.weights()+firstCache
	return lanes == 1 && batch == 1 && !f.shortcuts && !f.gated && !isMostlyPadding
}

// newSingleTile returns a tile whose program finds one example's gradient. If the update is direct,
// it goes into the weights, and startEpoch must run whenever anything else has changed those.
func (d *descent) newSingleTile() (t *trainingTile, startEpoch kernel.Program) {
	n, s := d.net, newSingle(d.net)
	s.forward()
	if d.kind.direct {
		s.backward(d.kind.loss, d.update.settings[0])
		s.gradient(n.weights, true)
		s.keepTurned()
		startEpoch = s.turn
	} else {
		s.program = append(s.program, s.turn...)
		s.backward(d.kind.loss, nil)
		s.gradient(d.update.gradient, false)
	}
	fetch := func(rows []float32, places []int32) { copy(s.example, rows[places[0]:]) }
	return &trainingTile{tile: &tile{net: n, examples: 1, gather: fetch}, program: s.program}, startEpoch
}

func newSingle(n *network) *single {
	f := n.form
	s := &single{net: n, example: aligned(f.rowWidth() + lineFloats)[:f.rowWidth()], turned: make([]kernel.Matrix, len(f.layers))}
	s.values = [][]float32{s.example[f.layers[0].reads:]}
	for l, layer := range f.layers {
		values := aligned(lineFloats + s.padded(layer.units))[lineFloats-1:]
		values[0] = 1
		s.values, s.deltas = append(s.values, values), append(s.deltas, aligned(s.padded(layer.units)))
		if l > 0 {
			stride := spread(s.padded(layer.fanIn))
			s.turned[l] = kernel.Matrix{Data: aligned(roundUp(layer.units, kernel.GatherRows) * stride), Row: stride, Column: 1}
			weights := n.matrix(n.weights, l).From(1, 0)
			s.turn = append(s.turn, transpose(n.kernels, s.turned[l], weights, layer.fanIn, layer.units, len(weights.Data)-n.zeros))
		}
	}
	return s
}

func (s *single) padded(units int) int       { return roundUp(units, s.net.kernels.Width) }
func (s *single) grid(units int) kernel.Grid { return kernel.Grid{Rows: 1, Width: s.padded(units)} }

// sideBySide is a row of numbers as a matrix.
func sideBySide(x []float32) kernel.Matrix { return kernel.Matrix{Data: x, Column: 1} }

// multiply appends the steps of c = a × b, where a is m × k, and b has the given number of columns.
func (s *single) multiply(c, a, b kernel.Matrix, m, k, columns int, add bool) {
	s.program = append(s.program, s.net.kernels.Product(kernel.Product{C: c, A: a, B: b, M: m, N: s.padded(columns), K: k, Lanes: 1, Accumulate: add})...)
}

// mapUnits appends the step that bind gives for some rows of a layer, of which it changes the first.
// Softmax works down a column, so for it the rows are copied to columns and back.
func (s *single) mapUnits(l int, bind func(g kernel.Grid, rows [][]float32) kernel.Step, rows ...[]float32) {
	units, width := s.net.form.layers[l].units, s.net.kernels.Width
	if s.net.form.function(l) != Softmax {
		s.program = append(s.program, bind(s.grid(units), rows))
		return
	}
	columns := make([][]float32, len(rows))
	for i := range columns {
		columns[i] = aligned(units * width)
	}
	step := bind(kernel.Grid{Rows: units, Width: width, Stride: width}, columns)
	s.program = append(s.program, func() {
		for i, row := range rows {
			copyStrided(columns[i], width, row, 1, units)
		}
		step()
		copyStrided(rows[0], 1, columns[0], width, units)
	})
}

func (s *single) forward() {
	n := s.net
	for l, layer := range n.form.layers {
		sums := s.values[l+1][1:]
		s.multiply(sideBySide(sums), sideBySide(s.values[l]), n.matrix(n.weights, l), 1, layer.fanIn+1, layer.units, false)
		if apply := functions[n.form.function(l)].apply; apply != nil {
			s.mapUnits(l, func(g kernel.Grid, rows [][]float32) kernel.Step { return apply(n.kernels, g, rows[0]) }, sums)
		}
	}
}

// backward is like [tile.backward], and multiplies by −eta unless that is nil. The deltas' padding stays zero, and so does the gradient's.
func (s *single) backward(loss Loss, eta []float32) {
	f, k := s.net.form, s.net.kernels
	last, targets := len(f.layers)-1, s.example[f.layers[0].reads-f.outputs:cap(s.example)]
	shares, sign := aligned(s.padded(f.outputs)), float32(1)
	fill(shares[:f.outputs], 1)
	if eta != nil {
		sign = -1
		s.multiply(sideBySide(shares), sideBySide(eta), sideBySide(slices.Clone(shares)), 1, 1, f.outputs, false)
	}
	s.program = append(s.program, k.Difference(s.grid(f.outputs), s.deltas[last], s.values[last+1][1:], targets, shares, sign*f.outputGain()))
	for l := last; l >= 0; l-- {
		if l < last {
			s.multiply(sideBySide(s.deltas[l]), sideBySide(s.deltas[l+1]), s.turned[l+1], 1, f.layers[l+1].units, f.layers[l].units, false)
		}
		if slope := f.slope(l, loss); slope != nil {
			s.mapUnits(l, func(g kernel.Grid, rows [][]float32) kernel.Step { return slope(k, g, rows[0], rows[1]) }, s.deltas[l], s.values[l+1][1:])
		}
	}
}

// gradient writes, or adds, the gradient to an array that is laid out like the weights.
func (s *single) gradient(array []float32, add bool) {
	for l, layer := range s.net.form.layers {
		s.multiply(s.net.matrix(array, l), sideBySide(s.values[l]).T(), sideBySide(s.deltas[l]), layer.fanIn+1, 1, layer.units, add)
	}
}

// keepTurned adds the gradient to the turned weights too, which is quicker than turning them anew.
func (s *single) keepTurned() {
	f := s.net.form
	for l := 1; l < len(f.layers); l++ {
		layer, inputs := f.layers[l], s.values[l][1:]
		if f.activation == Sigmoid { // which has turned the padding's zeros into halves
			s.program = append(s.program, func() { clear(inputs[layer.fanIn:]) })
		}
		s.multiply(s.turned[l], sideBySide(s.deltas[l]).T(), sideBySide(inputs), layer.units, 1, layer.fanIn, true)
	}
}
