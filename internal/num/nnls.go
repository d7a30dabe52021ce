package num

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
)

// NNLS is a non-negative least-squares solver: it minimizes |Ax − b| over x ≥ 0, where b
// and the columns of A have norms near 1. Columns can be appended and removed between
// solves, and each solve is warm-started from the previous one.
//
// It is Lawson and Hanson's active-set method with two changes: it updates a Cholesky
// factor of the active columns instead of a QR factorization of A, and several columns
// enter per pass over A.
type NNLS struct {
	b, residual []float64
	columns     [][]float64
	isActive    []bool
	active      []int     // the columns in the factor
	x           []float64 // their coefficients
	factor      cholesky
	scratch     [maxEntering + 1][]float64
}

// maxEntering is the number of columns that fit in the L1 cache together.
const maxEntering = 16

// ResidualTolerance is the residual norm below which a residual is treated as 0.
const ResidualTolerance = 1e-10

// NewNNLS returns the problem with right-hand side b and no columns yet.
func NewNNLS(b []float64) *NNLS {
	s := &NNLS{b: b, residual: slices.Clone(b), factor: cholesky{rhs: make([]float64, 0, len(b))}}
	for i := range s.scratch {
		s.scratch[i] = make([]float64, len(b))
	}
	return s
}

// Append adds column to A. It retains the slice.
func (s *NNLS) Append(column []float64) {
	s.columns, s.isActive = append(s.columns, column), append(s.isActive, false)
}

// Truncate keeps only the first n columns.
func (s *NNLS) Truncate(n int) {
	s.deactivateColumns(0, func(i int) bool { return s.active[i] >= n })
	s.columns, s.isActive = s.columns[:n], s.isActive[:n]
}

// Residual returns b − Ax for the last solution. The caller must not change it.
func (s *NNLS) Residual() []float64 { return s.residual }

// Solution returns x.
func (s *NNLS) Solution() []float64 {
	x := make([]float64, len(s.columns))
	for i, column := range s.active {
		x[column] = max(s.x[i], 0)
	}
	return x
}

// Solve finds the minimum.
func (s *NNLS) Solve(ctx context.Context) error {
	// A small residual needs iterative refinement, which doubles the cost of a pass. Above
	// searchRefineThreshold it is deferred until no column can enter the active set.
	const searchRefineThreshold, finalRefineThreshold = 1e-6, 1e-4
	refineBelow := searchRefineThreshold
	var candidates []candidate
	for range 10 * (len(s.columns) + len(s.b)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.solveActiveSet()
		length := s.updateResidual(refineBelow)
		if length < ResidualTolerance {
			return nil
		}
		candidates = s.findCandidates(candidates[:0], 1e-11*length)
		if s.activateCandidates(candidates) {
			continue
		}
		if length >= finalRefineThreshold || refineBelow == finalRefineThreshold {
			return nil
		}
		refineBelow = finalRefineThreshold
	}
	return fmt.Errorf("%w: the active set of a least-squares problem with %d columns is cycling", ErrNoConvergence, len(s.columns))
}

// solveActiveSet moves x to the least-squares solution of the active columns, and
// deactivates each column whose coefficient reaches 0.
func (s *NNLS) solveActiveSet() {
	for {
		unconstrained := s.scratch[0][:len(s.x)]
		s.factor.solveBackward(unconstrained, s.factor.rhs, 0)
		step, blocking := 1.0, -1
		for i, x := range s.x {
			if unconstrained[i] < 0 && x < step*(x-unconstrained[i]) {
				step, blocking = x/(x-unconstrained[i]), i
			}
		}
		if blocking < 0 {
			copy(s.x, unconstrained)
			return
		}
		for i := range s.x {
			s.x[i] = max(s.x[i]+step*(unconstrained[i]-s.x[i]), 0)
		}
		s.deactivateColumns(blocking, func(i int) bool { return i == blocking })
	}
}

func (s *NNLS) deactivateColumns(first int, shouldRemove func(position int) bool) {
	for i := len(s.active) - 1; i >= first; i-- {
		if shouldRemove(i) {
			s.isActive[s.active[i]] = false
			s.active, s.x = slices.Delete(s.active, i, i+1), slices.Delete(s.x, i, i+1)
			s.factor.removeColumn(i)
		}
	}
}

// updateResidual recomputes the residual and returns its norm. It refines x if the norm is
// below refineBelow.
func (s *NNLS) updateResidual(refineBelow float64) float64 {
	copy(s.residual, s.b)
	s.subtractCombination(s.residual, s.x)
	// The normal equations square the condition number. Iterative refinement
	// recovers the precision that a small residual needs.
	for i := 0; i < 2 && Dot(s.residual, s.residual) < refineBelow*refineBelow; i++ {
		AddScaled(s.x, 1, s.projectOut(s.residual))
	}
	return math.Sqrt(Dot(s.residual, s.residual))
}

func (s *NNLS) subtractCombination(v, coefficients []float64) {
	for i, column := range s.active {
		AddScaled(v, -coefficients[i], s.columns[column])
	}
}

// projectOut subtracts from v its projection onto the active columns, and returns the
// coefficients of that projection.
func (s *NNLS) projectOut(v []float64) []float64 {
	coefficients := s.scratch[0][:len(s.active)]
	for i, column := range s.active {
		coefficients[i] = Dot(s.columns[column], v)
	}
	s.factor.solveForward(coefficients)
	s.factor.solveBackward(coefficients, coefficients, 0)
	s.subtractCombination(v, coefficients)
	return coefficients
}

// A candidate is an inactive column along which the residual norm decreases.
type candidate struct {
	column   int
	gradient float64
}

// findCandidates appends to best the inactive columns with the largest gradients above
// tolerance, in descending order.
func (s *NNLS) findCandidates(best []candidate, tolerance float64) []candidate {
	// Near full rank each entering column makes another leave, so fewer should enter.
	limit := min(maxEntering, 3+(len(s.b)-len(s.active))/3)
	for j, column := range s.columns {
		if s.isActive[j] {
			continue
		}
		if gradient := Dot(column, s.residual); gradient > tolerance {
			index, _ := slices.BinarySearchFunc(best, gradient, func(c candidate, gradient float64) int { return cmp.Compare(gradient, c.gradient) })
			if best = slices.Insert(best, index, candidate{j, gradient}); len(best) >= limit {
				best, tolerance = best[:limit], best[limit-1].gradient
			}
		}
	}
	return best
}

// activateCandidates adds candidates to the active set and reports whether any remains in
// it. One always does, unless their gradients are rounding error.
func (s *NNLS) activateCandidates(candidates []candidate) bool {
	oldCount := len(s.active)
	products := s.scratch[1:][:len(candidates)]
	for i, column := range s.active {
		for c, candidate := range candidates {
			products[c][i] = Dot(s.columns[column], s.columns[candidate.column])
		}
	}
	s.factor.solveForward(products...)
	for c, candidate := range candidates {
		k := len(s.active)
		if !s.activateColumn(candidate.column, products[c][:k]) {
			continue
		}
		// The new row of R adds an entry to the column of each later candidate.
		for later := c + 1; later < len(candidates); later++ {
			product := Dot(s.columns[candidate.column], s.columns[candidates[later].column])
			products[later][k] = (product - Dot(products[c][:k], products[later])) / s.factor.rows[k][k]
		}
	}
	for size := 0; size != len(s.active); {
		size = len(s.active)
		unconstrained := s.scratch[0]
		s.factor.solveBackward(unconstrained, s.factor.rhs, oldCount)
		s.deactivateColumns(oldCount, func(i int) bool { return unconstrained[i] <= 0 })
	}
	return len(s.active) > oldCount
}

// activateColumn adds column j to the factor, given its entries of R above the diagonal.
// It returns false if j is linearly dependent on the active columns.
func (s *NNLS) activateColumn(j int, above []float64) bool {
	if len(s.active) == len(s.b) {
		return false
	}
	column := s.columns[j]
	square := Dot(column, column) - Dot(above, above)
	if square < 1e-8 { // catastrophic cancellation
		orthogonal := slices.Clone(column)
		s.projectOut(orthogonal)
		square = Dot(orthogonal, orthogonal)
	}
	if square < ResidualTolerance*ResidualTolerance {
		return false
	}
	s.factor.appendColumn(above, math.Sqrt(square), Dot(column, s.b))
	s.active, s.x, s.isActive[j] = append(s.active, j), append(s.x, 0), true
	return true
}

// cholesky is the upper triangular factor R with RᵀR = AᵀA, updated as columns of A are
// appended and removed.
type cholesky struct {
	rows [][]float64 // rows[i][j] is R_ij for j ≥ i; rows beyond size() are kept for reuse
	// rhs is R⁻ᵀAᵀb, so that the least-squares solution of Ax = b solves Rx = rhs.
	rhs []float64
}

func (c *cholesky) size() int { return len(c.rhs) }

// solveForward solves Rᵀy = v in place for each v in vectors, loading each row of R once.
func (c *cholesky) solveForward(vectors ...[]float64) {
	k := c.size()
	for i, row := range c.rows[:k] {
		inverse := 1 / row[i]
		for _, v := range vectors {
			v[i] *= inverse
			AddScaled(v[i+1:], -v[i], row[i+1:k])
		}
	}
}

// solveBackward solves Rx = v for x[first:]. x and v may alias.
func (c *cholesky) solveBackward(x, v []float64, first int) {
	k := c.size()
	for i := k - 1; i >= first; i-- {
		// The most recently computed entries of x are subtracted last, so that the dot
		// product and the division do not depend on them.
		row, splitIndex := c.rows[i], min(i+4, k)
		sum := v[i] - Dot(row[splitIndex:k], x[splitIndex:])
		for j := splitIndex - 1; j > i; j-- {
			sum -= row[j] * x[j]
		}
		x[i] = sum * (1 / row[i])
	}
}

// appendColumn appends a column to R, given its entries above and on the diagonal. product
// is the dot product of b with the new column of A.
func (c *cholesky) appendColumn(above []float64, diagonal, product float64) {
	k := c.size()
	if k == len(c.rows) {
		c.rows = append(c.rows, make([]float64, cap(c.rhs)))
	}
	for i, entry := range above {
		c.rows[i][k] = entry
	}
	c.rows[k][k] = diagonal
	c.rhs = append(c.rhs, (product-Dot(above, c.rhs))/diagonal)
}

// removeColumn deletes column j and restores the triangular form by Givens rotations.
func (c *cholesky) removeColumn(j int) {
	k := c.size() - 1
	for i, row := range c.rows[:k+1] {
		from := max(j, i-1)
		copy(row[from:k], row[from+1:])
	}
	for i := j; i < k; i++ {
		upper, lower := c.rows[i][i:k], c.rows[i+1][i:k]
		length := math.Sqrt(upper[0]*upper[0] + lower[0]*lower[0])
		cos, sin := upper[0]/length, lower[0]/length
		applyGivens(upper, lower, cos, sin)
		c.rhs[i], c.rhs[i+1] = cos*c.rhs[i]+sin*c.rhs[i+1], cos*c.rhs[i+1]-sin*c.rhs[i]
	}
	c.rhs = c.rhs[:k]
}
