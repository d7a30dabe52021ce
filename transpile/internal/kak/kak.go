package kak

import (
	"math"
	"math/cmplx"

	"github.com/qneuron/qneuron/circuit"
)

// Quarter is the largest coordinate: that of a CZ.
const Quarter = math.Pi / 4

// Coordinates (a, b, c) are the Weyl coordinates of the gate exp(i(a XX + b YY + c ZZ)). In
// canonical form they lie in (−π/4, π/4] and descend in magnitude, and those within tolerance of 0
// or π/4 are exact.
type Coordinates [3]float64

// Swap is the gate that exchanges two qubits.
var Swap = Coordinates{Quarter, Quarter, Quarter}

// Cost returns the number of CZ gates that canonical coordinates take.
func (c Coordinates) Cost() int {
	switch {
	case c[2] != 0:
		return 3
	case c == Coordinates{}:
		return 0
	case c == Coordinates{Quarter}:
		return 1
	}
	return 2
}

// MirrorCost returns the number of CZ gates that c takes together with a swap.
func (c Coordinates) MirrorCost() int {
	switch {
	case c == Swap:
		return 0
	case c == Coordinates{Quarter, Quarter}:
		return 1
	case c[0] == Quarter:
		return 2
	}
	return 3
}

// Matrix returns the gate that c stands for.
func (c Coordinates) Matrix() circuit.Matrix4 {
	phase := cmplx.Rect(1, c[2])
	sin, cos := math.Sincos(c[0] - c[1])
	keepEven, flipEven := phase*complex(cos, 0), phase*complex(0, sin)
	sin, cos = math.Sincos(c[0] + c[1])
	keepOdd, flipOdd := cmplx.Conj(phase)*complex(cos, 0), cmplx.Conj(phase)*complex(0, sin)
	return circuit.Matrix4{{keepEven, 0, 0, flipEven}, {0, keepOdd, flipOdd, 0}, {0, flipOdd, keepOdd, 0}, {flipEven, 0, 0, keepEven}}
}

// Decomposition is a two-qubit gate as one-qubit gates, a canonical gate, and
// one-qubit gates again. Qubit 0 is the low bit of a matrix's indices.
type Decomposition struct {
	Before [2]SU2
	Coordinates
	After [2]SU2
	Phase float64 // global
}

// computeColumn returns the image of |00⟩ under d, without its global phase.
func (d *Decomposition) computeColumn() [4]complex128 {
	first, second := d.Before[0], d.Before[1]
	column := [4]complex128{first.A * second.A, first.B * second.A, first.A * second.B, first.B * second.B}
	for _, m := range [...]circuit.Matrix4{d.Matrix(), Pair(d.After[0], d.After[1])} {
		input := column
		for i, row := range m {
			column[i] = row[0]*input[0] + row[1]*input[1] + row[2]*input[2] + row[3]*input[3]
		}
	}
	return column
}

// computePhase returns the phase of expected relative to the image of |00⟩ under d.
func (d *Decomposition) computePhase(expected [4]complex128) float64 {
	var overlap complex128
	for i, amplitude := range d.computeColumn() {
		overlap += cmplx.Conj(amplitude) * expected[i]
	}
	return cmplx.Phase(overlap)
}

// Pair returns the matrix of a gate on each of two qubits.
func Pair(first, second SU2) circuit.Matrix4 { return circuit.Tensor(first.Matrix(), second.Matrix()) }

// In the magic basis, products of one-qubit gates are real, and canonical gates are diagonal.
var magic = circuit.Matrix4{
	{invSqrt2, invSqrt2 * 1i, 0, 0}, {0, 0, invSqrt2 * 1i, invSqrt2}, {0, 0, invSqrt2 * 1i, -invSqrt2}, {invSqrt2, -invSqrt2 * 1i, 0, 0},
}

// Decompose returns the KAK decomposition of a unitary, in canonical form.
func Decompose(u circuit.Matrix4, tolerance float64) Decomposition {
	unmagic, column := magic.Adjoint(), [4]complex128{u[0][0], u[1][0], u[2][0], u[3][0]}
	u = normalizeDeterminant(unmagic.Mul(u).Mul(magic))
	squares, right := diagonalize(u.Transpose().Mul(u))
	var angles [4]float64
	for k := range 3 {
		angles[k] = cmplx.Phase(squares[k]) / 2
		angles[3] -= angles[k]
	}
	left := u.Mul(right)
	for k, angle := range angles {
		phase := cmplx.Rect(1, -angle)
		for row := range left {
			left[row][k] *= phase
		}
	}
	d := Decomposition{
		Before:      factorTensor(magic.Mul(right.Transpose()).Mul(unmagic)),
		Coordinates: Coordinates{(angles[0] + angles[2]) / 2, (angles[1] + angles[2]) / 2, (angles[0] + angles[1]) / 2},
		After:       factorTensor(magic.Mul(left).Mul(unmagic)),
	}
	d.canonicalize(tolerance)
	d.Phase = d.computePhase(column)
	return d
}

// Mirror returns the decomposition of d followed by a swap.
func (d Decomposition) Mirror(tolerance float64) Decomposition {
	column := d.computeColumn()
	column[1], column[2] = column[2], column[1]
	d.After[0], d.After[1] = d.After[1], d.After[0]
	for axis := range d.Coordinates {
		d.Coordinates[axis] -= Quarter
	}
	d.canonicalize(tolerance)
	d.Phase += d.computePhase(column)
	return d
}

func (d *Decomposition) canonicalize(tolerance float64) {
	paulis := [3]SU2{X, Y, Z}
	c := &d.Coordinates
	for axis, value := range c {
		periods := math.Ceil((value - Quarter - tolerance) / (2 * Quarter))
		if int(periods)%2 != 0 {
			d.Before[0], d.Before[1] = d.Before[0].Then(paulis[axis]), d.Before[1].Then(paulis[axis])
		}
		switch value -= periods * 2 * Quarter; {
		case math.Abs(value) <= tolerance:
			value = 0
		case value >= Quarter-tolerance:
			value = Quarter
		}
		c[axis] = value
	}
	for _, i := range [...]int{0, 1, 0} {
		if math.Abs(c[i]) >= math.Abs(c[i+1]) {
			continue
		}
		// A π rotation about the bisector of two axes exchanges them.
		exchange := SU2{paulis[i].A + paulis[i+1].A, paulis[i].B + paulis[i+1].B}.Normalized()
		c[i], c[i+1] = c[i+1], c[i]
		for q := range 2 {
			d.Before[q], d.After[q] = d.Before[q].Then(exchange), exchange.Then(d.After[q])
		}
	}
}

// ZZ returns the matrix exp(iψ ZZ).
func ZZ(psi float64) circuit.Matrix4 { return Coordinates{2: psi}.Matrix() }

// TwoCZDiagonal returns a ψ for which ZZ(ψ) followed by u takes at most two CZ gates.
// That holds when the trace of u·YY·uᵀ·YY is real (Shende, Markov and Bullock),
// and its imaginary part is a sinusoid in ψ.
func TwoCZDiagonal(u circuit.Matrix4) float64 {
	u = normalizeDeterminant(u)
	// form(j, k) is the bilinear form Y⊗Y of columns j and k of u.
	form := func(j, k int) complex128 {
		return u[1][j]*u[2][k] + u[2][j]*u[1][k] - u[0][j]*u[3][k] - u[3][j]*u[0][k]
	}
	even, odd := -form(0, 3), form(1, 2)
	return math.Atan2(-imag(even+odd), real(even-odd)) / 2
}

// Prepare returns the Schmidt form of a two-qubit state: RY(theta) on qubit 0,
// a CX from it to qubit 1, and a gate on each.
func Prepare(state [4]complex128) (theta float64, after [2]SU2) {
	// The first basis diagonalizes the density matrix of qubit 0, using its Bloch vector.
	coherence := state[1]*cmplx.Conj(state[0]) + state[3]*cmplx.Conj(state[2])
	bias := Norm2(state[0]) + Norm2(state[2]) - Norm2(state[1]) - Norm2(state[3])
	first := RY(math.Atan2(2*cmplx.Abs(coherence), bias)).Then(RZ(cmplx.Phase(coherence)))
	undo := first.Inverse().Matrix()
	var partner [2]SU2 // the state of qubit 1 for each vector of that basis
	for i, row := range undo {
		partner[i] = SU2{row[0]*state[0] + row[1]*state[1], row[0]*state[2] + row[1]*state[3]}
	}
	second := partner[0].Normalized()
	minor := partner[1].Then(second.Inverse()).B
	major := math.Sqrt(Norm2(partner[0].A) + Norm2(partner[0].B))
	return 2 * math.Atan2(cmplx.Abs(minor), major), [2]SU2{RZ(cmplx.Phase(minor)).Then(first), second}
}
