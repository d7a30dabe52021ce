package sim

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/pauli"
)

// This file implements the stochastic operations: measurement, reset and noise channels.

func (sb *shotBranching) applyMeasure(b *branch, wire int32, clbit int) error {
	return sb.branchOnOutcome(b, wire, func(b *branch, one bool) { b.clbits.Set(clbit, one) })
}

func (sb *shotBranching) applyReset(b *branch, wire int32) error {
	flipToZero := func(b *branch, one bool) {
		if one {
			b.applyPauli(pauli.X, wire)
		}
	}
	if _, isSeparable := b.getSeparableKet(wire); !isSeparable && !sb.resetsAllEntangled(b, b.nextStep-1) {
		return sb.branchOnOutcome(b, wire, flipToZero)
	}
	// Both outcomes lead to the same state, so no branch is needed.
	weights, err := b.flushAndWeigh(wire)
	if err != nil {
		return err
	}
	one := weights[1] > weights[0]
	b.collapseWire(wire, one, weights[boolToInt(one)])
	flipToZero(b, one)
	return nil
}

// resetsAllEntangled reports whether the consecutive resets from operation i cover every entangled
// wire of a state vector, as when a register is cleared for reuse.
func (sb *shotBranching) resetsAllEntangled(b *branch, i int) bool {
	fs, ok := b.state.(*factoredState)
	if !ok {
		return false
	}
	const maxRunLength = 64
	s := sb.simulation
	run := make([]int32, 0, maxRunLength)
	for ; i < s.circuit.Len() && s.circuit.GateAt(i) == circuit.Reset && len(run) < maxRunLength; i++ {
		run = append(run, s.wireOf[s.circuit.At(i).Targets[0]])
	}
	for w := range fs.wires {
		if fs.wires[w].entangled && !slices.Contains(run, int32(w)) {
			return false
		}
	}
	return true
}

// branchOnOutcome collapses wire to each possible outcome, and calls onOutcome in each resulting
// branch. The less likely outcome becomes the child, which limits the depth of nested state copies.
func (sb *shotBranching) branchOnOutcome(b *branch, wire int32, onOutcome func(b *branch, one bool)) error {
	weights, err := b.flushAndWeigh(wire)
	if err != nil {
		return err
	}
	project := func(b *branch, one bool) {
		b.collapseWire(wire, one, weights[boolToInt(one)])
		onOutcome(b, one)
	}
	lessLikely := weights[1] < weights[0]
	if probability := weights[boolToInt(lessLikely)] / (weights[0] + weights[1]); probability >= sb.simulation.minBranching {
		taken, err := sb.forkBranch(b, b.drawEventCount(probability), probability, func(b *branch) { project(b, lessLikely) })
		if taken || err != nil {
			return err
		}
	}
	project(b, !lessLikely)
	return nil
}

func (b *branch) flushAndWeigh(wire int32) (weights [2]float64, err error) {
	if _, isSeparable := b.getSeparableKet(wire); isSeparable {
		return b.computeWeights(wire), nil
	}
	if fs := b.getDeferringState(); fs != nil {
		err = fs.flushLightCone(wire)
	} else {
		err = b.flushSteps()
	}
	if err != nil {
		return weights, err
	}
	return b.computeWeights(wire), nil
}

func (sb *shotBranching) applyReadoutError(b *branch, clbit int, probability float64) error {
	_, err := sb.forkBranch(b, b.drawEventCount(probability), probability, func(b *branch) { b.clbits.FlipIf(clbit, true) })
	return err
}

// applyDepolarizing applies a random Pauli error to a random subset of the shots. Shots with the same
// error share a branch.
func (sb *shotBranching) applyDepolarizing(b *branch, targets []circuit.Qubit, strength float64) error {
	errorCount := b.drawEventCount(strength * (1 - math.Ldexp(1, -2*len(targets))))
	if errorCount == 0 {
		return nil
	}
	pauliErrors := make([]string, 0, errorCount)
	for pauliError := make([]byte, len(targets)); len(pauliErrors) < errorCount; {
		for i := range pauliError {
			pauliError[i] = byte(b.getRand().IntN(len(pauliMatrices)))
		}
		if slices.Max(pauliError) != byte(pauli.I) {
			pauliErrors = append(pauliErrors, string(pauliError))
		}
	}
	slices.Sort(pauliErrors)
	pauliErrors, shots := runLengthEncode(pauliErrors)
	for k, pauliError := range pauliErrors {
		taken, err := sb.forkBranch(b, shots[k], 0, func(b *branch) {
			for i, q := range targets {
				b.applyPauli(pauli.Operator(pauliError[i]), sb.simulation.wireOf[q])
			}
		})
		if taken || err != nil {
			return err
		}
	}
	return nil
}

// applyRelaxation applies the channel that keeps the fraction population of |1⟩, and the fraction
// coherence of the off-diagonal terms. It is amplitude damping and a random phase flip.
//
// Damping every shot slightly would follow each gate with a non-unitary matrix, which defeats gate
// fusion. So the channel is written as a mixture of the identity and a rare, strong damping.
func (sb *shotBranching) applyRelaxation(b *branch, wire int32, population, coherence float64) error {
	if k, isSeparable := b.getSeparableKet(wire); isSeparable && k[1] == 0 {
		return nil
	}
	decay, dephasing := 1-population, 1-coherence
	var taken bool
	var err error
	var dampedCoherence float64
	// maxRateRatio bounds how much more often than a decay the strong damping may occur.
	const maxRateRatio = 8
	switch rate := dephasing * dephasing / (2*dephasing - decay); {
	case coherence <= population: // T2 ≤ T1: the strong damping is a reset
		taken, err = sb.applyRareDamping(b, wire, decay, 0)
		dampedCoherence = population
	case rate > 0 && rate < min(maxRateRatio*decay, 1):
		_, err = sb.applyRareDamping(b, wire, rate, 1-dephasing/rate)
		return err
	default: // T2 is near 2·T1, where no such mixture exists
		dampedCoherence = math.Sqrt(population)
		taken, err = sb.applyWeakDamping(b, wire, dampedCoherence)
	}
	if taken || err != nil || coherence >= dampedCoherence {
		return err
	}
	_, err = sb.forkBranch(b, b.drawEventCount((1-coherence/dampedCoherence)/2), 0, func(b *branch) { b.applyPauli(pauli.Z, wire) })
	return err
}

// damping is the amplitude damping of wire that multiplies the amplitude of |1⟩ by amplitude.
type damping struct {
	wire      int32
	amplitude float64
}

// applyRareDamping forks the fraction rate of the shots, which then undergo a damping. Only the
// child reads the state.
func (sb *shotBranching) applyRareDamping(b *branch, wire int32, rate, amplitude float64) (taken bool, err error) {
	return sb.forkBranch(b, b.drawEventCount(rate), 0, func(b *branch) { b.pendingDamping = damping{wire, amplitude} })
}

func (sb *shotBranching) applyPendingDamping(b *branch) error {
	wire, amplitude := b.pendingDamping.wire, b.pendingDamping.amplitude
	b.pendingDamping = damping{}
	weights, err := b.flushAndWeigh(wire)
	if err != nil {
		return err
	}
	kept := weights[0] + amplitude*amplitude*weights[1]
	if taken, err := sb.forkDecay(b, wire, b.drawEventCount(1-kept/(weights[0]+weights[1])), weights[1]); taken || err != nil {
		return err
	}
	if amplitude == 0 {
		b.collapseWire(wire, false, kept)
	} else {
		b.applyDamping(1/math.Sqrt(kept), amplitude/math.Sqrt(kept), wire)
	}
	return nil
}

// applyWeakDamping applies to all shots the amplitude damping that multiplies the amplitude of |1⟩
// by amplitude.
func (sb *shotBranching) applyWeakDamping(b *branch, wire int32, amplitude float64) (taken bool, err error) {
	// A shot decays with probability (1 − amplitude²) × P(1). Sampling the first factor alone nearly
	// always excludes decay without reading the state.
	scale := 1.0
	_, isSeparable := b.getSeparableKet(wire)
	if candidates := b.drawEventCount(1 - amplitude*amplitude); candidates > 0 || isSeparable {
		weights, err := b.flushAndWeigh(wire)
		if err != nil {
			return false, err
		}
		decayed := stats.SampleBinomial(b.getRand(), candidates, weights[1]/(weights[0]+weights[1]))
		if taken, err := sb.forkDecay(b, wire, decayed, weights[1]); taken || err != nil {
			return taken, err
		}
		scale = 1 / math.Sqrt(weights[0]+amplitude*amplitude*weights[1])
	}
	b.applyDamping(scale, scale*amplitude, wire)
	return false, nil
}

// forkDecay forks the shots in which wire decays from |1⟩, whose squared norm is weight, to |0⟩.
func (sb *shotBranching) forkDecay(b *branch, wire int32, shots int, weight float64) (taken bool, err error) {
	return sb.forkBranch(b, shots, 0, func(b *branch) {
		b.collapseWire(wire, true, weight)
		b.applyPauli(pauli.X, wire)
	})
}
