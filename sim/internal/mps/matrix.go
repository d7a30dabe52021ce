package mps

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/qneuron/qneuron/internal/num"
)

// matrix is a dense complex matrix in row-major order.
type matrix struct {
	rows, columns int
	data          []complex128
}

func newMatrix(rows, columns int) matrix {
	return matrix{rows, columns, make([]complex128, rows*columns)}
}

func (m matrix) row(i int) []complex128 { return m.data[i*m.columns:][:m.columns] }

func (m matrix) transpose() matrix {
	t := newMatrix(m.columns, m.rows)
	for i := range m.rows {
		for j, z := range m.row(i) {
			t.data[j*m.rows+i] = z
		}
	}
	return t
}

func multiplyMatrices(a, b matrix) matrix {
	product := newMatrix(a.rows, b.columns)
	for i := range a.rows {
		multiplyVector(product.row(i), a.row(i), b)
	}
	return product
}

// multiplyVector adds the product of the row vector v and m to sum.
func multiplyVector(sum, v []complex128, m matrix) {
	for k, factor := range v {
		if factor != 0 {
			addScaled(sum, factor, m.row(k))
		}
	}
}

// minVectorized is the length from which assembly repays the cost of calling it.
const minVectorized = 6

func addScaled(sum []complex128, factor complex128, v []complex128) {
	if len(v) >= minVectorized {
		num.ComplexAddScaled(sum, factor, v)
		return
	}
	for i, z := range v[:len(sum)] {
		sum[i] += factor * z
	}
}

// computeDot returns the inner product ⟨a|b⟩.
func computeDot(a, b []complex128) (sum complex128) {
	if len(a) >= minVectorized {
		return num.ComplexDot(a, b)
	}
	for i, z := range a[:len(b)] {
		sum += cmplx.Conj(z) * b[i]
	}
	return sum
}

func computeSquaredNorm(v []complex128) float64 {
	var re, im float64
	for _, z := range v {
		re, im = re+real(z)*real(z), im+imag(z)*imag(z)
	}
	return re + im
}

func scaleVector(v []complex128, factor float64) {
	for i, z := range v {
		v[i] = complex(real(z)*factor, imag(z)*factor)
	}
}

// roundoffWeight is the fraction of a matrix's squared norm below which a residual is
// round-off. It corresponds to an error of 10⁻¹³ in the amplitudes.
const roundoffWeight = 1e-26

// factors is the decomposition coefficientsᵀ·basis of a matrix. Both have one row per
// unit of rank, and the rows of basis are orthonormal.
type factors struct{ coefficients, basis matrix }

// decomposeQR returns a rank-revealing QR decomposition of the nonzero matrix m, by
// modified Gram–Schmidt on its rows with pivoting. It overwrites m.
func decomposeQR(m matrix) factors {
	maxRank := min(m.rows, m.columns)
	storage := make([]complex128, maxRank*(m.rows+m.columns))
	c, q := matrix{0, m.rows, storage[:maxRank*m.rows]}, matrix{0, m.columns, storage[maxRank*m.rows:]}
	// For each row: its squared norm at the start, when last computed, and as downdated since.
	type norms struct{ initial, computed, residual float64 }
	rows, total := slices.Grow(make([]norms, 0, 8), m.rows)[:m.rows], 0.0
	for i := range rows {
		norm := computeSquaredNorm(m.row(i))
		rows[i], total = norms{norm, norm, norm}, total+norm
	}
	rank := 0
	for ; rank < maxRank; rank++ {
		pivot, remaining := 0, 0.0
		for i, row := range rows {
			if remaining += row.residual; row.residual > rows[pivot].residual {
				pivot = i
			}
		}
		if rank > 0 && !(remaining > roundoffWeight*total) {
			break
		}
		v := q.row(rank)
		copy(v, m.row(pivot))
		if rows[pivot].residual < 0.01*rows[pivot].initial { // cancellation has cost orthogonality
			for k := range rank {
				overlap := computeDot(q.row(k), v)
				addScaled(v, -overlap, q.row(k))
				c.row(k)[pivot] += overlap
			}
		}
		norm := math.Sqrt(computeSquaredNorm(v))
		scaleVector(v, 1/norm)
		c.row(rank)[pivot], rows[pivot].residual = complex(norm, 0), 0
		for i := range rows {
			row := &rows[i]
			if row.residual == 0 {
				continue
			}
			overlap := computeDot(v, m.row(i))
			if c.row(rank)[i] = overlap; overlap == 0 || rank+1 == maxRank {
				continue
			}
			addScaled(m.row(i), -overlap, v)
			if row.residual -= real(overlap)*real(overlap) + imag(overlap)*imag(overlap); row.residual < 1e-6*row.computed {
				row.computed = computeSquaredNorm(m.row(i))
				row.residual = row.computed
			}
		}
	}
	return factors{c.takeRows(rank), q.takeRows(rank)}
}

func (m matrix) takeRows(count int) matrix {
	return matrix{count, m.columns, m.data[:count*m.columns]}
}

// decomposeSVD turns a QR decomposition into a singular value decomposition: it makes the
// rows of coefficients orthogonal by Jacobi rotations, and sorts them by decreasing norm.
// It overwrites f, and also returns the squared singular values. It stops after a sweep in
// which no squared cosine between two rows exceeded tolerance.
func decomposeSVD(f factors, tolerance float64) (factors, []float64) {
	const maxSweeps = 40
	c, q := f.coefficients, f.basis
	weights := make([]float64, c.rows)
	for sweep, converged := 0, false; ; sweep++ {
		for i := range weights {
			weights[i] = computeSquaredNorm(c.row(i))
		}
		if converged || sweep == maxSweeps {
			break
		}
		converged = true
		for i := range c.rows {
			for j := range i {
				overlap := computeDot(c.row(j), c.row(i))
				size := math.Sqrt(real(overlap)*real(overlap) + imag(overlap)*imag(overlap))
				squaredCosine := size * size / math.Abs(weights[i]*weights[j])
				if !(squaredCosine > tolerance*tolerance) {
					continue
				}
				converged = converged && squaredCosine <= tolerance
				cotangent := (weights[i] - weights[j]) / (2 * size)
				tangent := math.Copysign(1/(math.Abs(cotangent)+math.Sqrt(1+cotangent*cotangent)), cotangent)
				cosine := 1 / math.Sqrt(1+tangent*tangent)
				sine := overlap * complex(tangent*cosine/size, 0)
				rotateRows(c.row(i), c.row(j), cosine, sine)
				rotateRows(q.row(i), q.row(j), cosine, cmplx.Conj(sine))
				weights[i], weights[j] = weights[i]+tangent*size, weights[j]-tangent*size
			}
		}
	}
	order := make([]int, c.rows)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	sorted, sortedWeights := factors{newMatrix(c.rows, c.columns), newMatrix(q.rows, q.columns)}, make([]float64, c.rows)
	for to, from := range order {
		copy(sorted.coefficients.row(to), c.row(from))
		copy(sorted.basis.row(to), q.row(from))
		sortedWeights[to] = weights[from]
	}
	return sorted, sortedWeights
}

// rotateRows replaces (a, b) with (cosine·a + sine·b, cosine·b − conj(sine)·a).
func rotateRows(a, b []complex128, cosine float64, sine complex128) {
	for k, x := range a[:len(b)] {
		y := b[k]
		a[k] = complex(cosine*real(x), cosine*imag(x)) + sine*y
		b[k] = complex(cosine*real(y), cosine*imag(y)) - cmplx.Conj(sine)*x
	}
}
