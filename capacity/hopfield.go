package capacity

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/qneuron/qneuron/internal/num"
)

// Hopfield is a Hopfield network with Hebb's rule, in the replica-symmetric
// mean-field theory of Amit, Gutfreund and Sompolinsky.
type Hopfield struct {
	Temperature float64 // from 0 to 100
}

const (
	// The phase diagram has no feature beyond a load or temperature of 2.
	maxHopfieldLoad = 100
	maxTemperature  = 100
	// Between this and 1, the free energies that determine the first-order line agree
	// to within rounding: their difference falls as (1 − T)³.
	maxFirstOrderTemperature = 0.999
)

// Name returns "hopfield".
func (Hopfield) Name() string { return "hopfield" }

// Parameter returns Temperature.
func (h Hopfield) Parameter() float64 { return h.Temperature }

func (h Hopfield) validate() error {
	return checkRange("temperature", h.Temperature, 0, maxTemperature)
}

func checkLoad(load float64) error { return checkRange("the load", load, 0, maxHopfieldLoad) }

// A HopfieldState is a solution of the mean-field equations.
type HopfieldState struct {
	Overlap         float64 // m, with the pattern being recalled
	EdwardsAnderson float64 // q, the Edwards–Anderson order parameter
	Noise           float64 // r, such that the other patterns add a field of variance α·r
	FreeEnergy      float64 // f, per unit
}

// solveFold returns the mean-field equations and their fold, the retrieval state with the
// highest load. At temperatures ≥ 1 the fold is the zero value.
func (h Hopfield) solveFold() (f *meanField, fold branchPoint, err error) {
	if err := h.validate(); err != nil {
		return nil, fold, err
	}
	if f, err = newMeanField(h.Temperature); err == nil && h.Temperature < 1 {
		fold, err = f.findFold()
	}
	return f, fold, err
}

// RetrievalLoad returns the highest load at which a retrieval state exists. At
// temperature 0 this is the critical load, 0.1379, and from 1 up it is 0.
func (h Hopfield) RetrievalLoad() (float64, error) {
	_, fold, err := h.solveFold()
	return fold.load(), err
}

// FirstOrderLoad returns the load below which retrieval states have a lower
// free energy than the spin glass: 0.0519 at temperature 0, and 0 from 1 up.
func (h Hopfield) FirstOrderLoad() (float64, error) {
	f, fold, err := h.solveFold()
	if err != nil || h.Temperature >= 1 {
		return 0, err
	}
	return f.findFirstOrderLoad(fold)
}

// Retrieval returns the state that recalls one pattern at the given load, or
// [ErrNoSolution]. At load 0 its overlap solves m = tanh(m/T).
func (h Hopfield) Retrieval(load float64) (HopfieldState, error) {
	f, fold, err := h.solveFold()
	if err := cmp.Or(err, checkLoad(load)); err != nil {
		return HopfieldState{}, err
	}
	if h.Temperature >= 1 || load > fold.load() {
		return HopfieldState{}, fmt.Errorf("%w: no retrieval at load %g and temperature %g", ErrNoSolution, load, h.Temperature)
	}
	p, err := f.solveRetrieval(load, fold)
	if err != nil {
		return HopfieldState{}, err
	}
	return f.computeState(load, p), nil
}

// Glass returns the spin-glass state at the given load, or [ErrNoSolution].
func (h Hopfield) Glass(load float64) (HopfieldState, error) {
	f, _, err := h.solveFold()
	if err := cmp.Or(err, checkLoad(load)); err != nil {
		return HopfieldState{}, err
	}
	if load <= h.computeGlassLoad() {
		return HopfieldState{}, fmt.Errorf("%w: no spin glass at load %g and temperature %g", ErrNoSolution, load, h.Temperature)
	}
	p, err := f.solveGlass(load)
	if err != nil {
		return HopfieldState{}, err
	}
	return f.computeState(load, p), nil
}

// computeGlassLoad is the inverse of [GlassTemperature].
func (h Hopfield) computeGlassLoad() float64 { return math.Pow(max(h.Temperature-1, 0), 2) }

// Landscape returns the free energy per unit at load 0, with the overlap held
// at m. Its two wells merge into one at temperature 1.
func (h Hopfield) Landscape(m float64) (float64, error) {
	if err := cmp.Or(h.validate(), checkRange("the overlap", m, -10, 10)); err != nil {
		return 0, err
	}
	return m*m/2 - softAbs(m, h.Temperature), nil
}

// Mixture returns the overlap that the spurious mixture of three patterns has
// with each of them at load 0, and whether that state is stable.
func (h Hopfield) Mixture() (overlap float64, errNotFound bool, err error) {
	t := math.Abs(h.Temperature) // −0 would flip the sign of tanh
	if err := h.validate(); err != nil || t >= 1 {
		return 0, false, err
	}
	m, err := num.FindRoot(func(m float64) float64 { return (math.Tanh(3*m/t)+math.Tanh(m/t))/(4*m) - 1 }, 1e-12, 1)
	return m, computeMixtureMargin(m, t) >= 0, err
}

func computeMixtureMargin(m, temperature float64) float64 {
	return temperature - math.Pow(math.Cosh(m/temperature), -2)
}

// BitError returns the probability that one update flips a unit of a stored
// pattern, at temperature 0.
func BitError(load float64) (float64, error) {
	if err := checkLoad(load); err != nil {
		return 0, err
	}
	return num.NormalTail(1 / math.Sqrt(math.Abs(load))), nil
}

// LoadAtBitError is the inverse of [BitError].
func LoadAtBitError(probability float64) (float64, error) {
	if !(0 <= probability && probability < 0.5) {
		return 0, fmt.Errorf("the bit error must be from 0 to below 0.5, not %g", probability)
	}
	z := mathext.NormalQuantile(probability)
	return 1 / (z * z), nil
}
