package coding

import (
	"math"

	"runexp/internal/kernel"
)

// A tally sums up one column. Numbers enter as d = x · zoom − origin. The origin is one of the
// column's own values, so a large offset costs no digits; zoom is a power of two that keeps d² finite
// and above zero.
type tally struct {
	zoom, origin float64
	sum, squares float64 // Σd and Σd²
	low, high    float64 // the extremes
	isBinary     bool    // whether all numbers are 0 or 1
	missing      int
	categories   []float64 // the count of each
	pooled       bool      // whether some text was none of them
}

// Squares of numbers between these neither overflow nor vanish.
const tiny, huge = 0x1p-300, 0x1p300

// tallies reads the picked rows of a table once, or twice if a column's magnitude is extreme.
func tallies(columns []Column, table View, picked []int32) []tally {
	all := make([]tally, len(columns))
	for i := range all {
		all[i].zoom = 1
	}
	count(all, columns, table, picked)
	again := false
	for i := range all {
		t := &all[i]
		switch largest := max(-t.low, t.high); {
		case largest > huge:
			t.zoom, again = 0x1p-600, true
		case 0 < largest && largest < tiny:
			t.zoom, again = 0x1p600, true
		}
	}
	if again {
		count(all, columns, table, picked)
	}
	return all
}

// tallyOf sums up a list of numbers.
func tallyOf(values []float64) tally {
	all := make([]int32, len(values))
	for i := range all {
		all[i] = int32(i)
	}
	return tallies([]Column{{}}, ViewOf(values, 1), all)[0]
}

// count starts each tally afresh, but for its zoom, and adds the picked rows.
func count(all []tally, columns []Column, table View, picked []int32) {
	const fewestRows = 8 // for which the kernel's sums are worth loading
	b := newBlock(len(all), max(1, min(max(fewestRows, blockCells/len(all)), mostBlockRows, len(picked))))
	var sums kernel.Tallies
	b.perColumn(&sums.Zoom, &sums.Origin, &sums.Sum, &sums.Squares, &sums.Low, &sums.High, &sums.NotBinary, &sums.Missing)
	var texts []int
	for i := range all {
		t := &all[i]
		*t = tally{zoom: t.zoom}
		if n := len(columns[i].Categories); n > 0 {
			t.categories, texts = make([]float64, n), append(texts, i)
			continue
		}
		x := firstNumber(table, i, picked)
		sums.Zoom[i], sums.Origin[i], sums.Low[i], sums.High[i] = t.zoom, x*t.zoom, x, x
	}
	add := b.kernels.Tally(b.grid, b.cells, sums)
	for rows := range b.through(table, picked) {
		add(rows)
		for _, i := range texts {
			all[i].addCategories(b.cells[i:], b.grid.Stride, rows)
		}
	}
	for i := range all {
		t := &all[i]
		t.missing = int(sums.Missing[i])
		if t.categories == nil {
			t.origin, t.sum, t.squares, t.low, t.high = sums.Origin[i], sums.Sum[i], sums.Squares[i], sums.Low[i], sums.High[i]
			t.isBinary = math.Float64bits(sums.NotBinary[i]) == 0
		}
	}
}

// firstNumber returns the first number that the picked rows hold in a column, or 0.
func firstNumber(table View, column int, picked []int32) float64 {
	for _, row := range picked {
		if x := table.At(row, column); !math.IsNaN(x) {
			return x
		}
	}
	return 0
}

// addCategories adds the first cell of so many rows.
func (t *tally) addCategories(cells []float64, stride, rows int) {
	for row := range rows {
		x := cells[row*stride]
		if x == Unseen {
			t.pooled = true
		} else if !math.IsNaN(x) {
			t.categories[int(x)]++
		}
	}
}

// rounding is the deviation, relative to the mean, up to which values count as equal: 16 to 32
// steps between neighbouring float64 numbers.
const rounding = 0x1p-48

// moments returns the mean and the standard deviation (over n, not n − 1) of the numbers that are
// present. The deviation is 0 where they differ by rounding alone, or where it has no finite inverse.
func (t *tally) moments(rows int) (mean, deviation float64) {
	n := float64(rows - t.missing)
	if n == 0 {
		return 0, 0
	}
	shift := t.sum / n
	mean = (t.origin + shift) / t.zoom
	deviation = math.Sqrt(max(0, t.squares/n-float64(shift*shift))) / t.zoom
	if deviation <= rounding*math.Abs(mean) || math.IsInf(1/deviation, 0) {
		return mean, 0
	}
	return mean, deviation
}

// reach returns the largest distance of a number from a point.
func (t *tally) reach(from float64) float64 {
	return min(max(from-t.low, t.high-from), math.MaxFloat64)
}

// shares divides by all rows, the missing ones included, so that a column which is either "yes" or
// empty is not imputed into a constant.
func (t *tally) shares(rows int) []float64 {
	for i := range t.categories {
		t.categories[i] /= float64(rows)
	}
	return t.categories
}
