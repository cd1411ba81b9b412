package nn

import (
	"sync"
	"sync/atomic"

	"runexp/internal/kernel"
)

// A feed holds the examples of the runs in a pack, and fetches them into tiles.
//
// Where they fit in memory, all of a run's examples are staged once, when it enters its lane.
// Otherwise a window of them is staged as it is needed.
type feed struct {
	form     *form
	lanes    int
	sizes    [3]int
	problems []*Problem // of each lane
	// fewest and most are the extremes of the lanes' numbers of rows. A lane with fewer than the size
	// of a set repeats its last row as padding, which counts for nothing.
	fewest, most [3]int

	rows     []float32 // examples of rowWidth floats each
	span     int       // from one lane's examples to the next lane's; 0 where all share theirs
	windowed bool
	window   position // the first example in the window
	// inOrder[example][lane] is the place of an example, for as many as a tile holds.
	inOrder []int32
	// version changes whenever a tile's examples may be out of date.
	version int

	stager stager
}

// A position identifies the examples that a tile or a window holds.
type position struct {
	version  int
	set      Set
	from     int
	shuffled bool
}

// windowRows is the length of a window, and no tile is longer.
const windowRows = 256

// stagedFloats is the room for all of one run's examples, and for the padding that a tile reads after them.
func stagedFloats(f *form, sizes [3]int) int {
	return (sizes[Training] + sizes[Validation] + sizes[Test] + lineFloats) * f.rowWidth()
}

// newWindowedFeed returns a feed that stages a window of each lane's examples at a time.
func newWindowedFeed(k *kernel.Set, f *form, sizes [3]int, lanes int) *feed {
	span := (windowRows + lineFloats) * f.rowWidth()
	d := newFeed(k, f, sizes, lanes, aligned(lanes*span), span)
	d.windowed = true
	return d
}

// newFeed returns a feed that stages each lane's examples in rows, span apart. With a span of 0 it
// stages nothing, and is given rows that are staged elsewhere.
func newFeed(k *kernel.Set, f *form, sizes [3]int, lanes int, rows []float32, span int) *feed {
	d := &feed{form: f, lanes: lanes, sizes: sizes, problems: make([]*Problem, lanes), rows: rows, span: span, version: 1}
	d.stager = stager{kernels: k, form: f, lanes: lanes}
	d.inOrder = make([]int32, windowRows*lanes)
	for i := range d.inOrder {
		d.inOrder[i] = int32(i%lanes*d.span + i/lanes*f.rowWidth())
	}
	return d
}

// enter gives a lane the examples of a run.
func (d *feed) enter(lane int, p *Problem) {
	if d.problems[lane] == p {
		return
	}
	d.assign(lane, p)
	for part, more := 0, !d.windowed && d.span > 0; more; part++ {
		more = d.stagePart(d.rows[lane*d.span:], p, part)
	}
}

func (d *feed) assign(lane int, p *Problem) {
	allWereFull := d.fewest == d.sizes
	d.problems[lane] = p
	d.version++
	if allWereFull && p.Rows == d.sizes {
		return
	}
	d.fewest, d.most = p.Rows, p.Rows
	for _, other := range d.problems {
		if other == nil {
			continue
		}
		for set, rows := range other.Rows {
			d.fewest[set], d.most[set] = min(d.fewest[set], rows), max(d.most[set], rows)
		}
	}
}

// count returns the number of rows that a lane has in a set.
func (d *feed) count(lane int, set Set) int {
	if p := d.problems[lane]; p != nil {
		return p.Rows[set]
	}
	return d.sizes[set]
}

// blank zeroes the padding in x, which holds a number for each lane of some examples from the given one on.
func (d *feed) blank(x []float32, set Set, from, examples int) {
	for lane := range d.lanes {
		for i := max(0, d.count(lane, set)-from); i < examples; i++ {
			x[i*d.lanes+lane] = 0
		}
	}
}

// follow makes a one-lane feed give the examples of one lane of another.
func (d *feed) follow(other *feed, lane int) {
	if d.problems[0] != other.problems[lane] {
		d.assign(0, other.problems[lane])
	}
	if !d.windowed {
		d.rows = other.rows[lane*other.span:]
	}
}

// stagePart writes one window's worth of a run's examples to their place in dst, which has room for
// all. It reports false if the examples have fewer parts.
func (d *feed) stagePart(dst []float32, p *Problem, part int) bool {
	earlier := 0
	for set, size := range d.sizes {
		if from := part * windowRows; from < size {
			d.stager.stage(dst[(earlier+from)*d.form.rowWidth():], p, Set(set), from, min(windowRows, size-from), nil)
			return true
		}
		earlier, part = earlier+size, part-ceilDiv(size, windowRows)
	}
	return false
}

// sharedRows are staged examples that several packs read.
type sharedRows struct {
	allocate sync.Once
	rows     []float32
	// Each pack that needs them takes parts until none is left, and holds staging for reading meanwhile.
	taken   atomic.Int64
	staging sync.RWMutex
}

// share makes the feed give shared examples, which it helps to stage.
func (d *feed) share(s *sharedRows, p *Problem, spare *rooms) {
	s.allocate.Do(func() { s.rows = spare.take(stagedFloats(d.form, d.sizes)) })
	s.staging.RLock()
	for more := true; more; {
		more = d.stagePart(s.rows, p, int(s.taken.Add(1)-1))
	}
	s.staging.RUnlock()
	s.staging.Lock() // This waits for the others' last parts.
	d.rows = s.rows
	s.staging.Unlock()
}

// addressing says how an order names training example i of a lane: as lane × span + i × step.
func (d *feed) addressing() (span, step int32) {
	if d.windowed {
		return 0, 1
	}
	return int32(d.span), int32(d.form.rowWidth())
}

// fetch loads a tile with the examples of a set from the given one on. They come in the given
// order, which is indexed [example][lane], or in their own if that is nil.
func (d *feed) fetch(t *tile, set Set, from int, order []int32) {
	wanted := position{d.version, set, from, order != nil}
	switch {
	case d.windowed: // A tile may read its examples in the window, so it must not outlast that.
		d.slide(wanted, t.examples, order)
		t.gather(d.rows[(from-d.window.from)*d.form.rowWidth():], d.inOrder)
	case order == nil && t.holds == wanted && !t.forgets:
	case order != nil:
		t.gather(d.rows, order[from*d.lanes:cap(order)])
	default:
		for earlier := range set {
			from += d.sizes[earlier]
		}
		t.gather(d.rows[from*d.form.rowWidth():], d.inOrder)
	}
	t.holds = wanted
}

// slide moves the window, if it must, so that it holds n examples from the wanted one on.
func (d *feed) slide(wanted position, n int, order []int32) {
	held := d.window
	held.from = wanted.from
	if held == wanted && wanted.from > d.window.from && wanted.from+n <= d.window.from+windowRows {
		return
	}
	d.window = wanted
	n = min(windowRows, d.sizes[wanted.set]-wanted.from)
	if order != nil {
		n = min(n, len(order)/d.lanes-wanted.from)
	}
	for lane, p := range d.problems {
		if p != nil && order != nil {
			d.stager.stage(d.rows[lane*d.span:], p, wanted.set, wanted.from, n, order[lane:])
		} else if p != nil {
			d.stager.stage(d.rows[lane*d.span:], p, wanted.set, wanted.from, n, nil)
		}
	}
}
