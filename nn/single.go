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
	net *network
	// turned holds the weights of each layer but the first, unit by unit, for the way back.
	turned  []kernel.Matrix
	example []float32 // as it is staged
	// values[l] is a 1 and then the inputs of layer l, and its last entry holds the outputs likewise.
	values [][]float32
	deltas [][]float32
	// mask is 1 for each output, and 0 for their padding.
	mask []float32
	// earlier, unless it is nil, is the last example. Its gradient goes into the weights while this one reads them.
	earlier *single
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

// newSingle returns a tile whose program finds one example's gradient, or takes it into the weights if the update is direct.
func (d *descent) newSingle() *trainingTile {
	if d.kind.direct {
		return d.newDirectSingle()
	}
	turned, turn := turnWeights(d.net)
	s := newSingle(d.net, turned)
	program := slices.Concat(s.forward(), turn, s.backward(d.kind.loss, nil), s.gradient(d.update.gradient, false))
	return &trainingTile{tile: &tile{net: d.net, examples: 1, gather: s.fetch}, program: program}
}

// newDirectSingle has two singles take turns, of which each adds the other's gradient to the weights.
// So those lag by one example until the epoch ends, unless their mean needs them sooner.
func (d *descent) newDirectSingle() *trainingTile {
	turned, turn := turnWeights(d.net)
	pair := [2]*single{newSingle(d.net, turned), newSingle(d.net, turned)}
	var learn, add [2]kernel.Program
	for i, s := range pair {
		s.earlier = pair[1-i]
		learn[i] = slices.Concat(s.forward(), s.backward(d.kind.loss, d.update.settings[0]), s.clearPadding())
		add[i] = slices.Concat(s.gradient(d.net.weights, true), s.addToTurned(), kernel.Program{s.forget})
	}
	next := 0
	fetch := func(rows []float32, places []int32) { pair[next].fetch(rows, places) }
	step := func() {
		learn[next].Run()
		next = 1 - next
	}
	settle, program := func() { add[1-next].Run() }, kernel.Program{step}
	d.startEpoch = turn
	if d.kind.averages {
		program = append(program, settle)
	} else {
		d.endEpoch = kernel.Program{settle}
	}
	return &trainingTile{tile: &tile{net: d.net, examples: 1, gather: fetch, forgets: true}, program: program}
}

// turnWeights returns the turned weights of a network, and the steps that set them.
func turnWeights(n *network) (turned []kernel.Matrix, turn kernel.Program) {
	turned = make([]kernel.Matrix, len(n.form.layers))
	for l := 1; l < len(turned); l++ {
		layer := n.form.layers[l]
		stride := spread(roundUp(layer.fanIn, n.kernels.Width))
		turned[l] = kernel.Matrix{Data: aligned(roundUp(layer.units, kernel.GatherRows) * stride), Row: stride, Column: 1}
		weights := n.matrix(n.weights, l).From(1, 0)
		turn = append(turn, transpose(n.kernels, turned[l], weights, layer.fanIn, layer.units, len(weights.Data)-n.zeros))
	}
	return turned, turn
}

func newSingle(n *network, turned []kernel.Matrix) *single {
	f := n.form
	s := &single{net: n, turned: turned, example: aligned(f.rowWidth() + lineFloats)[:f.rowWidth()]}
	s.values = [][]float32{s.example[f.layers[0].reads:]}
	for _, layer := range f.layers {
		values := aligned(lineFloats + s.padded(layer.units))[lineFloats-1:]
		values[0] = 1
		s.values, s.deltas = append(s.values, values), append(s.deltas, aligned(s.padded(layer.units)))
	}
	s.mask = aligned(s.padded(f.outputs))
	fill(s.mask[:f.outputs], 1)
	return s
}

func (s *single) fetch(rows []float32, places []int32) { copy(s.example, rows[places[0]:]) }
func (s *single) padded(units int) int                 { return roundUp(units, s.net.kernels.Width) }
func (s *single) grid(units int) kernel.Grid           { return kernel.Grid{Rows: 1, Width: s.padded(units)} }

// forget makes the example's gradient zero, whatever has overflowed in it.
func (s *single) forget() {
	for l, deltas := range s.deltas {
		clear(deltas)
		clear(s.values[l][1:])
	}
}

// sideBySide is a row of numbers as a matrix.
func sideBySide(x []float32) kernel.Matrix { return kernel.Matrix{Data: x, Column: 1} }

// multiply returns the steps of c = a × b, where a is m × k, and b has the given number of columns.
func (s *single) multiply(c, a, b kernel.Matrix, m, k, columns int, add bool) kernel.Program {
	return s.net.kernels.Product(kernel.Product{C: c, A: a, B: b, M: m, N: s.padded(columns), K: k, Lanes: 1, Accumulate: add})
}

// weigh returns the steps that find a layer's weighted sums.
func (s *single) weigh(l int) kernel.Program {
	layer, sums, weights := s.net.form.layers[l], s.values[l+1][1:], s.net.matrix(s.net.weights, l)
	if s.earlier == nil {
		return s.multiply(sideBySide(sums), sideBySide(s.values[l]), weights, 1, layer.fanIn+1, layer.units, false)
	}
	gradient := kernel.Outer{A: s.earlier.values[l], B: s.earlier.deltas[l]}
	return s.net.kernels.AddAndMultiply(sums, s.values[l], weights, layer.fanIn+1, s.padded(layer.units), gradient)
}

// weighBack returns the steps that take a layer's deltas to the layer before it.
func (s *single) weighBack(l int) kernel.Program {
	layer := s.net.form.layers[l]
	if s.earlier == nil {
		return s.multiply(sideBySide(s.deltas[l-1]), sideBySide(s.deltas[l]), s.turned[l], 1, layer.units, layer.fanIn, false)
	}
	gradient := kernel.Outer{A: s.earlier.deltas[l], B: s.earlier.values[l][1:]}
	return s.net.kernels.AddAndMultiply(s.deltas[l-1], s.deltas[l], s.turned[l], layer.units, s.padded(layer.fanIn), gradient)
}

func (s *single) forward() (program kernel.Program) {
	f, k := s.net.form, s.net.kernels
	for l, layer := range f.layers {
		program = append(program, s.weigh(l)...)
		function, sums := f.function(l), s.values[l+1][1:]
		if function == Softmax {
			program = append(program, k.SoftmaxAlong(sums, s.mask, layer.units))
		} else if function != Linear {
			program = append(program, functions[function].apply(k, s.grid(layer.units), sums))
		}
	}
	return program
}

// backward is like [tile.backward], and multiplies by −eta unless that is nil. The deltas' padding stays zero, and so does the gradient's.
func (s *single) backward(loss Loss, eta []float32) (program kernel.Program) {
	f, k := s.net.form, s.net.kernels
	last, targets := len(f.layers)-1, s.example[f.layers[0].reads-f.outputs:cap(s.example)]
	shares, sign := s.mask, float32(1)
	if eta != nil {
		shares, sign = aligned(len(s.mask)), -1
		program = s.multiply(sideBySide(shares), sideBySide(eta), sideBySide(s.mask), 1, 1, f.outputs, false)
	}
	program = append(program, k.Difference(s.grid(f.outputs), s.deltas[last], s.values[last+1][1:], targets, shares, sign*f.outputGain()))
	for l := last; l >= 0; l-- {
		if l < last {
			program = append(program, s.weighBack(l+1)...)
		}
		slope, units, y := f.slope(l, loss), f.layers[l].units, s.values[l+1][1:]
		if slope != nil && f.function(l) == Softmax {
			program = append(program, k.SoftmaxSlopeAlong(s.deltas[l], y, units))
		} else if slope != nil {
			program = append(program, slope(k, s.grid(units), s.deltas[l], y))
		}
	}
	return program
}

// gradient returns the steps that write, or add, the gradient to an array that is laid out like the weights.
func (s *single) gradient(array []float32, add bool) (program kernel.Program) {
	for l, layer := range s.net.form.layers {
		program = append(program, s.multiply(s.net.matrix(array, l), sideBySide(s.values[l]).T(), sideBySide(s.deltas[l]), layer.fanIn+1, 1, layer.units, add)...)
	}
	return program
}

// addToTurned returns the steps that add the gradient to the turned weights, which is quicker than turning them anew.
func (s *single) addToTurned() (program kernel.Program) {
	for l := 1; l < len(s.turned); l++ {
		layer := s.net.form.layers[l]
		program = append(program, s.multiply(s.turned[l], sideBySide(s.deltas[l]).T(), sideBySide(s.values[l][1:]), layer.units, 1, layer.fanIn, true)...)
	}
	return program
}

// clearPadding returns the steps that keep the turned weights' padding zero. The sigmoid makes halves of the values' padding.
func (s *single) clearPadding() (program kernel.Program) {
	f := s.net.form
	if f.activation != Sigmoid {
		return nil
	}
	for l := 1; l < len(f.layers); l++ {
		padding := s.values[l][1+f.layers[l].fanIn:]
		program = append(program, func() { clear(padding) })
	}
	return program
}
