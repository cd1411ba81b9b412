package kernel

// In these kernels y holds outputs and t targets, with a row for each unit.

// Difference sets dst to (y − t) × (factor × share). The share is per column.
func (s *Set) Difference(g Grid, dst, y, t, share []float32, factor float32) Step {
	a := s.args(g, g.all(dst), g.all(y), g.all(t), g.row(share))
	a.scalars[0] = factor
	return s.bind("difference", a, func() {
		g.each(func(column, i int) { dst[i] = (y[i] - t[i]) * (factor * share[column]) })
	})
}

// loss sets dst, which is per column, to a sum of terms down each column.
func (s *Set) loss(name string, g Grid, dst, y, t []float32, addTerm func(sum, y, t float32) float32) Step {
	return s.bind(name, s.args(g, g.row(dst), g.all(y), g.all(t)), func() {
		clear(dst[:g.Width])
		g.each(func(column, i int) { dst[column] = addTerm(dst[column], y[i], t[i]) })
	})
}

// SquaredError sets dst to Σ (y − t)² down each column.
func (s *Set) SquaredError(g Grid, dst, y, t []float32) Step {
	return s.loss("squaredError", g, dst, y, t, func(sum, y, t float32) float32 { return fma(y-t, y-t, sum) })
}

// LogLikelihood sets dst to Σ t log₂ y down each column.
func (s *Set) LogLikelihood(g Grid, dst, y, t []float32) Step {
	return s.loss("logLikelihood", g, dst, y, t, func(sum, y, t float32) float32 { return fma(t, log2(y), sum) })
}

// BinaryLogLikelihood sets dst to Σ (t log₂ y + (1 − t) log₂(1 − y)) down each column.
func (s *Set) BinaryLogLikelihood(g Grid, dst, y, t []float32) Step {
	return s.loss("binaryLogLikelihood", g, dst, y, t, func(sum, y, t float32) float32 {
		return fma(1-t, log2(1-y), fma(t, log2(y), sum))
	})
}

// Hits sets dst to the target of each column's first largest output: 1 for the right class, else 0.
func (s *Set) Hits(g Grid, dst, y, t []float32) Step {
	return s.bind("hits", s.args(g, g.row(dst), g.all(y), g.all(t)), func() {
		for column := range g.Width {
			top := column
			for i := range g.down(column) {
				if y[i] > y[top] {
					top = i
				}
			}
			dst[column] = t[top]
		}
	})
}

// Sum adds the rows of x, one after another, to dst, which is per column. The rows may overlap.
func (s *Set) Sum(g Grid, dst, x []float32) Step {
	return s.bind("sum", s.args(g, g.row(dst), g.all(x)), func() {
		g.each(func(column, i int) { dst[column] += x[i] })
	})
}

// NonFinite sets dst, which is per column, to 0 where a column of x is finite, and otherwise to NaN.
func (s *Set) NonFinite(g Grid, dst, x []float32) Step {
	return s.bind("nonFinite", s.args(g, g.row(dst), g.all(x)), func() {
		clear(dst[:g.Width])
		g.each(func(column, i int) { dst[column] += spoil(x[i]) })
	})
}
