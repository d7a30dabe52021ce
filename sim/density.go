package sim

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim/internal/density"
)

const (
	// maxDensityBits allows 12 simultaneously live qubits, in 256 MiB. Above that, minTrajectories
	// trajectories are much faster.
	maxDensityBits = 24
	// maxForcedDensityBits is the limit if Options.Method selects this method: 18 qubits, in 1 TiB.
	maxForcedDensityBits = 36
	// maxRecordBits bounds the enumerated mid-circuit outcomes, each of which doubles the work.
	maxRecordBits = 20
	// maxDensityWires bounds the planning time. It exceeds the width of any device.
	maxDensityWires = 1 << 10
	// The costs of writing one element of the state, and of adding one step to the network.
	densityElementCost, densityStepCost = 1.5, 3000
	// maxDensityCost bounds a dynamic circuit to a few seconds.
	maxDensityCost = 6.5e9
)

// densityEstimate describes a simulation by the density matrix method.
type densityEstimate struct {
	wireClbits  counts.Bits // see findWireClbits
	recordCount int
	cost        float64
	err         error // an unsuitableError if the circuit exceeds the method's limits
}

func (s *simulation) getDensityEstimate() *densityEstimate {
	if s.density == nil {
		s.density = s.estimateDensity()
	}
	return s.density
}

// estimateDensity returns the cheaper of two ways to handle mid-circuit outcomes: as wires of the
// network where possible, or all by enumeration, which takes less memory.
func (s *simulation) estimateDensity() *densityEstimate {
	const cheapCost = 1e6
	best := s.estimateNetworks(s.findWireClbits())
	if best.wireClbits != nil && (best.err != nil || best.cost > cheapCost) {
		if other := s.estimateNetworks(nil); other.err == nil && (best.err != nil || other.cost < best.cost) {
			return other
		}
	}
	return best
}

func (s *simulation) estimateNetworks(wireClbits counts.Bits) *densityEstimate {
	maxBits, maxCost := maxDensityBits, maxDensityCost
	if s.Method == MethodDensity {
		maxBits, maxCost = maxForcedDensityBits, math.Inf(1)
	}
	e := &densityEstimate{wireClbits: wireClbits}
	reject := func(format string, args ...any) *densityEstimate {
		e.err = newUnsuitableError(format, args...)
		return e
	}
	switch {
	case s.needsPureState():
		return reject("a density matrix has no amplitudes")
	case s.wireCount > maxDensityWires:
		return reject("%d qubits exceed the limit of %d", s.wireCount-1, maxDensityWires-1)
	case len(s.readouts) > maxBits:
		return reject("%d measured qubits exceed the limit of %d", len(s.readouts), maxBits)
	}
	// Including both branches of every condition gives the worst case.
	rec := s.newMeasurementRecord(wireClbits, 0)
	for i := 0; i < len(s.steps); i++ {
		if op := s.circuit.At(i); s.steps[i].live && (op.Gate.Class() != circuit.Marker || rec.readsWire(&op)) {
			if op.Width() > 2 {
				return reject("%s acts on %d qubits, and the limit is 2", op.Gate.Kind(len(op.Controls)), op.Width())
			}
			if e.err = s.pollContext(i); e.err != nil {
				return e
			}
			if i += rec.appendStep(i, &op); rec.outcomeCount > maxRecordBits || len(rec.wireOfClbit) > maxBits {
				return reject("there are too many mid-circuit measurements")
			}
		}
	}
	plan := rec.network.Plan(buildTerminals(rec.listReadouts()))
	e.recordCount = 1 << rec.outcomeCount
	e.cost = float64(e.recordCount) * (densityElementCost*plan.Work + densityStepCost*float64(len(s.steps)))
	switch {
	case plan.IndexBits > maxBits:
		return reject("%d simultaneously live qubits exceed the limit of %d", (plan.IndexBits+1)/2, maxBits/2)
	case rec.outcomeCount+len(rec.wireOfClbit) > 0 && e.cost > maxCost:
		return reject("the mid-circuit measurements make it slower than trajectories")
	}
	if err := s.checkMemory(math.Ldexp(16, plan.IndexBits), "the density matrix"); err != nil {
		e.err = unsuitableError{err}
	}
	e.cost += math.Ldexp(outcomeCost, rec.outcomeCount+len(plan.MeasuredQubits))
	return e
}

func (s *simulation) runDensity() (*Result, error) {
	recordCount, err := s.getDensityEstimate().recordCount, s.getDensityEstimate().err
	if err != nil {
		return nil, err
	}
	result := s.newResult()
	progress := func(fraction float64) { s.addProgress(fraction / float64(recordCount*(1+len(s.terms)))) }
	for outcomeBits := range uint64(recordCount) {
		rec := s.newMeasurementRecord(s.density.wireClbits, outcomeBits)
		if rec.buildNetwork(); rec.pendingOutcomes != 0 { // a duplicate record: a condition skipped a measurement
			continue
		}
		part, err := rec.computeResult(progress)
		if err == nil {
			err = s.mergeResult(result, part)
		}
		if err != nil {
			return nil, err
		}
	}
	outcomes := &result.Probabilities
	if err := outcomes.Normalize(s.ctx); err != nil {
		return nil, err
	}
	for i, probability := range outcomes.Values() {
		if s.Activation && outcomes.Row(i).AllSet(s.output) {
			result.Activation += probability
		}
	}
	result.Counts, err = s.sampleTable(stats.NewRand(s.Seed, 0), s.Shots, outcomes)
	if !s.Probabilities {
		*outcomes = counts.Table[float64]{}
	}
	return result, err
}

// computeResult runs the network once for the outcome probabilities and once for all terms or for each.
func (rec *measurementRecord) computeResult(progress func(float64)) (*Result, error) {
	measured := rec.listReadouts()
	plan := rec.network.Plan(buildTerminals(measured))
	probabilities, err := plan.Run(rec.ctx, progress)
	if err != nil {
		return nil, err
	}
	if err := rec.checkTableMemory(float64(len(probabilities)), "the exact probabilities"); err != nil {
		return nil, err
	}
	readouts := make([]*readout, len(plan.MeasuredQubits))
	for bit, wire := range plan.MeasuredQubits {
		readouts[bit] = &measured[slices.IndexFunc(measured, func(r readout) bool { return int(r.wire) == wire })]
	}
	// These probabilities are signed sums, so their round-off is near 1e-16 rather than its square.
	roundoff := 1e-16 * math.Sqrt(float64(max(len(rec.steps)/100, 1)))
	for i, probability := range probabilities {
		if probabilities[i] = probability * rec.weight; probabilities[i] < roundoff {
			probabilities[i] = 0
		}
	}
	result := rec.newResult()
	result.Probabilities.Append(rec.newBaseOutcome(rec.clbits), 1)
	if result.Probabilities, err = rec.extendDistribution(result.Probabilities, readouts, probabilities); err != nil {
		return nil, err
	}
	if plan := rec.planAllTerms(); plan != nil {
		return result, rec.addAllTerms(result.Expectations, plan, progress)
	}
	for _, term := range rec.terms {
		mean, err := rec.computeExpectation(term.String, progress)
		if err != nil {
			return nil, err
		}
		result.Expectations[term.output] += term.coefficient * mean * rec.weight
	}
	return result, nil
}

func (rec *measurementRecord) computeExpectation(observable pauli.String, progress func(float64)) (float64, error) {
	observable, isZero := rec.mapToWires(observable)
	if isZero {
		return 0, nil
	}
	terminals := make([]density.Terminal, rec.wireCount)
	for wire, operator := range observable.Factors() {
		terminals[wire] = density.Observable(operator)
	}
	mean, err := rec.network.Plan(terminals).Run(rec.ctx, progress)
	if err != nil {
		return 0, err
	}
	return mean[0], nil
}

// planAllTerms returns a plan that keeps every Pauli component of the wires that the terms act
// on, or nil if that does not fit in memory or takes longer than one run for each term.
func (rec *measurementRecord) planAllTerms() *density.Plan {
	if len(rec.terms) < 2 {
		return nil
	}
	terminals := make([]density.Terminal, rec.wireCount)
	workPerTerm := rec.network.Plan(terminals).Work
	for _, term := range rec.terms {
		for qubit := range term.Factors() {
			terminals[rec.wireOf[qubit]] = density.AllPaulis()
		}
	}
	terminals[0] = density.Terminal{}
	plan := rec.network.Plan(terminals)
	if plan.IndexBits > maxDensityBits || plan.Work > workPerTerm*float64(len(rec.terms)) || rec.checkMemory(math.Ldexp(16, plan.IndexBits), "") != nil {
		return nil
	}
	return plan
}

// addAllTerms runs the plan of planAllTerms, whose result has an entry for every Pauli string.
func (rec *measurementRecord) addAllTerms(sums []float64, plan *density.Plan, progress func(float64)) error {
	components, err := plan.Run(rec.ctx, func(fraction float64) { progress(fraction * float64(len(rec.terms))) })
	if err != nil {
		return err
	}
	for _, term := range rec.terms {
		if observable, isZero := rec.mapToWires(term.String); !isZero {
			index := 0
			for wire, operator := range observable.Factors() {
				index |= int(operator) << slices.Index(plan.MeasuredQubits, wire)
			}
			sums[term.output] += term.coefficient * components[index] * rec.weight
		}
	}
	return nil
}
