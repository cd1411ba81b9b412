package kernel

import (
	"fmt"
	"math"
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
	first(p.B.From(p.K-1, p.N-1).Data, p.Lanes)
	if s.assembly != nil {
		return s.plan(p)
	}
	return Program{func() {
		for i := range p.M {
			for j := range p.N {
				a, b, c := p.A.From(i, 0).Data, p.B.From(0, j).Data, p.C.From(i, j).Data
				for lane := range p.Lanes {
					var sum float32
					if p.Accumulate {
						sum = c[lane]
					}
					for k := range p.K {
						sum = fma(a[k*p.A.Column+p.laneOfA(lane)], b[k*p.B.Row+lane], sum)
					}
					c[lane] = sum
				}
			}
		}
	}}
}

// A block is where one call of the innermost kernel finds its operands.
type block struct{ a, b, c *float32 }

const (
	// panelBytes bounds the part of B that a column of blocks reads, so that it stays in the first-level cache.
	panelBytes = 24 << 10
	// nearBytes is the largest A or C that is likely to be in the second-level cache.
	nearBytes = 384 << 10
	// blocksPerStep keeps each call short, because assembly cannot be preempted.
	blocksPerStep = 512
)

// plan cuts a product into blocks that fit in the registers, and lists them for the assembly.
func (s *Set) plan(p Product) Program {
	isFar := p.Lanes == 1 && 4*p.M*max(p.K, p.N) > nearBytes
	form, laneVectors := "lanes", p.Lanes/s.Width
	if p.CommonA {
		form = "broadcast"
	}
	if p.Lanes == 1 {
		if p.B.Column != 1 || p.C.Column != 1 || p.N%s.Width != 0 {
			panic("kernel: a product with one lane needs rows of whole vectors")
		}
		form, laneVectors = "broadcast", 1
		p.N, p.B.Column, p.C.Column = p.N/s.Width, s.Width, s.Width
	}
	m, n := s.blockShape(p.M, p.N, p.K)
	var program Program
	for _, depth := range cut(p.K, panelBytes/(4*s.Width*n)) {
		for k := range depth.starts {
			for _, columns := range cut(p.N, n) {
				for _, rows := range cut(p.M, m) {
					var blocks []block
					for lane := 0; lane < laneVectors*s.Width; lane += s.Width {
						for j := range columns.starts {
							for i := range rows.starts {
								blocks = append(blocks, block{&p.A.From(i, k).Data[p.laneOfA(lane)], &p.B.From(k, j).Data[lane], &p.C.From(i, j).Data[lane]})
							}
						}
					}
					name := fmt.Sprintf("%s%dx%d", form, rows.size, columns.size)
					if isFar && coef.CanLookAhead(rows.size, columns.size) {
						name = fmt.Sprintf("ahead%dx%d", rows.size, columns.size)
					}
					program = append(program, s.blockSteps(name, p, blocks, depth.size, p.Accumulate || k > 0)...)
				}
			}
		}
	}
	return program
}

func (s *Set) blockSteps(name string, p Product, blocks []block, depth int, accumulate bool) Program {
	var program Program
	blocks = append(blocks, blocks[0])[:len(blocks)] // The assembly looks one block ahead.
	for ; len(blocks) > 0; blocks = blocks[min(blocksPerStep, len(blocks)):] {
		a := &args{
			width: min(blocksPerStep, len(blocks)), rows: depth, stride: 4 * p.C.Row, cColumn: 4 * p.C.Column,
			aRow: 4 * p.A.Row, aColumn: 4 * p.A.Column, bRow: 4 * p.B.Row, bColumn: 4 * p.B.Column,
		}
		a.pointers[0] = unsafe.Pointer(&blocks[0])
		if accumulate {
			a.accumulate = 1
		}
		program = append(program, s.bind(name, a, nil))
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
