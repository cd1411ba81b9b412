// Package kernel holds the only code that knows about vector instructions.
//
// Each kernel is a method of [Set] that checks its operands once and returns a [Step] bound to
// them. The Go loop in that method is the kernel's twin: its specification, and what runs where
// there is no assembly. All sets give the same bits, apart from which NaN.
//
// The twins convert every product explicitly, since the compiler may otherwise fuse it with a sum.
package kernel

import (
	"fmt"
	"iter"
	"os"
	"strings"
	"sync"
	"unsafe"

	"runexp/internal/fault"
)

//go:generate go run ./gen

// A Set is the kernels of one instruction set.
type Set struct {
	Name string
	// Width is the number of floats in a vector. The length of every row is a multiple of it.
	Width int
	// registers is the number of vector registers.
	registers int
	// assembly binds a generated function to its arguments. It is nil in the Go set.
	assembly func(name string, a *args) Step
}

var twins = Set{Name: "go", Width: 1}

// Available lists the sets that this CPU can run, the fastest first and the Go twins last.
func Available() []*Set { return append(supported(), &twins) }

// Choose returns the set with the given name, or the fastest for an empty name.
func Choose(name string) (*Set, error) {
	var names []string
	for _, s := range Available() {
		if name == "" || name == s.Name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return nil, fmt.Errorf("this CPU has no kernel set %q; it has %s", name, strings.Join(names, ", "))
}

// Chosen returns the set that RUNEXP_KERNEL names. If there is none such, it says why, and returns the fastest.
var Chosen = sync.OnceValues(func() (*Set, error) {
	s, err := Choose(os.Getenv("RUNEXP_KERNEL"))
	if err != nil {
		return Available()[0], fault.Input("RUNEXP_KERNEL: %w", err)
	}
	return s, nil
})

// A Step is a kernel bound to its operands.
type Step func()

// A Program is steps to be taken in order.
type Program []Step

// Run takes the steps.
func (p Program) Run() {
	for _, step := range p {
		step()
	}
}

// args is what every generated function receives. Its strides are in bytes.
type args struct {
	pointers            [10]unsafe.Pointer
	width, rows, stride int
	scalars             [2]float32

	// For products.
	aRow, aColumn, bRow, bColumn, cColumn int
	accumulate, count                     int
}

// A Grid is the shape of an operand: Rows rows of Width floats, which start Stride floats apart.
// An operand that is said to be per column is one such row.
type Grid struct{ Rows, Width, Stride int }

func flat(x []float32) Grid { return Grid{Rows: 1, Width: len(x)} }

func (g Grid) size() int { return (g.Rows-1)*g.Stride + g.Width }

// all and row return an operand's address, and panic if it is too short to be the whole grid, or one row of it.
func (g Grid) all(x []float32) unsafe.Pointer { return first(x, g.size()) }
func (g Grid) row(x []float32) unsafe.Pointer { return first(x, g.Width) }

func first[T any](x []T, length int) unsafe.Pointer {
	_ = x[length-1]
	return unsafe.Pointer(&x[0])
}

// down yields the indices of one column.
func (g Grid) down(column int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for row := range g.Rows {
			if !yield(row*g.Stride + column) {
				return
			}
		}
	}
}

// each visits every element, down one column after another.
func (g Grid) each(visit func(column, i int)) {
	for column := range g.Width {
		for i := range g.down(column) {
			visit(column, i)
		}
	}
}

func (s *Set) args(g Grid, operands ...unsafe.Pointer) *args {
	if g.Rows < 1 || g.Width%s.Width != 0 {
		panic(fmt.Sprintf("kernel: %+v is not made of vectors of %d", g, s.Width))
	}
	a := &args{width: g.Width, rows: g.Rows, stride: 4 * g.Stride}
	copy(a.pointers[:len(operands)], operands)
	return a
}

// bind returns the named assembly function bound to a, or the twin in the Go set.
func (s *Set) bind(name string, a *args, twin Step) Step {
	if s.assembly == nil {
		return twin
	}
	return s.assembly(name, a)
}
