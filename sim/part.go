package sim

import (
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// A part is a simulation of a subset of the steps of another: a light cone or an
// independent group of qubits. It marks the other steps as not live, and removes them if they are many.

func (s *simulation) newPart() *simulation {
	part := &simulation{Options: s.Options, program: s.program, tolerances: s.tolerances, queries: s.queries, ctx: s.ctx}
	part.buffers = buffers{steps: slices.Clone(s.steps), wireOf: slices.Clone(s.wireOf), readouts: slices.Clone(s.readouts)}
	return part
}

// runPart runs one of partCount parts of s, and records in combined how it was simulated.
func (s *simulation) runPart(part *simulation, partCount int, combined *Result) (*Result, error) {
	if s.Progress != nil {
		part.Progress = s.newProgressStage(1 / float64(partCount))
	}
	result, err := part.computeResult()
	if err != nil {
		return nil, err
	}
	combined.Method = joinMethods(combined.Method, result.Method)
	if result.Accelerator == GPU {
		combined.Accelerator = GPU
	}
	if part.needsAverages() == s.needsAverages() { // trajectories for shots alone make no average inexact
		combined.Trajectories = max(combined.Trajectories, result.Trajectories)
	}
	return result, nil
}

// renumberWires updates the program after steps or readouts have been removed.
func (s *simulation) renumberWires() {
	newWire := make([]int32, s.wireCount)
	wasNoisy, liveCount := s.noisy, 0
	s.noisy, s.canBranch, s.clifford, s.density = false, false, nil, nil
	for i, step := range s.steps {
		if !step.live {
			continue
		}
		liveCount++
		op := s.circuit.At(i)
		for qubit := range op.Qubits() {
			newWire[s.wireOf[qubit]] = 1
		}
		s.noisy = s.noisy || op.Gate.Class() == circuit.Channel
		s.canBranch = s.canBranch || !op.Gate.Unitary() && op.Gate.Class() != circuit.Marker
	}
	for _, r := range s.readouts {
		newWire[r.wire], s.noisy = 1, s.noisy || r.hasError()
	}
	// A noisy circuit may average over trajectories, so its parts need not enumerate their branches.
	s.noisy = s.noisy || wasNoisy && s.canBranch
	s.canBranch, s.wireCount = s.canBranch || s.noisy, 1
	for w, isUsed := range newWire {
		if isUsed != 0 {
			newWire[w] = int32(s.wireCount)
			s.wireCount++
		}
	}
	for qubit, w := range s.wireOf {
		s.wireOf[qubit] = newWire[w]
	}
	for k := range s.readouts {
		s.readouts[k].wire = newWire[s.readouts[k].wire]
	}
	if s.finalMCX >= 0 && !s.steps[s.finalMCX].live {
		s.finalMCX = -1
	}
	if 2*liveCount < len(s.steps) {
		s.removeDeadSteps()
	}
}

// removeDeadSteps replaces the circuit by its live steps, so that later passes skip no others.
func (p *program) removeDeadSteps() {
	compacted, finalMCX := p.circuit.CopyEmpty(), -1
	var isLiveBlock []bool // for each open marker
	for i, step := range p.steps {
		isKept := step.live
		switch p.circuit.GateAt(i) {
		case circuit.Begin, circuit.If:
			isLiveBlock = append(isLiveBlock, step.live)
		case circuit.End:
			isKept, isLiveBlock = isLiveBlock[len(isLiveBlock)-1], isLiveBlock[:len(isLiveBlock)-1]
		}
		if i == p.finalMCX {
			finalMCX = compacted.Len()
		}
		if isKept {
			compacted.Add(p.circuit.At(i))
		}
	}
	p.circuit, p.finalMCX, p.steps = compacted, finalMCX, make([]step, compacted.Len())
	p.matchMarkers()
	for i := range p.steps {
		p.steps[i].live = compacted.GateAt(i) != circuit.End
	}
}
