package kak

import (
	"math"
	"math/cmplx"

	"github.com/qneuron/qneuron/circuit"
)

// normalizeDeterminant scales a unitary to determinant 1.
func normalizeDeterminant(m circuit.Matrix4) circuit.Matrix4 {
	minor := func(row, j, k int) complex128 { return m[row][j]*m[row+1][k] - m[row][k]*m[row+1][j] }
	det := minor(0, 0, 1)*minor(2, 2, 3) - minor(0, 0, 2)*minor(2, 1, 3) + minor(0, 0, 3)*minor(2, 1, 2) +
		minor(0, 1, 2)*minor(2, 0, 3) - minor(0, 1, 3)*minor(2, 0, 2) + minor(0, 2, 3)*minor(2, 0, 1)
	phase := cmplx.Rect(1, -cmplx.Phase(det)/4)
	for i := range m {
		for j := range m {
			m[i][j] *= phase
		}
	}
	return m
}

// factorTensor factors a tensor product of one-qubit gates, using the largest entry of its first row
// as the pivot.
func factorTensor(m circuit.Matrix4) [2]SU2 {
	column := 0
	for j := range 4 {
		if Norm2(m[0][j]) > Norm2(m[0][column]) {
			column = j
		}
	}
	var low, high circuit.Matrix2
	for i := range 2 {
		for j := range 2 {
			low[i][j], high[i][j] = m[i][column&2|j], m[i<<1][column&1|j<<1]
		}
	}
	return [2]SU2{FromMatrix(low), FromMatrix(high)}
}

// diagonalize writes a symmetric unitary as rotation·diag(values)·rotationᵀ with a real rotation.
// Its real and imaginary parts commute, so simultaneous Jacobi rotations find their common
// eigenvectors even for nearly degenerate eigenvalues, where diagonalizing one part fails.
func diagonalize(m circuit.Matrix4) (values [4]complex128, rotation circuit.Matrix4) {
	const (
		negligible = 1e-30 // of a squared entry
		maxSweeps  = 60
		stuckAfter = 10 // sweeps; convergence takes about five
	)
	for i := range 4 {
		rotation[i][i] = 1
	}
	for sweep, moved := 1, true; moved && sweep <= maxSweeps; sweep++ {
		before := sumOffDiagonal(&m)
		for p := range 3 {
			for q := p + 1; q < 4; q++ {
				if Norm2(m[p][q]) > negligible {
					sin, cos := computeJacobiAngle(m[p][p]-m[q][q], 2*m[p][q])
					applyJacobiRotation(&m, &rotation, p, q, sin, cos)
				}
			}
		}
		// An input that is not exactly unitary leaves a residual that no rotation removes.
		left := sumOffDiagonal(&m)
		moved = left > 6*negligible && (left < before/4 || left > 1e-20)
		if moved && sweep%stuckAfter == 0 { // escape a saddle point with an arbitrary rotation
			applyJacobiRotation(&m, &rotation, 0, 1+sweep/stuckAfter%3, 0.6, 0.8)
		}
	}
	return [4]complex128{m[0][0], m[1][1], m[2][2], m[3][3]}, rotation
}

func sumOffDiagonal(m *circuit.Matrix4) float64 {
	return Norm2(m[0][1]) + Norm2(m[0][2]) + Norm2(m[0][3]) + Norm2(m[1][2]) + Norm2(m[1][3]) + Norm2(m[2][3])
}

// computeJacobiAngle returns the smallest rotation that maximizes |gap·cos 2θ + coupling·sin 2θ|.
func computeJacobiAngle(gap, coupling complex128) (sin, cos float64) {
	x, y := Norm2(gap)-Norm2(coupling), 2*(real(gap)*real(coupling)+imag(gap)*imag(coupling))
	r := math.Sqrt(x*x + y*y)
	if r == 0 {
		return 0, 1
	}
	// (x, y) points along 4θ. Halve it twice, each time by the stable formula.
	if x >= 0 {
		x += r
	} else {
		x, y = math.Abs(y), math.Copysign(r-x, y)
	}
	x += math.Sqrt(x*x + y*y)
	r = math.Sqrt(x*x + y*y)
	return y / r, x / r
}

func applyJacobiRotation(m, rotation *circuit.Matrix4, p, q int, sin, cos float64) {
	mix := func(a, b complex128) (complex128, complex128) {
		return complex(cos*real(a)+sin*real(b), cos*imag(a)+sin*imag(b)), complex(cos*real(b)-sin*real(a), cos*imag(b)-sin*imag(a))
	}
	for k := range 4 {
		m[k][p], m[k][q] = mix(m[k][p], m[k][q])
		rotation[k][p], rotation[k][q] = mix(rotation[k][p], rotation[k][q])
	}
	for k := range 4 {
		m[p][k], m[q][k] = mix(m[p][k], m[q][k])
	}
}
