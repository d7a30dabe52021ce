package stats

import (
	"math"
	"testing"
)

func TestWilsonBoundsSolveTheScoreEquation(t *testing.T) {
	for _, successes := range []int{0, 1, 37, 100} {
		low, high := Wilson(successes, 100)
		for _, p := range []float64{low, high} {
			if gap := math.Abs(float64(successes)/100-p) - Z95*math.Sqrt(p*(1-p)/100); math.Abs(gap) > 1e-12 || low >= high {
				t.Errorf("%d hits: [%v, %v]", successes, low, high)
			}
		}
	}
}

func TestAdjacentSeedsAndStreamsGiveDistinctDraws(t *testing.T) {
	seen := map[uint64]bool{}
	for seed := range uint64(30) {
		for stream := range uint64(30) {
			rng := NewRand(seed, stream)
			for range 10 {
				seen[rng.Uint64()] = true
			}
		}
	}
	if len(seen) != 30*30*10 {
		t.Errorf("only %d distinct draws", len(seen))
	}
}
