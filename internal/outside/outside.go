// Package outside reads the answers of a model that runexp did not train.
package outside

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"runexp/internal/csvtext"
	"runexp/internal/data/coding"
	"runexp/internal/data/dataset"
	"runexp/internal/data/table"
	"runexp/internal/decision"
	"runexp/internal/fault"
	"runexp/internal/metric"
	"runexp/nn"
)

// A Model holds an outside model's answers for the test rows of each run, and perhaps the validation rows.
type Model struct {
	// HasScores says that a classifier gave a score for each class, and not just its choice.
	HasScores bool
	// Negative is the first line with a score below 0, which cannot be a probability, or 0.
	Negative int

	data *dataset.Dataset
	runs []*[3]answers // by set
}

// answers are those for one set of one run.
type answers struct {
	rows    []int32 // of the table, in rising order
	lines   []int32 // on which each row was answered, or 0
	given   int
	chosen  []int32
	outputs []float64
}

// Read reads a file with the answers of so many runs, each of which has the rows that sets gives.
func Read(ctx context.Context, path string, data *dataset.Dataset, runs int, sets func(run int) [3][]int32) (*Model, error) {
	r := &reader{model: &Model{data: data, runs: make([]*[3]answers, runs)}, sets: sets}
	var err error
	if r.file, err = table.Open(ctx, path, table.Options{Names: []string{"run", "row", "prediction"}, Streamed: true}); err != nil {
		return nil, err
	}
	defer r.file.Close()
	if err := r.findColumns(); err != nil {
		return nil, err
	}
	columns := make([]coding.Column, len(r.numbers))
	parse := func(b *table.Batch, cells *table.Cells) error {
		cells.Parse(b, r.numbers, columns)
		return nil
	}
	if err := table.Each(ctx, r.file, parse, r.take); err != nil {
		return nil, err
	}
	return r.model, r.checkWhole()
}

// Answer fills in the answers for the rows of a run's set, and reports whether the file had them.
func (m *Model) Answer(run int, set nn.Set, rows []int32, a *metric.Answers) bool {
	given := &m.runs[run][set]
	if given.given == 0 {
		return false
	}
	a.OnlyRank = m.Negative > 0
	for _, row := range rows {
		i, _ := slices.BinarySearch(given.rows, row)
		if given.chosen != nil {
			a.Predicted = append(a.Predicted, given.chosen[i])
		}
		if given.outputs != nil {
			a.Outputs = append(a.Outputs, given.outputs[i*a.Width:][:a.Width]...)
		}
	}
	return true
}

type reader struct {
	model *Model
	file  *table.Reader
	sets  func(run int) [3][]int32
	// numbers are the file's columns for the run, the row and the outputs. The others may be lacking.
	numbers         []int
	prediction, set int
	classes         map[string]int
}

func (r *reader) findColumns() error {
	schema := &r.model.data.Schema
	required, outputs := []string{"run", "row", "prediction"}, []string{"prediction"}
	switch {
	case schema.Classify():
		outputs = prefixed("score_", schema.Classes)
	case len(schema.Targets) > 1:
		outputs = nil
		for _, target := range schema.Targets {
			outputs = append(outputs, "prediction_"+target.Name)
		}
		required = append(required[:2], outputs...)
	}
	found := r.file.Match(outputs)
	r.model.HasScores = schema.Classify() && slices.Max(found) >= 0
	if r.model.HasScores {
		required = append(required, outputs...)
	}
	sources := r.file.Match(required)
	if i := slices.IndexFunc(sources, func(source int) bool { return source < 0 }); i >= 0 {
		return fault.Input("%s: an outside model's file needs the column %s; %s", r.file.Name, table.Quote(required[i]), r.file.ListColumns())
	}
	r.numbers, r.prediction, r.set = sources[:2:2], sources[2], r.file.Match([]string{"set"})[0]
	if r.model.HasScores || !schema.Classify() {
		r.numbers = append(r.numbers, found...)
	}
	r.classes = map[string]int{}
	for class, name := range schema.Classes {
		r.classes[csvtext.Escape(name)] = class // as predict prints it
	}
	return nil
}

func prefixed(prefix string, names []string) (all []string) {
	for _, name := range names {
		all = append(all, prefix+name)
	}
	return all
}

func (r *reader) take(b *table.Batch, cells *table.Cells) error {
	width := len(r.numbers)
	for i := range b.Len() {
		values, line := cells.Values[i*width:][:width], int(b.Lines[i])
		for k, form := range cells.Forms[i*width:][:width] {
			isCount := values[k] == math.Trunc(values[k]) && 0 <= values[k] && values[k] <= math.MaxInt32
			if form >= coding.Missing || k < 2 && !isCount {
				kind := map[bool]string{true: "a whole number", false: "a number"}[k < 2]
				return r.file.Errorf(line, "%s must be %s, not %s", r.file.Columns[r.numbers[k]].Name, kind, table.Excerpt(b.Cell(i, r.numbers[k])))
			}
		}
		if run := int(values[0]); run < len(r.model.runs) { // A file may have more runs than the spec asks for.
			if err := r.takeRow(b, i, run, int(values[1]), values[2:]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) takeRow(b *table.Batch, i, run, number int, outputs []float64) error {
	line, named := int(b.Lines[i]), ""
	if r.set >= 0 {
		named = strings.ToLower(strings.TrimSpace(b.Cell(i, r.set)))
	}
	a, place, shared := r.find(run, number, named)
	switch {
	case a == nil:
		return r.file.Errorf(line, "row %d is not a %s row in run %d, so this file was made for other splits; \"runexp splits\" prints those of the spec",
			number, cmp.Or(named, "test or validation"), run)
	case a.lines[place] != 0 && shared:
		return r.file.Errorf(line, "run %d has a test row %d and a validation row %[2]d, from two files; tell them apart with a column \"set\"", run, number)
	case a.lines[place] != 0:
		return r.file.Errorf(line, "row %d of run %d has an answer already, on line %d", number, run, a.lines[place])
	}
	a.lines[place] = int32(line)
	a.given++
	if len(outputs) > 0 {
		if a.outputs == nil {
			a.outputs = make([]float64, len(a.rows)*len(outputs))
		}
		copy(a.outputs[place*len(outputs):], outputs)
	}
	if !r.model.data.Schema.Classify() {
		return nil
	}
	if len(outputs) > 0 && slices.Min(outputs) < 0 {
		r.model.Negative = cmp.Or(r.model.Negative, line)
	}
	class, err := r.class(b.Cell(i, r.prediction), line)
	if a.chosen == nil {
		a.chosen = make([]int32, len(a.rows))
	}
	a.chosen[place] = int32(class)
	return err
}

func (r *reader) class(cell string, line int) (int, error) {
	class, known := r.classes[cell]
	if known {
		return class, nil
	}
	classes := r.model.data.Schema.Classes
	if class = decision.FindClass(classes, strings.TrimSpace(cell)); class < 0 {
		return 0, r.file.Errorf(line, "the data has no class %s, only %s", table.Excerpt(cell), table.List(classes, 12))
	}
	r.classes[strings.Clone(cell)] = class
	return class, nil
}

// run returns a run's answers by set, which it lays out when they are first needed.
func (r *reader) run(run int) *[3]answers {
	if r.model.runs[run] == nil {
		r.model.runs[run] = new([3]answers)
		sets := r.sets(run)
		for _, set := range []nn.Set{nn.Validation, nn.Test} {
			r.model.runs[run][set] = answers{rows: slices.Sorted(slices.Values(sets[set])), lines: make([]int32, len(sets[set]))}
		}
	}
	return r.model.runs[run]
}

// find returns the place of the row with a number in the named set or, if none is named, in the test
// set and then in the validation set. Shared says that it could be in either.
func (r *reader) find(run, number int, named string) (found *answers, place int, shared bool) {
	for _, set := range []nn.Set{nn.Validation, nn.Test} {
		a := &r.run(run)[set]
		i, has := slices.BinarySearchFunc(a.rows, number, func(row int32, number int) int { return r.model.data.RowNumber(int(row)) - number })
		if has && (named == "" || named == set.String()) {
			found, place, shared = a, i, found != nil
		}
	}
	return found, place, shared
}

// checkWhole wants every test row of every run, and either every validation row or none.
func (r *reader) checkWhole() error {
	validates := slices.ContainsFunc(r.model.runs, func(run *[3]answers) bool { return run != nil && run[nn.Validation].given > 0 })
	for run := range r.model.runs {
		for _, set := range []nn.Set{nn.Test, nn.Validation} {
			a := &r.run(run)[set]
			if a.given == len(a.rows) || set == nn.Validation && !validates {
				continue
			}
			row := strconv.Itoa(r.model.data.RowNumber(int(a.rows[slices.Index(a.lines, 0)])))
			need := map[nn.Set]string{nn.Test: "every test row of every run", nn.Validation: "every validation row, or none"}[set]
			return fault.Input("%s has no answer for row %s, a %s row of run %d; it needs %s", r.file.Name, row, set, run, need)
		}
	}
	return nil
}
