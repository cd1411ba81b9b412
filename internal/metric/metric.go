// Package metric scores a learner's answers. It is the one place that defines a metric: nets, the
// trivial predictor, outside models and predict all use these functions.
package metric

import (
	"math"
	"slices"
)

// Answers are a learner's answers for some rows, beside the right ones.
type Answers struct {
	// Width is the number of classes, or of targets.
	Width int
	// Outputs holds Width numbers for each row: the scores, or the values in the targets' units.
	// A classifier that gives no scores leaves it empty.
	Outputs []float64
	// OnlyRank says that the scores, like logits, are no shares of a probability.
	OnlyRank bool
	// Class and Predicted are each row's right and chosen class, in a classification task.
	Class, Predicted []int32
	// Positive is the class that is looked for where there are two: see [Rarer].
	Positive int
	// Targets holds Width numbers for each row, in a regression task.
	Targets []float64
}

// Rows returns the number of rows.
func (a *Answers) Rows() int { return max(len(a.Class), len(a.Targets)/a.Width) }

// Rarer returns the class with the fewest rows, or the last of those that tie.
func Rarer(counts []int) (class int) {
	for i, n := range counts {
		if n <= counts[class] {
			class = i
		}
	}
	return class
}

// A Need says what a metric is computed from.
type Need int

// The needs.
const (
	Choices       Need = iota // a chosen class for each row
	Scores                    // a score for each class
	Probabilities             // scores that are not negative
	Quantities                // a value for each target
	Outputs                   // scores or values
)

// A Metric is one way to score answers.
type Metric struct {
	// Name is used in specs and result files, and Label in reports.
	Name, Label string
	// Meaning says what the figure is, as a phrase.
	Meaning string
	Needs   Need
	// The figure lies between Best, which perfect answers get, and Worst.
	Best, Worst float64
	// Of returns the figure of at least one row, or NaN if it does not exist for them. It also adds to
	// terms, which has a 0 for each row, how each row moves the figure: were a row's weight to rise a
	// little, the figure would move as the mean of the terms does. Verdicts learn from that how much
	// other rows would change it.
	Of func(a *Answers, terms []float64) float64
}

var inf = math.Inf(1)

// All declares the metrics, in the order of the result files.
var All = []Metric{
	{"regression_error", "Regression error", "the mean squared error", Outputs, 0, inf, squaredError},
	{"classification_error", "Classification error", "the share of rows with the wrong class", Choices, 0, 1, errorRate},
	{"balanced_error", "Balanced error", "the share of a class's rows that are missed, averaged over the classes", Choices, 0, 1, balancedError},
	{"log_loss", "Log loss", "the mean of −ln(the right class's probability)", Probabilities, 0, inf, logLoss},
	{"auc", "AUC", "the chance that a row of a class scores higher for it than another row", Scores, 1, 0, overClasses(areaUnderROC)},
	{"average_precision", "Average precision", "the precision at which a class's rows are found, on average", Scores, 1, 0, overClasses(averagePrecision)},
	{"rmse", "RMSE", "the root of the mean squared error", Quantities, 0, inf, overTargets(rootMeanSquare)},
	{"mae", "MAE", "the mean absolute error", Quantities, 0, inf, overTargets(meanAbsolute)},
	{"r2", "R²", "the share of the target's variance that is explained", Quantities, 1, -inf, overTargets(explained)},
}

// Named returns the metric with a name, or nil.
func Named(name string) *Metric {
	i := slices.IndexFunc(All, func(m Metric) bool { return m.Name == name })
	if i < 0 {
		return nil
	}
	return &All[i]
}

// Suits reports whether the metric exists in a classification task, or else in a regression task.
func (m *Metric) Suits(classify bool) bool {
	return m.Needs == Outputs || classify == (m.Needs != Quantities)
}

// Score returns the figure of some answers, or NaN if it does not exist. It overwrites terms, which
// may be nil, as [Metric.Of] describes.
func (m *Metric) Score(a *Answers, terms []float64) float64 {
	hasOutputs := len(a.Outputs) > 0 && (!a.OnlyRank || m.Needs == Scores)
	lacksOutputs := m.Needs != Choices && !hasOutputs
	if a.Rows() == 0 || lacksOutputs || !m.Suits(len(a.Class) > 0) {
		return math.NaN()
	}
	if terms == nil {
		terms = make([]float64, a.Rows())
	}
	clear(terms)
	return m.Of(a, terms)
}

func mean(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum / float64(len(x))
}
