package classify

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/num"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/perceptron"
)

// Prediction is the result of classifying one vector.
type Prediction struct {
	Class       int       // an index in [Classifier.Classes]
	Activations []float64 // one for each neuron
	// Scores has, for each class, the margin of its neuron over its threshold. With a single
	// neuron, the other class scores 0.
	Scores []float64
}

// Predict is [Classifier.PredictSet] for ±1 vectors.
func (c *Classifier) Predict(ctx context.Context, backend perceptron.Backend, vectors []hsgs.Vector, seed uint64) ([]Prediction, error) {
	return c.PredictSet(ctx, backend, &dataset.Set{Vectors: vectors}, seed)
}

// PredictSet classifies the rows of set on all cores, with activations from backend. The set
// must have the classifier's encoding, as those from [Classifier.ReadData] and [Classifier.NewSet] do.
func (c *Classifier) PredictSet(ctx context.Context, backend perceptron.Backend, set *dataset.Set, seed uint64) ([]Prediction, error) {
	inputs, err := c.EncodeSet(set)
	if err != nil {
		return nil, err
	}
	var activations [][]float64
	if _, isFormula := backend.(perceptron.Formula); isFormula && c.Kind.IsContinuous() && len(inputs) > 0 {
		activations, err = c.evaluateLayers(ctx, set)
	} else {
		activations, err = perceptron.Activations(ctx, backend, c.listModels(), inputs, seed)
	}
	if err != nil {
		return nil, err
	}
	predictions := make([]Prediction, len(inputs))
	for i, row := range activations {
		predictions[i] = c.buildPrediction(inputs[i], row)
	}
	return predictions, nil
}

func (c *Classifier) listModels() []perceptron.Model {
	models := make([]perceptron.Model, len(c.Neurons))
	for k, neuron := range c.Neurons {
		models[k] = neuron.Model
	}
	return models
}

// evaluateLayers returns the closed-form activations of phase or amplitude neurons. It encodes
// each row once for all neurons, where [perceptron.Formula] would encode it for each.
func (c *Classifier) evaluateLayers(ctx context.Context, set *dataset.Set) ([][]float64, error) {
	const chunkSize = 256
	rowCount := len(set.Vectors)
	if err := memory.Require(float64(rowCount) * float64(16*len(c.Neurons))); err != nil {
		return nil, fmt.Errorf("a table of %d by %d activations %w", rowCount, len(c.Neurons), err)
	}
	stack, activations := newLayerStack(c), newMatrix(rowCount, len(c.Neurons))
	return activations, parallel.For(ctx, (rowCount+chunkSize-1)/chunkSize, func(chunk int) error {
		states := stack.newStates()
		for i := chunk * chunkSize; i < min((chunk+1)*chunkSize, rowCount); i++ {
			c.readInput(states[0].input, set, i)
			if copy(activations[i], stack.propagateForward(states)); floats.HasNaN(activations[i]) {
				return fmt.Errorf("row %d or the weights are all zero, and cannot be normalized to a state", i+1)
			}
		}
		return nil
	})
}

// Decide returns the prediction for one activation per neuron, such as those measured on a device.
// Several classical neurons that fire then tie, since their margins are not known.
func (c *Classifier) Decide(activations []float64) Prediction {
	return c.buildPrediction(nil, activations)
}

func (c *Classifier) buildPrediction(input perceptron.Input, activations []float64) Prediction {
	p := Prediction{Activations: activations, Scores: c.computeMargins(input, activations)}
	if len(c.Neurons) > 1 {
		// Of margins that differ only by rounding, the first wins.
		const tieTolerance = 1e-9
		highest := floats.Max(p.Scores)
		p.Class = max(slices.IndexFunc(p.Scores, func(margin float64) bool { return margin >= highest-tieTolerance }), 0)
		return p
	}
	positive, margin := c.ClassOf(c.Neurons[0].Label), p.Scores[0]
	p.Class, p.Scores = positive, make([]float64, 2)
	if p.Scores[positive] = margin; !perceptron.Fires(activations[0], c.Neurons[0].Threshold) {
		p.Class = 1 - positive
	}
	return p
}

// computeMargins returns the amount by which each neuron exceeds its threshold.
func (c *Classifier) computeMargins(input perceptron.Input, activations []float64) []float64 {
	var x []float64
	if c.Kind == Classical && input != nil {
		x = input.Floats()
	}
	margins := make([]float64, len(c.Neurons))
	for k, neuron := range c.Neurons {
		switch {
		case x != nil: // classical neurons, whose activations are 0 or 1, and would tie
			margins[k] = floats.Dot(neuron.Model.(perceptron.Sign).Weights, x)
		case c.Kind == Quadratic: // whose loss is measured in |w·ξ|
			margins[k] = math.Sqrt(max(activations[k], 0)) - math.Sqrt(neuron.Threshold)
		default:
			margins[k] = activations[k] - neuron.Threshold
		}
	}
	return margins
}

// ComputeProbabilities returns the probability of each class, the softmax of c.LogitScale times
// p.Scores. It returns nil for a classifier without a LogitScale, such as a version 1 model.
func (c *Classifier) ComputeProbabilities(p Prediction) []float64 {
	if c.LogitScale == 0 {
		return nil
	}
	probabilities := floats.ScaleTo(make([]float64, len(p.Scores)), c.LogitScale, p.Scores)
	applySoftmax(probabilities)
	return probabilities
}

// fitLogitScale sets c.LogitScale by temperature scaling: it minimizes the cross-entropy of
// predictions, whose true labels are given. The targets are smoothed as in Platt scaling, so
// that the scale stays finite if every prediction is correct.
func (c *Classifier) fitLogitScale(predictions []Prediction, labels []string) error {
	const maxRows, minLogScale, maxLogScale = 8192, -7, 9
	stride, smoothing := len(predictions)/maxRows+1, 1/float64(len(predictions)+2)
	logits := make([]float64, len(c.Classes()))
	logScale, _, err := num.FindMinimum(func(logScale float64) (loss float64) {
		for i := 0; i < len(predictions); i += stride {
			floats.ScaleTo(logits, math.Exp(logScale), predictions[i].Scores)
			loss += floats.LogSumExp(logits) - (1-smoothing)*logits[c.ClassOf(labels[i])] - smoothing*floats.Sum(logits)/float64(len(logits))
		}
		return loss
	}, minLogScale, maxLogScale)
	c.LogitScale = num.RoundSignificant(math.Exp(logScale), 4)
	return err
}
