package nn

import (
	"sync"

	"runexp/internal/kernel"
)

// A Predictor applies a net to rows. It is safe for use by many goroutines.
type Predictor struct {
	form *form
	// Each pool holds workspaces for a number of rows, the largest first.
	pools [3]struct {
		rows       int
		workspaces sync.Pool
	}
}

// A workspace is the memory for predicting a few rows.
type workspace struct {
	tile   *tile
	staged []float32
	places []int32
}

// NewPredictor checks that the net's sizes, functions and weights fit together and are finite.
func NewPredictor(n *Net) (*Predictor, error) {
	k, err := kernel.Chosen()
	if err != nil {
		return nil, err
	}
	f, lists, err := n.lists()
	if err != nil {
		return nil, err
	}
	members := make([]*network, len(lists))
	for i, list := range lists {
		members[i] = newNetwork(k, f, 1, 2)
		members[i].put(members[i].weights, 0, list)
	}
	p := &Predictor{form: f}
	for i, rows := range []int{64, 16, 1} {
		p.pools[i].rows = rows
		p.pools[i].workspaces.New = func() any { return newWorkspace(members, rows) }
	}
	return p, nil
}

func newWorkspace(members []*network, rows int) *workspace {
	f := members[0].form
	w := &workspace{tile: newEnsembleTile(members, rows, false), staged: aligned(rows * f.rowWidth())}
	w.places = make([]int32, w.tile.width)
	for row := range rows {
		w.places[row] = int32(row * f.rowWidth())
		w.staged[row*f.rowWidth()+f.layers[0].reads] = 1
	}
	return w
}

// Predict writes Outputs numbers for each row of Inputs numbers: the same bits as in training.
// It reuses its memory, so it does not allocate once it has been called.
func (p *Predictor) Predict(inputs, outputs []float32) {
	for i := range p.pools {
		pool := &p.pools[i]
		in, out := pool.rows*p.form.inputs, pool.rows*p.form.outputs
		if len(inputs) < in {
			continue
		}
		w := pool.workspaces.Get().(*workspace)
		for ; len(inputs) >= in; inputs, outputs = inputs[in:], outputs[out:] {
			w.predict(p.form, inputs, outputs)
		}
		pool.workspaces.Put(w)
	}
}

func (w *workspace) predict(f *form, inputs, outputs []float32) {
	t, width, first := w.tile, f.rowWidth(), f.layers[0].reads+1
	for row := range t.examples {
		copy(w.staged[row*width+first:(row+1)*width], inputs[row*f.inputs:])
	}
	t.gather(w.staged, w.places)
	t.forward.Run()
	t.copyOutputs(outputs, t.examples)
}
