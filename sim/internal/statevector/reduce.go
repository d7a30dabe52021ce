package statevector

import (
	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/sim/internal/kernel"
)

// Probability returns the sum of |amplitude|² over the states that match. The
// zero Pattern gives the squared norm.
func (s *State) Probability(p Pattern) float64 {
	when := s.mapPattern(p)
	when.Value ^= s.flips & when.Mask
	if when.Value >= bit(s.activeBits) {
		return 0
	}
	return s.executor.computeTotal(s.newReduction(when))
}

// Marginal returns the 2^len(qubits) probabilities of distinct qubits. Bit k
// of an index is the value of qubits[k].
func (s *State) Marginal(qubits []int) []float64 {
	sum := s.newReduction(Pattern{})
	for k, q := range qubits {
		sum.kept |= bit(int(s.bitIndex[q]))
		sum.resultBit[s.bitIndex[q]] = uint8(k)
	}
	return s.executor.computeSums(sum)
}

// Expectation returns ⟨ψ|P|ψ⟩ for the Pauli string P with X on the qubits only
// in x, Z on those only in z, and Y on those in both.
func (s *State) Expectation(x, z uint64) float64 {
	sum, ys := s.newReduction(Pattern{}), popCount(x&z)
	sum.Flip, sum.Parity, sum.Imaginary = s.mapMask(x), s.mapMask(z), ys%2 == 1
	if sum.Flip >= bit(s.activeBits) {
		return 0
	}
	// States i and i^Flip give equal terms, so read each pair once.
	if stride := sum.Flip &^ s.set.LaneMask(); stride != 0 {
		sum.when.Mask, sum.factor = highestBit(stride), 2*sum.factor
	}
	// P is i^ys·X·Z, and a Z on an inverted bit changes the sign.
	if ((ys+1)/2+popCount(sum.Parity&s.flips))%2 == 1 {
		sum.factor = -sum.factor
	}
	return s.executor.computeTotal(sum)
}

const (
	chunkBits  = 16 // log2 of the preferred number of amplitudes per chunk
	minBinBits = 2  // log2 of the accumulator count that hides the latency of an addition
	maxBinBits = 7  // keeps a chunk's accumulators in L1
	maxLanes   = 16
)

// A reduction sums the terms of an Overlap, grouped by the values of the kept bits. Its
// chunks depend only on the state's shape, and their results are added in order, so
// rounding does not depend on the number of threads.
type reduction struct {
	kernel.Overlap
	state     *State
	when      Pattern
	factor    float64
	kept      uint64
	resultBit [MaxQubits]uint8 // bit of the result index for each kept bit
	split     uint64           // kept bits that enumerate chunks
	partial   uint64           // other bits that enumerate chunks, whose partial results are added
}

func (s *State) newReduction(when Pattern) reduction {
	return reduction{state: s, when: when, factor: absSquared(s.scale)}
}

func (r reduction) computeTotal() float64 {
	if r.state.kernelBits() > chunkBits {
		return r.computeSums()[0]
	}
	// Small states are reduced very often, so avoid allocation.
	var result [1]float64
	var sums [maxLanes << minBinBits]float64
	r.planChunks()
	r.reduceChunk(result[:], sums[:], 0)
	return result[0]
}

func (r *reduction) planChunks() {
	set := &r.state.set
	r.IterationMask = lowMask(r.state.kernelBits()) &^ set.LaneMask() &^ r.when.Mask
	r.BinMask = lowBits(r.IterationMask&r.kept, maxBinBits)
	r.split = r.IterationMask & r.kept &^ r.BinMask
	r.BinMask |= lowBits(r.IterationMask&^r.kept, minBinBits-popCount(r.BinMask))
	r.IterationMask &^= r.split
	for popCount(r.IterationMask)+set.LaneBits > chunkBits && popCount(r.partial|r.kept) < chunkBits {
		top := highestBit(r.IterationMask &^ r.BinMask)
		r.partial, r.IterationMask = r.partial|top, r.IterationMask&^top
	}
}

func (r reduction) computeSums() []float64 {
	r.planChunks()
	size, chunkCount := 1<<popCount(r.kept), 1<<popCount(r.split|r.partial)
	results := memory.MakeLarge[float64](size << popCount(r.partial))
	batchSize := max(1, 1<<chunkBits>>(popCount(r.IterationMask)+r.state.set.LaneBits), chunkCount/256)
	r.state.forEachChunk(chunkCount, batchSize, func(start, end int) {
		sums := make([]float64, 1<<(r.state.set.LaneBits+popCount(r.BinMask)))
		for i := start; i < end; i++ {
			first := kernel.Deposit(uint64(i), r.split|r.partial)
			clear(sums)
			r.reduceChunk(results[int(kernel.Extract(first, r.partial))*size:][:size], sums, first)
		}
	})
	for i, x := range results[size:] {
		results[i&(size-1)] += x
	}
	return results[:size:size]
}

// reduceChunk adds to result the terms of the chunk that starts at memory index first.
// sums is scratch space, and must be zero.
func (r *reduction) reduceChunk(result, sums []float64, first uint64) {
	s, o := r.state, r.Overlap
	lanes := s.set.LaneMask()
	o.First = first | r.when.Value&^lanes
	s.set.Sum(sums, s.memory.bytes, o)

	var factors [maxLanes]float64
	var offsets [maxLanes]uint64
	for lane := range lanes + 1 {
		if (lane^r.when.Value)&r.when.Mask&lanes == 0 {
			factors[lane] = r.factor * float64(1-popCount(lane&r.Parity)%2*2)
			offsets[lane] = permuteBits(lane&r.kept, &r.resultBit)
		}
	}
	base := permuteBits((first^s.flips)&r.kept, &r.resultBit)
	for bin := range subsets(r.BinMask) {
		index := base ^ permuteBits(bin&r.kept, &r.resultBit)
		if r.kept&lanes == 0 {
			var total float64
			for lane, x := range sums[:lanes+1] {
				total += factors[lane%maxLanes] * x
			}
			result[index] += total
		} else {
			for lane, x := range sums[:lanes+1] {
				result[index^offsets[lane%maxLanes]] += factors[lane%maxLanes] * x
			}
		}
		sums = sums[lanes+1:]
	}
}
