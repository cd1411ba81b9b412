package experiment

import (
	"cmp"
	"context"
	"slices"

	"runexp/experiment/record"
	"runexp/internal/memory"
	"runexp/nn"
)

// A job is some runs to train, and what to do with each when it ends.
type job struct {
	task nn.Task
	done func(r *nn.Result, net func() *nn.Net) error
}

func (l *ledger) trainJobs(ctx context.Context, jobs []job, o nn.Options) error {
	if len(jobs) == 0 {
		return nil
	}
	tasks := make([]nn.Task, len(jobs))
	for i := range jobs {
		tasks[i] = jobs[i].task
	}
	o.Workers, o.Memory = l.options.Workers, memory.Allowed()
	o.Done = func(task int, r *nn.Result, net func() *nn.Net) error { return jobs[task].done(r, net) }
	return nn.Train(ctx, tasks, o)
}

// train trains the runs that are due and missing.
func (l *ledger) train(ctx context.Context) error {
	jobs, err := l.foregoneJobs()
	if err != nil {
		return err
	}
	for _, en := range l.entries {
		runs := l.missing(en)
		if en.left = len(runs); en.left == 0 {
			continue
		}
		jobs = append(jobs, job{l.task(en, runs, l.e.Traces), func(r *nn.Result, net func() *nn.Net) error {
			return l.finish(en, r, net)
		}})
	}
	// An empty shard leaves a file too, so that every shard has something to hand in.
	if l.found < l.wanted || !l.shard.whole() {
		if err := l.openJournal(); err != nil {
			return err
		}
	}
	return l.trainJobs(ctx, jobs, nn.Options{Share: l.startProgress(), Abreast: l.goesAbreast()})
}

// goesAbreast reports whether the designs should advance together, so that stopping early leaves a
// result. A short experiment is seldom stopped, and takes the order that ends soonest.
func (l *ledger) goesAbreast() bool {
	const longTime = 10e9 // nanoseconds of one core, if no run stops early
	if l.clock != nil {
		return true
	}
	most := 0.0
	for _, en := range l.entries {
		most += float64(len(en.due)) * leastTime(en, &l.e.Designs[en.designs[0]], &record.Run{Epochs: en.planned.Config.MaxEpochs})
	}
	return l.shard.whole() && len(l.entries) > 1 && most > longTime
}

// foregoneJobs trains the model for use of each design that has no rival on its data. Beside the
// runs, it keeps no core waiting.
func (l *ledger) foregoneJobs() (jobs []job, err error) {
	if l.searching() {
		return nil, nil
	}
	rivals := make([][]*entry, len(l.e.Data))
	for design, en := range l.byDesign {
		data := l.e.Designs[design].Data
		if en != nil && len(rivals[data]) < 2 && !slices.Contains(rivals[data], en) {
			rivals[data] = append(rivals[data], en)
		}
	}
	for _, entries := range rivals {
		if len(entries) != 1 || entries[0].forUse != nil || !l.shard.whole() {
			continue
		}
		more, err := l.memberJobs(entries[0])
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, more...)
	}
	return jobs, nil
}

func (l *ledger) task(en *entry, runs []int, traces int) nn.Task {
	return nn.Task{
		Config: en.planned.Config, Source: en.planned.Source, Seed: l.e.Seed, Runs: runs, Traces: traces,
		Examine: func(f *nn.Finished) any { return examine(en.planned, en.scorer, f) },
	}
}

// finish stores a run that has just been trained.
func (l *ledger) finish(en *entry, r *nn.Result, net func() *nn.Net) error {
	run, blocks := recordOf(en, r)
	if err := cmp.Or(l.save(en, &run, blocks), l.add(en, &run, blocks)); err != nil {
		return err
	}
	if l.shard.whole() {
		l.offerNet(en, r, net)
	}
	l.found++
	l.noteProgress(en, r)
	return nil
}

// recordOf returns a result as the files hold it. A diverged run has one count of epochs, and no figures.
func recordOf(en *entry, r *nn.Result) (record.Run, []*record.Blocks) {
	run := record.Run{Run: r.Run, Status: r.Status, Epochs: r.Epochs, BestEpoch: r.BestEpoch, Names: en.scorer.names, Trace: r.Trace}
	if r.Status == nn.Diverged {
		run.BestEpoch, run.Figures = r.Epochs, en.scorer.unknown()
		return run, nil
	}
	s := r.Examined.(*examined).scores
	run.Figures = s.figures
	return run, s.blocks
}
