package nn

import (
	"math"
	"time"

	"runexp/internal/kernel"
)

// This file estimates what work costs in each layout, for the choices of layout.go, network.go and tile.go.

// transposeCost is the time that a transposition takes for each vector, in multiply-adds.
const transposeCost = 7

// multiplyCost counts the multiply-adds of m × k weights times so many examples in one lane. The
// vectors run along the examples, unless it is cheaper to swap the factors so that they run along m.
// That needs the weights transposed, if they are not contiguous along m.
func multiplyCost(m, k, examples, width int, contiguous bool) (cost int, swap bool) {
	const calls = 200
	weightVectors, plain := ceilDiv(m, width)*k, ceilDiv(examples, width)*m*k
	swapped := (examples+1)*weightVectors + transposeCost*m*ceilDiv(examples, width) + calls
	if !contiguous {
		swapped += transposeCost * weightVectors
	}
	return min(plain, swapped), swapped < plain
}

// oneLaneCost counts the multiply-adds that a batch costs the i-th layer in one lane, if its weights are
// stored unit by unit or input by input. Storing a narrow layer by unit wastes less on padding.
func oneLaneCost(l layer, i, batch, width int, byUnit bool) int {
	rows, columns := l.fanIn+1, l.units
	if byUnit {
		rows, columns = columns, rows
	}
	cost, _ := multiplyCost(l.units, l.fanIn+1, batch, width, !byUnit)
	if i > 0 {
		back, _ := multiplyCost(l.fanIn, l.units, batch, width, byUnit)
		cost += back
	}
	return cost + ceilDiv(columns, width)*((batch+transposeCost)*rows+transposeCost*roundUp(batch, kernel.GatherRows))
}

// Nanoseconds for each piece of work, fitted to the times of 400 random nets in both layouts on a Zen 5 core.
const (
	perProduct   = 0.125 // a vector of multiply-adds
	perFunction  = 2.4   // a vector of a unit's values
	perGather    = 0.9   // a vector that is fetched or transposed
	perUpdate    = 0.73  // a vector of an array that an update rewrites
	perCall      = 12.0
	perWindowed  = 0.3  // a number that goes through a window
	perPicked    = 25.0 // and its example
	pastFirst    = 0.09 // a cache line of weights that must come from the second cache
	pastSecond   = 0.42 // and from further away
	examplesPast = 0.37 // a cache line of examples, for each doubling of their size past the second cache
)

// Cost estimates the time that one core takes for one epoch of one run, with all its members, where so
// many runs of one form train together. The settings must pass [Config.Check]. It is a rough guide, fitted
// to a fast desktop core, and depends on this CPU's vectors; so let no stored result depend on it.
func Cost(c Config, s Shape, runs int) time.Duration {
	k, _ := kernel.Chosen() // Training reports a bad choice.
	e := &engine{kernels: k}
	e.setBudget(math.MaxInt32, 1)
	g := newGroup(e, kindOf(&c, nil, s.Rows), &c, s)
	g.admit(&c, runs)
	nets := max(1, runs) * c.members()
	each := g.work
	if lanes := g.lanesFor(nets); lanes > 1 {
		each = g.epochTime(lanes) / float64(min(lanes, nets))
	}
	return time.Duration(math.Ceil(each * float64(c.members())))
}

// epochTime estimates the nanoseconds that one epoch of a pack takes.
func (g *group) epochTime(lanes int) float64 {
	nanos := float64(g.kind.epochExamples(g.kind.sizes[Training])) / float64(g.kind.batch) * g.passTime(lanes, g.kind.batch, g.kind.method.rule != nil)
	if g.kind.watch != never {
		nanos += g.passTime(lanes, g.kind.sizes[g.kind.monitored], false)
	}
	return nanos
}

// passTime estimates the time that some examples take forward and, in training, backward and in an update.
func (g *group) passTime(lanes, examples int, trains bool) float64 {
	f, width := g.form, g.engine.kernels.Width
	if trains && goesSingly(f, lanes, examples) {
		return g.singleTime()
	}
	tile := tileSizes(f, lanes, examples, trains)[0]
	tiles, vectors := float64(ceilDiv(examples, tile)), float64(ceilDiv(examples*lanes, width))
	nanos, weightVectors := g.fetchTime(lanes, examples), 0.0
	for i, l := range f.layers {
		stored := float64(l.weights() * lanes / width)
		if lanes == 1 {
			stored = float64(min((l.fanIn+1)*ceilDiv(l.units, width), l.units*ceilDiv(l.fanIn+1, width)))
		}
		weightVectors += stored
		product := vectors * float64(l.weights()) * perProduct
		if lanes == 1 {
			cost, _ := multiplyCost(l.units, l.fanIn+1, examples, width, i == 0)
			product = float64(cost) * perProduct
		}
		nanos += product + vectors*float64(l.units)*perFunction + tiles*perCall
		if !trains {
			continue
		}
		nanos += float64(examples)*stored*perProduct + 2*tiles*perCall
		if i > 0 {
			nanos += product
		}
		if lanes == 1 {
			nanos += float64(ceilDiv(l.units, width)*roundUp(examples, kernel.GatherRows)) * perGather
		}
	}
	floats, passes := weightVectors*float64(width), tiles
	if trains && g.kind.direct {
		nanos, passes = nanos+weightVectors*perUpdate/2, 3
	} else if trains {
		arrays := float64(g.kind.arrays() - 2)
		nanos += weightVectors * (1 + arrays) * perUpdate
		floats, passes = floats*(2+arrays), (3*tiles+2+arrays)/(2+arrays)
	}
	if floats > secondCache {
		nanos += floats / lineFloats * passes * pastSecond
	} else if floats > firstCache {
		nanos += floats / lineFloats * passes * pastFirst
	}
	return nanos
}

// singleTime estimates an update by a [single], which mostly waits for one sum after another.
func (g *group) singleTime() float64 {
	const perLink, perLayer = 1.0, 25.0
	nanos, passes := g.fetchTime(1, 1), 1
	if !g.kind.direct {
		passes = g.kind.arrays()
	}
	for i, l := range g.form.layers {
		vectors := ceilDiv(l.units, g.engine.kernels.Width)
		chain := float64((l.fanIn+1)*ceilDiv(vectors, 8)) * perLink
		update := float64((l.fanIn+1)*vectors) * perUpdate
		nanos += perLayer + chain + float64(passes)*update
		if i > 0 {
			nanos += float64(l.units)*perLink + update
		}
	}
	return nanos
}

func (g *group) fetchTime(lanes, examples int) float64 {
	numbers := float64(lanes * examples * g.form.rowWidth())
	nanos := float64(ceilDiv(examples*lanes, g.engine.kernels.Width)*g.form.rowWidth()) * perGather
	staged := stagedFloats(g.form, g.kind.sizes)
	if !g.shape.Fixed {
		staged *= lanes
	}
	if !g.fitsStaged(lanes) {
		nanos += g.windowTime(lanes * examples)
	} else if staged > secondCache {
		nanos += numbers / lineFloats * examplesPast * math.Log2(float64(staged)/secondCache)
	}
	return nanos
}

// windowTime estimates what it takes to ask a problem for so many examples.
func (g *group) windowTime(examples int) float64 {
	return float64(examples) * (perPicked + float64(g.form.rowWidth())*perWindowed)
}
