package coding

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"runexp/internal/pages"
)

// BenchmarkCoding fits scalings and codes rows: 70% of a table, in the file's order and shuffled.
func BenchmarkCoding(b *testing.B) {
	for _, size := range [][2]int{{1_000_000, 20}, {10_000, 35}, {500, 900}} {
		rows, columns, draws := size[0], size[1], rand.New(rand.NewPCG(1, 2))
		table := &Rows{Len: rows, Inputs: pages.Make[float64](rows * columns), Class: make([]int32, rows)}
		for i := range table.Inputs {
			table.Inputs[i] = draws.NormFloat64()
		}
		var inOrder []int32
		for row := range int32(rows) {
			if draws.Float64() < 0.7 {
				inOrder = append(inOrder, row)
			}
		}
		shuffled := append([]int32(nil), inOrder...)
		draws.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		time := func(name string, work func()) {
			b.Run(fmt.Sprintf("%dx%d/%s", rows, columns, name), func(b *testing.B) {
				for b.Loop() {
					work()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(inOrder)*columns), "ns/cell")
			})
		}
		schema := &Schema{Inputs: make([]Column, columns), Classes: []string{"a", "b"}}
		for name, o := range map[string]Options{"plain": {Standard: true}, "bins": {Standard: true, SoftBound: 4, Bins: 8}} {
			layout := NewLayout(schema, table, func() []int32 { return inOrder }, o)
			scaling := layout.Fit(inOrder)
			coder := NewCoder(scaling)
			const window = 256
			inputs, targets := make([]float32, window*scaling.Width()), make([]float32, window*2)
			gather := func(picked []int32) {
				for ; len(picked) > 0; picked = picked[min(window, len(picked)):] {
					n := min(window, len(picked))
					coder.Gather(table, picked[:n], inputs, targets[:2*n])
				}
			}
			time(name+"/fit", func() { layout.Fit(inOrder) })
			time(name+"/in_order", func() { gather(inOrder) })
			time(name+"/shuffled", func() { gather(shuffled) })
		}
	}
}
