package nn

import "runexp/internal/kernel"

// A gate multiplies one input. The examples never meet it: they go through a net whose weights are
// the products of the learnt weights and their inputs' gates. So a finished net needs no gates.
//
// There is a gate for each row of the widest layer that reads the inputs. Those of the biases, and
// of hidden units under shortcuts, stay 1.

// firstGates sets the gates of a flat list.
func firstGates(f *form, gates []float32) {
	fill(gates, 1)
	clear(gates[1+f.inputs-f.dormant : 1+f.inputs])
}

// gateSteps returns the steps that set a network's weights from the learnt ones, and those that
// turn the gradient by the network's weights into that by the learnt weights and the gates.
func gateSteps(n *network, learnt, gradient []float32) (forward, backward kernel.Program) {
	f, k := n.form, n.kernels
	row := n.places[len(f.layers)]
	gates, byGates := learnt[row.offset:][:row.unit], gradient[row.offset:][:row.unit]
	backward = kernel.Program{func() { clear(byGates) }}
	for l, p := range n.places[:len(f.layers)] {
		from, to := p.offset, n.places[l+1].offset
		if !f.readsInputs(l) {
			forward = append(forward, func() { copy(n.weights[from:to], learnt[from:to]) })
			continue
		}
		g := kernel.Grid{Rows: p.units, Width: roundUp(p.inputs*n.lanes, k.Width), Stride: p.unit}
		forward = append(forward, k.Scale(g, n.weights[from:], learnt[from:], gates))
		backward = append(backward, k.ScaleBack(g, gradient[from:], learnt[from:], gates, byGates))
	}
	return forward, append(backward, func() {
		clear(byGates[:n.lanes])
		clear(byGates[(1+f.inputs)*n.lanes:])
	})
}
