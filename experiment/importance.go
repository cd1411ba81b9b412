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
	// table has those rows at places. They are read once for each column, so if they are few it is a copy of just them.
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

// outputs returns the net's outputs for all of the trial's rows, once for each of some columns from the first on,
// with that column shuffled. Each row takes its value from the next in their random order, so none keeps its own.
func (t *trial) outputs(first, columns int) []float64 {
	n := len(t.places)
	return predictChanged(t.net.model, t.table, slices.Repeat(t.places, columns), func(i int, values []float64) {
		column := first + i/n
		values[column] = t.table.At(t.places[(i+1)%n], column)
	})
}

// score returns a metric of some outputs for the trial's rows, and its terms.
func (t *trial) score(m record.Metric, outputs []float64) (float64, []float64) {
	a, terms := *t.questions, make([]float64, len(t.places))
	a.Outputs = outputs
	decide(&a, t.net.model.Decision())
	return metric.Named(m.Base).Score(&a, terms), terms
}

// importance measures how much worse each input column makes the main metric when it is shuffled
// among the nets' test rows. It returns nothing where that would take too long.
func (l *ledger) importance(en *entry, design int, nets []heldOut) []record.Importance {
	d := &l.e.Designs[design]
	main, columns := l.e.Data[d.Data].Main(), en.planned.Data.Schema.Inputs
	trials := drawTrials(nets, l.affordableRows(en, d)/(len(columns)+1), l.e.Seed)
	for _, t := range trials {
		t.prepare(en.scorer, len(trials)*len(t.net.rows)*len(columns) <= mostCopied)
		t.figure, t.terms = t.score(main, predictRows(t.net.model, en.planned.Data, t.net.rows))
	}
	trials = slices.DeleteFunc(trials, func(t *trial) bool { return math.IsNaN(t.figure) })
	if len(trials) == 0 {
		return nil
	}

	// Few rows make slow products, so they go through the net for several columns at once.
	together := max(1, min(8*predictBlock/len(trials[0].places), len(columns)/(2*l.options.cores())))
	all, workers := make([]record.Importance, len(columns)), l.options.workers()
	for first := 0; first < len(all); first += together {
		workers.Go(func() error {
			losses := make([]columnLoss, min(together, len(all)-first))
			for _, t := range trials {
				outputs := t.outputs(first, len(losses))
				each := len(outputs) / len(losses)
				for i := range losses {
					losses[i].add(t, main, outputs[i*each:][:each], en.scorer.blockOf())
				}
			}
			for i, loss := range losses {
				all[first+i] = loss.importance(columns[first+i].Name, &d.Split)
			}
			return nil
		})
	}
	_ = workers.Wait() // None of them can fail.
	slices.SortStableFunc(all, func(a, b record.Importance) int { return cmp.Compare(b.Loss, a.Loss) })
	return all
}

// A columnLoss is how much worse each trial scores when one column is shuffled.
type columnLoss struct {
	figures []float64
	blocks  []*stats.Blocks
}

func (c *columnLoss) add(t *trial, main record.Metric, outputs []float64, blockOf []uint8) {
	figure, terms := t.score(main, outputs)
	for i := range terms {
		terms[i] = main.Sign() * (terms[i] - t.terms[i])
	}
	c.figures = append(c.figures, float64(main.Sign()*(figure-t.figure))+0) // never −0
	c.blocks = append(c.blocks, stats.NewBlocks(t.net.rows, terms, blockOf))
}

func (c *columnLoss) importance(column string, split *record.Split) record.Importance {
	sample := stats.Sample{Runs: c.figures, Blocks: stats.Pool(c.blocks, c.figures), Overlap: split.Overlap, Freedom: split.Freedom}
	loss := stats.OfRows(sample.Mean(), sample.Blocks)
	if len(c.figures) >= enoughNets {
		loss = sample.Estimate()
	}
	low, high := loss.Interval()
	return record.Importance{Column: column, Loss: loss.Value, Low: low, High: high}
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
