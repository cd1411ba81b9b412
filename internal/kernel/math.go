package kernel

import (
	"math"

	"runexp/internal/kernel/coef"
)

// fma returns a × b + c, rounded once.
//
// The product is exact in float64, but rounding the sum first to float64 and then to float32 can
// go wrong where the first result lies halfway between two float32s. There, and among the
// denormals, whose halfway points lie elsewhere, the sum is rounded to odd instead.
func fma(a, b, c float32) float32 {
	product := float64(float64(a) * float64(b))
	sum := product + float64(c)
	bits := math.Float64bits(sum)
	if bits&(1<<29-1) == 1<<28 || math.Abs(sum) < 0x1p-126 {
		part := sum - product
		lost := (product - (sum - part)) + (float64(c) - part)
		if lost != 0 && bits&1 == 0 {
			sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
		}
	}
	return float32(sum)
}

// atLeast and atMost keep a NaN in x, and ignore one in the bound.
func atLeast[T float32 | float64](x, low T) T {
	if low > x {
		return low
	}
	return x
}

func atMost[T float32 | float64](x, high T) T {
	if high < x {
		return high
	}
	return x
}

func clamp(x, limit float32) float32 { return atMost(atLeast(x, -limit), limit) }

func abs(x float32) float32  { return math.Float32frombits(math.Float32bits(x) & math.MaxInt32) }
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// spoil is 0 for a finite x, and otherwise NaN.
func spoil(x float32) float32 { return x - x } //nolint:gocritic,staticcheck // The operands are meant to be equal.

// powerOfTwo returns r, p and s such that 2^(x × factor) = s × (1 + r × p), where s is a power of
// two and |r| ≤ ½. It is the one exponential. Leaving the 1 apart keeps tanh accurate near 0.
func powerOfTwo(x, factor float32) (r, p, s float32) {
	t := fma(x, factor, coef.Round)
	r = fma(x, factor, coef.Round-t)
	p = fma(fma(fma(fma(coef.Exp4, r, coef.Exp3), r, coef.Exp2), r, coef.Exp1), r, coef.Exp0)
	return r, p, math.Float32frombits(math.Float32bits(t) << 23)
}

// log2 splits x into 2^exponent × m, and sums a series for log₂ m.
func log2(x float32) float32 {
	x = atLeast(x, coef.LeastLikely)
	exponent := int32(math.Float32bits(x)-coef.RootHalfBits) >> 23
	m := math.Float32frombits(math.Float32bits(x) - uint32(exponent)<<23)
	s := (m - 1) / (m + 1)
	ss := s * s
	p := fma(fma(fma(coef.Log7, ss, coef.Log5), ss, coef.Log3), ss, coef.Log1)
	return fma(s, p, float32(exponent)+spoil(x))
}
