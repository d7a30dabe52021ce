package perceptron

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
)

func ExampleHopfield_Recall() {
	net, _ := NewHopfield(hsgs.MustParse("++++++------"), hsgs.MustParse("+-+-+-+-+-+-"))
	recall, _ := net.Recall(context.Background(), hsgs.MustParse("+++-++----+-"), RecallOptions{})
	fmt.Println(recall.State, net.Overlaps(recall.State))
	// Output: ++++++------ [1 0]
}

func drawHopfield(t testing.TB, rng *rand.Rand, units, count int) *Hopfield {
	t.Helper()
	patterns := make([]hsgs.Vector, count)
	for mu := range patterns {
		patterns[mu] = hsgs.FromFunc(units, func(int) bool { return rng.IntN(2) == 0 })
	}
	net, err := NewHopfield(patterns...)
	if err != nil {
		t.Fatal(err)
	}
	return net
}

func TestHopfieldFieldsFollowHebbsRule(t *testing.T) {
	rng := stats.NewRand(1, 0)
	for _, size := range [][2]int{{1, 1}, {2, 3}, {16, 64}, {64, 65}, {70, 130}} {
		n := size[0]
		net := drawHopfield(t, rng, n, size[1])
		state := newHopfieldState(net, net.patterns[0])
		for range 200 {
			state.flipUnit(rng.IntN(n))
		}
		var energy float64
		for i := range n {
			var expected int64
			for j := range n {
				for _, x := range net.patterns {
					if i != j {
						expected += int64(x.At(i)*x.At(j)) * state.spin(i) * state.spin(j)
					}
				}
			}
			if got := state.computeStability(i); got != expected {
				t.Fatalf("size %v, unit %d: got %d, expected %d", size, i, got, expected)
			}
			energy -= float64(expected) / float64(2*n)
		}
		if got := net.Energy(hsgs.FromWords(n, state.negative)); math.Abs(got-energy) > 1e-9 {
			t.Errorf("size %v: energy %g, expected %g", size, got, energy)
		}
	}
}

func TestHopfieldConvergesToAFixedPoint(t *testing.T) {
	net := drawHopfield(t, stats.NewRand(2, 0), 200, 60)
	probe := net.patterns[0]
	recall, err := net.Recall(t.Context(), probe, RecallOptions{})
	if err != nil || !recall.Converged || net.CountUnstable(probe) == 0 || net.CountUnstable(recall.State) != 0 || net.Energy(recall.State) >= net.Energy(probe) {
		t.Errorf("got %+v with %d unstable units, error %v", recall, net.CountUnstable(recall.State), err)
	}
}

func TestHopfieldOverlapFollowsMeanField(t *testing.T) {
	net := drawHopfield(t, stats.NewRand(3, 0), 20000, 1)
	for temperature, expected := range map[float64]float64{0.5: 0.9575, 0.75: 0.7755, 1.5: 0} { // m = tanh(m/T)
		recall, err := net.Recall(t.Context(), net.patterns[0], RecallOptions{Temperature: temperature, Sweeps: 30})
		if err != nil {
			t.Fatal(err)
		}
		if got := net.Overlaps(recall.State)[0]; math.Abs(got-expected) > 0.04 {
			t.Errorf("T = %g: overlap %g, expected %g", temperature, got, expected)
		}
	}
}

func TestHopfieldRejectsInvalidArguments(t *testing.T) {
	net := drawHopfield(t, stats.NewRand(4, 0), 3, 1)
	_, patternErr := NewHopfield(hsgs.Ones(3), hsgs.Ones(4))
	_, probeErr := net.Recall(t.Context(), hsgs.Ones(4), RecallOptions{})
	_, temperatureErr := net.Recall(t.Context(), hsgs.Ones(3), RecallOptions{Temperature: math.NaN()})
	for message, err := range map[string]error{
		"pattern 2 has 4 entries": patternErr, "the probe has 4 entries": probeErr, "non-negative, not NaN": temperatureErr,
	} {
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got error %v, expected %q", err, message)
		}
	}
}

// During recall, the distance from the pattern exceeds 16 bits.
func TestHopfieldRecallsALargePatternFromItsNegative(t *testing.T) {
	const n = 100_000
	net := drawHopfield(t, stats.NewRand(5, 0), n, 3)
	recall, err := net.Recall(t.Context(), net.patterns[2], RecallOptions{Flip: 0.6})
	if err != nil {
		t.Fatal(err)
	}
	if index, overlap := net.FindNearest(recall.State); index != 2 || overlap != -1 || recall.Start.Dot(net.patterns[2]) != -n/5 {
		t.Errorf("ended at overlap %g with pattern %d, from a product of %d", overlap, index, recall.Start.Dot(net.patterns[2]))
	}
}
