package coding

import "math"

// A Scaling imputes, codes and scales rows. A [Layout] fits one on a run's training rows.
// The net's inputs are those of each column in turn, and then the bins of each column in turn.
type Scaling struct {
	// Standard says that numbers are standardised, and so kept within a bound.
	Standard bool `json:"standard"`
	// SoftBound, if it is not 0, is the b with which a scaled number z becomes z / √(1 + z²/b²).
	SoftBound float64 `json:"soft_bound,omitempty"`
	// Inputs has an entry for each input column.
	Inputs []InputScaling `json:"inputs"`
	// Targets has an entry for each target of a regression task.
	Targets []TargetScaling `json:"targets,omitempty"`
}

// An InputScaling turns one column's values into the net's inputs.
type InputScaling struct {
	// A number x becomes (x − Center) · Factor. Mean stands in for a missing one.
	Mean   float64 `json:"mean,omitempty"`
	Center float64 `json:"center,omitempty"`
	Factor float64 `json:"factor,omitempty"`
	// Bound is the largest size of a standardised number; 0 stands for [Limit].
	Bound float64 `json:"bound,omitempty"`
	// Wild, if it is not 0, is the distance from Mean beyond which a number counts as missing.
	Wild float64 `json:"wild,omitempty"`
	// Flag, if set, is a second input, which tells whether the number is missing.
	Flag *Flag `json:"flag,omitempty"`
	// Bins are further inputs, in rising order.
	Bins []Bin `json:"bins,omitempty"`

	// Shares holds, for a text column, each category's share of the training rows.
	Shares []float64 `json:"shares,omitempty"`
	// Centered says that each category's share is taken off its input.
	Centered bool `json:"centered,omitempty"`
	// Pooled says that some training rows held none of the categories, but a rarer text.
	Pooled bool `json:"pooled,omitempty"`
}

// A Flag holds the two values of the input that tells whether a number is missing.
type Flag struct {
	Present float32 `json:"present"`
	Missing float32 `json:"missing"`
}

// Limit bounds a standardised input in a column without a bound of its own. It only keeps the net from overflowing.
const Limit = 1e6

// Width returns the number of the net's inputs.
func (s *Scaling) Width() int {
	width := 0
	for i := range s.Inputs {
		width += s.Inputs[i].Width() + len(s.Inputs[i].Bins)
	}
	return width
}

// Width returns the number of the column's inputs, without its bins.
func (c *InputScaling) Width() int {
	if c.Flag != nil {
		return 2
	}
	return max(1, len(c.Shares))
}

// Largest returns the largest size of a scaled number in a column, which is infinite unless numbers are standardised.
func (s *Scaling) Largest(c *InputScaling) float64 {
	switch {
	case c.Bound > 0:
		return c.Bound
	case s.Standard:
		return Limit
	}
	return math.Inf(1)
}

// IsWild reports whether a number lies so far from those of the training rows that it counts as missing.
func (c *InputScaling) IsWild(x float64) bool { return c.Wild > 0 && math.Abs(x-c.Mean) > c.Wild }

// IsFar reports whether a number in an input column is not taken as it is: it is wild, or is moved to the bound.
func (s *Scaling) IsFar(column int, x float64) bool {
	c := &s.Inputs[column]
	return c.IsWild(x) || math.Abs((x-c.Center)*c.Factor) > s.Largest(c)
}

// Present returns a category's input in a row that holds it. It is 0 if the input was constant on the
// training rows: the weights of a category that training never saw are still the random first ones.
func (c *InputScaling) Present(category int) float64 {
	if !c.varies(category) {
		return 0
	}
	return 1 + c.Absent(category)
}

// Absent returns a category's input in a row that holds another category.
func (c *InputScaling) Absent(category int) float64 {
	if !c.Centered || !c.varies(category) {
		return 0
	}
	return -c.Shares[category]
}

// Unknown returns a category's input in a row whose text is none that [InputScaling.Saw].
func (c *InputScaling) Unknown(category int) float64 {
	if c.Pooled {
		return c.Absent(category)
	}
	return 0
}

// Imputed returns a category's input in a row whose cell is missing.
func (c *InputScaling) Imputed(category int) float64 {
	if c.Centered || !c.varies(category) {
		return 0
	}
	return c.Shares[category]
}

func (c *InputScaling) varies(category int) bool {
	return 0 < c.Shares[category] && c.Shares[category] < 1
}

// Saw reports whether some training row held the category that a value of [Rows.Inputs] names.
func (c *InputScaling) Saw(category float64) bool {
	return 0 <= category && category < float64(len(c.Shares)) && c.Shares[int(category)] > 0
}

// oneHot writes the inputs for a cell over those of a row that holds no category.
func (c *InputScaling) oneHot(category float64, inputs []float32) {
	switch {
	case math.IsNaN(category):
		for i := range inputs {
			inputs[i] = float32(c.Imputed(i))
		}
	case c.Saw(category):
		inputs[int(category)] = float32(c.Present(int(category)))
	default:
		for i := range inputs {
			inputs[i] = float32(c.Unknown(i))
		}
	}
}
