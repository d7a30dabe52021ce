package statevector

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/parallel"
)

// Amplitude returns the amplitude of one basis state.
func (s *State) Amplitude(index uint64) complex128 {
	var amplitude [1]complex128
	s.Amplitudes(amplitude[:], index)
	return amplitude[0]
}

// memoryIndex returns the position in memory of the basis state index.
func (s *State) memoryIndex(index uint64) uint64 { return s.mapMask(index) ^ s.flips }

// loadStored returns the unscaled amplitude at a memory index, without touching inactive
// pages.
func (s *State) loadStored(position uint64) complex128 {
	if position >= bit(s.activeBits) {
		return 0
	}
	return s.set.At(s.memory.bytes, position)
}

// A carryTable steps through basis states in order: XOR with entry k turns the memory
// index of state i-1 into that of state i, if i has k trailing zeros.
type carryTable [65]uint64

func (s *State) buildCarryTable() (c carryTable) {
	var sum uint64
	for q := range s.qubits {
		sum |= bit(int(s.bitIndex[q]))
		c[q] = sum
	}
	return c
}

// forEachChunk calls work in parallel on consecutive ranges of [0, n) of length size.
func (s *State) forEachChunk(n, size int, work func(start, end int)) {
	if n <= size {
		work(0, n)
		return
	}
	// Neither the context nor the work can fail.
	_ = parallel.For(s.Limiter.Attach(context.Background()), (n+size-1)/size, func(i int) error {
		work(i*size, min(n, (i+1)*size))
		return nil
	})
}

// Amplitudes fills dst with the amplitudes of the states from first on.
func (s *State) Amplitudes(dst []complex128, first uint64) { s.executor.readAmplitudes(dst, first) }

// Sample maps ascending uniforms in [0, 1) to ascending basis states by inverse transform
// sampling, scaled to the state's norm. It never returns a state of probability zero.
//
// Memory is not in basis-state order, so one pass sums buckets of consecutive states, and
// only the buckets that contain a sample are then read in order.
func (s *State) Sample(uniforms []float64) []uint64 {
	bucketBits := s.executor.chooseBucketBits(len(uniforms))
	var top []int
	for q := s.qubits - bucketBits; q < s.qubits; q++ {
		top = append(top, q)
	}
	sp := sampler{State: s, cumulative: s.Marginal(top), lowBits: s.qubits - bucketBits, carry: s.buildCarryTable()}
	for i := 1; i < len(sp.cumulative); i++ {
		sp.cumulative[i] += sp.cumulative[i-1]
	}
	outcomes := memory.MakeLarge[uint64](len(uniforms))
	s.executor.drawSamples(&sp, outcomes, uniforms)
	return outcomes
}

type sampler struct {
	*State
	cumulative []float64 // by bucket
	lowBits    int       // qubits that vary within a bucket
	carry      carryTable
}

func (sp *sampler) drawSamples(outcomes []uint64, uniforms []float64) {
	if len(uniforms) == 0 {
		return
	}
	sums := sp.cumulative
	total, norm := sums[len(sums)-1], absSquared(sp.scale)
	highest := math.Nextafter(total, 0)
	target := func(i int) float64 { return min(uniforms[i]*total, highest) }
	bucket := sort.Search(len(sums)-1, func(b int) bool { return sums[b] > target(0) })
	for i := 0; i < len(uniforms); {
		next := target(i)
		bucket += max(0, slices.IndexFunc(sums[bucket:], func(sum float64) bool { return sum > next }))
		sum := 0.0
		if bucket > 0 {
			sum = sums[bucket-1]
		}
		index := uint64(bucket) << sp.lowBits
		position, end, last := sp.memoryIndex(index), index+bit(sp.lowBits), index
		// Rounding may put a target past the bucket's last state of nonzero probability.
		for ; i < len(uniforms) && !(target(i) >= sums[bucket]); i++ {
			for next = target(i); sum <= next && index < end; position ^= sp.carry[trailingZeros(index)] {
				if w := absSquared(sp.loadStored(position)); w > 0 {
					sum, last = sum+norm*w, index
				}
				index++
			}
			outcomes[i] = last
		}
		if total == 0 {
			return
		}
	}
}
