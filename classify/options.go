package classify

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/perceptron"
)

// Limits on training.
const (
	// MaxLabels rejects a column of measurements that was mistaken for labels.
	MaxLabels = 1000
	// MaxCopies costs six more qubits. Accuracy saturates well below it.
	MaxCopies = 64
	// MaxEpochs bounds the snapshots that are kept for the learning curve.
	MaxEpochs = 100_000
	// MaxHidden bounds the hidden layer, at ten qubits for an output neuron.
	MaxHidden = 1024
)

// Options configures [Train]. The zero value trains on all rows with the default rule.
type Options struct {
	// Kind is by default Phase for a network, for data with more than two distinct values, or
	// for a single input. It is Quadratic for other data, and if Copies or Rule is set.
	Kind Kind
	// Hidden, if not 0, is the number of hidden phase neurons, and Network is their form.
	Hidden  int
	Network perceptron.NetworkForm
	// Bias, if not nil, states whether each neuron has a bias. By default sign and amplitude
	// neurons have one, and so do phase neurons unless it would add a qubit to more than four.
	// A classical neuron always has one.
	Bias *bool
	// Rule is nil for the default: simulated annealing for ±1 weights, and for real ones
	// gradient descent on the same loss, which for a classical neuron is logistic regression.
	// Phase and amplitude neurons are trained together, by Adam on the softmax cross-entropy.
	Rule Rule
	// Positive is the label that a single neuron fires for, against all others.
	// By default it is the later of two labels, and more get a neuron each.
	Positive string
	// Copies is [Classifier.Copies]. With 0, the default rule takes 1, or 8 if
	// that removes at least a tenth of the errors on the training rows.
	Copies int
	// Lambda is the sine neuron's λ, for weights of squared norm N. With 0 it is learned.
	Lambda float64
	// Epochs is the maximum number of passes through the data. With 0 it depends on the rule and
	// the data.
	Epochs int

	// Holdout is the fraction of each label's rows that is excluded from a first training run, to
	// measure its accuracy. The classifier is then trained again on all rows.
	Holdout float64
	// Test, if not nil, replaces the held-out rows. See [ReadTestSet].
	Test *dataset.Set

	Seed uint64
	// Progress, if not nil, receives the completed fraction, from any goroutine.
	Progress func(done float64)
}

// Rule is a learning rule other than the default: [Hybrid] or [Rosenblatt].
type Rule interface {
	validate(kind Kind) error
	learner
}

// Hybrid is the rule of Tacchino, Macchiavello, Gerace and Bajoni for the quadratic neuron, in
// which a quantum backend computes the activations and the updates are classical. It starts
// from random weights, and flips some of them after each misclassified row.
type Hybrid struct {
	Backend   perceptron.Backend
	Threshold float64 // fixed during training
	// FalsePositiveFlipRate is the fraction of the weights that agree with the input to flip on a
	// false positive. FalseNegativeFlipRate is the fraction of those that differ from it to flip
	// on a false negative.
	FalsePositiveFlipRate, FalseNegativeFlipRate float64
}

// NewHybrid returns the rule with its default threshold and flip rates, which are all 0.5.
func NewHybrid(backend perceptron.Backend) Hybrid {
	return Hybrid{Backend: backend, Threshold: perceptron.DefaultThreshold, FalsePositiveFlipRate: 0.5, FalseNegativeFlipRate: 0.5}
}

func (h Hybrid) validate(kind Kind) error {
	switch {
	case kind != Quadratic:
		return fmt.Errorf("the hybrid rule trains the quadratic neuron, not the %s one", kind)
	case h.Backend == nil:
		return errors.New("the hybrid rule needs a backend")
	case !(h.Threshold > 0 && h.Threshold < 1):
		return fmt.Errorf("the threshold must lie between 0 and 1, not %g", h.Threshold)
	case !(h.FalsePositiveFlipRate > 0 && h.FalsePositiveFlipRate <= 1 && h.FalseNegativeFlipRate > 0 && h.FalseNegativeFlipRate <= 1):
		return fmt.Errorf("the flip rates must be above 0 and at most 1, not %g and %g", h.FalsePositiveFlipRate, h.FalseNegativeFlipRate)
	}
	return nil
}

// Rosenblatt is [perceptron.ClassicalRule], for the classical and sign neurons.
type Rosenblatt struct {
	Margin float64
}

func (Rosenblatt) validate(kind Kind) error {
	if kind != Classical && kind != Sign {
		return fmt.Errorf("the perceptron rule trains the classical and sign neurons, not the %s one", kind)
	}
	return nil
}

// getFixedKind returns the kind that o determines without any data, or "".
func (o *Options) getFixedKind() Kind {
	switch {
	case o.Kind != "":
		return o.Kind
	case o.Hidden > 0:
		return Phase
	case o.Copies > 0 || o.Rule != nil:
		return Quadratic
	}
	return ""
}

// applyDefaults validates o and sets its defaults for training on set.
func (o *Options) applyDefaults(set *dataset.Set) error {
	if o.Kind = o.getFixedKind(); o.Kind == "" && (set.Scaling != nil || set.Vectors[0].Len() == 1) {
		o.Kind = Phase
	}
	if o.Kind = cmp.Or(o.Kind, Quadratic); o.Hidden > 0 {
		o.Network = cmp.Or(o.Network, perceptron.Separate)
	}
	switch {
	case o.Kind.validate() != nil:
		return o.Kind.validate()
	case o.Hidden != 0 && (o.Hidden < 2 || o.Hidden > MaxHidden):
		return fmt.Errorf("hidden must be from 2 to %d, not %d", MaxHidden, o.Hidden)
	case o.Hidden > 0 && o.Kind != Phase:
		return fmt.Errorf("a network consists of phase neurons, not %s ones", o.Kind)
	case o.Network != "" && (o.Hidden == 0 || !isNetworkForm(o.Network)):
		return fmt.Errorf("the network form %q needs a hidden layer, and must be separate, coherent or dynamic", o.Network)
	case o.Kind == Classical && o.Bias != nil && !*o.Bias:
		return errors.New("a classical neuron always has a bias: train a sign neuron instead")
	case o.Copies < 0 || o.Copies > MaxCopies:
		return fmt.Errorf("copies must be from 1 to %d, not %d", MaxCopies, o.Copies)
	case o.Copies > 1 && o.Kind != Quadratic:
		return fmt.Errorf("copies is %d, but only the quadratic neuron takes copies of its input", o.Copies)
	case !(o.Lambda >= 0) || o.Lambda > 1e6:
		return fmt.Errorf("lambda must be above 0 and at most 1e6, not %g", o.Lambda)
	case o.Epochs < 0 || o.Epochs > MaxEpochs:
		return fmt.Errorf("epochs must be from 1 to %d, not %d", MaxEpochs, o.Epochs)
	case math.IsNaN(o.Holdout) || o.Holdout < 0 || o.Holdout >= 1:
		return fmt.Errorf("holdout must be at least 0 and below 1, not %g", o.Holdout)
	}
	if o.Progress == nil {
		o.Progress = func(float64) {}
	}
	if o.Rule != nil {
		return o.Rule.validate(o.Kind)
	}
	return nil
}

func (k Kind) validate() error {
	if k != Quadratic && k != Sine && k != Sign && k != Classical && !k.IsContinuous() {
		return fmt.Errorf("there is no %q neuron, only %s, %s, %s, %s, %s and %s", k, Quadratic, Phase, Amplitude, Sine, Sign, Classical)
	}
	return nil
}

func isNetworkForm(form perceptron.NetworkForm) bool {
	return form == perceptron.Separate || form == perceptron.Coherent || form == perceptron.Dynamic
}

// countBiasInputs returns [Classifier.BiasInputs] for n inputs. A phase neuron takes every
// unused basis state of its qubits as a reference phase.
func (o *Options) countBiasInputs(n int) int {
	const maxDoubledInputs = 16
	padding := 1<<bits.Len(uint(n)) - n
	hasBias := o.Kind == Sign || o.Kind == Amplitude || o.Kind == Phase && (padding < n || n <= maxDoubledInputs)
	if o.Bias != nil {
		hasBias = *o.Bias && o.Kind != Classical
	}
	switch {
	case !hasBias:
		return 0
	case o.Hidden > 0 && n == 1:
		return 3 // with one, a sampled network cannot distinguish the angles 0 and π
	case o.Kind == Phase:
		return padding
	}
	return 1
}

func (o *Options) selectLearner() learner {
	switch {
	case o.Rule != nil:
		return o.Rule
	case o.Kind == Quadratic:
		return annealingRule{}
	}
	return descentRule{}
}
