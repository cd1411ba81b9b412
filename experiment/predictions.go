package experiment

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"runexp/experiment/model"
	"runexp/experiment/record"
	"runexp/internal/data/coding"
	"runexp/internal/data/dataset"
)

// A heldOut is a model with rows that are new to it.
type heldOut struct {
	model *model.Model
	rows  []int32
}

// predictBlock is how many rows are predicted at a time.
const predictBlock = 128

// predictRows returns a model's outputs for some rows of its data.
func predictRows(m *model.Model, data *dataset.Dataset, rows []int32) []float64 {
	return predictChanged(m, data.Rows.View(len(data.Schema.Inputs)), rows, func(int, []float64) {})
}

// predictChanged is like predictRows, but first lets change see the values of the i-th of the rows.
func predictChanged(m *model.Model, table coding.View, rows []int32, change func(i int, values []float64)) []float64 {
	columns, width := len(m.Schema().Inputs), m.Outputs()
	inputs, outputs := make([]float64, min(len(rows), predictBlock)*columns), make([]float64, len(rows)*width)
	for start := 0; start < len(rows); start += predictBlock {
		block := rows[start:min(start+predictBlock, len(rows))]
		table.CopyRows(inputs, block, columns)
		for i := range block {
			change(start+i, inputs[i*columns:][:columns])
		}
		m.PredictRows(inputs[:len(block)*columns], outputs[start*width:])
	}
	return outputs
}

// predictions gives each row the answer of the first of the nets to which it is new.
func predictions(data *dataset.Dataset, nets []heldOut, workers *errgroup.Group) (p record.Predictions) {
	if len(nets) == 0 {
		return p
	}
	// An answer is a place among the outputs of a net. Nets count from 1 here, so that 0 is none.
	type answer struct{ net, place int32 }
	answers, outputs := make([]answer, data.Rows.Len), make([][]float64, len(nets))
	answered := 0
	for i, net := range nets {
		rows := slices.DeleteFunc(slices.Clone(net.rows), func(row int32) bool { return answers[row].net > 0 })
		for place, row := range rows {
			answers[row] = answer{int32(i + 1), int32(place)}
		}
		answered += len(rows)
		workers.Go(func() error {
			outputs[i] = predictRows(net.model, data, rows)
			return nil
		})
	}
	_ = workers.Wait() // None of them can fail.
	width := data.Schema.Outputs()
	p = roomFor(answered, &data.Schema)
	for row, a := range answers {
		if a.net == 0 {
			continue
		}
		output := outputs[a.net-1][int(a.place)*width:][:width]
		p.Rows = append(p.Rows, data.RowNumber(row))
		if !data.Schema.Classify() {
			p.Value, p.PredictedValue = append(p.Value, data.Rows.Targets[row*width:][:width]...), append(p.PredictedValue, output...)
			continue
		}
		p.Class, p.PredictedClass = append(p.Class, int(data.Rows.Class[row])), append(p.PredictedClass, nets[a.net-1].model.Decide(output))
		for _, score := range output {
			p.Scores = append(p.Scores, float32(score))
		}
	}
	return p
}

// roomFor returns empty predictions that can take so many rows.
func roomFor(rows int, s *coding.Schema) record.Predictions {
	p, outputs := record.Predictions{Rows: make([]int, 0, rows)}, rows*s.Outputs()
	if s.Classify() {
		p.Class, p.PredictedClass, p.Scores = make([]int, 0, rows), make([]int, 0, rows), make([]float32, 0, outputs)
	} else {
		p.Value, p.PredictedValue = make([]float64, 0, outputs), make([]float64, 0, outputs)
	}
	return p
}
