package nn

import "runexp/internal/kernel"

// A stager asks a problem for examples, and lays them out as a feed stores them.
type stager struct {
	kernels *kernel.Set
	form    *form
	lanes   int // of the orders that it is given

	picks           []int32
	inputs, targets stagedPart
}

// A stagedPart is the inputs or the targets of some examples, as a problem gives them.
type stagedPart struct {
	values   []float32
	places   []int32
	copyRows kernel.RowCopier
}

func (s *stager) newPart(examples, width int) stagedPart {
	return stagedPart{aligned(examples * width), kernel.Strided(examples, width), s.kernels.CopyRows(width, s.form.rowWidth())}
}

// stage writes n examples of a set to dst: those from the given one on, or those that one lane of an order lists.
func (s *stager) stage(dst []float32, p *Problem, set Set, from, n int, order []int32) {
	inputs, outputs, width := s.form.inputs, s.form.outputs, s.form.rowWidth()
	if len(s.picks) < n {
		s.picks, s.inputs, s.targets = make([]int32, n), s.newPart(n, inputs), s.newPart(n, outputs)
	}
	for i := range n {
		pick := int32(from + i)
		if order != nil {
			pick = order[(from+i)*s.lanes]
		}
		s.picks[i] = min(pick, int32(p.Rows[set]-1))
	}
	p.Fill(set, s.picks[:n], s.inputs.values[:n*inputs], s.targets.values[:n*outputs])
	one := width - inputs - 1
	s.inputs.copyRows(dst[one+1:], s.inputs.values, s.inputs.places[:n])
	s.targets.copyRows(dst[one-outputs:], s.targets.values, s.targets.places[:n])
	for i := range n {
		dst[i*width+one] = 1
	}
}
