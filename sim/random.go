package sim

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
)

// sampleSortedUniforms returns n uniform variates of [0, 1) in ascending order. It normalizes a
// cumulative sum of exponential variates, which avoids sorting.
func sampleSortedUniforms(ctx context.Context, rng *rand.Rand, n int) ([]float64, error) {
	const chunkSize = 1 << 16
	uniforms, chunks := memory.MakeLarge[float64](n), (n+chunkSize-1)/chunkSize
	part := func(i int) []float64 { return uniforms[i*chunkSize : min((i+1)*chunkSize, n)] }
	starts, seed := make([]float64, chunks+1), rng.Uint64()
	err := parallel.For(ctx, chunks, func(i int) error {
		gaps, sums, sum := stats.NewRand(seed, uint64(i)), part(i), 0.0
		for k := range sums {
			sum += gaps.ExpFloat64()
			sums[k] = sum
		}
		starts[i+1] = sum
		return nil
	})
	if err != nil {
		return nil, err
	}
	floats.CumSum(starts, starts)
	scale := (1 - 0x1p-51) / (starts[chunks] + rng.ExpFloat64())
	return uniforms, parallel.For(ctx, chunks, func(i int) error {
		sums := part(i)
		for k, sum := range sums {
			sums[k] = (starts[i] + sum) * scale
		}
		return nil
	})
}

// runLengthEncode compacts a sorted, nonempty slice in place, and returns each value's run length. Its
// loops have no data-dependent branch.
func runLengthEncode[T comparable](sorted []T) (values []T, runLengths []int) {
	distinct := 1
	for i := 1; i < len(sorted); i++ {
		distinct += boolToInt(sorted[i] != sorted[i-1])
	}
	runLengths = memory.MakeLarge[int](distinct)
	last, previous := 0, sorted[0]
	for i, value := range sorted {
		last += boolToInt(value != previous)
		sorted[last], runLengths[last], previous = value, i+1, value
	}
	for i := last; i > 0; i-- {
		runLengths[i] -= runLengths[i-1]
	}
	return sorted[:distinct], runLengths
}
