package nn

import (
	"cmp"
	"math"
)

// This file is the part of a pack that traces runs and ends them.

// scorer returns the one for a single net, or for the group's ensembles.
func (p *pack) scorer(members int) *scorer {
	s := &p.scorers[min(members, 2)-1]
	if *s == nil {
		*s = newScorer(p.group, p.feed, members)
	}
	return *s
}

// errorsNow returns those of the weights that a lane has now.
func (p *pack) errorsNow(lane int) Errors {
	p.scratch = p.net.get(p.net.weights, lane, p.scratch)
	errors, _ := p.scorer(1).score([][]float32{p.scratch}, p.feed, lane, p.crew)
	return errors
}

func (p *pack) trace(lane int, r *run) {
	errors := noErrors()
	if r.result.Status != Diverged {
		errors = p.errorsNow(lane)
	}
	// A curve has a gap where an error is too large to measure.
	for set, e := range errors.Regression {
		if !isFinite(e) {
			errors.Regression[set] = math.NaN()
		}
	}
	r.result.Trace = append(r.result.Trace, errors)
	p.err = cmp.Or(p.err, p.group.engine.countTraced(1))
}

// finish frees the lane of a net that has ended. If that ends its run, it completes the result.
func (p *pack) finish(lane int, r *run) {
	if r.best == nil || r.result.Status == Diverged {
		r.best, r.result.BestEpoch = p.net.get(p.net.weights, lane, r.best), r.result.Epochs
	}
	p.runs[lane] = nil
	p.active--
	if r.traced {
		p.group.engine.traced.Add(-int64(len(r.result.Trace)))
	}
	r.end()
	if r.final == nil {
		return
	}
	p.complete(lane, r)
	if e := r.ensemble; e != nil && e.staged.rows != nil {
		p.group.engine.rooms.give(e.staged.rows)
	}
}

// complete scores a whole run on the examples of a lane, and lets its task examine it.
func (p *pack) complete(lane int, r *run) {
	result, s := &r.result, p.scorer(len(r.final))
	if r.examine != nil {
		s.keepOutputs(Validation)
		s.keepOutputs(Test)
	}
	if result.Status != Diverged {
		result.Errors, result.ScaledValidation = p.score(s, r.final, lane)
	}
	if result.Status == Diverged || !isFinite(result.Regression[Training]) {
		result.Status, result.Errors, result.ScaledValidation = Diverged, noErrors(), math.NaN()
		return
	}
	if r.examine != nil && !p.halted() {
		p.finished = Finished{result, r.problem, s, r.final}
		result.Examined = r.examine(&p.finished)
	}
}

// score borrows idle cores if the pack has no crew, and there is enough to score. The last run of all
// would otherwise keep them waiting, most of all with its ensemble.
func (p *pack) score(s *scorer, members [][]float32, lane int) (e Errors, scaledValidation float64) {
	mayBorrow := p.crew == nil && !p.feed.windowed && p.queue.idle.Load() > 0
	if !mayBorrow || p.group.partsOfScoring() == 1 {
		return s.score(members, p.feed, lane, p.crew)
	}
	lent := p.queue.lend(p.group, p.group.partsOfScoring()-1)
	defer p.queue.takeBack(p.group, lent)
	var helpers *crew
	if lent > 0 {
		helpers = newCrew(1 + lent)
		defer helpers.dismiss()
	}
	return s.score(members, p.feed, lane, helpers)
}

// partsOfScoring returns the most cores among which the scoring of a run is worth sharing.
func (g *group) partsOfScoring() int {
	if g.engine.forcedParts != 0 {
		return g.engine.forcedParts
	}
	blockTime := g.passTime(1, windowRows, false) * float64(g.kind.members)
	if blockTime < leastPart {
		return 1
	}
	return max(1, min(g.engine.cpus, g.kind.sizes[Training]/windowRows/2))
}
