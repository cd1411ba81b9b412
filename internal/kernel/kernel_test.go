package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"runexp/internal/testenv"
)

func init() { testenv.SeedProperties() }

var awkward = []float32{
	0, float32(math.Copysign(0, -1)), 1, -1, float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)),
	math.MaxFloat32, -math.MaxFloat32, math.SmallestNonzeroFloat32, 1e-39, -1e-20, 12.5, -25, 25.001, 88, -104, 0.5,
}

// memory hands out operands from one block, at odd alignments and between other numbers, so that
// comparing two blocks also shows any write beside an operand.
type memory struct {
	floats []float32
	used   int
	random *rand.Rand
}

func newMemory(seed uint64, size int) *memory {
	m := &memory{floats: make([]float32, size), random: rand.New(rand.NewPCG(seed, 0))}
	for i := range m.floats {
		m.floats[i] = float32(m.random.NormFloat64() * []float64{1e-3, 1, 1, 10}[m.random.IntN(4)])
		if seed%2 == 1 && m.random.IntN(20) == 0 {
			m.floats[i] = awkward[m.random.IntN(len(awkward))]
		}
	}
	return m
}

func (m *memory) take(n int) []float32 {
	from := m.used + 1 + m.random.IntN(16)
	m.used = from + n
	return m.floats[from:m.used:m.used]
}

// agree checks that every assembly set leaves the same memory as the twins do.
func agree(t *testing.T, size int, prepare func(t *rapid.T, width int) func(*Set, *memory)) {
	t.Helper()
	for _, set := range supported() {
		t.Run(set.Name, rapid.MakeCheck(func(t *rapid.T) {
			seed, run := rapid.Uint64().Draw(t, "seed"), prepare(t, set.Width)
			got, want := newMemory(seed, size), newMemory(seed, size)
			run(set, got)
			run(&twins, want)
			if slices.Equal(want.floats, newMemory(seed, size).floats) {
				t.Skip("nothing changed")
			}
			for i, w := range want.floats {
				if g := got.floats[i]; math.Float32bits(g) != math.Float32bits(w) && !(isNaN(g) && isNaN(w)) {
					t.Fatalf("float %d is %x, and the twin gives %x", i, g, w)
				}
			}
		}))
	}
}

func isNaN(x float32) bool { return math.IsNaN(float64(x)) }

func drawGrid(t *rapid.T, width int) Grid {
	g := Grid{Rows: rapid.IntRange(1, 7).Draw(t, "rows"), Width: width * rapid.IntRange(1, 9).Draw(t, "vectors")}
	g.Stride = g.Width + width*rapid.IntRange(0, 1).Draw(t, "gap")
	return g
}

func TestMapsEqualTheirTwins(t *testing.T) {
	type operands struct {
		Grid
		all, row func() []float32
	}
	function := func(f func(*Set, Grid, []float32) Step) func(*Set, operands) Step {
		return func(s *Set, o operands) Step { return f(s, o.Grid, o.all()) }
	}
	slope := func(f func(*Set, Grid, []float32, []float32) Step) func(*Set, operands) Step {
		return func(s *Set, o operands) Step { return f(s, o.Grid, o.all(), o.all()) }
	}
	loss := func(f func(*Set, Grid, []float32, []float32, []float32) Step) func(*Set, operands) Step {
		return func(s *Set, o operands) Step { return f(s, o.Grid, o.row(), o.all(), o.all()) }
	}
	moments := func(o operands) Moments { return Moments{o.all(), positive(o.all()), o.row(), positive(o.row())} }
	for name, bind := range map[string]func(*Set, operands) Step{
		"tanh": function((*Set).Tanh), "sigmoid": function((*Set).Sigmoid), "unitTanh": function((*Set).UnitTanh),
		"relu": function((*Set).ReLU), "softsign": function((*Set).Softsign), "softmax": function((*Set).Softmax),
		"tanhSlope": slope((*Set).TanhSlope), "sigmoidSlope": slope((*Set).SigmoidSlope), "reluSlope": slope((*Set).ReLUSlope),
		"softsignSlope": slope((*Set).SoftsignSlope), "softmaxSlope": slope((*Set).SoftmaxSlope),
		"squaredError": loss((*Set).SquaredError), "logLikelihood": loss((*Set).LogLikelihood),
		"binaryLogLikelihood": loss((*Set).BinaryLogLikelihood), "hits": loss((*Set).Hits),
		"difference": func(s *Set, o operands) Step { return s.Difference(o.Grid, o.all(), o.all(), o.all(), o.row(), 0.3) },
		"scale":      func(s *Set, o operands) Step { return s.Scale(o.Grid, o.all(), o.all(), o.row()) },
		"scaleBack":  func(s *Set, o operands) Step { return s.ScaleBack(o.Grid, o.all(), o.all(), o.row(), o.row()) },
		"blend":      func(s *Set, o operands) Step { return s.Blend(o.Grid, o.all(), o.all(), o.row()) },
		"sum":        func(s *Set, o operands) Step { return s.Sum(o.Grid, o.row(), o.all()) },
		"nonFinite":  func(s *Set, o operands) Step { return s.NonFinite(o.Grid, o.row(), o.all()) },
		"decay":      func(s *Set, o operands) Step { return s.Decay(o.Grid, o.all(), o.all(), o.all(), o.row()) },
		"sgd":        func(s *Set, o operands) Step { return s.SGD(o.Grid, o.all(), o.all(), o.all(), o.row(), o.row()) },
		"rprop":      func(s *Set, o operands) Step { return s.RPROP(o.Grid, o.all(), o.all(), o.all(), o.all(), o.row()) },
		"adam": func(s *Set, o operands) Step {
			return s.Adam(o.Grid, o.all(), o.all(), o.row(), moments(o), nil)
		},
		"adamWithFactors": func(s *Set, o operands) Step {
			return s.Adam(o.Grid, o.all(), o.all(), o.row(), moments(o), &Factors{o.all(), o.all(), o.row()})
		},
	} {
		t.Run(name, func(t *testing.T) {
			agree(t, 7600, func(t *rapid.T, width int) func(*Set, *memory) {
				g := drawGrid(t, width)
				return func(s *Set, m *memory) {
					bind(s, operands{g, func() []float32 { return m.take(g.size()) }, func() []float32 { return m.take(g.Width) }})()
				}
			})
		})
	}
}

func positive(x []float32) []float32 {
	for i := range x {
		x[i] = abs(x[i])
	}
	return x
}

func TestGatherEqualsItsTwin(t *testing.T) {
	agree(t, 5000, func(t *rapid.T, width int) func(*Set, *memory) {
		g := drawGrid(t, width)
		g.Rows *= GatherRows
		places := rapid.SliceOfN(rapid.Int32Range(0, 200), g.Width, g.Width).Draw(t, "places")
		return func(s *Set, m *memory) { s.Gather(g, m.take(g.size()))(m.take(200+g.Rows), places) }
	})
}

func TestCopyRowsEqualsItsTwin(t *testing.T) {
	agree(t, 1000, func(t *rapid.T, _ int) func(*Set, *memory) {
		width, places := rapid.IntRange(1, 70).Draw(t, "width"), rapid.SliceOfN(rapid.Int32Range(0, 200), 1, 7).Draw(t, "places")
		stride := width + rapid.IntRange(0, 5).Draw(t, "gap")
		return func(s *Set, m *memory) {
			s.CopyRows(width, stride)(m.take((len(places)-1)*stride+width), m.take(200+width), places)
		}
	})
}

func TestDrawEqualsItsTwin(t *testing.T) {
	agree(t, 2500, func(t *rapid.T, width int) func(*Set, *memory) {
		g := drawGrid(t, width)
		return func(s *Set, m *memory) {
			d, dst := NewDraws(g.Width, m.random.Uint32(), m.random.Uint32N(17)), make([]int32, g.size())
			for i := range g.Width {
				d.Key[0][i], d.Key[1][i], d.Counter[i], d.Bound[i] = m.random.Uint32(), m.random.Uint32(), m.random.Uint32(), m.random.Uint32N(1<<30)
				d.Scale[i], d.Offset[i], d.Advance[i] = m.random.Uint32N(50), m.random.Uint32N(1000), m.random.Uint32()
			}
			draw := s.Draw(g, dst, d)
			draw()
			draw()
			for i, n := range dst {
				m.floats[2*i], m.floats[2*i+1] = float32(n>>16), float32(n&0xffff)
			}
		}
	})
}

func TestKernelsOfOneExampleEqualTheirTwins(t *testing.T) {
	for name, bind := range map[string]func(s *Set, m *memory, g Grid) Program{
		"addAndMultiply": func(s *Set, m *memory, g Grid) Program {
			return s.AddAndMultiply(m.take(g.Width), m.take(g.Rows), Matrix{m.take(g.size()), g.Stride, 1}, g.Rows, g.Width, Outer{m.take(g.Rows), m.take(g.Width)})
		},
		"softmaxAlong": func(s *Set, m *memory, g Grid) Program {
			return Program{s.SoftmaxAlong(m.take(g.Width), m.take(g.Width), max(1, g.Width-g.Rows+1))}
		},
		"softmaxSlopeAlong": func(s *Set, m *memory, g Grid) Program {
			return Program{s.SoftmaxSlopeAlong(m.take(g.Width), m.take(g.Width), max(1, g.Width-g.Rows+1))}
		},
		"sgdOnOne": func(s *Set, m *memory, g Grid) Program {
			const inputs = 3
			p := Product{M: inputs, N: g.Rows, K: 1, Lanes: g.Width}
			p.A, p.B = Matrix{m.take(inputs * g.Stride), g.Stride, 0}, Matrix{m.take(g.Rows * g.Width), 0, g.Width}
			p.C = Matrix{m.take(inputs * g.Rows * g.Stride), g.Rows * g.Stride, g.Stride}
			return Program{s.SGDOnOne(p, m.take(len(p.C.Data)), m.take(g.Width), m.take(g.Width))}
		},
	} {
		t.Run(name, func(t *testing.T) {
			agree(t, 9000, func(t *rapid.T, width int) func(*Set, *memory) {
				g := drawGrid(t, width)
				return func(s *Set, m *memory) { bind(s, m, g).Run() }
			})
		})
	}
}

func runProduct(p Product, transposeA bool) func(*Set, *memory) {
	return func(s *Set, m *memory) {
		matrix := func(rows, columns int) Matrix {
			row := (columns + m.random.IntN(2)) * p.Lanes
			return Matrix{m.take((rows-1)*row + columns*p.Lanes), row, p.Lanes}
		}
		p.C, p.B = matrix(p.M, p.N), matrix(p.K, p.N)
		if transposeA {
			p.A = matrix(p.K, p.M).T()
		} else {
			p.A = matrix(p.M, p.K)
		}
		if p.Picks != nil {
			places := make([]int32, p.K)
			for k := range places {
				places[k] = m.random.Int32N(int32(len(p.B.Data) - p.N + 1))
			}
			p.Picks.Set(p.B.Data, places)
			p.B = Matrix{}
		}
		s.Product(p).Run()
	}
}

func TestProductEqualsItsTwin(t *testing.T) {
	agree(t, 40_000, func(t *rapid.T, width int) func(*Set, *memory) {
		p := Product{
			M: rapid.IntRange(1, 19).Draw(t, "m"), N: rapid.IntRange(1, 9).Draw(t, "n"), K: rapid.IntRange(1, 12).Draw(t, "k"),
			Lanes: rapid.SampledFrom([]int{1, width, 2 * width}).Draw(t, "lanes"), Accumulate: rapid.Bool().Draw(t, "accumulate"),
			CommonA: rapid.Bool().Draw(t, "common"),
		}
		if p.Lanes == 1 {
			p.N *= width
			p.Picks = rapid.SampledFrom([]*Picks{nil, NewPicks(p.K)}).Draw(t, "picks")
		}
		return runProduct(p, rapid.Bool().Draw(t, "transposed"))
	})
}

// Each block shape is a function of its own, and a long chain or list of blocks takes several calls.
func TestEveryProductBlock(t *testing.T) {
	for _, set := range supported() {
		products := []Product{{M: 3, N: 4 * set.Width, K: 1700, Lanes: 1}, {M: 4200, N: set.Width, K: 2, Lanes: 1}, {M: 2203, N: 3 * set.Width, K: 47, Lanes: 1}}
		for m := 1; m <= 8; m++ {
			for n := 1; n <= 8; n++ {
				products = append(products, Product{M: m, N: n, K: 3, Lanes: set.Width, Accumulate: true}, Product{M: m, N: n * set.Width, K: 3, Lanes: 1})
			}
		}
		for _, p := range products {
			if p.Picks = NewPicks(p.K); p.Lanes == 1 {
				products = append(products, p)
			}
		}
		for _, p := range products {
			size := (p.M*(p.N+1)+(p.K+1)*(p.M+p.N+2))*p.Lanes + 100
			got, want := newMemory(0, size), newMemory(0, size)
			runProduct(p, false)(set, got)
			runProduct(p, false)(&twins, want)
			if !slices.Equal(got.floats, want.floats) {
				t.Errorf("%s differs from the twin on %d × %d × %d with %d lanes", set.Name, p.M, p.N, p.K, p.Lanes)
			}
		}
	}
}

func TestFMARoundsOnce(t *testing.T) {
	exact := func(a, b, c float32) float32 {
		wide := func(x float32) *big.Float { return big.NewFloat(float64(x)).SetPrec(1000) }
		x, _ := wide(0).Add(wide(0).Mul(wide(a), wide(b)), wide(c)).Float32()
		return x
	}
	if got := fma(1+0x1p-23, 0x1p-24*(1-0x1p-23), 1+0x1p-23); got != 0x1.000002p0 {
		t.Errorf("got %x, want 0x1.000002p0", got)
	}
	r, twice := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		// The product is within 2⁻⁴⁰ of half a unit in c's last place, among the denormals too.
		c := math.Float32frombits(r.Uint32N(1<<23) | []uint32{0, 1, 100, 127}[r.IntN(4)]<<23)
		slip := float32(1+r.IntN(7)) * 0x1p-23
		unit := math.Nextafter32(c, 2) - c
		a, b := (1+slip)*0x1p-30*float32(1-2*r.IntN(2)), (1-slip)*(unit*0x1p29)
		if got, want := fma(a, b, c), exact(a, b, c); got != want {
			t.Fatalf("fma(%x, %x, %x) = %x, want %x", a, b, c, got, want)
		} else if float32(math.FMA(float64(a), float64(b), float64(c))) != want {
			twice++
		}
	}
	if twice < 1000 {
		t.Errorf("only %d cases tell rounding once from rounding twice", twice)
	}
}

func TestFunctionsAreAccurate(t *testing.T) {
	apply := func(f func(*Set, Grid, []float32) Step) func(float32) float32 {
		return func(x float32) float32 {
			y := []float32{x}
			f(&twins, flat(y), y)()
			return y[0]
		}
	}
	for name, c := range map[string]struct {
		got  func(float32) float32
		want func(float64) float64
	}{
		"tanh":     {apply((*Set).Tanh), math.Tanh},
		"sigmoid":  {apply((*Set).Sigmoid), func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }},
		"unitTanh": {apply((*Set).UnitTanh), func(x float64) float64 { return 1 / (1 + math.Exp(-2*x)) }},
		"log2":     {func(x float32) float32 { return log2(abs(x)) }, func(x float64) float64 { return math.Log2(math.Abs(x)) }},
	} {
		for x := float32(1e-11); x < 12; x *= -1.003 {
			if got, want := float64(c.got(x)), c.want(float64(x)); math.Abs(got-want) > 1e-6*math.Abs(want) {
				t.Fatalf("%s(%g) = %g, want %g", name, x, got, want)
			}
		}
	}
}

// A CPU without AVX-512 faults on the upper sixteen registers and on the mask registers.
func TestAVX2UsesOnlyItsOwnRegisters(t *testing.T) {
	text, err := os.ReadFile("avx2_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b`).Find(text); found != nil {
		t.Errorf("the AVX2 kernels use %s", found)
	}
}

func TestChoose(t *testing.T) {
	if s, err := Choose("go"); err != nil || s != &twins {
		t.Errorf(`Choose("go") = %v, %v`, s, err)
	}
	if _, err := Choose("sse"); err == nil {
		t.Error("an unknown set was accepted")
	}
}
