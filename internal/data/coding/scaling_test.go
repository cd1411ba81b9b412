package coding

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"runexp/internal/testenv"
)

func init() { testenv.SeedProperties() }

var nan = math.NaN()

func firstRows(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// codedWith fits one column on its training values, and applies it to the others.
func codedWith(column Column, o Options, training, others []float64) []float32 {
	schema, rows := &Schema{Inputs: []Column{column}, Classes: []string{"a", "b"}}, firstRows(len(training))
	s := NewLayout(schema, &Rows{Inputs: training}, func() []int32 { return rows }, o).Fit(rows)
	inputs := slices.Repeat([]float32{-99}, len(others)*s.Width())
	NewCoder(s).Apply(others, inputs)
	return inputs
}

func coded(column Column, standard bool, training, others []float64) []float32 {
	return codedWith(column, Options{Standard: standard}, training, others)
}

func TestNumbers(t *testing.T) {
	for name, c := range map[string]struct {
		standard         bool
		training, others []float64
		want             []float32
	}{
		"standard":              {true, []float64{1, 5}, []float64{1, 3, 7}, []float32{-1, 0, 2}},
		"missing":               {true, []float64{nan, 1, 5, nan}, []float64{nan, 5}, []float32{0, 0.5, 1, -0.5}},
		"tick box":              {true, []float64{1, nan, nan, nan}, []float64{1, nan, 0}, []float32{0, -0.75, 0, 0.25, 0, 0.25}},
		"all missing":           {true, []float64{nan, nan}, []float64{nan, 5}, []float32{0, 0, 0, 0}},
		"constant":              {true, []float64{0.1, 0.1, 0.1}, []float64{0.1, 1e9}, []float32{0, 0}},
		"constant and huge":     {true, []float64{-1.5e308}, []float64{1.5e308}, []float32{0}},
		"0 or 1":                {true, []float64{0, 1, 0, 0}, []float64{0, 1, nan}, []float32{-1.0 / 3, 1, 0}},
		"always 1":              {true, []float64{1, 1}, []float64{0, 1}, []float32{0, 0}},
		"0 or 2":                {true, []float64{0, 2, 0, 2}, []float64{4}, []float32{3}},
		"0 or -1":               {true, []float64{0, -1}, []float64{0}, []float32{1}},
		"rounding noise":        {true, []float64{0.3, 0.30000000000000004, 0.3}, []float64{0.3, 4}, []float32{0, 0}},
		"large offset":          {true, []float64{1e15 + 100, 1e15 + 300}, []float64{1e15 + 400}, []float32{2}},
		"huge":                  {true, []float64{1e300, 3e300}, []float64{0, 3e300}, []float32{-2, 1}},
		"largest":               {true, []float64{-1.7e308, 1.7e308}, []float64{1.7e308}, []float32{1}},
		"tiny":                  {true, []float64{1e-300, 3e-300}, []float64{0, 3e-300}, []float32{-2, 1}},
		"no finite inverse":     {true, []float64{0, 5e-324}, []float64{1}, []float32{0}},
		"wild cell":             {true, []float64{1, 3}, []float64{1e300, -1e9}, []float32{0, 0}},
		"beyond the bound":      {true, []float64{1, 3}, []float64{4.5, 9, -17}, []float32{2.5, 3, -3}},
		"unscaled":              {false, []float64{1, 5}, []float64{7, 1e9, nan}, []float32{7, 1e9, 3}},
		"unscaled constant":     {false, []float64{2}, []float64{2, 7}, []float32{2, 7}},
		"unscaled, all missing": {false, []float64{nan}, []float64{nan, 7}, []float32{0, 0, 0, 0}},
		"unscaled, missing":     {false, []float64{2, nan}, []float64{nan, 7}, []float32{2, 1, 7, 0}},
	} {
		if got := coded(Column{}, c.standard, c.training, c.others); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestCategories(t *testing.T) {
	for name, c := range map[string]struct {
		training        []float64
		value           float64
		plain, centered []float32
	}{
		"seen":                 {[]float64{0, 1, 1, 1}, 1, []float32{0, 1, 0}, []float32{-0.25, 0.25, 0}},
		"not in training":      {[]float64{0, 1, 1, 1}, 2, []float32{0, 0, 0}, []float32{0, 0, 0}},
		"not in the table":     {[]float64{0, 1, 1, 1}, Unseen, []float32{0, 0, 0}, []float32{0, 0, 0}},
		"out of range":         {[]float64{0, 1, 1, 1}, 3, []float32{0, 0, 0}, []float32{0, 0, 0}},
		"missing":              {[]float64{0, 1, 1, 1}, nan, []float32{0.25, 0.75, 0}, []float32{0, 0, 0}},
		"pooled":               {[]float64{0, 1, 1, Unseen}, Unseen, []float32{0, 0, 0}, []float32{-0.25, -0.5, 0}},
		"constant":             {[]float64{1, 1}, 1, []float32{0, 0, 0}, []float32{0, 0, 0}},
		"constant, missing":    {[]float64{1, 1}, nan, []float32{0, 0, 0}, []float32{0, 0, 0}},
		"yes or empty: yes":    {[]float64{1, nan, nan, nan}, 1, []float32{0, 1, 0}, []float32{0, 0.75, 0}},
		"yes or empty: absent": {[]float64{1, nan, nan, nan}, nan, []float32{0, 0.25, 0}, []float32{0, 0, 0}},
	} {
		for standard, want := range map[bool][]float32{true: c.centered, false: c.plain} {
			got := coded(Column{Categories: []string{"a", "b", "c"}}, standard, c.training, []float64{c.value})
			if !slices.Equal(got, want) {
				t.Errorf("%s, standard %t: got %v, want %v", name, standard, got, want)
			}
		}
	}
}

func TestSoftBound(t *testing.T) {
	got := codedWith(Column{}, Options{Standard: true, SoftBound: 4}, []float64{1, 3}, []float64{2, 5, -1})
	if want := []float32{0, 2.4, -2.4}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUnitsAndOffsetsDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := rapid.SliceOfNDistinct(rapid.IntRange(-1000, 1000), 3, 50, rapid.ID).Draw(t, "values")
		offset := float64(rapid.Int64Range(-1e13, 1e13).Draw(t, "offset"))
		exponent := rapid.IntRange(-1000, 970).Draw(t, "exponent")
		var plain, moved []float64
		for _, x := range whole {
			plain, moved = append(plain, float64(x)), append(moved, math.Ldexp(float64(x)+offset, exponent))
		}
		if len(withoutFarCells(slices.Clone(plain))) < len(plain) {
			t.Skip("far cells have their own tests")
		}
		mean, deviation := stat.PopMeanStdDev(plain, nil)
		tolerance := 1e-6 + 0x1p-52*math.Abs(offset)/deviation // the center is a float64
		for i, got := range coded(Column{}, true, moved, moved) {
			if want := (plain[i] - mean) / deviation; !(math.Abs(float64(got)-want) <= tolerance) {
				t.Fatalf("value %d became %g, want %g", i, got, want)
			}
		}
	})
}

func TestOnlyTrainingRowsAreFitted(t *testing.T) {
	schema := &Schema{Inputs: []Column{{}, {Categories: []string{"a", "b"}}}, Targets: []Column{{}}}
	fit := func(x, category, target float64) *Scaling {
		rows := &Rows{Inputs: []float64{x, category, 1, 0, 2, 1, 4, 1}, Targets: []float64{target, 1, 2, 3}}
		return Fit(schema, rows, []int32{1, 2, 3}, true)
	}
	if a, b := fit(0, 0, 0), fit(1e305, nan, -1e99); !reflect.DeepEqual(a, b) {
		t.Errorf("another row changed the scaling from %+v to %+v", a, b)
	}
}

func TestTargets(t *testing.T) {
	schema := &Schema{Inputs: []Column{{}}, Targets: []Column{{}, {}}}
	rows := &Rows{Inputs: []float64{0, 2, 3}, Targets: []float64{100, 7, 300, 7, 500, 9}}
	for _, c := range []struct {
		standard bool
		want     []float32
		units    []float64
	}{
		{true, []float32{3, 2, -1, 0}, []float64{100, 1}},
		{false, []float32{500, 9, 100, 7}, nil},
	} {
		s := Fit(schema, rows, []int32{0, 1}, c.standard)
		targets, restored := make([]float32, 4), make([]float64, 4)
		NewCoder(s).Gather(rows, []int32{2, 0}, make([]float32, 2), targets)
		s.Restore(targets, restored)
		if !slices.Equal(targets, c.want) || !slices.Equal(s.TargetUnits(), c.units) || !slices.Equal(restored, []float64{500, 9, 100, 7}) {
			t.Errorf("standard %t: targets %v, units %v, restored %v", c.standard, targets, s.TargetUnits(), restored)
		}
	}
}

func TestLogTargets(t *testing.T) {
	schema, training := &Schema{Inputs: []Column{{}}, Targets: []Column{{}}}, firstRows(2)
	rows := &Rows{Inputs: make([]float64, 3), Targets: []float64{10, 1000, 1e5}}
	s := NewLayout(schema, rows, func() []int32 { return training }, Options{Standard: true, LogTargets: true}).Fit(training)
	targets, restored := make([]float32, 3), make([]float64, 3)
	NewCoder(s).Gather(rows, firstRows(3), make([]float32, 3), targets)
	s.Restore(targets, restored)
	if !slices.Equal(targets, []float32{-1, 1, 3}) || !floats.EqualApprox(restored, rows.Targets, 1e-14) {
		t.Errorf("targets %v, restored %v", targets, restored)
	}
}

func TestATargetOfZeroOrOneIsStandardised(t *testing.T) {
	s := Fit(&Schema{Inputs: []Column{{}}, Targets: []Column{{}}}, &Rows{Inputs: []float64{0, 0}, Targets: []float64{0, 1}}, firstRows(2), true)
	if want := (TargetScaling{Center: 0.5, Unit: 0.5}); s.Targets[0] != want {
		t.Errorf("got %+v, want %+v", s.Targets[0], want)
	}
}

func TestGatherCodesClasses(t *testing.T) {
	schema := &Schema{Inputs: []Column{{Categories: []string{"a", "b"}}, {}}, Classes: []string{"x", "y", "z"}}
	rows := &Rows{Inputs: []float64{0, 10, 1, 20}, Class: []int32{2, 0}}
	inputs, targets := make([]float32, 6), slices.Repeat([]float32{9}, 6)
	NewCoder(Fit(schema, rows, firstRows(2), true)).Gather(rows, []int32{1, 0}, inputs, targets)
	if !slices.Equal(inputs, []float32{-0.5, 0.5, 1, 0.5, -0.5, -1}) || !slices.Equal(targets, []float32{1, 0, 0, 0, 0, 1}) {
		t.Errorf("inputs %v, targets %v", inputs, targets)
	}
}
