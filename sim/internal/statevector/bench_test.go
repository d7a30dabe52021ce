package statevector

import (
	"fmt"
	"slices"
	"testing"
)

// BenchmarkPass times a memory-bound pass over 1 GiB, with contiguous and with gathered
// blocks.
func BenchmarkPass(b *testing.B) {
	const qubits = 26
	r := newGenerator(1, qubits)
	s := simulateLists(b, listCPUBackends(false)[0], qubits, r.activateAll())
	for name, first := range map[string]int{"in-place": 8, "gathered": qubits - 3} {
		ops := new(Ops)
		for q := first; q < first+3; q++ {
			ops.Gate1(hadamard, q, Pattern{})
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(2 * int64(Bytes(qubits, Double)))
			for b.Loop() {
				if err := s.Apply(b.Context(), ops, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkRead times each way to read a state whose qubits are in reverse order
// in memory, as they are after a Fourier transform.
func BenchmarkRead(b *testing.B) {
	for _, qubits := range []int{10, 20, 24} {
		r := newGenerator(1, qubits)
		reverse, all := new(Ops), r.Perm(qubits)
		for q := range qubits / 2 {
			reverse.Swap(q, qubits-1-q, Pattern{})
		}
		slices.Sort(all)
		uniforms := func(n int) []float64 {
			u := make([]float64, n)
			for i := range u {
				u[i] = (float64(i) + r.Float64()) / float64(n)
			}
			return u
		}
		s := simulateLists(b, listCPUBackends(false)[0], qubits, r.activateAll(), reverse)
		few, many, buffer := uniforms(1024), uniforms(1e6), make([]complex128, min(1<<qubits, 1<<16))
		for _, test := range []struct {
			name string
			read func()
		}{
			{"probability", func() { s.Probability(Pattern{2, 2}) }},
			{"marginal-1", func() { s.Marginal(all[:1]) }},
			{"marginal-all", func() { s.Marginal(all) }},
			{"expectation", func() { s.Expectation(0b1011, 0b110) }},
			{"sample-1", func() { s.Sample(few[:1]) }},
			{"sample-1024", func() { s.Sample(few) }},
			{"sample-1e6", func() { s.Sample(many) }},
			{"weights", func() { s.Weights(1) }},
			{"amplitudes", func() {
				if err := s.PrepareStreaming(b.Context()); err != nil {
					b.Error(err)
				}
				for first := 0; first < 1<<qubits; first += len(buffer) {
					s.Amplitudes(buffer, uint64(first))
				}
			}},
		} {
			b.Run(fmt.Sprintf("%d/%s", qubits, test.name), func(b *testing.B) {
				for b.Loop() {
					test.read()
				}
			})
		}
	}
}
