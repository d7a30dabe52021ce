package statevector

import (
	"math"
	"math/cmplx"

	"github.com/qneuron/qneuron/circuit"
)

// A compiler writes RZZ, a controlled phase or a swap as native gates between changes of
// basis. This file undoes that. It factors a run of gates as one-qubit gates, a diagonal,
// and one-qubit gates, which cancel against those of the neighboring runs.

const (
	// minFactoringQubits is the width from which a 4×4 matrix costs far more than factoring it.
	minFactoringQubits = 14
	// factoringTolerance is the largest entry that factoring drops as rounding error.
	factoringTolerance = 2e-13
)

// diagonalForm is the gate (after[0] ⊗ after[1]) · diagonal · (before[0] ⊗ before[1]).
type diagonalForm struct {
	before, after [2]circuit.Matrix2
	diagonal      circuit.Matrix4
}

// factorDiagonal returns m in diagonal form, and whether it has one. That holds for the
// unitaries of operator Schmidt rank 1 or 2.
func factorDiagonal(m *circuit.Matrix4) (f diagonalForm, ok bool) {
	// A 3×3 minor of the realigned matrix rejects a generic gate at little cost.
	minor := m[0][0]*(m[0][3]*m[3][0]-m[1][2]*m[2][1]) - m[0][1]*(m[0][2]*m[3][0]-m[1][2]*m[2][0]) + m[1][0]*(m[0][2]*m[2][1]-m[0][3]*m[2][0])
	if absSquared(minor) > 1e-22 {
		return f, false
	}
	f.diagonal = *m
	for k := range 2 {
		f.before[k] = findInputBasis(m, k)
		inverse := f.before[k].Adjoint()
		rightMul(&f.diagonal, &inverse, k)
	}
	// The image of |00⟩ is now a product state, whose factors determine the output bases.
	largest := 0
	for row := range 4 {
		if absSquared(f.diagonal[row][0]) > absSquared(f.diagonal[largest][0]) {
			largest = row
		}
	}
	for k := range 2 {
		f.after[k] = completeUnitary(f.diagonal[largest&^(1<<k)][0], f.diagonal[largest|1<<k][0])
	}
	for k := range 2 {
		inverse := f.after[k].Adjoint()
		leftMul(&f.diagonal, &inverse, k)
	}
	for i := range 4 {
		for j, z := range f.diagonal[i] {
			if i == j && !isUnit(z) || i != j && !(absSquared(z) < factoringTolerance*factoringTolerance) {
				return f, false
			}
			if f.diagonal[i][j] = 0; i == j {
				f.diagonal[i][j] = mulReal(z, 1/math.Sqrt(absSquared(z)))
			}
		}
	}
	return f, true
}

// completeUnitary returns a unitary whose first column is proportional to (zero, one).
func completeUnitary(zero, one complex128) circuit.Matrix2 {
	scale := 1 / math.Sqrt(absSquared(zero)+absSquared(one))
	zero, one = mulReal(zero, scale), mulReal(one, scale)
	return circuit.Matrix2{{zero, -cmplx.Conj(one)}, {one, cmplx.Conj(zero)}}
}

// findInputBasis returns the factor before[k] of m, if m has a diagonal form. Each 2×2
// block of m on qubit k is after[k] · diagonal · before[k], so the traceless part of
// the product of one block's adjoint and another is a multiple of before[k]† · Z · before[k].
func findInputBasis(m *circuit.Matrix4, k int) circuit.Matrix2 {
	var blocks [4]circuit.Matrix2
	for i := range blocks {
		row, column, step := i&1<<(1-k), i>>1<<(1-k), 1<<k
		blocks[i] = circuit.Matrix2{{m[row][column], m[row][column+step]}, {m[row+step][column], m[row+step][column+step]}}
	}
	var axis [3]float64 // on the Bloch sphere
	length := 0.0
	for i := range blocks {
		adjoint := blocks[i].Adjoint()
		for _, other := range blocks[i:] {
			p := adjoint.Mul(other)
			x, y, z := p[0][1]+p[1][0], 1i*(p[0][1]-p[1][0]), p[0][0]-p[1][1]
			for _, v := range [2][3]float64{{real(x), real(y), real(z)}, {imag(x), imag(y), imag(z)}} {
				if squared := v[0]*v[0] + v[1]*v[1] + v[2]*v[2]; squared > length {
					axis, length = v, squared
				}
			}
		}
	}
	if axis[0]*axis[0]+axis[1]*axis[1] < factoringTolerance*factoringTolerance/4 {
		return identity
	}
	return completeUnitary(complex(axis[2]+math.Copysign(math.Sqrt(length), axis[2]), 0), complex(axis[0], axis[1])).Adjoint()
}

// factorPair rewrites the fused pair p as a diagonal, and reports whether that is possible.
func (l *fuser) factorPair(p *pair) bool {
	if !l.factorsPairs {
		return false
	}
	whole := p.product
	for k := range p.before {
		rightMul(&whole, &p.before[k], k)
	}
	f, ok := factorDiagonal(&whole)
	if ok {
		p.before, p.product = f.before, f.diagonal
		for k, bitIndex := range p.bitIndices {
			l.pending[bitIndex] = l.pending[bitIndex].Mul(f.after[k])
		}
	}
	return ok
}

// isSwapTimesDiagonal reports whether m is a swap times a diagonal, possibly in other bases.
func (l *fuser) isSwapTimesDiagonal(m *circuit.Matrix4) bool {
	if isPlain := m[1][2] != 0 && hasSupportWithin(m, &swap4); isPlain || !l.factorsPairs {
		return isPlain
	}
	_, ok := factorDiagonal(&circuit.Matrix4{m[0], m[2], m[1], m[3]})
	return ok
}
