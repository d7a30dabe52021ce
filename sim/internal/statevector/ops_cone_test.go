package statevector

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
)

func TestLightConeDeterminesItsQubit(t *testing.T) {
	const qubitCount = 8
	apply := func(s *State, ops *Ops) *State {
		if s == nil {
			s, _ = New(qubitCount, Double)
		}
		if err := s.Apply(t.Context(), ops, nil); err != nil {
			t.Fatal(err)
		}
		return s
	}
	remainingCount := 0
	for seed := range uint64(200) {
		rng, ops := stats.NewRand(seed, 0), new(Ops)
		for range 12 {
			order, rxx := rng.Perm(qubitCount), circuit.RXX.Matrix4(rng.Float64())
			ops.Gate1(circuit.RY.Matrix2(3*rng.Float64()), order[0], Pattern{})
			switch rng.IntN(8) {
			case 0:
				ops.Gate1(circuit.Matrix2{{1, 0}, {0, 0.5}}, order[0], Pattern{})
			case 1:
				ops.Signs(order[:2], []uint64{8})
			case 2:
				ops.Gate2(&rxx, order[0], order[1], Pattern{})
			case 3, 4:
				ops.Gate1(pauliX, order[1], Pattern{}.With(order[0], true))
			}
		}
		expected, one := apply(nil, ops), Pattern{}.With(0, true)
		got := apply(nil, ops.TakeLightCone(0))
		if remainingCount += ops.Len(); math.Abs(got.Probability(one)-expected.Probability(one)) > 1e-13 {
			t.Fatalf("seed %d: the weight is %v, expected %v", seed, got.Probability(one), expected.Probability(one))
		}
		apply(got, ops)
		for i := range uint64(1 << qubitCount) {
			if cmplx.Abs(got.Amplitude(i)-expected.Amplitude(i)) > 1e-13 {
				t.Fatalf("seed %d: amplitude %d differs after the remaining operations", seed, i)
			}
		}
	}
	if remainingCount < 1000 {
		t.Errorf("only %d operations were outside the light cones", remainingCount)
	}
}
