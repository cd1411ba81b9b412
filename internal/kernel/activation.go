package kernel

import (
	"math"

	"runexp/internal/kernel/coef"
)

// Each function replaces weighted sums by outputs y. Its slope, written under it, multiplies
// delta by the function's derivative, which it finds from y. The rows of the grid are units.
// All but softmax treat every element alike, so they run straight through the gaps between rows.

func (s *Set) function(name string, g Grid, x []float32, f func(x float32) float32) Step {
	x = x[:g.size()]
	return s.bind(name, s.args(flat(x), g.all(x)), func() {
		for i := range x {
			x[i] = f(x[i])
		}
	})
}

func (s *Set) slope(name string, g Grid, delta, y []float32, f func(delta, y float32) float32) Step {
	delta = delta[:g.size()]
	return s.bind(name, s.args(flat(delta), g.all(delta), g.all(y)), func() {
		for i := range delta {
			delta[i] = f(delta[i], y[i])
		}
	})
}

// Tanh is e / (e + 2), where e = exp(2x) − 1.
func (s *Set) Tanh(g Grid, x []float32) Step {
	return s.function("tanh", g, x, func(x float32) float32 {
		r, p, scale := powerOfTwo(clamp(x, coef.ExpLimit/2.0), 2*math.Log2E)
		e := fma(r*p, scale, scale-1)
		return e / (e + 2)
	})
}

// TanhSlope is 1 − y².
func (s *Set) TanhSlope(g Grid, delta, y []float32) Step {
	return s.slope("tanhSlope", g, delta, y, func(delta, y float32) float32 { return delta * ((1 - y) * (1 + y)) })
}

func logistic(gain float32) func(float32) float32 {
	return func(x float32) float32 {
		r, p, scale := powerOfTwo(clamp(x, coef.ExpLimit/gain), -gain*math.Log2E)
		return 1 / fma(fma(r, p, 1), scale, 1)
	}
}

// Sigmoid is 1 / (1 + exp(−x)).
func (s *Set) Sigmoid(g Grid, x []float32) Step { return s.function("sigmoid", g, x, logistic(1)) }

// UnitTanh is (tanh x + 1) / 2, which equals the sigmoid of 2x. Its slope is twice the sigmoid's.
func (s *Set) UnitTanh(g Grid, x []float32) Step { return s.function("unitTanh", g, x, logistic(2)) }

// SigmoidSlope is y (1 − y).
func (s *Set) SigmoidSlope(g Grid, delta, y []float32) Step {
	return s.slope("sigmoidSlope", g, delta, y, func(delta, y float32) float32 { return delta * (y * (1 - y)) })
}

// ReLU is max(x, 0).
func (s *Set) ReLU(g Grid, x []float32) Step {
	return s.function("relu", g, x, func(x float32) float32 { return atLeast(x, 0) })
}

// ReLUSlope is 1 where y > 0, and otherwise 0.
func (s *Set) ReLUSlope(g Grid, delta, y []float32) Step {
	return s.slope("reluSlope", g, delta, y, func(delta, y float32) float32 {
		if y > 0 {
			return delta
		}
		return 0
	})
}

// Softsign is x / (1 + |x|).
func (s *Set) Softsign(g Grid, x []float32) Step {
	return s.function("softsign", g, x, func(x float32) float32 { return x / (abs(x) + 1) })
}

// SoftsignSlope is (1 − |y|)².
func (s *Set) SoftsignSlope(g Grid, delta, y []float32) Step {
	return s.slope("softsignSlope", g, delta, y, func(delta, y float32) float32 {
		rest := 1 - abs(y)
		return delta * (rest * rest)
	})
}

// Softmax is exp(x − top) / Σ exp(x − top) down each column, where top is the column's largest x.
func (s *Set) Softmax(g Grid, x []float32) Step {
	return s.bind("softmax", s.args(g, g.all(x)), func() {
		for column := range g.Width {
			top, sum := x[column], float32(0)
			for i := range g.down(column) {
				top = atLeast(top, x[i])
			}
			for i := range g.down(column) {
				r, p, scale := powerOfTwo(atLeast(x[i]-top, -coef.ExpLimit), math.Log2E)
				x[i] = float32(fma(r, p, 1) * scale)
				sum += x[i]
			}
			for i := range g.down(column) {
				x[i] *= 1 / sum
			}
		}
	})
}

// SoftmaxSlope multiplies each column by softmax's Jacobian: delta ← y (delta − Σ delta × y).
func (s *Set) SoftmaxSlope(g Grid, delta, y []float32) Step {
	return s.bind("softmaxSlope", s.args(g, g.all(delta), g.all(y)), func() {
		for column := range g.Width {
			var mean float32
			for i := range g.down(column) {
				mean = fma(delta[i], y[i], mean)
			}
			for i := range g.down(column) {
				delta[i] = (delta[i] - mean) * y[i]
			}
		}
	})
}
