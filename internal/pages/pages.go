// Package pages allocates arrays of numbers so that they are quick to map and to read.
package pages

import "unsafe"

const (
	lineBytes = 64
	hugeBytes = 2 << 20
	// A core that walks through an array of walkedBytes or more fetches up to about gapBytes past its end.
	walkedBytes, gapBytes = 4 << 10, 16 << 10
)

// Make returns n zeros that start on a cache line, so that no vector straddles two.
// Nothing else lies on their lines or just after them, so that workers never contend for a line.
//
// Large arrays get huge pages, which take far less time to map, and to find when rows are read at random.
func Make[T float32 | float64](n int) []T {
	size, unit, gap := int(unsafe.Sizeof(T(0))), lineBytes, lineBytes
	if n*size >= walkedBytes {
		gap = gapBytes
	}
	if n*size >= 2*hugeBytes {
		unit = hugeBytes
	}
	x := make([]T, n+(gap+unit)/size)
	skip := int(-uintptr(unsafe.Pointer(&x[0]))%uintptr(unit)) / size
	x = x[skip : skip+n : skip+n]
	if unit == hugeBytes {
		preferHuge(unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), n*size))
	}
	return x
}
