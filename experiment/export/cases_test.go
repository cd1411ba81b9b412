package export

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"runexp/experiment/model"
	"runexp/internal/data/coding"
	"runexp/nn"
)

// hostile names would end a comment, a literal or a line, or be replaced, if they were pasted into C.
var hostile = []string{
	`*/ #error /*`, `"); abort(); ("`, "two\n#error lines", `back\`, `??/`, "$name $NAME $TABLES", "\x011", "größe 身長 🌱", `%s%n`,
}

// categories are those of the text columns, and cells what the rows hold: other spellings, unknown texts and missing marks.
var (
	categories = [][]string{
		{"red", "Dark Green", "St. Louis", "Straße", "ÉCRU", "красный", "never in training"},
		{"0", "1", "10", "-2.5", "0.05", "a", "A", "other.", "None", "007", "7"},
		slices.Concat(hostile[:2], []string{".*", "[a-z]", `back\`, "$name"}),
	}
	cells = [][]string{
		{" RED\t", "red.", "\u00a0dark   green", "darkgreen", "st. louis", "STRASSE", "e\u0301cru", "écru", "КРАСНЫЙ", "re", "redd", "", " ? ", "NA", "None"},
		{"1.0", "01", "+1", "100", "10.00", "0.0", "00", "-2.50", "2.5", ".05", "0,05", "0.5", " A", "OTHER", "nan", "-", "07", "-999", "unknown"},
		{"x", "BACK\\", "N/A"},
	}
)

// A sample is a model with raw rows.
type sample struct {
	name  string
	model *model.Model
	rows  [][]string
}

// samples cover every function, with and without shortcuts, for both tasks and each mix of columns.
func samples(t *testing.T) (all []sample) {
	r := rand.New(rand.NewPCG(1, 2))
	mixes := []string{"ntnntnt", "nnnn", "ttt", "t", "n", "tnnnnt"}
	for _, output := range nn.Outputs() {
		for _, activation := range append(nn.Activations(), "") {
			for _, shortcuts := range []bool{false, true} {
				net := &nn.Net{Activation: activation, Output: output, Shortcuts: shortcuts, Outputs: 2 + r.IntN(3)}
				if activation != "" {
					net.Hidden = [][]int{{7}, {33, 5}, {3, 1, 4}}[r.IntN(3)]
				}
				classify := output == nn.Softmax || r.IntN(2) == 0
				if !classify {
					net.Outputs--
				}
				all = append(all, newSample(t, r, net, mixes[len(all)%len(mixes)], classify, drawOptions(r)))
			}
		}
	}
	return all
}

func drawOptions(r *rand.Rand) coding.Options {
	return coding.Options{Standard: r.IntN(4) > 0, SoftBound: float64(4 * r.IntN(2)), Bins: 5 * r.IntN(2), LogTargets: r.IntN(2) == 0}
}

// edges are a wild cell, cells beyond the bound, a released model, and large unscaled inputs that the
// bias cancels, so that the order of the sum shows.
func edges(t *testing.T) []sample {
	r := rand.New(rand.NewPCG(3, 4))
	wild := newSample(t, r, &nn.Net{Output: nn.Linear, Outputs: 1}, "n", false, coding.Options{Standard: true})
	wild.rows[len(wild.rows)-1][0] = "-1e300"
	wild.rows[0][0], wild.rows[1][0] = "30", "-20"

	large := newSample(t, r, &nn.Net{Output: nn.Sigmoid, Outputs: 1}, "nn", false, coding.Options{})
	for _, row := range large.rows {
		row[0], row[1] = fmt.Sprint(5000+r.Float64()), fmt.Sprint(r.Float64())
	}
	var err error
	unscaled := &coding.Scaling{Inputs: []coding.InputScaling{{Factor: 1}, {Factor: 1}}, Targets: large.model.Scaling().Targets}
	net := &nn.Net{Inputs: 2, Outputs: 1, Output: nn.Sigmoid, Layers: [][]float32{{0.7, 0.3, -3500}}}
	if large.model, err = model.New(*large.model.Schema(), unscaled, net); err != nil {
		t.Fatal(err)
	}
	released := sample{name: "released", rows: [][]string{{"80", "north"}, {"NaN", "?"}, {"1e9", "nowhere"}}}
	if released.model, err = model.Load("../model/testdata/version1.json"); err != nil {
		t.Fatal(err)
	}
	return []sample{wild, large, released}
}

// newSample gives the net random weights, and a column for each letter of mix: n for numbers, t for text.
func newSample(t *testing.T, r *rand.Rand, net *nn.Net, mix string, classify bool, o coding.Options) sample {
	const rows = 60
	s := sample{name: fmt.Sprintf("%s %v %s %s shortcuts=%t %+v", mix, net.Hidden, net.Activation, net.Output, net.Shortcuts, o)}
	s.rows = make([][]string, rows)
	schema, table := coding.Schema{Columns: len(mix) + net.Outputs}, coding.Rows{Inputs: make([]float64, rows*len(mix))}
	for i, kind := range mix {
		c := coding.Column{Name: hostile[i], Position: i + 1}
		draw, value := numberCell(r, i, o.Standard), func(cell string) float64 { return c.Parse(cell).Value }
		if r.IntN(2) == 0 {
			c.Codes = []float64{-999, 7.5}
		}
		if text := strings.Count(mix[:i], "t"); kind == 't' {
			c.Categories = categories[text]
			if r.IntN(2) == 0 {
				c.Missing = []string{"unknown", "NA"}
			}
			all := slices.Concat(c.Categories, cells[text])
			draw, value = func(row int) string { return all[(row+len(c.Categories)+i)%len(all)] }, c.Lookup().Value
		}
		for row := range rows {
			s.rows[row] = append(s.rows[row], draw(row))
			if table.Inputs[row*len(mix)+i] = value(s.rows[row][i]); s.rows[row][i] == "never in training" {
				table.Inputs[row*len(mix)+i] = 0
			}
		}
		schema.Inputs = append(schema.Inputs, c)
	}
	for i := range net.Outputs {
		schema.Targets = append(schema.Targets, coding.Column{Name: hostile[len(hostile)-1-i], Position: len(mix) + 1 + i})
		if classify {
			schema.Classes = append(schema.Classes, hostile[(i+len(mix))%len(hostile)])
		}
		for range rows {
			table.Targets = append(table.Targets, 500+1000*r.Float64())
		}
	}

	training := make([]int32, rows-1)
	for i := range training {
		training[i] = int32(i)
	}
	scaling := coding.NewLayout(&schema, &table, func() []int32 { return training }, o).Fit(training)
	for i := range scaling.Inputs {
		scaling.Inputs[i].Pooled = scaling.Inputs[i].Pooled && r.IntN(2) == 0
	}
	net.Inputs, net.Layers = scaling.Width(), nil
	net.Layers = drawLayers(r, net)
	for range 2 * r.IntN(2) {
		net.Others = append(net.Others, drawLayers(r, net))
	}
	var err error
	if s.model, err = model.New(schema, scaling, net); err == nil && classify {
		s.model, err = s.model.WithDecision(drawDecision(r, net.Outputs))
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func drawLayers(r *rand.Rand, net *nn.Net) (layers [][]float32) {
	inputs := net.Inputs
	for _, units := range sizes(net)[1:] {
		deviation := min(0.7, 2/math.Sqrt(float64(inputs)))
		layers = append(layers, each(make([]int, (inputs+1)*units), func(int) float32 { return float32(deviation * r.NormFloat64()) }))
		if inputs += units; !net.Shortcuts {
			inputs = units
		}
	}
	return layers
}

func drawDecision(r *rand.Rand, classes int) *coding.Decision {
	var d coding.Decision
	if r.IntN(2) == 0 {
		d.Shares = each(make([]int, classes), func(int) float64 { return r.Float64() })
		d.Shares[r.IntN(classes)] *= float64(r.IntN(2))
	}
	if r.IntN(2) == 0 {
		d.Cutoff = &coding.Cutoff{Class: r.IntN(classes), At: r.Float64() / 2}
	}
	return &d
}

// numberCell draws cells that float32 could not hold before scaling: with a large offset, tiny, or
// huge. The sixth column holds 0 and a rare 1, which are scaled in their own way.
func numberCell(r *rand.Rand, column int, standard bool) func(row int) string {
	if column == 5 {
		return func(row int) string { return []string{"0", "0", "1", "0", "NaN", "0", "0"}[row%7] }
	}
	offset, size := 0.0, 3.0
	if standard {
		offset, size = []float64{5, 1.7e12, 0, 0, 4}[column%5], []float64{1, 1, 1e-200, 1e200, 0}[column%5]
	}
	return func(int) string {
		if r.IntN(8) == 0 {
			return []string{"NaN", "7.5"}[r.IntN(2)*min(1, int(offset))]
		}
		return strconv.FormatFloat(offset+size*r.NormFloat64(), 'e', 16, 64)
	}
}

// inputs returns the rows' cells as exports take them.
func (s sample) inputs() (numbers, texts [][]string) {
	numbers, texts = make([][]string, len(s.rows)), make([][]string, len(s.rows))
	for row, cells := range s.rows {
		for i, cell := range cells {
			if len(s.model.Schema().Inputs[i].Categories) > 0 {
				texts[row] = append(texts[row], cell)
			} else {
				numbers[row] = append(numbers[row], cell)
			}
		}
	}
	return numbers, texts
}

// An answer is what an export says about a sample.
type answer struct {
	Names   []string
	Classes []string
	Outputs [][]float64
}

// check compares an answer with the model's own, and returns the largest difference, relative to the outputs' scale.
func (s sample) check(t *testing.T, got answer) (worst float64) {
	t.Helper()
	numbers, texts := columns(s.model)
	if want := slices.Concat(names(numbers), names(texts), outputNames(s.model.Schema())); !slices.Equal(got.Names, want) {
		t.Errorf("%s: the names are %q, want %q", s.name, got.Names, want)
	}
	want := make([]float64, s.model.Outputs())
	for row, cells := range s.rows {
		if err := s.model.Predict(cells, want); err != nil {
			t.Fatal(err)
		}
		if class := s.model.Class(got.Outputs[row]); got.Classes[row] != class {
			t.Errorf("%s: the scores %v name %q, not %q", s.name, got.Outputs[row], class, got.Classes[row])
		}
		for i := range want {
			scale := max(1, math.Abs(want[i]))
			if targets := s.model.Scaling().Targets; len(targets) > 0 && !targets[i].Log {
				scale = max(targets[i].Unit, math.Abs(want[i]-targets[i].Center))
			}
			difference := math.Abs(got.Outputs[row][i]-want[i]) / scale
			if worst = max(worst, difference); !(difference <= 1e-5) {
				t.Fatalf("%s: %q gives %v, want %v", s.name, cells, got.Outputs[row], want)
			}
		}
	}
	return worst
}
