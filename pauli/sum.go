package pauli

import (
	"fmt"
	"math"

	"github.com/qneuron/qneuron/internal/text"
)

// A Term is a Pauli string with a real coefficient.
type Term struct {
	Coefficient float64
	String      String
}

// A Sum is a weighted sum of Pauli strings: a Hermitian observable such as a Hamiltonian.
// A string may occur more than once. The empty sum is the zero operator.
type Sum []Term

// QubitCount returns one more than the highest qubit on which a term acts, or 0 if none acts
// on any qubit.
func (s Sum) QubitCount() (count int) {
	for _, term := range s {
		for qubit := range term.String.Factors() {
			count = max(count, qubit+1)
			break
		}
	}
	return count
}

// Check returns an error unless s fits on qubitCount qubits and has finite coefficients.
func (s Sum) Check(qubitCount int) error {
	if count := s.QubitCount(); count > qubitCount {
		return fmt.Errorf("an observable acts on qubit %d, but the circuit has %s", count-1, text.Plural(qubitCount, "qubit"))
	}
	for _, term := range s {
		if math.IsNaN(term.Coefficient) || math.IsInf(term.Coefficient, 0) {
			return fmt.Errorf("the term %v of an observable has the coefficient %v", term.String, term.Coefficient)
		}
	}
	return nil
}

// ApplyLayout returns s with each qubit q moved to layout[q]. Given the final layout of a
// compiled circuit, the result measures on that circuit what s measures on its source.
// layout must have at least s.QubitCount() distinct entries.
func (s Sum) ApplyLayout(layout []int) Sum {
	moved := make(Sum, len(s))
	for i, term := range s {
		moved[i].Coefficient = term.Coefficient
		for qubit, operator := range term.String.Factors() {
			moved[i].String.Set(layout[qubit], operator)
		}
	}
	return moved
}

// Norm returns the sum of the magnitudes of the coefficients, which bounds every eigenvalue of s.
func (s Sum) Norm() (norm float64) {
	for _, term := range s {
		norm += math.Abs(term.Coefficient)
	}
	return norm
}
