package noise

import "math"

// ShotsToDecide returns a shot count at and above which the sampled activation is on the same side of
// threshold as activation, with a probability of at least confidence, such as 0.95. It uses the
// Chernoff bound, so it is conservative. threshold must be in [0, 1], and the result is +Inf if
// activation equals it.
func ShotsToDecide(activation, threshold, confidence float64) float64 {
	gap, divergence := threshold-activation, 0.0
	if threshold > 0 {
		divergence += threshold * math.Log1p(gap/activation)
	}
	if threshold < 1 {
		divergence += (1 - threshold) * math.Log1p(-gap/(1-activation))
	}
	if divergence <= 0 {
		return math.Inf(1)
	}
	return max(math.Ceil(-math.Log1p(-confidence)/divergence), 1)
}
