package nn

import (
	"slices"

	"runexp/internal/kernel"
)

// A crewBatch is the update on a batch, cut up for a crew that trains a pack of one lane.
//
// First each part takes a tile of the examples to their deltas. Then each finds the gradient of a
// stretch of the weights, from all those tiles in order, and updates that stretch. So every sum is
// the same chain as on one core. A long batch takes several such rounds.
type crewBatch struct {
	descent  *descent
	alone    *batch
	crew     *crew
	trial    trial
	isForced bool // by a test, whatever the trial says
	// tiles has a full tile for each part, and then one for the rest of the batch if there is a rest.
	tiles     []*trainingTile
	tileSize  int
	stretches []stretch

	// The batch begins with example first, and this round so many examples later.
	first, done             int
	order                   []int32
	findDeltas, applyDeltas func(part int)
}

// A stretch is one part's share of the weights.
type stretch struct {
	from, to int
	gradient []kernel.Program // for each tile
	apply    kernel.Program
	// settings are a copy of the update's, since a rule may change them.
	settings [][]float32
}

// leastPart is the nanoseconds of work that repay handing a part to another core.
const leastPart = 25_000

// mostParts returns the size of the largest crew that would speed up a pack of the group.
func (g *group) mostParts(lanes int) int {
	if lanes > 1 || !g.fitsStaged(1) { // A window holds only one tile's examples.
		return 1
	}
	return g.partsOfUpdate()
}

// partsOfUpdate returns the most parts into which an update on one lane is worth cutting.
func (g *group) partsOfUpdate() int {
	k := &g.kind
	// The gates' gradient is a chain over all of a layer's rows.
	if k.method.rule == nil || k.batch == 1 || k.gated {
		return 1
	}
	if g.engine.forcedParts != 0 {
		return g.engine.forcedParts
	}
	const mostParts, leastExamples = 8, 32
	round := min(k.batch, 2*windowRows)
	return max(1, min(mostParts, g.engine.cpus, k.batch/leastExamples, int(g.passTime(1, round, true)/leastPart)))
}

// hire cuts the updates up for a crew.
func (d *descent) hire(c *crew, isForced bool) {
	for _, b := range d.batches {
		b.shared = newCrewBatch(d, b, c, isForced)
	}
}

func newCrewBatch(d *descent, alone *batch, c *crew, isForced bool) *crewBatch {
	n, size := d.net, alone.size
	b := &crewBatch{descent: d, alone: alone, crew: c, isForced: isForced, tileSize: min(windowRows, roundUp(ceilDiv(size, c.parts()), n.kernels.Width))}
	b.findDeltas, b.applyDeltas = b.deltasOf, b.updateStretch
	sizes := slices.Repeat([]int{b.tileSize}, min(c.parts(), size/b.tileSize))
	if rest := size % b.tileSize; rest > 0 {
		sizes = append(sizes, rest)
	}
	for _, examples := range sizes {
		b.tiles = append(b.tiles, d.newTrainingTile(examples, size))
	}
	for part := range c.parts() {
		s := stretch{from: n.rowStart(len(n.weights) * part / c.parts()), to: n.rowStart(len(n.weights) * (part + 1) / c.parts())}
		for _, t := range b.tiles {
			s.gradient = append(s.gradient, t.tile.gradient(t.factors, d.update.gradient, true, s.from, s.to))
		}
		if s.from < s.to {
			u := d.update.stretch(s.from, s.to)
			s.apply, s.settings = d.kind.method.rule.steps(&u), u.settings
			if d.mean != nil {
				s.apply = append(s.apply, n.kernels.Blend(u.grid, d.mean[s.from:], u.weights, d.pacer.meanShare))
			}
		}
		b.stretches = append(b.stretches, s)
	}
	return b
}

// train makes the update whose batch starts at the given example.
func (b *crewBatch) train(first int, order []int32) {
	if b.trial.usesCrew() || b.isForced {
		b.trainTogether(first, order)
	} else {
		b.descent.train(b.alone, first, order)
	}
	b.trial.record()
}

func (b *crewBatch) trainTogether(first int, order []int32) {
	d := b.descent
	for _, s := range b.stretches {
		for i, row := range s.settings {
			copy(row, d.update.settings[i])
		}
	}
	b.first, b.order = first, order
	for b.done = 0; b.done < b.alone.size && !d.halted(); b.done += b.crew.parts() * b.tileSize {
		b.crew.do(b.findDeltas)
		b.crew.do(b.applyDeltas)
	}
}

// tileOf returns the index of a part's tile in this round, or −1, and where in the batch that begins.
func (b *crewBatch) tileOf(part int) (tile, from int) {
	from = b.done + part*b.tileSize
	switch left := b.alone.size - from; {
	case left <= 0:
		return -1, from
	case left < b.tileSize:
		return len(b.tiles) - 1, from
	}
	return part, from
}

func (b *crewBatch) deltasOf(part int) {
	if i, from := b.tileOf(part); i >= 0 {
		t := b.tiles[i]
		b.descent.load(t, b.alone.size, b.first, b.first+from, b.order)
		t.program.Run()
	}
}

func (b *crewBatch) updateStretch(part int) {
	d, s := b.descent, &b.stretches[part]
	sum := d.sumOf(s.from, s.to)
	for source := range b.crew.parts() {
		if i, from := b.tileOf(source); i >= 0 {
			sum.reach(from)
			s.gradient[i].Run()
		}
	}
	if b.done+b.crew.parts()*b.tileSize >= b.alone.size {
		sum.finish()
		s.apply.Run()
	}
}
