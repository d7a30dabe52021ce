package capacity

import (
	"cmp"
	"math"
	"math/big"

	"github.com/qneuron/qneuron/internal/num"
)

// Bound returns an upper bound on the capacity with spherical weights, found by
// counting the cells into which the neuron's thresholds cut the ball of weights.
// It is this project's own derivation: proved for Gaussian inputs, and expected
// to hold for ±1 inputs with random labels. For [Sign] it is Cover's 2.
func Bound(n Neuron) (float64, error) {
	if err := n.validate(); err != nil {
		return 0, err
	}
	return n.computeBound()
}

func (Sign) computeBound() (float64, error) { return 2, nil }

func (q Quadratic) computeBound() (float64, error) {
	cells, err := q.computeCellBound()
	if k := math.Sqrt(q.Kappa); k < 1 && !q.AllOnes {
		// The patterns labeled 0 need a singular value below k.
		return min(cells, 2/((1-k)*(1-k))), err
	}
	return cells, err
}

func (q Quadratic) computeCellBound() (float64, error) {
	return computeCountingBound(func(u, s float64) float64 {
		crossings := 2 * u * math.Exp(-s*q.Kappa/2)
		if q.AllOnes {
			return 2*num.NormalTail(math.Sqrt(q.Kappa)) + crossings
		}
		return (1 + crossings) / 2
	})
}

func (s Sine) computeBound() (float64, error) {
	if s.Lambda == 0 {
		return Sign{}.computeBound()
	}
	a := s.computeHalfPeriod()
	return computeCountingBound(func(u, s float64) float64 { return (1 + u*jacobiTheta(s*a*a/2)) / 2 })
}

// jacobiTheta returns the sum of exp(−c k²) over all integers k.
func jacobiTheta(c float64) float64 {
	scale := 1.0
	if c < math.Pi { // Poisson summation makes the series converge quickly
		scale, c = math.Sqrt(math.Pi/c), math.Pi*math.Pi/c
	}
	return scale * (1 + 2*(math.Exp(-c)+math.Exp(-4*c)+math.Exp(-9*c)))
}

// computeCountingBound returns the least load at which P(solvable) ≤ u^−N·factor^p
// forces the probability to 0 for some u in (0, 1). factor also takes 1 − u².
func computeCountingBound(factor func(u, s float64) float64) (float64, error) {
	// The variable is ln ln(1/u), in which the optimum is well scaled.
	negativeInverse := func(v float64) float64 {
		x := math.Exp(v)
		return math.Log(factor(math.Exp(-x), -math.Expm1(-2*x))) / x
	}
	const first, last, step = -14.0, 4.0, 0.1
	best, least := first, math.Inf(1)
	for v := first; v < last; v += step {
		if f := negativeInverse(v); f < least {
			best, least = v, f
		}
	}
	if least >= 0 {
		return 0, newPrecisionError("the counting bound")
	}
	_, least, err := num.FindMinimum(negativeInverse, best-step, best+step)
	if err != nil {
		return 0, err
	}
	return -1 / least, nil
}

// These limits keep CoverCount, whose cost is quadratic, and CoverFraction below a second.
const (
	maxCoverCount    = 100_000
	maxCoverFraction = 4_000_000
)

func checkCover(patterns, inputs, limit int) error {
	return cmp.Or(checkRange("inputs", inputs, 1, limit), checkRange("patterns", patterns, 1, limit))
}

// CoverCount returns how many labelings of points in general position a plane
// through the origin can separate. For a plane with a threshold, add one input.
// Gaussian points are in general position, but ±1 points often are not.
func CoverCount(patterns, inputs int) (*big.Int, error) {
	if err := checkCover(patterns, inputs, maxCoverCount); err != nil {
		return nil, err
	}
	if inputs >= patterns {
		return new(big.Int).Lsh(big.NewInt(1), uint(patterns)), nil
	}
	var sum, factor big.Int
	binomial := big.NewInt(1) // patterns−1 choose k
	for k := range inputs {
		sum.Add(&sum, binomial)
		binomial.Mul(binomial, factor.SetInt64(int64(patterns-1-k)))
		binomial.Quo(binomial, factor.SetInt64(int64(k+1)))
	}
	return sum.Lsh(&sum, 1), nil
}

// CoverFraction returns [CoverCount] as a fraction of all labelings. It is 1
// up to patterns = inputs, and exactly ½ at twice that.
func CoverFraction(patterns, inputs int) (float64, error) {
	if err := checkCover(patterns, inputs, maxCoverFraction); err != nil {
		return 0, err
	}
	if inputs >= patterns {
		return 1, nil
	}
	// CoverCount's sum in 128-bit precision, whose rounding error is far below a float64's.
	var sum, factor big.Float
	binomial := big.NewFloat(1).SetPrec(128)
	for k := range inputs {
		sum.Add(&sum, binomial)
		binomial.Mul(binomial, factor.SetInt64(int64(patterns-1-k)))
		binomial.Quo(binomial, factor.SetInt64(int64(k+1)))
		if binomial.MantExp(nil) < sum.MantExp(nil)-128 { // the remaining terms are below the precision
			break
		}
	}
	fraction, _ := sum.SetMantExp(&sum, 1-patterns).Float64()
	return fraction, nil
}
