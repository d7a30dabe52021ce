package fit

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/internal/stats"
)

func randomRotations(rng *rand.Rand, size, n int) (rotations []Rotation, angles []float64) {
	for len(rotations) < n {
		r := Rotation{rng.Uint64N(uint64(size)), rng.Uint64N(uint64(size)), rng.IntN(2) == 0}
		if bits.OnesCount64(r.X&r.Z)%2 == 1 {
			rotations, angles = append(rotations, r), append(angles, rng.NormFloat64())
		}
	}
	return rotations, angles
}

func randomUnit(rng *rand.Rand, size int) []float64 {
	v := make([]float64, size)
	for i := range v {
		v[i] = rng.NormFloat64()
	}
	floats.Scale(1/floats.Norm(v, 2), v)
	return v
}

// applyReference applies rotations entry by entry, from the definition of a Rotation.
func applyReference(state []float64, rotations []Rotation, angles []float64) []float64 {
	for k, r := range rotations {
		next := make([]float64, len(state))
		for i, a := range state {
			sin := math.Sin(angles[k] / 2)
			if r.Negative != (bits.OnesCount64(uint64(i)&r.Z)%2 == 1) {
				sin = -sin
			}
			next[i] += math.Cos(angles[k]/2) * a
			next[uint64(i)^r.X] += sin * a
		}
		state = next
	}
	return state
}

func TestApplyFollowsTheDefinition(t *testing.T) {
	rng := stats.NewRand(1, 0)
	rotations, angles := randomRotations(rng, 32, 40)
	state := randomUnit(rng, 32)
	expected := applyReference(state, rotations, angles)
	if Apply(state, rotations, angles); !floats.EqualApprox(state, expected, 1e-13) {
		t.Errorf("got %v, expected %v", state, expected)
	}
}

func TestEveryKernelSetFindsTheSameAngles(t *testing.T) {
	for _, size := range []int{2, 8, 64, 128} {
		rng := stats.NewRand(2, 0)
		rotations, start := randomRotations(rng, size, size+size/2+3)
		for _, p := range []Problem{
			{Rotations: rotations, Start: randomUnit(rng, size), Target: randomUnit(rng, size)},
			{Rotations: rotations, Start: randomUnit(rng, size), Clear: 1},
		} {
			var first []float64
			for _, set := range listSupportedKernels() {
				var s Solver
				s.kernelSet = set
				angles := slices.Clone(start)
				if distance := s.Solve(t.Context(), p, angles, 15); distance > Tolerance {
					t.Fatalf("%s, size %d: stopped at %g", set.name, size, distance)
				}
				for i, got := range applyReference(p.Start, rotations, angles) {
					if p.Target != nil && math.Abs(got-p.Target[i]) > 2e-12 || p.Target == nil && i&1 == 1 && math.Abs(got) > 2e-12 {
						t.Fatalf("%s, size %d: entry %d is %v", set.name, size, i, got)
					}
				}
				if first == nil {
					first = angles
				} else if !slices.Equal(angles, first) {
					t.Errorf("%s, size %d: the angles differ from the Go kernels'", set.name, size)
				}
			}
		}
	}
}

func TestSolveReportsDistanceWhenUnderparameterized(t *testing.T) {
	rng := stats.NewRand(3, 0)
	rotations, angles := randomRotations(rng, 32, 20)
	p := Problem{Rotations: rotations, Start: randomUnit(rng, 32), Target: randomUnit(rng, 32)}
	got := new(Solver).Solve(t.Context(), p, angles, 5)
	expected := math.Pow(floats.Distance(applyReference(p.Start, rotations, angles), p.Target, 2), 2)
	if got < 1e-3 || math.Abs(got-expected) > 1e-12 {
		t.Errorf("reported %g, and the angles leave %g", got, expected)
	}
}

func BenchmarkSolve(b *testing.B) {
	for _, size := range []int{32, 256} {
		for _, set := range listSupportedKernels() {
			rng := stats.NewRand(4, 0)
			rotations, start := randomRotations(rng, size, size+size/8)
			p := Problem{Rotations: rotations, Start: randomUnit(rng, size), Target: randomUnit(rng, size)}
			b.Run(fmt.Sprint(size, "/", set.name), func(b *testing.B) {
				var s Solver
				s.kernelSet = set
				for b.Loop() {
					s.Solve(b.Context(), p, slices.Clone(start), 15)
				}
			})
		}
	}
}
