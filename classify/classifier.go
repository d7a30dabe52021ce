package classify

import (
	"fmt"
	"slices"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/perceptron"
)

// Kind is the kind of neuron in a classifier.
type Kind string

// The kinds of neuron.
const (
	Quadratic Kind = "quadratic" // [perceptron.Quadratic]
	Sine      Kind = "sine"      // [perceptron.Sine]
	Sign      Kind = "sign"      // [perceptron.Sign]
	// Classical has real weights and a threshold. As a circuit it is a
	// [perceptron.Sign] with one more input, always +1, that carries the threshold.
	Classical Kind = "classical"
	Phase     Kind = "phase"     // [perceptron.Phase], or a [perceptron.Network] of them
	Amplitude Kind = "amplitude" // [perceptron.Amplitude]
)

// IsContinuous reports whether neurons of this kind take real inputs, and not only ±1.
func (k Kind) IsContinuous() bool { return k == Phase || k == Amplitude }

// Neuron fires for one label, when its model's activation is above Threshold.
type Neuron struct {
	Label     string
	Model     perceptron.Model // takes inputs as [Classifier.EncodeSet] returns them
	Threshold float64
}

// Classifier holds trained neurons and the encoding of their training data.
type Classifier struct {
	Kind       Kind
	Neurons    []Neuron // one for each label, or a single one for a label against the rest
	Labels     []string // every label of the training data
	InputCount int
	// Copies is the number of times that a quadratic neuron's input is repeated. With a ±1 weight
	// for each copy, the effective weight of an input has Copies+1 levels instead of two.
	Copies int
	// BiasInputs is the number of constant entries that follow the data, before any copies.
	BiasInputs int
	// AngleRange is a phase neuron's input angle for a feature of 1.
	AngleRange float64
	// LogitScale converts scores to the logits of [Classifier.ComputeProbabilities].
	LogitScale float64

	dataset.Encoding
	LabelColumn string
}

// EncodeSet returns the input that the neurons' models take for each row of set. Continuous
// inputs are computed on demand, and refer to set.
func (c *Classifier) EncodeSet(set *dataset.Set) ([]perceptron.Input, error) {
	inputs := make([]perceptron.Input, len(set.Vectors))
	for i, v := range set.Vectors {
		switch {
		case v.Len() != c.InputCount:
			return nil, fmt.Errorf("the input has %d entries but the model takes %d", v.Len(), c.InputCount)
		case c.Kind.IsContinuous():
			inputs[i] = continuousInput{c, set, i}
		case c.Kind == Classical:
			inputs[i] = appendOnes(v, 1)
		default:
			inputs[i] = repeatVector(appendOnes(v, c.BiasInputs), c.Copies)
		}
	}
	return inputs, nil
}

func appendOnes(v hsgs.Vector, count int) hsgs.Vector {
	if count == 0 {
		return v
	}
	return hsgs.FromWords(v.Len()+count, slices.Concat(v.Words(), make([]uint64, count/64+1)))
}

func repeatVector(v hsgs.Vector, copies int) hsgs.Vector {
	if copies <= 1 {
		return v
	}
	n := v.Len()
	words := make([]uint64, n*copies/64+2)
	for start := 0; start < n*copies; start += n {
		for i, word := range v.Words() {
			words[start/64+i] |= word << (start % 64)
			words[start/64+i+1] |= word >> (64 - start%64)
		}
	}
	return hsgs.FromWords(n*copies, words)
}

// continuousInput is a row of a set as the input of phase or amplitude neurons.
type continuousInput struct {
	classifier *Classifier
	set        *dataset.Set
	row        int
}

func (in continuousInput) Len() int { return in.classifier.InputCount + in.classifier.BiasInputs }

func (in continuousInput) String() string { return fmt.Sprint(in.Floats()) }

func (in continuousInput) Floats() []float64 {
	x := make([]float64, in.Len())
	in.classifier.readInput(x, in.set, in.row)
	return x
}

// readInput sets the start of x to the input of phase or amplitude neurons for row i of set.
func (c *Classifier) readInput(x []float64, set *dataset.Set, i int) {
	set.ReadFeatures(x, i)
	scale, constant := c.getFeatureScale(), 1.0
	if c.Kind == Phase {
		constant = 0
	}
	for j := range c.InputCount {
		x[j] *= scale
	}
	for j := range c.BiasInputs {
		x[c.InputCount+j] = constant
	}
}

func (c *Classifier) getFeatureScale() float64 {
	if c.Kind == Phase {
		return c.AngleRange
	}
	return 1
}

// Classes returns the classes that c predicts. They are its labels, except that for one label
// against several others that label is "1" and the rest are "0".
func (c *Classifier) Classes() []string {
	if c.IsOneVsRest() {
		return []string{"0", "1"}
	}
	return c.Labels
}

// IsOneVsRest reports whether c distinguishes one label from several others.
func (c *Classifier) IsOneVsRest() bool { return len(c.Neurons) == 1 && len(c.Labels) > 2 }

// ClassOf returns the index in [Classifier.Classes] of a label, or −1 for an unknown one.
func (c *Classifier) ClassOf(label string) int {
	class := slices.Index(c.Labels, label)
	switch {
	case class < 0 || !c.IsOneVsRest():
		return class
	case label == c.Neurons[0].Label:
		return 1
	}
	return 0
}
