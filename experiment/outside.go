package experiment

import (
	"context"

	"runexp/internal/fault"
	"runexp/internal/metric"
	"runexp/internal/outside"
	"runexp/nn"
)

// scoreOutside gives the designs with a file of predictions their runs, unless they have them.
func (l *ledger) scoreOutside(ctx context.Context) error {
	for i := range l.e.Designs {
		d, planned := &l.e.Designs[i], &l.plan.Designs[i]
		if !d.Outside || d.Results != nil {
			continue
		}
		sets := func(run int) [3][]int32 { return planned.Splitter.Sets(l.e.Seed, run) }
		given, err := outside.Read(ctx, planned.Predictions, planned.Data, l.e.Runs, sets)
		if err != nil {
			return err
		}
		main := l.e.Data[d.Data].Main()
		needs := metric.Named(main.Base).Needs
		if planned.Data.Schema.Classify() && needs != metric.Choices && !given.HasScores {
			return fault.Input("%s has no columns score_CLASS, and the main metric, %s, needs them; add them, or set metric: balanced_error or classification_error",
				planned.Predictions, main.Name)
		}
		if needs == metric.Probabilities && given.Negative > 0 {
			return fault.Input("%s:%d: a score is negative, but the main metric, %s, needs probabilities; give those in place of logits, or set metric: auc",
				planned.Predictions, given.Negative, main.Name)
		}
		l.scorerOf(i).scoreAll(d, main, l.e.Runs, func(run int) (*[3][]int32, answerer) {
			return new(sets(run)), func(set nn.Set, rows []int32, a *metric.Answers) bool { return given.Answer(run, set, rows, a) }
		})
	}
	return nil
}
