package kernel

import (
	"unsafe"

	"runexp/internal/kernel/coef"
	"runexp/internal/pages"
)

// In these kernels w holds weights, and each column belongs to one run. Settings such as eta are
// per column. A gradient that is not finite always leaves a weight that is not.

// flush rounds a number near 0 to a multiple of 2⁻⁶².
func flush(x float32) float32 { return (float32(x) + coef.Tiny) - coef.Tiny }

// Decay adds rate × decays × w to dst. The rate is per column.
func (s *Set) Decay(g Grid, dst, w, decays, rate []float32) Step {
	return s.bind("decay", s.args(g, g.all(dst), g.all(w), g.all(decays), g.row(rate)), func() {
		g.each(func(run, i int) { dst[i] += flush(w[i] * decays[i] * rate[run]) })
	})
}

// Scale sets dst to x × factor. The factor is per column.
func (s *Set) Scale(g Grid, dst, x, factor []float32) Step {
	return s.bind("scale", s.args(g, g.all(dst), g.all(x), g.row(factor)), func() {
		g.each(func(column, i int) { dst[i] = flush(x[i] * factor[column]) })
	})
}

// ScaleBack takes the gradient of Scale's result back to its operands: it adds Σ x × gradient down
// each column to byFactor, and then multiplies the gradient by the factor.
func (s *Set) ScaleBack(g Grid, gradient, x, factor, byFactor []float32) Step {
	return s.bind("scaleBack", s.args(g, g.all(gradient), g.all(x), g.row(factor), g.row(byFactor)), func() {
		g.each(func(column, i int) {
			byFactor[column] = fma(x[i], gradient[i], byFactor[column])
			gradient[i] *= factor[column]
		})
	})
}

// Blend moves mean towards w by a share of the way. The share is per column.
func (s *Set) Blend(g Grid, mean, w, share []float32) Step {
	return s.bind("blend", s.args(g, g.all(mean), g.all(w), g.row(share)), func() {
		g.each(func(run, i int) { mean[i] += flush((w[i] - mean[i]) * share[run]) })
	})
}

// SGD sets velocity ← momentum × velocity − eta × gradient, and adds it to w.
func (s *Set) SGD(g Grid, w, gradient, velocity, eta, momentum []float32) Step {
	return s.bind("sgd", s.args(g, g.all(w), g.all(velocity), g.row(eta), g.row(momentum), g.all(gradient)), func() {
		g.each(func(run, i int) { stepDown(&w[i], &velocity[i], gradient[i], eta[run], momentum[run]) })
	})
}

func stepDown(w, velocity *float32, gradient, eta, momentum float32) {
	*velocity = fma(momentum, *velocity, fma(0-eta, gradient, coef.Tiny)) - coef.Tiny
	*w += *velocity
}

// SGDOnOne is [Set.SGD] for the gradient that a product with lanes and a K of 1 would give. That is never
// stored. The product's C holds the weights, and the velocity is laid out like it.
func (s *Set) SGDOnOne(p Product, velocity, eta, momentum []float32) Step {
	if p.K != 1 || p.CommonA {
		panic("kernel: the gradient is not that of one example in each lane")
	}
	g, size := Grid{Rows: p.N, Width: p.Lanes, Stride: p.C.Column}, (p.M-1)*p.C.Row+(p.N-1)*p.C.Column+p.Lanes
	a := s.args(g, first(p.C.Data, size), first(velocity, size), g.row(eta), g.row(momentum),
		first(p.B.Data, (p.N-1)*p.B.Column+p.Lanes), first(p.A.Data, (p.M-1)*p.A.Row+p.Lanes))
	a.count, a.aRow, a.bRow, a.cColumn = p.M, 4*p.A.Row, 4*p.B.Column, 4*p.C.Row
	return s.bind("sgdOnOne", a, func() {
		for i := range p.M {
			for j := range p.N {
				for run := range p.Lanes {
					at, gradient := i*p.C.Row+j*p.C.Column+run, float32(p.A.Data[i*p.A.Row+run]*p.B.Data[j*p.B.Column+run])
					stepDown(&p.C.Data[at], &velocity[at], gradient, eta[run], momentum[run])
				}
			}
		}
	})
}

// Moments are what Adam keeps. After t steps the per-column shares are 1 − β₁ᵗ and 1 − β₂ᵗ, which
// correct the mean and the mean square for having started at 0.
type Moments struct {
	Mean, Square           []float32
	MeanShare, SquareShare []float32
}

// Factors give each weight its own multiples of eta and of the weight decay, which is per column.
// The multiples must not change once they are bound.
type Factors struct{ Rates, Decays, WeightDecay []float32 }

// distinct returns a table with each distinct row of the rates beside that of the decays, and for each row of
// the grid the byte at which its own begins. A net has only a few, so they take no room in the caches.
func (f *Factors) distinct(g Grid) (table []float32, places []int32) {
	known, pair := map[string]int32{}, make([]float32, 2*g.Width)
	key := unsafe.Slice((*byte)(unsafe.Pointer(&pair[0])), 4*len(pair))
	for row := range g.Rows {
		copy(pair, f.Rates[row*g.Stride:][:g.Width])
		copy(pair[g.Width:], f.Decays[row*g.Stride:][:g.Width])
		place, isKnown := known[string(key)]
		if !isKnown {
			place, table = int32(4*len(table)), append(table, pair...)
			known[string(key)] = place
		}
		places = append(places, place)
	}
	return append(pages.Make[float32](len(table))[:0], table...), places
}

// Adam takes one step of Adam. With factors, it first shrinks each weight by eta × its decay.
func (s *Set) Adam(g Grid, w, gradient, eta []float32, m Moments, f *Factors) Step {
	name := "adam"
	a := s.args(g, g.all(w), g.all(gradient), g.all(m.Mean), g.all(m.Square), nil, g.row(eta), g.row(m.MeanShare), g.row(m.SquareShare))
	if f != nil {
		table, places := f.distinct(g)
		name, a.bRow = "adamWithFactors", 4*g.Width
		a.pointers[4], a.pointers[8], a.pointers[9] = g.row(table), g.row(f.WeightDecay), first(places, g.Rows)
	}
	return s.bind(name, a, func() {
		for run := range g.Width {
			m.MeanShare[run] = fma(coef.Beta1, m.MeanShare[run], 1-coef.Beta1)
			m.SquareShare[run] = fma(coef.Beta2, m.SquareShare[run], 1-coef.Beta2)
			root := sqrt(m.SquareShare[run])
			down, epsilon := (0-eta[run])*root/m.MeanShare[run], float32(root*coef.Epsilon)
			for i := range g.down(run) {
				m.Mean[i] = fma(coef.Beta1, m.Mean[i], fma(1-coef.Beta1, gradient[i], coef.Tiny)) - coef.Tiny
				m.Square[i] = fma(gradient[i]*(1-coef.Beta2), gradient[i], fma(coef.Beta2, m.Square[i], coef.LeastSquare))
				rate := down
				if f != nil {
					rate *= f.Rates[i]
					w[i] += flush(w[i] * f.Decays[i] * ((0 - eta[run]) * f.WeightDecay[run]))
				}
				w[i] = fma(rate, m.Mean[i]/(sqrt(m.Square[i])+epsilon), w[i])
			}
		}
	})
}

// RPROP takes one step of RPROP−. The direction, −1, 0 or 1, is that of the last move. No step
// falls below least, which is per column.
func (s *Set) RPROP(g Grid, w, gradient, direction, step, least []float32) Step {
	return s.bind("rprop", s.args(g, g.all(w), g.all(gradient), g.all(direction), g.all(step), g.row(least)), func() {
		g.each(func(run, i int) {
			now := bySign(gradient[i], 1, 0, -1)
			factor := bySign(now*direction[i], coef.Shrink, 1, coef.Grow)
			direction[i], step[i] = now, atLeast(atMost(step[i]*factor, coef.LargestStep), least[run])
			w[i] = fma(now, step[i], w[i]) + spoil(gradient[i])
		})
	})
}

func bySign(x, negative, otherwise, positive float32) float32 {
	switch {
	case x > 0:
		return positive
	case x < 0:
		return negative
	}
	return otherwise
}
