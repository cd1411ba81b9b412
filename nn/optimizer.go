package nn

import (
	"slices"

	"runexp/internal/kernel"
	"runexp/internal/random"
)

// An Optimizer is a training method.
type Optimizer string

// methods lists the optimizers. Each has a file of its own.
var methods = []*method{&sgd, &adam, &rprop, &pso, &ga}

// A method defines an optimizer. It has either a rule, if it follows the gradient, or a population.
type method struct {
	name Optimizer
	// parameters are those that it uses, of the ones that not every optimizer does.
	parameters []string
	// tune sets its defaults.
	tune       func(*Config)
	rule       *rule
	population func(s *search) (generation func())
}

// A rule turns a gradient into new weights. It sees flat arrays, and knows nothing of layers.
type rule struct {
	// arrays is the number of arrays like the weights that it keeps.
	arrays int
	// settings returns a run's first ones, starting with eta.
	settings func(c *Config) []float32
	// draw, if set, fills the first array for a new run. All else starts at zero.
	draw func(c *Config, draws *random.Stream, list []float32)
	// steps returns the steps of one update.
	steps func(u *update) kernel.Program
	// isPlain, if set, reports whether the settings reduce the rule to w ← w − eta × g. On single
	// examples the gradient then goes straight into the weights, which saves most of an update's time.
	isPlain func(c *Config) bool
	// stepOnOne, if set, updates one layer of a pack from the two factors of one example's gradient, without
	// rates or decays. The product's C is that layer's weights, which begin at the given float.
	stepOnOne func(u *update, gradient kernel.Product, offset int) kernel.Step
}

// An update is what a rule works on. A setting has a number for each lane.
type update struct {
	kernels           *kernel.Set
	grid              kernel.Grid
	weights, gradient []float32
	arrays, settings  [][]float32
	// rates and decays are each weight's multiples of eta and of the weight decay. The rates are nil
	// where they are equal, and the decays where no run has weight decay.
	rates, decays []float32
}

// stretch returns the update of the floats [from, to) of one lane. The first stretch has the update's
// own settings, and each other one has room for a copy.
func (u *update) stretch(from, to int) update {
	cut := func(array []float32) []float32 {
		if array == nil {
			return nil
		}
		return array[from:to]
	}
	part := update{kernels: u.kernels, grid: u.grid, weights: cut(u.weights), gradient: cut(u.gradient), rates: cut(u.rates), decays: cut(u.decays)}
	part.grid.Rows = (to - from) / u.grid.Width
	for _, array := range u.arrays {
		part.arrays = append(part.arrays, cut(array))
	}
	for _, row := range u.settings {
		if from > 0 {
			row = aligned(len(row))
		}
		part.settings = append(part.settings, row)
	}
	return part
}

// orOnes returns an array of factors, or ones in place of nil.
func (u *update) orOnes(factors []float32) []float32 {
	if factors == nil {
		factors = aligned(len(u.weights))
		fill(factors, 1)
	}
	return factors
}

// Optimizers lists the training methods.
func Optimizers() []Optimizer {
	names := make([]Optimizer, len(methods))
	for i, m := range methods {
		names[i] = m.name
	}
	return names
}

// Uses reports whether one of eta, eta_decay, schedule, rates, momentum, weight_decay, batch,
// population, epoch, gates and averaging has an effect on the optimizer.
func (o Optimizer) Uses(parameter string) bool {
	m := o.method()
	return m != nil && slices.Contains(m.parameters, parameter)
}

func (o Optimizer) method() *method {
	for _, m := range methods {
		if m.name == o {
			return m
		}
	}
	return nil
}
