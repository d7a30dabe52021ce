package network

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

// The reference applies (1 − i·P)/√2 to a state vector of four qubits, which lie in different words.
func TestStabilizerStateTracksOneAmplitude(t *testing.T) {
	rng, qubits := rand.New(rand.NewPCG(1, 4)), [...]int32{3, 63, 64, 255}
	factors := [...][2]complex128{X: {1, 1}, Z: {1, -1}, Y: {1i, -1i}} // by axis and input bit
	s, state := newStabilizerState(MaxQubits), [16]complex128{1}
	for step := range 500 {
		pair, axes, turns := rng.Perm(len(qubits)), getAxes(rng.IntN(entanglerFormCount)), rng.IntN(17)-8
		s.applyRotation(cliffordRotation{[2]int32{qubits[pair[0]], qubits[pair[1]]}, axes, turns})
		sin, cos := math.Sincos(float64(turns) * math.Pi / 4)
		var next [16]complex128
		for i, amplitude := range state {
			next[i] += complex(cos, 0) * amplitude
			j := i
			for k, axis := range axes {
				amplitude, j = amplitude*factors[axis][i>>pair[k]&1], j^int(axis&1)<<pair[k]
			}
			next[j] -= complex(0, sin) * amplitude
		}
		state = next
		index := uint64(0)
		for k, q := range qubits {
			index |= s.basisState[q/64] >> (q % 64) & 1 << k
		}
		if ratio := state[index] / cmplx.Rect(1, float64(s.phase)*math.Pi/4); real(ratio) < 0.2 || math.Abs(imag(ratio)) > 1e-9 {
			t.Fatalf("step %d: amplitude %d is %v, expected the phase %d·π/4", step, index, state[index], s.phase&7)
		}
	}
}
