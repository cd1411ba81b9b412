package pages

import (
	"testing"
	"unsafe"
)

func TestArraysAreAligned(t *testing.T) {
	for n, unit := range map[int]uintptr{1: lineBytes, 17: lineBytes, 5000: lineBytes, hugeBytes: hugeBytes} {
		x := Make[float64](n)
		if start := uintptr(unsafe.Pointer(&x[0])); start%unit != 0 || len(x) != n || cap(x) != n {
			t.Errorf("%d numbers start at %#x, with the length %d and the capacity %d", n, start, len(x), cap(x))
		}
	}
}
