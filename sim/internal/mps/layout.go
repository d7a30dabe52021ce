package mps

import (
	"cmp"
	"math"
	"slices"
)

// Layout is the initial order of the qubits along the chain.
type Layout struct {
	Order []int // the qubit of each site
	// isHub marks the qubits that interact with far more qubits than is typical, such as
	// the control of a swap test. No position suits them, so they move between gates.
	isHub []bool
}

// ChooseLayout orders qubitCount qubits so that few of the interacting pairs in edges
// cross any bond. It takes the better of the given order and a Cuthill–McKee order.
func ChooseLayout(qubitCount int, edges [][2]int) Layout {
	neighbors, degreeSum := make([][]int, qubitCount), 0
	for _, edge := range edges {
		a, b := edge[0], edge[1]
		neighbors[a], neighbors[b] = append(neighbors[a], b), append(neighbors[b], a)
	}
	for q := range neighbors {
		slices.Sort(neighbors[q])
		neighbors[q] = slices.Compact(neighbors[q])
		degreeSum += len(neighbors[q])
	}
	l := Layout{make([]int, qubitCount), make([]bool, qubitCount)}
	for q := range neighbors {
		l.Order[q], l.isHub[q] = q, len(neighbors[q]) > max(8, 3*degreeSum/qubitCount)
	}
	for q := range neighbors {
		neighbors[q] = slices.DeleteFunc(neighbors[q], func(other int) bool { return l.isHub[q] || l.isHub[other] })
	}
	if order := orderCuthillMcKee(neighbors); estimateCost(order, neighbors) < estimateCost(l.Order, neighbors) {
		l.Order = order
	}
	return l
}

// orderCuthillMcKee lists each connected component in breadth-first order from one of
// its peripheral vertices.
func orderCuthillMcKee(neighbors [][]int) (order []int) {
	for _, list := range neighbors {
		slices.SortStableFunc(list, func(a, b int) int { return cmp.Compare(len(neighbors[a]), len(neighbors[b])) })
	}
	visits := make([]int, len(neighbors))
	for start := range neighbors {
		if visits[start] > 0 {
			continue
		}
		// Each search starts where the last one ended, which is far from its start.
		first := len(order)
		for search := 1; search <= 3; search++ {
			order, visits[start] = append(order[:first], start), search
			for i := first; i < len(order); i++ {
				for _, next := range neighbors[order[i]] {
					if visits[next] < search {
						order, visits[next] = append(order, next), search
					}
				}
			}
			start = order[len(order)-1]
		}
	}
	return order
}

// estimateCost scores an order. The entanglement across a bond grows with the number of
// qubits, on the side that has fewer, that interact across it.
func estimateCost(order []int, neighbors [][]int) (cost float64) {
	siteOf := make([]int, len(order))
	for site, q := range order {
		siteOf[q] = site
	}
	changes := make([][2]int, len(order)) // of the left and right boundary sizes, by bond
	for q, site := range siteOf {
		first, last := site, site
		for _, other := range neighbors[q] {
			first, last = min(first, siteOf[other]), max(last, siteOf[other])
		}
		changes[site][0]++
		changes[last][0]--
		changes[first][1]++
		changes[site][1]--
	}
	left, right := 0, 0
	for _, change := range changes {
		left, right = left+change[0], right+change[1]
		cost += math.Pow(8, min(float64(min(left, right)), 300)) + float64(max(left, right))
	}
	return cost
}
