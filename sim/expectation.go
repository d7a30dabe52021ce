package sim

import (
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim/internal/statevector"
)

// pauliMatrices is indexed by [pauli.Operator].
var pauliMatrices = [4]circuit.Matrix2{{{1, 0}, {0, 1}}, {{0, 1}, {1, 0}}, {{0, -1i}, {1i, 0}}, {{1, 0}, {0, -1}}}

// collectTerms lists the terms of Options.Paulis, then those of Options.Observables.
func (s *simulation) collectTerms() error {
	for _, text := range s.Paulis {
		observable, err := pauli.Parse(text, s.circuit.Qubits())
		if err != nil {
			return err
		}
		s.terms = append(s.terms, observableTerm{observable, 1, s.outputCount})
		s.outputCount++
	}
	for _, sum := range s.Observables {
		if err := sum.Check(s.circuit.Qubits()); err != nil {
			return err
		}
		s.terms = slices.Grow(s.terms, len(sum))
		for _, term := range sum {
			s.terms = append(s.terms, observableTerm{term.String, term.Coefficient, s.outputCount})
		}
		s.outputCount++
	}
	return nil
}

// addExpectations evaluates each term as a product over the separable wires and the
// subsystems. The largest subsystem comes last and receives the other factors as
// coefficients, which lets it skip the amplitudes on which terms cancel.
func (fs *factoredState) addExpectations(sums []float64, terms []observableTerm, weight float64) error {
	coefficients := make([]float64, len(terms))
	factors := make([][]statevector.PauliTerm, len(fs.subsystems)) // Output is the index in terms
	largest := -1
	if len(factors) > 0 {
		largest = slices.Index(fs.layout.sizes, slices.Max(fs.layout.sizes))
		factors[largest] = make([]statevector.PauliTerm, 0, len(terms))
	}
	for i := range terms {
		coefficients[i] = weight * terms[i].coefficient
		for qubit, operator := range terms[i].Factors() {
			w := fs.wireOf[qubit]
			if wire := &fs.wires[w]; !wire.entangled {
				coefficients[i] *= real(wire.ket.dot(wire.ket.multiplyBy(&pauliMatrices[operator])))
				continue
			}
			location := fs.layout.locations[w]
			list := &factors[location.subsystem]
			if n := len(*list); n == 0 || (*list)[n-1].Output != i {
				*list = append(*list, statevector.PauliTerm{Coefficient: 1, Output: i})
			}
			addFactor(&(*list)[len(*list)-1], int(location.slot), operator)
		}
	}
	for g, list := range factors {
		if g != largest && len(list) > 0 {
			if err := fs.multiplyByFactors(coefficients, g, list); err != nil {
				return err
			}
		}
	}
	if largest >= 0 && len(factors[largest]) > 0 {
		list, norm := factors[largest][:0], fs.computeSquaredNorm(int32(largest))
		for _, factor := range factors[largest] {
			if i := factor.Output; coefficients[i] != 0 {
				factor.Coefficient, factor.Output, coefficients[i] = coefficients[i]/norm, terms[i].output, 0
				list = append(list, factor)
			}
		}
		if err := fs.subsystems[largest].state.AddExpectations(fs.simulation.ctx, sums, list); err != nil {
			return err
		}
	}
	for i, coefficient := range coefficients {
		sums[terms[i].output] += coefficient
	}
	return nil
}

// multiplyByFactors multiplies coefficients[factor.Output] by the expectation value of each
// of factors in subsystem g.
func (fs *factoredState) multiplyByFactors(coefficients []float64, g int, factors []statevector.PauliTerm) error {
	owners, means := make([]int, len(factors)), make([]float64, len(factors))
	for k := range factors {
		owners[k], factors[k].Output = factors[k].Output, k
	}
	err := fs.subsystems[g].state.AddExpectations(fs.simulation.ctx, means, factors)
	norm := fs.computeSquaredNorm(int32(g))
	for k, mean := range means {
		coefficients[owners[k]] *= mean / norm
	}
	return err
}
