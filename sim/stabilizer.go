package sim

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim/internal/stabilizer"
)

// cliffordProgram is the live steps of a program as Clifford gates.
type cliffordProgram struct {
	gates []*stabilizer.Gate // by step; nil for a step that is not unitary
	// fitsFrames reports whether all shots differ only by Pauli frames.
	fitsFrames bool
	err        error // why the program is not Clifford
}

// getClifford returns the program as Clifford gates, which it recognizes on the first call.
func (s *simulation) getClifford() *cliffordProgram {
	if s.clifford == nil {
		s.clifford = &cliffordProgram{fitsFrames: true}
		s.clifford.err = s.clifford.recognizeSteps(&s.program)
	}
	return s.clifford
}

func (c *cliffordProgram) recognizeSteps(p *program) error {
	type key struct {
		gateKey
		params [3]float64
	}
	recognized := map[key]*stabilizer.Gate{}
	for i, step := range p.steps {
		if c.gates = append(c.gates, nil); !step.live {
			continue
		}
		op := p.circuit.At(i)
		switch {
		case op.Gate == circuit.ThermalRelaxation:
			return newUnsuitableError("thermal relaxation is not Pauli noise")
		case op.Gate == circuit.Depolarize:
			c.fitsFrames = c.fitsFrames && op.Width() <= 2
			continue
		case !op.Gate.Unitary():
			isSupported := op.Gate == circuit.If || op.Gate == circuit.Else || op.Gate == circuit.ReadoutError ||
				(op.Gate == circuit.Measure || op.Gate == circuit.Reset) && !step.conditional
			c.fitsFrames = c.fitsFrames && isSupported
			continue
		}
		k := key{gateKey: gateKey{op.Gate, len(op.Controls), op.Operand(0).Negated()}}
		copy(k.params[:], op.Params)
		gate := recognized[k]
		if gate == nil && op.Width() <= 2 {
			if gate = stabilizer.Recognize(buildMatrix4(&op)); op.Gate.HasMatrix() {
				recognized[k] = gate
			}
		}
		if gate == nil {
			return newUnsuitableError("%s on qubit %d is not a Clifford gate", op.Gate.Kind(len(op.Controls)), op.Targets[0])
		}
		c.gates[i], c.fitsFrames = gate, c.fitsFrames && (!step.conditional || gate.IsPauli())
	}
	return nil
}

// canUseFrames reports whether Pauli frames can produce the requested results.
func (s *simulation) canUseFrames() bool {
	return s.canBranch && !s.isExact() && s.Shots <= MaxTrajectories && s.getClifford().err == nil && s.clifford.fitsFrames
}

// prefersStabilizer reports whether the stabilizer method applies, and is permitted and cheaper than a state vector.
func (s *simulation) prefersStabilizer() bool {
	if s.Method != MethodAuto && s.Method != MethodStabilizer || s.needsPureState() || s.totalCost() < negligibleCost || s.prefersMarginals() {
		return false
	}
	// Recognition usually stops at one of the first gates, unless the circuit is Clifford.
	n := float64(s.wireCount)
	cost := n*n/4 + float64(s.gateCount+s.stochasticCount)*(150+n/8)
	return cost < s.pathCost && s.getClifford().err == nil || cost < s.totalCost() && s.canUseFrames()
}

func (s *simulation) runStabilizer() (*Result, error) {
	if s.needsPureState() {
		return nil, newUnsuitableError("a tableau has no amplitudes")
	}
	if err := s.getClifford().err; err != nil {
		return nil, err
	}
	bytes := stabilizer.Bytes(s.wireCount)
	if err := s.checkMemory(2*bytes, "the stabilizer tableau"); err != nil {
		return nil, unsuitableError{err}
	}
	if s.canUseFrames() {
		return s.runTraversals(false, s.sampleFrames)
	}
	newState := func(s *simulation) state { return &stabilizerState{s, stabilizer.NewTableau(s.wireCount)} }
	return s.runTraversals(false, func(t traversal) (*Result, error) {
		return s.runShotBranching(t, stateFactory{newState: newState, bytes: bytes, isSerial: bytes <= 1<<20, lacksMarginals: true})
	})
}

// getOperandWires returns the wires of the first and last operands of op.
func (p *program) getOperandWires(op *circuit.Op) (first, last int) {
	return int(p.wireOf[op.Operand(0).Index()]), int(p.wireOf[op.Targets[len(op.Targets)-1]])
}

// stabilizerState adapts a tableau to the state interface.
type stabilizerState struct {
	simulation *simulation
	tableau    *stabilizer.Tableau
}

func (st *stabilizerState) applyStep(i int) error {
	op := st.simulation.circuit.At(i)
	first, second := st.simulation.getOperandWires(&op)
	st.tableau.Apply(st.simulation.clifford.gates[i], first, second)
	return nil
}

func (st *stabilizerState) applyPauli(operator pauli.Operator, wire int32) {
	st.tableau.ApplyPauli(operator, int(wire))
}

func (*stabilizerState) applyDamping(_, _ float64, _ int32) {
	panic("sim: recognizeSteps accepted thermal relaxation")
}

func (*stabilizerState) computeAmplitude(counts.Bits) complex128 {
	panic("sim: runStabilizer accepted a request for amplitudes")
}

func (st *stabilizerState) flush(fraction float64) error {
	st.simulation.addProgress(fraction)
	return st.simulation.ctx.Err()
}

func (st *stabilizerState) getSeparableKet(wire int32) (ket, bool) {
	z := st.tableau.PeekZ(int(wire))
	return basisKet(z < 0), z != 0
}

func (st *stabilizerState) computeWeights(wire int32) [2]float64 {
	z := float64(st.tableau.PeekZ(int(wire)))
	return [2]float64{(1 + z) / 2, (1 - z) / 2}
}

func (st *stabilizerState) collapseWire(wire int32, one bool, _ float64) {
	st.tableau.Collapse(int(wire), one)
}

func (st *stabilizerState) addExpectations(sums []float64, terms []observableTerm, weight float64) error {
	for _, term := range terms {
		if observable, isZero := st.simulation.mapToWires(term.String); !isZero {
			sums[term.output] += weight * term.coefficient * float64(st.tableau.Expectation(observable))
		}
	}
	return nil
}

func (st *stabilizerState) clone() (state, error) {
	return &stabilizerState{st.simulation, st.tableau.Clone()}, nil
}

func (*stabilizerState) free() {}

// sampleReadouts samples the affine space of the outcomes uniformly.
func (st *stabilizerState) sampleReadouts(rng *rand.Rand, shots int, baseOutcome counts.Bits) (counts.Table[int], error) {
	s := st.simulation
	outcome, basis, err := st.tableau.Support(s.ctx, s.listReadoutWires())
	if err != nil {
		return counts.Table[int]{}, err
	}
	collector, err := s.newShotCollector(rng, baseOutcome, shots, math.Ldexp(1, len(basis)))
	if err != nil {
		return counts.Table[int]{}, err
	}
	// descend splits count shots between the two values of each basis vector's coefficient.
	var descend func(outcome []uint64, basis [][]uint64, count int) error
	descend = func(outcome []uint64, basis [][]uint64, count int) error {
		var random uint64
		for k, vector := range basis {
			if count == 1 {
				if k%64 == 0 || random == 0 {
					random = rng.Uint64()
				}
				xorMasked(outcome, vector, -(random >> (k % 64) & 1))
			} else if ones := stats.SampleBinomial(rng, count, 0.5); ones == count {
				xorMasked(outcome, vector, math.MaxUint64)
			} else if ones > 0 {
				other := slices.Clone(outcome)
				xorMasked(other, vector, math.MaxUint64)
				if err := descend(other, basis[k+1:], ones); err != nil {
					return err
				}
				count -= ones
			}
		}
		return collector.add(outcome, count)
	}
	err = descend(outcome, basis, shots)
	return collector.table, err
}

func xorMasked(sum, vector []uint64, mask uint64) {
	for i, word := range vector[:len(sum)] {
		sum[i] ^= word & mask
	}
}
