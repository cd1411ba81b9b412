package coding

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestBins(t *testing.T) {
	for name, c := range map[string]struct {
		bins     int
		training []float64
		value    float64
		want     []float32
	}{
		"within the first":    {2, []float64{0, 1, 2, 6, 10}, 1, []float32{1, 0.5 - float32(0.7), -0.3}},
		"within the second":   {2, []float64{0, 1, 2, 6, 10}, 4, []float32{4, 1 - float32(0.7), 0.25 - float32(0.3)}},
		"below all":           {2, []float64{0, 1, 2, 6, 10}, -5, []float32{-5, -0.7, -0.3}},
		"three values":        {16, []float64{1, 1, 2, 4}, 9, []float32{9, 0.5, 0.75}},
		"two values get none": {16, []float64{1, 1, 2, 2}, 2, []float32{2}},
		"after the flag":      {16, []float64{1, 1, 2, 4, nan}, nan, []float32{2, 1, 0.5, -0.25}},
	} {
		if got := codedWith(Column{}, Options{Bins: c.bins}, c.training, []float64{c.value}); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAnyTrainingRowsFitTheLayout(t *testing.T) {
	cell := rapid.OneOf(rapid.SampledFrom([]float64{0, 1, 2, nan, 1e300, 1e-300}), rapid.Float64Range(-5, 5))
	rapid.Check(t, func(t *rapid.T) {
		rows := &Rows{Inputs: rapid.SliceOfN(cell, 40, 40).Draw(t, "cells")}
		o := Options{Standard: rapid.Bool().Draw(t, "standard"), Bins: rapid.IntRange(1, 20).Draw(t, "bins")}
		layout := NewLayout(&Schema{Inputs: make([]Column, 2), Classes: []string{"a", "b"}}, rows, func() []int32 { return firstRows(15) }, o)
		s := layout.Fit(firstRows(20)[rapid.IntRange(0, 19).Draw(t, "first"):])
		if s.Width() != layout.Width() {
			t.Fatalf("%d inputs, want %d", s.Width(), layout.Width())
		}
		for _, c := range s.Inputs {
			for i, b := range c.Bins {
				if !(b.From < b.To) || i > 0 && b.From != c.Bins[i-1].To || !(0 <= b.Mean && b.Mean <= 1) {
					t.Fatalf("the bins are %v", c.Bins)
				}
			}
		}
	})
}

func TestRowsWithAPeriodGetAllTheirBins(t *testing.T) {
	hours := make([]float64, 24*quantileRows)
	for i := range hours {
		hours[i] = float64(i % 24)
	}
	if got := len(codedWith(Column{}, Options{Bins: 30}, hours, []float64{0})); got != 1+23 {
		t.Errorf("%d inputs", got)
	}
}
