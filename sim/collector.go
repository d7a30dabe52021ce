package sim

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/qneuron/qneuron/counts"
)

// shotCollector builds a table of counts from sampled values of the readouts, and applies
// their readout errors.
type shotCollector struct {
	simulation  *simulation
	rng         *rand.Rand
	baseOutcome counts.Bits
	hasErrors   bool
	// offset is the classical bit of the first readout if all are consecutive, and otherwise −1.
	offset int
	table  counts.Table[int]
	// checkedRowCount is the row count at which to check the context and the memory again.
	checkedRowCount int
}

// newShotCollector prepares to collect shots shots, with at least minOutcomes possible outcomes.
func (s *simulation) newShotCollector(rng *rand.Rand, baseOutcome counts.Bits, shots int, minOutcomes float64) (*shotCollector, error) {
	c := &shotCollector{simulation: s, rng: rng, baseOutcome: baseOutcome}
	for k, r := range s.readouts {
		if k == 0 {
			c.offset = r.clbit
		}
		if c.hasErrors = c.hasErrors || r.hasError(); r.clbit != c.offset+k || r.copies != nil {
			c.offset = -1
		}
	}
	rowCount := min(float64(shots), minOutcomes)
	if err := s.checkTableMemory(rowCount, "the counts"); err != nil {
		return nil, err
	}
	c.table = counts.NewTable[int](s.keyFormat, int(rowCount))
	return c, nil
}

// add records count shots in which readout k has the value of bit k of values.
func (c *shotCollector) add(values []uint64, count int) error {
	s := c.simulation
	if rowCount := c.table.Len(); rowCount >= c.checkedRowCount {
		c.checkedRowCount = rowCount + max(rowCount/8, 256)
		if err := cmp.Or(s.ctx.Err(), s.checkTableMemory(float64(rowCount), "the counts")); err != nil {
			return err
		}
	}
	if !c.hasErrors {
		c.scatter(c.table.Append(c.baseOutcome, count), values)
		return nil
	}
	outcome := slices.Clone(c.baseOutcome)
	c.scatter(outcome, values)
	for range count {
		row := c.table.Append(outcome, 1)
		for k := range s.readouts {
			s.readouts[k].applyError(c.rng, row)
		}
	}
	return nil
}

func (c *shotCollector) scatter(outcome counts.Bits, values []uint64) {
	for i, word := range values {
		if c.offset >= 0 && word != 0 {
			outcome[c.offset/64+i] |= word << (c.offset % 64)
			if high := word >> (64 - c.offset%64); high != 0 {
				outcome[c.offset/64+i+1] |= high
			}
			continue
		}
		for ; word != 0; word &= word - 1 {
			c.simulation.readouts[64*i+bits.TrailingZeros64(word)].flipBits(outcome)
		}
	}
}

// applyError flips the readout's bits in outcome at random, by its error probabilities.
func (r *readout) applyError(rng *rand.Rand, outcome counts.Bits) {
	r.flipBitsIf(outcome, rng.Float64() < [2]float64{r.p1Given0, r.p0Given1}[boolToInt(outcome.IsSet(r.clbit))])
}
