// Package coef holds the constants that the generated kernels and their Go twins share.
package coef

// ExpLimit bounds the argument of exp. As e⁻²⁵ is 1.4e-11, the square of an output is still a
// normal float32; denormal numbers are very slow on some CPUs.
const ExpLimit = 25

// Round is added to a small float32 to leave its nearest whole number n in the low bits, as
// n + 127. Shifted into the exponent field, those bits are 2ⁿ.
const Round = 0x1.8p23 + 127

// The polynomial p, lowest degree first, for which 2ʳ − 1 = r × p(r) on [−½, ½] with a relative error below 5e-7.
const (
	Exp0 = 0.6931471
	Exp1 = 0.24022353
	Exp2 = 0.05550524
	Exp3 = 0.009666204
	Exp4 = 0.0013324005
)

// The series log₂ m = 2 / ln 2 × (s + s³/3 + s⁵/5 + s⁷/7), where s = (m − 1) / (m + 1).
const (
	Log1 = 2.8853900817779268
	Log3 = Log1 / 3
	Log5 = Log1 / 5
	Log7 = Log1 / 7
	// RootHalfBits is √½ as a float32. Reducing m to [√½, √2) keeps |s| below 0.18.
	RootHalfBits = 0x3f3504f3
	// LeastLikely stands in for a probability of 0.
	LeastLikely = 1e-12
)

// Tiny is added and taken away again to round a number to a multiple of 2⁻⁶², which keeps an
// optimizer's decaying state out of the denormal range.
const Tiny = 0x1p-38

// Adam's constants. LeastSquare keeps the mean square normal, and its root is far below Epsilon.
const (
	Beta1       = 0.9
	Beta2       = 0.999
	Epsilon     = 1e-8
	LeastSquare = 1e-33
)

// RPROP's constants.
const (
	Grow        = 1.2
	Shrink      = 0.5
	LargestStep = 50
)

// BlockSide is the longest side of a block of a matrix product, in vectors.
const BlockSide = 8

// HasBlock reports whether there is a kernel for blocks of m × n vectors. It keeps one in the registers,
// beside a row of B and an element of A. Only a single row needs to be long, to hide the latency of its sums.
func HasBlock(m, n, registers int) bool { return m*n+n+1 <= registers && (n <= 4 || m == 1) }

// CanLookAhead reports whether a block takes long enough for the next one's operands to arrive meanwhile.
func CanLookAhead(m, n int) bool { return m*n >= 16 }

// LongestAdded is the most vectors of a row that are added to and multiplied at once. Each needs two registers.
func LongestAdded(registers int) int { return min(BlockSide, (registers-3)/2) }
