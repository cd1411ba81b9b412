package coding

import (
	"math"
	"slices"
)

// A column's reach is the largest distance of a training cell from the mean, leaving out far cells.
// Those are a few that lie wildReaches times as far from the median as all the others. They would
// flatten the others into one value.
const (
	// boundReaches is how far a number is followed beyond the training cells.
	boundReaches = 3
	// wildReaches is how far out a number is taken for a mistake.
	wildReaches = 20
	// mostWildCells is the number of far training cells that may be mistakes. More are a pattern, so
	// they stay at the bound, where the net can tell them from the rest.
	mostWildCells = 2
	// rowsPerFarCell limits the far cells beyond that number.
	rowsPerFarCell = 50
	// nearPerFarCell is how many other cells must differ from the median. They are what would be flattened.
	nearPerFarCell = 5
)

// mayHaveFarCells rules out most columns at no cost. If a share p of the cells is far, the farthest
// lies nearly 1/√p deviations from the mean.
func mayHaveFarCells(t *tally, rows int) bool {
	mean, deviation := t.moments(rows)
	if deviation == 0 || t.isBinary {
		return false
	}
	z := t.reach(mean) / deviation
	return z*z > min(rowsPerFarCell, float64(rows-t.missing)/mostWildCells)/2
}

// suspects reports which columns may have far cells. Of those that the tallies leave, it rules out most from a
// few of their cells. All cells that are not far lie within a small part of the column's range, so of two that
// lie further apart, one would have to be far.
func suspects(all []tally, table View, picked []int32) []bool {
	type suspect struct {
		column, mostFar int
		apart           float64
	}
	var open []suspect
	for i := range all {
		t := &all[i]
		if t.categories == nil && mayHaveFarCells(t, len(picked)) {
			open = append(open, suspect{i, max(mostWildCells, len(picked)/rowsPerFarCell), 2 * (t.high/wildReaches - t.low/wildReaches)})
		}
	}
	isSuspect := make([]bool, len(all))
	if open == nil {
		return isSuspect
	}
	b := newBlock(len(all), 2*max(1, min(blockCells/len(all), mostBlockRows)/2))
	for rows := range b.through(table, picked[:len(picked)/4]) {
		for row := 1; row < rows; row += 2 {
			first, second := b.row(row-1), b.row(row)
			for i := range open {
				s, far := &open[i], 0
				if math.Abs(first[s.column]-second[s.column]) > s.apart {
					far = 1
				}
				s.mostFar -= far // A branch would often be mispredicted.
			}
		}
		open = slices.DeleteFunc(open, func(s suspect) bool { return s.mostFar < 0 })
		if len(open) == 0 {
			break
		}
	}
	for _, s := range open {
		isSuspect[s.column] = true
	}
	return isSuspect
}

// withoutFarCells returns the values that are not far, in their order. It overwrites the list.
func withoutFarCells(values []float64) []float64 {
	median := roughMedian(values)

	// A gap as wide as the one that is sought lies between two powers of two, so no sorting is needed.
	var octaves [1 << 11]struct {
		count       int
		least, most float64
	}
	near := 0
	for _, x := range values {
		d := math.Abs(x - median)
		if d == 0 {
			continue
		}
		o := &octaves[math.Float64bits(d)>>52]
		if o.count == 0 || d < o.least {
			o.least = d
		}
		if d > o.most {
			o.most = d
		}
		o.count++
		near++
	}

	limit, far, leastFar := math.Inf(1), 0, 0.0
	for i := len(octaves) - 1; i >= 0; i-- {
		o := &octaves[i]
		if o.count == 0 {
			continue
		}
		if far > max(mostWildCells, len(values)/rowsPerFarCell) || near < nearPerFarCell*far {
			break
		}
		if leastFar > wildReaches*o.most {
			limit = o.most
		}
		near, far, leastFar = near-o.count, far+o.count, o.least
	}
	if math.IsInf(limit, 1) {
		return values
	}
	return slices.DeleteFunc(values, func(x float64) bool { return math.Abs(x-median) > limit })
}

// roughMedian returns the median of up to 63 of the values.
func roughMedian(values []float64) float64 {
	var room [63]float64
	some := room[:min(len(room), len(values))]
	for i := range some {
		some[i] = values[spread(i, len(some), len(values))]
	}
	slices.Sort(some)
	return some[len(some)/2]
}

// spread returns the ith of n places among all: one from each of n equal stretches. The place within
// the stretch varies, or rows that repeat with a period, such as hours, might all be alike.
func spread(i, n, all int) int {
	from, to := int64(i)*int64(all)/int64(n), int64(i+1)*int64(all)/int64(n)
	const golden = 0x9e3779b9
	return int(from + int64(uint32(i)*golden)*(to-from)>>32)
}
