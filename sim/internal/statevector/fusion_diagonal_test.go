package statevector

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
)

func TestFactorDiagonalRecoversHiddenDiagonals(t *testing.T) {
	rng := stats.NewRand(1, 0)
	randomLocal := func() circuit.Matrix4 {
		var factors [2]circuit.Matrix2
		for k := range factors {
			theta := []float64{0, math.Pi / 2, math.Pi, 6 * rng.Float64()}[rng.IntN(4)]
			factors[k] = circuit.U.Matrix2(theta, 6*rng.Float64(), 6*rng.Float64())
		}
		return circuit.Tensor(factors[0], factors[1])
	}
	for range 2000 {
		angle := []float64{0, 1e-6, math.Pi / 2, 6 * rng.Float64()}[rng.IntN(4)]
		m := randomLocal().Mul(circuit.RZZ.Matrix4(angle)).Mul(randomLocal())
		f, ok := factorDiagonal(&m)
		if !ok {
			t.Fatalf("RZZ(%g) between one-qubit gates was not factored", angle)
		}
		product := circuit.Tensor(f.after[0], f.after[1]).Mul(f.diagonal).Mul(circuit.Tensor(f.before[0], f.before[1]))
		for i, z := range entries4(&product) {
			if difference := cmplx.Abs(z - entries4(&m)[i]); !(difference < 1e-12) {
				t.Fatalf("RZZ(%g): entry %d differs by %g", angle, i, difference)
			}
		}
		if m = circuit.RXX.Matrix4(1e-9).Mul(circuit.RZZ.Matrix4(1)).Mul(randomLocal()); isFactorable(m) {
			t.Fatal("a gate with two interaction angles was factored")
		}
	}
}

func isFactorable(m circuit.Matrix4) bool {
	_, ok := factorDiagonal(&m)
	return ok
}
