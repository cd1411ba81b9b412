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
		// fewest is the least number of rows for which such a workspace is the quickest.
		fewest     int
		workspaces sync.Pool
	}
}

// A workspace is the memory for predicting a few rows.
type workspace struct {
	tile   *tile
	staged []float32
	// rows are the places of the caller's rows, and places those of the staged ones.
	rows, places []int32
	copyRows     kernel.RowCopier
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
	for i, size := range []struct{ rows, fewest int }{{64, 33}, {16, 4}, {1, 1}} {
		p.pools[i].fewest = size.fewest
		p.pools[i].workspaces.New = func() any { return newWorkspace(members, size.rows) }
	}
	return p, nil
}

func newWorkspace(members []*network, rows int) *workspace {
	f := members[0].form
	w := &workspace{tile: newEnsembleTile(members, rows, false), staged: aligned(rows * f.rowWidth())}
	w.rows, w.copyRows = kernel.Strided(rows, f.inputs), members[0].kernels.CopyRows(f.inputs, f.rowWidth())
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
	f := p.form
	for i := range p.pools {
		pool := &p.pools[i]
		if len(inputs) < pool.fewest*f.inputs {
			continue
		}
		w := pool.workspaces.Get().(*workspace)
		for len(inputs) >= pool.fewest*f.inputs {
			rows := min(w.tile.examples, len(inputs)/f.inputs)
			w.predict(inputs, outputs, rows)
			inputs, outputs = inputs[rows*f.inputs:], outputs[rows*f.outputs:]
		}
		pool.workspaces.Put(w)
	}
}

// predict answers for the first rows of inputs. The rest of the tile goes through the net too, and is ignored.
func (w *workspace) predict(inputs, outputs []float32, rows int) {
	t := w.tile
	w.copyRows(w.staged[t.net.form.layers[0].reads+1:], inputs, w.rows[:rows])
	t.gather(w.staged, w.places)
	t.forward.Run()
	t.copyOutputs(outputs, rows)
}
