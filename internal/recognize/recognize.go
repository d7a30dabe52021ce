// Package recognize identifies a small unitary by simulating it on one generic
// product state. Product states span the state space, so a unitary that is
// diagonal on a generic one is diagonal on every state.
package recognize

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
)

// GenericAngles returns the fixed pseudorandom Bloch angles of a qubit of the
// generic state. Theta is near π/2 but never equal to it, so that no amplitude is
// small in either the Z or the X basis.
func GenericAngles(qubit int) (theta, phi float64) {
	rng := stats.NewRand(0, uint64(qubit))
	return 1.25 + rng.Float64()/4, 2 * math.Pi * rng.Float64()
}

// Probe holds the generic state before and after the gates applied so far.
type Probe struct{ input, output []complex128 }

// NewProbe returns a probe on qubitCount qubits.
func NewProbe(qubitCount int) *Probe {
	state := make([]complex128, 1<<qubitCount)
	state[0] = 1
	for q := range qubitCount {
		theta, phi := GenericAngles(q)
		m := circuit.U.Matrix2(theta, phi, 0)
		for i, amplitude := range state[:1<<q] {
			state[i], state[i|1<<q] = amplitude*m[0][0], amplitude*m[1][0]
		}
	}
	return &Probe{state, slices.Clone(state)}
}

// Apply simulates op, whose gate must satisfy [circuit.Gate.HasMatrix].
func (p *Probe) Apply(op circuit.Op) {
	state := p.output
	freeMask, controlBits := len(state)-1, 0
	for q := range op.Qubits() {
		freeMask &^= 1 << q
	}
	for _, q := range op.Controls {
		if !q.Negated() {
			controlBits |= 1 << q
		}
	}
	low, high := 1<<op.Targets[0], 1<<op.Targets[len(op.Targets)-1]
	if len(op.Targets) == 1 {
		m, isDiagonal := op.Gate.Matrix2(op.Params...), op.Gate.Class() == circuit.Diagonal
		for free, more := 0, true; more; free, more = nextSubset(free, freeMask) {
			switch zero, one := &state[free|controlBits], &state[free|controlBits|low]; {
			case op.Gate == circuit.X:
				*zero, *one = *one, *zero
			case isDiagonal:
				*zero, *one = m[0][0]**zero, m[1][1]**one
			default:
				*zero, *one = m[0][0]**zero+m[0][1]**one, m[1][0]**zero+m[1][1]**one
			}
		}
		return
	}
	m := op.Gate.Matrix4(op.Params...)
	for free, more := 0, true; more; free, more = nextSubset(free, freeMask) {
		i := free | controlBits
		v := [4]complex128{state[i], state[i|low], state[i|high], state[i|low|high]}
		for row, offset := range [4]int{0, low, high, low | high} {
			state[i|offset] = m[row][0]*v[0] + m[row][1]*v[1] + m[row][2]*v[2] + m[row][3]*v[3]
		}
	}
}

// nextSubset returns the subset of mask that follows subset in numeric order, if there is one.
func nextSubset(subset, mask int) (next int, ok bool) {
	return (subset - mask) & mask, subset != mask
}

// GlobalPhase reports whether the applied gates equal e^(i·phase) times the
// identity, with a relative error below tolerance in each amplitude.
func (p *Probe) GlobalPhase(tolerance float64) (phase float64, ok bool) {
	factor := p.output[0] / p.input[0]
	for i, amplitude := range p.input {
		if !(cmplx.Abs(p.output[i]/amplitude-factor) < tolerance) {
			return 0, false
		}
	}
	return cmplx.Phase(factor), true
}

// Diagonal returns the phases, relative to entry 0, of the diagonal gate D such that
// the applied gates equal H·D·H with H on hadamardQubit, or D if that is negative.
// It also returns the phase of entry 0. The phases are nil if a squared magnitude of D differs from 1 by tolerance or more.
func (p *Probe) Diagonal(hadamardQubit int, tolerance float64) (phases []float64, globalPhase float64) {
	computeEntry := func(i int) complex128 {
		if hadamardQubit < 0 {
			return p.output[i] / p.input[i]
		}
		low, high := i&^(1<<hadamardQubit), i|1<<hadamardQubit
		if i == low {
			return (p.output[low] + p.output[high]) / (p.input[low] + p.input[high])
		}
		return (p.output[low] - p.output[high]) / (p.input[low] - p.input[high])
	}
	for i := range p.input {
		if z := computeEntry(i); !(math.Abs(real(z)*real(z)+imag(z)*imag(z)-1) < tolerance) {
			return nil, 0
		}
	}
	phases, first := make([]float64, len(p.input)), computeEntry(0)
	for i := range phases {
		phases[i] = cmplx.Phase(computeEntry(i) / first)
	}
	return phases, cmplx.Phase(first)
}
