package nn

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// A queue hands runs to workers. Runs that are under way may come back to it, so that stragglers
// move to smaller packs and idle workers get a share.
type queue struct {
	tasks   []Task
	abreast bool

	mutex   sync.Mutex
	changed sync.Cond
	groups  []*group // those with waiting runs, the next first
	waiting int      // the nets in all groups
	cores   int
	lent    int // the cores that help a pack
	// packs counts those at work, singles those of one lane, and memory the bytes of all.
	packs, singles int
	memory         int64
	closed         bool
	// idle counts the cores that have nothing to do. Packs read it after every epoch.
	idle atomic.Int32
}

func newQueue(e *engine, tasks []Task, cores int, abreast bool) *queue {
	q := &queue{tasks: tasks, abreast: abreast, cores: cores}
	q.changed.L = &q.mutex
	byKind := map[kind]*group{}
	for i := range tasks {
		t := &tasks[i]
		for sizes, runs := range bySize(t) {
			k := kindOf(&t.Config, t.Source, sizes)
			g := byKind[k]
			if g == nil {
				g = newGroup(e, k, &t.Config, t.Source.Shape())
				byKind[k], q.groups = g, append(q.groups, g)
			}
			g.admit(&t.Config, len(runs))
			g.fresh, g.waiting = append(g.fresh, share{i, runs}), g.waiting+len(runs)*k.members
			q.waiting += len(runs) * k.members
		}
	}
	// Long runs go first, so that short ones fill the end.
	slices.SortStableFunc(q.groups, func(a, b *group) int { return cmp.Compare(b.work, a.work) })
	if abreast {
		q.lineUp()
	}
	return q
}

// work is a guess at the time that all waiting runs take, in the units of [group.work].
func (q *queue) work() (total float64) {
	for _, g := range q.groups {
		total += g.work * float64(g.waiting)
	}
	return total
}

// bySize sorts a task's runs by the room that their sets get. Runs that nearly fill the largest sets,
// as folds do, get those, so that they share packs.
func bySize(t *Task) map[[3]int][]int {
	largest := t.Source.Shape().Rows
	total := func(rows [3]int) int { return rows[Training] + rows[Validation] + rows[Test] }
	room := func(run int) [3]int {
		rows := t.Source.Rows(run)
		if 8*rows[Training] > 7*largest[Training] && 8*total(rows) > 7*total(largest) {
			return largest
		}
		return rows
	}
	sorted := map[[3]int][]int{}
	for rest := t.Runs; len(rest) > 0; {
		sizes, n := room(rest[0]), 1
		for n < len(rest) && room(rest[n]) == sizes {
			n++
		}
		if sorted[sizes] == nil {
			sorted[sizes] = rest[:n:n]
		} else {
			sorted[sizes] = append(sorted[sizes], rest[:n]...)
		}
		rest = rest[n:]
	}
	return sorted
}

// claim waits for work, and returns a group, the size of a pack for it and that pack's first runs.
// The group is nil once all work is done.
func (q *queue) claim() (g *group, lanes int, runs []*run) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for !q.mayStart() {
		if q.closed || q.waiting == 0 && q.packs == 0 {
			return nil, 0, nil
		}
		q.changed.Wait()
	}
	g = q.groups[0]
	lanes, share := q.nextPack()
	for range min(lanes, share) {
		runs = append(runs, q.pop(g))
	}
	q.count(g, lanes, 1)
	return g, lanes, runs
}

func (q *queue) freeCores() int { return q.cores - q.packs - q.lent }

// nextPack returns the size of the next pack, and its share of the first group's runs.
func (q *queue) nextPack() (lanes, share int) {
	g := q.groups[0]
	// Leave a share to each free core that no other group needs. Workers with one lane will come
	// back for more, so the last few runs are shared with them too.
	sharers := max(1, q.freeCores()-(len(q.groups)-1))
	share = ceilDiv(g.waiting, sharers)
	lanes = g.lanesFor(share)
	if g.waiting < lanes && g.lanesFor(ceilDiv(g.waiting+g.singles, sharers+g.singles)) == 1 {
		lanes = 1
	}
	return lanes, share
}

// mayStart reports whether there is work, memory and a core for one more pack.
func (q *queue) mayStart() bool {
	if q.closed || q.waiting == 0 || q.freeCores() <= 0 && !q.takesTurns() {
		return false
	}
	g := q.groups[0]
	lanes, _ := q.nextPack()
	return q.packs == 0 || q.memory+g.packBytes(lanes) <= g.engine.memory
}

// takesTurns reports whether the last runs should start now, and share the cores with those under way.
// Otherwise some cores would be idle while they train.
func (q *queue) takesTurns() bool {
	g := q.groups[0]
	areLong := g.work*float64(g.epochs) > float64(2*turnLength)
	areLast := q.waiting+q.packs < 2*q.cores
	areSingle := q.singles == q.packs && q.lent == 0
	return areLong && areLast && areSingle && !q.abreast && q.cores <= g.engine.cpus
}

// count notes that a pack of a group has begun or, with a change of −1, ended.
func (q *queue) count(g *group, lanes, change int) {
	q.packs += change
	q.memory += int64(change) * g.packBytes(lanes)
	if lanes == 1 {
		g.singles += change
		q.singles += change
	}
	q.announce(g)
}

// announce tells all workers what follows from a change to a group.
func (q *queue) announce(g *group) {
	q.keepInLine(g)
	idle := 0
	if !q.mayStart() {
		idle = max(0, q.freeCores())
	}
	q.idle.Store(int32(idle))
	q.changed.Broadcast()
}

// next returns up to n more runs of a group: fewer as the group runs low, so that all workers end together.
func (q *queue) next(g *group, n int) (runs []*run) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for range min(n, ceilDiv(g.waiting, 4*mostLanes*q.cores)) {
		runs = append(runs, q.pop(g))
	}
	if len(runs) > 0 && (g.waiting == 0 || q.waiting < q.cores) {
		q.announce(g)
	} else {
		q.keepInLine(g)
	}
	return runs
}

func (q *queue) pop(g *group) *run {
	g.waiting--
	q.waiting--
	if g.waiting == 0 {
		i := slices.Index(q.groups, g)
		copy(q.groups[1:], q.groups[:i])
		q.groups[0], q.groups = nil, q.groups[1:]
	}
	if last := len(g.resting) - 1; last >= 0 {
		r := g.resting[last]
		g.resting[last], g.resting = nil, g.resting[:last]
		return r
	}
	if len(g.members) > 0 {
		r := g.members[0]
		g.members = g.members[1:]
		if len(g.members) == 0 {
			g.members = nil
		}
		return r
	}
	s := &g.fresh[0]
	t, number := &q.tasks[s.task], s.runs[0]
	r := &run{result: Result{Run: number}, task: s.task, config: &t.Config, seed: t.Seed, examine: t.Examine, traced: number < t.Traces}
	s.runs = s.runs[1:]
	if len(s.runs) == 0 {
		g.fresh = g.fresh[1:]
	}
	if g.kind.members > 1 {
		g.members = newEnsemble(r, t.Source)[1:]
	}
	return r
}

// lend gives a pack of a group up to so many idle cores, but leaves the other packs their share.
func (q *queue) lend(g *group, most int) int {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	cores := min(most, ceilDiv(int(q.idle.Load()), q.packs))
	q.lent += cores
	q.announce(g)
	return cores
}

// takeBack ends a loan of cores.
func (q *queue) takeBack(g *group, cores int) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.lent -= cores
	q.announce(g)
}

// release ends a worker's claim, and takes back the cores that it borrowed and the runs that it did not finish.
func (q *queue) release(g *group, lanes, borrowed int, unfinished []*run) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(unfinished) > 0 && g.waiting == 0 {
		q.groups = slices.Insert(q.groups, 0, g)
	}
	g.resting, g.waiting = append(g.resting, unfinished...), g.waiting+len(unfinished)
	q.waiting, q.lent = q.waiting+len(unfinished), q.lent-borrowed
	q.count(g, lanes, -1)
}

// close sends all waiting workers home.
func (q *queue) close() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.closed = true
	q.changed.Broadcast()
}
