package nn

import "runexp/internal/kernel"

// A form is what nets must share to be computed together.
type form struct {
	inputs, outputs    int
	layers             []layer
	activation, output Function
	shortcuts          bool
	// gated says that the inputs have gates in training, of which the last dormant start at 0.
	gated   bool
	dormant int
}

// A layer is a hidden layer or the output layer.
//
// A [tile] holds a row of values for each target, input and unit. A layer reads fanIn + 1
// consecutive rows, of which the first is all ones, so its biases are just its first weights.
type layer struct {
	fanIn, units int
	reads        int // the row of ones
	writes       int // the row of its first unit
}

func (l layer) weights() int { return (l.fanIn + 1) * l.units }

// rowWidth is the length of an example as it is stored: padding, targets, a 1, inputs.
func rowWidth(inputs, outputs int) int { return roundUp(outputs+1+inputs, kernel.GatherRows) }

func layOut(inputs int, hidden []int, outputs int, shortcuts bool) []layer {
	next := rowWidth(inputs, outputs)
	l := layer{fanIn: inputs, reads: next - inputs - 1}
	var layers []layer
	for _, units := range hidden {
		l.units = units
		if shortcuts {
			l.writes = next
			layers = append(layers, l)
			l.fanIn, next = l.fanIn+units, next+units
		} else {
			l.writes = next + 1
			layers = append(layers, l)
			l.fanIn, l.reads, next = units, next, l.writes+roundUp(units, kernel.GatherRows)
		}
	}
	l.units, l.writes = outputs, next
	return append(layers, l)
}

func newForm(inputs int, hidden []int, outputs int, activation, output Function, shortcuts bool) *form {
	return &form{inputs: inputs, outputs: outputs, layers: layOut(inputs, hidden, outputs, shortcuts), activation: activation, output: output, shortcuts: shortcuts}
}

// form returns that of the nets which the settings train on data of some shape.
func (c *Config) form(s Shape) *form {
	f := newForm(s.Inputs, c.Hidden, s.Outputs, c.Activation, c.Output, c.Shortcuts)
	if c.hasGates() {
		f.gated, f.dormant = true, s.Dormant
	}
	return f
}

// readsInputs reports whether the net's inputs are among those of a layer.
func (f *form) readsInputs(l int) bool { return l == 0 || f.shortcuts }

// activeInputs is the number of a layer's inputs, less the dormant ones.
func (f *form) activeInputs(l int) int {
	if f.readsInputs(l) {
		return max(1, f.layers[l].fanIn-f.dormant)
	}
	return f.layers[l].fanIn
}

func (f *form) last() layer   { return f.layers[len(f.layers)-1] }
func (f *form) rowWidth() int { return rowWidth(f.inputs, f.outputs) }

// valueRows is the number of rows of values in a tile.
func (f *form) valueRows() int { return f.last().writes + roundUp(f.outputs, kernel.GatherRows) }

func (f *form) weights() int {
	n := 0
	for _, l := range f.layers {
		n += l.weights()
	}
	return n
}

func (f *form) function(l int) Function {
	if l == len(f.layers)-1 {
		return f.output
	}
	return f.activation
}
