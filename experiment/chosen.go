package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"runexp/experiment/model"
	"runexp/experiment/record"
	"runexp/internal/interrupt"
	"runexp/internal/plural"
	"runexp/nn"
)

// A chosen design's predictions and importances come from the nets of its first runs: at most
// mostShown, and no more than can be trained again in about shownTime nanoseconds of one core.
const (
	mostShown = 30
	shownTime = 300e9
)

// shownRuns bounds the numbers of those runs. Where all runs test on the same rows, the model itself serves.
func (l *ledger) shownRuns(en *entry) int {
	d := &l.e.Designs[en.designs[0]]
	switch {
	case !d.Has(nn.Test) || d.Split.Kind == record.Fixed:
		return 0
	case d.Split.Kind == record.Folds:
		return d.Split.Folds // They test every row once.
	}
	return mostShown
}

// shown lists those runs.
func (l *ledger) shown(en *entry) (runs []int) {
	spent, d := 0.0, &l.e.Designs[en.designs[0]]
	for i := range d.Results {
		r := &d.Results[i]
		if r.Run >= l.shownRuns(en) || spent > shownTime {
			break
		}
		isLost := l.isLate() && l.nets.kept[en][r.Run] == nil && l.nets.journalled[netID{en.key, r.Run}] == nil
		if r.Status != nn.Diverged && !isLost {
			runs, spent = append(runs, r.Run), spent+leastTime(en, d, r)
		}
	}
	return runs
}

// leastTime is a low guess at the nanoseconds that a run took. It is the same on every machine.
func leastTime(en *entry, d *record.Design, r *record.Run) float64 {
	const productsPerNanosecond = 60
	rows := d.Split.Rows[nn.Training]
	if c := &en.planned.Config; c.Epoch == nn.Sample {
		rows = min(rows, c.Batch)
	}
	return float64(float64(r.Epochs*rows) * (1 + float64(3*d.Weights)/productsPerNanosecond))
}

// chooseModels gives each data set of the finished experiment its model.
func (l *ledger) chooseModels(ctx context.Context) error {
	var winners []*entry
	for data := range l.e.Data {
		design, ok := l.e.Choose(data)
		if !ok {
			continue
		}
		l.e.Data[data].Chosen = &record.Chosen{Design: design}
		if !slices.Contains(winners, l.byDesign[design]) {
			winners = append(winners, l.byDesign[design])
		}
	}
	if err := l.fetchInTime(ctx, winners); err != nil {
		return err
	}
	// The second pass fetches a run in place of a model for use whose members all diverged.
	if err := l.fetchNets(ctx, winners); err != nil {
		return err
	}
	for data := range l.e.Data {
		if chosen := l.e.Data[data].Chosen; chosen != nil {
			if err := l.describe(ctx, chosen); err != nil {
				return fmt.Errorf("the model of design %q: %w", l.e.Designs[chosen.Design].Name, err)
			}
		}
	}
	return nil
}

// fetchNets puts the nets that some winners need in the journal. It trains their models for use, and
// repeats the runs whose nets were not kept.
func (l *ledger) fetchNets(ctx context.Context, winners []*entry) error {
	var jobs []job
	repeated := 0
	for _, en := range winners {
		memberJobs, err := l.memberJobs(en)
		if err != nil {
			return err
		}
		runs := l.shown(en)
		if memberJobs == nil && l.survivors(en) == nil {
			runs = append(runs, l.e.BestRun(en.designs[0]))
		}
		lost, err := l.saveKept(en, runs)
		if err != nil {
			return err
		}
		jobs, repeated = append(jobs, memberJobs...), repeated+len(lost)
		if lost != nil {
			jobs = append(jobs, l.repeat(en, lost))
		}
	}
	if repeated > 0 {
		l.options.notef("repeating %s of the chosen design, for their weights", plural.Count(repeated, "run"))
	}
	return l.trainJobs(ctx, jobs, nn.Options{})
}

// saveKept puts the nets of some runs in the journal, and returns those of the runs whose nets are lost.
func (l *ledger) saveKept(en *entry, runs []int) (lost []int, err error) {
	slices.Sort(runs)
	for _, run := range slices.Compact(runs) {
		id, kept := netID{en.key, run}, l.nets.kept[en][run]
		switch {
		case l.nets.journalled[id] != nil:
		case kept == nil:
			lost = append(lost, run)
		default:
			err = cmp.Or(err, l.saveNet(id, kept.weights))
		}
	}
	return lost, err
}

func (l *ledger) repeat(en *entry, runs []int) job {
	return job{l.task(en, runs, 0), func(r *nn.Result, net func() *nn.Net) error {
		again, _ := recordOf(en, r)
		first := l.e.Designs[en.designs[0]].Result(r.Run)
		if again.Status != first.Status || again.Epochs != first.Epochs || slices.CompareFunc(again.Figures, first.Figures, cmp.Compare) != 0 {
			return fmt.Errorf("run %d of design %q came out differently when it was repeated, so the journal cannot be trusted; run the spec with --fresh",
				r.Run, l.e.Designs[en.designs[0]].Name)
		}
		return l.saveNet(netID{en.key, r.Run}, weightsOf(net()))
	}}
}

// runModel returns the model that one run is, with its test rows.
func (l *ledger) runModel(en *entry, run int) (heldOut, error) {
	d := en.planned
	net := l.nets.journalled[netID{en.key, run}].net(&d.Config, d.Source.Shape())
	kept := l.nets.kept[l.byKey[en.key]][run]
	if kept != nil && kept.fitted != nil {
		m, err := model.New(d.Data.Schema, kept.fitted.scaling, net)
		if err == nil {
			m, err = m.WithDecision(kept.fitted.decision)
		}
		return heldOut{m, kept.fitted.test}, err
	}
	sets, scaling := d.Source.Draw(l.e.Seed, run)
	m, err := model.New(d.Data.Schema, scaling, net)
	if err != nil {
		return heldOut{}, err
	}
	m, err = m.WithDecision(fitDecision(d, sets[nn.Training], func(set nn.Set) ([]int32, []float64) {
		return sets[set], predictRows(m, d.Data, sets[set])
	}))
	return heldOut{m, sets[nn.Test]}, err
}

// modelOf returns a chosen design's model, and notes in chosen how it was made.
func (l *ledger) modelOf(en *entry, chosen *record.Chosen) (*model.Model, error) {
	if l.survivors(en) != nil {
		return l.join(en.forUse, chosen)
	}
	chosen.Run = l.e.BestRun(chosen.Design)
	run, err := l.runModel(en, chosen.Run)
	return run.model, err
}

// describe fills in the chosen design's model, predictions and importances.
func (l *ledger) describe(ctx context.Context, chosen *record.Chosen) error {
	// Designs that train alike can differ in the names of their columns and classes.
	own := *l.byDesign[chosen.Design]
	own.planned = &l.plan.Designs[chosen.Design]
	if own.forUse != nil {
		own.forUse = &forUse{&own, own.forUse.source, nil}
	}
	en := &own
	m, err := l.modelOf(en, chosen)
	if err != nil {
		return err
	}
	if choice := m.Decision(); choice != nil && choice.Cutoff != nil {
		chosen.Cutoff = &choice.Cutoff.At
	}
	nets, err := l.heldOut(en, m)
	if err != nil {
		return err
	}
	_, err = interrupt.Await(ctx, func() (any, error) {
		var parts errgroup.Group
		parts.Go(func() (err error) {
			chosen.Model, err = m.JSON()
			return err
		})
		parts.Go(func() error {
			chosen.Predictions = predictions(en.planned.Data, nets, l.options.workers())
			return nil
		})
		chosen.Importance = l.importance(en, chosen.Design, nets)
		return nil, parts.Wait()
	})
	return err
}

// heldOut returns nets of a chosen design, each with rows that it neither trained nor stopped on.
func (l *ledger) heldOut(en *entry, m *model.Model) ([]heldOut, error) {
	if d := &l.e.Designs[en.designs[0]]; d.Has(nn.Test) && d.Split.Kind == record.Fixed {
		return []heldOut{{m, en.planned.Splitter.Sets(l.e.Seed, 0)[nn.Test]}}, nil
	}
	runs := l.shown(en)
	nets := make([]heldOut, len(runs))
	workers := l.options.workers()
	for i, run := range runs {
		workers.Go(func() (err error) {
			nets[i], err = l.runModel(en, run)
			return err
		})
	}
	return nets, workers.Wait()
}
