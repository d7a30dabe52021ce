package statevector

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/qneuron/qneuron/circuit"
)

// forEachState calls test on random states of many sizes, some with inactive qubits.
func forEachState(t *testing.T, test func(t *testing.T, r generator, s *State, v referenceState, near func(got, expected float64) bool)) {
	for _, set := range listBackends() {
		t.Run(set.String(), func(t *testing.T) {
			for seed := range 53 {
				r := newGenerator(seed, seed%13)
				lists := []*Ops{r.randomOps(r.IntN(8 * (r.qubits + 1)))}
				if seed == 52 {
					r.qubits = 18
					lists = []*Ops{r.activateAll(), r.randomOps(10)}
					lists[1].Swap(0, 17, Pattern{})
					lists[1].Gate1(pauliX, 0, Pattern{})
				}
				s := simulateLists(t, set, r.qubits, lists...)
				test(t, r, s, readAmplitudes(s), func(got, expected float64) bool { return math.Abs(got-expected) < tolerance(set) })
			}
		})
	}
}

func (r generator) randomSubset() []int { return r.Perm(r.qubits)[:r.IntN(r.qubits+1)] }

func TestProbabilityAndCollapse(t *testing.T) {
	forEachState(t, func(t *testing.T, r generator, s *State, v referenceState, near func(a, b float64) bool) {
		for range 3 {
			qubits := r.randomSubset()
			p := r.randomPattern(qubits[:min(len(qubits), 3)])
			got, expected := s.Probability(p), v.probability(p)
			if !near(got, expected) {
				t.Fatalf("%d qubits: P(%v) = %g, expected %g", r.qubits, p, got, expected)
			}
			if expected < 0.01 {
				continue
			}
			var ops Ops
			for q := range r.qubits {
				if value := p.Value >> q & 1; p.Mask>>q&1 != 0 {
					if got, expected := s.Weights(q)[value], v.probability(Pattern{bit(q), value << q}); !near(got, expected) {
						t.Fatalf("%d qubits: the weight of qubit %d is %g, expected %g", r.qubits, q, got, expected)
					}
					var projector circuit.Matrix2
					projector[value][value] = 1
					ops.Gate1(projector, q, Pattern{})
				}
			}
			ops.Phase(complex(1/math.Sqrt(expected), 0), Pattern{})
			if err := s.Apply(t.Context(), &ops, nil); err != nil {
				t.Fatal(err)
			}
			for i := range v {
				if v[i] = mulReal(v[i], 1/math.Sqrt(expected)); uint64(i)&p.Mask != p.Value {
					v[i] = 0
				}
			}
			if d := relativeError(readAmplitudes(s), v); !near(d, 0) {
				t.Fatalf("%d qubits: collapse on %v has relative error %g", r.qubits, p, d)
			}
		}
	})
}

func TestMarginal(t *testing.T) {
	forEachState(t, func(t *testing.T, r generator, s *State, v referenceState, near func(a, b float64) bool) {
		for _, qubits := range [][]int{r.randomSubset(), r.Perm(r.qubits), r.Perm(r.qubits)[:r.qubits/4]} {
			expected := make([]float64, 1<<len(qubits))
			for i, z := range v {
				expected[extractBits(i, qubits)] += absSquared(z)
			}
			if !slices.EqualFunc(s.Marginal(qubits), expected, near) {
				t.Fatalf("%d qubits: wrong marginal of %v", r.qubits, qubits)
			}
		}
	})
}

func TestExpectation(t *testing.T) {
	paulis := []circuit.Matrix2{pauliX, {{0, -1i}, {1i, 0}}, {{1, 0}, {0, -1}}}
	forEachState(t, func(t *testing.T, r generator, s *State, v referenceState, near func(a, b float64) bool) {
		for range 4 {
			var x, z uint64
			ops, qubits := new(Ops), r.randomSubset()
			for _, q := range qubits[:min(len(qubits), 4)] {
				k := r.IntN(3)
				ops.Gate1(paulis[k], q, Pattern{})
				x, z = x|uint64(1-k/2)<<q, z|uint64(min(k, 1))<<q
			}
			image := slices.Clone(v)
			image.applyOps(ops)
			var expected complex128
			for i := range v {
				expected += cmplx.Conj(v[i]) * image[i]
			}
			if got := s.Expectation(x, z); !near(got, real(expected)) {
				t.Fatalf("%d qubits: x=%b z=%b gives %g, expected %g", r.qubits, x, z, got, real(expected))
			}
		}
	})
}

func TestSampleInvertsTheDistribution(t *testing.T) {
	forEachState(t, func(t *testing.T, r generator, s *State, v referenceState, near func(a, b float64) bool) {
		cumulative := make([]float64, len(v)+1)
		for i, z := range v {
			cumulative[i+1] = cumulative[i] + absSquared(z)
		}
		for _, shots := range []int{0, 3, 3000} {
			uniforms := []float64{0, math.Nextafter(1, 0)}[:min(shots, 2)]
			for len(uniforms) < shots {
				uniforms = append(uniforms, r.Float64())
			}
			slices.Sort(uniforms)
			outcomes := s.Sample(uniforms)
			if len(outcomes) != shots || !slices.IsSorted(outcomes) {
				t.Fatalf("%d qubits: %d outcomes of %d, or out of order", r.qubits, len(outcomes), shots)
			}
			for k, i := range outcomes {
				target := uniforms[k] * cumulative[len(v)]
				if v[i] == 0 || !near(min(max(target, cumulative[i]), cumulative[i+1]), target) {
					t.Fatalf("%d qubits: %g gave state %d, of amplitude %v", r.qubits, uniforms[k], i, v[i])
				}
			}
		}
	})
}

func TestAmplitudesFromAnyStart(t *testing.T) {
	forEachState(t, func(t *testing.T, r generator, s *State, v referenceState, _ func(a, b float64) bool) {
		if err := s.PrepareStreaming(t.Context()); err != nil || !slices.Equal(readAmplitudes(s), v) {
			t.Fatalf("%d qubits: PrepareStreaming changed the state: %v", r.qubits, err)
		}
		first := r.IntN(len(v))
		got := make(referenceState, r.IntN(len(v)-first+1))
		s.Amplitudes(got, uint64(first))
		if !slices.Equal(got, v[first:][:len(got)]) || s.Amplitude(uint64(first)) != v[first] {
			t.Fatalf("%d qubits: wrong amplitudes from %d", r.qubits, first)
		}
	})
}
