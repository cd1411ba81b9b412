package nn

import (
	"math"
	"slices"

	"runexp/internal/kernel"
	"runexp/internal/random"
)

// descent trains a pack by a rule that follows the gradient.
type descent struct {
	kind   *kind
	feed   *feed
	halted func() bool
	turn   *turn

	// net is what the examples go through. Its weights are the update's own, unless gates lie between them.
	net    *network
	update update
	// state is all arrays like the weights that a run carries from one update to the next.
	state [][]float32
	// mean is the running mean of the net's weights, or nil.
	mean  []float32
	pacer *pacer // nil where nothing changes from update to update
	order *order

	// stepsOnOne says that the rule takes the gradient's factors, so that the gradient is never stored.
	stepsOnOne bool

	// An epoch is batches like the first, and perhaps a shorter last one.
	batches []*batch
	// prefetch is nil where the examples are in the cache anyway, or come in order.
	prefetch func(rows []float32, places []int32)
	// blocks is the sum of the gradient's earlier blocks, where a batch has several.
	blocks []float32
	// apply follows each batch, and gate is its part that sets the net's weights from gated ones.
	apply, gate kernel.Program
	// plain is all the steps of a full batch, where it needs nothing else.
	plain kernel.Program
	// startEpoch readies what a batch keeps beside the weights, and endEpoch brings those up to date.
	startEpoch, endEpoch kernel.Program
	// carried is the state and the settings. A lane of them waits in spares when its rows run out before those of others.
	carried, spares [][]float32
}

// The multiples of eta under [ScaledRates]. Gates also decay that much faster.
const (
	biasRate = 0.1
	gateRate = 10
)

// mostSettings is the most per-lane settings that any rule has.
const mostSettings = 4

// newDescent returns a learner that keeps the weights to watch in the given network.
func newDescent(g *group, watched *network, f *feed, t *turn) *descent {
	k := &g.kind
	d := &descent{kind: k, feed: f, halted: g.engine.halted, turn: t, net: watched}
	if k.averages {
		d.net, d.mean = watched.sibling(), watched.weights
	}
	n, u := d.net, &d.update
	*u = newUpdate(k, n)
	d.state = append([][]float32{u.weights}, u.arrays...)
	if k.gated {
		d.gate, d.apply = gateSteps(n, u.weights, u.gradient)
	}
	d.stepsOnOne = k.mayStepOnOne() && n.lanes > 1
	if !k.direct && !d.stepsOnOne {
		d.apply = append(append(d.apply, k.method.rule.steps(u)...), d.gate...)
	}
	if k.scheduled || k.averages {
		d.pacer = newPacer(k, n, u.settings[0])
	}
	if k.averages {
		d.state = append(d.state, d.mean)
		d.apply = append(d.apply, n.kernels.Blend(n.grid(), d.mean, n.weights, d.pacer.meanShare))
	}
	if k.batch > gradientBlock {
		d.blocks = n.newArray()
	}
	d.carried = slices.Concat(d.state, u.settings)
	d.order = newOrder(n.kernels, f, k.epoch, k.batch)
	outgrowsCache := !f.windowed && max(f.span*f.lanes, stagedFloats(f.form, f.sizes)) > 2*secondCache
	if d.order != nil && outgrowsCache {
		d.prefetch = n.kernels.Prefetch(f.form.rowWidth())
	}
	for _, size := range wholeAndRest(k.epochExamples(k.sizes[Training]), k.batch) {
		d.batches = append(d.batches, d.newBatch(size))
	}
	first := d.batches[0].tiles[0]
	fetchesPlainly := d.order != nil && !f.windowed && d.prefetch == nil
	if fetchesPlainly && first.tile.examples == k.batch && d.pacer == nil {
		d.plain = slices.Concat(first.program, d.apply)
	}
	return d
}

func newUpdate(k *kind, n *network) update {
	u := update{kernels: n.kernels, grid: n.grid(), weights: n.weights, gradient: n.newArray()}
	if k.gated {
		u.weights = n.newArray()
	}
	for range k.method.rule.arrays {
		u.arrays = append(u.arrays, n.newArray())
	}
	for range mostSettings {
		u.settings = append(u.settings, aligned(n.width()))
	}
	gateDecay := float32(1)
	if k.scaledRates {
		weightRate := func(l int) float32 { return float32(1 / math.Sqrt(float64(n.form.activeInputs(l)))) }
		u.rates, gateDecay = n.byRole(biasRate, weightRate, gateRate), gateRate
	}
	if k.decays {
		u.decays = n.byRole(0, func(int) float32 { return 1 }, gateDecay)
	}
	return u
}

// A snapshot is a run's state between two epochs, in a form that fits any lane of any pack.
type snapshot struct {
	state    [][]float32 // Arrays that it lacks are zero.
	settings []float32
}

// firstSnapshot returns a run's state before its first epoch.
func (d *descent) firstSnapshot(r *run) *snapshot {
	rule, weights, search := d.kind.method.rule, r.stream(random.Weights), r.stream(random.Search)
	s := &snapshot{state: [][]float32{firstWeights(r.config, d.net, &weights)}, settings: rule.settings(r.config)}
	if rule.draw != nil {
		s.state = append(s.state, make([]float32, d.net.listed))
		rule.draw(r.config, &search, s.state[1])
	}
	return s
}

func (d *descent) enter(lane int, r *run) {
	n, s, isNew := d.net, r.snapshot, r.snapshot == nil
	if isNew {
		s, r.eta = d.firstSnapshot(r), r.config.Eta
	}
	// An overflow in the lane's last run may have reached the padding.
	n.wipe(d.update.gradient, lane)
	for _, array := range d.state {
		n.wipe(array, lane)
	}
	for i, list := range s.state {
		n.put(d.state[i], lane, list)
	}
	for i, x := range s.settings {
		fill(n.columns(d.update.settings[i], lane), x)
	}
	d.gate.Run()
	if isNew && d.mean != nil {
		n.copyLane(d.mean, n.weights, lane)
	}
	if d.order != nil {
		d.order.enter(lane, r)
	}
	if d.pacer != nil {
		d.pacer.enter(lane, r)
	}
	r.snapshot = nil
}

// leave saves a run that goes on in another pack.
func (d *descent) leave(lane int, r *run) {
	s := new(snapshot)
	for _, array := range d.state {
		s.state = append(s.state, d.net.get(array, lane, nil))
	}
	for _, row := range d.update.settings {
		s.settings = append(s.settings, row[lane])
	}
	r.snapshot = s
}

// decayEta multiplies a run's eta by its factor per epoch.
func (d *descent) decayEta(lane int, r *run) {
	const negligible = 1e-30 // and near the denormal range
	r.eta *= r.config.EtaDecay
	if r.eta < negligible {
		r.eta = 0
	}
	fill(d.net.columns(d.update.settings[0], lane), float32(r.eta))
}

func (d *descent) epoch() {
	d.startEpoch.Run()
	k, order, b := d.kind, d.order.next(), d.batches[0]
	room, fewest, most := k.epochExamples(d.feed.sizes[Training]), k.epochExamples(d.feed.fewest[Training]), k.epochExamples(d.feed.most[Training])
	from := 0
	if d.plain != nil && b.shared == nil {
		from = d.trainPlainly(order, fewest)
	}
	for ; from < most && !d.pause(); from += k.batch {
		if room-from < b.size {
			b = d.batches[1]
		}
		if from >= fewest {
			d.setAside(from)
		}
		if d.pacer != nil {
			d.pacer.advance(from)
		}
		if b.shared != nil {
			b.shared.train(from, order)
		} else {
			d.train(b, from, order)
		}
	}
	d.endEpoch.Run()
	if last := from - k.batch; last >= fewest && !d.halted() {
		d.putBack(last)
	}
}

// pause lets a waiting worker have its turn, and reports whether training has been halted.
func (d *descent) pause() bool {
	d.turn.offer()
	return d.halted()
}

// setAside saves the lanes whose last batch was the one before the given example. What the rest of
// the epoch does to them is then undone, so padding changes no result.
func (d *descent) setAside(from int) {
	arrays := d.carried
	for _, array := range arrays[len(d.spares):] {
		d.spares = append(d.spares, aligned(len(array)))
	}
	for lane := range d.net.lanes {
		rows := d.feed.count(lane, Training)
		if from-d.kind.batch < rows && rows <= from {
			for i, array := range arrays {
				d.net.copyLane(d.spares[i], array, lane)
			}
		}
	}
}

// putBack restores the lanes that had no rows in the epoch's last batch, which began at the given example.
func (d *descent) putBack(last int) {
	arrays := d.carried
	for lane := range d.net.lanes {
		if d.feed.count(lane, Training) <= last {
			for i, array := range arrays {
				d.net.copyLane(array, d.spares[i], lane)
			}
		}
	}
	d.gate.Run()
}
