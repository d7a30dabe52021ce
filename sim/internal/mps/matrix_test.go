package mps

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"

	"github.com/qneuron/qneuron/internal/stats"
)

// newRandomMatrix returns a matrix of that rank, whose components shrink by the factor decay.
func newRandomMatrix(rng *rand.Rand, rows, columns, rank int, decay float64) matrix {
	a, b := newMatrix(rows, rank), newMatrix(rank, columns)
	for _, data := range [][]complex128{a.data, b.data} {
		for i := range data {
			data[i] = complex(rng.NormFloat64(), rng.NormFloat64())
		}
	}
	for k := range rank {
		scaleVector(b.row(k), math.Pow(decay, float64(k)))
	}
	return multiplyMatrices(a, b)
}

func assertFactors(t *testing.T, f factors, m matrix) {
	t.Helper()
	if product := multiplyMatrices(f.coefficients.transpose(), f.basis); cmplxs.Distance(product.data, m.data, 2) > 2e-13*cmplxs.Norm(m.data, 2) {
		t.Fatalf("the product differs by %g", cmplxs.Distance(product.data, m.data, 2))
	}
	for i := range f.basis.rows {
		for j := range i + 1 {
			overlap := computeDot(f.basis.row(i), f.basis.row(j))
			if i == j {
				overlap--
			}
			if !(cmplx.Abs(overlap) < 1e-12) {
				t.Fatalf("basis rows %d and %d are not orthonormal: error %g", i, j, overlap)
			}
		}
	}
}

// computeSingularValues uses gonum's real SVD, in which each singular value of m occurs twice.
func computeSingularValues(t *testing.T, m matrix) []float64 {
	embedded := mat.NewDense(2*m.rows, 2*m.columns, nil)
	for i := range m.rows {
		for j, z := range m.row(i) {
			embedded.Set(2*i, 2*j, real(z))
			embedded.Set(2*i+1, 2*j+1, real(z))
			embedded.Set(2*i, 2*j+1, -imag(z))
			embedded.Set(2*i+1, 2*j, imag(z))
		}
	}
	var svd mat.SVD
	if !svd.Factorize(embedded, mat.SVDNone) {
		t.Fatal("gonum's SVD did not converge")
	}
	return svd.Values(nil)
}

func TestDecompositionsMatchGonum(t *testing.T) {
	for seed := range uint64(150) {
		rng := stats.NewRand(seed, 0)
		rows, columns, decay := 1+rng.IntN(40), 1+rng.IntN(40), []float64{1, 0.7, 0.05}[seed%3]
		rank := 1 + rng.IntN(min(rows, columns))
		m := newRandomMatrix(rng, rows, columns, rank, decay)
		f := decomposeQR(matrix{rows, columns, slices.Clone(m.data)})
		if assertFactors(t, f, m); decay == 1 && f.basis.rows != rank {
			t.Fatalf("seed %d: the rank is %d, expected %d", seed, f.basis.rows, rank)
		}
		f, weights := decomposeSVD(f, 1e-14)
		assertFactors(t, f, m)
		expected := computeSingularValues(t, m)
		for k, weight := range weights {
			if !(math.Abs(math.Sqrt(weight)-expected[2*k]) < 1e-12*expected[0]) {
				t.Fatalf("seed %d: singular value %d is %g, expected %g", seed, k, math.Sqrt(weight), expected[2*k])
			}
		}
	}
}

func TestLayoutUnfoldsAShuffledPath(t *testing.T) {
	path := stats.NewRand(1, 0).Perm(50)
	var edges [][2]int
	for i, q := range path[1:] {
		edges = append(edges, [2]int{path[i], q})
	}
	order := ChooseLayout(len(path), edges).Order
	if order[0] != path[0] {
		slices.Reverse(order)
	}
	if !slices.Equal(order, path) {
		t.Errorf("the order is %v, expected %v", order, path)
	}
}
