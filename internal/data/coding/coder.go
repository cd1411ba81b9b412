package coding

import (
	"cmp"
	"math"
	"slices"

	"runexp/internal/kernel"
	"runexp/internal/pages"
)

// A Coder turns rows into a net's inputs, as a [Scaling] says. It serves one goroutine at a time.
//
// The kernels scale a block of rows as if all columns held numbers, and find their bins. Each row of
// inputs is then put together from those, and from its flags and categories.
type Coder struct {
	scaling *Scaling
	width   int
	block   block
	// counting numbers the block's rows.
	counting []int32

	scales kernel.Scales
	ramps  kernel.Ramps
	steps  []kernel.BlockStep
	moves  []move

	// others are the columns with categories or a flag.
	others []stretch
	// absent has the inputs before the bins, for a row that holds no category.
	absent []float32
}

// A stretch is some columns whose inputs lie side by side, from the given one on.
type stretch struct{ column, count, input int }

// A move takes a part of each row from the kernels' results to the inputs, from the given one on.
type move struct {
	copyRows kernel.RowCopier
	input    int
	src      []float32
	places   []int32
}

// NewCoder returns a coder for a scaling, which must not change afterwards.
func NewCoder(s *Scaling) *Coder {
	c := &Coder{width: s.Width()}
	const inputsPerCell = 4 // that take as much of the cache
	rows := max(1, min(blockCells/max(len(s.Inputs), c.width/inputsPerCell), mostBlockRows))
	c.block, c.counting = newBlock(len(s.Inputs), rows), kernel.Strided(rows, 1)
	b, k := &c.block, c.block.kernels

	scaled, numbers := pages.Make[float64](len(b.cells)), pages.Make[float32](len(b.cells))
	b.perColumn(&c.scales.Mean, &c.scales.Wild, &c.scales.Center, &c.scales.Factor, &c.scales.Largest)
	c.steps = []kernel.BlockStep{k.Standardize(b.grid, scaled, b.cells, c.scales), k.Narrow(b.grid, numbers, scaled, s.SoftBound)}
	stretches, others, own := s.stretches()
	places := kernel.Strided(rows, b.grid.Stride)
	for _, at := range stretches {
		c.moves = append(c.moves, move{k.CopyRows(at.count, c.width), at.input, numbers[at.column:], places})
	}
	c.others, c.absent = others, make([]float32, own)
	if own < c.width {
		c.addBins(s, scaled)
	}
	c.Use(s)
	return c
}

// stretches returns those of numbers, each column with categories or a flag, and the number of their inputs.
func (s *Scaling) stretches() (numbers, others []stretch, inputs int) {
	goesOn := false
	for i := range s.Inputs {
		column := &s.Inputs[i]
		isText, own := len(column.Shares) > 0, stretch{i, 1, inputs}
		if !isText && goesOn {
			numbers[len(numbers)-1].count++
		} else if !isText {
			numbers = append(numbers, own)
		}
		goesOn, inputs = !isText && column.Flag == nil, inputs+column.Width()
		if !goesOn {
			others = append(others, own)
		}
	}
	return numbers, others, inputs
}

// addBins adds the step that finds the bins of the scaled block, and their move.
func (c *Coder) addBins(s *Scaling, scaled []float64) {
	k, g, count := c.block.kernels, c.block.grid, 0
	for i := range s.Inputs {
		for first := 0; first < len(s.Inputs[i].Bins); first += k.Doubles() {
			c.ramps.Places = append(c.ramps.Places, kernel.RampPlace{Column: int32(i), Start: int32(count + first)})
		}
		count += len(s.Inputs[i].Bins)
	}
	ones := slices.Repeat([]float64{1}, len(c.ramps.Places)*k.Doubles())
	c.ramps.From, c.ramps.Span, c.ramps.Mean = slices.Clone(ones), slices.Clone(ones), ones
	stride := roundUp(count, k.Width) + k.Width
	bins := pages.Make[float32](g.Rows * stride)
	c.steps = append(c.steps, k.Ramp(g, bins, stride, scaled, c.ramps))
	c.moves = append(c.moves, move{k.CopyRows(count, c.width), c.width - count, bins, kernel.Strided(g.Rows, stride)})
}

// Use makes the coder follow another scaling, which was fitted by the same [Layout] as its first.
func (c *Coder) Use(s *Scaling) {
	if c.scaling == s {
		return
	}
	c.scaling = s
	ramp := 0
	for i := range s.Inputs {
		column := &s.Inputs[i]
		c.scales.Mean[i], c.scales.Wild[i] = column.Mean, cmp.Or(column.Wild, math.Inf(1))
		c.scales.Center[i], c.scales.Factor[i], c.scales.Largest[i] = column.Center, column.Factor, s.Largest(column)
		for j, bin := range column.Bins {
			c.ramps.From[ramp+j], c.ramps.Span[ramp+j], c.ramps.Mean[ramp+j] = bin.From, bin.To-bin.From, float64(bin.Mean)
		}
		ramp += roundUp(len(column.Bins), c.block.kernels.Doubles())
	}
	for _, at := range c.others {
		column := &s.Inputs[at.column]
		for category := range column.Shares {
			c.absent[at.input+category] = float32(column.Absent(category))
		}
	}
}

// Apply writes the net's inputs for any number of rows laid out as [Rows.Inputs].
func (c *Coder) Apply(rows []float64, inputs []float32) {
	columns := len(c.scaling.Inputs)
	for some := range slices.Chunk(rows, len(c.counting)*columns) {
		n := len(some) / columns
		c.block.fill(ViewOf(some, columns), c.counting[:n])
		inputs = c.code(n, inputs)
	}
}

// Gather writes the net's inputs and targets for the picked rows, one after another.
func (c *Coder) Gather(rows *Rows, picked []int32, inputs, targets []float32) {
	c.scaling.gatherTargets(rows, picked, targets)
	for n := range c.block.through(rows.View(len(c.scaling.Inputs)), picked) {
		inputs = c.code(n, inputs)
	}
}

// code writes the inputs for the first n rows of the block, and returns the part of inputs that it has not written.
func (c *Coder) code(n int, inputs []float32) []float32 {
	for _, step := range c.steps {
		step(n)
	}
	if c.others != nil {
		for i := range n {
			c.codeOthers(c.block.row(i), inputs[i*c.width:])
		}
	}
	for _, m := range c.moves {
		m.copyRows(inputs[m.input:], m.src, m.places[:n])
	}
	return inputs[n*c.width:]
}

// codeOthers writes one row's flags and categories.
func (c *Coder) codeOthers(cells []float64, inputs []float32) {
	copy(inputs, c.absent)
	for _, at := range c.others {
		column, x, own := &c.scaling.Inputs[at.column], cells[at.column], inputs[at.input:]
		switch {
		case len(column.Shares) > 0:
			column.oneHot(x, own[:len(column.Shares)])
		case math.IsNaN(x) || column.IsWild(x):
			own[1] = column.Flag.Missing
		default:
			own[1] = column.Flag.Present
		}
	}
}
