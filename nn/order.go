package nn

import (
	"runexp/internal/kernel"
	"runexp/internal/random"
)

// A drawer draws many numbers at once from one random stream for each lane.
type drawer struct {
	lanes   int
	growth  uint32
	streams *kernel.Draws
	// drawn is indexed [draw][lane]. Its capacity covers whole vectors.
	drawn []int32
	draw  kernel.Step
}

// newDrawer returns a drawer of n numbers in each round. The i-th is below its lane's bound + i × growth.
func newDrawer(k *kernel.Set, lanes, n int, growth uint32) *drawer {
	width := max(lanes, k.Width)
	across := uint32(width / lanes) // draws in one row of the kernel's grid
	g := kernel.Grid{Rows: ceilDiv(n*lanes, width), Width: width, Stride: width}
	d := &drawer{lanes: lanes, growth: growth, streams: kernel.NewDraws(width, across, across*growth)}
	d.drawn = make([]int32, n*lanes, (g.Rows+1)*width)
	d.draw = k.Draw(g, d.drawn[:cap(d.drawn)], d.streams)
	return d
}

// enter gives a lane its stream, as it stands after some rounds that each used so many numbers.
func (d *drawer) enter(lane int, s random.Stream, used, bound, rounds int) {
	for column := lane; column < len(d.streams.Bound); column += d.lanes {
		ahead := uint32(column / d.lanes)
		d.streams.Advance[column] = uint32(used)
		d.streams.Key[0][column], d.streams.Key[1][column] = s.Key[0], s.Key[1]
		d.streams.Counter[column] = s.Counter + uint32(rounds)*uint32(used) + ahead
		d.streams.Bound[column] = uint32(bound) + ahead*d.growth
	}
}

// next draws a round.
func (d *drawer) next() []int32 {
	d.draw()
	return d.drawn
}

// place makes the drawer give a number n of a lane as lane × span + n × step.
func (d *drawer) place(span, step int32) {
	for column := range d.streams.Scale {
		d.streams.Scale[column], d.streams.Offset[column] = uint32(step), uint32(column%d.lanes)*uint32(span)
	}
}

// An order picks the training examples of each epoch. It depends on the run's stream and the
// epoch's number alone, so a run can change its lane between epochs.
type order struct {
	drawer   *drawer
	feed     *feed
	shuffles bool
	batch    int
}

// newOrder returns nil where an epoch is one update on all examples, whose order does not matter.
func newOrder(k *kernel.Set, d *feed, epoch Epoch, batch int) *order {
	switch rows := d.sizes[Training]; {
	case epoch == Sample:
		o := &order{newDrawer(k, d.lanes, batch, 0), d, false, batch}
		o.drawer.place(d.addressing())
		return o
	case batch < rows:
		o := &order{newDrawer(k, d.lanes, rows, 1), d, true, batch}
		o.drawer.place(1, int32(d.lanes)) // So a draw is the index of an entry of its lane.
		return o
	}
	return nil
}

func (o *order) enter(lane int, r *run) {
	stream, rows := r.stream(random.Order), r.problem.Rows[Training]
	if o.shuffles {
		o.drawer.enter(lane, stream, rows, 1, r.result.Epochs)
	} else {
		o.drawer.enter(lane, stream, min(o.batch, rows), rows, r.result.Epochs)
	}
}

// next returns the next epoch's examples, indexed [example][lane] and named as the feed wants.
func (o *order) next() []int32 {
	if o == nil {
		return nil
	}
	list := o.drawer.next()
	if o.shuffles {
		span, step := o.feed.addressing()
		o.keepInPlace(list)
		shuffle(list, o.feed.lanes, span, step)
	}
	return list
}

// keepInPlace changes the draws so that a shuffle moves no padding, and no rows that fit one batch.
func (o *order) keepInPlace(draws []int32) {
	d := o.feed
	if d.fewest[Training] == d.sizes[Training] {
		return
	}
	for lane := range d.lanes {
		first := d.count(lane, Training)
		if first <= o.batch {
			first = 0
		}
		for i := first; i < d.sizes[Training]; i++ {
			draws[i*d.lanes+lane] = int32(i*d.lanes + lane)
		}
	}
}

// shuffle turns draws into each lane's [random.Stream.Shuffle] of its examples in their own order.
// It works in place: step i touches only entries up to i, whose draws are used up.
// Inlined, its loop would run out of registers.
//
//go:noinline
func shuffle(list []int32, lanes int, span, step int32) {
	for from, own := 0, int32(0); from < len(list); from, own = from+lanes, own+step {
		row, place := list[from:][:lanes], own
		for lane, j := range row {
			other := &list[uint32(j)]
			row[lane], *other = *other, place
			place += span
		}
	}
}
