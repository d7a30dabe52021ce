package sim

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
)

// sampleCounts draws shots outcomes. Its cost is proportional to the smaller of shots and the number
// of possible outcomes.
func (s *simulation) sampleCounts(rng *rand.Rand, shots int, baseOutcome counts.Bits, sources []outcomeSource) (counts.Table[int], error) {
	randomBits := 0
	for _, src := range sources {
		randomBits += len(src.readouts)
	}
	if math.Ldexp(4, randomBits) <= float64(max(shots, 4)) {
		distribution, err := s.computeDistribution(baseOutcome, sources, 1)
		if err != nil {
			return counts.Table[int]{}, err
		}
		return s.sampleTable(rng, shots, &distribution)
	}
	if err := s.checkTableMemory(float64(shots), "the counts"); err != nil {
		return counts.Table[int]{}, err
	}
	if src := &sources[0]; len(sources) == 1 && src.state != nil && !s.noisy {
		return src.sampleSorted(s.ctx, rng, shots, s.keyFormat, baseOutcome)
	}
	return s.sampleEachShot(rng, shots, baseOutcome, sources)
}

// sampleEachShot allocates one row per shot, in which each source sets its bits. Rows are processed in
// cache-sized chunks, enlarged to the size of the largest state vector to amortize reading it.
func (s *simulation) sampleEachShot(rng *rand.Rand, shots int, baseOutcome counts.Bits, sources []outcomeSource) (counts.Table[int], error) {
	rows := repeatLarge(baseOutcome, shots)
	table := counts.TableFromRows(s.keyFormat, rows, repeatLarge([]int{1}, shots))
	fill := func(rng *rand.Rand, rows []uint64) error {
		for _, src := range sources {
			if err := src.sampleInto(s.ctx, rng, s.keyFormat, rows); err != nil {
				return err
			}
		}
		return nil
	}
	chunkSize := 1 << 12
	for _, src := range sources {
		chunkSize = max(chunkSize, 1<<src.qubitCount)
	}
	if shots <= chunkSize {
		return table, fill(rng, rows)
	}
	chunks, seed := slices.Collect(slices.Chunk(rows, chunkSize*len(baseOutcome))), rng.Uint64()
	return table, parallel.For(s.ctx, len(chunks), func(i int) error { return fill(stats.NewRand(seed, uint64(i)), chunks[i]) })
}

func (s *simulation) sampleTable(rng *rand.Rand, shots int, distribution *counts.Table[float64]) (counts.Table[int], error) {
	table := counts.NewTable[int](s.keyFormat, min(shots, distribution.Len()))
	for i, count := range stats.SampleMultinomial(rng, shots, distribution.Values()) {
		if err := s.pollContext(table.Len()); err != nil {
			return table, err
		}
		table.Append(distribution.Row(i), count)
	}
	return table, nil
}

// sampleSorted samples the only source of a branch. Its shots are not paired with those of another
// source, so they need no shuffle.
func (src *outcomeSource) sampleSorted(ctx context.Context, rng *rand.Rand, shots int, keys counts.KeyFormat, baseOutcome counts.Bits) (counts.Table[int], error) {
	uniforms, err := sampleSortedUniforms(ctx, rng, shots)
	if err != nil {
		return counts.Table[int]{}, err
	}
	states, frequencies := runLengthEncode(src.state.Sample(uniforms))
	table := counts.TableFromRows(keys, repeatLarge(baseOutcome, len(states)), frequencies)
	scatterer := newBitScatterer(keys, src.readouts, src.slots, len(states))
	const chunkSize = 1 << 14
	return table, parallel.For(ctx, (len(states)+chunkSize-1)/chunkSize, func(chunk int) error {
		for i := chunk * chunkSize; i < min((chunk+1)*chunkSize, len(states)); i++ {
			scatterer.scatter(table.Row(i), states[i])
		}
		return nil
	})
}

// sampleInto draws an outcome for each packed row of rows, and sets the source's bits in it.
func (src *outcomeSource) sampleInto(ctx context.Context, rng *rand.Rand, keys counts.KeyFormat, rows []uint64) error {
	words := keys.WordCount()
	if r := src.readouts[0]; src.state == nil {
		one := r.probabilityOfReadingOne(src.probabilities[1])
		for row := range slices.Chunk(rows, words) {
			r.flipBitsIf(row, rng.Float64() < one)
		}
		return ctx.Err()
	}
	uniforms, err := sampleSortedUniforms(ctx, rng, len(rows)/words)
	if err != nil {
		return err
	}
	states := src.state.Sample(uniforms)
	rng.Shuffle(len(states), func(a, b int) { states[a], states[b] = states[b], states[a] })
	scatterer := newBitScatterer(keys, src.readouts, src.slots, len(states))
	for i, state := range states {
		scatterer.scatter(rows[i*words:], state)
	}
	for _, r := range src.readouts {
		if r.hasError() {
			for row := range slices.Chunk(counts.Bits(rows), words) {
				r.applyError(rng, row)
			}
		}
	}
	return nil
}

// repeatLarge is slices.Repeat with storage from memory.Large.
func repeatLarge[T int | uint64](pattern []T, count int) []T {
	all := memory.MakeLarge[T](len(pattern) * count)
	for filled := copy(all, pattern); filled < len(all); {
		filled += copy(all[filled:], all[:filled])
	}
	return all
}
