// Package nn trains many small feed-forward nets at once.
//
// [Train] gathers runs of one form into packs, with one run in each vector lane, or trains them one
// at a time where that is faster. A run's result depends on its [Config], its [Source], the seed
// and its number, and on nothing else: not on the pack, the workers or the CPU.
//
// The way through the code: queue.go and worker.go hand out runs; pack.go takes a pack through an
// epoch; descent.go and batch.go make the updates; tile.go holds forward, backward.go backward, and
// run.go the stopping rules.
package nn

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"runexp/internal/interrupt"
	"runexp/internal/kernel"
)

// Numerics is the version of the arithmetic. It changes whenever any run's result does.
const Numerics = 2

// Kernel names the kernel set in use, or says why RUNEXP_KERNEL cannot be followed.
func Kernel() (string, error) {
	k, err := kernel.Chosen()
	if err != nil {
		return "", err
	}
	return k.Name, nil
}

// A Task is some runs of one design.
type Task struct {
	Config Config
	Source Source
	Seed   uint64
	Runs   []int // the runs' numbers
	Traces int   // runs numbered below this are traced
	// Examine, if set, is called for each run that ends without diverging, on the worker that
	// trained it. So calls may overlap.
	Examine func(*Finished) any
}

// Options control [Train].
type Options struct {
	// Workers is the number of cores to use; 0 means all.
	Workers int
	// Memory is the most bytes that the whole process should take, or 0. Training keeps within that and
	// within GOMEMLIMIT, by training fewer nets at once. Without either it plans for 16 GB.
	Memory int64
	// Done receives each finished run, one call at a time, in no fixed order. It may keep r.Trace
	// but not r. Calling net, which is valid until Done returns, copies out the run's weights.
	Done func(task int, r *Result, net func() *Net) error
	// Share, if set, receives an estimate of the share of the work that is done, a few times a
	// second and from a goroutine of its own. Runs count by the size of their epochs, and one that
	// is under way counts as if it will reach its cap.
	Share func(float64)
	// Abreast trains the runs in about the order of their numbers, across all tasks, so that all
	// advance together. Otherwise the order is the one that ends soonest.
	Abreast bool
}

// Train trains every run of every task. When ctx ends it returns at once, and calls Done no more.
func Train(ctx context.Context, tasks []Task, o Options) error {
	k, err := kernel.Chosen()
	if err != nil {
		return err
	}
	if o.Workers <= 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	return train(ctx, newEngine(k, o), tasks, o)
}

func train(parent context.Context, e *engine, tasks []Task, o Options) error {
	nets := 0
	for i := range tasks {
		if err := tasks[i].Config.Check(tasks[i].Source.Shape()); err != nil {
			return err
		}
		nets += len(tasks[i].Runs) * tasks[i].Config.members()
	}
	workers, ctx := errgroup.WithContext(parent)
	q := newQueue(e, tasks, o.Workers, o.Abreast)
	total := q.work()
	var halt atomic.Bool
	e.halted, e.traced, e.rooms = halt.Load, new(atomic.Int64), new(rooms)
	defer context.AfterFunc(ctx, func() {
		halt.Store(true)
		q.close()
	})()

	out := &reporter{done: o.Done}
	shared := &cores{taken: make(chan struct{}, o.Workers)}
	team := make([]*worker, min(nets, 2*o.Workers-1))
	for i := range team {
		team[i] = &worker{queue: q, reporter: out, turn: turn{cores: shared}}
		workers.Go(team[i].work)
	}
	if o.Share != nil {
		var watcher sync.WaitGroup
		watcher.Go(func() { watchShare(ctx, team, total, o.Share) })
		defer watcher.Wait()
	}
	// A worker that is setting up a huge net takes seconds to notice the end of ctx, so it is not waited for.
	_, err := interrupt.Await(parent, func() (any, error) { return nil, workers.Wait() })
	out.close()
	return cmp.Or(err, parent.Err())
}

// watchShare reports the share of the total work that the team has done, until ctx ends.
func watchShare(ctx context.Context, team []*worker, total float64, report func(float64)) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		done := 0.0
		for _, w := range team {
			done += math.Float64frombits(w.worked.Load())
			w.asked.Store(true)
		}
		report(min(1, done/total))
	}
}
