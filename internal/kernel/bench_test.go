package kernel

import (
	"testing"
	"unsafe"
)

func onLines(n int) []float32 {
	x := make([]float32, n+16)
	return x[-uintptr(unsafe.Pointer(&x[0]))/4%16:][:n]
}

// BenchmarkPeak runs a product that stays in the first-level cache and in registers.
// Its rate is the yardstick for "share of the CPU's peak".
func BenchmarkPeak(b *testing.B) {
	for _, s := range supported() {
		b.Run(s.Name, func(b *testing.B) {
			m, n, k := 96, 4*s.Width, 96
			if s.registers == 16 {
				n = 3 * s.Width
			}
			program := s.Product(Product{
				C: Matrix{onLines(m * n), n, 1}, A: Matrix{onLines(k), 0, 1}, B: Matrix{onLines(k * n), n, 1}, M: m, N: n, K: k, Lanes: 1,
			})
			for b.Loop() {
				program.Run()
			}
			b.ReportMetric(float64(2*m*n*k*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}

func BenchmarkMaps(b *testing.B) {
	for _, s := range supported() {
		g := Grid{Rows: 32, Width: 8 * s.Width, Stride: 9 * s.Width}
		x := func() []float32 { return onLines(g.size()) }
		places := make([]int32, g.Width)
		for i := range places {
			places[i] = int32(i * 37 % g.Width * g.Rows)
		}
		gather, table := s.Gather(g, x()), x()
		for _, c := range []struct {
			name string
			step Step
		}{
			{"tanh", s.Tanh(g, x())}, {"sigmoid", s.Sigmoid(g, x())}, {"relu", s.ReLU(g, x())}, {"softmax", s.Softmax(g, x())},
			{"sgd", s.SGD(g, x(), x(), x(), x(), x())}, {"adam", s.Adam(g, x(), x(), x(), Moments{x(), x(), x(), x()}, nil)},
			{"rprop", s.RPROP(g, x(), x(), x(), x(), x())}, {"gather", func() { gather(table, places) }},
		} {
			b.Run(s.Name+"/"+c.name, func(b *testing.B) {
				for b.Loop() {
					c.step()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*g.Rows*g.Width/s.Width), "ns/vector")
			})
		}
	}
}
