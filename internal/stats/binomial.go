package stats

import (
	"iter"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// SampleBinomial returns the number of successes in n trials of probability p. gonum's sampler
// subtracts log-factorials, which loses all precision at 10^15 trials.
func SampleBinomial(rng *rand.Rand, n int, p float64) int {
	switch {
	case n == 0 || p <= 0:
		return 0
	case p >= 1:
		return n
	case p > 0.5:
		return n - SampleBinomial(rng, n, 1-p)
	case float64(n)*p < 24:
		return invertBinomialCDF(rng, n, p)
	}
	// The k-th order statistic of n uniform variates has a beta distribution. It decides the trials on
	// one side of it, and leaves a binomial with a mean of about √k on the other.
	k := int(float64(n) * p)
	kth := distuv.Beta{Alpha: float64(k), Beta: float64(n + 1 - k), Src: rng}.Rand()
	if kth < p {
		return k + SampleBinomial(rng, n-k, (p-kth)/(1-kth))
	}
	return SampleBinomial(rng, k-1, p/kth)
}

// invertBinomialCDF requires a mean n·p so small that over 100 successes are negligible.
func invertBinomialCDF(rng *rand.Rand, n int, p float64) int {
	u := rng.Float64()
	if u >= float64(n)*p { // n·p bounds the probability of any success
		return 0
	}
	u, odds, k := 1-u, p/(1-p), 0
	for mass := math.Exp(float64(n) * math.Log1p(-p)); u > mass && k < min(n, 100); k++ {
		u -= mass
		mass *= odds * float64(n-k) / float64(k+1)
	}
	return k
}

// SampleMultinomial distributes shots over probabilities, and yields each index with a nonzero count.
// The probabilities must not be negative, and need not sum to 1.
func SampleMultinomial(rng *rand.Rand, shots int, probabilities []float64) iter.Seq2[int, int] {
	return func(yield func(outcome, count int) bool) {
		rest := 0.0
		for _, probability := range probabilities {
			rest += probability
		}
		for len(probabilities) > 1 && probabilities[len(probabilities)-1] == 0 {
			probabilities = probabilities[:len(probabilities)-1]
		}
		for i := 0; shots > 0; i++ {
			count := shots
			if i < len(probabilities)-1 && probabilities[i] < rest {
				count = SampleBinomial(rng, shots, probabilities[i]/rest)
			}
			if count > 0 && !yield(i, count) {
				return
			}
			shots, rest = shots-count, rest-probabilities[i]
		}
	}
}
