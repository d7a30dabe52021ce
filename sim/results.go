package sim

import (
	"math/cmplx"

	"github.com/qneuron/qneuron/counts"
)

// accumulateResult adds the contribution of a finished, flushed branch to its result.
func (sb *shotBranching) accumulateResult(b *branch) error {
	s := sb.simulation
	for _, basisState := range s.basisStates {
		b.result.Amplitudes = append(b.result.Amplitudes, b.computeAmplitude(basisState)*cmplx.Rect(1, s.globalPhase))
	}
	if st, ok := b.state.(*mpsState); ok {
		b.result.DiscardedWeight += b.weight * st.DiscardedWeight()
	}
	fs, hasMarginals := b.state.(*factoredState)
	if s.consumeState != nil {
		if err := s.consumeState(fs); err != nil {
			return err
		}
	}
	var part Result
	var err error
	if sb.computeAverages && len(s.terms) > 0 {
		if err := b.addExpectations(b.result.Expectations, s.terms, b.weight); err != nil {
			return err
		}
	}
	if sb.computeAverages && s.Activation && (hasMarginals || sb.exact) && s.canReadAllOnes(b.clbits) {
		if hasMarginals {
			part.Activation = fs.computeActivation()
		} else if part.Activation, err = s.computeActivationByCollapse(b.state); err != nil {
			return err
		}
		b.result.Activation, part.Activation = b.result.Activation+b.weight*part.Activation, 0
	}
	if sb.computeAverages && s.Probabilities && hasMarginals {
		baseOutcome := s.newBaseOutcome(b.clbits)
		if part.Probabilities, err = s.computeDistribution(baseOutcome, fs.collectSources(baseOutcome), b.weight); err != nil {
			return err
		}
	}
	if sb.drawShots && b.shots > 0 {
		if part.Counts, err = b.sampleReadouts(b.getRand(), b.shots, s.newBaseOutcome(b.clbits)); err != nil {
			return err
		}
	}
	return s.mergeResult(b.result, &part)
}

// canReadAllOnes reports whether the bits of the output register that no readout
// writes are all 1.
func (s *simulation) canReadAllOnes(clbits counts.Bits) bool {
	best := s.newBaseOutcome(clbits)
	for i := range s.readouts {
		s.readouts[i].flipBits(best)
	}
	return best.AllSet(s.output)
}

// computeActivationByCollapse returns the probability that the readouts into the output
// register are all 1, as a product of conditional probabilities.
func (s *simulation) computeActivationByCollapse(original state) (float64, error) {
	st, err := original.clone()
	if err != nil {
		return 0, err
	}
	defer st.free()
	product := 1.0
	for _, r := range s.readouts {
		if !r.writesTo(s.output) {
			continue
		}
		weights := st.computeWeights(r.wire)
		probability := weights[1] / (weights[0] + weights[1])
		if product *= probability; probability < s.minBranching {
			return 0, st.flush(0)
		}
		st.collapseWire(r.wire, true, weights[1])
		if err := st.flush(0); err != nil {
			return 0, err
		}
	}
	return product, nil
}

// mergeResult adds part, the result of some branches, to sum.
func (s *simulation) mergeResult(sum, part *Result) error {
	sum.Activation += part.Activation
	sum.DiscardedWeight += part.DiscardedWeight
	for i, expectation := range part.Expectations {
		sum.Expectations[i] += expectation
	}
	reserve := func(rowCount int) error { return s.checkTableMemory(float64(rowCount), "the results") }
	if err := sum.Counts.Merge(s.ctx, &part.Counts, reserve); err != nil {
		return err
	}
	return sum.Probabilities.Merge(s.ctx, &part.Probabilities, reserve)
}
