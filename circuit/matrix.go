package circuit

import (
	"math"
	"math/cmplx"
)

// Matrix2 is an operator on one qubit, by row and column.
type Matrix2 [2][2]complex128

// Matrix4 is an operator on two qubits, by row and column. The first target is
// the low bit of both indices.
type Matrix4 [4][4]complex128

// Mul returns the product m·n, in which n acts first.
func (m Matrix2) Mul(n Matrix2) Matrix2 {
	return Matrix2{
		{m[0][0]*n[0][0] + m[0][1]*n[1][0], m[0][0]*n[0][1] + m[0][1]*n[1][1]},
		{m[1][0]*n[0][0] + m[1][1]*n[1][0], m[1][0]*n[0][1] + m[1][1]*n[1][1]},
	}
}

// Adjoint returns the conjugate transpose of m.
func (m Matrix2) Adjoint() Matrix2 {
	return Matrix2{{cmplx.Conj(m[0][0]), cmplx.Conj(m[1][0])}, {cmplx.Conj(m[0][1]), cmplx.Conj(m[1][1])}}
}

// Transpose returns the transpose of m.
func (m Matrix2) Transpose() Matrix2 { return Matrix2{{m[0][0], m[1][0]}, {m[0][1], m[1][1]}} }

// Determinant returns the determinant of m.
func (m Matrix2) Determinant() complex128 { return m[0][0]*m[1][1] - m[0][1]*m[1][0] }

// Angles writes a unitary m as e^(i·phase) U(theta, phi, lambda), with theta in [0, π].
func (m Matrix2) Angles() (theta, phi, lambda, phase float64) {
	// Dividing out the determinant first keeps the result accurate when an entry is nearly zero and its
	// argument is dominated by rounding error.
	half := cmplx.Phase(m.Determinant()) / 2
	sum, difference := cmplx.Phase(m[1][1])-half, cmplx.Phase(m[1][0])-half
	theta = 2 * math.Atan2(cmplx.Abs(m[1][0]), cmplx.Abs(m[1][1]))
	return theta, sum + difference, sum - difference, half - sum
}

// Mul returns the product m·n, in which n acts first.
func (m Matrix4) Mul(n Matrix4) Matrix4 {
	var product Matrix4
	for i := range 4 {
		for j := range 4 {
			product[i][j] = m[i][0]*n[0][j] + m[i][1]*n[1][j] + m[i][2]*n[2][j] + m[i][3]*n[3][j]
		}
	}
	return product
}

// Adjoint returns the conjugate transpose of m.
func (m Matrix4) Adjoint() Matrix4 {
	var adjoint Matrix4
	for i := range 4 {
		for j := range 4 {
			adjoint[i][j] = cmplx.Conj(m[j][i])
		}
	}
	return adjoint
}

// Transpose returns the transpose of m.
func (m Matrix4) Transpose() Matrix4 {
	for i := range 4 {
		for j := range i {
			m[i][j], m[j][i] = m[j][i], m[i][j]
		}
	}
	return m
}

// SwapQubits returns m with its two targets exchanged: SWAP·m·SWAP.
func (m Matrix4) SwapQubits() Matrix4 {
	m[1], m[2] = m[2], m[1]
	for i := range m {
		m[i][1], m[i][2] = m[i][2], m[i][1]
	}
	return m
}

// Tensor returns the operator that applies first to the first target and second
// to the second.
func Tensor(first, second Matrix2) Matrix4 {
	var m Matrix4
	for i := range 4 {
		for j := range 4 {
			m[i][j] = first[i&1][j&1] * second[i>>1][j>>1]
		}
	}
	return m
}
