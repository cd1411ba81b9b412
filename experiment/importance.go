package experiment

import (
	"cmp"
	"math"
	"slices"

	"runexp/experiment/record"
	"runexp/internal/data/coding"
	"runexp/internal/metric"
	"runexp/internal/random"
	"runexp/internal/stats"
)

const (
	// Importance may take importanceShare of the time that training took at least, and
	// importanceTime nanoseconds besides, which even the shortest experiment can spare.
	importanceShare, importanceTime = 0.08, 1e6
	// It needs so many rows of a net, or all that the net has.
	fewestShuffled = 30
	// From so many nets on, their spread counts in the interval, and not only that of the rows.
	enoughNets = 5
)

// A trial is a net with the rows among which a column is shuffled, and its score on them as they are.
type trial struct {
	net heldOut
	// table has those rows at places. They are read once for each column, so few are copied to a table of their own.
	table     coding.View
	places    []int32
	questions *metric.Answers
	figure    float64
	terms     []float64
}

// mostCopied is the most cells in the trials' own tables.
const mostCopied = 4 << 20

// prepare gives a trial its rows and their right answers.
func (t *trial) prepare(s *scorer, copies bool) {
	columns := len(s.data.Schema.Inputs)
	t.table, t.places, t.questions = s.data.Rows.View(columns), t.net.rows, s.questions(t.net.rows)
	if !copies {
		return
	}
	values := make([]float64, len(t.places)*columns)
	t.table.CopyRows(values, t.places, columns)
	t.table, t.places = coding.ViewOf(values, columns), make([]int32, len(t.places))
	for i := range t.places {
		t.places[i] = int32(i)
	}
}

// score returns a metric and its terms, with one column shuffled unless that is −1. Each row then takes
// its value from the next in their random order, so none keeps its own.
func (t *trial) score(m *metric.Metric, column int) (float64, []float64) {
	a, terms := *t.questions, make([]float64, len(t.places))
	a.Outputs = predictChanged(t.net.model, t.table, t.places, func(i int, values []float64) {
		if column >= 0 {
			values[column] = t.table.At(t.places[(i+1)%len(t.places)], column)
		}
	})
	decide(&a, t.net.model.Decision())
	return m.Score(&a, terms), terms
}

// importance measures how much worse each input column makes the main metric when it is shuffled
// among the nets' test rows. It returns nothing where that would take too long.
func (l *ledger) importance(en *entry, design int, nets []heldOut) []record.Importance {
	d := &l.e.Designs[design]
	main, columns := l.e.Data[d.Data].Main(), en.planned.Data.Schema.Inputs
	trials := drawTrials(nets, l.affordableRows(en, d)/(len(columns)+1), l.e.Seed)
	for _, t := range trials {
		t.prepare(en.scorer, len(trials)*len(t.net.rows)*len(columns) <= mostCopied)
		t.figure, t.terms = t.score(metric.Named(main.Base), -1)
	}
	trials = slices.DeleteFunc(trials, func(t *trial) bool { return math.IsNaN(t.figure) })
	if len(trials) == 0 {
		return nil
	}

	all, workers := make([]record.Importance, len(columns)), l.options.workers()
	for column := range all {
		workers.Go(func() error {
			sample := stats.Sample{Overlap: d.Split.Overlap, Freedom: d.Split.Freedom}
			var blocks []*stats.Blocks
			for _, t := range trials {
				figure, terms := t.score(metric.Named(main.Base), column)
				for i := range terms {
					terms[i] = main.Sign() * (terms[i] - t.terms[i])
				}
				sample.Runs = append(sample.Runs, float64(main.Sign()*(figure-t.figure))+0) // never −0
				blocks = append(blocks, stats.NewBlocks(t.net.rows, terms, en.scorer.blockOf()))
			}
			sample.Blocks = stats.Pool(blocks, sample.Runs)
			loss := stats.OfRows(sample.Mean(), sample.Blocks)
			if len(trials) >= enoughNets {
				loss = sample.Estimate()
			}
			low, high := loss.Interval()
			all[column] = record.Importance{Column: columns[column].Name, Loss: loss.Value, Low: low, High: high}
			return nil
		})
	}
	_ = workers.Wait() // None of them can fail.
	slices.SortStableFunc(all, func(a, b record.Importance) int { return cmp.Compare(b.Loss, a.Loss) })
	return all
}

// affordableRows returns how many rows a design's nets may predict and score for its importances.
func (l *ledger) affordableRows(en *entry, chosen *record.Design) int {
	trained := 0.0
	for i := range l.e.Designs {
		d := &l.e.Designs[i]
		if d.Data != chosen.Data || d.Outside {
			continue
		}
		for run := range d.Results {
			trained += leastTime(l.byDesign[i], d, &d.Results[run])
		}
	}
	rowTime := 60 + 2*en.planned.Source.Shape().Inputs + chosen.Weights/30
	return int(min((float64(importanceShare*trained)+importanceTime)/float64(rowTime), math.MaxInt32))
}

// drawTrials takes about so many rows in all: every row of some nets, or else some rows of a few.
func drawTrials(nets []heldOut, rows int, seed uint64) (trials []*trial) {
	if len(nets) == 0 || rows < min(fewestShuffled, len(nets[0].rows)) {
		return nil
	}
	const enoughRows = 1000 // of one net
	count := min(len(nets), max(1, rows/min(len(nets[0].rows), enoughRows)))
	for i, net := range nets[:count] {
		draws := random.New(seed, i, random.Designs)
		shuffled := slices.Clone(net.rows)
		draws.Shuffle(shuffled)
		shuffled = shuffled[:min(len(shuffled), rows/count)]
		trials = append(trials, &trial{net: heldOut{net.model, shuffled}})
	}
	return trials
}
