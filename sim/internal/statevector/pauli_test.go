package statevector

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"
)

// addImage adds term·v to image, from the definition of the Pauli matrices.
func (v referenceState) addImage(image referenceState, term PauliTerm) {
	factor := mulReal([]complex128{1, 1i, -1, -1i}[popCount(term.X&term.Z)%4], term.Coefficient)
	for i, z := range v {
		if uint64(i)&term.When.Mask == term.When.Value {
			image[uint64(i)^term.X] += mulReal(factor*z, paritySign(uint64(i)&term.Z))
		}
	}
}

// randomTerms returns terms on qubitCount qubits that share X masks, cancel on some basis
// states, have controls, or have Z masks too diverse for one pass.
func randomTerms(r *rand.Rand, qubitCount, outputCount int) (terms []PauliTerm) {
	all := lowMask(qubitCount)
	for group := range 12 {
		x, output := r.Uint64()&r.Uint64()&all, r.IntN(outputCount)
		term := PauliTerm{X: x, Z: r.Uint64() & all, Coefficient: r.NormFloat64() / 4, Output: output}
		switch group % 4 {
		case 0:
			for z := range subsets(lowBits(r.Uint64()&all, 3)) {
				terms = append(terms, PauliTerm{X: x, Z: term.Z ^ z, Coefficient: term.Coefficient * paritySign(r.Uint64()&1), Output: output})
			}
		case 1:
			term.When.Mask = r.Uint64() & all &^ x
			term.When.Value, term.Z = r.Uint64()&term.When.Mask, term.Z&^term.When.Mask
			terms = append(terms, term)
		case 2:
			for range 6 {
				terms = append(terms, PauliTerm{X: x * uint64(group/8), Z: r.Uint64() & all, Coefficient: r.NormFloat64() / 4, Output: r.IntN(outputCount)})
			}
		default:
			terms = append(terms, term, PauliTerm{X: x, Z: term.Z ^ lowBits(x&^7, 2), Coefficient: term.Coefficient, Output: output})
		}
	}
	return terms
}

func TestAddExpectations(t *testing.T) {
	forEachState(t, func(t *testing.T, r generator, s *State, v referenceState, near func(a, b float64) bool) {
		const outputCount = 3
		terms := randomTerms(r.Rand, r.qubits, outputCount)
		if _, isCPU := s.executor.(cpuExecutor); !isCPU {
			terms = slices.DeleteFunc(terms, func(term PauliTerm) bool { return term.When.Mask != 0 })
		}
		var actual [outputCount]float64
		if err := s.AddExpectations(t.Context(), actual[:], terms); err != nil {
			t.Fatal(err)
		}
		for output := range actual {
			image := make(referenceState, len(v))
			for _, term := range terms {
				if term.Output == output {
					v.addImage(image, term)
				}
			}
			var expected complex128
			for i := range v {
				expected += cmplx.Conj(v[i]) * image[i]
			}
			if !near(actual[output], real(expected)) {
				t.Fatalf("%d qubits: output %d is %g, expected %g", r.qubits, output, actual[output], real(expected))
			}
		}
	})
}

func TestAttachImage(t *testing.T) {
	for _, set := range append(listCPUBackends(false), listCPUBackends(true)...) {
		for seed := range 28 {
			r := newGenerator(seed, MinImageQubits-1+seed%14)
			s := simulateLists(t, set, r.qubits+1, r.randomOps(3+seed*r.qubits/4))
			expected, terms := readAmplitudes(s), randomTerms(r.Rand, r.qubits, 1)
			half := len(expected) / 2
			for _, term := range terms {
				expected[:half].addImage(expected[half:], term)
			}
			if err := s.AttachImage(t.Context(), terms); err != nil {
				t.Fatal(err)
			}
			if d := relativeError(readAmplitudes(s), expected); math.IsNaN(d) || d > tolerance(set) {
				t.Fatalf("%s, seed %d: relative error %g", set.Name, seed, d)
			}
			s.Free()
		}
	}
}

func TestDiscardQubit(t *testing.T) {
	for _, set := range append(listCPUBackends(false), listCPUBackends(true)...) {
		for seed := range 40 {
			r := newGenerator(seed, 11)
			s := simulateLists(t, set, r.qubits, r.activateAll(), r.randomOps(30))
			expected := readAmplitudes(s)
			for _, qubit := range r.Perm(r.qubits)[:3] {
				for i := range expected {
					expected[i] = mulReal(expected[i], float64(1-i>>qubit&1))
				}
				if err := s.DiscardQubit(t.Context(), qubit); err != nil || !slices.Equal(readAmplitudes(s), expected) {
					t.Fatalf("%s, seed %d: wrong amplitudes without qubit %d; error %v", set.Name, seed, qubit, err)
				}
			}
		}
	}
}
