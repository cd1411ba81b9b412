package nn

import (
	"math"

	"runexp/internal/kernel"
)

// A learner changes the weights of a pack's network. It is a [descent] or a [search].
type learner interface {
	// enter puts a run in a lane: a new run, or one that left another pack.
	enter(lane int, r *run)
	// epoch trains every lane for one epoch.
	epoch()
}

// A pack trains runs of one group together, one in each lane.
type pack struct {
	group  *group
	queue  *queue
	kind   *kind
	halted func() bool
	runs   []*run // nil in a free lane
	active int
	err    error
	// clock counts the pack's epochs, and alarms say when each lane's run needs a look.
	clock  int
	alarms []alarm

	// net holds the weights that are watched and kept.
	net     *network
	feed    *feed
	learner learner
	descent *descent // the learner, if it follows the gradient
	crew    *crew    // nil while the pack has one core

	watchedTerms int
	monitor      *meter    // of the monitored set, if a rule watches it
	totals       []float64 // the monitor's, or zeros
	progress     *meter    // of the training set, if a rule needs that too
	// scorers holds those that have been needed: for one net, and for an ensemble.
	scorers  [2]*scorer
	finished Finished

	overflows     []float32 // for each lane, 0 or NaN
	findOverflows kernel.Step
	scratch       []float32 // a flat list of weights
}

// An alarm goes off at an epoch of the pack's clock, or as soon as the monitor's total falls below
// a bound. Until then no stopping rule can apply, which spares short epochs most of their cost.
type alarm struct {
	due   int
	below float64
	// began is the time on the clock at which the run had no epochs.
	began int
}

func newPack(g *group, lanes int, q *queue, t *turn) *pack {
	k := &g.kind
	p := &pack{
		group: g, queue: q, kind: k, halted: g.engine.halted, runs: make([]*run, lanes), alarms: make([]alarm, lanes),
		net: newNetwork(g.engine.kernels, g.form, lanes, k.batch), feed: g.newFeed(lanes), totals: make([]float64, lanes),
	}
	if k.method.rule != nil {
		p.descent = newDescent(g, p.net, p.feed, t)
		p.learner = p.descent
	} else {
		p.learner = newSearch(g, p.net, p.feed)
	}
	terms := errorTerms(g.shape)
	if k.watchesLoss {
		terms = []term{likelihoodTerm(g.form)}
	}
	p.watchedTerms = len(terms)
	if k.watch != never {
		p.monitor = newMeter([]*network{p.net}, p.feed, k.monitored, terms, p.halted)
		p.totals = p.monitor.totals
	}
	if k.tracksProgress {
		p.progress = newMeter([]*network{p.net}, p.feed, Training, terms, p.halted)
	}
	p.overflows = aligned(p.net.width())
	p.findOverflows = p.net.kernels.NonFinite(p.net.grid(), p.overflows, p.net.weights)
	return p
}

// enter puts a run in a free lane.
func (p *pack) enter(lane int, r *run) {
	if r.ensemble != nil {
		r.problem = r.ensemble.problem()
	} else if r.problem == nil {
		r.problem = p.kind.source.Problem(r.seed, r.result.Run)
	}
	p.runs[lane] = r
	p.active++
	p.alarms[lane] = alarm{began: p.clock - r.result.Epochs}
	p.feedLane(lane, r)
	p.learner.enter(lane, r)
	if r.traced && r.result.Trace == nil {
		p.trace(lane, r)
	}
}

// feedLane gives a lane the examples of its run.
func (p *pack) feedLane(lane int, r *run) {
	g, d := p.group, p.feed
	isShared := !d.windowed && g.sharesStaged(d.lanes)
	switch {
	case isShared && !g.shape.Fixed:
		d.share(&r.ensemble.staged, r.problem, g.engine.rooms)
	case isShared && d.rows == nil:
		d.share(&g.fixed, r.problem, g.engine.rooms)
	}
	d.enter(lane, r.problem)
}

// disband saves the pack's runs, so that other packs can go on with them.
func (p *pack) disband() (runs []*run) {
	for lane, r := range p.runs {
		if r != nil {
			r.result.Epochs = p.clock - p.alarms[lane].began
			p.descent.leave(lane, r)
			runs = append(runs, r)
		}
	}
	return runs
}

// close gives up the pack's crew, and the memory of its examples.
func (p *pack) close() {
	p.crew.dismiss()
	ownsRoom := !p.feed.windowed && p.feed.span > 0
	if ownsRoom {
		p.group.engine.rooms.give(p.feed.rows)
	}
}

// hire gives the pack a crew of so many parts, in place of any that it had.
func (p *pack) hire(parts int) {
	p.crew.dismiss()
	p.crew = newCrew(parts)
	p.descent.hire(p.crew, p.group.engine.forcedParts != 0)
}

// partlyDone adds up how far each run is on the way to its cap.
func (p *pack) partlyDone() (runs float64) {
	for lane, r := range p.runs {
		if r != nil {
			runs += float64(p.clock-p.alarms[lane].began) / float64(r.config.MaxEpochs)
		}
	}
	return runs
}

// epoch trains for one epoch, and appends the runs that end with it to ended.
func (p *pack) epoch(ended []*run) []*run {
	p.learner.epoch()
	p.clock++
	p.findOverflows()
	if p.needsMonitor() {
		p.monitor.measure(p.crew)
	}
	if p.progress != nil {
		p.progress.measure(p.crew)
	}
	if p.net.lanes == 1 {
		for _, x := range p.overflows[1:] {
			p.overflows[0] += x
		}
	}
	for lane := p.nextAlarm(0); lane < len(p.runs); lane = p.nextAlarm(lane + 1) {
		r := p.runs[lane]
		if r == nil {
			continue
		}
		r.result.Epochs = p.clock - p.alarms[lane].began
		r.result.Status = p.judge(lane, r)
		if r.traced {
			p.trace(lane, r)
		}
		if r.result.Status == 0 {
			p.goOn(lane, r)
			continue
		}
		p.finish(lane, r)
		if !p.halted() { // Work that was cut short is not a result.
			ended = append(ended, r)
		}
	}
	return ended
}

// nextAlarm returns the first lane from the given one on whose alarm has gone off, or the number of lanes.
func (p *pack) nextAlarm(lane int) int {
	alarms, clock := p.alarms, p.clock
	totals, overflows := p.totals[:len(alarms)], p.overflows[:len(alarms)]
	for ; lane < len(alarms); lane++ {
		a, total := &alarms[lane], totals[lane]
		isQuiet := clock < a.due && total >= a.below && total <= math.MaxFloat64 && overflows[lane] == 0
		if !isQuiet {
			break
		}
	}
	return lane
}

// goOn readies a run for its next epoch, and sets its alarm.
func (p *pack) goOn(lane int, r *run) {
	if p.kind.etaDecays {
		p.descent.decayEta(lane, r)
	}
	c, a := r.config, &p.alarms[lane]
	totalTellsAll := !c.Watches() || p.watchedTerms == 1 && !p.kind.watchesLoss
	needsEveryEpoch := r.traced || p.kind.etaDecays || c.usesStrips() || !totalTellsAll
	if needsEveryEpoch {
		return
	}
	a.due, a.below = a.began+min(c.MaxEpochs, math.MaxInt-p.clock), c.Threshold
	if units := r.problem.TargetUnits; units != nil {
		a.below = c.Threshold / units[0] / units[0]
	}
	if c.Patience > 0 {
		best := r.result.BestEpoch
		a.due, a.below = a.began+min(a.due-a.began-best, c.Patience)+best, max(a.below, r.least)
	}
	const margin = 1 + 1e-9 // for rounding: a false alarm does no harm
	a.below *= float64(r.problem.Rows[p.kind.monitored]*p.net.form.outputs) * margin
}

func (p *pack) needsMonitor() bool {
	if p.kind.watch != atChecks {
		return p.kind.watch == always
	}
	for _, r := range p.runs {
		if r != nil && r.config.watched(r.result.Epochs+1) { // Such runs get a look after every epoch.
			return true
		}
	}
	return false
}

// watched returns a meter's figure for the stopping rules, on the scaled targets and in their own units.
func (p *pack) watched(m *meter, lane int) (scaled, own float64) {
	if p.kind.watchesLoss {
		loss := m.crossEntropy(lane)
		return loss, loss
	}
	return m.regression(lane, p.watchedTerms)
}

// isSwamped reports whether a monitored error that has not moved is so far above the training error
// that float32 would lose every change to it. It then says no more than one that overflows.
func (p *pack) isSwamped(lane int, scaled, own float64) bool {
	const far = 1 << 24
	return scaled > far && own > far*p.errorsNow(lane).Regression[Training]
}

// judge returns the status of a run that ends with this epoch, or 0.
func (p *pack) judge(lane int, r *run) Status {
	epochs := r.result.Epochs
	if p.overflows[lane] != 0 {
		return Diverged
	}
	if p.progress != nil {
		scaled, _ := p.watched(p.progress, lane)
		if !isFinite(scaled) {
			return Diverged
		}
		r.strip[epochs%stripLength] = scaled
	}
	if r.config.watched(epochs) {
		scaled, own := p.watched(p.monitor, lane)
		// A validation error may overflow by the fault of one cell, so the training rows decide.
		if !isFinite(own) && !isFinite(p.errorsNow(lane).Regression[Training]) {
			return Diverged
		}
		if scaled == r.least && p.isSwamped(lane, scaled, own) {
			r.least = math.Inf(1)
		}
		status, isBest := r.judge(scaled, own)
		if isBest {
			r.best = p.net.get(p.net.weights, lane, r.best)
		}
		if status != 0 {
			return status
		}
	}
	if epochs == r.config.MaxEpochs {
		return Capped
	}
	return 0
}
