package nn

import "runexp/internal/kernel"

// SGD is gradient descent: v ← momentum × v − eta × (g + weight_decay × w), and then w ← w + v.
const SGD Optimizer = "sgd"

var sgd = method{
	name:       SGD,
	parameters: []string{"eta", "eta_decay", "schedule", "rates", "momentum", "weight_decay", "batch", "epoch", "gates", "averaging"},
	tune:       func(c *Config) { c.Eta, c.Batch = 0.01, 1 },
	rule: &rule{
		arrays:  1,
		isPlain: func(c *Config) bool { return c.Momentum == 0 && c.WeightDecay == 0 },
		settings: func(c *Config) []float32 {
			return []float32{float32(c.Eta), float32(c.Momentum), float32(c.WeightDecay)}
		},
		steps: func(u *update) (steps kernel.Program) {
			velocity, eta, momentum, weightDecay := u.arrays[0], u.settings[0], u.settings[1], u.settings[2]
			if u.rates != nil {
				all := kernel.Grid{Rows: 1, Width: len(u.gradient)}
				steps = append(steps, u.kernels.Scale(all, u.gradient, u.gradient, u.rates))
			}
			if u.decays != nil {
				steps = append(steps, u.kernels.Decay(u.grid, u.gradient, u.weights, u.decays, weightDecay))
			}
			return append(steps, u.kernels.SGD(u.grid, u.weights, u.gradient, velocity, eta, momentum))
		},
		stepOnOne: func(u *update, gradient kernel.Product, offset int) kernel.Step {
			return u.kernels.SGDOnOne(gradient, u.arrays[0][offset:], u.settings[0], u.settings[1])
		},
	},
}
