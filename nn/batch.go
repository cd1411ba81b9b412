package nn

import (
	"slices"

	"runexp/internal/kernel"
)

// A batch is the tiles of one update: one for all full tiles, and one for the rest.
type batch struct {
	size  int
	tiles []*trainingTile
	// shared stands in for the batch, once the pack has a crew.
	shared *crewBatch
}

// A trainingTile is a tile with the steps to take once its examples are fetched.
type trainingTile struct {
	tile    *tile
	program kernel.Program
	factors []factors
	// shares holds each example's share in the gradient, indexed [example][lane], as set for sharesOf.
	shares   []float32
	sharesOf padding
}

// A padding identifies a tile's shares. It is zero for a batch without padding.
type padding struct {
	version int
	// batch is the batch's first example, and tile the tile's, if the padding reaches into that.
	batch, tile int
}

// gradientBlock is the longest chain of examples in a gradient. The rounding error of a float32
// sum grows with its length, so a larger batch is added up in blocks.
const gradientBlock = 16 * windowRows

func (d *descent) newBatch(size int) *batch {
	n := d.net
	if goesSingly(n.form, n.lanes, d.kind.batch) {
		return &batch{size: size, tiles: []*trainingTile{d.newSingle()}}
	}
	if d.stepsOnOne {
		t := d.newTrainingTile(1, 1)
		for _, x := range t.factors {
			x.product.C = n.matrix(n.weights, x.layer)
			t.program = append(t.program, d.kind.method.rule.stepOnOne(&d.update, x.product, n.places[x.layer].offset))
		}
		return &batch{size: size, tiles: []*trainingTile{t}}
	}
	b, sizes := &batch{size: size}, tileSizes(n.form, n.lanes, size, true)
	into, add := d.update.gradient, sizes[0] < size
	if d.kind.direct {
		into, add = n.weights, true
	}
	for _, examples := range sizes {
		t := d.newTrainingTile(examples, size)
		t.program = append(t.program, t.tile.gradient(t.factors, into, add, 0, len(into))...)
		b.tiles = append(b.tiles, t)
	}
	return b
}

// newTrainingTile returns a tile for a batch of some size, whose program ends with the gradient's factors.
func (d *descent) newTrainingTile(examples, size int) *trainingTile {
	t := &trainingTile{tile: newTile(d.net, examples, d.feed.span == 0 && d.order == nil)}
	t.shares = aligned(t.tile.width)
	fill(t.shares, 1/float32(size))
	shares, sign := t.shares, float32(1)
	if d.kind.direct {
		shares, sign = d.update.settings[0], -1
	}
	backward, factors := t.tile.backward(d.kind.loss, shares, sign)
	t.program, t.factors = slices.Concat(t.tile.forward, backward), factors
	return t
}

// trainPlainly makes an epoch's first updates, as long as those need nothing but their steps, and
// returns the number of examples that it took. For small nets, all else would cost as much as a kernel.
func (d *descent) trainPlainly(order []int32, examples int) (done int) {
	b := d.batches[0]
	t := b.tiles[0]
	if t.sharesOf != (padding{}) {
		d.load(t, b.size, 0, 0, order)
	}
	gather, rows, lanes := t.tile.gather, d.feed.rows, d.net.lanes
	for ; done+b.size <= examples; done += b.size {
		if done > 0 && done%windowRows < b.size && d.pause() {
			break
		}
		gather(rows, order[done*lanes:cap(order)])
		d.plain.Run()
	}
	return done
}

// train makes the update whose batch starts at the given example.
func (d *descent) train(b *batch, first int, order []int32) {
	t := b.tiles[0]
	if t.tile.examples == b.size {
		d.runTile(t, b.size, first, first, order)
		d.apply.Run()
		return
	}
	sum, rows := d.sumOf(0, len(d.net.weights)), min(b.size, d.feed.most[Training]-first)
	for done := 0; done < rows && !d.halted(); done += t.tile.examples {
		if b.size-done < t.tile.examples {
			t = b.tiles[1]
		}
		sum.reach(done)
		d.runTile(t, b.size, first, first+done, order)
	}
	sum.finish()
	d.apply.Run()
}

// runTile takes the examples from the given one on through a tile. Between its steps it asks for
// the next tile's examples, where those must come from far away.
func (d *descent) runTile(t *trainingTile, size, first, from int, order []int32) {
	d.load(t, size, first, from, order)
	if d.prefetch == nil {
		t.program.Run()
		return
	}
	lanes := d.net.lanes
	next := order[min(len(order), (from+t.tile.examples)*lanes):]
	next = next[:min(len(next), t.tile.examples*lanes)]
	each := max(8, ceilDiv(len(next), len(t.program)))
	for _, step := range t.program {
		n := min(each, len(next))
		if n > 0 {
			d.prefetch(d.feed.rows, next[:n])
			next = next[n:]
		}
		step()
	}
}

// load gives a tile the examples from the given one on, with their shares in a batch of some size that starts at first.
func (d *descent) load(t *trainingTile, size, first, from int, order []int32) {
	var wanted padding
	if fewest := d.feed.fewest[Training]; first+size > fewest {
		wanted = padding{d.feed.version, first, -1}
		if from+t.tile.examples > fewest {
			wanted.tile = from
		}
	}
	if t.sharesOf != wanted {
		d.setShares(t, size, first, from)
		t.sharesOf = wanted
	}
	d.feed.fetch(t.tile, Training, from, order)
}

func (d *descent) setShares(t *trainingTile, size, first, from int) {
	lanes := d.net.lanes
	for lane := range lanes {
		rows := d.feed.count(lane, Training) - first
		t.shares[lane] = 1 / float32(max(1, min(size, rows)))
	}
	for set := lanes; set < len(t.shares); set *= 2 {
		copy(t.shares[set:], t.shares[:set])
	}
	d.feed.blank(t.shares, Training, from, t.tile.examples)
}

// A gradientSum is a stretch of the gradient of a batch of several tiles, while it is added up.
type gradientSum struct {
	// blocks is the sum of the earlier blocks, or nil where a batch has only one.
	gradient, blocks []float32
}

func (d *descent) sumOf(from, to int) gradientSum {
	s := gradientSum{gradient: d.update.gradient[from:to]}
	if d.blocks != nil {
		s.blocks = d.blocks[from:to]
	}
	return s
}

// reach readies the sum for the tile that begins so many examples into the batch.
func (s gradientSum) reach(done int) {
	if done%gradientBlock != 0 {
		return
	}
	if done == 0 {
		clear(s.blocks)
	} else {
		add(s.blocks, s.gradient)
	}
	clear(s.gradient)
}

func (s gradientSum) finish() { add(s.gradient, s.blocks) }

func add(dst, src []float32) {
	for i, x := range src {
		dst[i] += x
	}
}
