// Package kak decomposes one-qubit gates into Euler angles, and two-qubit gates by the KAK (Weyl)
// decomposition.
package kak

import (
	"cmp"
	"math"
	"math/cmplx"

	"github.com/qneuron/qneuron/circuit"
)

// SU2 is a one-qubit gate of determinant 1, given by its first column:
// it takes |0⟩ to A|0⟩ + B|1⟩.
type SU2 struct{ A, B complex128 }

const invSqrt2 = 1 / math.Sqrt2

// Fixed gates. X, Y, Z and H are i times the gates of those names.
var (
	I = SU2{1, 0}
	X = SU2{0, 1i}
	Y = SU2{0, -1}
	Z = SU2{1i, 0}
	H = SU2{invSqrt2 * 1i, invSqrt2 * 1i}
	// SX is the π/2 rotation about X, which maps the Y axis to the Z axis.
	SX = SU2{invSqrt2, -invSqrt2 * 1i}
)

// RX returns exp(−iθX/2).
func RX(theta float64) SU2 {
	sin, cos := math.Sincos(theta / 2)
	return SU2{complex(cos, 0), complex(0, -sin)}
}

// RY returns exp(−iθY/2).
func RY(theta float64) SU2 {
	sin, cos := math.Sincos(theta / 2)
	return SU2{complex(cos, 0), complex(sin, 0)}
}

// RZ returns exp(−iθZ/2), which is also the phase gate diag(1, e^iθ).
func RZ(theta float64) SU2 {
	sin, cos := math.Sincos(theta / 2)
	return SU2{complex(cos, -sin), 0}
}

// FromMatrix returns the gate that m is a multiple of.
func FromMatrix(m circuit.Matrix2) SU2 {
	det := m.Determinant()
	// 1 + det/|det| and i(1 − det/|det|) both point along the root of det.
	size := complex(math.Sqrt(Norm2(det)), 0)
	half := size + det
	if real(det) < 0 {
		half = 1i * (size - det)
	}
	return SU2{m[0][0] * cmplx.Conj(half), m[1][0] * cmplx.Conj(half)}.Normalized()
}

// SplitPhase writes m as e^(i·phase) times u.
func SplitPhase(m circuit.Matrix2) (u SU2, phase float64) {
	u = FromMatrix(m)
	return u, cmplx.Phase(m[0][0]*cmplx.Conj(u.A) + m[1][0]*cmplx.Conj(u.B))
}

// Norm2 returns the squared magnitude of z.
func Norm2(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// Normalized returns u scaled to be unitary.
func (u SU2) Normalized() SU2 {
	scale := complex(1/math.Sqrt(Norm2(u.A)+Norm2(u.B)), 0)
	return SU2{u.A * scale, u.B * scale}
}

// Then returns the gate that applies u and then v.
func (u SU2) Then(v SU2) SU2 {
	return SU2{v.A*u.A - cmplx.Conj(v.B)*u.B, v.B*u.A + cmplx.Conj(v.A)*u.B}
}

// Inverse returns the gate that undoes u.
func (u SU2) Inverse() SU2 { return SU2{cmplx.Conj(u.A), -u.B} }

// Matrix returns u by row and column.
func (u SU2) Matrix() circuit.Matrix2 {
	return circuit.Matrix2{{u.A, -cmplx.Conj(u.B)}, {u.B, cmplx.Conj(u.A)}}
}

// Diagonal reports whether u only changes phases, to within tolerance.
func (u SU2) Diagonal(tolerance float64) bool { return Norm2(u.B) <= tolerance*tolerance }

// Antidiagonal reports whether u is X with phases, to within tolerance.
func (u SU2) Antidiagonal(tolerance float64) bool { return Norm2(u.A) <= tolerance*tolerance }

// Balanced reports whether u takes |0⟩ to the equator, to within tolerance.
func (u SU2) Balanced(tolerance float64) bool { return math.Abs(Norm2(u.A)-0.5) <= tolerance }

// Identity reports whether u does nothing, to within tolerance.
func (u SU2) Identity(tolerance float64) bool {
	return u.Diagonal(tolerance) && math.Abs(imag(u.A)) <= tolerance
}

// Euler writes u as RZ(before), RY(theta) and RZ(after), with theta in [0, π].
func (u SU2) Euler() (before, theta, after float64) {
	a, b := cmplx.Phase(u.A), cmplx.Phase(u.B)
	return -a - b, 2 * math.Atan2(math.Sqrt(Norm2(u.B)), math.Sqrt(Norm2(u.A))), b - a
}

// Axis writes u as basis⁻¹, RZ(angle) and basis, exactly and so with its sign.
// A gate and its inverse have the same basis.
func (u SU2) Axis() (basis SU2, angle float64) {
	x, y, z := -imag(u.B), real(u.B), -imag(u.A)
	across := math.Hypot(x, y)
	if across == 0 {
		return I, 2 * math.Atan2(z, real(u.A))
	}
	sign := math.Copysign(1, cmp.Or(y, x))
	basis = RY(math.Atan2(across, sign*z)).Then(RZ(math.Atan2(math.Abs(y), sign*x)))
	return basis, 2 * math.Atan2(sign*math.Hypot(across, z), real(u.A))
}
