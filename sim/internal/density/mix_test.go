package density

import "testing"

func BenchmarkMix(b *testing.B) {
	out, state, offsets := make([]float64, 1024), make([]float64, 1024), make([]int, 16)
	for k := range offsets {
		offsets[k] = k
	}
	var matrix [256]float64
	for b.Loop() {
		multiplyGroups(out, state, &matrix, 16, offsets, 15, 0)
	}
}
