package nn

import (
	"runexp/internal/kernel"
	"runexp/internal/random"
)

// RPROP is RPROP−: each weight moves against its gradient by a step of its own, which grows while
// the gradient keeps its sign and shrinks when that changes.
const RPROP Optimizer = "rprop"

// leastStep keeps a step from shrinking to 0, from which it could never grow again.
const leastStep = 1e-12

var rprop = method{
	name:       RPROP,
	parameters: []string{"eta", "batch", "epoch", "gates", "averaging"},
	tune:       func(c *Config) { c.Eta = 0.01 },
	rule: &rule{
		arrays: 2,
		draw:   func(c *Config, draws *random.Stream, steps []float32) { drawUniform(steps, draws, c.Eta/2, 2*c.Eta) },
		settings: func(c *Config) []float32 {
			return []float32{float32(c.Eta), float32(min(leastStep, c.Eta/2))}
		},
		steps: func(u *update) kernel.Program {
			step, direction, least := u.arrays[0], u.arrays[1], u.settings[1]
			return kernel.Program{u.kernels.RPROP(u.grid, u.weights, u.gradient, direction, step, least)}
		},
	},
}
