package classify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
)

// learner trains one neuron, and returns a snapshot of it after each epoch.
type learner interface {
	trainNeuron(ctx context.Context, p *binaryProblem) ([]snapshot, error)
}

// snapshot is a neuron, without its label, after the given number of epochs.
type snapshot struct {
	epoch int
	Neuron
}

// binaryProblem is the task of distinguishing one label from the rest.
type binaryProblem struct {
	Options
	classifier    *Classifier     // without its neurons; it encodes the inputs
	vectors       []hsgs.Vector   // with the bias inputs
	columns       func() [][]int8 // the vectors transposed, shared between problems
	targets       []bool
	positiveCount int
	rng           *rand.Rand
	addProgress   func(fraction float64) // reports that this fraction of the problem was just completed
}

// getRowWeight returns the loss weight of a positive or negative row. Each class sums to half
// the row count.
func (p *binaryProblem) getRowWeight(positive bool) float64 {
	rows := p.positiveCount
	if !positive {
		rows = len(p.targets) - rows
	}
	return float64(len(p.targets)) / float64(2*rows)
}

// Result is a trained classifier and its confusion matrices, from closed-form activations.
type Result struct {
	Classifier *Classifier
	Training   Confusion // of Classifier, on all the rows that it was trained on
	// HeldOut counts the test rows, or the rows that were excluded from the first training run. It
	// is nil if Options asks for neither, or if some label has too few rows to hold any out.
	HeldOut Confusion

	validationRun           *trainingRun
	trainingSet, heldOutSet *dataset.Set
}

// trainingRun holds the snapshots of all neurons from one training run.
type trainingRun struct {
	classifier *Classifier
	histories  [][]snapshot
}

// The random streams of a seed. Neuron k takes neuronStreams+k.
const (
	splitStream = iota
	neuronStreams
)

// Train fits weights and thresholds to a labeled set.
func Train(ctx context.Context, set *dataset.Set, options Options) (*Result, error) {
	t, err := newTrainer(set, options)
	if err != nil {
		return nil, err
	}
	r := &Result{trainingSet: set, heldOutSet: t.Test}
	if t.Test == nil && t.Holdout > 0 {
		r.trainingSet, r.heldOutSet = splitHoldout(set, t.Holdout, stats.NewRand(t.Seed, splitStream))
	}
	if r.trainingSet != set {
		t.runCount++
	}
	if r.validationRun, err = t.fitChoosingCopies(ctx, r.trainingSet); err != nil {
		return nil, err
	}
	r.Classifier = r.validationRun.classifier
	if r.heldOutSet != nil {
		if r.HeldOut, err = r.Classifier.Score(ctx, perceptron.Formula{}, r.heldOutSet, 0); err != nil {
			return nil, err
		}
	}
	if r.trainingSet != set {
		final, err := t.fitNeurons(ctx, set, r.Classifier.Copies)
		if err != nil {
			return nil, err
		}
		r.Classifier = final.classifier
	}
	predictions, err := r.Classifier.PredictSet(ctx, perceptron.Formula{}, set, 0)
	if err != nil {
		return nil, err
	}
	if r.Training, err = r.Classifier.Compare(predictions, set.Labels); err != nil {
		return nil, err
	}
	return r, r.Classifier.fitLogitScale(predictions, set.Labels)
}

type trainer struct {
	Options
	untrained      Classifier
	positiveLabels []string // the label of each neuron

	runCount int          // the planned number of training runs
	progress atomic.Int64 // in millionths of a neuron's training
}

func newTrainer(set *dataset.Set, options Options) (*trainer, error) {
	if len(set.Vectors) == 0 || len(set.Labels) != len(set.Vectors) {
		return nil, errors.New("training needs vectors with a label each")
	}
	if slices.ContainsFunc(set.Vectors, func(v hsgs.Vector) bool { return v.Len() != set.Vectors[0].Len() }) {
		return nil, errors.New("the vectors differ in length")
	}
	if err := options.applyDefaults(set); err != nil {
		return nil, err
	}
	t := &trainer{Options: options, untrained: *newUntrained(set, options), runCount: 1}
	n, labels := t.untrained.InputCount, t.untrained.Labels
	t.positiveLabels = labels
	switch positive := dataset.NormalizeLabel(t.Positive); {
	case !t.Kind.IsContinuous() && set.Scaling != nil && set.Grey == nil && set.Notation == "":
		return nil, fmt.Errorf("the %s neuron needs data that was read in the mode Binarized", t.Kind)
	case n+t.untrained.BiasInputs < 2 && (t.Kind == Quadratic || t.Kind.IsContinuous()):
		return nil, fmt.Errorf("the %s neuron needs at least 2 inputs, or 1 and a bias", t.Kind)
	case len(labels) == 1:
		return nil, fmt.Errorf("every row has the label %q, so there is nothing to distinguish", labels[0])
	case len(labels) > MaxLabels:
		return nil, fmt.Errorf("there are %d different labels, over the limit of %d: check --label-column", len(labels), MaxLabels)
	case positive != "" && !slices.Contains(labels, positive):
		return nil, fmt.Errorf("no row has the label %q; the labels are %s", positive, formatLabels(labels))
	case positive != "":
		t.positiveLabels = []string{positive}
	case len(labels) == 2:
		t.positiveLabels = labels[1:]
	case t.Kind == Sign:
		return nil, fmt.Errorf("sign neurons give only 0 or 1, and cannot rank %d labels: choose one with --positive", len(labels))
	}
	return t, nil
}

func formatLabels(labels []string) string {
	const maxListed = 12
	if len(labels) > maxListed {
		return strings.Join(labels[:maxListed], ", ") + " and more"
	}
	return strings.Join(labels, ", ")
}

// splitHoldout makes a stratified split that holds out the given fraction of each label's
// rows. It holds out nothing if either subset would lack a label.
func splitHoldout(set *dataset.Set, fraction float64, rng *rand.Rand) (training, heldOut *dataset.Set) {
	counts := map[string]int{}
	for _, label := range set.Labels {
		counts[label]++
	}
	for label, rows := range counts {
		if counts[label] = int(math.Round(fraction * float64(rows))); counts[label] == 0 || counts[label] == rows {
			return set, nil
		}
	}
	var trainingRows, heldOutRows []int
	for _, i := range rng.Perm(len(set.Labels)) {
		if counts[set.Labels[i]]--; counts[set.Labels[i]] >= 0 {
			heldOutRows = append(heldOutRows, i)
		} else {
			trainingRows = append(trainingRows, i)
		}
	}
	return set.Subset(trainingRows), set.Subset(heldOutRows)
}

// addProgress reports that this fraction of a neuron's training was just completed.
func (t *trainer) addProgress(fraction float64) {
	const unit = 1e6
	t.Progress(float64(t.progress.Add(int64(fraction*unit))) / unit / float64(t.runCount*len(t.positiveLabels)))
}

// fitChoosingCopies trains with one copy and, by default, with eight. It keeps eight, which
// cost three more qubits, only if they remove a tenth of the training errors.
func (t *trainer) fitChoosingCopies(ctx context.Context, set *dataset.Set) (*trainingRun, error) {
	const moreCopies, maxErrorRatio = 8, 0.9
	if t.Copies > 0 || t.Kind != Quadratic || t.Rule != nil {
		return t.fitNeurons(ctx, set, max(t.Copies, 1))
	}
	t.runCount++
	var best *trainingRun
	errorBound := math.Inf(1)
	for _, copies := range []int{1, moreCopies} {
		r, err := t.fitNeurons(ctx, set, copies)
		if err != nil {
			return nil, err
		}
		m, err := r.classifier.Score(ctx, perceptron.Formula{}, set, 0)
		if err != nil {
			return nil, err
		}
		if errorRate := 1 - m.BalancedAccuracy(); errorRate <= errorBound {
			best, errorBound = r, maxErrorRatio*errorRate
		}
		if errorBound == 0 {
			break
		}
	}
	return best, nil
}

// fitNeurons trains every neuron on the set.
func (t *trainer) fitNeurons(ctx context.Context, set *dataset.Set, copies int) (*trainingRun, error) {
	if t.Kind.IsContinuous() {
		return t.fitContinuous(ctx, set)
	}
	c := t.untrained
	c.Copies = copies
	r := &trainingRun{classifier: &c, histories: make([][]snapshot, len(t.positiveLabels))}
	vectors := make([]hsgs.Vector, len(set.Vectors))
	for i, v := range set.Vectors {
		vectors[i] = appendOnes(v, c.BiasInputs)
	}
	columns := sync.OnceValue(func() [][]int8 { return transposeVectors(vectors) })
	err := parallel.For(ctx, len(t.positiveLabels), func(k int) (err error) {
		p := &binaryProblem{Options: t.Options, classifier: &c, vectors: vectors, columns: columns, addProgress: t.addProgress}
		p.rng, p.targets = stats.NewRand(t.Seed, neuronStreams+uint64(k)), make([]bool, len(set.Labels))
		for i, label := range set.Labels {
			if p.targets[i] = label == t.positiveLabels[k]; p.targets[i] {
				p.positiveCount++
			}
		}
		r.histories[k], err = t.selectLearner().trainNeuron(ctx, p)
		for i := range r.histories[k] {
			r.histories[k][i].Label = t.positiveLabels[k]
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r.classifier = r.getClassifierAt(math.MaxInt)
	return r, nil
}

func (r *trainingRun) getClassifierAt(epoch int) *Classifier {
	c := *r.classifier
	c.Neurons = make([]Neuron, len(r.histories))
	for k, history := range r.histories {
		for _, s := range history {
			if s.epoch <= epoch {
				c.Neurons[k] = s.Neuron
			}
		}
	}
	return &c
}
