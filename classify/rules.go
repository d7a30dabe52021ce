package classify

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/perceptron"
)

const (
	hybridEpochs     = 50
	rosenblattEpochs = 256
)

// trainNeuron stops after the first epoch without an error. If there is none, its last
// snapshot has the weights after the epoch with the lowest class-weighted error.
func (h Hybrid) trainNeuron(ctx context.Context, p *binaryProblem) ([]snapshot, error) {
	inputs := make([]hsgs.Vector, len(p.vectors))
	for i, v := range p.vectors {
		inputs[i] = repeatVector(v, p.classifier.Copies)
	}
	weights := hsgs.FromFunc(inputs[0].Len(), func(int) bool { return p.rng.IntN(2) == 1 })
	neuron := func() Neuron { return Neuron{Model: perceptron.Quadratic{Weights: weights}, Threshold: h.Threshold} }
	history, epochs := []snapshot{{0, neuron()}}, cmp.Or(p.Epochs, hybridEpochs)
	best, minError := neuron(), math.Inf(1)
	for epoch := 1; epoch <= epochs && minError > 0; epoch++ {
		weightedError := 0.0
		for _, i := range p.rng.Perm(len(inputs)) {
			activation, err := h.Backend.Activation(ctx, perceptron.Quadratic{Weights: weights}, inputs[i], p.rng.Uint64())
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			if fired := perceptron.Fires(activation, h.Threshold); fired != p.targets[i] {
				weights = h.correctWeights(weights, inputs[i], fired, p.rng)
				weightedError += p.getRowWeight(p.targets[i])
			}
		}
		if weightedError < minError {
			best, minError = neuron(), weightedError
		}
		history = append(history, snapshot{epoch, neuron()})
		p.addProgress(1 / float64(epochs))
	}
	history[len(history)-1].Neuron = best
	return history, nil
}

// correctWeights moves weights away from input after a false positive (fired is set), and
// toward it after a false negative. The number of flips is rounded up.
func (h Hybrid) correctWeights(weights, input hsgs.Vector, fired bool, rng *rand.Rand) hsgs.Vector {
	fraction := h.FalseNegativeFlipRate
	if fired {
		fraction = h.FalsePositiveFlipRate
	}
	var candidates []int
	for j := range weights.Len() {
		if agrees := weights.At(j) == input.At(j); agrees == fired {
			candidates = append(candidates, j)
		}
	}
	rng.Shuffle(len(candidates), func(a, b int) { candidates[a], candidates[b] = candidates[b], candidates[a] })
	words := slices.Clone(weights.Words())
	for _, j := range candidates[:int(math.Ceil(fraction*float64(len(candidates))))] {
		words[j/64] ^= 1 << (j % 64)
	}
	return hsgs.FromWords(weights.Len(), words)
}

// trainNeuron reruns the rule from the start for 1, 2, 4... epochs. The rule is deterministic,
// so this samples the learning curve of one run at twice its cost.
func (r Rosenblatt) trainNeuron(ctx context.Context, p *binaryProblem) ([]snapshot, error) {
	defer p.addProgress(1)
	inputs := make([][]float64, len(p.vectors))
	for i, v := range p.vectors {
		inputs[i] = v.Floats()
	}
	history := []snapshot{{0, buildRealNeuron(p, make([]float64, p.vectors[0].Len()), 0)}}
	for epochs, maxEpochs := 1, cmp.Or(p.Epochs, rosenblattEpochs); ; epochs = min(2*epochs, maxEpochs) {
		rule := perceptron.ClassicalRule{Margin: r.Margin, Epochs: epochs, NoThreshold: p.Kind == Sign}
		c, converged, err := rule.Learn(ctx, inputs, p.targets)
		if err != nil {
			return nil, err
		}
		history = append(history, snapshot{epochs, buildRealNeuron(p, c.Weights, c.Threshold)})
		if converged || epochs == maxEpochs {
			return history, nil
		}
	}
}
