package sim

import (
	"math/rand/v2"

	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/pauli"
)

// state is the pure state of all wires in one branch. [shotBranching] drives every
// implementation: [factoredState], [stabilizerState] and [mpsState].
type state interface {
	// The methods that apply an operation may queue it until flush.

	// applyStep applies the unitary gate of step i.
	applyStep(i int) error
	applyPauli(operator pauli.Operator, wire int32)
	// applyDamping multiplies the amplitudes in which wire is 0 by zero, and the others by one.
	applyDamping(zero, one float64, wire int32)
	// flush applies the queued operations, and adds fraction to the progress.
	flush(fraction float64) error
	// getSeparableKet returns the state of wire, if it is known to be separable. Such a
	// wire can be read and collapsed without a flush.
	getSeparableKet(wire int32) (k ket, isSeparable bool)

	// The other methods require a flushed state. deferred.go has the exceptions for a state vector.

	// computeWeights returns the squared norms of the projections of wire on |0⟩ and |1⟩.
	computeWeights(wire int32) [2]float64
	// collapseWire projects wire on the outcome one, and renormalizes by that projection's
	// squared norm weight.
	collapseWire(wire int32, one bool, weight float64)
	// addExpectations adds weight times the value of each term to sums[term.output].
	addExpectations(sums []float64, terms []observableTerm, weight float64) error
	// computeAmplitude returns the amplitude of a basis state of all declared qubits.
	computeAmplitude(basisState counts.Bits) complex128
	// sampleReadouts draws shots outcomes, each baseOutcome with the bits of the readouts set.
	sampleReadouts(rng *rand.Rand, shots int, baseOutcome counts.Bits) (counts.Table[int], error)

	clone() (state, error)
	free()
}

// observableTerm is one Pauli string of the observable Result.Expectations[output].
type observableTerm struct {
	pauli.String
	coefficient float64
	output      int
}

// mapToWires returns observable on wires in place of qubits. isZero reports that its
// expectation value is 0, since it has X or Y on a qubit that stays |0⟩.
func (p *program) mapToWires(observable pauli.String) (mapped pauli.String, isZero bool) {
	for qubit, operator := range observable.Factors() {
		if w := p.wireOf[qubit]; w != 0 {
			mapped.Set(int(w), operator)
		} else if operator != pauli.Z {
			return mapped, true
		}
	}
	return mapped, false
}

// listReadoutWires returns the wire of each readout.
func (p *program) listReadoutWires() []int {
	wires := make([]int, len(p.readouts))
	for k, r := range p.readouts {
		wires[k] = int(r.wire)
	}
	return wires
}
