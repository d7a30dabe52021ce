package capacity

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sort"

	"github.com/qneuron/qneuron/internal/num"
)

// ErrNoSolution is wrapped by the error for a state that does not exist at the
// given parameters, such as retrieval above the critical load.
var ErrNoSolution = errors.New("no such solution")

// A Saddle is a solution of the replica-symmetric equations.
type Saddle struct {
	Load    float64
	Overlap float64 // q = w·w′/N, for two weight vectors that store the patterns
	// Entropy is, per input, the logarithm of the fraction of the sphere that
	// stores the patterns, or of the number of binary weight vectors that do.
	Entropy float64
	// Instability is the de Almeida–Thouless ratio. Above 1 replica symmetry is
	// broken, and the other fields are only approximations.
	Instability float64
}

// maxOverlap limits the quadrature, whose step shrinks with 1 − q, to about a second.
const maxOverlap = 0.9999

// SaddleAt returns the saddle point for spherical weights that has the given
// overlap, from 0 to 0.9999. The load is a function of the overlap for every
// neuron, whereas the reverse fails for [Sine] above Lambda = 2.3.
func SaddleAt(n Neuron, overlap float64) (Saddle, error) {
	if err := cmp.Or(n.validate(), checkRange("the overlap", overlap, 0, maxOverlap)); err != nil {
		return Saddle{}, err
	}
	s := solveSphericalSaddle(n.listLabelClasses(), overlap)
	if math.IsNaN(s.Load) {
		return Saddle{}, newPrecisionError(fmt.Sprintf("the saddle point at overlap %g", overlap))
	}
	return s, nil
}

// SaddleAtLoad returns the saddle point for spherical weights at the given
// load. Of several, it returns the one with the least overlap.
func SaddleAtLoad(n Neuron, load float64) (Saddle, error) {
	limit, err := Replica(n)
	if err != nil {
		return Saddle{}, err
	}
	if !(0 <= load && load < limit) {
		return Saddle{}, fmt.Errorf("%w: the load must be from 0 to below the replica limit %.6g, not %g", ErrNoSolution, limit, load)
	}
	if load == 0 {
		return Saddle{}, nil
	}
	classes := n.listLabelClasses()
	// A NaN load means that the load is too large for double precision.
	if least := solveSphericalSaddle(classes, minOverlap); !(least.Load < load) {
		free := computeAverages(classes, 0)
		if math.IsInf(free.logPsi, 0) {
			return Saddle{}, fmt.Errorf("%w: the allowed fields have no volume", ErrNoSolution)
		}
		return Saddle{Load: load, Entropy: load * free.logPsi, Instability: load * free.curvature}, nil
	}
	errNotFound := fmt.Errorf("load %g is so near the replica limit %.6g that the overlap is above %g, the solver's limit", load, limit, maxOverlap)
	s, err := findFirstSaddle(classes, func(s Saddle) float64 { return s.Load - load }, errNotFound)
	s.Load = load
	return s, err
}

// SymmetryBreaking returns the saddle point for spherical weights at which
// replica symmetry becomes unstable. [Sign] has none below its capacity.
func SymmetryBreaking(n Neuron) (Saddle, error) {
	first, err := SaddleAt(n, minOverlap)
	if err != nil {
		return Saddle{}, err
	}
	if first.Instability > 1-1e-6 { // as soon as the overlap leaves 0
		return Saddle{Load: first.Load, Entropy: first.Entropy, Instability: 1}, nil
	}
	errNotFound := fmt.Errorf("%w: replica symmetry is stable at every overlap up to %g", ErrNoSolution, maxOverlap)
	return findFirstSaddle(n.listLabelClasses(), func(s Saddle) float64 { return s.Instability - 1 }, errNotFound)
}

// minOverlap approximates the limit q → 0, where the load can be 0/0.
const minOverlap = 1e-10

// findFirstSaddle returns the saddle point with the lowest overlap at which excess rises
// through 0, or errNotFound if there is none.
func findFirstSaddle(classes []labelClass, excess func(Saddle) float64, errNotFound error) (Saddle, error) {
	f := func(q float64) float64 { return excess(solveSphericalSaddle(classes, q)) }
	for lo := minOverlap; lo < maxOverlap; {
		hi := min(lo+min(0.02, (1-lo)/2), maxOverlap)
		if !(f(hi) < 0) {
			q, err := num.FindRoot(f, lo, hi)
			return solveSphericalSaddle(classes, q), err
		}
		lo = hi
	}
	return Saddle{}, errNotFound
}

func solveSphericalSaddle(classes []labelClass, q float64) Saddle {
	a := computeAverages(classes, q)
	load := q / ((1 - q) * (1 - q) * a.meanSquaredSlope)
	return Saddle{
		Load:        load,
		Overlap:     q,
		Entropy:     load*a.logPsi + math.Log1p(-q)/2 + q/(2*(1-q)),
		Instability: q * a.curvature / a.meanSquaredSlope,
	}
}

// averages holds expectations over the label and the quenched part u = √q·t of the field.
// Ψ(u) is the probability that the field, whose remaining variance is 1 − q, lies in the
// allowed set, and g = d ln Ψ/du.
type averages struct {
	logPsi           float64 // E ln Ψ
	meanSquaredSlope float64 // E g², or NaN if rounding error dominates it
	curvature        float64 // E g′²
}

func computeAverages(classes []labelClass, q float64) averages {
	var sum averages
	terms := 1.0 // the squared magnitude of the terms of g
	sigma, frozen := math.Sqrt(1-q), math.Sqrt(q)
	for _, class := range classes {
		step := min(0.1, 0.2*sigma)
		if len(class.allowed) == 1 {
			terms = max(terms, math.Pow(class.allowed[0].hi-class.allowed[0].lo, -2))
		}
		for i, next := range class.allowed[1:] {
			// ln Ψ has a sharp ridge in the middle of each gap that a field can reach.
			if lo, hi := class.allowed[i].hi, next.lo; math.Abs(lo+hi)/2 < 9 {
				step = min(step, 0.4*(1-q)/(hi-lo))
			}
		}
		for t, weight := range num.NormalNodes(step) {
			logPsi, g, dg := class.computeLogVolume(frozen*t, sigma)
			sum.logPsi += class.fraction * weight * logPsi
			sum.meanSquaredSlope += class.fraction * weight * g * g
			sum.curvature += class.fraction * weight * dg * dg
		}
	}
	if sum.meanSquaredSlope < 1e-16*terms { // fewer than 8 digits remain
		sum.meanSquaredSlope = math.NaN()
	}
	return sum
}

// computeLogVolume returns ln Ψ and its first two derivatives at u.
func (c labelClass) computeLogVolume(u, sigma float64) (logPsi, g, dg float64) {
	// If sigma is much larger than the period, Ψ is ½ to within exp(−(λ·sigma)²/2).
	if c.frequency*sigma > maxField {
		return -math.Ln2, 0, 0
	}
	// Only the intervals within maxField·sigma of u contribute, and the nearest on either side.
	first := sort.Search(len(c.allowed), func(i int) bool { return c.allowed[i].hi > u-maxField*sigma })
	last := sort.Search(len(c.allowed), func(i int) bool { return c.allowed[i].lo > u+maxField*sigma })
	near := c.allowed[max(first-1, 0):min(last+1, len(c.allowed))]
	logPsi = math.Inf(-1)
	for _, in := range near {
		if p := num.NormalLogProbability((in.lo-u)/sigma, (in.hi-u)/sigma); !math.IsInf(p, -1) {
			logPsi = max(logPsi, p) + math.Log1p(math.Exp(-math.Abs(logPsi-p)))
		}
	}
	for _, in := range near {
		for side, edge := range [2]float64{in.lo, in.hi} {
			if !math.IsInf(edge, 0) {
				z := (edge - u) / sigma
				flux := num.ToBipolar(side == 0) * math.Exp(num.NormalLogPDF(z)-logPsi) / sigma
				g += flux
				dg += flux * z / sigma
			}
		}
	}
	return logPsi, g, dg - g*g
}
