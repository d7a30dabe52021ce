package capacity

import (
	"errors"
	"fmt"
	"math"

	"github.com/qneuron/qneuron/internal/num"
)

// A Model is a [Neuron] or a [Hopfield] network.
type Model interface {
	// Name returns "sign", "quadratic", "sine" or "hopfield".
	Name() string
	// Parameter returns the model's kappa, lambda or temperature.
	Parameter() float64
	validate() error
}

// NewModel returns the model with the given name and parameter.
func NewModel(name string, parameter float64) (Model, error) {
	for _, m := range []Model{Sign{parameter}, Quadratic{Kappa: parameter}, Sine{parameter}, Hopfield{parameter}} {
		if m.Name() == name {
			return m, m.validate()
		}
	}
	return nil, fmt.Errorf("unknown model %q: choose sign, quadratic, sine or hopfield", name)
}

// A Neuron is a [Sign], a [Quadratic] or a [Sine].
type Neuron interface {
	Model
	// listLabelClasses returns the fields allowed for each label.
	listLabelClasses() []labelClass
	// storesPattern reports whether a pattern with w·x = dot gets its label from n inputs.
	storesPattern(dot float64, n int, label bool) bool
	// computeBound is [Bound] for a neuron that passed validate.
	computeBound() (float64, error)
}

// A labelClass is the set of fields that give one label, with the fraction of the patterns
// that have that label. Labels with mirror-image sets form one class.
type labelClass struct {
	fraction float64
	allowed  []interval // ascending and disjoint
	// frequency is λ if the set is where sin(λh) > 0, and otherwise 0.
	frequency float64
}

type interval struct{ lo, hi float64 }

const (
	// maxField is the largest field that matters: the normal density is 1e-43 there.
	maxField = 14.0
	// maxKappa is where the capacity is already below 0.03.
	maxKappa = 100
	// maxLambda keeps the sine neuron to a few thousand intervals within maxField.
	maxLambda = 1000
)

func checkRange[T int | float64](name string, value, lo, hi T) error {
	if lo <= value && value <= hi {
		return nil
	}
	return fmt.Errorf("%s must be between %v and %v, not %v", name, lo, hi, value)
}

// Sign is the classical perceptron. It stores a pattern with label y = ±1 if y·h > Kappa.
type Sign struct {
	Kappa float64 // the margin, from 0 to 100
}

// Name returns "sign".
func (Sign) Name() string { return "sign" }

// Parameter returns Kappa.
func (s Sign) Parameter() float64 { return s.Kappa }

func (s Sign) validate() error { return checkRange("kappa", s.Kappa, 0, maxKappa) }

func (s Sign) listLabelClasses() []labelClass {
	return []labelClass{{fraction: 1, allowed: []interval{{s.Kappa, math.Inf(1)}}}}
}

func (s Sign) storesPattern(dot float64, n int, label bool) bool {
	return num.ToBipolar(label)*dot > s.Kappa*math.Sqrt(float64(n))
}

// Quadratic is the neuron whose circuit measures |⟨w|x⟩|². It outputs 1 if h² > Kappa, else 0.
type Quadratic struct {
	Kappa float64 // the threshold, from 0 to 100
	// AllOnes makes every label 1, as the published calculation does, instead
	// of a random bit. The theory then holds for Gaussian inputs only: with ±1
	// inputs and Kappa < 1, one large weight stores any number of patterns.
	AllOnes bool
}

// Name returns "quadratic".
func (Quadratic) Name() string { return "quadratic" }

// Parameter returns Kappa.
func (q Quadratic) Parameter() float64 { return q.Kappa }

func (q Quadratic) validate() error {
	if q.AllOnes && q.Kappa == 0 {
		return errors.New("kappa must be above 0 when all labels are 1, or the capacity is infinite")
	}
	return checkRange("kappa", q.Kappa, 0, maxKappa)
}

func (q Quadratic) listLabelClasses() []labelClass {
	k := math.Sqrt(q.Kappa)
	outside := []interval{{math.Inf(-1), -k}, {k, math.Inf(1)}}
	if q.AllOnes {
		return []labelClass{{fraction: 1, allowed: outside}}
	}
	return []labelClass{{fraction: 0.5, allowed: outside}, {fraction: 0.5, allowed: []interval{{-k, k}}}}
}

func (q Quadratic) storesPattern(dot float64, n int, label bool) bool {
	return dot*dot/float64(n) > q.Kappa == label
}

// Sine is the neuron whose output qubit is rotated by the field. It stores a
// pattern with label y = ±1 if y·sin(Lambda·h) > 0.
type Sine struct {
	Lambda float64 // the frequency, from 0 to 1000; 0 means the limit, which is [Sign]
}

// Name returns "sine".
func (Sine) Name() string { return "sine" }

// Parameter returns Lambda.
func (s Sine) Parameter() float64 { return s.Lambda }

func (s Sine) validate() error { return checkRange("lambda", s.Lambda, 0, maxLambda) }

// computeHalfPeriod returns the distance between sign changes. It is capped far above any field,
// so that Lambda = 0 is not a special case.
func (s Sine) computeHalfPeriod() float64 { return min(math.Pi/math.Abs(s.Lambda), 1e6) }

func (s Sine) listLabelClasses() []labelClass {
	a := s.computeHalfPeriod()
	var allowed []interval
	for k, last := -math.Ceil(maxField/(2*a)), maxField/(2*a)+1; k < last; k++ {
		allowed = append(allowed, interval{2 * k * a, (2*k + 1) * a})
	}
	return []labelClass{{fraction: 1, allowed: allowed, frequency: s.Lambda}}
}

func (s Sine) storesPattern(dot float64, n int, label bool) bool {
	return num.ToBipolar(label)*math.Sin(math.Pi/s.computeHalfPeriod()*dot/math.Sqrt(float64(n))) > 0
}
