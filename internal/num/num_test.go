package num

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/qneuron/qneuron/internal/stats"
)

func TestRoot(t *testing.T) {
	for expected, f := range map[float64]func(float64) float64{
		math.Ln2: func(x float64) float64 { return math.Exp(x) - 2 },
		0.3:      func(x float64) float64 { return math.Pow(x-0.3, 9) },
		0.7:      func(x float64) float64 { return math.Copysign(1, 0.7-x) },
		1e-30:    func(x float64) float64 { return math.Sqrt(x) - 1e-15 },
		0:        math.Sin,
	} {
		if got, err := FindRoot(f, 0, 1); err != nil || math.Abs(got-expected) > 1e-14*expected {
			t.Errorf("got %g, error %v, expected %g", got, err, expected)
		}
	}
}

func TestMinimum(t *testing.T) {
	x, fx, err := FindMinimum(func(x float64) float64 { return x * math.Log(x) }, 0.01, 3)
	if err != nil || math.Abs(x-1/math.E) > 1e-7 || math.Abs(fx+1/math.E) > 1e-15 {
		t.Errorf("got %g at %g, error %v", fx, x, err)
	}
}

func TestSolversReportNoConvergence(t *testing.T) {
	gapped := func(x float64) float64 { return x * math.Sqrt(x*x-0.25) }
	_, noSign := FindRoot(math.Cosh, -1, 1)
	_, rootGap := FindRoot(gapped, -1, 1)
	_, _, minimumGap := FindMinimum(gapped, -1, 1)
	for i, err := range []error{noSign, rootGap, minimumGap} {
		if !errors.Is(err, ErrNoConvergence) {
			t.Errorf("case %d: got error %v", i, err)
		}
	}
}

func TestLogBetween(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range [][3]float64{
		{-inf, inf, 0},
		{-1, 1, math.Log(0.6826894921370859)},
		{-1e-200, 1e-200, math.Log(2e-200) - logSqrt2Pi},
		{1, 2, math.Log(0.13590512198327784)},
		{31, inf, math.Log(NormalTail(31))},
		{-inf, -1e3, -5e5 - math.Log(1e3) - logSqrt2Pi - 1e-6},
	} {
		if got := NormalLogProbability(c[0], c[1]); !scalar.EqualWithinRel(got, c[2], 1e-14) {
			t.Errorf("from %g to %g: got %.16g, expected %.16g", c[0], c[1], got, c[2])
		}
	}
}

func TestNormalNodes(t *testing.T) {
	var sum float64
	for z, weight := range NormalNodes(0.3) {
		sum += weight * math.Cos(2*z+1)
	}
	if expected := math.Cos(1) * math.Exp(-2); math.Abs(sum-expected) > 1e-15 {
		t.Errorf("got %g, expected %g", sum, expected)
	}
}

func drawNormals(seed, stream, n int) []float64 {
	rng, v := stats.NewRand(uint64(seed), uint64(stream)), make([]float64, n)
	for i := range v {
		v[i] = rng.NormFloat64() / math.Sqrt(float64(n))
	}
	return v
}

func TestVectorLoopsAtEveryLength(t *testing.T) {
	for n := range 50 {
		// The entries after the first n must not change.
		x, y := drawNormals(n, 0, n+4), drawNormals(n, 1, n+4)
		expectedX, expectedY, product := slices.Clone(x), slices.Clone(y), 0.0
		for i := range n {
			product += x[i] * y[i]
			sum := y[i] + 3*x[i]
			expectedX[i], expectedY[i] = 0.6*x[i]+0.8*sum, 0.6*sum-0.8*x[i]
		}
		got := Dot(x[:n], y)
		AddScaled(y, 3, x[:n])
		applyGivens(x[:n], y, 0.6, 0.8)
		if math.Abs(got-product) > 1e-14 || !floats.EqualApprox(x, expectedX, 1e-14) || !floats.EqualApprox(y, expectedY, 1e-14) {
			t.Errorf("length %d is wrong", n)
		}
	}
}

func TestComplexLoopsAtEveryLength(t *testing.T) {
	for n := range 30 {
		// The entries after the first n must not change.
		x := cmplxs.Complex(make([]complex128, n), drawNormals(n, 0, n), drawNormals(n, 1, n))
		y := cmplxs.Complex(make([]complex128, n+2), drawNormals(n, 2, n+2), drawNormals(n, 3, n+2))
		expectedY, product := slices.Clone(y), complex128(0)
		for i := range n {
			product += cmplx.Conj(x[i]) * y[i]
			expectedY[i] += (3 - 2i) * x[i]
		}
		got := ComplexDot(x, y)
		if ComplexAddScaled(y, 3-2i, x); cmplx.Abs(got-product) > 1e-13 || !cmplxs.EqualApprox(y, expectedY, 1e-14) {
			t.Errorf("length %d: got the product %v and the sum %v, expected %v and %v", n, got, y, product, expectedY)
		}
	}
}

func TestHingeIsBitIdenticalToReference(t *testing.T) {
	for seed := range 300 {
		n := HingeLanes * (seed % 20)
		var v [5][]float32
		for k := range v {
			for _, x := range drawNormals(seed, k, n) {
				v[k] = append(v[k], float32(x))
			}
		}
		h, dst, reference := Hinge{v[3], v[4]}, make([]float32, n), make([]float32, n)
		got, portable := h.Step(dst, v[0], v[1], v[2], 31.7, -9.3), h.stepPortable(reference, v[0], v[1], v[2], 31.7, -9.3)
		var expected float64
		for i := range n {
			field := float64(v[0][i] + 31.7*v[1][i] - 9.3*v[2][i])
			expected += max(0, float64(h.Slope[i])*math.Abs(math.Remainder(field, 1))-float64(h.Offset[i]))
		}
		if got != portable || !slices.Equal(dst, reference) || math.Abs(float64(got)-expected) > 1e-4 {
			t.Errorf("seed %d: got %g, and %g in plain Go, expected %g", seed, got, portable, expected)
		}
	}
}

// The Karush–Kuhn–Tucker conditions prove a solution optimal.
func TestNNLSIsOptimalAfterAppendAndTruncate(t *testing.T) {
	for seed := range 200 {
		rows := 1 + seed%60
		b := drawNormals(seed, 0, rows)
		s := NewNNLS(b)
		var columns [][]float64
		for _, count := range []int{rows, 3 * rows, 2 * rows, 0, rows + 1} {
			for len(columns) < count {
				columns = append(columns, drawNormals(seed, 1+len(columns)*7/8, rows)) // with repeats
				s.Append(columns[len(columns)-1])
			}
			columns = columns[:count]
			s.Truncate(count)
			if err := s.Solve(t.Context()); err != nil {
				t.Fatal(err)
			}
			x, residual := s.Solution(), slices.Clone(b)
			for j, column := range columns {
				floats.AddScaled(residual, -x[j], column)
			}
			for j, column := range columns {
				if gradient := floats.Dot(column, residual); !(x[j] >= 0 && gradient < 1e-8 && x[j]*gradient > -1e-8) {
					t.Fatalf("seed %d, column %d of %d: coefficient %g, gain %g", seed, j, count, x[j], gradient)
				}
			}
			if !floats.EqualApprox(residual, s.Residual(), 1e-8) {
				t.Fatalf("seed %d: the residual is not b − Ax", seed)
			}
		}
	}
}

func TestMaskedSumOfTransposedNumbers(t *testing.T) {
	rng := stats.NewRand(1, 0)
	var blocks []BitSliced
	var masks []uint64
	var expected int64
	for range 20 {
		if got := MaskedSum(blocks, masks); got != expected {
			t.Errorf("%d blocks: got %d, expected %d", len(blocks), got, expected)
		}
		mask, numbers := rng.Uint64(), [64]uint64{}
		for i := range numbers {
			numbers[i] = rng.Uint64N(1 << BitSlicedWidth)
			expected += int64(numbers[i] * (mask >> i & 1))
		}
		TransposeBits(&numbers)
		blocks, masks = append(blocks, BitSliced(numbers[:])), append(masks, mask)
	}
}
