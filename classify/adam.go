package classify

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
)

// This file trains phase and amplitude neurons, and networks, by Adam on minibatches. The loss
// is the class-balanced cross-entropy of the logits slope·(activation − threshold).

const (
	// The epoch count is adamBudget over the multiplications of one forward pass through the data,
	// within these bounds.
	adamBudget, minAdamEpochs, maxAdamEpochs = 4e9, 3, 100
	// A minibatch has up to maxBatchSize rows, and is smaller if that gives an epoch minBatchCount steps.
	maxBatchSize, minBatchCount = 128, 12
	// A problem with at most maxRestartWork multiplications per epoch restarts up to maxRestarts times
	// while some row is misclassified, since small networks have poor local minima.
	maxRestartWork, maxRestarts = 4096, 12
	// minParallelWork is the multiplications per minibatch from which it is worth starting goroutines.
	minParallelWork = 1 << 18
	maxSnapshots    = 50
)

// The hyperparameters were tuned on handwritten digits and three small tables.
const (
	layerRate, networkRate = 0.03, 0.1 // the initial learning rate
	thresholdRateRatio     = 0.3       // since an activation spans less than an angle
	// The slope of the logits for a single layer, a separate network and the other networks.
	layerSlope, separateSlope, sampledSlope = 50, 30, 100
	// The standard deviation of the noise on each feature, which regularizes: for features on a
	// common scale, which are redundant like pixels, and for other continuous features.
	pixelNoise, separatePixelNoise, columnNoise = 0.1, 0.15, 0.03
	maxNoisyRows                                = 20_000 // more rows than this regularize well enough
	// The standard deviation of the initial weights around a class mean.
	layerDeviation, hiddenDeviation = 0.1, 0.5
)

// adamTrainer is the state of one training run.
type adamTrainer struct {
	classifier *Classifier // its models share their weights with stack
	stack      *layerStack
	set        *dataset.Set
	rng        *rand.Rand

	classes      []int     // for each row, the neuron that should fire, or −1 for none
	classWeights []float64 // of the loss, by class plus 1
	thresholds   []float64
	rate, slope  float64
	noise        float64 // the standard deviation of the noise that is added to each feature

	batch      [][]layerState // by row of the minibatch, then by layer
	optimizers [][]*adamState // by layer, then by neuron
	step       int
}

// fitContinuous trains the phase or amplitude neurons of t on set.
func (t *trainer) fitContinuous(ctx context.Context, set *dataset.Set) (*trainingRun, error) {
	neuronCount := len(t.positiveLabels)
	width := t.untrained.InputCount + t.untrained.BiasInputs
	work := len(set.Vectors) * (width*cmp.Or(t.Hidden, neuronCount) + t.Hidden*neuronCount)
	epochs := cmp.Or(t.Epochs, min(max(adamBudget/work, minAdamEpochs), maxAdamEpochs))
	var best *trainingRun
	for attempt, bestScore := 0, -1.0; attempt == 0 || attempt <= maxRestarts && work <= maxRestartWork && bestScore < 1; attempt++ {
		a := t.newAdamTrainer(set, stats.NewRand(t.Seed, neuronStreams+uint64(attempt)))
		run := &trainingRun{classifier: a.classifier, histories: make([][]snapshot, neuronCount)}
		a.recordSnapshot(run, 0)
		for epoch := 1; epoch <= epochs; epoch++ {
			if err := a.runEpoch(ctx, epoch, epochs, work); err != nil {
				return nil, err
			}
			if (epochs-epoch)%(epochs/maxSnapshots+1) == 0 {
				a.recordSnapshot(run, epoch)
			}
			if attempt == 0 {
				t.addProgress(float64(neuronCount) / float64(epochs))
			}
		}
		if run.classifier = run.getClassifierAt(epochs); work > maxRestartWork {
			return run, nil
		}
		confusion, err := run.classifier.Score(ctx, perceptron.Formula{}, set, 0)
		if err != nil {
			return nil, err
		}
		if score := confusion.BalancedAccuracy(); score > bestScore {
			best, bestScore = run, score
		}
	}
	return best, nil
}

func (t *trainer) newAdamTrainer(set *dataset.Set, rng *rand.Rand) *adamTrainer {
	c, rowCount, neuronCount := new(t.untrained), len(set.Vectors), len(t.positiveLabels)
	a := &adamTrainer{classifier: c, set: set, rng: rng, classes: make([]int, rowCount), classWeights: make([]float64, neuronCount+1)}
	for i, label := range set.Labels {
		a.classes[i] = slices.Index(t.positiveLabels, label)
		a.classWeights[a.classes[i]+1]++
	}
	for k, count := range a.classWeights {
		a.classWeights[k] = float64(rowCount) / (count * float64(max(neuronCount, 2)))
	}
	if a.rate, a.slope = layerRate, layerSlope; c.Scaling != nil && len(c.Scaling.Low) < c.InputCount {
		if a.noise = pixelNoise; t.Network == perceptron.Separate {
			a.noise = separatePixelNoise
		}
	} else if c.Scaling != nil {
		a.noise = columnNoise
	}
	if rowCount > maxNoisyRows {
		a.noise = 0
	}
	first := a.initializeWeights(cmp.Or(t.Hidden, neuronCount), t.Hidden > 0)
	for k, label := range t.positiveLabels {
		var model perceptron.Model
		switch {
		case t.Hidden > 0:
			output := make([]float64, t.Hidden)
			for j := range output {
				output[j] = rng.NormFloat64()
			}
			network := perceptron.Network{Hidden: first, Output: output, Form: t.Network}
			if model, a.rate, a.slope = network, networkRate, separateSlope; !network.IsSeparate() {
				a.slope = sampledSlope
			}
		case c.Kind == Phase:
			model = perceptron.Phase{Weights: first[k]}
		default:
			model = perceptron.Amplitude{Weights: first[k]}
		}
		c.Neurons = append(c.Neurons, Neuron{Label: label, Model: model})
	}
	a.stack = newLayerStack(c)
	for _, l := range a.stack.layers {
		var optimizers []*adamState
		for _, weights := range l.weights {
			optimizers = append(optimizers, newAdamState(weights, l))
		}
		a.optimizers = append(a.optimizers, optimizers)
	}
	a.thresholds = make([]float64, neuronCount)
	a.optimizers = append(a.optimizers, []*adamState{newAdamState(a.thresholds, nil)})
	for range min(max(rowCount/minBatchCount, 1), maxBatchSize) {
		a.batch = append(a.batch, a.stack.newStates())
	}
	// Each threshold starts at its neuron's mean activation on a sample of the rows.
	sample := rng.Perm(rowCount)[:min(rowCount, 256)]
	for _, i := range sample {
		c.readInput(a.batch[0][0].input, set, i)
		floats.AddScaled(a.thresholds, 1/float64(len(sample)), a.stack.propagateForward(a.batch[0]))
	}
	return a
}

// initializeWeights returns the first layer's weights: for each neuron, the mean state of one
// class, with noise.
func (a *adamTrainer) initializeWeights(count int, isHidden bool) [][]float64 {
	c := a.classifier
	width, classCount := c.InputCount+c.BiasInputs, len(a.classWeights)-1
	encoder := layer{isPhase: c.Kind == Phase}
	means, x := newMatrix(classCount, encoder.countParts()*width), make([]float64, encoder.countParts()*width)
	for i, class := range a.classes {
		if class >= 0 {
			c.readInput(x, a.set, i)
			encoder.encodeInput(x)
			floats.Add(means[class], x)
		}
	}
	deviation := layerDeviation
	if isHidden {
		deviation = hiddenDeviation
	}
	weights := newMatrix(count, width)
	for k, neuron := range weights {
		mean := means[k%classCount]
		scale := math.Sqrt(float64(width)) / floats.Norm(mean, 2)
		for j := range neuron {
			if neuron[j] = scale * mean[j]; c.Kind == Phase {
				neuron[j] = math.Atan2(mean[width+j], mean[j])
			}
			neuron[j] += deviation * a.rng.NormFloat64()
		}
	}
	return weights
}

// runEpoch takes one step for each minibatch of a random permutation of the rows. work is the
// number of multiplications in a forward pass through them.
func (a *adamTrainer) runEpoch(ctx context.Context, epoch, epochs, work int) error {
	forEach := func(n int, task func(i int)) error {
		if work/len(a.classes)*len(a.batch) >= minParallelWork {
			return parallel.For(ctx, n, func(i int) error { task(i); return nil })
		}
		for i := range n {
			task(i)
		}
		return ctx.Err()
	}
	done := 0
	for rows := range slices.Chunk(a.rng.Perm(len(a.classes)), len(a.batch)) {
		seed := a.rng.Uint64()
		if err := forEach(len(rows), func(b int) { a.evaluateRow(a.batch[b], rows[b], seed) }); err != nil {
			return err
		}
		// The learning rate decays as a cosine.
		rate := a.rate * (1 + math.Cos(math.Pi*(float64(epoch-1)+float64(done)/float64(len(a.classes)))/float64(epochs))) / 2
		a.step, done = a.step+1, done+len(rows)
		states := make([]layerState, len(rows))
		for depth, l := range a.stack.layers {
			for b := range states {
				states[b] = a.batch[b][depth]
			}
			err := forEach(len(l.weights), func(k int) {
				o := a.optimizers[depth][k]
				l.computeGradient(o.gradient, k, states, o.sums)
				o.updateParameters(rate, a.step)
				l.updateMatrix(k)
			})
			if err != nil {
				return err
			}
		}
		o := a.optimizers[len(a.stack.layers)][0]
		clear(o.gradient)
		for _, s := range states {
			floats.Sub(o.gradient, s.gradient)
		}
		o.updateParameters(rate*thresholdRateRatio, a.step)
		for k, threshold := range a.thresholds {
			const margin = 1e-3 // keeps every neuron able to fire, and able not to
			a.thresholds[k] = min(max(threshold, margin), 1-margin)
		}
	}
	return nil
}

// evaluateRow sets the values and gradients in states for row i, and returns the row's loss.
func (a *adamTrainer) evaluateRow(states []layerState, i int, seed uint64) (loss float64) {
	c, x := a.classifier, states[0].input
	if c.readInput(x, a.set, i); a.noise > 0 {
		// Uniform noise, from a xorshift generator of which each byte gives one value.
		state, scale := stats.DeriveSeed(seed, uint64(i))|1, a.noise*c.getFeatureScale()*math.Sqrt(12)/256
		for j := range c.InputCount {
			if j%8 == 0 {
				state ^= state << 13
				state ^= state >> 7
				state ^= state << 17
			}
			x[j] += scale * (float64(uint8(state>>(j%8*8))) - 127.5)
		}
	}
	logits, class := states[len(states)-1].gradient, a.classes[i]
	floats.SubTo(logits, a.stack.propagateForward(states), a.thresholds)
	floats.Scale(a.slope, logits)
	weight := a.classWeights[class+1]
	if len(logits) == 1 {
		loss, logits[0] = computeLogisticLoss(logits[0], class == 0)
	} else {
		applySoftmax(logits)
		loss = -math.Log(logits[class])
		logits[class]--
	}
	if floats.Scale(weight*a.slope, logits); len(states) == 2 {
		a.stack.propagateBackward(states[0], states[1])
	}
	return weight * loss
}

// applySoftmax replaces logits by their probabilities.
func applySoftmax(logits []float64) {
	largest := floats.Max(logits)
	for k, logit := range logits {
		logits[k] = math.Exp(logit - largest)
	}
	floats.Scale(1/floats.Sum(logits), logits)
}

// recordSnapshot appends a copy of the neurons to the histories of run. It rounds the weights,
// which keeps model files small.
func (a *adamTrainer) recordSnapshot(run *trainingRun, epoch int) {
	round := func(v float64) float64 { return math.Round(v*1e5)/1e5 + 0 }
	copyRounded := func(values []float64) []float64 {
		rounded := make([]float64, len(values))
		for j, v := range values {
			rounded[j] = round(v)
		}
		return rounded
	}
	var hidden [][]float64
	for k, neuron := range a.classifier.Neurons {
		switch m := neuron.Model.(type) {
		case perceptron.Phase:
			neuron.Model = perceptron.Phase{Weights: copyRounded(m.Weights)}
		case perceptron.Amplitude:
			neuron.Model = perceptron.Amplitude{Weights: copyRounded(m.Weights)}
		case perceptron.Network:
			for _, weights := range m.Hidden[len(hidden):] {
				hidden = append(hidden, copyRounded(weights))
			}
			neuron.Model = perceptron.Network{Hidden: hidden, Output: copyRounded(m.Output), Form: m.Form}
		}
		neuron.Threshold = round(a.thresholds[k])
		run.histories[k] = append(run.histories[k], snapshot{epoch, neuron})
	}
}

// adamState is the optimizer of one vector of parameters.
type adamState struct {
	parameters, gradient []float64
	mean, meanSquare     []float64   // moving averages of the gradient
	sums                 [][]float64 // scratch space for [layer.computeGradient]
}

// newAdamState returns the optimizer of parameters, which are weights in l unless l is nil.
func newAdamState(parameters []float64, l *layer) *adamState {
	buffers := newMatrix(3, len(parameters))
	o := &adamState{parameters: parameters, gradient: buffers[0], mean: buffers[1], meanSquare: buffers[2]}
	if l != nil {
		o.sums = newMatrix(l.countParts(), len(l.matrix[0]))
	}
	return o
}

// updateParameters applies o.gradient as the given step, counted from 1.
func (o *adamState) updateParameters(rate float64, step int) {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	rate *= math.Sqrt(1-math.Pow(beta2, float64(step))) / (1 - math.Pow(beta1, float64(step)))
	for j, g := range o.gradient {
		o.mean[j] += (1 - beta1) * (g - o.mean[j])
		o.meanSquare[j] += (1 - beta2) * (g*g - o.meanSquare[j])
		o.parameters[j] -= rate * o.mean[j] / (math.Sqrt(o.meanSquare[j]) + epsilon)
	}
}
