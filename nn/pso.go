package nn

import "runexp/internal/kernel/coef"

// PSO is Clerc and Kennedy's constricted particle swarm. Each particle x, at first at rest, moves by
//
//	v ← χ (v + c r₁ (own best − x) + c r₂ (neighbours' best − x))
//
// with r₁ and r₂ uniform in [0, 1) for each weight. Its neighbours are itself and the two beside it in a ring.
const PSO Optimizer = "pso"

const (
	constriction = 0.7298 // χ
	attraction   = 2.05   // c
)

var pso = method{
	name:       PSO,
	parameters: []string{"population"},
	tune:       func(c *Config) { c.Population = 32 },
	population: func(s *search) func() {
		// The search's members are the particles' own best places.
		places, velocities, n := cloneAll(s.members), make([][]float32, len(s.members)), len(s.members)
		for i := range velocities {
			velocities[i] = make([]float32, len(places[i]))
		}
		return func() {
			for i, x := range places {
				leader := i
				for _, neighbour := range [2]int{(i + n - 1) % n, (i + 1) % n} {
					if s.losses[neighbour] < s.losses[leader] {
						leader = neighbour
					}
				}
				r1, r2 := s.uniforms()
				fly(x, velocities[i], s.members[i], s.members[leader], r1, r2)
				loss := s.try(x)
				if loss < s.losses[i] {
					s.losses[i] = loss
					copy(s.members[i], x)
				}
			}
		}
	},
}

func fly(x, v, own, leader []float32, r1, r2 []int32) {
	v, own, leader, r1, r2 = v[:len(x)], own[:len(x)], leader[:len(x)], r1[:len(x)], r2[:len(x)]
	for w := range x {
		pull := float32(float32(r1[w])*(own[w]-x[w])) + float32(float32(r2[w])*(leader[w]-x[w]))
		v[w] = (float32(constriction*(v[w]+float32(attraction*uniformStep*pull))) + coef.Tiny) - coef.Tiny
		x[w] += v[w]
	}
}
