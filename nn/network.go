package nn

import "runexp/internal/kernel"

// A network holds the weights of one net for each lane, laid out for the kernels.
//
// Outside a network, one net's weights are a flat list: layer after layer, and in each the biases
// and then each input's weights, unit by unit. Any gates come last. That list is the same for every layout.
type network struct {
	form    *form
	kernels *kernel.Set
	lanes   int
	weights []float32
	places  []place // of each layer's matrix, and of any gates
	zeros   int     // the floats at the end of the weights that a [single] pads with
	listed  int     // the length of a flat list
}

// A place says where a matrix with a row for each input and a column for each unit lies.
type place struct {
	inputs, units       int
	offset, input, unit int
}

func (p place) size() int { return max(p.inputs*p.input, p.units*p.unit) }

// newNetwork lays the weights out for batches of about so many examples.
func newNetwork(k *kernel.Set, f *form, lanes, batch int) *network {
	n := &network{form: f, kernels: k, lanes: lanes}
	size := 0
	lay := func(inputs, units int, byUnit bool) {
		// The optimizers rely on each weight lying in its lane's column.
		stride := func(length int) int { return roundUp(spread(roundUp(length*lanes, k.Width)), lanes) }
		p := place{inputs: inputs, units: units, offset: size, input: stride(units), unit: lanes}
		if byUnit {
			p.input, p.unit = lanes, stride(inputs)
		}
		n.places, n.listed = append(n.places, p), n.listed+inputs*units
		size += p.size()
	}
	gates, singly := 0, goesSingly(f, lanes, batch)
	for i, l := range f.layers {
		if f.gated && f.readsInputs(i) {
			lay(l.fanIn+1, l.units, true) // so that the gates match each unit's row
			gates = l.fanIn + 1
			continue
		}
		isCheaperByUnit := oneLaneCost(l, i, batch, k.Width, true) < oneLaneCost(l, i, batch, k.Width, false)
		lay(l.fanIn+1, l.units, lanes == 1 && !singly && isCheaperByUnit)
		if singly && i > 0 {
			n.zeros = max(n.zeros, roundUp(l.units, lineFloats))
		}
	}
	if f.gated {
		lay(gates, 1, true)
	}
	if lanes == 1 {
		size += max(lineFloats, n.zeros) // A vector that starts within the last row may reach past it.
	}
	n.weights = aligned(roundUp(size, n.width()))
	return n
}

// newArray returns zeros that are laid out like the weights.
func (n *network) newArray() []float32 { return aligned(len(n.weights)) }

// sibling returns a network of the same layout, with weights of its own.
func (n *network) sibling() *network {
	other := *n
	other.weights = n.newArray()
	return &other
}

// width is the length of a row that holds a number for each lane. One lane fills a whole vector.
func (n *network) width() int { return max(n.lanes, n.kernels.Width) }

// grid describes the weights, or any array like them, as a column for each lane.
func (n *network) grid() kernel.Grid {
	return kernel.Grid{Rows: len(n.weights) / n.width(), Width: n.width(), Stride: n.width()}
}

// columns returns the part of a per-lane row that belongs to one lane.
func (n *network) columns(row []float32, lane int) []float32 {
	if n.lanes == 1 {
		return row
	}
	return row[lane : lane+1]
}

// matrix returns a layer's part of an array that is laid out like the weights.
func (n *network) matrix(array []float32, l int) kernel.Matrix {
	p := n.places[l]
	return kernel.Matrix{Data: array[p.offset:], Row: p.input, Column: p.unit}
}

// rowStart returns the start of the stored row that holds a given float of the weights. Past the last row, it is their end.
func (n *network) rowStart(float int) int {
	for _, p := range n.places {
		if stride := max(p.input, p.unit); float < p.offset+p.size() {
			return float - (float-p.offset)%stride
		}
	}
	return len(n.weights)
}

// wipe zeroes one lane of an array that is laid out like the weights, padding included.
func (n *network) wipe(array []float32, lane int) {
	if n.lanes == 1 {
		clear(array)
		return
	}
	for i := lane; i < len(array); i += n.lanes {
		array[i] = 0
	}
}

// copyLane copies one lane between arrays that have a column for each lane.
func (n *network) copyLane(dst, src []float32, lane int) {
	copyStrided(dst[lane:], n.lanes, src[lane:], n.lanes, len(src)/n.lanes)
}

// put copies a flat list into one lane of an array that is laid out like the weights.
func (n *network) put(array []float32, lane int, list []float32) {
	for _, p := range n.places {
		for i := range p.inputs {
			copyStrided(array[p.offset+i*p.input+lane:], p.unit, list, 1, p.units)
			list = list[p.units:]
		}
	}
}

// get undoes put. It makes the list if that is nil.
func (n *network) get(array []float32, lane int, list []float32) []float32 {
	if list == nil {
		list = make([]float32, n.listed)
	}
	rest := list
	for _, p := range n.places {
		for i := range p.inputs {
			copyStrided(rest, 1, array[p.offset+i*p.input+lane:], p.unit, p.units)
			rest = rest[p.units:]
		}
	}
	return list
}

// byRole returns an array like the weights that holds one number for all biases, one for each
// layer's weights, and one for the inputs' gates.
func (n *network) byRole(bias float32, weight func(layer int) float32, gate float32) []float32 {
	list := make([]float32, n.listed)
	rest := list
	for i, l := range n.form.layers {
		fill(rest[:l.units], bias)
		fill(rest[l.units:l.weights()], weight(i))
		rest = rest[l.weights():]
	}
	if n.form.gated {
		fill(rest[1:1+n.form.inputs], gate)
	}
	array := n.newArray()
	for lane := range n.lanes {
		n.put(array, lane, list)
	}
	return array
}
