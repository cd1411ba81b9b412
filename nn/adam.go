package nn

import "runexp/internal/kernel"

// Adam is Kingma and Ba's method. Its weight decay is decoupled: before each step, w ← w − eta × weight_decay × w.
const Adam Optimizer = "adam"

var adam = method{
	name:       Adam,
	parameters: []string{"eta", "eta_decay", "schedule", "rates", "weight_decay", "batch", "epoch", "gates", "averaging"},
	tune:       func(c *Config) { c.Eta, c.Batch = 0.003, 32 },
	rule: &rule{
		arrays: 2,
		settings: func(c *Config) []float32 {
			return []float32{float32(c.Eta), 0, 0, float32(c.WeightDecay)}
		},
		steps: func(u *update) kernel.Program {
			eta, meanShare, squareShare, weightDecay := u.settings[0], u.settings[1], u.settings[2], u.settings[3]
			moments := kernel.Moments{Mean: u.arrays[0], Square: u.arrays[1], MeanShare: meanShare, SquareShare: squareShare}
			var factors *kernel.Factors
			if u.rates != nil || u.decays != nil {
				factors = &kernel.Factors{Rates: u.orOnes(u.rates), Decays: u.orOnes(u.decays), WeightDecay: weightDecay}
			}
			return kernel.Program{u.kernels.Adam(u.grid, u.weights, u.gradient, eta, moments, factors)}
		},
	},
}
