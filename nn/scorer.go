package nn

import (
	"math"
	"slices"

	"runexp/internal/kernel"
)

// A scorer finds the six errors of one net or ensemble at a time. Runs end one by one, and few are
// traced, so this is much less work than measuring a whole pack.
type scorer struct {
	members  []*network
	feed     *feed
	classify bool
	terms    int
	meters   [3]*meter // nil for an empty set
}

func newScorer(g *group, from *feed, members int) *scorer {
	plain := *g.form
	plain.gated = false
	c := &scorer{members: []*network{newNetwork(g.engine.kernels, &plain, 1, windowRows)}, classify: g.shape.Classify}
	for len(c.members) < members {
		c.members = append(c.members, c.members[0].sibling())
	}
	if from.windowed {
		c.feed = newWindowedFeed(g.engine.kernels, from.form, from.sizes, 1)
	} else {
		c.feed = newFeed(g.engine.kernels, from.form, from.sizes, 1, nil, 0)
	}
	terms := errorTerms(g.shape)
	c.terms = len(terms)
	if c.classify {
		terms = append(terms, lossTerm((*kernel.Set).Hits, 0, g.shape.Outputs))
	}
	for set, size := range from.sizes {
		if size > 0 {
			c.meters[set] = newMeter(c.members, c.feed, Set(set), terms, g.engine.halted)
		}
	}
	return c
}

// keepOutputs makes the scorer remember the outputs for a set from now on.
func (c *scorer) keepOutputs(set Set) {
	if m := c.meters[set]; m != nil && m.outputs == nil {
		m.outputs = make([]float32, c.feed.sizes[set]*c.feed.form.outputs)
	}
}

// score returns the errors of some members' weights on the examples of one lane.
func (c *scorer) score(weights [][]float32, from *feed, lane int, helpers *crew) (e Errors, scaledValidation float64) {
	for i, member := range c.members {
		member.put(member.weights, 0, weights[i])
	}
	c.feed.follow(from, lane)
	e, scaledValidation = noErrors(), math.NaN()
	for _, m := range c.meters {
		if m == nil {
			continue
		}
		m.measure(helpers)
		scaled, own := m.regression(0, c.terms)
		e.Regression[m.set] = own
		if m.set == Validation {
			scaledValidation = scaled
		}
		if c.classify {
			rows := float64(c.feed.count(0, m.set))
			e.Classification[m.set] = (rows - m.totals[c.terms]) / rows
		}
	}
	return e, scaledValidation
}

// outputs appends those of the weights that were scored last to dst.
func (c *scorer) outputs(set Set, dst []float32) []float32 {
	m := c.meters[set]
	if m == nil {
		return dst
	}
	start, n := len(dst), c.feed.count(0, set)*c.feed.form.outputs
	if m.outputs != nil {
		return append(dst, m.outputs[:n]...)
	}
	dst = slices.Grow(dst, n)[:start+n]
	m.outputs = dst[start:]
	m.measure(nil)
	m.outputs = nil
	return dst
}

func noErrors() Errors {
	none := [3]float64{math.NaN(), math.NaN(), math.NaN()}
	return Errors{none, none}
}
