package split

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"runexp/experiment/record"
	"runexp/internal/data/coding"
	"runexp/internal/data/dataset"
	"runexp/internal/testenv"
	"runexp/nn"
)

func init() { testenv.SeedProperties() }

type table struct {
	schema   coding.Schema
	rows     coding.Rows
	declared [3][]int32
	separate [3]bool
}

// classes returns a table that is sorted by class. Its one input is the row's index.
func classes(counts ...int) *table {
	d := &table{schema: coding.Schema{Inputs: make([]coding.Column, 1), Targets: make([]coding.Column, 1), Classes: make([]string, len(counts))}}
	for class, n := range counts {
		for range n {
			d.rows.Inputs, d.rows.Class = append(d.rows.Inputs, float64(d.rows.Len)), append(d.rows.Class, int32(class))
			d.rows.Len++
		}
	}
	return d
}

func regression(targets ...float64) *table {
	d := classes(len(targets))
	d.schema.Classes, d.schema.Targets[0].Name, d.rows.Class, d.rows.Targets = nil, "y", nil, targets
	return d
}

func span(from, to int) (rows []int32) {
	for row := from; row < to; row++ {
		rows = append(rows, int32(row))
	}
	return rows
}

type options struct {
	Shares            *[3]float64
	Folds, TrainLimit int
	Scale             bool
}

// A plan is a source with its splitter.
type plan struct {
	*Source
	*Splitter
}

func (p *plan) Rows(run int) [3]int { return p.Source.Rows(run) }

func (d *table) try(o options) (*plan, error) {
	data := &dataset.Dataset{Schema: d.schema, Rows: &d.rows, Declared: d.declared, Separate: d.separate}
	splitter, err := New(data, Options{Shares: o.Shares, Folds: o.Folds, TrainLimit: o.TrainLimit})
	if err != nil {
		return nil, err
	}
	source, err := NewSource(&d.schema, &d.rows, splitter, coding.Options{Standard: o.Scale})
	return &plan{source, splitter}, err
}

func (d *table) source(t rapid.TB, o options) *plan {
	t.Helper()
	s, err := d.try(o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (d *table) count(rows []int32) []int {
	counts := make([]int, len(d.schema.Classes))
	for _, row := range rows {
		counts[d.rows.Class[row]]++
	}
	return counts
}

func shares(training, validation, test float64) *[3]float64 {
	return &[3]float64{training, validation, test}
}

func TestSizes(t *testing.T) {
	iris := classes(50, 50, 50)
	for _, c := range []struct {
		data *table
		o    options
		want [3]int
	}{
		{iris, options{}, [3]int{105, 22, 23}},
		{iris, options{Shares: shares(0.7, 0.15, 0.15)}, [3]int{105, 22, 23}},
		{iris, options{Shares: shares(80, 0, 20)}, [3]int{120, 0, 30}},
		{iris, options{Shares: shares(75, 25, 0)}, [3]int{113, 37, 0}},
		{iris, options{Shares: shares(100, 0, 0)}, [3]int{150, 0, 0}},
		{iris, options{Shares: shares(1000, 1, 1)}, [3]int{148, 1, 1}},
		{iris, options{Shares: shares(1, 1000, 1000)}, [3]int{3, 72, 75}},
		{iris, options{Folds: 5}, [3]int{99, 21, 30}},
		{iris, options{Folds: 150, Shares: shares(1, 0, 0)}, [3]int{149, 0, 1}},
		{iris, options{TrainLimit: 10}, [3]int{10, 22, 23}},
		{iris, options{TrainLimit: 1000}, [3]int{105, 22, 23}},
		{classes(2, 2), options{}, [3]int{2, 1, 1}},
		{regression(1, 2, 3), options{}, [3]int{1, 1, 1}},
	} {
		s := c.data.source(t, c.o)
		if got := s.Problem(1, 3).Rows; got != c.want || s.Shape().Rows != c.want || s.Rows(3) != c.want {
			t.Errorf("%v, %+v: a run has %v and the shape %v, want %v", c.o.Shares, c.o, got, s.Shape().Rows, c.want)
		}
	}
}

func TestDrawsPartitionTheRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		counts := append(rapid.SliceOfN(rapid.IntRange(0, 40), 1, 8).Draw(t, "counts"), 30)
		d := classes(counts...)
		share := rapid.SampledFrom([]float64{0, 1, 15, 50, 99})
		o := options{Shares: shares(1+share.Draw(t, "training"), share.Draw(t, "validation"), share.Draw(t, "test"))}
		s := d.source(t, o)
		sets, _ := s.Draw(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(0, 99).Draw(t, "run"))
		if all := slices.Sorted(slices.Values(slices.Concat(sets[:]...))); !slices.Equal(all, span(0, d.rows.Len)) || sizes(sets) != s.Shape().Rows {
			t.Fatalf("the sets %v are no partition of the shape %v", sets, s.Shape().Rows)
		}
		for class, n := range d.count(sets[nn.Training]) {
			if n == 0 && counts[class] > 0 {
				t.Fatalf("class %d has no training row", class)
			}
		}
	})
}

func TestStratifiedAndFair(t *testing.T) {
	const runs = 4000
	counts := []int{50, 50, 37, 9, 4}
	d := classes(counts...)
	s := d.source(t, options{})
	held := [3][]float64{make([]float64, 150), make([]float64, 150), make([]float64, 150)}
	for run := range runs {
		sets, _ := s.Draw(7, run)
		for class, n := range d.count(sets[nn.Test]) {
			if quota := float64(counts[class]) * 23 / 150; math.Abs(float64(n)-quota) >= 1 {
				t.Fatalf("run %d tests on %d rows of class %d, whose quota is %g", run, n, class, quota)
			}
		}
		for set, rows := range sets {
			for _, row := range rows {
				held[set][row]++
			}
		}
	}
	for set, times := range held {
		p := float64(s.Shape().Rows[set]) / 150
		for row, n := range times {
			if z := (n - runs*p) / math.Sqrt(runs*p*(1-p)); math.Abs(z) > 4.5 {
				t.Errorf("row %d was in the %v set %g times, %.1f deviations from fair", row, nn.Set(set), n, z)
			}
		}
	}
}

func TestFolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		counts := append(rapid.SliceOfN(rapid.IntRange(1, 30), 1, 5).Draw(t, "counts"), 40)
		d, k := classes(counts...), rapid.IntRange(2, 12).Draw(t, "folds")
		s := d.source(t, options{Folds: k})
		var partitions [2][]int32
		for run := range 2 * k {
			sets, _ := s.Draw(1, run)
			partitions[run/k] = append(partitions[run/k], sets[nn.Test]...)
			for set, rows := range sets {
				if short := s.Shape().Rows[set] - len(rows); short < 0 || short > 1 || len(rows) != s.Rows(run)[set] {
					t.Fatalf("run %d has %v rows, and the shape %v", run, sizes(sets), s.Shape().Rows)
				}
			}
			trained := d.count(sets[nn.Training])
			for class, n := range d.count(sets[nn.Test]) {
				if n < counts[class]/k || n > (counts[class]+k-1)/k || counts[class] > 1 && trained[class] == 0 {
					t.Fatalf("run %d tests on %d and trains on %d of class %d", run, n, trained[class], class)
				}
			}
		}
		if slices.Equal(partitions[0], partitions[1]) {
			t.Fatal("the second partition repeats the first")
		}
		for _, tested := range partitions {
			if slices.Sort(tested); !slices.Equal(tested, span(0, d.rows.Len)) {
				t.Fatalf("the folds do not test each row once: %v", tested)
			}
		}
	})
}

func TestKeys(t *testing.T) {
	d := classes(50, 41, 9)
	// Sources in one group test on the same rows, and no two train alike.
	groups := [][]options{
		{{}, {TrainLimit: 9}, {Shares: shares(85, 0, 15)}, {Shares: shares(50, 35, 15)}},
		{{Shares: shares(80, 0, 20)}},
		{{Folds: 5}, {Folds: 5, Shares: shares(1, 0, 0)}, {Folds: 5, TrainLimit: 9}},
		{{Folds: 4}},
	}
	journal := map[string]bool{}
	for g, group := range groups {
		for _, o := range group {
			s := d.source(t, o)
			if journal[s.Key()] {
				t.Errorf("%+v repeats the key %q", o, s.Key())
			}
			journal[s.Key()] = true
			for h, others := range groups {
				other := d.source(t, others[0])
				sameKey, sameRows := s.Describe(1).Key == other.Describe(1).Key, slices.Equal(s.Sets(1, 6)[nn.Test], other.Sets(1, 6)[nn.Test])
				if sameKey != (g == h) || sameRows != (g == h) {
					t.Errorf("%+v and group %d: same key %t, same test rows %t", o, h, sameKey, sameRows)
				}
			}
		}
	}
	if !journal[d.source(t, options{Shares: shares(14, 3, 3), TrainLimit: 70}).Key()] {
		t.Error("another spelling of the default split has a key of its own")
	}
}

func TestTrainLimitIsRandomAndNested(t *testing.T) {
	d := classes(50, 50, 50)
	all := shares(1, 0, 0)
	small, large := d.source(t, options{Shares: all, TrainLimit: 30}), d.source(t, options{Shares: all, TrainLimit: 60})
	few, many := small.Sets(1, 0)[nn.Training], large.Sets(1, 0)[nn.Training]
	if slices.Contains(d.count(few), 0) || slices.Equal(few, small.Sets(1, 1)[nn.Training]) || small.Shape().Fixed {
		t.Errorf("the rows %v are not drawn at random", few)
	}
	if slices.ContainsFunc(few, func(row int32) bool { return !slices.Contains(many, row) }) {
		t.Errorf("%v are not among %v", few, many)
	}
}

func TestDeclaredSets(t *testing.T) {
	d := classes(10, 10)
	d.declared = [3][]int32{{19, 3, 11, 0}, {1, 12}, {2, 13}}
	s := d.source(t, options{TrainLimit: 2})
	if got, want := s.Sets(5, 9), [3][]int32{{19, 3}, {1, 12}, {2, 13}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if !s.Shape().Fixed || s.Problem(1, 0) != s.Problem(2, 1) || s.Describe(1).Kind != record.Fixed {
		t.Error("declared sets are not fixed")
	}
	inputs, targets := make([]float32, 2), make([]float32, 4)
	if s.Problem(1, 0).Fill(nn.Test, []int32{1, 0}, inputs, targets); !slices.Equal(inputs, []float32{13, 2}) || !slices.Equal(targets, []float32{0, 1, 1, 0}) {
		t.Errorf("Fill gave %v and %v", inputs, targets)
	}
	if got := d.source(t, options{Shares: shares(2, 1, 1)}).Describe(1); got.Kind != record.Redrawn || got.Rows != [3]int{10, 5, 5} {
		t.Errorf("a given split did not redraw the sets: %+v", got)
	}
}

func TestSeparateFiles(t *testing.T) {
	for _, c := range []struct {
		separate [3]bool
		folds    int
		rows     [3]int
		kind     string
	}{
		{[3]bool{nn.Test: true}, 0, [3]int{70, 15, 7}, record.Fixed},
		{[3]bool{nn.Validation: true}, 0, [3]int{70, 8, 15}, record.Redrawn},
		{[3]bool{nn.Validation: true}, 5, [3]int{68, 8, 17}, record.Folds},
		{[3]bool{nn.Validation: true, nn.Test: true}, 0, [3]int{85, 8, 7}, record.Fixed},
	} {
		d := classes(40, 60)
		d.separate, d.declared[nn.Training] = c.separate, span(0, 85)
		for set, rows := range [3][]int32{nil, span(85, 93), span(93, 100)} {
			if c.separate[set] {
				d.declared[set] = rows
			}
		}
		s := d.source(t, options{Folds: c.folds})
		if got := s.Describe(1); got.Rows != c.rows || got.Kind != c.kind || s.Shape().Rows != c.rows {
			t.Errorf("%v: got %+v, want %v and %s", c.separate, got, c.rows, c.kind)
		}
		for set, rows := range s.Sets(1, 2) {
			if c.separate[set] && !slices.Equal(rows, d.declared[set]) || !c.separate[set] && slices.Max(rows) >= 85 {
				t.Errorf("%v: the %v set is %v", c.separate, nn.Set(set), rows)
			}
		}
	}
}

func TestFillCrossesTiles(t *testing.T) {
	s := classes(70000, 10000).source(t, options{})
	rows, inputs, targets := span(0, 2*64+5), make([]float32, 2*64+5), make([]float32, 4*64+10)
	for i := range rows {
		rows[i] *= 421
	}
	s.Problem(1, 4).Fill(nn.Training, rows, inputs, targets)
	training := s.Sets(1, 4)[nn.Training]
	for i, row := range rows {
		if want := training[row]; inputs[i] != float32(want) || targets[2*i+int(want/70000)] != 1 || targets[2*i]+targets[2*i+1] != 1 {
			t.Fatalf("row %d: input %g and targets %v, want row %d", i, inputs[i], targets[2*i:2*i+2], want)
		}
	}
}

func TestRefusals(t *testing.T) {
	iris, withTest := classes(50, 50, 50), classes(5, 5)
	withTest.declared, withTest.separate[nn.Test] = [3][]int32{span(0, 8), nil, span(8, 10)}, true
	refused := func(d *table, o options, output nn.Function) error {
		s, err := d.try(o)
		if err != nil {
			return err
		}
		return s.CheckOutput(output)
	}
	for _, c := range []struct {
		err               error
		parameter, reason string
	}{
		{refused(iris, options{Folds: 151}, nn.Linear), "folds", "151 folds need at least as many rows, and the data has 150"},
		{refused(iris, options{Folds: 1}, nn.Linear), "folds", "at least 2 folds"},
		{refused(withTest, options{Folds: 2}, nn.Linear), "folds", "test_data fixes the test set"},
		{refused(iris, options{Shares: shares(0, 50, 50)}, nn.Linear), "split", "no rows for training"},
		{refused(iris, options{Shares: shares(110, -10, 0)}, nn.Linear), "split", "cannot be negative"},
		{refused(iris, options{Shares: shares(1, math.NaN(), 0)}, nn.Linear), "split", "must be finite"},
		{refused(iris, options{TrainLimit: -1}, nn.Linear), "train_limit", "cannot be negative"},
		{refused(classes(1, 1, 2), options{}, nn.Linear), "split", "4 rows in 3 classes are too few"},
		{refused(regression(1, 2), options{}, nn.Linear), "split", "too few rows (2)"},
		{refused(regression(1, 2, 3e200), options{}, nn.Linear), "target", `"y" holds 3e+200`},
		{refused(regression(0, 1, 1.5), options{}, nn.Sigmoid), "output", `cannot reach the value 1.5 of the target "y"`},
		{refused(regression(0, 1, -0.5), options{}, nn.UnitTanh), "output", "cannot reach the value -0.5"},
		{refused(regression(0, 1, 0.5), options{Scale: true}, nn.Sigmoid), "output", "or scale: none"},
	} {
		var e *nn.ConfigError
		if !errors.As(c.err, &e) || e.Parameters[0] != c.parameter || !strings.Contains(e.Reason, c.reason) {
			t.Errorf("got %v, want %q about %s", c.err, c.reason, c.parameter)
		}
	}
	if err := errors.Join(
		refused(regression(-1, 1, 0.5), options{}, nn.Softsign),
		refused(regression(-1e9, 1, 0.5), options{Scale: true}, nn.Linear),
		refused(iris, options{Scale: true}, nn.Sigmoid),
	); err != nil {
		t.Error(err)
	}
}
