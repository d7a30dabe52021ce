package kak

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

const tolerance = 1e-11

// randomGate is a Clifford gate half of the time, as those make entries vanish.
func randomGate(rng *rand.Rand) SU2 {
	if rng.IntN(2) == 0 {
		quarterTurns := func() float64 { return float64(rng.IntN(4)) * math.Pi / 2 }
		return RZ(quarterTurns()).Then(RY(quarterTurns())).Then(RZ(quarterTurns()))
	}
	return SU2{complex(rng.NormFloat64(), rng.NormFloat64()), complex(rng.NormFloat64(), rng.NormFloat64())}.Normalized()
}

// randomDecomposition favors degenerate coordinates, and points very near them.
func randomDecomposition(rng *rand.Rand) (d Decomposition) {
	shared := rng.Float64()
	for axis := range d.Coordinates {
		d.Coordinates[axis] = []float64{rng.NormFloat64(), shared, -shared, 0, 0, Quarter, Quarter, -Quarter, 2 * Quarter, Quarter / 2}[rng.IntN(10)]
		if rng.IntN(4) == 0 {
			d.Coordinates[axis] += rng.NormFloat64() * math.Pow(10, -float64(rng.IntN(17)))
		}
	}
	d.Phase = rng.NormFloat64()
	d.Before, d.After = [2]SU2{randomGate(rng), randomGate(rng)}, [2]SU2{randomGate(rng), randomGate(rng)}
	return d
}

func computeProduct(d Decomposition) circuit.Matrix4 {
	phase := cmplx.Rect(1, d.Phase)
	return Pair(d.After[0], d.After[1]).Mul(d.Matrix()).Mul(Pair(d.Before[0], d.Before[1])).Mul(circuit.Matrix4{{0: phase}, {1: phase}, {2: phase}, {3: phase}})
}

func computeDistance(a, b circuit.Matrix4) float64 {
	flat := func(m circuit.Matrix4) []complex128 { return slices.Concat(m[0][:], m[1][:], m[2][:], m[3][:]) }
	return testkit.Distance(flat(a), flat(b))
}

func TestDecompose(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 50_000 {
		source := randomDecomposition(rng)
		u := computeProduct(source)
		d := Decompose(u, tolerance)
		mirror := d.Mirror(tolerance)
		if computeDistance(u, computeProduct(d)) > 1e-10 || computeDistance(circuit.Swap.Matrix4().Mul(u), computeProduct(mirror)) > 1e-10 {
			t.Fatalf("%v decomposes into %v", source, d)
		}
		if d.MirrorCost() != mirror.Cost() {
			t.Fatalf("%v has mirror cost %d, but its mirror is %v", d.Coordinates, d.MirrorCost(), mirror.Coordinates)
		}
	}
}

func TestCosts(t *testing.T) {
	for expected, gates := range [][]circuit.Matrix4{
		{Pair(H, SX), circuit.RZZ.Matrix4(math.Pi)},
		{circuit.ECR.Matrix4(), circuit.RXX.Matrix4(-math.Pi / 2)},
		{circuit.RZZ.Matrix4(0.3), circuit.Swap.Matrix4().Mul(circuit.ECR.Matrix4())},
		{circuit.Swap.Matrix4()},
	} {
		for _, u := range gates {
			if got := Decompose(u, tolerance).Cost(); got != expected {
				t.Errorf("%v costs %d, expected %d", u, got, expected)
			}
		}
	}
}

func TestTwoCZDiagonalAndPrepare(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		u := computeProduct(randomDecomposition(rng))
		if c := Decompose(u.Mul(ZZ(TwoCZDiagonal(u))), tolerance).Coordinates; math.Abs(c[0]*c[1]*c[2]) > 1e-12 {
			t.Fatalf("TwoCZDiagonal leaves the coordinates %v", c)
		}
		state := [4]complex128{u[0][0], u[1][0], u[2][0], u[3][0]}
		theta, after := Prepare(state)
		m, start := Pair(after[0], after[1]), RY(theta)
		var got [4]complex128
		for i := range got {
			got[i] = m[i][0]*start.A + m[i][3]*start.B
		}
		if testkit.DistanceUpToPhase(state[:], got[:]) > 1e-12 {
			t.Fatalf("prepared %v, not %v", got, state)
		}
	}
}

func TestAnglesOfOneQubit(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 1000 {
		u := randomGate(rng)
		before, theta, after := u.Euler()
		basis, angle := u.Axis()
		for _, v := range []SU2{RZ(before).Then(RY(theta)).Then(RZ(after)), basis.Inverse().Then(RZ(angle)).Then(basis)} {
			if Norm2(u.A-v.A)+Norm2(u.B-v.B) > 1e-24 {
				t.Fatalf("%v came back as %v", u, v)
			}
		}
	}
}

func BenchmarkDecompose(b *testing.B) {
	u := computeProduct(Decomposition{[2]SU2{RX(1), RY(2)}, Coordinates{0.7, 0.3, 0.1}, [2]SU2{H, RX(0.5)}, 0})
	for b.Loop() {
		Decompose(u, tolerance)
	}
}
