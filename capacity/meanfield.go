package capacity

import (
	"fmt"
	"math"

	"github.com/qneuron/qneuron/internal/num"
)

// meanField solves the Hopfield network's replica-symmetric equations at one
// temperature. It takes the noise σ = √(αr) as the unknown, because each σ has
// at most one retrieval state and one glass, from which the load follows.
type meanField struct {
	temperature float64
	// The quadrature runs over the narrower of the thermal and crosstalk distributions,
	// so that the wider one keeps the integrand smooth at any temperature.
	thermal, crosstalk []quadratureNode
	criticalSigma      float64     // retrieval has σ below this, and the glass above
	warmStart          branchPoint // the last retrieval state found, to start Newton's method
}

type quadratureNode struct{ x, weight float64 }

func newMeanField(temperature float64) (*meanField, error) {
	const step = 0.25 // the poles of tanh, at ±iπ/2, leave an error of exp(−π²/step)
	f := &meanField{temperature: temperature, warmStart: branchPoint{sigma: -1, m: 1}, thermal: []quadratureNode{{0, 1}}}
	for z, weight := range num.NormalNodes(step) {
		f.crosstalk = append(f.crosstalk, quadratureNode{z, weight})
	}
	if temperature > 0 {
		f.thermal = nil
		for u := -18.0; u <= 18; u += step { // tanh(h/T) is the mean sign of h + T·u
			f.thermal = append(f.thermal, quadratureNode{temperature * u, step / (2 * math.Cosh(u) * math.Cosh(u))})
		}
	}
	if temperature >= 1 {
		return f, nil
	}
	var err error
	f.criticalSigma, err = num.FindRoot(func(sigma float64) float64 {
		_, c := f.computeResponse(0, sigma)
		return c - 1
	}, 1e-12, 1)
	return f, err
}

// computeResponse returns E tanh((m + σz)/T), and C, its derivative with respect to m.
func (f *meanField) computeResponse(m, sigma float64) (mean, c float64) {
	switch {
	case sigma > f.temperature:
		for _, u := range f.thermal {
			z := (m + u.x) / sigma
			mean += u.weight * math.Erf(z/math.Sqrt2)
			c += u.weight * num.NormalPDF(z)
		}
		return mean, 2 * c / sigma
	case f.temperature == 0:
		return 1, 0
	}
	for _, z := range f.crosstalk {
		t := math.Tanh((m + sigma*z.x) / f.temperature)
		mean += z.weight * t
		c += z.weight * (1 - t*t)
	}
	return mean, c / f.temperature
}

// averageSoftAbs returns T·E ln(2 cosh((m + σz)/T)).
func (f *meanField) averageSoftAbs(m, sigma float64) (mean float64) {
	if sigma > f.temperature {
		for _, u := range f.thermal {
			z := (m + u.x) / sigma
			mean += u.weight * sigma * (z*math.Erf(z/math.Sqrt2) + 2*num.NormalPDF(z))
		}
		return mean
	}
	for _, z := range f.crosstalk {
		mean += z.weight * softAbs(m+sigma*z.x, f.temperature)
	}
	return mean
}

// A branchPoint is a solution of the mean-field equations at the load that its sigma
// implies.
type branchPoint struct{ sigma, m, c, q float64 }

// computeSqrtLoad returns √α, which is nearly linear in σ.
func (p branchPoint) computeSqrtLoad() float64 {
	if p.sigma == 0 {
		return 0
	}
	return p.sigma * (1 - p.c) / math.Sqrt(p.q)
}

func (f *meanField) evaluatePoint(m, sigma float64) branchPoint {
	_, c := f.computeResponse(m, sigma)
	return branchPoint{sigma, m, c, 1 - f.temperature*c}
}

// solveRetrievalPoint finds the one positive root of m = E tanh((m + σz)/T). The
// right side is concave, so Newton's method converges from wherever C < 1.
func (f *meanField) solveRetrievalPoint(sigma float64) branchPoint {
	if sigma == f.warmStart.sigma {
		return f.warmStart
	}
	m := f.warmStart.m
	for range 200 {
		mean, c := f.computeResponse(m, sigma)
		if c >= 1 {
			m = 1
			continue
		}
		step := (m - mean) / (1 - c)
		if m = min(m-step, 1); math.Abs(step) < 1e-8*m {
			f.warmStart = f.evaluatePoint(m, sigma)
			return f.warmStart
		}
	}
	return branchPoint{sigma, math.NaN(), math.NaN(), math.NaN()}
}

func (f *meanField) findFold() (branchPoint, error) {
	sigma, _, err := num.FindMinimum(func(sigma float64) float64 { return -f.solveRetrievalPoint(sigma).computeSqrtLoad() }, 0.2*f.criticalSigma, 0.95*f.criticalSigma)
	return f.solveRetrievalPoint(sigma), err
}

// solveRetrieval returns the retrieval state at a load no higher than that of fold.
func (f *meanField) solveRetrieval(load float64, fold branchPoint) (branchPoint, error) {
	target := math.Sqrt(load)
	if target >= fold.computeSqrtLoad()*(1-1e-13) {
		return fold, nil
	}
	// √α is concave in σ, so the chord to the fold bounds σ above. For ascending
	// loads the previous state bounds it below.
	lo, hi := 0.0, target/fold.computeSqrtLoad()*fold.sigma
	if f.warmStart.sigma < hi && f.warmStart.sigma > 0 && f.warmStart.computeSqrtLoad() < target {
		lo = f.warmStart.sigma
	}
	sigma, err := num.FindRoot(func(sigma float64) float64 { return f.solveRetrievalPoint(sigma).computeSqrtLoad() - target }, lo, min(1.01*hi, fold.sigma))
	return f.solveRetrievalPoint(sigma), err
}

// solveGlass returns the state with m = 0 and q > 0, which must exist at the load.
func (f *meanField) solveGlass(load float64) (branchPoint, error) {
	target := math.Sqrt(load)
	// Below σ = 1e-4·T, q = 1 − T·C would be mostly rounding error.
	lowest := max(f.criticalSigma*(1-1e-9), 1e-4*f.temperature)
	sigma, err := num.FindRoot(func(sigma float64) float64 { return f.evaluatePoint(0, sigma).computeSqrtLoad() - target }, lowest, 2+2*target)
	return f.evaluatePoint(0, sigma), err
}

func (f *meanField) computeState(load float64, p branchPoint) HopfieldState {
	r := p.q / ((1 - p.c) * (1 - p.c))
	crosstalk := 1 + f.temperature*math.Log(1-p.c) - p.q/(1-p.c) + r*p.c
	return HopfieldState{
		Overlap: p.m, EdwardsAnderson: p.q, Noise: r,
		FreeEnergy: (p.m*p.m+load*crosstalk)/2 - f.averageSoftAbs(p.m, p.sigma),
	}
}

// findFirstOrderLoad returns the load at which retrieval and the glass have the same free energy.
func (f *meanField) findFirstOrderLoad(fold branchPoint) (float64, error) {
	if f.temperature > maxFirstOrderTemperature {
		return 0, newPrecisionError(fmt.Sprintf("the first-order line between temperatures %g and 1", maxFirstOrderTemperature))
	}
	sigma, err := num.FindRoot(func(sigma float64) float64 {
		retrieval := f.solveRetrievalPoint(sigma)
		load := retrieval.load()
		glass, err := f.solveGlass(load)
		if err != nil {
			return math.NaN()
		}
		return f.computeState(load, retrieval).FreeEnergy - f.computeState(load, glass).FreeEnergy
	}, 0.1*fold.sigma, fold.sigma)
	return f.solveRetrievalPoint(sigma).load(), err
}

func (p branchPoint) load() float64 { return p.computeSqrtLoad() * p.computeSqrtLoad() }
