package coding

import (
	"math"
	"slices"
)

// Options say how cells become a net's inputs and targets.
type Options struct {
	// Standard standardises numeric inputs and regression targets, and centres all other inputs.
	Standard bool
	// SoftBound, if it is not 0, is the size that a scaled number nears as it grows.
	SoftBound float64
	// Bins is the most further inputs that a column of numbers gives.
	Bins int
	// LogTargets takes the logarithm of regression targets, which must be positive in the training rows.
	LogTargets bool
}

// A Layout says which inputs each column gives, so that the nets of all runs have one width.
type Layout struct {
	schema  *Schema
	rows    *Rows
	options Options
	flags   []bool // by column
	bins    []int  // by column
}

// NewLayout decides from a sample of the rows which columns of numbers get a flag, and how many bins.
// It draws the sample only if there is something to decide.
func NewLayout(schema *Schema, rows *Rows, draw func() []int32, o Options) *Layout {
	columns := len(schema.Inputs)
	l := &Layout{schema: schema, rows: rows, options: o, flags: make([]bool, columns), bins: make([]int, columns)}
	if rows.Gapless && o.Bins == 0 {
		return l
	}
	sample := draw()
	all := tallies(schema.Inputs, rows.View(columns), sample)
	for i, t := range all {
		l.flags[i] = t.missing > 0 && t.categories == nil
	}
	if o.Bins == 0 {
		return l
	}
	for i, sorted := range l.sortedColumns(l.fitNumbers(all, sample), sample) {
		l.bins[i] = countBins(sorted, o.Bins)
	}
	return l
}

// Width returns the number of the net's inputs.
func (l *Layout) Width() int {
	width := l.schema.Width() + l.Bins()
	for _, flagged := range l.flags {
		if flagged {
			width++
		}
	}
	return width
}

// Bins returns how many of the net's inputs are bins. They are the last.
func (l *Layout) Bins() (n int) {
	for _, bins := range l.bins {
		n += bins
	}
	return n
}

// Fit returns the scaling of a single set of training rows, which decide the layout too.
func Fit(schema *Schema, rows *Rows, training []int32, standard bool) *Scaling {
	return NewLayout(schema, rows, func() []int32 { return training }, Options{Standard: standard}).Fit(training)
}

// Fit fits a [Scaling] on the training rows, and reads no other row.
func (l *Layout) Fit(training []int32) *Scaling {
	s := l.fitNumbers(tallies(l.schema.Inputs, l.rows.View(len(l.schema.Inputs)), training), training)
	if l.Bins() > 0 {
		for i, sorted := range l.sortedColumns(s, training) {
			if l.bins[i] > 0 {
				s.Inputs[i].Bins = fitBins(sorted, l.options.Bins, l.bins[i])
			}
		}
	}
	if !l.schema.Classify() {
		s.Targets = fitTargets(l.schema.Targets, l.rows, training, l.options)
	}
	return s
}

// fitNumbers returns a scaling without bins and targets, from the tallies of the training rows.
func (l *Layout) fitNumbers(all []tally, training []int32) *Scaling {
	o := l.options
	s := &Scaling{Standard: o.Standard, SoftBound: o.SoftBound, Inputs: make([]InputScaling, len(all))}
	var isSuspect []bool
	if o.Standard {
		isSuspect = suspects(all, l.rows.View(len(all)), training)
	}
	for i := range all {
		c, t := &s.Inputs[i], &all[i]
		switch {
		case t.categories != nil:
			c.Shares, c.Centered, c.Pooled = t.shares(len(training)), o.Standard, t.pooled
		case o.Standard:
			l.standardise(c, i, t, training, isSuspect[i])
		case t.missing < len(training):
			c.Mean, _ = t.moments(len(training))
			c.Factor = 1
		}
		if l.flags[i] {
			c.Flag = newFlag(float64(t.missing)/float64(len(training)), o.Standard)
		}
	}
	return s
}

// standardise gives input column i the mean 0 and the deviation 1, apart from its far cells. A column of
// only 0 and 1 is centred and fitted into ±1: its deviation would turn a 1 in 300 rows into 17.
func (l *Layout) standardise(c *InputScaling, i int, all *tally, training []int32, mayHaveFar bool) {
	near, rows, far := all, len(training), 0
	if mayHaveFar {
		values := column(l.rows.View(len(l.schema.Inputs)), i, training)
		kept := withoutFarCells(values)
		if len(kept) < len(values) {
			near, rows, far = new(tallyOf(kept)), len(kept), len(values)-len(kept)
		}
	}
	mean, deviation := near.moments(rows)
	c.Mean = mean
	switch {
	case deviation == 0 && l.flags[i]:
		// In a column of 1 or blank, a later 0 is no tick.
		c.Wild = max(2*near.reach(mean), math.SmallestNonzeroFloat64)
		return
	case deviation == 0:
		return
	case near.isBinary:
		c.Center, c.Factor = mean, 1/max(mean, 1-mean)
	default:
		c.Center, c.Factor = mean, 1/deviation
	}
	reach := near.reach(mean)
	c.Bound = boundReaches * (reach * c.Factor)
	if far > mostWildCells {
		reach = all.reach(mean)
	}
	c.Wild = min(wildReaches*reach, math.MaxFloat64)
}

// newFlag takes the share of the training rows in which the number is missing. A flag that never
// changed in training is always 0, as its weights are still the random first ones.
func newFlag(share float64, centered bool) *Flag {
	switch {
	case share == 0 || share == 1:
		return &Flag{}
	case centered:
		return &Flag{Present: float32(-share), Missing: float32(1 - share)}
	}
	return &Flag{Missing: 1}
}

// column returns the numbers that the picked rows of a table hold in column i.
func column(table View, i int, picked []int32) []float64 {
	return slices.DeleteFunc(table.column(i, picked), math.IsNaN)
}
