package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A cellMaker draws the operands of one test, and keeps the bits of all, with a sentinel after each.
type cellMaker struct {
	random  *rand.Rand
	doubles [][]float64
	singles [][]float32
}

// cells returns numbers of many sizes, of which one in so many is missing.
func (m *cellMaker) cells(n, missing int) []float64 {
	x := make([]float64, n+1)
	for i := range x {
		x[i] = []float64{m.random.NormFloat64(), m.random.NormFloat64() * 1e3, 0, 1, 1e200, -1e-310}[m.random.IntN(4+2*m.random.IntN(2))]
		if missing > 0 && m.random.IntN(missing) == 0 {
			x[i] = math.NaN()
		}
	}
	m.doubles = append(m.doubles, x)
	return x[:n:n]
}

func (m *cellMaker) sizes(n int) []float64 {
	x := m.cells(n, 0)
	for i := range x {
		x[i] = math.Abs(x[i]) + 0.5
	}
	return x
}

func (m *cellMaker) room(n int) []float32 {
	m.singles = append(m.singles, slices.Repeat([]float32{7}, n+1))
	return m.singles[len(m.singles)-1][:n:n]
}

func (m *cellMaker) bits() (all []uint64) {
	for _, x := range slices.Concat(m.doubles...) {
		all = append(all, math.Float64bits(x))
	}
	for _, x := range slices.Concat(m.singles...) {
		all = append(all, uint64(math.Float32bits(x)))
	}
	return all
}

func TestCellKernelsEqualTheirTwins(t *testing.T) {
	for name, bind := range map[string]func(*Set, Grid, *cellMaker) BlockStep{
		"tally": func(s *Set, g Grid, m *cellMaker) BlockStep {
			row := func() []float64 { return m.cells(g.Width, 0) }
			zoom := slices.Repeat([]float64{0x1p-600}, g.Width)
			return s.Tally(g, m.cells(g.size(), 5), Tallies{zoom, row(), row(), row(), row(), row(), row(), row()})
		},
		"standardize": func(s *Set, g Grid, m *cellMaker) BlockStep {
			scales := Scales{m.cells(g.Width, 0), m.sizes(g.Width), m.cells(g.Width, 0), m.cells(g.Width, 0), m.sizes(g.Width)}
			return s.Standardize(g, m.cells(g.size(), 0), m.cells(g.size(), 5), scales)
		},
		"narrow": func(s *Set, g Grid, m *cellMaker) BlockStep {
			return s.Narrow(g, m.room(g.size()), m.cells(g.size(), 0), 3.7*float64(m.random.IntN(2)))
		},
		"ramps": func(s *Set, g Grid, m *cellMaker) BlockStep {
			const vectors, stride = 3, 40
			n := vectors * s.Doubles()
			r := Ramps{From: m.cells(n, 0), Span: m.sizes(n), Mean: slices.Repeat([]float64{0.25, 0.7, 0}, s.Doubles())}
			for range vectors {
				r.Places = append(r.Places, RampPlace{m.random.Int32N(int32(g.Width)), m.random.Int32N(stride - 8)})
			}
			return s.Ramp(g, m.room(g.Rows*stride), stride, m.cells(g.size(), 9), r)
		},
	} {
		for _, set := range supported() {
			t.Run(name+"/"+set.Name, rapid.MakeCheck(func(t *rapid.T) {
				g, seed := drawGrid(t, set.Doubles()), rapid.Uint64().Draw(t, "seed")
				g.Stride = g.Width
				rows := rapid.IntRange(1, g.Rows).Draw(t, "rows to use")
				after := func(s *Set) []uint64 {
					m := &cellMaker{random: rand.New(rand.NewPCG(seed, 0))}
					bind(s, g, m)(rows)
					return m.bits()
				}
				got, want := after(set), after(&Set{Width: set.Width})
				for i := range want {
					if got[i] != want[i] {
						t.Fatalf("number %d has the bits %x, and the twin gives %x", i, got[i], want[i])
					}
				}
			}))
		}
	}
}
