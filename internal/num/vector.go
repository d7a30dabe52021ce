package num

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/internal/cpu"
)

//go:generate go run -C ../_asm ./num -out ../num/loops_amd64.s -stubs ../num/loops_amd64.go -pkg num

// The inner loops of [NNLS], of training and of matrix product states. gonum's assembly uses only SSE2, so they have AVX2 versions.

// Dot returns the dot product of x and the start of y.
func Dot(x, y []float64) float64 {
	if cpu.HasAVX2 {
		return dotAVX2(x, y[:len(x)])
	}
	return floats.Dot(x, y[:len(x)])
}

// AddScaled adds a·x to y.
func AddScaled(y []float64, a float64, x []float64) {
	if cpu.HasAVX2 {
		addScaledAVX2(y[:len(x)], a, x)
		return
	}
	floats.AddScaled(y[:len(x)], a, x)
}

// ComplexDot returns the inner product of x, conjugated, and the start of y.
func ComplexDot(x, y []complex128) complex128 {
	if cpu.HasAVX2 {
		return complex(complexDotAVX2(x, y[:len(x)]))
	}
	return cmplxs.Dot(x, y[:len(x)])
}

// ComplexAddScaled adds a·x to y.
func ComplexAddScaled(y []complex128, a complex128, x []complex128) {
	if cpu.HasAVX2 {
		complexAddScaledAVX2(y[:len(x)], real(a), imag(a), x)
		return
	}
	cmplxs.AddScaled(y[:len(x)], a, x)
}

// applyGivens replaces x and y by c·x + s·y and c·y − s·x.
func applyGivens(x, y []float64, c, s float64) {
	y = y[:len(x)]
	if cpu.HasAVX2 {
		rotateAVX2(x, y, c, s)
		return
	}
	for i := range x {
		x[i], y[i] = c*x[i]+s*y[i], c*y[i]-s*x[i]
	}
}

// HingeLanes divides the length of every slice of a [Hinge].
const HingeLanes = 8

// A Hinge is a periodic, piecewise linear cost of a vector t: the sum of
// max(0, Slope[i]·d − Offset[i]), where d is the distance from t[i] to the
// nearest integer. An entry with both 0 contributes 0 and is used as padding.
type Hinge struct {
	Slope, Offset []float32
}

// Step sets dst to src + a·x + b·y and returns its cost. The entries of dst must be below
// 2²² in magnitude. The result is bit-identical on every processor, because annealing
// would amplify any difference.
func (h *Hinge) Step(dst, src, x, y []float32, a, b float32) float32 {
	n := len(h.Slope)
	if cpu.HasAVX2 {
		return hingeAVX2(dst[:n], src[:n], x[:n], y[:n], h.Slope, h.Offset[:n], a, b)
	}
	return h.stepPortable(dst, src, x, y, a, b)
}

// stepPortable is the reference implementation of Step. Its explicit conversions prevent
// the compiler from emitting FMA instructions.
func (h *Hinge) stepPortable(dst, src, x, y []float32, a, b float32) float32 {
	const roundingBias = 3 << 22 // adding it rounds a float32 to an integer
	n := len(h.Slope)
	dst, src, x, y = dst[:n], src[:n], x[:n], y[:n]
	offset := h.Offset[:n]
	var sum [HingeLanes]float32
	for i, slope := range h.Slope {
		t := float32(a*x[i]) + float32(b*y[i]) + src[i]
		dst[i] = t
		cost := float32(slope*abs32(t-(float32(t+roundingBias)-roundingBias))) - offset[i]
		sum[i%HingeLanes] += cost + abs32(cost) // twice max(0, cost), without a branch
	}
	return ((sum[0] + sum[4] + (sum[2] + sum[6])) + (sum[1] + sum[5] + (sum[3] + sum[7]))) / 2
}

func abs32(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// BitSlicedWidth is the bit width of each integer in a [BitSliced].
const BitSlicedWidth = 16

// BitSliced holds 64 unsigned integers: bit i of word k is bit k of integer i.
type BitSliced [BitSlicedWidth]uint64

// MaskedSum returns the sum of the integers i of each blocks[j] for which bit i of
// masks[j] is set.
func MaskedSum(blocks []BitSliced, masks []uint64) int64 {
	blocks = blocks[:len(masks)]
	if cpu.HasVPOPCNTDQ && len(masks) > 0 {
		return maskedSumVPOPCNTDQ(&blocks[0][0], masks)
	}
	var sum int
	for i, mask := range masks {
		block := &blocks[i]
		for k := 0; k < BitSlicedWidth; k += 4 {
			sum += (bits.OnesCount64(mask&block[k]) + 2*bits.OnesCount64(mask&block[k+1]) +
				4*bits.OnesCount64(mask&block[k+2]) + 8*bits.OnesCount64(mask&block[k+3])) << k
		}
	}
	return int64(sum)
}

// TransposeBits exchanges bit i of word j with bit j of word i.
func TransposeBits(words *[64]uint64) {
	for width, low := 32, uint64(1<<32-1); width > 0; width, low = width/2, low^low<<(width/2) {
		for i := 0; i < 64; i = (i + width + 1) &^ width {
			difference := (words[i]>>width ^ words[i+width]) & low
			words[i] ^= difference << width
			words[i+width] ^= difference
		}
	}
}
