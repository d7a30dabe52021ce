package classify

import (
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
)

var continuousOptions = []Options{{Kind: Phase}, {Kind: Amplitude}, {Hidden: 3}, {Hidden: 3, Network: perceptron.Coherent}}

// drawTable returns rows of three classes, whose columns have different scales.
func drawTable(t *testing.T, rowCount, width int) *dataset.Set {
	t.Helper()
	rng, rows, labels := stats.NewRand(1, 30), newMatrix(rowCount, width), make([]string, rowCount)
	for i, row := range rows {
		for j := range row {
			row[j] = math.Pow10(j%4) * (float64((i+j)%3) + 0.2*rng.NormFloat64())
		}
		labels[i] = fmt.Sprint(i % 3)
	}
	set, err := dataset.Reader{Mode: dataset.Continuous}.FromRows(rows, labels)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestBackpropagationMatchesFiniteDifferences(t *testing.T) {
	set := drawTable(t, 12, 3)
	for _, options := range continuousOptions {
		for _, options.Positive = range []string{"", "1"} {
			trainer, err := newTrainer(set, options)
			if err != nil {
				t.Fatal(err)
			}
			a := trainer.newAdamTrainer(set, stats.NewRand(2, 0))
			a.slope = 3 // so that no gradient is negligible
			for depth, l := range a.stack.layers {
				o, states := a.optimizers[depth][0], a.batch[0]
				computeLoss := func(weights []float64) float64 {
					copy(l.weights[0], weights)
					l.updateMatrix(0)
					return a.evaluateRow(states, 4, 0)
				}
				weights := append([]float64(nil), l.weights[0]...)
				expected := fd.Gradient(nil, computeLoss, weights, &fd.Settings{Formula: fd.Central})
				computeLoss(weights)
				if l.computeGradient(o.gradient, 0, states[depth:depth+1], o.sums); floats.Distance(o.gradient, expected, 2) > 1e-5*floats.Norm(expected, 2)+1e-9 {
					t.Errorf("%+v, layer %d: gradient %v, expected %v", options, depth, o.gradient, expected)
				}
			}
		}
	}
}

func TestContinuousModelsLearnAndSimulate(t *testing.T) {
	set := drawTable(t, 90, 3)
	for _, options := range continuousOptions {
		options.Holdout = 0.3
		r := mustTrain(t, set, options)
		if r.HeldOut.Accuracy() < 0.95 {
			t.Errorf("%+v: held out %v", options, r.HeldOut)
		}
		c := roundTripModel(t, r.Classifier)
		sample, err := c.NewSet([][]float64{{0, 10, 200}, {1, 20, 0}, {2, 0, 100}}, nil)
		if err != nil {
			t.Fatal(err)
		}
		simulated, err := c.PredictSet(t.Context(), perceptron.StateVector{}, sample, 0)
		formula, _ := c.PredictSet(t.Context(), perceptron.Formula{}, sample, 0)
		for i, p := range formula {
			if err != nil || simulated[i].Class != i || c.Decide(p.Activations).Class != i || !floats.EqualApprox(simulated[i].Activations, p.Activations, 1e-11) {
				t.Fatalf("%+v: the circuits give %v, and the formula %v; error %v", options, simulated, formula, err)
			}
			if probabilities := c.ComputeProbabilities(p); probabilities[i] < 0.9 || math.Abs(floats.Sum(probabilities)-1) > 1e-12 {
				t.Errorf("%+v: row %d has the probabilities %v", options, i, probabilities)
			}
		}
	}
}

func TestDefaultKindFollowsTheData(t *testing.T) {
	digits := loadExample(t, "digits.csv")
	for _, test := range []struct {
		set      *dataset.Set
		options  Options
		expected Kind
	}{
		{digits, Options{}, Phase}, {digits, Options{Copies: 1}, Quadratic}, {loadExample(t, "cross.csv"), Options{}, Quadratic},
	} {
		test.options.Epochs = 10
		if r := mustTrain(t, test.set, test.options); r.Classifier.Kind != test.expected || r.Training.Accuracy() < 0.8 {
			t.Errorf("%+v gave %s neurons with %v, expected %s", test.options, r.Classifier.Kind, r.Training, test.expected)
		}
	}
}

func TestTruthTables(t *testing.T) {
	// Bit k of a table is the output for the integer label k.
	const and, or, nand, xor, lines = 0b1000, 0b1110, 0b0111, 0b0110, 1<<3 | 1<<5 | 1<<10 | 1<<12
	label := func(table, inputCount int) *dataset.Set {
		every, _ := dataset.Vectors(fmt.Sprint("all/", inputCount))
		return labelVectors(every.Vectors, func(v hsgs.Vector) bool { return table>>(bits.Reverse64(v.Words()[0])>>(64-inputCount))&1 == 1 })
	}
	for seed := range uint64(5) {
		for _, test := range []struct {
			set     *dataset.Set
			options Options
		}{
			{label(and, 2), Options{Kind: Sign}}, {label(nand, 2), Options{Kind: Sign}}, {label(or, 2), Options{Kind: Amplitude}},
			{label(nand, 2), Options{Kind: Amplitude}}, {label(nand, 2), Options{Kind: Sine, Bias: new(true)}},
			{label(xor, 2), Options{Hidden: 2}}, {label(lines, 4), Options{Hidden: 2}}, {label(lines, 4), Options{Hidden: 2, Network: perceptron.Dynamic}},
		} {
			test.options.Seed = seed
			if r := mustTrain(t, test.set, test.options); r.Training.Accuracy() != 1 {
				t.Errorf("%+v on %v: %v", test.options, test.set.Labels, r.Training)
			}
		}
		// No single neuron of these kinds solves the line task, but each must be able to fire.
		for _, options := range []Options{{Copies: 2}, {Copies: 8}, {Kind: Sign}, {Kind: Classical}, {Kind: Sine}} {
			options.Seed = seed
			if m := mustTrain(t, label(lines, 4), options).Training; m[0][1]+m[1][1] == 0 {
				t.Errorf("%+v never fires on the line task", options)
			}
		}
	}
}

func TestContinuousTrainingTakesAnyFiniteMatrix(t *testing.T) {
	for _, rows := range [][][]float64{{{0.5}, {2}}, {{1}, {0}}, {{3, 3}, {3, 3}}, {{0, 0}, {0, 0}}, {{1e308, 0}, {-1e308, 1e-320}}} {
		for _, options := range continuousOptions {
			set, err := dataset.Reader{Mode: dataset.Continuous}.FromRows(rows, []string{"a", "b"})
			if err != nil {
				t.Fatal(err)
			}
			options.Holdout = 0.2
			r := mustTrain(t, set, options)
			if roundTripModel(t, r.Classifier); rows[0][0] != rows[1][0] && r.Training.Accuracy() != 1 {
				t.Errorf("%+v on %v: %v", options, rows, r.Training)
			}
		}
	}
}

func TestContinuousResultDependsOnSeedOnly(t *testing.T) {
	set := drawTable(t, 1536, 255) // large enough to run in parallel
	trainWith := func(threads int, seed uint64) *Classifier {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		return mustTrain(t, set, Options{Hidden: 9, Epochs: 1, Seed: seed}).Classifier
	}
	if first := trainWith(4, 1); !reflect.DeepEqual(first, trainWith(1, 1)) || reflect.DeepEqual(first, trainWith(4, 2)) {
		t.Error("the classifier should change with the seed, and not with the threads")
	}
}
