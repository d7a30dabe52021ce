package capacity

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/qneuron/qneuron/internal/num"
)

// Replica returns Gardner's replica-symmetric load, at which the overlap of two
// solutions reaches 1: the inverse of the mean squared distance from a standard
// normal field to the allowed set. It is the capacity of [Sign]. For the other
// neurons it is only an upper bound, and often a looser one than [Bound].
func Replica(n Neuron) (float64, error) {
	if err := n.validate(); err != nil {
		return 0, err
	}
	load := computeReplicaCost(n).load()
	if math.IsInf(load, 0) {
		return 0, newPrecisionError("the replica load")
	}
	return load, nil
}

// MarginAt returns the largest margin κ with which [Sign] stores the given load.
func MarginAt(load float64) (float64, error) {
	if err := checkRange("the load", load, 1.0/(maxKappa*maxKappa), 2); err != nil || load == 2 {
		return 0, err
	}
	return num.FindRoot(func(kappa float64) float64 { return computeReplicaCost(Sign{kappa}).mean - 1/load }, -1, maxKappa)
}

// Published returns the capacity that Cruciani's thesis gives for the quadratic
// neuron: twice Gardner's, so 4 at Kappa = 0. It does not describe this model,
// whose capacity with random labels tends to 2 there.
func (q Quadratic) Published() (float64, error) {
	gardner, err := Replica(Sign{q.Kappa})
	return 2 * gardner, err
}

// Reconstructed returns the capacity that Benatti et al. give for the sine
// neuron, and its derivative with respect to Lambda. The formula is inferred
// from their prose. It exceeds [Bound] above Lambda = 5.534.
func (s Sine) Reconstructed() (load, slope float64, err error) {
	if err := s.validate(); err != nil {
		return 0, 0, err
	}
	var c distanceMoments
	for k, period := 0.0, 2*s.computeHalfPeriod(); k*period < maxField; k++ {
		c.addInterval(1, k*period, (k+1)*period)
	}
	return c.load(), c.computeSlope(s), nil
}

// ReplicaSlope returns the derivative of [Replica] with respect to Lambda.
func (s Sine) ReplicaSlope() (float64, error) {
	if err := s.validate(); err != nil {
		return 0, err
	}
	return computeReplicaCost(s).computeSlope(s), nil
}

// A distanceMoments holds averages of a squared distance d(t)² over a standard normal t.
type distanceMoments struct {
	mean float64 // E d²
	// scaleDerivative is E (3 − t²) d², the derivative of mean by the logarithm
	// of a factor that scales all interval edges.
	scaleDerivative float64
}

func computeReplicaCost(n Neuron) distanceMoments {
	var c distanceMoments
	for _, class := range n.listLabelClasses() {
		allowed := class.allowed
		c.addInterval(class.fraction, allowed[0].lo, math.Inf(-1))
		for i := range len(allowed) - 1 {
			middle := (allowed[i].hi + allowed[i+1].lo) / 2
			c.addInterval(class.fraction, allowed[i].hi, middle)
			c.addInterval(class.fraction, allowed[i+1].lo, middle)
		}
		c.addInterval(class.fraction, allowed[len(allowed)-1].hi, math.Inf(1))
	}
	return c
}

// addInterval adds the fields between edge and far, with weight fraction and their
// distance from edge. It uses quadrature because the closed form suffers cancellation on
// short intervals.
func (c *distanceMoments) addInterval(fraction, edge, far float64) {
	lo, hi := max(min(edge, far), -maxField), min(max(edge, far), maxField)
	var points, weights [16]float64
	for ; lo < hi; lo++ {
		quad.Legendre{}.FixedLocations(points[:], weights[:], lo, min(lo+1, hi))
		for i, t := range points {
			term := fraction * weights[i] * num.NormalPDF(t) * (t - edge) * (t - edge)
			c.mean += term
			c.scaleDerivative += term * (3 - t*t)
		}
	}
}

// load returns 1/mean rounded to 14 digits. The quadrature's rounding error would
// otherwise put the classical value 2 above its own bound.
func (c distanceMoments) load() float64 { return num.RoundSignificant(1/c.mean, 14) }

// computeSlope returns the derivative of 1/mean with respect to the frequency of s.
func (c distanceMoments) computeSlope(s Sine) float64 {
	if math.Abs(c.scaleDerivative) < 1e-14*c.mean { // only rounding error remains
		return 0
	}
	return c.scaleDerivative / (c.mean * c.mean * s.Lambda)
}

func newPrecisionError(what string) error {
	return fmt.Errorf("%s is beyond double precision", what)
}
