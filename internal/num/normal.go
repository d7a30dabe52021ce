package num

import (
	"iter"
	"math"
)

const logSqrt2Pi = 0.91893853320467274178

// NormalLogPDF returns the logarithm of [NormalPDF].
func NormalLogPDF(x float64) float64 { return -x*x/2 - logSqrt2Pi }

// NormalPDF returns the standard normal density.
func NormalPDF(x float64) float64 { return math.Exp(NormalLogPDF(x)) }

// NormalTail returns the probability that a standard normal variable exceeds x.
func NormalTail(x float64) float64 { return math.Erfc(x/math.Sqrt2) / 2 }

// computeLogTail returns ln Tail(x) for x ≥ 0, also where the tail underflows.
func computeLogTail(x float64) float64 {
	if x < 30 {
		return math.Log(NormalTail(x))
	}
	fraction := x // Laplace's continued fraction for Density/Tail
	for k := 8.0; k > 0; k-- {
		fraction = x + k/fraction
	}
	return NormalLogPDF(x) - math.Log(fraction)
}

// NormalLogProbability returns the logarithm of the probability that a standard normal
// variable lies between a and b. Either may be infinite, or far in a tail.
func NormalLogProbability(a, b float64) float64 {
	switch {
	case b < 0:
		return NormalLogProbability(-b, -a)
	case a <= 0:
		return math.Log((math.Erf(b/math.Sqrt2) - math.Erf(a/math.Sqrt2)) / 2)
	}
	near := computeLogTail(a)
	return near + math.Log(-math.Expm1(computeLogTail(b)-near))
}

// NormalNodes yields the points and weights of the trapezoid rule for the
// average over a standard normal variable. For a smooth function the error
// falls exponentially with 1/step, and unlike Gauss–Hermite nodes the step can
// follow the function's sharpest feature.
func NormalNodes(step float64) iter.Seq2[float64, float64] {
	const maxAbsZ = 9.5 // the density is 1e-20 there
	return func(yield func(z, weight float64) bool) {
		for i := range int(maxAbsZ/step) + 2 {
			z := float64(i) * step
			if weight := step * NormalPDF(z); !yield(z, weight) || i > 0 && !yield(-z, weight) {
				return
			}
		}
	}
}
