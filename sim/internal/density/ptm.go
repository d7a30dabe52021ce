package density

import (
	"math/cmplx"

	"github.com/qneuron/qneuron/circuit"
)

// PTM1 is the Pauli transfer matrix of a linear map on one qubit, with rows and columns in the order
// I, X, Y, Z.
type PTM1 [4][4]float64

// PTM2 is a two-qubit Pauli transfer matrix. An index is the first qubit's plus 4 times the second's.
type PTM2 [16][16]float64

// Diagonal returns the map that scales each Pauli component.
func Diagonal(i, x, y, z float64) PTM1 { return PTM1{{0: i}, {1: x}, {2: y}, {3: z}} }

// Relax returns thermal relaxation toward |0⟩. population and coherence are the remaining fractions of
// the population of |1⟩ and of the off-diagonal terms.
func Relax(population, coherence float64) PTM1 {
	m := Diagonal(1, coherence, coherence, population)
	m[3][0] = 1 - population
	return m
}

// Project returns the map ρ → zero·P₀ρP₀ + one·P₁ρP₁, where P₀ and P₁ project on |0⟩ and |1⟩.
func Project(zero, one float64) PTM1 {
	mean, halfDifference := (zero+one)/2, (zero-one)/2
	return PTM1{0: {0: mean, 3: halfDifference}, 3: {0: halfDifference, 3: mean}}
}

// FlipBit returns the map on a classical bit that flips 0 with probability p1Given0, and 1 with
// probability p0Given1.
func FlipBit(p1Given0, p0Given1 float64) PTM1 {
	return PTM1{0: {1}, 3: {0: p0Given1 - p1Given0, 3: 1 - p1Given0 - p0Given1}}
}

// Select returns the map that measures the first qubit, and applies maps[outcome] to the second.
func Select(maps *[2]PTM1) *PTM2 {
	m := new(PTM2)
	for row := range maps[0] {
		for column, zero := range maps[0][row] {
			one := maps[1][row][column]
			m[4*row][4*column], m[4*row+3][4*column+3] = (zero+one)/2, (zero+one)/2
			m[4*row][4*column+3], m[4*row+3][4*column] = (zero-one)/2, (zero-one)/2
		}
	}
	return m
}

// Depolarize2 returns ρ → (1−p)ρ + p I/4.
func Depolarize2(p float64) *PTM2 {
	m := &PTM2{{1}}
	for i := 1; i < len(m); i++ {
		m[i][i] = 1 - p
	}
	return m
}

func pauliMatrices() [4]circuit.Matrix2 {
	return [4]circuit.Matrix2{circuit.I.Matrix2(), circuit.X.Matrix2(), circuit.Y.Matrix2(), circuit.Z.Matrix2()}
}

// Unitary1 returns ρ → UρU†.
func Unitary1(u circuit.Matrix2) PTM1 {
	m := PTM1{{1}}
	for column, pauli := range pauliMatrices() {
		if column > 0 {
			image := u.Mul(pauli).Mul(u.Adjoint())
			m[1][column], m[2][column], m[3][column] = real(image[1][0]), imag(image[1][0]), real(image[0][0])
		}
	}
	return m
}

// Unitary2 returns ρ → UρU†.
func Unitary2(u circuit.Matrix4) *PTM2 {
	var basis [16]circuit.Matrix4
	for i, p := 0, pauliMatrices(); i < len(basis); i++ {
		basis[i] = circuit.Tensor(p[i%4], p[i/4])
	}
	m := new(PTM2)
	for column := range basis {
		image := u.Mul(basis[column]).Mul(u.Adjoint())
		for row := range basis {
			for k := range 16 {
				m[row][column] += real(cmplx.Conj(basis[row][k/4][k%4])*image[k/4][k%4]) / 4
			}
		}
	}
	return m
}

// compose returns the map that applies first and then m.
func (m *PTM1) compose(first *PTM1) (product PTM1) {
	for i := range m {
		for k := range m {
			product[i][k] = m[i][0]*first[0][k] + m[i][1]*first[1][k] + m[i][2]*first[2][k] + m[i][3]*first[3][k]
		}
	}
	return product
}

// compose returns the map that applies first and then m. It skips the zeros of m, which is usually
// sparse.
func (m *PTM2) compose(first *PTM2) (product PTM2) {
	for i := range m {
		for k, factor := range &m[i] {
			if factor != 0 {
				for j, entry := range &first[k] {
					product[i][j] += factor * entry
				}
			}
		}
	}
	return product
}

func tensorProduct(first, second *PTM1) *PTM2 {
	m := new(PTM2)
	for i := range m {
		for k := range m {
			m[i][k] = first[i%4][k%4] * second[i/4][k/4]
		}
	}
	return m
}

// swapQubits returns m with its qubits exchanged.
func (m *PTM2) swapQubits() *PTM2 {
	s := new(PTM2)
	for i := range m {
		for k := range m {
			s[i/4+i%4*4][k/4+k%4*4] = m[i][k]
		}
	}
	return s
}
