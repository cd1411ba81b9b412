package kernel

import (
	"math"
	"slices"
	"strconv"
	"unsafe"

	"runexp/internal/kernel/coef"
)

// A Matrix is a view of floats. The element in row i and column j starts at Data[i×Row + j×Column].
type Matrix struct {
	Data        []float32
	Row, Column int
}

// T returns the transpose.
func (m Matrix) T() Matrix { return Matrix{m.Data, m.Column, m.Row} }

// From returns the part that starts at row i and column j.
func (m Matrix) From(i, j int) Matrix { return Matrix{m.Data[i*m.Row+j*m.Column:], m.Row, m.Column} }

// A Product is C = A × B, where A is M × K and B is K × N.
//
// Each element is Lanes floats, one for each run, and Lanes is a multiple of the vector width or 1.
// With one lane, the vectors run along the rows of B and C instead: their Column is 1, N is a
// multiple of the vector width, and A's elements are broadcast.
type Product struct {
	C, A, B Matrix
	M, N, K int
	Lanes   int
	// CommonA says that each element of A is one float, which serves all lanes.
	CommonA bool
	// Accumulate adds the product to C, by going on with each element's chain.
	Accumulate bool
	// Picks, unless it is nil, holds the rows of B, whose own fields are then empty. It needs one lane.
	Picks *Picks
}

// Picks are rows that lie anywhere in an array. They may change between the steps that read them.
type Picks struct {
	// The assembly reads these two.
	start, list unsafe.Pointer

	src    []float32
	places []int32
	rows   int
}

// NewPicks returns room for so many rows.
func NewPicks(rows int) *Picks { return &Picks{rows: rows} }

// Set makes the rows those that start at some places of src, which must not change while they are read.
// The assembly cannot check that the rows lie within src; the twin does.
func (p *Picks) Set(src []float32, places []int32) {
	p.start, p.list, p.src, p.places = first(src, 1), first(places, p.rows), src, places
}

// b returns the start of an element of B.
func (p *Product) b(k, j int) []float32 {
	if p.Picks != nil {
		return p.Picks.src[int(p.Picks.places[k])+j:]
	}
	return p.B.From(k, j).Data
}

func (p *Product) laneOfA(lane int) int {
	if p.CommonA {
		return 0
	}
	return lane
}

// Product computes each element as one chain of fused multiply-adds, in the order of k.
// How the work is cut into blocks therefore never changes a bit.
func (s *Set) Product(p Product) Program {
	first(p.C.From(p.M-1, p.N-1).Data, p.Lanes)
	first(p.A.From(p.M-1, p.K-1).Data, 1+p.laneOfA(p.Lanes-1))
	if p.Picks == nil {
		first(p.B.From(p.K-1, p.N-1).Data, p.Lanes)
	} else if p.Lanes != 1 || p.K > p.Picks.rows {
		panic("kernel: the picked rows do not suit the product")
	}
	if s.assembly != nil {
		return s.plan(p)
	}
	return Program{func() {
		for i := range p.M {
			for j := range p.N {
				a, c := p.A.From(i, 0).Data, p.C.From(i, j).Data
				for lane := range p.Lanes {
					var sum float32
					if p.Accumulate {
						sum = c[lane]
					}
					for k := range p.K {
						sum = fma(a[k*p.A.Column+p.laneOfA(lane)], p.b(k, j)[lane], sum)
					}
					c[lane] = sum
				}
			}
		}
	}}
}

// A block is where one call of the innermost kernel finds its operands. Where B's rows are picked,
// b points to the number of bytes by which the block's columns lie within each.
type block struct {
	a *float32
	b unsafe.Pointer
	c *float32
}

const (
	// panelBytes bounds the part of B that a column of blocks reads, so that it stays in the first-level cache.
	panelBytes = 24 << 10
	// nearBytes is the largest A or C that is likely to be in the second-level cache.
	nearBytes = 384 << 10
	// blocksPerStep keeps each call short, because assembly cannot be preempted.
	blocksPerStep = 512
)

// plan cuts a product into blocks that fit in the registers, and lists them for the assembly.
func (s *Set) plan(p Product) (program Program) {
	l := layout{Product: p, set: s, isFar: p.Lanes == 1 && 4*p.M*max(p.K, p.N) > nearBytes}
	if p.Lanes == 1 {
		hasWholeRows := (p.B.Column == 1 || p.Picks != nil) && p.C.Column == 1 && p.N%s.Width == 0
		if !hasWholeRows {
			panic("kernel: a product with one lane needs rows of whole vectors")
		}
		l.N, l.B.Column, l.C.Column = p.N/s.Width, s.Width, s.Width
	}
	m, n := s.blockShape(l.M, l.N, l.K)
	for _, depth := range cut(l.K, panelBytes/(4*s.Width*n)) {
		for k := range depth.starts {
			for _, columns := range cut(l.N, n) {
				for _, rows := range cut(l.M, m) {
					program = append(program, l.steps(l.name(rows.size, columns.size), l.blocks(rows, columns, k), k, depth.size)...)
				}
			}
		}
	}
	return program
}

// A layout is a product as the assembly sees it: with one lane, its columns are whole vectors.
type layout struct {
	Product
	set   *Set
	isFar bool
}

// name returns that of the kernel for blocks of m × n vectors.
func (l *layout) name(m, n int) string {
	form := "broadcast"
	switch {
	case l.Picks != nil:
		form = "picked"
	case l.isFar && coef.CanLookAhead(m, n):
		form = "ahead"
	case l.Lanes > 1 && !l.CommonA:
		form = "lanes"
	}
	return form + strconv.Itoa(m) + "x" + strconv.Itoa(n)
}

// blocks lists those of some rows and columns, whose chains go on from link k.
func (l *layout) blocks(rows, columns span, k int) []block {
	width := l.set.Width
	blocks := make([]block, 0, rows.count*columns.count*max(1, l.Lanes/width)+1)
	for lane := 0; lane < l.Lanes; lane += width {
		for j := range columns.starts {
			var b unsafe.Pointer
			if l.Picks != nil {
				b = unsafe.Pointer(new(4 * j * width))
			} else {
				b = unsafe.Pointer(&l.B.From(k, j).Data[lane])
			}
			for i := range rows.starts {
				blocks = append(blocks, block{a: &l.A.From(i, k).Data[l.laneOfA(lane)], b: b, c: &l.C.From(i, j).Data[lane]})
			}
		}
	}
	return append(blocks, blocks[0])[:len(blocks)] // The assembly looks one block ahead.
}

// steps returns those that add so many links to the chains of some blocks, from link k on.
func (l *layout) steps(name string, blocks []block, k, depth int) (program Program) {
	for some := range slices.Chunk(blocks, blocksPerStep) {
		a := &args{
			width: len(some), rows: depth, stride: 4 * l.C.Row, cColumn: 4 * l.C.Column,
			aRow: 4 * l.A.Row, aColumn: 4 * l.A.Column, bRow: 4 * l.B.Row, bColumn: 4 * l.B.Column,
		}
		a.pointers[0] = unsafe.Pointer(&some[0])
		if l.Picks != nil {
			a.pointers[1], a.bRow = unsafe.Pointer(l.Picks), 4*k
		}
		if l.Accumulate || k > 0 {
			a.accumulate = 1
		}
		program = append(program, l.set.bind(name, a, nil))
	}
	return program
}

// A span is count equal pieces of a length.
type span struct{ from, size, count int }

func (s span) starts(yield func(int) bool) {
	for i := range s.count {
		if !yield(s.from + i*s.size) {
			return
		}
	}
}

// cut divides a length into the fewest pieces of at most limit, whose sizes differ by at most 1.
func cut(length, limit int) []span {
	pieces := (length + limit - 1) / limit
	size, larger := length/pieces, length%pieces
	if larger == 0 {
		return []span{{0, size, pieces}}
	}
	return []span{{0, size + 1, larger}, {larger * (size + 1), size, pieces - larger}}
}

// blockShape returns the largest block to use, by an estimate in half cycles for a core that starts
// two loads and two multiply-adds in each cycle, with a latency of four.
func (s *Set) blockShape(rows, columns, depth int) (m, n int) {
	const latency, perBlock, perCall = 8, 16, 40
	least := math.MaxInt
	for i := min(rows, coef.BlockSide); i >= 1; i-- {
		for j := min(columns, coef.BlockSide); j >= 1; j-- {
			if !coef.HasBlock(i, j, s.registers) {
				continue
			}
			cost := 0
			for _, r := range cut(rows, i) {
				for _, c := range cut(columns, j) {
					sums, loads := r.size*c.size, r.size+c.size
					cost += perCall + r.count*c.count*(perBlock+2*sums+depth*(4*max(sums, loads, latency)+loads)/4)
				}
			}
			if cost < least {
				m, n, least = i, j, cost
			}
		}
	}
	return m, n
}
