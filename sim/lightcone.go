package sim

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/pauli"
)

// The light cone of an observable is the gates that can change its value. It is found by
// evolving the observable backward, and recording for each wire a basis: pauli.I if the
// observable does not act on it, the Pauli operator with which it commutes there, or
// anyBasis. A gate is outside the cone if it commutes with the same operators.

const anyBasis = pauli.Z + 1

func joinBases(a, b pauli.Operator) pauli.Operator {
	if a == pauli.I || a == b {
		return b
	}
	return anyBasis
}

// getOperandBasis returns the Pauli operator on operand k that commutes with op, or anyBasis.
func getOperandBasis(op *circuit.Op, k int) pauli.Operator {
	if k < len(op.Controls) || op.Gate.Class() == circuit.Diagonal {
		return pauli.Z
	}
	switch op.Gate {
	case circuit.Measure:
		return pauli.Z
	case circuit.X, circuit.SX, circuit.SXdg, circuit.RX, circuit.RXX:
		return pauli.X
	case circuit.Y, circuit.RY:
		return pauli.Y
	}
	return anyBasis
}

// restrictToLightCone removes the steps that affect no requested result, and reports
// whether there were any.
func (s *simulation) restrictToLightCone() (isChanged bool) {
	bases, needsClbits := make([]pauli.Operator, s.wireCount), s.needsOutcomes()
	if !needsClbits {
		s.readouts, isChanged = nil, len(s.readouts) > 0
	}
	for _, r := range s.readouts {
		bases[r.wire] = pauli.Z
	}
	for _, term := range s.terms {
		for qubit, operator := range term.Factors() {
			bases[s.wireOf[qubit]] = joinBases(bases[s.wireOf[qubit]], operator)
		}
	}
	needsClbits = needsClbits || slices.ContainsFunc(s.steps, func(step step) bool { return step.conditional })
	for i := len(s.steps) - 1; i >= 0; i-- {
		if !s.steps[i].live {
			continue
		}
		op, last := s.circuit.At(i), i
		if first := s.findDiagonalRun(i, &op); first >= 0 {
			i, op = first, circuit.Op{Gate: circuit.Z, Controls: op.Controls, Targets: op.Targets}
		}
		if !s.extendLightCone(bases, &op, s.steps[i].conditional, needsClbits) {
			for k := i; k <= last; k++ {
				s.steps[k].live, isChanged = false, true
			}
		}
	}
	if isChanged {
		s.renumberWires()
	}
	return isChanged
}

// findDiagonalRun returns the first step of the run that op, step last, ends, if that is a
// CX, diagonal gates on its qubits, and the same CX. This is the usual decomposition of RZZ
// and the controlled phases. Otherwise it returns −1.
func (p *program) findDiagonalRun(last int, op *circuit.Op) int {
	if op.Gate != circuit.X || len(op.Controls) != 1 {
		return -1
	}
	for i := last - 1; i >= 0 && p.steps[i].live; i-- {
		other := p.circuit.At(i)
		if other.Gate == circuit.X && slices.Equal(other.Controls, op.Controls) && other.Targets[0] == op.Targets[0] {
			return i
		}
		if other.Gate.Class() != circuit.Diagonal || other.Width() != 1 || other.Targets[0] != op.Targets[0] && other.Targets[0] != op.Controls[0] {
			break
		}
	}
	return -1
}

// extendLightCone reports whether op is in the cone, and if so evolves bases backward through it.
func (p *program) extendLightCone(bases []pauli.Operator, op *circuit.Op, isConditional, needsClbits bool) bool {
	if op.Width() == 0 {
		return needsClbits
	}
	basisOf := func(k int) *pauli.Operator { return &bases[p.wireOf[op.Operand(k).Index()]] }
	isInCone := op.Gate == circuit.Measure && needsClbits
	for k := range op.Width() {
		isInCone = isInCone || *basisOf(k) == anyBasis || *basisOf(k) != pauli.I && *basisOf(k) != getOperandBasis(op, k)
	}
	switch {
	case !isInCone, op.Gate.Class() == circuit.Channel: // the adjoint of a channel keeps each basis
	case op.Gate == circuit.Reset && !isConditional:
		*basisOf(0) = pauli.I
	case op.Gate == circuit.Swap && len(op.Controls) == 0 && !isConditional:
		*basisOf(0), *basisOf(1) = *basisOf(1), *basisOf(0)
	default:
		for k := range op.Width() {
			*basisOf(k) = joinBases(*basisOf(k), getOperandBasis(op, k))
		}
	}
	return isInCone
}

// runLightCones simulates the light cone of each set of terms with the same support
// separately, and that of the outcomes. It returns nil and no error if simulating all
// of them together is cheaper.
func (s *simulation) runLightCones() (*Result, error) {
	if s.needsPureState() || len(s.terms) == 0 || s.prefersStabilizer() || overheadFraction*s.totalCost() < analysisCostPerStep*float64(len(s.terms)*len(s.steps)) {
		return nil, nil
	}
	termSets := groupBySupport(s.terms)
	if s.needsOutcomes() {
		termSets = append(termSets, nil)
	}
	if len(termSets) == 1 {
		return nil, nil
	}
	pathCost := 0.0
	for part := range s.iterateLightCones(termSets) {
		if err := cmp.Or(s.ctx.Err(), part.estimateWorkload()); err != nil {
			return nil, err
		}
		if pathCost += part.pathCost; pathCost > s.pathCost/2 || math.IsInf(pathCost, 1) {
			break
		}
	}
	if pathCost > s.pathCost/2 {
		return nil, nil
	}
	if s.Method == MethodAuto || s.Method == MethodMPS { // one matrix product state may serve all terms
		s.alternativeCost = pathCost * 4 // a larger budget than usual, since the possible gain is larger
		if result, err := s.tryMethods(MethodMPS); !isMethodError(err) && !errors.Is(err, ErrTooManyBranches) {
			return result, err
		}
	}
	result, index := s.newResult(), uint64(0)
	for part := range s.iterateLightCones(termSets) {
		part.Seed = stats.DeriveSeed(s.Seed, index)
		index++
		partResult, err := s.runPart(part, len(termSets), result)
		if err == nil {
			err = s.mergeResult(result, partResult)
		}
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

// iterateLightCones yields the light cone of each of termSets. It takes many from the joint cones of
// batches, so that each does not need a pass over the whole circuit.
func (s *simulation) iterateLightCones(termSets [][]observableTerm) iter.Seq[*simulation] {
	const maxBatchCount = 16
	return func(yield func(*simulation) bool) {
		for batch := range slices.Chunk(termSets, (len(termSets)+maxBatchCount-1)/maxBatchCount) {
			parent := s
			if len(batch) == 1 {
				if !yield(s.newLightCone(batch[0])) {
					return
				}
				continue
			}
			if batch[len(batch)-1] != nil { // the outcomes need every readout
				parent = s.newLightCone(slices.Concat(batch...))
			}
			for part := range parent.iterateLightCones(batch) {
				if !yield(part) {
					return
				}
			}
		}
	}
}

// newLightCone returns the part of s that computes terms, or the outcomes if terms is nil.
func (s *simulation) newLightCone(terms []observableTerm) *simulation {
	part := s.newPart()
	if part.terms = terms; terms != nil {
		// Noise trajectories are as many as for the whole, so the error bound is the same.
		part.minTrajectoryCount = s.countTrajectories()
		part.Shots, part.Probabilities, part.Activation = 0, false, false
	}
	part.restrictToLightCone()
	return part
}

// groupBySupport partitions terms by the set of qubits on which they act.
func groupBySupport(terms []observableTerm) (sets [][]observableTerm) {
	indexOf := map[string]int{}
	for _, term := range terms {
		var support []byte
		for qubit := range term.Factors() {
			support = fmt.Append(support, qubit, " ")
		}
		i, ok := indexOf[string(support)]
		if !ok {
			i, indexOf[string(support)], sets = len(sets), len(sets), append(sets, nil)
		}
		sets[i] = append(sets[i], term)
	}
	return sets
}
