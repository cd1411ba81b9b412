package nn

import (
	"cmp"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"
)

// A reporter passes finished runs to [Options.Done], one at a time, until that fails.
type reporter struct {
	mutex sync.Mutex
	done  func(task int, r *Result, net func() *Net) error
	err   error
}

func (o *reporter) pass(f *form, ended []*run) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	var r *run
	net := func() *Net { return f.ensemble(r.final) }
	for _, r = range ended {
		isListening := o.err == nil && o.done != nil
		if isListening && r.final != nil {
			o.err = o.done(r.task, &r.result, net)
		}
	}
	return o.err
}

func (o *reporter) close() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.done = nil
}

// handOver is how long, in nanoseconds, a worker may keep runs to itself, before their start or after
// their end. Very short runs thus pass the locks in batches, and the workers do not wait for each other.
const handOver = 1e6

// A worker trains one pack after another.
type worker struct {
	queue    *queue
	reporter *reporter
	err      error
	turn     turn
	// ahead holds runs that wait for a lane, and ended those that wait for the reporter.
	ahead, ended []*run

	// When asked, the worker sets worked to the bits of a float64: the work of the runs that it has
	// finished, and of those under way.
	finished float64
	asked    atomic.Bool
	worked   atomic.Uint64

	// A worker writes to itself after every epoch, and must not take the next one's cache line with it.
	_ cpu.CacheLinePad
}

func (w *worker) work() error {
	for w.err == nil {
		g, lanes, runs := w.queue.claim()
		if g == nil {
			break
		}
		w.turn.begin()
		p := newPack(g, lanes, w.queue, &w.turn)
		for lane, r := range runs {
			if !p.halted() {
				p.enter(lane, r)
			}
		}
		unfinished := append(w.drive(p), w.ahead...)
		w.ahead = nil
		w.deliver(p)
		w.worked.Store(math.Float64bits(w.finished))
		p.close()
		w.turn.end()
		w.queue.release(g, lanes, p.crew.parts()-1, unfinished)
	}
	return w.err
}

// drive trains a pack and refills its lanes. It returns when the pack is empty, or with the
// unfinished runs when those would be better off in smaller packs, or should wait for others.
func (w *worker) drive(p *pack) (unfinished []*run) {
	g := p.group
	mostParts := g.mostParts(len(p.runs))
	// The pack takes at most about handOver for this many epochs.
	brief, since := int(handOver/g.work/float64(len(p.runs))), 0
	for active, idle := p.active, 0; p.active > 0 && w.err == nil && !p.halted(); {
		if len(w.ended) == 0 {
			since = p.clock
		}
		if lacking := mostParts - p.crew.parts(); lacking > 0 && w.queue.idle.Load() > 0 {
			w.borrow(p, lacking)
		}
		w.ended = p.epoch(w.ended)
		w.turn.offer()
		if len(w.ended) > 0 && p.clock-since > brief {
			w.deliver(p)
		}
		if p.active < active && w.queue.isAhead(g, p.runs, w.ahead) {
			return p.disband()
		}
		w.refill(p, active)
		w.err = cmp.Or(w.err, p.err)
		if w.asked.Load() {
			w.asked.Store(false)
			w.worked.Store(math.Float64bits(w.finished + g.work*(float64(len(w.ended))+p.partlyDone())))
		}
		nowIdle := int(w.queue.idle.Load())
		if p.active == active && nowIdle == idle {
			continue
		}
		active, idle = p.active, nowIdle
		if active > 0 && g.lanesFor(ceilDiv(active, 1+idle)) < len(p.runs) {
			return p.disband()
		}
	}
	return nil
}

// borrow enlarges a pack's crew by up to so many idle cores.
func (w *worker) borrow(p *pack, cores int) {
	lent := w.queue.lend(p.group, cores)
	if lent > 0 {
		p.hire(p.crew.parts() + lent)
	}
}

func (w *worker) deliver(p *pack) {
	w.err = cmp.Or(w.err, w.reporter.pass(p.group.form, w.ended))
	w.finished += p.group.work * float64(len(w.ended))
	clear(w.ended)
	w.ended = w.ended[:0]
}

// refill takes runs from the queue until the pack has so many, or the group has no more.
func (w *worker) refill(p *pack, active int) {
	for lane := 0; p.active < active && !p.halted(); lane++ {
		if p.runs[lane] != nil {
			continue
		}
		if len(w.ahead) == 0 {
			// As many runs as ended lately will be needed again soon.
			w.ahead = w.queue.next(p.group, 1+len(w.ended))
		}
		if len(w.ahead) == 0 {
			return
		}
		p.enter(lane, w.ahead[0])
		w.ahead[0], w.ahead = nil, w.ahead[1:]
	}
}
