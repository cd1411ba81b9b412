package nn

import (
	"math"

	"runexp/internal/kernel"
)

// A term is a figure of each example, such as its squared error. It returns the step that writes those to dst.
type term func(t *tile, dst []float32) kernel.Step

// lossTerm is a figure of the outputs [first, first+n) and their targets.
func lossTerm(f func(*kernel.Set, kernel.Grid, []float32, []float32, []float32) kernel.Step, first, n int) term {
	return func(t *tile, dst []float32) kernel.Step {
		return f(t.net.kernels, t.rows(n), dst, t.row(t.outputValues(), first), t.row(t.targetValues(), first))
	}
}

// errorTerms returns the terms of the regression error: one for all outputs of a classifier, and
// otherwise one for each, since each has units of its own.
func errorTerms(s Shape) []term {
	if s.Classify {
		return []term{lossTerm((*kernel.Set).SquaredError, 0, s.Outputs)}
	}
	terms := make([]term, s.Outputs)
	for i := range terms {
		terms[i] = lossTerm((*kernel.Set).SquaredError, i, 1)
	}
	return terms
}

// likelihoodTerm is minus the cross-entropy, in bits.
func likelihoodTerm(f *form) term {
	if f.output == Softmax {
		return lossTerm((*kernel.Set).LogLikelihood, 0, f.outputs)
	}
	return lossTerm((*kernel.Set).BinaryLogLikelihood, 0, f.outputs)
}

// A meter adds up terms over one set of examples, for each lane.
//
// The examples are added one after another in float32, in blocks of windowRows, and the blocks in
// float64. That order is the same for every layout.
type meter struct {
	members []*network
	terms   []term
	feed    *feed
	set     Set
	halted  func() bool
	width   int
	parts   []*meterPart // one, or one for each of a crew
	totals  []float64    // indexed [term][lane]
	// outputs, unless it is nil, receives those of a net of one lane, row after row.
	outputs []float32
}

// A meterPart adds up one block at a time.
type meterPart struct {
	tiles []*meterTile // one for all full tiles, and one for the rest
	sums  []float32    // indexed [term][lane]
}

// A meterTile is a tile with the steps that find each term of its examples, and those that add them up.
type meterTile struct {
	tile        *tile
	terms       [][]float32
	find, addUp kernel.Program
}

// newMeter returns a meter of the mean outputs of one or more networks.
func newMeter(members []*network, d *feed, set Set, terms []term, halted func() bool) *meter {
	m := &meter{members: members, terms: terms, feed: d, set: set, halted: halted, width: members[0].width()}
	m.parts, m.totals = []*meterPart{m.newPart()}, make([]float64, len(terms)*d.lanes)
	return m
}

func (m *meter) newPart() *meterPart {
	n, p := m.members[0], &meterPart{sums: aligned(len(m.terms) * m.width)}
	for _, examples := range tileSizes(n.form, n.lanes, m.feed.sizes[m.set], false) {
		t := &meterTile{tile: newEnsembleTile(m.members, examples, m.feed.span == 0)}
		t.find = t.tile.forward
		for i, term := range m.terms {
			// With one lane these rows overlap, and the first element gets the sum.
			byExample := kernel.Grid{Rows: examples, Width: m.width, Stride: n.lanes}
			each := aligned(t.tile.width + m.width)
			t.terms, t.find = append(t.terms, each), append(t.find, term(t.tile, each))
			t.addUp = append(t.addUp, n.kernels.Sum(byExample, p.sums[i*m.width:], each))
		}
		p.tiles = append(p.tiles, t)
	}
	return p
}

// measure sets the totals. The crew may be nil.
func (m *meter) measure(c *crew) {
	clear(m.totals)
	rows := m.feed.most[m.set]
	for from := 0; from < rows && !m.halted(); from += c.parts() * windowRows {
		if c == nil {
			m.addBlock(m.parts[0], from)
			m.addToTotals(m.parts[0])
			continue
		}
		for len(m.parts) < c.parts() {
			m.parts = append(m.parts, m.newPart())
		}
		first := from
		c.do(func(part int) { m.addBlock(m.parts[part], first+part*windowRows) })
		for _, p := range m.parts[:c.parts()] {
			m.addToTotals(p)
		}
	}
}

// addBlock sets a part's sums to those of the block that starts at the given example, if the set reaches so far.
func (m *meter) addBlock(p *meterPart, from int) {
	clear(p.sums)
	t, size := p.tiles[0], m.feed.sizes[m.set]
	for end := min(m.feed.most[m.set], from+windowRows); from < end; from += t.tile.examples {
		if size-from < t.tile.examples {
			t = p.tiles[1]
		}
		m.runTile(t, from)
	}
}

func (m *meter) addToTotals(p *meterPart) {
	lanes := m.feed.lanes
	for term := range m.terms {
		totals := m.totals[term*lanes:][:lanes]
		for lane, sum := range p.sums[term*m.width:][:lanes] {
			totals[lane] += float64(sum)
		}
	}
}

func (m *meter) runTile(t *meterTile, from int) {
	d, examples := m.feed, t.tile.examples
	d.fetch(t.tile, m.set, from, nil)
	t.find.Run()
	if from+examples > d.fewest[m.set] {
		for _, each := range t.terms {
			d.blank(each, m.set, from, examples)
		}
	}
	t.addUp.Run()
	if m.outputs != nil {
		t.tile.copyOutputs(m.outputs[from*d.form.outputs:], min(examples, d.most[m.set]-from))
	}
}

// regression returns a lane's regression error on the scaled targets and in their own units, from
// the first n terms, which are the errorTerms. An error that overflows is +Inf.
func (m *meter) regression(lane, n int) (scaled, own float64) {
	d := m.feed
	units, count := d.problems[lane].TargetUnits, float64(d.count(lane, m.set)*d.form.outputs)
	for i := range n {
		total := m.totals[i*d.lanes+lane]
		scaled += total
		if units != nil {
			own += float64(total * units[i] * units[i])
		}
	}
	if units == nil {
		own = scaled
	}
	return finiteOrInf(scaled / count), finiteOrInf(own / count)
}

// crossEntropy returns a lane's mean loss from the first term, which is the likelihoodTerm.
func (m *meter) crossEntropy(lane int) float64 {
	return finiteOrInf(-m.totals[lane] * math.Ln2 / float64(m.feed.count(lane, m.set)))
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func finiteOrInf(x float64) float64 {
	if isFinite(x) {
		return x
	}
	return math.Inf(1)
}
