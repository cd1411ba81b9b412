package nn

import (
	"math"

	"runexp/internal/kernel"
	"runexp/internal/random"
)

// search trains one run at a time without gradients, by improving a population of nets.
// Its network has one lane, and after each generation holds the best net so far.
type search struct {
	net    *network
	loss   *meter
	sign   float64 // turns the meter's total into a loss
	start  func(*search) (generation func())
	drawer *drawer

	generation func()
	// members are flat lists of weights.
	members [][]float32
	losses  []float64
	best    []float32
	least   float64
	// draws serves the few draws that are not made for every weight.
	draws random.Stream
}

// drawsPerWeight is the number of uniform draws that a member's move may use for each weight.
const drawsPerWeight = 2

func newSearch(g *group, n *network, f *feed) *search {
	s := &search{net: n, start: g.kind.method.population, sign: -1}
	figure := likelihoodTerm(n.form)
	if g.kind.loss == Squared {
		figure, s.sign = lossTerm((*kernel.Set).SquaredError, 0, n.form.outputs), 1
	}
	s.loss = newMeter([]*network{n}, f, Training, []term{figure}, g.engine.halted)
	s.drawer = newDrawer(n.kernels, 1, drawsPerWeight*n.form.weights(), 0)
	return s
}

func (s *search) enter(_ int, r *run) {
	weights := r.stream(random.Weights)
	s.draws = r.stream(random.Order)
	s.drawer.enter(0, r.stream(random.Search), len(s.drawer.drawn), 1<<24, 0)
	s.members, s.losses = make([][]float32, r.config.Population), make([]float64, r.config.Population)
	s.best, s.least = nil, math.Inf(1)
	for i := range s.members {
		s.members[i] = firstWeights(r.config, s.net, &weights)
		s.losses[i] = s.try(s.members[i])
	}
	s.generation = s.start(s)
	s.net.put(s.net.weights, 0, s.best)
}

func (s *search) epoch() {
	s.generation()
	s.net.put(s.net.weights, 0, s.best)
}

// try returns a multiple of the training loss of some weights, and keeps them if they are the best so far.
func (s *search) try(weights []float32) float64 {
	s.net.put(s.net.weights, 0, weights)
	s.loss.measure(nil)
	loss := s.sign * s.loss.totals[0]
	if math.IsNaN(loss) {
		loss = math.Inf(1)
	}
	if loss < s.least || s.best == nil {
		s.best, s.least = append(s.best[:0], weights...), loss
	}
	return loss
}

// uniforms returns two new draws for each weight. A draw times uniformStep is uniform in [0, 1).
func (s *search) uniforms() (first, second []int32) {
	drawn := s.drawer.next()
	return drawn[:len(drawn)/2], drawn[len(drawn)/2:]
}

const uniformStep = 0x1p-24

func cloneAll(lists [][]float32) [][]float32 {
	clones := make([][]float32, len(lists))
	for i, list := range lists {
		clones[i] = append([]float32(nil), list...)
	}
	return clones
}
