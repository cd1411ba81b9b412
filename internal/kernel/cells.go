package kernel

import (
	"math"
	"unsafe"
)

// These kernels work on a block of a table, whose cells are float64, and NaN where they are missing.
// Their grids count float64s, and have no gaps.

// A BlockStep is a kernel bound to its operands, which works on so many of their first rows.
type BlockStep func(rows int)

// Doubles is the number of float64s in a vector.
func (s *Set) Doubles() int { return max(1, s.Width/2) }

// blockArgs returns the arguments for a grid of float64s, with some operands that fill it and some that are per column.
func (s *Set) blockArgs(g Grid, whole [][]float64, perColumn ...[]float64) *args {
	var operands []unsafe.Pointer
	for _, x := range whole {
		operands = append(operands, first(x, g.size()))
	}
	for _, x := range perColumn {
		operands = append(operands, first(x, g.Width))
	}
	return s.args(Grid{Rows: g.Rows, Width: 2 * g.Width, Stride: 2 * g.Stride}, operands...)
}

// bindBlock is like bind. It checks each call's rows against those of a.
func (s *Set) bindBlock(name string, a *args, twin func(rows int)) BlockStep {
	most, step := a.rows, s.bind(name, a, func() { twin(a.rows) })
	return func(rows int) {
		if rows < 1 || rows > most {
			panic("kernel: the block has no such rows")
		}
		a.rows = rows
		step()
	}
}

// Tallies sum up each column of a table. A number x enters the sums as d = x × Zoom − Origin.
type Tallies struct {
	Zoom, Origin []float64
	Sum, Squares []float64 // Σd and Σd²
	Low, High    []float64
	// NotBinary has the bits of every x² − x, which is 0 only for 0 and 1.
	NotBinary []float64
	Missing   []float64
}

// Tally adds rows of finite or missing cells to t, one after another.
func (s *Set) Tally(g Grid, cells []float64, t Tallies) BlockStep {
	a := s.blockArgs(g, [][]float64{cells}, t.Zoom, t.Origin, t.Sum, t.Squares, t.Low, t.High, t.NotBinary, t.Missing)
	return s.bindBlock("tally", a, func(rows int) {
		for i, x := range cells[:rows*g.Stride] {
			column, d := i%g.Stride, 0.0
			if math.IsNaN(x) {
				t.Missing[column]++
			} else {
				d = float64(x*t.Zoom[column]) - t.Origin[column]
				t.NotBinary[column] = math.Float64frombits(math.Float64bits(t.NotBinary[column]) | math.Float64bits(float64(x*x)-x))
			}
			t.Sum[column] += d
			t.Squares[column] += float64(d * d)
			t.Low[column], t.High[column] = atMost(t.Low[column], x), atLeast(t.High[column], x)
		}
	})
}

// Scales say, for each column, how its cells are standardised.
type Scales struct{ Mean, Wild, Center, Factor, Largest []float64 }

// Standardize sets dst to (x − Center) × Factor, kept within ±Largest. A cell that is missing, or further
// than Wild from the Mean, counts as the Mean.
func (s *Set) Standardize(g Grid, dst, cells []float64, c Scales) BlockStep {
	a := s.blockArgs(g, [][]float64{dst, cells}, c.Mean, c.Wild, c.Center, c.Factor, c.Largest)
	return s.bindBlock("standardize", a, func(rows int) {
		for i, x := range cells[:rows*g.Stride] {
			column := i % g.Stride
			if math.IsNaN(x) || math.Abs(x-c.Mean[column]) > c.Wild[column] {
				x = c.Mean[column]
			}
			dst[i] = atMost(atLeast(float64((x-c.Center[column])*c.Factor[column]), 0-c.Largest[column]), c.Largest[column])
		}
	})
}

// Narrow rounds each z to float32. With a soft bound b above 0, it takes z / √(1 + z²/b²).
func (s *Set) Narrow(g Grid, dst []float32, z []float64, softBound float64) BlockStep {
	name, square := "narrow", softBound*softBound
	if softBound > 0 {
		name = "narrowSoftly"
	}
	a := s.args(Grid{Rows: 1, Width: 2 * g.Width}, first(dst, g.size()), first(z, g.size()))
	a.scalars = *(*[2]float32)(unsafe.Pointer(&square))
	step := s.bind(name, a, func() {
		for i, x := range z[:a.width/2] {
			if softBound > 0 {
				x /= math.Sqrt(1 + x*x/square)
			}
			dst[i] = float32(x)
		}
	})
	return func(rows int) {
		a.width = 2 * len(z[:rows*g.Stride:g.size()])
		step()
	}
}

// Ramps are functions that rise from 0 at From to 1 a Span further, less their Mean. They come in
// whole vectors, and Places has an entry for each vector.
type Ramps struct {
	From, Span, Mean []float64
	Places           []RampPlace
}

// A RampPlace says which column of z a vector of ramps reads, and where in a row of dst its values begin.
// Where two vectors' values overlap, the later one's stay.
type RampPlace struct{ Column, Start int32 }

// Ramp writes the ramps' values for each row of z to a row of dst. Those are stride apart.
func (s *Set) Ramp(g Grid, dst []float32, stride int, z []float64, r Ramps) BlockStep {
	n := s.Doubles()
	for _, p := range r.Places {
		_, _ = z[:g.Width][p.Column], dst[:stride][int(p.Start)+n-1]
	}
	all := n * len(r.Places)
	a := &args{width: len(r.Places), rows: g.Rows, stride: 8 * g.Stride, bRow: 4 * stride}
	copy(a.pointers[:], []unsafe.Pointer{first(dst, g.Rows*stride), first(z, g.size()), first(r.Places, 1), first(r.From, all), first(r.Span, all), first(r.Mean, all)})
	return s.bindBlock("ramps", a, func(rows int) {
		for i := range all {
			p := r.Places[i/n]
			for row := range rows {
				way := (z[row*g.Stride+int(p.Column)] - r.From[i]) / r.Span[i]
				dst[row*stride+int(p.Start)+i%n] = float32(atMost(atLeast(0, way), 1)) - float32(r.Mean[i])
			}
		}
	})
}
