package kernel

import (
	"iter"
	"math/bits"
)

// Extract packs the bits of x that mask selects into the low bits, like PEXT.
func Extract(x, mask uint64) (packed uint64) {
	for n := 0; mask != 0; {
		run, shift := findLowestRun(mask)
		packed |= x & run >> shift << n
		n += bits.OnesCount64(run)
		mask ^= run
	}
	return packed
}

// Deposit scatters the low bits of x to the set bits of mask, like PDEP.
func Deposit(x, mask uint64) (spread uint64) {
	for mask != 0 {
		run, shift := findLowestRun(mask)
		spread |= x << shift & run
		x >>= bits.OnesCount64(run)
		mask ^= run
	}
	return spread
}

func findLowestRun(mask uint64) (run uint64, shift int) {
	return mask &^ (mask + mask&-mask), bits.TrailingZeros64(mask)
}

// nextSubset returns the subset of mask that follows x, and 0 after the last.
func nextSubset(x, mask uint64) uint64 { return (x - mask) & mask }

// listCarries lets a loop over the subsets x of iterationMask compute Extract(x, mask) with
// one addition per iteration. For each bit position in iterationMask, it yields the change of
// that value when x advances to a subset whose lowest bit is at the position.
//
// The kernels cannot use PEXT: NEON lacks it, and before Zen 3 it takes AMD's processors
// about eight cycles for each bit of its mask.
func listCarries(iterationMask, mask uint64) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		var lower uint64
		for rest := iterationMask; rest != 0; rest &= rest - 1 {
			position := bits.TrailingZeros64(rest)
			weight := mask >> position & 1 << bits.OnesCount64(mask&(1<<position-1))
			if !yield(position, weight-lower) {
				return
			}
			lower += weight
		}
	}
}
