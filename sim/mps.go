package sim

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim/internal/mps"
)

// MaxAutoBond is the largest bond dimension that [MethodAuto] accepts. A gate on a larger
// bond takes about a second, so a highly entangled circuit would run for hours before it
// exhausted the memory. [MethodMPS] is limited only by memory.
const MaxAutoBond = 256

// maxAutoGateCost is the corresponding limit on a gate that crosses many bonds.
const maxAutoGateCost = 1e9

// An automatic attempt may spend initialMPSBudget of workload.alternativeCost at once, and earns up to
// earnedMPSBudget more with the square of the completed fraction. Entanglement usually grows with
// depth, so an attempt that would fail is abandoned early.
const initialMPSBudget, earnedMPSBudget = 0.004, 0.12

func (s *simulation) runMPS() (*Result, error) {
	if s.State != nil {
		return nil, newUnsuitableError("it computes individual amplitudes, not the full state")
	}
	// The cost depends on bond dimensions that are unknown until the circuit runs, so the
	// automatic choice is an attempt with a budget.
	options := &mps.Options{MaxBond: s.MaxBond, Cutoff: s.Cutoff, Context: s.ctx, MaxCost: math.Inf(1), MaxGateCost: math.Inf(1), CheckBond: s.checkBond}
	if s.Method == MethodAuto {
		const passesPerTerm = 0.03 // terms share their passes over a state vector
		termCost := passesPerTerm * amplitudeCost * s.layout.countAmplitudes() * float64(len(s.terms))
		options.MaxCost = (initialMPSBudget + earnedMPSBudget) * (s.alternativeCost + min(termCost, 30*s.alternativeCost))
		options.MaxGateCost = maxAutoGateCost
	}
	edges, err := s.listInteractions(options.MaxCost)
	if err != nil {
		return nil, err
	}
	layout := mps.ChooseLayout(s.wireCount, edges)
	newState := func(s *simulation) state { return &mpsState{simulation: s, State: mps.New(layout, options)} }
	result, err := s.runTraversals(false, func(t traversal) (*Result, error) {
		const maxPendingStates = 32
		return s.runShotBranching(t, stateFactory{newState: newState, bytes: batchBytes / maxPendingStates, isSerial: true, lacksMarginals: true})
	})
	if errors.Is(err, mps.ErrOverBudget) {
		err = unsuitableError{err}
	} else if errors.Is(err, mps.ErrCostlyGate) {
		err = newUnsuitableError("%w, unless this method is selected explicitly", err)
	}
	return result, err
}

func (s *simulation) checkBond(dimension int, bytes float64) error {
	if s.Method == MethodAuto && dimension > MaxAutoBond {
		return newUnsuitableError("bond dimension %d exceeds %d, the limit unless this method is selected explicitly", dimension, MaxAutoBond)
	}
	if s.fitsUnchecked(bytes) {
		return nil
	}
	if err := s.checkMemory(bytes, fmt.Sprintf("a matrix product state of bond dimension %d", dimension)); err != nil {
		return unsuitableError{err}
	}
	return nil
}

// listInteractions returns the pairs of wires that share a gate, by their initial
// labels: a swap only relabels two sites. It fails if the gates alone exceed maxCost.
func (s *simulation) listInteractions(maxCost float64) (edges [][2]int, err error) {
	const minGateCost = 200
	labels, cost := make([]int, s.wireCount), 0.0
	for w := range labels {
		labels[w] = w
	}
	for i, step := range s.steps {
		if !step.live || !s.circuit.GateAt(i).Unitary() {
			continue
		}
		op := s.circuit.At(i)
		if cost += minGateCost; op.Gate == circuit.Hypergraph {
			cost += minGateCost * float64(op.Graph.Len())
		}
		if cost > maxCost {
			return nil, unsuitableError{mps.ErrOverBudget}
		}
		label := func(k int) *int { return &labels[s.wireOf[op.Operand(k).Index()]] }
		if op.Gate == circuit.Swap && len(op.Controls) == 0 {
			*label(0), *label(1) = *label(1), *label(0)
			continue
		}
		for k := range op.Width() - 1 {
			edges = append(edges, [2]int{*label(k), *label(op.Width() - 1)})
		}
	}
	return edges, nil
}

// mpsState adapts a matrix product state to the state interface. Its qubits are wires.
type mpsState struct {
	*mps.State
	simulation   *simulation
	operands     []circuit.Qubit
	appliedCount int // of gates
}

func (st *mpsState) applyStep(i int) error {
	s := st.simulation
	if done := float64(st.appliedCount) / float64(s.gateCount); s.Method == MethodAuto && st.Cost() > (initialMPSBudget+earnedMPSBudget*done*done)*s.alternativeCost {
		return mps.ErrOverBudget
	}
	st.appliedCount++
	op := s.circuit.At(i).Remap(func(q int) int { return int(s.wireOf[q]) }, &st.operands)
	switch first := op.Operand(0).Index(); {
	case op.Gate == circuit.Hypergraph:
		for edge := range op.Graph.Edges() {
			var qubits []circuit.Qubit
			for rest := uint64(edge); rest != 0; rest &= rest - 1 {
				qubits = append(qubits, op.Targets[bits.TrailingZeros64(rest)])
			}
			if st.ApplyControlled(&circuit.Op{Gate: circuit.Z, Controls: qubits[1:], Targets: qubits[:1]}); st.Err() != nil {
				break
			}
		}
	case op.Width() == 1:
		st.Apply1Q(op.Gate.Matrix2(op.Params...), first, true)
	case op.Width() > 2:
		st.ApplyControlled(&op)
	case op.Gate == circuit.Swap:
		st.Swap(first, op.Operand(1).Index())
	default:
		st.Apply2Q(buildMatrix4(&op), first, op.Operand(1).Index())
	}
	return st.Err()
}

func (st *mpsState) applyPauli(operator pauli.Operator, wire int32) {
	st.Apply1Q(pauliMatrices[operator], int(wire), true)
}

func (st *mpsState) applyDamping(zero, one float64, wire int32) {
	st.Apply1Q(circuit.Matrix2{{complex(zero, 0), 0}, {0, complex(one, 0)}}, int(wire), false)
}

func (st *mpsState) flush(fraction float64) error {
	st.simulation.addProgress(fraction)
	return st.Flush()
}

func (*mpsState) getSeparableKet(int32) (ket, bool) { return ket{}, false }

func (st *mpsState) computeWeights(wire int32) [2]float64 { return st.Weights(int(wire)) }

func (st *mpsState) collapseWire(wire int32, one bool, weight float64) {
	var factors [2]float64
	factors[boolToInt(one)] = 1 / math.Sqrt(weight)
	st.applyDamping(factors[0], factors[1], wire)
}

func (st *mpsState) addExpectations(sums []float64, terms []observableTerm, weight float64) error {
	// A sample of the terms predicts whether all fit in the budget.
	const sampleCount = 8
	cost := 0.0
	for i := 0; i < sampleCount && len(terms) > sampleCount; i++ {
		observable, _ := st.simulation.mapToWires(terms[i*len(terms)/sampleCount].String)
		cost += st.EstimateExpectation(observable) * float64(len(terms)) / sampleCount
	}
	if cost > st.RemainingBudget() {
		return mps.ErrOverBudget
	}
	for _, term := range terms {
		if observable, isZero := st.simulation.mapToWires(term.String); !isZero {
			sums[term.output] += weight * term.coefficient * st.Expectation(observable)
		}
	}
	return st.Err()
}

func (st *mpsState) computeAmplitude(basisState counts.Bits) complex128 {
	wires := counts.NewBits(st.simulation.wireCount)
	for qubit, w := range st.simulation.wireOf {
		if basisState.IsSet(qubit) {
			wires.Set(int(w), true)
		}
	}
	return st.Amplitude(wires.IsSet)
}

func (st *mpsState) clone() (state, error) {
	return &mpsState{State: st.Clone(), simulation: st.simulation, appliedCount: st.appliedCount}, nil
}

func (*mpsState) free() {}

func (st *mpsState) sampleReadouts(rng *rand.Rand, shots int, baseOutcome counts.Bits) (table counts.Table[int], err error) {
	s := st.simulation
	// Shots share their prefixes, and the other methods also spend time on them.
	const chargedShotFraction = 0.1
	sampler, err := st.NewSampler(s.listReadoutWires(), chargedShotFraction*float64(min(shots, 1<<16)))
	if err != nil {
		return table, err
	}
	const minChunkShots, maxChunkCount = 256, 16
	chunks, seed := make([]Result, min(max(shots/minChunkShots, 1), maxChunkCount)), rng.Uint64()
	err = parallel.For(s.ctx, len(chunks), func(i int) error {
		rng, count := stats.NewRand(seed, uint64(i)), (shots+i)/len(chunks)
		collector, err := s.newShotCollector(rng, baseOutcome, count, 1)
		if err == nil {
			err = sampler.Sample(rng, count, collector.add)
			chunks[i].Counts = collector.table
		}
		return err
	})
	for i := 1; i < len(chunks) && err == nil; i++ {
		err = s.mergeResult(&chunks[0], &chunks[i])
	}
	return chunks[0].Counts, err
}
