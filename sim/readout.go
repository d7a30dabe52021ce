package sim

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/sim/internal/statevector"
)

// outcomeSource is a set of random readouts that is independent of all others: those of one subsystem,
// or of one separable wire.
type outcomeSource struct {
	readouts      []*readout
	state         *statevector.State // nil for a separable wire
	qubitCount    int                // of the state
	slots         []int
	probabilities [2]float64 // of 0 and 1, for a separable wire
}

// collectSources sets the deterministic bits in baseOutcome, and returns the sources of the random bits.
func (fs *factoredState) collectSources(baseOutcome counts.Bits) []outcomeSource {
	sources := make([]outcomeSource, len(fs.subsystems))
	for i := range fs.simulation.readouts {
		r := &fs.simulation.readouts[i]
		switch wire, location := &fs.wires[r.wire], fs.layout.locations[r.wire]; {
		case wire.entangled:
			src := &sources[location.subsystem]
			src.state, src.qubitCount = fs.subsystems[location.subsystem].state, fs.layout.sizes[location.subsystem]
			src.readouts, src.slots = append(src.readouts, r), append(src.slots, int(location.slot))
		case !wire.isClassical() || r.hasError():
			sources = append(sources, outcomeSource{readouts: []*readout{r}, probabilities: wire.ket.probabilities()})
		case wire.ket[1] != 0:
			r.flipBits(baseOutcome)
		}
	}
	return slices.DeleteFunc(sources, func(src outcomeSource) bool { return src.readouts == nil })
}

// computeActivation returns the probability that every readout into the output register reads 1.
func (fs *factoredState) computeActivation() float64 {
	s := fs.simulation
	if s.noisy {
		return fs.computeNoisyActivation(fs.collectSources(s.newBaseOutcome(nil)))
	}
	ones := make([]wireValue, 0, 8)
	for i := range s.readouts {
		if s.readouts[i].writesTo(s.output) {
			ones = append(ones, wireValue{s.readouts[i].wire, true})
		}
	}
	if probability := fs.computeProbability(ones); probability >= s.minReported {
		return probability
	}
	return 0
}

func (fs *factoredState) computeNoisyActivation(sources []outcomeSource) float64 {
	product := 1.0
	for i := range fs.simulation.readouts {
		if r := &fs.simulation.readouts[i]; !fs.wires[r.wire].entangled && r.writesTo(fs.simulation.output) {
			product *= r.probabilityOfReadingOne(fs.wires[r.wire].ket.probabilities()[1])
		}
	}
	for _, src := range sources {
		inside := outcomeSource{state: src.state}
		for i, slot := range src.slots {
			if src.readouts[i].writesTo(fs.simulation.output) {
				inside.readouts, inside.slots = append(inside.readouts, src.readouts[i]), append(inside.slots, slot)
			}
		}
		if inside.slots != nil {
			product *= inside.computeMarginal()[1<<len(inside.slots)-1]
		}
	}
	return product
}

// computeMarginal returns the distribution of the source's readouts, including readout errors. Bit k
// of an index is readout k.
func (src *outcomeSource) computeMarginal() []float64 {
	probabilities := slices.Clone(src.probabilities[:])
	if src.state != nil {
		probabilities = src.state.Marginal(src.slots)
	}
	total := 0.0
	for _, probability := range probabilities {
		total += probability
	}
	for i := range probabilities {
		probabilities[i] /= total
	}
	for k, r := range src.readouts {
		if !r.hasError() {
			continue
		}
		for i := range probabilities {
			if i>>k&1 == 0 {
				net := probabilities[i]*r.p1Given0 - probabilities[i|1<<k]*r.p0Given1
				probabilities[i], probabilities[i|1<<k] = probabilities[i]-net, probabilities[i|1<<k]+net
			}
		}
	}
	return probabilities
}

// computeDistribution returns the probability of every outcome, multiplied by weight.
func (s *simulation) computeDistribution(baseOutcome counts.Bits, sources []outcomeSource, weight float64) (table counts.Table[float64], err error) {
	table = counts.TableFromRows(s.keyFormat, slices.Clone(baseOutcome), []float64{weight})
	// Compute the size first, so that an oversized product of many small sources is rejected before it
	// is built.
	marginals, outcomes := make([][]float64, len(sources)), 1.0
	for i := range sources {
		if err := s.checkMemory(math.Ldexp(8, len(sources[i].readouts)), "the exact probabilities"); err != nil {
			return table, err
		}
		marginals[i] = sources[i].computeMarginal()
		outcomes *= float64(s.countNonzero(marginals[i]))
	}
	if err := s.checkTableMemory(outcomes, "the exact probabilities"); err != nil {
		return table, err
	}
	for i, marginal := range marginals {
		if table, err = s.extendDistribution(table, sources[i].readouts, marginal); err != nil {
			return table, err
		}
	}
	return table, nil
}

func (s *simulation) countNonzero(probabilities []float64) (count int) {
	for _, probability := range probabilities {
		count += boolToInt(probability >= s.minReported)
	}
	return count
}

// extendDistribution returns the joint distribution of table and independent readouts with the given
// probabilities.
func (s *simulation) extendDistribution(table counts.Table[float64], readouts []*readout, probabilities []float64) (counts.Table[float64], error) {
	joint := counts.NewTable[float64](s.keyFormat, table.Len()*s.countNonzero(probabilities))
	scatterer := newBitScatterer(s.keyFormat, readouts, nil, len(probabilities))
	for i, probability := range probabilities {
		if probability < s.minReported {
			continue
		}
		for k, weight := range table.Values() {
			if err := s.pollContext(joint.Len()); err != nil {
				return joint, err
			}
			scatterer.scatter(joint.Append(table.Row(k), weight*probability), uint64(i))
		}
	}
	return joint, nil
}
