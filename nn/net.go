package nn

import (
	"errors"
	"fmt"
	"slices"
)

// A Net is a trained net, or an ensemble of nets of one form.
type Net struct {
	Inputs     int
	Hidden     []int
	Outputs    int
	Activation Function
	Output     Function
	Shortcuts  bool
	// Layers holds a row-major matrix for each hidden layer and for the output layer, with a column
	// for each unit: a row for each of the layer's inputs, and a last row of biases. With Shortcuts,
	// a layer's inputs are the net's inputs and then the units of every earlier layer, in order.
	Layers [][]float32
	// Others holds the Layers of an ensemble's further members. An ensemble's outputs are the
	// float32 sum of its members' outputs, added in order, divided by their number.
	Others [][][]float32
}

// Join returns the ensemble of all members of one or more nets, in order. It shares their weights.
// The nets must have one form; [NewPredictor] refuses weights that do not fit that of the first.
func Join(nets ...*Net) *Net {
	joined := *nets[0]
	joined.Others = slices.Clone(joined.Others)
	for _, n := range nets[1:] {
		joined.Others = append(joined.Others, n.Members()...)
	}
	return &joined
}

// Members returns the Layers of every member, of which a plain net has one.
func (n *Net) Members() [][][]float32 { return append([][][]float32{n.Layers}, n.Others...) }

// ensemble returns the net whose members some flat lists of weights describe.
func (f *form) ensemble(lists [][]float32) *Net {
	n := f.net(lists[0])
	for _, list := range lists[1:] {
		n.Others = append(n.Others, f.net(list).Layers)
	}
	return n
}

// net returns the net that a flat list of weights describes.
func (f *form) net(list []float32) *Net {
	n := &Net{Inputs: f.inputs, Hidden: []int{}, Outputs: f.outputs, Activation: f.activation, Output: f.output, Shortcuts: f.shortcuts}
	for i, l := range f.layers {
		if i < len(f.layers)-1 {
			n.Hidden = append(n.Hidden, l.units)
		}
		n.Layers = append(n.Layers, slices.Concat(list[l.units:l.weights()], list[:l.units]))
		list = list[l.weights():]
	}
	return n
}

// lists returns the net's form and each member's flat list of weights, and checks that the net is whole.
func (n *Net) lists() (*form, [][]float32, error) {
	outOfRange := func(size int) bool { return size < 1 || size > MaxWeights }
	switch {
	case outOfRange(n.Inputs) || outOfRange(n.Outputs) || slices.ContainsFunc(n.Hidden, outOfRange):
		return nil, nil, errors.New("a layer's size is out of range")
	case len(n.Hidden) > 0 && !slices.Contains(Activations(), n.Activation):
		return nil, nil, fmt.Errorf("unknown activation %q", n.Activation)
	case !slices.Contains(Outputs(), n.Output):
		return nil, nil, fmt.Errorf("unknown output %q", n.Output)
	}
	f := newForm(n.Inputs, n.Hidden, n.Outputs, n.Activation, n.Output, n.Shortcuts)
	var lists [][]float32
	for member, layers := range n.Members() {
		list, err := f.list(layers)
		if err != nil && len(n.Others) > 0 {
			err = fmt.Errorf("member %d: %w", member+1, err)
		}
		if err != nil {
			return nil, nil, err
		}
		lists = append(lists, list)
	}
	return f, lists, nil
}

// list undoes [form.net], and checks that the weights fit the form and are finite.
func (f *form) list(layers [][]float32) ([]float32, error) {
	if len(layers) != len(f.layers) {
		return nil, fmt.Errorf("the net has %d layers, but weights for %d", len(f.layers), len(layers))
	}
	var list []float32
	for i, l := range f.layers {
		matrix := layers[i]
		if len(matrix) != l.weights() {
			return nil, fmt.Errorf("layer %d needs %d weights, but has %d", i+1, l.weights(), len(matrix))
		}
		if slices.ContainsFunc(matrix, func(w float32) bool { return !isFinite(float64(w)) }) {
			return nil, fmt.Errorf("layer %d has a weight that is not finite", i+1)
		}
		list = append(append(slices.Grow(list, len(matrix)), matrix[l.fanIn*l.units:]...), matrix[:l.fanIn*l.units]...)
	}
	return list, nil
}
