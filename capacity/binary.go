package capacity

import (
	"fmt"
	"math"

	"github.com/qneuron/qneuron/internal/num"
)

// BinaryBound returns the annealed upper bound on the capacity with ±1 weights:
// the load at which the expected number of solutions falls to 1. With random
// labels it is at most 1, whatever the neuron.
func BinaryBound(n Neuron) (float64, error) {
	if err := n.validate(); err != nil {
		return 0, err
	}
	logPsi := computeAverages(n.listLabelClasses(), 0).logPsi
	if logPsi > -1e-8 {
		return 0, newPrecisionError("the annealed bound")
	}
	return math.Ln2 / -logPsi, nil
}

// BinaryReplica returns the replica-symmetric saddle point for ±1 weights at
// which the entropy vanishes. Its load is the replica estimate of the capacity:
// Krauth and Mézard's 0.833 for [Sign]. With a margin above about 10 there is
// none, and the error is [ErrNoSolution].
func BinaryReplica(n Neuron) (Saddle, error) {
	annealed, err := BinaryBound(n)
	if err != nil {
		return Saddle{}, err
	}
	classes := n.listLabelClasses()
	entropy := func(conjugate float64) float64 { return solveBinarySaddle(classes, conjugate).Entropy }
	if !(entropy(minOverlap) > 0) { // the entropy reaches 0 while the overlap is still 0
		return Saddle{Load: annealed, Instability: annealed * computeAverages(classes, 0).curvature}, nil
	}
	lo, hi := minOverlap, 1e-4
	for entropy(hi) > 0 {
		if lo, hi = hi, 1.5*hi; hi > 1000 {
			return Saddle{}, fmt.Errorf("%w: the entropy of binary weights stays above 0 at every overlap", ErrNoSolution)
		}
	}
	conjugate, err := num.FindRoot(entropy, lo, hi)
	if err != nil {
		return Saddle{}, err
	}
	s := solveBinarySaddle(classes, conjugate)
	s.Entropy = 0
	return s, nil
}

// solveBinarySaddle returns the saddle point at which the field on one weight has
// the variance conjugate.
func solveBinarySaddle(classes []labelClass, conjugate float64) Saddle {
	var q, logStates, response float64
	sigma := math.Sqrt(conjugate)
	for z, weight := range num.NormalNodes(min(0.1, 0.2/sigma)) {
		m := math.Tanh(sigma * z)
		q += weight * m * m
		response += weight * (1 - m*m) * (1 - m*m)
		logStates += weight * softAbs(sigma*z, 1)
	}
	a := computeAverages(classes, q)
	load := conjugate / a.meanSquaredSlope
	return Saddle{
		Load:        load,
		Overlap:     q,
		Entropy:     logStates - conjugate*(1-q)/2 + load*a.logPsi,
		Instability: load * a.curvature * response,
	}
}

// softAbs returns T ln(2 cosh(x/T)), which is |x| at T = 0.
func softAbs(x, temperature float64) float64 {
	if temperature == 0 {
		return math.Abs(x)
	}
	return math.Abs(x) + temperature*math.Log1p(math.Exp(-2*math.Abs(x)/temperature))
}
