package coding

import (
	"iter"
	"slices"
)

// A Bin is an input that is 0 for a scaled number up to From, 1 from To on, and linear between, less its Mean.
type Bin struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
	Mean float32 `json:"mean"`
}

// quantileRows is the most rows from which quantiles are taken. It places each to about 1% of the rows.
const quantileRows = 4096

// thin returns at most quantileRows of the rows, from all over the list.
func thin(rows []int32) []int32 {
	few := make([]int32, min(len(rows), quantileRows))
	for i := range few {
		few[i] = rows[spread(i, len(few), len(rows))]
	}
	return few
}

// sortedColumns yields, for each column of numbers, the scaled ones in some of the rows, in rising order.
// They are rounded to float32, so that no bin is narrower than rounding noise.
func (l *Layout) sortedColumns(s *Scaling, rows []int32) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		table, few := l.rows.View(len(s.Inputs)), thin(rows)
		for i := range s.Inputs {
			c := &s.Inputs[i]
			if len(c.Shares) > 0 {
				continue
			}
			values := slices.DeleteFunc(column(table, i, few), c.IsWild)
			largest := min(s.Largest(c), largestEdge)
			for j, x := range values {
				values[j] = float64(float32(max(-largest, min((x-c.Center)*c.Factor, largest))))
			}
			slices.Sort(values)
			if !yield(i, values) {
				return
			}
		}
	}
}

// largestEdge keeps the bins of unscaled numbers finite.
const largestEdge = 1e38

// edges returns the distinct ends of up to so many bins: all values if they are few, or else quantiles.
func edges(sorted []float64, bins int) []float64 {
	distinct := slices.Compact(slices.Clone(sorted))
	if len(distinct) <= bins+1 {
		return distinct
	}
	return slices.Compact(evenly(sorted, bins))
}

// evenly returns the values that cut a list into so many parts of equal length, with its two ends.
func evenly(list []float64, parts int) []float64 {
	cuts := make([]float64, parts+1)
	for i := range cuts {
		cuts[i] = list[(i*(len(list)-1)+parts/2)/parts]
	}
	return cuts
}

// countBins returns how many bins the values call for. A single one would only repeat the number.
func countBins(sorted []float64, most int) int {
	if n := len(edges(sorted, most)) - 1; n > 1 {
		return n
	}
	return 0
}

// fitBins returns exactly n bins, which is what other rows of the column called for.
func fitBins(sorted []float64, most, n int) []Bin {
	ends := edges(sorted, most)
	if len(ends) > n+1 {
		ends = evenly(ends, n)
	}
	if len(ends) < 2 {
		// The number never changed, so these bins lie where no number reaches them.
		ends = []float64{largestEdge, 2 * largestEdge}
	}
	for len(ends) < n+1 {
		ends = halveWidest(ends)
	}
	bins := make([]Bin, n)
	for i := range bins {
		b := Bin{From: ends[i], To: ends[i+1]}
		first, _ := slices.BinarySearch(sorted, b.From)
		above, _ := slices.BinarySearch(sorted, b.To)
		sum := float64(len(sorted) - above)
		for _, z := range sorted[first:above] {
			sum += (z - b.From) / (b.To - b.From)
		}
		b.Mean = float32(sum / float64(max(1, len(sorted))))
		bins[i] = b
	}
	return bins
}

func halveWidest(ends []float64) []float64 {
	widest := 1
	for i := 2; i < len(ends); i++ {
		if ends[i]-ends[i-1] > ends[widest]-ends[widest-1] {
			widest = i
		}
	}
	return slices.Insert(ends, widest, (ends[widest-1]+ends[widest])/2)
}
