package fit

import "math"

// normalEquations holds the damped normal equations (JᵀJ + λI)x = b. Both matrices are
// upper triangles, in panels.
type normalEquations struct {
	kernelSet
	gram     []panel
	factor   []panel // U, with UᵀU = JᵀJ + λI
	inverses []tile  // of U's diagonal tiles
	sum      tile
}

// cachedPanels is the number of Jacobian panels in one cache block of
// [normalEquations.computeGram].
const cachedPanels = 8

func tileAt(p panel, i int) *tile { return (*tile)(p[i*laneCount:]) }

func (n *normalEquations) computeGram(jacobian []panel) {
	for first := 0; first < len(jacobian); first += cachedPanels {
		for j := first; j < len(jacobian); j++ {
			for i := first; i < first+cachedPanels && i <= j; i++ {
				n.products(tileAt(n.gram[j], i), jacobian[i], jacobian[j])
			}
		}
	}
}

// computeCholesky factorizes JᵀJ + damping·I, and reports whether it is positive definite.
func (n *normalEquations) computeCholesky(damping float64) bool {
	for j, column := range n.factor {
		for i := 0; i <= j; i++ {
			remainder, gram := &n.sum, tileAt(n.gram[j], i)
			n.products(remainder, n.factor[i][:i*laneCount], column)
			for r := range remainder {
				g, s := &gram[r], &remainder[r]
				*s = row{g[0] - s[0], g[1] - s[1], g[2] - s[2], g[3] - s[3], g[4] - s[4], g[5] - s[5], g[6] - s[6], g[7] - s[7]}
			}
			if i < j {
				n.products(tileAt(column, i), n.inverses[i][:], remainder[:])
			} else if !invertFactor(&n.inverses[j], remainder, damping) {
				return false
			}
		}
	}
	return true
}

// invertFactor sets inverse to U⁻¹, where UᵀU = a + damping·I. It overwrites a.
func invertFactor(inverse, a *tile, damping float64) bool {
	*inverse = tile{}
	for i := range laneCount {
		pivot := a[i][i] + damping
		if !(pivot > 0) {
			return false
		}
		scale := 1 / math.Sqrt(pivot)
		inverse[i][i] = 1
		for k := 0; k <= i; k++ {
			inverse[k][i] *= scale
		}
		for j := i + 1; j < laneCount; j++ {
			a[i][j] *= scale
			u := a[i][j]
			for k := i + 1; k <= j; k++ {
				a[k][j] -= a[i][k] * u
			}
			for k := 0; k <= i; k++ {
				inverse[k][j] -= inverse[k][i] * u
			}
		}
	}
	return true
}

func (n *normalEquations) solveInPlace(b []float64) {
	for j, column := range n.factor {
		x := (*row)(b[j*laneCount:])
		remainder := combineRows(column[:j*laneCount], b)
		for k := range remainder {
			remainder[k] = x[k] - remainder[k]
		}
		*x = combineRows(n.inverses[j][:], remainder[:])
	}
	for j := len(n.factor) - 1; j >= 0; j-- {
		x := (*row)(b[j*laneCount:])
		remainder := *x
		for k := range x {
			x[k] = dot(&n.inverses[j][k], &remainder)
		}
		above := n.factor[j][:j*laneCount]
		for k := range above {
			b[k] -= dot(&above[k], x)
		}
	}
}

// combineRows returns the sum of weights[k]·rows[k].
func combineRows(rows panel, weights []float64) row {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for k, w := range weights[:len(rows)] {
		r := &rows[k]
		s0, s1, s2, s3 = s0+w*r[0], s1+w*r[1], s2+w*r[2], s3+w*r[3]
		s4, s5, s6, s7 = s4+w*r[4], s5+w*r[5], s6+w*r[6], s7+w*r[7]
	}
	return row{s0, s1, s2, s3, s4, s5, s6, s7}
}

func dot(a, b *row) float64 {
	return (a[0]*b[0] + a[1]*b[1]) + (a[2]*b[2] + a[3]*b[3]) + ((a[4]*b[4] + a[5]*b[5]) + (a[6]*b[6] + a[7]*b[7]))
}
