package nn

import (
	"fmt"
	"testing"

	"runexp/internal/kernel"
)

// benchCase is a net and a way of training it. Its epochs are set so that a case takes milliseconds.
type benchCase struct {
	optimizer  Optimizer
	activation Function
	layers     []int // inputs, hidden layers, outputs
	rows       int
	batch      int
	fixed      bool
}

func (b benchCase) task(runs int) (task Task, multiplyAdds float64) {
	last := len(b.layers) - 1
	s := Shape{Inputs: b.layers[0], Outputs: b.layers[last], Classify: b.layers[last] > 1, Rows: [3]int{b.rows, b.rows / 4, 1}, Fixed: b.fixed}
	c := Default(b.optimizer, Pass, s.Classify)
	c.Hidden, c.Activation, c.Batch, c.Eta = b.layers[1:last], b.activation, b.batch, 0.001
	f := newForm(s.Inputs, c.Hidden, s.Outputs, c.Activation, c.Output, false)
	each := float64(b.rows) * (3.25*float64(f.weights()) - float64(f.layers[0].weights()))
	if b.optimizer.Uses("population") {
		each = float64(b.rows*f.weights()) * (0.25 + float64(c.Population))
	}
	c.MaxEpochs = max(2, min(300, int(6e7/each)))
	c.Patience = c.MaxEpochs
	return Task{Config: c, Source: newCachedToy(s), Runs: upTo(runs)}, each * float64(c.MaxEpochs*runs)
}

// cachedToy gives every run the same examples, without saying so, so that making them is not timed.
type cachedToy struct {
	*toy
	fixed bool
}

func newCachedToy(s Shape) *cachedToy {
	fixed := s.Fixed
	s.Fixed = true
	return &cachedToy{newToy(s, false), fixed}
}

func (c *cachedToy) Shape() Shape {
	s := c.shape
	s.Fixed = c.fixed
	return s
}

// BenchmarkLayouts times one core on each size of pack. Lanes 0 is the engine's own choice, which should be near the best.
func BenchmarkLayouts(b *testing.B) {
	for _, c := range []benchCase{
		{SGD, Tanh, []int{4, 7, 3}, 120, 1, false},
		{SGD, ReLU, []int{13, 33, 1}, 350, 1, false},
		{SGD, Sigmoid, []int{30, 100, 50, 2}, 400, 1, false},
		{SGD, Softsign, []int{9, 20, 6}, 150, 8, false},
		{Adam, ReLU, []int{4, 3}, 105, 32, false},
		{Adam, ReLU, []int{4, 16, 3}, 105, 32, false},
		{Adam, ReLU, []int{11, 64, 1}, 1100, 32, false},
		{Adam, ReLU, []int{30, 64, 64, 2}, 400, 32, false},
		{Adam, Tanh, []int{870, 2}, 350, 32, false},
		{Adam, ReLU, []int{120, 256, 128, 3}, 1588, 32, true},
		{Adam, ReLU, []int{50, 1024, 513, 10}, 500, 100, true},
		{Adam, ReLU, []int{20, 16, 2}, 200_000, 32, false},
		{RPROP, Tanh, []int{21, 16, 8, 3}, 3600, All, true},
		{RPROP, Softsign, []int{9, 4, 2, 2}, 350, All, true},
		{RPROP, ReLU, []int{82, 19}, 342, All, true},
		{RPROP, Tanh, []int{2, 8, 2}, 4, All, true},
		{PSO, Tanh, []int{4, 7, 3}, 105, All, false},
		{GA, ReLU, []int{13, 10, 1}, 350, All, false},
	} {
		for _, lanes := range []int{0, 1, 16, 32, 64} {
			task, multiplyAdds := c.task(64)
			if lanes > 1 && (c.optimizer.Uses("population") || lanes*int(multiplyAdds)/64/task.Config.MaxEpochs/c.rows > 4e6) {
				continue
			}
			b.Run(fmt.Sprintf("%s,%s,%v,rows=%d,batch=%d/lanes=%d", c.optimizer, c.activation, c.layers, c.rows, min(c.batch, c.rows), lanes), func(b *testing.B) {
				k, err := kernel.Chosen()
				if err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					e := roomy(k)
					e.forcedLanes = lanes
					if err := train(b.Context(), &e, []Task{task}, Options{Workers: 1}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(2*multiplyAdds*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}
