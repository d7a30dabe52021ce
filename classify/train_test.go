package classify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
)

func randomVector(rng *rand.Rand, n int, negatives float64) hsgs.Vector {
	return hsgs.FromFunc(n, func(int) bool { return rng.Float64() < negatives })
}

func labelVectors(vectors []hsgs.Vector, positive func(hsgs.Vector) bool) *dataset.Set {
	set := &dataset.Set{Vectors: vectors}
	for _, v := range vectors {
		set.Labels = append(set.Labels, map[bool]string{false: "0", true: "1"}[positive(v)])
	}
	return set
}

func loadExample(t testing.TB, name string) *dataset.Set {
	t.Helper()
	set, err := dataset.Labelled("../examples/data/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func mustTrain(t testing.TB, set *dataset.Set, options Options) *Result {
	t.Helper()
	result, err := Train(t.Context(), set, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// The positives are few, and come with either sign, so their mean is uninformative.
func TestAnnealingRecoversATeacher(t *testing.T) {
	for seed, n := range []int{4, 9, 16, 25, 70} {
		rng := stats.NewRand(uint64(seed), 7)
		teacher, vectors := randomVector(rng, n, 0.5), make([]hsgs.Vector, 1000)
		for i := range vectors {
			if vectors[i] = randomVector(rng, n, 0.5); i%5 == 0 {
				vectors[i] = teacher.Product(randomVector(rng, n, rng.Float64()))
			}
		}
		set := labelVectors(vectors, func(v hsgs.Vector) bool { return 2*v.Dot(teacher)*v.Dot(teacher) > n*n })
		r := mustTrain(t, set, Options{Seed: uint64(seed)})
		learned := r.Classifier.Neurons[0].Model.(perceptron.Quadratic).Weights
		// With 70 inputs few rows lie near the threshold, so they leave a few weights free.
		freeWeights := map[int]int{70: 7}[n]
		if r.Training.Accuracy() != 1 || learned.Len() != n || max(learned.Dot(teacher), -learned.Dot(teacher)) < n-2*freeWeights {
			t.Errorf("N=%d: learned %v for %v, with %v", n, learned, teacher, r.Training)
		}
	}
}

func TestHybridRuleLearnsTheCross(t *testing.T) {
	set, cross := loadExample(t, "cross.csv"), hsgs.MustParse("++++++-++---++-+")
	for seed, backend := range []perceptron.Backend{perceptron.Formula{}, perceptron.StateVector{}, perceptron.Shots(4096)} {
		r := mustTrain(t, set, Options{Rule: NewHybrid(backend), Seed: uint64(seed)})
		neuron := r.Classifier.Neurons[0]
		if overlap, _ := neuron.Model.Activation(cross); overlap != 1 || neuron.Threshold != 0.5 {
			t.Errorf("%T: learned %+v", backend, neuron)
		}
	}
}

func TestHybridCorrection(t *testing.T) {
	rule, rng := Hybrid{FalsePositiveFlipRate: 0.5, FalseNegativeFlipRate: 0.25}, stats.NewRand(1, 0)
	input, weights := hsgs.Ones(16), hsgs.MustParse("++++++++++------")
	for fired, expected := range map[bool][2]int{true: {5, 0}, false: {0, 2}} {
		flips := rule.correctWeights(weights, input, fired, rng).Product(weights).Words()[0]
		if got := [2]int{bits.OnesCount64(flips & 0x3ff), bits.OnesCount64(flips >> 10)}; got != expected {
			t.Errorf("fired=%v: flipped %v agreeing and differing weights, expected %v", fired, got, expected)
		}
	}
}

func TestEveryNeuronLearnsDigits(t *testing.T) {
	set := loadExample(t, "digits.csv")
	for _, c := range []struct {
		options Options
		floor   float64
	}{
		{Options{Kind: Quadratic, Epochs: 40}, 0.88},
		{Options{Positive: "4", Copies: 1}, 0.88},
		{Options{Kind: Classical}, 0.88},
		{Options{Kind: Classical, Rule: Rosenblatt{}, Epochs: 20}, 0.8},
		{Options{Kind: Sign, Positive: "7.0"}, 0.88},
		{Options{Kind: Sine, Positive: "7"}, 0.88},
		{Options{Kind: Sine, Positive: "7", Lambda: 0.5}, 0.88},
	} {
		c.options.Holdout = 0.25
		r := mustTrain(t, set, c.options)
		if got := r.HeldOut.BalancedAccuracy(); got < c.floor || r.HeldOut.RowCount() != 150 || r.Training.RowCount() != 600 {
			t.Errorf("%+v: %.3f on %d held-out rows", c.options, got, r.HeldOut.RowCount())
		}
		curve, err := r.ComputeCurve(t.Context())
		if err != nil || curve[0].Epoch != 0 || *curve[len(curve)-1].HeldOut != r.HeldOut.BalancedAccuracy() {
			t.Errorf("%+v: the curve %v (%v) does not end at the held-out score", c.options, curve, err)
		}
		if m, ok := r.Classifier.Neurons[0].Model.(perceptron.Sine); ok {
			if norm := floats.Norm(m.Weights, 2); math.Abs(norm-8) > 1e-3 || c.options.Lambda > 0 && m.Lambda != c.options.Lambda {
				t.Errorf("sine weights of norm %v with λ = %v", norm, m.Lambda)
			}
		}
		simulated, err := r.Classifier.Predict(t.Context(), perceptron.StateVector{}, set.Vectors[:10], 0)
		formula, _ := r.Classifier.Predict(t.Context(), perceptron.Formula{}, set.Vectors[:10], 0)
		for i := range formula {
			if err != nil || simulated[i].Class != formula[i].Class {
				t.Fatalf("%+v: the circuits and the formula differ on row %d (%v)", c.options, i, err)
			}
		}
	}
}

// No plane gives the parity of three signs, but a sine does.
func TestSineLearnsParity(t *testing.T) {
	every, _ := dataset.Vectors("all/3")
	var vectors []hsgs.Vector
	for range 50 {
		vectors = append(vectors, every.Vectors...)
	}
	set := labelVectors(vectors, func(v hsgs.Vector) bool { return v.Negatives()%2 == 1 })
	if r := mustTrain(t, set, Options{Kind: Sine, Lambda: math.Pi / 2 * math.Sqrt(3), Seed: 1}); r.Training.Accuracy() != 1 {
		t.Errorf("the sine neuron got %v", r.Training)
	}
	if r := mustTrain(t, set, Options{Kind: Classical}); r.Training.Accuracy() == 1 {
		t.Error("a plane cannot give parity")
	}
}

// Random labels can be fitted but not predicted, so a leak would show.
func TestHeldOutRowsDoNotLeak(t *testing.T) {
	rng, vectors := stats.NewRand(3, 0), make([]hsgs.Vector, 400)
	for i := range vectors {
		vectors[i] = randomVector(rng, 800, 0.5)
	}
	r := mustTrain(t, labelVectors(vectors, func(hsgs.Vector) bool { return rng.IntN(2) == 0 }), Options{Kind: Classical, Holdout: 0.5})
	if r.Training.Accuracy() < 0.99 || r.HeldOut.Accuracy() > 0.62 {
		t.Errorf("training %v, held out %v", r.Training, r.HeldOut)
	}
}

func TestResultDependsOnSeedOnly(t *testing.T) {
	set := loadExample(t, "digits.csv")
	trainWith := func(threads int, seed uint64) *Classifier {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		return mustTrain(t, set, Options{Epochs: 5, Holdout: 0.2, Seed: seed}).Classifier
	}
	if !reflect.DeepEqual(trainWith(1, 1), trainWith(4, 1)) || reflect.DeepEqual(trainWith(4, 1), trainWith(4, 2)) {
		t.Error("the classifier should change with the seed, and not with the threads")
	}
}

func TestInvalidOptions(t *testing.T) {
	set := loadExample(t, "digits.csv")
	for expected, options := range map[string]Options{
		`no row has the label "x"; the labels are 0, 1,`: {Positive: "x"},
		"cannot rank 10 labels":                          {Kind: Sign},
		"trains the quadratic neuron":                    {Kind: Sine, Rule: NewHybrid(perceptron.Formula{})},
		"between 0 and 1":                                {Rule: Hybrid{Backend: perceptron.Formula{}}},
		"hidden must be from 2":                          {Hidden: 1},
		"consists of phase neurons":                      {Kind: Sine, Hidden: 2},
		"needs a hidden layer":                           {Network: perceptron.Dynamic},
		"only the quadratic":                             {Kind: Sine, Copies: 2},
		"holdout must be at least 0":                     {Holdout: math.NaN()},
		"lambda must be above 0":                         {Kind: Sine, Lambda: math.Inf(1)},
		"margin":                                         {Kind: Classical, Rule: Rosenblatt{Margin: -1}},
	} {
		if _, err := Train(t.Context(), set, options); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
	for _, kind := range []Kind{Quadratic, Sine, Phase} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Train(ctx, set, Options{Kind: kind, Progress: func(float64) { cancel() }})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("canceled training gave %v", err)
		}
	}
}

// Tiny, constant and contradictory data must give a model that can be saved and read.
func TestDegenerateData(t *testing.T) {
	rng := stats.NewRand(5, 0)
	for trial := range 300 {
		n, set := 2+rng.IntN(3), &dataset.Set{}
		negatives := []float64{0, 0.5}[rng.IntN(2)]
		for i := range 2 + rng.IntN(6) {
			set.Vectors, set.Labels = append(set.Vectors, randomVector(rng, n, negatives)), append(set.Labels, fmt.Sprint(i%2))
		}
		options := []Options{{}, {Kind: Sine}, {Kind: Sine, Lambda: 3}, {Kind: Sign}, {Kind: Classical}, {Kind: Sign, Rule: Rosenblatt{}}}[trial%6]
		options.Holdout, options.Epochs = 0.3, 20
		r := mustTrain(t, set, options)
		if _, err := r.ComputeCurve(t.Context()); err != nil {
			t.Fatal(err)
		}
		roundTrip(t, r.Classifier)
	}
}

func TestGradient(t *testing.T) {
	set, rng := loadExample(t, "cross.csv"), stats.NewRand(4, 0)
	p := &binaryProblem{Kind: Sine, vectors: set.Vectors, rng: rng}
	for _, label := range set.Labels {
		if p.targets = append(p.targets, label == "1"); label == "1" {
			p.positiveCount++
		}
	}
	for _, norm := range []float64{0, 2} {
		o := &objective{binaryProblem: p, matrix: newSignMatrix(p.vectors), fields: make([]float64, len(p.vectors)), response: math.Sincos, slope: 3, norm: norm}
		point, got := make([]float64, 17), make([]float64, 17)
		o.randomizePoint(point)
		expected := fd.Gradient(nil, func(x []float64) float64 { return o.evaluateLoss(got, x) }, point, &fd.Settings{Formula: fd.Central})
		if o.evaluateLoss(got, point); !floats.EqualApprox(got, expected, 1e-6) {
			t.Errorf("norm %v: gradient %v, expected %v", norm, got, expected)
		}
	}
}

func TestEncodeRepeatsTheInput(t *testing.T) {
	rng := stats.NewRand(6, 0)
	for _, n := range []int{2, 63, 64, 65, 200} {
		v := randomVector(rng, n, 0.5)
		set := &dataset.Set{Vectors: []hsgs.Vector{v}}
		repeated, _ := (&Classifier{Kind: Quadratic, InputCount: n, BiasInputs: 1, Copies: 3}).EncodeSet(set)
		extended, _ := (&Classifier{Kind: Classical, InputCount: n}).EncodeSet(set)
		if fmt.Sprint(repeated[0]) != strings.Repeat(v.String()+"+", 3) || fmt.Sprint(extended[0]) != v.String()+"+" {
			t.Errorf("%v became %v and %v", v, repeated, extended)
		}
	}
}

func TestConfusion(t *testing.T) {
	m := Confusion{{90, 10, 0}, {5, 5, 0}, {0, 0, 0}}
	if m.RowCount() != 110 || m.Accuracy() != 95.0/110 || m.BalancedAccuracy() != 0.7 {
		t.Error(m.RowCount(), m.Accuracy(), m.BalancedAccuracy())
	}
}

func BenchmarkTrain(b *testing.B) {
	set := loadExample(b, "digits.csv")
	for _, kind := range []Kind{Quadratic, Sine, Classical, Phase} {
		b.Run(string(kind), func(b *testing.B) {
			for b.Loop() {
				mustTrain(b, set, Options{Kind: kind})
			}
		})
	}
}

func TestAnActivationOnTheThresholdDoesNotFire(t *testing.T) {
	rng := stats.NewRand(1, 8)
	for n := 3; n <= 40; n++ {
		weights := randomVector(rng, n, 0.5)
		input := weights.Product(hsgs.FromFunc(n, func(j int) bool { return j == 0 }))
		tie := float64((n-2)*(n-2)) / float64(n*n)
		c := Classifier{Kind: Quadratic, Labels: []string{"0", "1"}, InputCount: n, Neurons: []Neuron{{"1", perceptron.Quadratic{Weights: weights}, tie}}}
		for _, backend := range []perceptron.Backend{perceptron.Formula{}, perceptron.StateVector{}} {
			got, err := c.Predict(t.Context(), backend, []hsgs.Vector{input, weights}, 0)
			if err != nil || got[0].Class != 0 || got[1].Class != 1 {
				t.Errorf("N=%d, %T: predicted %v, error %v", n, backend, got, err)
			}
		}
	}
}

// Margins lie on a grid, so neurons often tie, and rounding must not pick the winner.
func TestSimulationBreaksTiesAsTheFormulaDoes(t *testing.T) {
	const n = 12
	rng := stats.NewRand(1, 20)
	c := Classifier{Kind: Quadratic, Labels: []string{"a", "b", "c"}, InputCount: n}
	for k, label := range c.Labels {
		overlap := float64(2*k+1) / n
		c.Neurons = append(c.Neurons, Neuron{label, perceptron.Quadratic{Weights: randomVector(rng, n, 0.5)}, overlap * overlap})
	}
	for range 300 {
		input, expected, best := randomVector(rng, n, 0.5), 0, -2*n
		for k, neuron := range c.Neurons {
			dot := neuron.Model.(perceptron.Quadratic).Weights.Dot(input)
			if margin := max(dot, -dot) - 2*k; margin > best {
				expected, best = k, margin
			}
		}
		for _, backend := range []perceptron.Backend{perceptron.Formula{}, perceptron.StateVector{}} {
			got, err := c.Predict(t.Context(), backend, []hsgs.Vector{input}, 0)
			if err != nil || got[0].Class != expected {
				t.Fatalf("%T makes %v of %v, with error %v, expected class %d", backend, got, input, err, expected)
			}
		}
	}
}

// A row on the plane is an error, which rounding in the threshold must not hide.
func TestRosenblattFitsSeparableData(t *testing.T) {
	for seed := range uint64(40) {
		rng := stats.NewRand(seed, 21)
		teacher, vectors := randomVector(rng, 7, 0.5), make([]hsgs.Vector, 30+seed)
		for i := range vectors {
			vectors[i] = randomVector(rng, 7, 0.5)
		}
		set := labelVectors(vectors, func(v hsgs.Vector) bool { return v.Dot(teacher) > 2 })
		if r := mustTrain(t, set, Options{Kind: Classical, Rule: Rosenblatt{}}); r.Training.Accuracy() != 1 {
			t.Errorf("seed %d: the rule stopped at %v", seed, r.Training)
		}
	}
}
