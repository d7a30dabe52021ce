package synth

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"
)

// maxOrdered is the largest qubit count for which the order is searched. The search takes
// about q² passes over the state.
const maxOrdered = 18

// A partialOrder is a prefix of an order of the qubits. Its cost is the sum of the squared
// Schmidt ranks at its cuts.
type partialOrder struct {
	order []int
	set   uint64
	cost  int
}

// findLineOrders returns up to n orders of the qubits, excluding mirror images, along
// which states are least entangled. It uses a beam search.
func findLineOrders(ctx context.Context, states [][]float64, n int) (orders [][]int) {
	qubits := countQubits(states[0])
	if qubits > maxOrdered {
		return [][]int{identityOrder(qubits)}
	}
	width := max(2, (1<<15)>>qubits)
	beam := []partialOrder{{}}
	for range qubits {
		beam = extendOrders(beam, qubits)
		if ctx.Err() == nil {
			states = addCutCosts(beam, states)
		}
		slices.SortStableFunc(beam, func(a, b partialOrder) int { return cmp.Compare(a.cost, b.cost) })
		duplicates := map[uint64]int{}
		beam = slices.DeleteFunc(beam, func(p partialOrder) bool {
			duplicates[p.set]++
			return duplicates[p.set] > 2*n
		})
		beam = beam[:min(len(beam), width)]
	}
	for _, p := range beam {
		mirror := reverseCopy(p.order)
		if len(orders) < n && !slices.ContainsFunc(orders, func(o []int) bool { return slices.Equal(o, mirror) }) {
			orders = append(orders, p.order)
		}
	}
	return orders
}

func extendOrders(beam []partialOrder, qubits int) (longer []partialOrder) {
	for _, p := range beam {
		for q := range qubitsIn((1<<qubits - 1) &^ p.set) {
			longer = append(longer, partialOrder{append(slices.Clip(p.order), q), p.set | 1<<q, p.cost})
		}
	}
	return longer
}

// addCutCosts adds the cost of the cut after each order in beam. It returns the states
// that have a rank below rankLimit at some of those cuts, since only they can affect later
// costs.
func addCutCosts(beam []partialOrder, states [][]float64) (structured [][]float64) {
	for _, state := range states {
		ranks, minimum := map[uint64]int{}, rankLimit
		for i, p := range beam {
			if ranks[p.set] == 0 {
				ranks[p.set] = len(factorDensityMatrix(state, p.set, rankLimit))
			}
			beam[i].cost += ranks[p.set] * ranks[p.set]
			minimum = min(minimum, ranks[p.set])
		}
		if minimum < rankLimit {
			structured = append(structured, state)
		}
	}
	return structured
}

func identityOrder(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func reverseCopy(s []int) []int {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}

// permuteQubits returns the state with its qubit order[i] as qubit i.
func permuteQubits(state []float64, order []int) []float64 {
	from := make([]uint32, len(state))
	moved := make([]float64, len(state))
	moved[0] = state[0]
	for i := 1; i < len(state); i++ {
		from[i] = from[i&(i-1)] | 1<<order[bits.TrailingZeros(uint(i))]
		moved[i] = state[from[i]]
	}
	return moved
}

// minSchmidtWeight is the weight below which a Schmidt component is rounding error.
const minSchmidtWeight = 1e-14

// rankLimit is one more than the largest Schmidt rank that affects the synthesis.
const rankLimit = 1<<(maxWindow-1) + 1

func countQubits(state []float64) int { return bits.Len(uint(len(state))) - 1 }

// factorDensityMatrix returns vectors on the qubits in side whose outer products sum to
// the reduced density matrix there. Their number is the Schmidt rank, or limit if that is
// smaller. It uses a pivoted Cholesky decomposition, which forms only the columns that it
// needs.
func factorDensityMatrix(state []float64, side uint64, limit int) (factors [][]float64) {
	rows, columns := listSubmasks(side), listSubmasks(uint64(len(state)-1)&^side)
	left := make([]float64, len(rows))
	for i := range left {
		left[i] = dotRows(state, rows[i], rows[i], columns)
	}
	for len(factors) < limit {
		largest := slices.Max(left)
		if largest < minSchmidtWeight {
			break
		}
		pivot, factor := slices.Index(left, largest), make([]float64, len(rows))
		for i := range factor {
			sum := dotRows(state, rows[i], rows[pivot], columns)
			for _, earlier := range factors {
				sum -= earlier[i] * earlier[pivot]
			}
			factor[i] = sum / math.Sqrt(largest)
			left[i] -= factor[i] * factor[i]
		}
		factors = append(factors, factor)
	}
	return factors
}

// dotRows returns the inner product of rows a and b of state. It uses pairwise summation:
// the terms are often equal, and a running sum's rounding error would exceed a small
// Schmidt weight.
func dotRows(state []float64, a, b uint64, columns []uint64) (sum float64) {
	if half := len(columns) / 2; half > 8 {
		return dotRows(state, a, b, columns[:half]) + dotRows(state, a, b, columns[half:])
	}
	for _, c := range columns {
		sum += state[a|c] * state[b|c]
	}
	return sum
}

func listSubmasks(mask uint64) []uint64 {
	all := make([]uint64, 1<<bits.OnesCount64(mask))
	for i := 1; i < len(all); i++ {
		all[i] = (all[i-1] - mask) & mask
	}
	return all
}

// computeCutRanks returns, for each i, the Schmidt rank between the lowest i+1 qubits and
// the others, up to rankLimit. For the inner cuts of a state that is too large to fit, it
// stops at 2, since only rank 1 is usable there.
func computeCutRanks(state []float64) []int {
	ranks := make([]int, countQubits(state)-1)
	for i := range ranks {
		limit := rankLimit
		if len(ranks) >= maxFitted && min(i, len(ranks)-1-i) >= maxWindow {
			limit = 2
		}
		ranks[i] = len(factorDensityMatrix(state, 2<<i-1, limit))
	}
	return ranks
}

// minBlockCount returns a lower bound on the two-qubit gates that prepare a state with the
// given ranks on a line. Each gate at most doubles the rank across it.
func minBlockCount(ranks []int) (n int) {
	for _, rank := range ranks {
		n += bits.Len(uint(rank - 1))
	}
	return n
}
