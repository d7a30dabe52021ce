// Package stats provides seeded random streams and binomial confidence intervals.
package stats

import (
	"math"
	"math/rand/v2"
)

// Z95 is the normal quantile of a two-sided 95% interval.
const Z95 = 1.959963984540054

// Wilson returns the 95% Wilson score interval of the proportion successes/trials. Unlike
// the normal approximation, it has a nonzero width when successes is 0 or trials.
func Wilson(successes, trials int) (low, high float64) {
	if trials == 0 {
		return 0, 1
	}
	n, k := float64(trials), float64(successes)
	center := (k + Z95*Z95/2) / (n + Z95*Z95)
	radius := Z95 * math.Sqrt(k*(n-k)/n+Z95*Z95/4) / (n + Z95*Z95)
	low, high = center-radius, center+radius
	if successes == 0 {
		low = 0
	}
	if successes == trials {
		high = 1
	}
	return low, high
}

// NewRand returns the generator of an independent stream of seed. One stream per work item
// makes results independent of the thread count.
func NewRand(seed, stream uint64) *rand.Rand {
	derived := DeriveSeed(seed, stream)
	return rand.New(rand.NewPCG(derived, splitMix64(derived^seed)))
}

// DeriveSeed returns the seed of an independent stream of seed.
func DeriveSeed(seed, stream uint64) uint64 { return splitMix64(splitMix64(seed) + stream) }

// splitMix64 is the SplitMix64 hash, which decorrelates adjacent values of x.
func splitMix64(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
