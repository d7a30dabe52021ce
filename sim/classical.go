package sim

import (
	"context"
	"fmt"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
)

// maxOverflowProbability is the probability of exceeding a loop's iteration limit that is ignored.
const maxOverflowProbability = 1e-10

// needsLowering reports whether c has while loops or scratch registers, which the methods do not handle.
func needsLowering(c *circuit.Circuit) bool {
	return c.Clbits() > 0 && (slices.ContainsFunc(c.ClbitRegisters(), isScratch) || c.Has(circuit.While))
}

func isScratch(r circuit.Register) bool { return r.Scratch }

// runLowered is [Run] with the loops of c unrolled, and the scratch registers summed out of the result.
func runLowered(ctx context.Context, c *circuit.Circuit, options Options) (*Result, error) {
	reported := slices.DeleteFunc(slices.Clone(c.ClbitRegisters()), isScratch)
	if len(reported) == 0 {
		reported = c.ClbitRegisters()
	}
	hasLoops, iterationLimit, needsProbabilities := c.Has(circuit.While), 0, options.Probabilities
	if hasLoops {
		var err error
		if c, iterationLimit, err = c.UnrollLoops(); err != nil {
			return nil, err
		}
		// An overflow is seen only in the outcomes, and shots may miss one that biases an exact result.
		options.Probabilities = options.Probabilities || options.Shots == 0 || options.Activation || options.hasObservables()
	}
	result, err := runUnrolled(ctx, c, options)
	if err != nil {
		return nil, err
	}
	if overflowBit := c.Clbits() - 1; hasLoops &&
		(sumWhereSet(&result.Counts, overflowBit) > 0 || sumWhereSet(&result.Probabilities, overflowBit) > maxOverflowProbability) {
		return nil, fmt.Errorf("a while loop exceeds the limit of %d iterations", iterationLimit)
	}
	if !needsProbabilities {
		result.Probabilities = counts.Table[float64]{}
	}
	if !c.Has(circuit.Measure) {
		return result, nil
	}
	if err := marginalizeTable(ctx, &result.Counts, reported); err != nil {
		return nil, err
	}
	return result, marginalizeTable(ctx, &result.Probabilities, reported)
}

func sumWhereSet[T int | float64](table *counts.Table[T], clbit int) (sum T) {
	for i, value := range table.Values() {
		if row := table.Row(i); clbit < 64*len(row) && row.IsSet(clbit) {
			sum += value
		}
	}
	return sum
}

// marginalizeTable sums table over the bits that are not in registers.
func marginalizeTable[T int | float64](ctx context.Context, table *counts.Table[T], registers []circuit.Register) error {
	var format counts.KeyFormat
	for _, r := range registers {
		format.Registers, format.BitCount = append(format.Registers, circuit.Register{Name: r.Name, First: format.BitCount, Size: r.Size}), format.BitCount+r.Size
	}
	marginal, outcome := counts.NewTable[T](format, table.Len()), counts.NewBits(format.BitCount)
	for i, value := range table.Values() {
		for k, r := range registers {
			for bit := range r.Size {
				outcome.Set(format.Registers[k].First+bit, table.Row(i).IsSet(r.First+bit))
			}
		}
		marginal.Append(outcome, value)
	}
	*table = marginal
	return table.Normalize(ctx)
}

// visitStore marks the bits that the store at index i reads as live, and those that it writes as overwritten.
func (f *liveness) visitStore(i int, op *circuit.Op) {
	a := op.Assignment
	for clbit := a.First; clbit < a.First+a.Width; clbit++ {
		f.liveClbits.Set(clbit, f.steps[i].conditional)
		f.clbits[clbit] = clbitLiveness{overwritten: true}
	}
	a.Value.VisitBits(func(first, width int) { f.liveClbits.SetRange(first, first+width) })
	f.canBranch = true
}
