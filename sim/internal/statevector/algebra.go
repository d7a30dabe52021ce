package statevector

import (
	"math"
	"math/cmplx"
	"unsafe"

	"github.com/qneuron/qneuron/circuit"
)

const (
	// roundoff is the magnitude below which a matrix entry counts as rounding error.
	roundoff = 1e-15
	// unitarityTolerance is the largest deviation from unitarity that a long product of
	// unitaries may accumulate and still count as unitary.
	unitarityTolerance = 1e-13
)

var (
	identity  = circuit.Matrix2{{1, 0}, {0, 1}}
	pauliX    = circuit.Matrix2{{0, 1}, {1, 0}}
	hadamard  = circuit.Matrix2{{math.Sqrt2 / 2, math.Sqrt2 / 2}, {math.Sqrt2 / 2, -math.Sqrt2 / 2}}
	identity4 = circuit.Matrix4{{0: 1}, {1: 1}, {2: 1}, {3: 1}}
	swap4     = circuit.Matrix4{{0: 1}, {2: 1}, {1: 1}, {3: 1}}
)

// The kernels and the Ops list hold matrices as flat row-major slices, which have the
// layout of the nested arrays. These functions convert without copying.

func asMatrix2(m []complex128) *circuit.Matrix2 {
	return (*circuit.Matrix2)(unsafe.Pointer((*[4]complex128)(m)))
}
func asMatrix4(m []complex128) *circuit.Matrix4 {
	return (*circuit.Matrix4)(unsafe.Pointer((*[16]complex128)(m)))
}
func entries2(m *circuit.Matrix2) *[4]complex128  { return (*[4]complex128)(unsafe.Pointer(m)) }
func entries4(m *circuit.Matrix4) *[16]complex128 { return (*[16]complex128)(unsafe.Pointer(m)) }

func absSquared(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func mulReal(z complex128, x float64) complex128 { return complex(real(z)*x, imag(z)*x) }

func isUnit(z complex128) bool { return math.Abs(absSquared(z)-1) < unitarityTolerance }

// snapPhase rounds z to ±1 or ±i if it is within roundoff of one, so that destructive
// interference is exact.
func snapPhase(z complex128) complex128 {
	switch {
	case !isUnit(z):
	case math.Abs(imag(z)) < roundoff:
		return complex(math.Copysign(1, real(z)), 0)
	case math.Abs(real(z)) < roundoff:
		return complex(0, math.Copysign(1, imag(z)))
	}
	return z
}

func isUnitary(m *circuit.Matrix2) bool {
	return math.Abs(absSquared(m[0][0])+absSquared(m[1][0])-1) < unitarityTolerance && math.Abs(absSquared(m[0][1])+absSquared(m[1][1])-1) < unitarityTolerance &&
		absSquared(m[0][0]*cmplx.Conj(m[0][1])+m[1][0]*cmplx.Conj(m[1][1])) < unitarityTolerance*unitarityTolerance
}

// isDense reports whether m is neither diagonal nor antidiagonal.
func isDense(m *circuit.Matrix2) bool {
	on, off := absSquared(m[0][0])+absSquared(m[1][1]), absSquared(m[0][1])+absSquared(m[1][0])
	return off > roundoff*roundoff*on && on > roundoff*roundoff*off
}

// isMostlyAntidiagonal reports whether the antidiagonal of m has a larger norm than its
// diagonal.
func isMostlyAntidiagonal(m *circuit.Matrix2) bool {
	return absSquared(m[0][1])+absSquared(m[1][0]) > (absSquared(m[0][0])+absSquared(m[1][1]))*(1+unitarityTolerance)
}

// A rotation is gain · diag(1, after) · [1 -tangent; tangent 1] · diag(1, before).
type rotation struct {
	gain, before, after complex128
	tangent             float64
}

// factorRotation decomposes a dense u that is not mostly antidiagonal. The decomposition
// exists for a unitary between two diagonals, such as the Kraus operators of damping; ok
// is false if those are far from unitary. For a real u, r.before is 1.
func factorRotation(u *circuit.Matrix2) (r rotation, ok bool) {
	inverse := reciprocal(u[0][0])
	ratio, diagonal := -u[0][1]*inverse, u[1][1]*inverse
	t := math.Sqrt(absSquared(ratio))
	if !isUnitary(u) {
		t = math.Sqrt(t * math.Sqrt(absSquared(u[1][0])/absSquared(u[1][1])))
	}
	t = math.Copysign(t, real(ratio))
	before := mulReal(ratio, 1/t)
	after := diagonal * reciprocal(before)
	if math.Abs(math.Abs(t)-1) < roundoff {
		t = math.Copysign(1, t)
	}
	ok = absSquared(u[1][0]-mulReal(u[0][0]*after, t)) < unitarityTolerance*unitarityTolerance && isWellScaled(u[0][0]) && isWellScaled(before) && isWellScaled(after)
	return rotation{u[0][0], snapPhase(before), snapPhase(after), t}, ok
}

func isWellScaled(z complex128) bool { return absSquared(z) > 0.4 && absSquared(z) < 1.5 }

func reciprocal(z complex128) complex128 { return mulReal(cmplx.Conj(z), 1/absSquared(z)) }

// combineRows left-multiplies rows i and j of a by m.
func combineRows(a *circuit.Matrix4, m *circuit.Matrix2, i, j int) {
	top, bottom := &a[i&3], &a[j&3]
	for k, x := range top {
		y := bottom[k]
		top[k], bottom[k] = m[0][0]*x+m[0][1]*y, m[1][0]*x+m[1][1]*y
	}
}

// leftMulControlled sets a to m·a, with m on qubit k (0 or 1) where the other qubit
// has the given value.
func leftMulControlled(a *circuit.Matrix4, m *circuit.Matrix2, k, other int) {
	row := other << (1 - k)
	combineRows(a, m, row, row|1<<k)
}

// leftMul sets a to m·a, with m on qubit k.
func leftMul(a *circuit.Matrix4, m *circuit.Matrix2, k int) {
	if *m != identity {
		leftMulControlled(a, m, k, 0)
		leftMulControlled(a, m, k, 1)
	}
}

// rightMul sets a to a·m, with m on qubit k.
func rightMul(a *circuit.Matrix4, m *circuit.Matrix2, k int) {
	if *m != identity {
		for i := range a {
			for _, j := range [2]int{0, 2 >> k} {
				x, y := &a[i][j&3], &a[i][(j|1<<k)&3]
				*x, *y = m[0][0]**x+m[1][0]**y, m[0][1]**x+m[1][1]**y
			}
		}
	}
}

// hasSupportWithin reports whether a is zero wherever the pattern is, to rounding.
func hasSupportWithin(a, pattern *circuit.Matrix4) bool {
	limit := roundoff * roundoff * (absSquared(a[0][0]) + absSquared(a[3][3]))
	for i, z := range entries4(a) {
		if entries4(pattern)[i] == 0 && absSquared(z) > limit {
			return false
		}
	}
	return true
}
