package kernel

import (
	"math"
	"slices"
	"unsafe"

	"runexp/internal/random"
)

// Draws describes a random stream for each column of a grid.
type Draws struct {
	// Key and Counter are those of each column's [random.Stream], and Bound its first bound.
	Key            [2][]uint32
	Counter, Bound []uint32
	// From one row to the next, counters and bounds grow by these.
	CounterStep, BoundStep uint32
	// A number n is given as n × Scale + Offset. Advance is added to the Counter after each step.
	Scale, Offset, Advance []uint32
}

// NewDraws returns the streams of width columns, which the caller may change between steps.
func NewDraws(width int, counterStep, boundStep uint32) *Draws {
	column := func() []uint32 { return make([]uint32, width) }
	return &Draws{[2][]uint32{column(), column()}, column(), column(), counterStep, boundStep, slices.Repeat([]uint32{1}, width), column(), column()}
}

// Draw fills dst with whole numbers, which are drawn below their bounds.
func (s *Set) Draw(g Grid, dst []int32, d *Draws) Step {
	operands := []unsafe.Pointer{first(dst, g.size())}
	for _, row := range [][]uint32{d.Key[0], d.Key[1], d.Counter, d.Bound, d.Scale, d.Offset, d.Advance} {
		operands = append(operands, first(row, g.Width))
	}
	a := s.args(g, operands...)
	a.scalars = [2]float32{math.Float32frombits(d.CounterStep), math.Float32frombits(d.BoundStep)}
	return s.bind("draw", a, func() {
		for column := range g.Width {
			counter, bound := d.Counter[column], d.Bound[column]
			for i := range g.down(column) {
				stream := random.Stream{Key: [2]uint32{d.Key[0][column], d.Key[1][column]}, Counter: counter}
				dst[i] = int32(uint32(stream.Below(int(bound)))*d.Scale[column] + d.Offset[column])
				counter, bound = counter+d.CounterStep, bound+d.BoundStep
			}
			d.Counter[column] += d.Advance[column]
		}
	})
}

// GatherRows is the number of rows that [Set.Gather] takes at once. A grid's rows are a multiple of it.
const GatherRows = 4

// Gather returns a function that fills each column of dst with consecutive floats of src, which
// start at that column's place. It picks rows from a table and transposes them at once.
// The assembly cannot check that the places lie within src; the twin does.
func (s *Set) Gather(g Grid, dst []float32) func(src []float32, places []int32) {
	if g.Rows%GatherRows != 0 {
		panic("kernel: a gather needs whole groups of rows")
	}
	a := s.args(g, g.all(dst))
	if s.assembly == nil {
		return func(src []float32, places []int32) {
			for column, place := range places[:g.Width] {
				for row, x := range src[place:][: g.Rows : len(src)-int(place)] {
					dst[row*g.Stride+column] = x
				}
			}
		}
	}
	gather := s.assembly("gather", a)
	return func(src []float32, places []int32) {
		a.pointers[1], a.pointers[2] = first(src, a.rows), first(places, a.width)
		gather()
	}
}

// A RowCopier fills a row of dst from each of some places in src.
type RowCopier func(dst, src []float32, places []int32)

// CopyRows returns the copier of rows of any width, which start stride floats apart in dst.
// The assembly cannot check that the places lie within src; the twin does.
func (s *Set) CopyRows(width, stride int) RowCopier {
	if s.assembly == nil || width < s.Width {
		return func(dst, src []float32, places []int32) {
			for row, place := range places {
				for i, x := range src[place:][:width] { // Calling copy would take longer.
					dst[row*stride+i] = x
				}
			}
		}
	}
	a := &args{width: width - 1, stride: 4 * stride, aColumn: 4 * (width - s.Width)}
	copyRows := s.assembly("copyRows", a)
	return func(dst, src []float32, places []int32) {
		a.rows = len(places)
		a.pointers[0], a.pointers[1], a.pointers[2] = first(dst, (a.rows-1)*stride+width), first(src, width), first(places, a.rows)
		copyRows()
	}
}

// Strided returns n places that are stride apart, from 0 on.
func Strided(n, stride int) []int32 {
	places := make([]int32, n)
	for i := range places {
		places[i] = int32(i * stride)
	}
	return places
}

// Floats returns the memory of float64s, for the kernels that only move it. Each makes two floats.
func Floats(x []float64) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(x))), 2*len(x))
}

// Prefetch returns a function which hints that so many floats of src will soon be read from each of some places.
// It changes nothing, so its twin does nothing.
func (s *Set) Prefetch(floats int) func(src []float32, places []int32) {
	if s.assembly == nil {
		return func([]float32, []int32) {}
	}
	const line = 16
	a := &args{rows: (floats + 2*line - GatherRows - 1) / line}
	prefetch := s.assembly("prefetch", a)
	return func(src []float32, places []int32) {
		a.pointers[0], a.pointers[1], a.width = first(src, 1), first(places, len(places)), len(places)
		prefetch()
	}
}
