package nn

import "runexp/internal/pages"

// lineFloats is the number of floats in a cache line.
const lineFloats = 16

func aligned(n int) []float32 { return pages.Make[float32](n) }

// spread lengthens a stride that would map successive rows to only a few of the cache's sets.
func spread(stride int) int {
	if stride%(8*lineFloats) == 0 {
		return stride + lineFloats
	}
	return stride
}

func ceilDiv(n, unit int) int { return (n + unit - 1) / unit }
func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }

func fill[T any](list []T, x T) {
	for i := range list {
		list[i] = x
	}
}

func copyStrided(dst []float32, dstStride int, src []float32, srcStride, n int) {
	if dstStride == 1 && srcStride == 1 {
		copy(dst, src[:n])
		return
	}
	for i := range n {
		dst[i*dstStride] = src[i*srcStride]
	}
}
