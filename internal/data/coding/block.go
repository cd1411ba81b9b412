package coding

import (
	"iter"
	"slices"

	"runexp/internal/kernel"
	"runexp/internal/pages"
)

// A block holds a few rows of a table side by side, padded to whole vectors, as the kernels take them.
type block struct {
	kernels *kernel.Set
	grid    kernel.Grid
	cells   []float64

	copyRows kernel.RowCopier
	prefetch func(table []float32, places []int32) // nil until a large table needs it
	places   []int32
}

const (
	// blockCells keeps a block, and what is made from it, in a core's first cache.
	blockCells = 2048
	// cachedCells is the size of a table that stays in a core's second cache.
	cachedCells = 1 << 16
	// mostBlockRows is about as many as a core can fetch at once.
	mostBlockRows = 24
)

func newBlock(columns, rows int) block {
	k, _ := kernel.Chosen() // Training and predicting report a bad choice.
	width := roundUp(columns, k.Doubles())
	return block{
		kernels: k, grid: kernel.Grid{Rows: rows, Width: width, Stride: width}, cells: pages.Make[float64](rows * width),
		copyRows: k.CopyRows(2*columns, 2*width), places: make([]int32, rows),
	}
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func (b *block) row(i int) []float64 { return b.cells[i*b.grid.Stride:][:b.grid.Stride] }

// perColumn points each list at zeros, one for each of the block's columns.
func (b *block) perColumn(lists ...*[]float64) {
	all := make([]float64, len(lists)*b.grid.Width)
	for i, list := range lists {
		*list = all[i*b.grid.Width:][:b.grid.Width]
	}
}

// through fills the block with the picked rows of a table, a few at a time, and yields how many it holds.
// Meanwhile the next ones are on their way to the cache.
func (b *block) through(table View, picked []int32) iter.Seq[int] {
	return func(yield func(int) bool) {
		isLarge := table.sparse == nil && len(table.values) > cachedCells
		if isLarge && b.prefetch == nil {
			b.prefetch = b.kernels.Prefetch(2 * table.stride)
		}
		for rows := range slices.Chunk(picked, b.grid.Rows) {
			b.fill(table, rows)
			picked = picked[len(rows):]
			if isLarge && len(picked) > 0 {
				b.prefetch(kernel.Floats(table.values), b.placesOf(table, picked[:min(len(rows), len(picked))]))
			}
			if !yield(len(rows)) {
				return
			}
		}
	}
}

func (b *block) fill(table View, rows []int32) {
	if table.sparse == nil && table.places == nil {
		b.copyRows(kernel.Floats(b.cells), kernel.Floats(table.values), b.placesOf(table, rows))
		return
	}
	for i, row := range rows {
		table.Row(row, b.row(i))
	}
}

// placesOf returns where some rows of a dense table begin, in [kernel.Floats]. It panics if the table lacks one.
func (b *block) placesOf(table View, rows []int32) []int32 {
	places := b.places[:len(rows)]
	for i, row := range rows {
		_ = table.values[(int(row)+1)*table.stride-1]
		places[i] = row * int32(2*table.stride)
	}
	return places
}
