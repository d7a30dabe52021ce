package draw

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/qneuron/qneuron/internal/stats"
)

// point is a position in the plane, with y increasing downward.
type point = complex128

// layoutCircle returns n points around the origin, clockwise from the top.
func layoutCircle(n int, radius float64) []point {
	points := make([]point, n)
	for i := range points {
		points[i] = cmplx.Rect(radius, 2*math.Pi*float64(i)/float64(n)-math.Pi/2)
	}
	return points
}

// graph is an adjacency list, with neighbors in ascending order.
type graph [][]int

// computeLayout returns a position for each vertex, with edge lengths near 1 and minimum
// coordinates 0. On a lattice the coordinates are integers, and every edge has length 1.
func (g graph) computeLayout() (positions []point, lattice bool) {
	const minRowLength, maxStressVertices = 16, 512
	positions, lattice = g.layoutLattice()
	switch {
	case lattice && !slices.ContainsFunc(positions, func(p point) bool { return imag(p) != 0 }):
		positions = layoutRows(len(g), max(minRowLength, int(math.Sqrt(float64(len(g))))), true)
	case lattice:
	case len(g) <= maxStressVertices:
		positions = g.layoutByStress()
	default:
		positions = layoutRows(len(g), int(math.Sqrt(float64(len(g)))), true)
	}
	return translateToOrigin(positions), lattice
}

func translateToOrigin(positions []point) []point {
	corner := positions[0]
	for _, p := range positions {
		corner = complex(min(real(corner), real(p)), min(imag(corner), imag(p)))
	}
	cmplxs.AddConst(-corner, positions)
	return positions
}

// layoutRows arranges n points in rows of perRow. If serpentine is set, every other row is
// reversed.
func layoutRows(n, perRow int, serpentine bool) []point {
	positions := make([]point, n)
	for i := range positions {
		x, y := i%perRow, i/perRow
		if serpentine && y%2 == 1 {
			x = perRow - 1 - x
		}
		positions[i] = complex(float64(x), float64(y))
	}
	return positions
}

// layoutLattice lays out a graph that is numbered like IBM's heavy-hex and square
// lattices: vertex v+1 is to the right of v, and any other higher neighbor is below it.
func (g graph) layoutLattice() (positions []point, ok bool) {
	positions = make([]point, len(g))
	placed, taken := make([]bool, len(g)), map[point]bool{0: true}
	placed[0] = true
	queue := []int{0}
	for i := 0; i < len(queue); i++ {
		v := queue[i]
		for _, u := range g[v] {
			step := 1i
			if u == v+1 || u == v-1 {
				step = 1
			}
			if u < v {
				step = -step
			}
			switch position := positions[v] + step; {
			case placed[u] && positions[u] == position:
			case placed[u] || taken[position]:
				return nil, false
			default:
				positions[u], placed[u], taken[position], queue = position, true, true, append(queue, u)
			}
		}
	}
	return positions, len(queue) == len(g)
}

// computeDistances returns the all-pairs shortest path lengths. Disconnected vertices get
// the largest finite distance plus 1.
func (g graph) computeDistances() [][]float64 {
	all, diameter := make([][]float64, len(g)), 0.0
	for from := range g {
		distance := slices.Repeat([]float64{math.Inf(1)}, len(g))
		distance[from] = 0
		for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
			for _, u := range g[queue[0]] {
				if math.IsInf(distance[u], 1) {
					distance[u], queue = distance[queue[0]]+1, append(queue, u)
					diameter = max(diameter, distance[u])
				}
			}
		}
		all[from] = distance
	}
	for _, distance := range all {
		for i := range distance {
			distance[i] = min(distance[i], diameter+1)
		}
	}
	return all
}

// layoutByStress minimizes stress, the mismatch between Euclidean and graph distances, by
// stochastic gradient descent: each pair moves toward its graph distance, with a step size
// that decays exponentially.
func (g graph) layoutByStress() []point {
	const iterations = 60
	distance, positions := g.computeDistances(), layoutCircle(len(g), 1)
	var pairs [][2]int32
	diameter := 1.0
	for v := range g {
		for u := range v {
			pairs, diameter = append(pairs, [2]int32{int32(u), int32(v)}), max(diameter, distance[u][v])
		}
	}
	rng := stats.NewRand(1, 0)
	for iteration := range iterations {
		rate := diameter * diameter * math.Pow(0.01/(diameter*diameter), float64(iteration)/(iterations-1))
		rng.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
		for _, pair := range pairs {
			u, v := pair[0], pair[1]
			target, delta := distance[u][v], positions[u]-positions[v]
			move := delta * complex(min(rate/(target*target), 1)*(1-target/max(cmplx.Abs(delta), 1e-9))/2, 0)
			positions[u], positions[v] = positions[u]-move, positions[v]+move
		}
	}
	return scaleToClearance(alignPrincipalAxis(positions))
}

// alignPrincipalAxis rotates positions so that their principal axis is horizontal.
func alignPrincipalAxis(positions []point) []point {
	mean, squares := cmplxs.Sum(positions)/complex(float64(len(positions)), 0), 0i
	for _, p := range positions {
		squares += (p - mean) * (p - mean)
	}
	cmplxs.Scale(cmplx.Rect(1, -cmplx.Phase(squares)/2), positions)
	return positions
}

// scaleToClearance scales positions by up to 3, so that no two vertices overlap.
func scaleToClearance(positions []point) []point {
	const clearance = 0.8
	nearest := clearance
	for i, p := range positions {
		for _, q := range positions[:i] {
			nearest = min(nearest, cmplx.Abs(p-q))
		}
	}
	cmplxs.ScaleReal(min(clearance/nearest, 3), positions)
	return positions
}
