// Package stabilizer simulates Clifford circuits in polynomial time.
//
// A [Tableau] is one stabilizer state. A [FrameSampler] runs a circuit once on a
// tableau for a reference sample, and derives all shots from it by propagating Pauli
// frames, 64 shots to a word. Both follow Gidney, "Stim: a fast stabilizer circuit
// simulator" (2021).
package stabilizer

import (
	"math/bits"
	"math/cmplx"

	"github.com/qneuron/qneuron/circuit"
)

// Gate is a Clifford gate G on one or two qubits, up to a global phase. Its arrays are
// indexed by generator: X and Z of the first qubit, then X and Z of the second.
type Gate struct {
	preimages [4]term  // G†PG
	images    [4]uint8 // the generators in GPG†
}

// term is i^phase times the product of the generators whose bits are set, in index order.
type term struct{ generators, phase uint8 }

// tolerance is the largest error in a matrix entry that is treated as round-off.
const tolerance = 1e-13

var (
	powersOfI         = [4]complex128{1, 1i, -1, -1i}
	identityImages    = [4]uint8{1, 2, 4, 8}
	generatorMatrices = func() [4]circuit.Matrix4 {
		i, x, z := circuit.I.Matrix2(), circuit.X.Matrix2(), circuit.Z.Matrix2()
		return [4]circuit.Matrix4{circuit.Tensor(x, i), circuit.Tensor(z, i), circuit.Tensor(i, x), circuit.Tensor(i, z)}
	}()
)

// Recognize returns the gate with the unitary matrix m, or nil if m is not Clifford.
// A one-qubit gate u has the matrix circuit.Tensor(u, identity).
func Recognize(m circuit.Matrix4) *Gate {
	gate, adjoint := new(Gate), m.Adjoint()
	for k, generator := range generatorMatrices {
		preimage, isPauli := recognizeTerm(adjoint.Mul(generator).Mul(m))
		if !isPauli {
			return nil
		}
		gate.preimages[k] = preimage
		// The inverse of a symplectic matrix is its transpose with X and Z exchanged.
		for j := range gate.images {
			gate.images[j] |= preimage.generators >> (j ^ 1) & 1 << (k ^ 1)
		}
	}
	return gate
}

// recognizeTerm returns m as a Pauli term, and whether it is one.
func recognizeTerm(m circuit.Matrix4) (term, bool) {
	for x := range uint8(4) {
		for phase, factor := range powersOfI {
			if cmplx.Abs(m[x][0]-factor) > tolerance {
				continue
			}
			var z uint8
			for bit := uint8(1); bit < 4; bit <<= 1 {
				if real(m[x^bit][bit]/factor) < 0 {
					z |= bit
				}
			}
			return term{x&1 | z&1<<1 | x&2<<1 | z&2<<2, uint8(phase)}, matchesTerm(&m, x, z, factor)
		}
	}
	return term{}, false
}

func matchesTerm(m *circuit.Matrix4, x, z uint8, factor complex128) bool {
	for column := range uint8(4) {
		m[column^x][column] -= factor * powersOfI[2*bits.OnesCount8(column&z)&3]
		for _, row := range m {
			if !(cmplx.Abs(row[column]) <= tolerance) {
				return false
			}
		}
	}
	return true
}

// IsPauli reports whether g is a tensor product of Pauli operators.
func (g *Gate) IsPauli() bool { return g.images == identityImages }

// getPauliFactors returns the generators whose product is the Pauli gate g.
func (g *Gate) getPauliFactors() (generators uint8) {
	for k, preimage := range g.preimages {
		generators |= preimage.phase >> 1 << (k ^ 1)
	}
	return generators
}
