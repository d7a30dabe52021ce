package complexity

import (
	"math"
	"testing"

	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/perceptron"
)

func TestWorstListIsThatOfTheWorstState(t *testing.T) {
	for q := 1; q <= 10; q++ {
		c, err := WorstState(1 << q)
		if err != nil || measureList(c) != WorstList(q) {
			t.Errorf("q = %d: the circuit has %v (error %v), and the formula %v", q, measureList(c), err, WorstList(q))
		}
	}
}

func TestWorstNeuronIsTheMaximumOverAllInputs(t *testing.T) {
	const n = 6
	vector := func(bits int) hsgs.Vector { return hsgs.FromWords(n, []uint64{uint64(bits)}) }
	for name, model := range map[string]func(w hsgs.Vector) perceptron.Model{
		"quadratic": func(w hsgs.Vector) perceptron.Model { return perceptron.Quadratic{Weights: w} },
		"merged":    func(w hsgs.Vector) perceptron.Model { return perceptron.Quadratic{Weights: w, Merge: true} },
		"sine":      func(w hsgs.Vector) perceptron.Model { return perceptron.Sine{Weights: w.Floats(), Lambda: 2} },
		"two-qubit": func(w hsgs.Vector) perceptron.Model {
			return perceptron.Sine{Weights: w.Floats(), Lambda: 2, Form: perceptron.TwoQubitForm}
		},
	} {
		maxGates := 0
		for pair := range 1 << (2 * n) {
			c, err := model(vector(pair >> n)).Circuit(vector(pair))
			if err != nil {
				t.Fatal(err)
			}
			maxGates = max(maxGates, c.Count().Gates)
		}
		if worst, err := WorstNeuron(model(vector(5))); err != nil || worst.Count().Gates != maxGates {
			t.Errorf("%s: the worst case has %d gates (error %v), and the most is %d", name, worst.Count().Gates, err, maxGates)
		}
	}
}

// Each edge of a random vector's hypergraph is there with probability 1/2.
func TestRandomListsAreHalfTheWorst(t *testing.T) {
	all, err := device.Named("all:8", device.Options{})
	if err != nil {
		t.Fatal(err)
	}
	means, err := Study{Device: all, Methods: []compile.Synthesis{compile.HSGS}, Qubits: 4, Samples: 200, Seed: 1}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got, worst := means[3][0].List, WorstList(4)
	if math.Abs(got.Gates/worst.Gates-0.5) > 0.04 || math.Abs(got.Cost/worst.Cost-0.5) > 0.06 {
		t.Errorf("the mean is %v, and the worst %v", got, worst)
	}
}
