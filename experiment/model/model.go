// Package model applies a trained net to raw rows, and stores it as model.json.
package model

import (
	"fmt"
	"slices"
	"sync"

	"runexp/internal/data/coding"
	"runexp/nn"
)

// A Model is a trained net with all that is needed to apply it to a raw row.
// It is safe for use by many goroutines.
type Model struct {
	schema    Schema
	scaling   *Scaling
	net       *nn.Net
	decision  *Decision
	predictor *nn.Predictor
	hasCodes  bool
	lookups   func() []*coding.Lookup

	tile    int        // the rows that one scratch holds
	scratch *sync.Pool // of *scratch
}

type scratch struct {
	coder           *coding.Coder
	row, decoded    []float64
	inputs, outputs []float32
}

// New checks that the parts fit together. It keeps them, so the caller must not change them later.
func New(schema Schema, scaling *Scaling, net *nn.Net) (*Model, error) {
	if err := check(&schema, scaling, net); err != nil {
		return nil, err
	}
	predictor, err := nn.NewPredictor(net)
	if err != nil {
		return nil, err
	}
	const cachedValues, mostRows = 1 << 14, 256
	m := &Model{schema: schema, scaling: scaling, net: net, predictor: predictor, scratch: new(sync.Pool)}
	m.tile = max(1, min(cachedValues/net.Inputs, mostRows))
	m.scratch.New = func() any {
		return &scratch{
			coder: coding.NewCoder(scaling), row: make([]float64, len(schema.Inputs)),
			inputs: make([]float32, m.tile*net.Inputs), outputs: make([]float32, m.tile*net.Outputs),
		}
	}
	m.hasCodes = slices.ContainsFunc(schema.Inputs, func(c Column) bool { return len(c.Codes) > 0 })
	m.lookups = sync.OnceValue(m.newLookups)
	return m, nil
}

// WithDecision returns a model that turns the same scores into classes by d. Nil takes the largest score.
func (m *Model) WithDecision(d *Decision) (*Model, error) {
	if err := checkDecision(&m.schema, d); err != nil {
		return nil, err
	}
	changed := *m
	changed.decision = d
	if d != nil && d.Shares == nil && d.Cutoff == nil {
		changed.decision = nil
	}
	return &changed, nil
}

// Decision returns how scores become a class, or nil if the largest wins. The caller must not change it.
func (m *Model) Decision() *Decision { return m.decision }

// Schema returns the columns that the model reads and predicts. The caller must not change it.
func (m *Model) Schema() *Schema { return &m.schema }

// Scaling returns the model's imputation, coding and scaling. The caller must not change it.
func (m *Model) Scaling() *Scaling { return m.scaling }

// Net returns the net, which takes scaled inputs. The caller must not change it.
func (m *Model) Net() *nn.Net { return m.net }

// Outputs returns the number of outputs for each row: one for each class, or for each target.
func (m *Model) Outputs() int { return m.net.Outputs }

// PredictRows takes any number of rows, one after another, with a value for each input column: the
// number, the index of the category or [Unseen], or NaN for a missing cell. It writes for each row the
// classes' scores, or the values in the targets' units. It does not allocate. It panics if inputs
// is not whole rows, or if outputs is too short.
func (m *Model) PredictRows(inputs, outputs []float64) {
	s := m.scratch.Get().(*scratch)
	m.predict(s, inputs, outputs)
	m.scratch.Put(s)
}

func (m *Model) predict(s *scratch, inputs, outputs []float64) {
	columns := len(m.schema.Inputs)
	rows := len(inputs) / columns
	if len(inputs) != rows*columns || len(outputs) < rows*m.net.Outputs {
		panic(fmt.Sprintf("model: got %d inputs and room for %d outputs, but each row has %d and %d",
			len(inputs), len(outputs), columns, m.net.Outputs))
	}
	for at := 0; at < rows; at += m.tile {
		n := min(m.tile, rows-at)
		x, y := s.inputs[:n*m.net.Inputs], s.outputs[:n*m.net.Outputs]
		s.coder.Apply(m.withoutCodes(s, inputs[at*columns:][:n*columns]), x)
		m.predictor.Predict(x, y)
		m.scaling.Restore(y, outputs[at*m.net.Outputs:])
	}
}

// Best returns the index of the first of the largest scores. [Model.Decide] also heeds a model's decision.
func Best(scores []float64) int {
	return max(0, slices.Index(scores, slices.Max(scores)))
}

// Decide returns the index of the class that one row's scores name, by the model's decision.
func (m *Model) Decide(scores []float64) int { return m.decision.Choose(scores[:m.net.Outputs]) }

// Class returns the name of the class that one row's scores name, or "" in a regression task.
func (m *Model) Class(scores []float64) string {
	if !m.schema.Classify() {
		return ""
	}
	return m.schema.Classes[m.Decide(scores)]
}
