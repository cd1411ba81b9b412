package experiment

import (
	"runexp/experiment/record"
	"runexp/experiment/spec"
	"runexp/internal/data/coding"
	"runexp/internal/data/split"
	"runexp/internal/decision"
	"runexp/internal/metric"
	"runexp/nn"
)

// An examined is what a run leaves beside its weights.
type examined struct {
	scores *scores
	fitted fitted
}

// fitted is what a run has fitted to its rows, and the rows that test it.
type fitted struct {
	scaling  *coding.Scaling
	decision *coding.Decision
	test     []int32
}

// bytes is about the memory that f takes. It may be nil.
func (f *fitted) bytes() int {
	const perColumn, perInput = 128, 24
	if f == nil {
		return 0
	}
	return 4*len(f.test) + perColumn*len(f.scaling.Inputs) + perInput*f.scaling.Width()
}

// examine scores a net that has just been trained, on the worker that trained it.
func examine(d *spec.PlannedDesign, s *scorer, f *nn.Finished) *examined {
	drawn := f.Problem.Origin.(*split.Drawn)
	outputs := func(set nn.Set) []float64 {
		raw := f.Outputs(set, nil)
		values := make([]float64, len(raw))
		drawn.Scaling.Restore(raw, values)
		return values
	}
	var choice *coding.Decision
	if !d.Decision.Likeliest() {
		choice = fitDecision(d, drawn.Sets[nn.Training], func(set nn.Set) ([]int32, []float64) { return drawn.Sets[set], outputs(set) })
	}
	scored := s.score(f.Result.Run, &drawn.Sets, measured(d, s, f.Result), func(set nn.Set, _ []int32, a *metric.Answers) bool {
		a.Outputs = outputs(set)
		decide(a, choice)
		return true
	})
	return &examined{scored, fitted{drawn.Scaling, choice, drawn.Sets[nn.Test]}}
}

// measured returns the figures that the engine's meters have found, which spares a pass over the
// training rows, and most runs of a large experiment all further work. The meters know of no
// decision, and see quantities only as they are scaled, with wild held-out ones bounded.
func measured(d *spec.PlannedDesign, s *scorer, r *nn.Result) []float64 {
	figures, classify := s.unknown(), d.Data.Schema.Classify()
	for i, f := range s.figures {
		seesTargets := classify || f.set == nn.Training && !d.Coding.LogTargets
		switch {
		case f.metric.Name == record.RegressionError.Name && seesTargets:
			figures[i] = r.Regression[f.set]
		case f.metric.Name == record.ClassificationError.Name && d.Decision.Likeliest():
			figures[i] = r.Classification[f.set]
		}
	}
	return figures
}

// fitDecision fits a design's rule, for a net that learnt from some rows and gives scores for the rows of each set.
func fitDecision(d *spec.PlannedDesign, learnt []int32, scores func(nn.Set) ([]int32, []float64)) *coding.Decision {
	return d.Decision.Fit(decision.Evidence{
		Classes: len(d.Data.Schema.Classes), Class: d.Data.Rows.Class, Training: learnt,
		Validation: func() ([]int32, []float64) { return scores(nn.Validation) },
		Fallback:   func() ([]int32, []float64) { return scores(nn.Training) },
	})
}

// decide chooses each row's class from its scores. It does nothing in a regression task.
func decide(a *metric.Answers, choice *coding.Decision) {
	a.Predicted = make([]int32, len(a.Class))
	for row := range a.Predicted {
		a.Predicted[row] = int32(choice.Choose(a.Outputs[row*a.Width:][:a.Width]))
	}
}
