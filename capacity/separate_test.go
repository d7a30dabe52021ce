package capacity

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/internal/num"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/testkit"
)

func newTestStream(seed uint64, n int, gaussian bool) *patternStream {
	return &patternStream{stats.NewRand(seed, 0), n, gaussian}
}

func (s *patternStream) drawPatterns(count int) (inputs [][]float64, labels []bool) {
	for range count {
		x, label := s.drawPattern()
		inputs, labels = append(inputs, x), append(labels, label)
	}
	return inputs, labels
}

// separateAndVerify runs Separate and verifies its weights or certificate directly.
func separateAndVerify(t *testing.T, inputs [][]float64, labels []bool) Separation {
	t.Helper()
	s := testkit.Must(Separate(t.Context(), inputs, labels))
	sum := make([]float64, len(inputs[0]))
	for i, x := range inputs {
		if !s.Separable {
			floats.AddScaled(sum, s.Certificate[i]*num.ToBipolar(labels[i]), x)
		} else if field := num.ToBipolar(labels[i]) * floats.Dot(s.Weights, x); !(field > 0 && field > s.Margin*(1-1e-6)) {
			t.Fatalf("input %d has field %g, but the margin is %g", i, field, s.Margin)
		}
	}
	if !s.Separable && !(floats.Min(s.Certificate) >= 0 && math.Abs(floats.Sum(s.Certificate)-1) < 1e-12 && floats.Norm(sum, 2) < 1e-8) {
		t.Fatalf("the certificate %v leaves %v", s.Certificate, sum)
	}
	return s
}

func countSeparableLabelings(t *testing.T, inputs [][]float64) (count int64) {
	t.Helper()
	labels := make([]bool, len(inputs))
	for labeling := range 1 << len(inputs) {
		for i := range labels {
			labels[i] = labeling>>i&1 == 1
		}
		if separateAndVerify(t, inputs, labels).Separable {
			count++
		}
	}
	return count
}

func TestSeparateGivesCoversCount(t *testing.T) {
	for n := 1; n <= 6; n++ {
		inputs, _ := newTestStream(1, n, true).drawPatterns(10)
		if got, expected := countSeparableLabelings(t, inputs), testkit.Must(CoverCount(10, n)).Int64(); got != expected {
			t.Errorf("%d inputs: %d labelings, expected %d", n, got, expected)
		}
	}
}

func TestSeparateCountsThresholdFunctions(t *testing.T) {
	var cube [][]float64 // far from general position
	for corner := range 8 {
		cube = append(cube, []float64{num.ToBipolar(corner&1 == 0), num.ToBipolar(corner&2 == 0), num.ToBipolar(corner&4 == 0), 1})
	}
	if got := countSeparableLabelings(t, cube); got != 104 {
		t.Errorf("%d threshold functions of three bits, expected 104", got)
	}
}

func TestSeparateFindsAHiddenMargin(t *testing.T) {
	for _, margin := range []float64{1, 1e-3, 1e-6, 1e-8} {
		// Each point has a mirror image, so only the first entry can separate them.
		inputs, labels := newTestStream(2, 12, true).drawPatterns(30)
		for i, x := range inputs {
			mirror := floats.ScaleTo(make([]float64, len(x)), -1, x)
			x[0], mirror[0] = num.ToBipolar(labels[i])*margin, num.ToBipolar(labels[i])*margin
			inputs, labels = append(inputs, mirror), append(labels, labels[i])
		}
		if got := separateAndVerify(t, inputs, labels).Margin; math.Abs(got/margin-1) > 1e-4 {
			t.Errorf("margin %g, expected %g", got, margin)
		}
	}
}

func TestSeparableTrialEndsAtTheFirstFailure(t *testing.T) {
	for seed := range uint64(600) {
		n, gaussian, sign := 1+int(seed%41), seed%2 == 0, Sign{float64(seed%3) * 0.3}
		stored := testkit.Must(runSeparabilityTrial(t.Context(), sign, newTestStream(seed, n, gaussian)))
		inputs, labels := newTestStream(seed, n, gaussian).drawPatterns(stored + 1)
		if stored > 0 && separateAndVerify(t, inputs[:stored], labels[:stored]).Margin <= sign.Kappa || separateAndVerify(t, inputs, labels).Margin > sign.Kappa+1e-9 {
			t.Errorf("seed %d: the first failure is not pattern %d", seed, stored+1)
		}
	}
}

func TestSeparateRejectsInvalidInputs(t *testing.T) {
	for message, inputs := range map[string][][]float64{
		"no inputs":              nil,
		"1 inputs have 2 labels": {{1}},
		"input 2 has 2 entries, but input 1 has 1":  {{1}, {1, 2}},
		"input 2 has an entry that is not a finite": {{1}, {math.NaN()}},
		"input 1 has an entry that is not a finite": {{math.Inf(1)}, {1}},
	} {
		requireError(t, getError(Separate(t.Context(), inputs, []bool{true, false})), message)
	}
}

// BenchmarkSeparate decides problems at the critical load, where they are hardest.
func BenchmarkSeparate(b *testing.B) {
	for _, n := range []int{100, 200, 400} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			stream := newTestStream(1, n, true)
			for b.Loop() {
				b.StopTimer()
				inputs, labels := stream.drawPatterns(2 * n)
				b.StartTimer()
				testkit.Must(Separate(b.Context(), inputs, labels))
			}
		})
	}
}

func BenchmarkSeparabilityTrial(b *testing.B) {
	sweep := Sweep{Experiments: []Experiment{{Model: Sign{}, Inputs: 1000}}, Trials: 1, Seed: 1}
	for b.Loop() {
		if _, err := sweep.Run(b.Context(), Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
