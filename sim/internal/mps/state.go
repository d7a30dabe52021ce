// Package mps simulates circuits with matrix product states.
//
// The state is a chain of one tensor per qubit, in mixed canonical form. A gate costs
// about χ³ for a bond dimension χ, whatever the number of qubits, so weakly entangled
// states are cheap at any width. By default only round-off is discarded, for which a
// rank-revealing QR decomposition suffices. Truncation uses the SVD.
package mps

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// ErrOverBudget is the error of a state that has exceeded Options.MaxCost.
var ErrOverBudget = errors.New("another method is cheaper")

// ErrCostlyGate is the error of a state that has exceeded Options.MaxGateCost.
var ErrCostlyGate = errors.New("a long-range gate crosses too many large bonds")

// Options configures a [State].
type Options struct {
	// MaxBond, if positive, truncates each bond to that dimension.
	MaxBond int
	// Cutoff is the fraction of the squared norm that one truncation may discard.
	Cutoff float64
	// MaxCost is the budget of a state and the states that it was cloned from, in estimated
	// nanoseconds. Exceeding it fails with [ErrOverBudget].
	MaxCost float64
	// MaxGateCost limits the cost of one long-range gate. Exceeding it fails with [ErrCostlyGate].
	MaxGateCost float64
	Context     context.Context
	// CheckBond, if not nil, is called for each new bond of 32 or more with the bytes that
	// the state and a gate on that bond need. An error stops the simulation.
	CheckBond func(dimension int, bytes float64) error
}

// tensor is one site of the chain. The element of left bond index l, qubit value s and
// right bond index r is data[(2l+s)·right+r]. The data is immutable, so that states share it.
type tensor struct {
	left, right int
	data        []complex128
}

// groupLeft and groupRight view t as a matrix, with the qubit's value in its rows or columns.
func (t tensor) groupLeft() matrix  { return matrix{2 * t.left, t.right, t.data} }
func (t tensor) groupRight() matrix { return matrix{t.left, 2 * t.right, t.data} }

// State is a matrix product state. After an error, which [State.Flush] returns, its
// value is undefined. Methods that read the state require that it is flushed.
type State struct {
	options *Options
	sites   []tensor
	siteOf  []int
	qubitAt []int
	isHub   []bool // by qubit: see [Layout]
	// center is the orthogonality center: the sites to its left are left-orthonormal,
	// and those to its right are right-orthonormal.
	center int

	gateQueue
	discardedWeight float64
	cost            float64
	err             error
}

// New returns the state |0…0⟩ on the qubits of layout.
func New(layout Layout, options *Options) *State {
	n := len(layout.Order)
	s := &State{
		options: options, sites: slices.Repeat([]tensor{{1, 1, []complex128{1, 0}}}, n),
		siteOf: make([]int, n), qubitAt: slices.Clone(layout.Order), isHub: layout.isHub,
	}
	for site, qubit := range s.qubitAt {
		s.siteOf[qubit] = site
	}
	return s
}

// Clone returns an independent copy of a flushed state. It shares the tensors.
func (s *State) Clone() *State {
	clone := *s
	clone.sites, clone.siteOf, clone.qubitAt = slices.Clone(s.sites), slices.Clone(s.siteOf), slices.Clone(s.qubitAt)
	clone.gateQueue = gateQueue{}
	return &clone
}

// DiscardedWeight returns the sum, over all truncations, of the discarded fraction of the
// squared norm. It estimates the infidelity of the state.
func (s *State) DiscardedWeight() float64 { return s.discardedWeight }

// Cost returns the estimated nanoseconds that s and the states that it was cloned from have taken.
func (s *State) Cost() float64 { return s.cost }

// RemainingBudget returns Options.MaxCost less [State.Cost].
func (s *State) RemainingBudget() float64 { return s.options.MaxCost - s.cost }

// charge reports whether a step of that cost may run.
func (s *State) charge(cost float64) bool {
	if s.cost += cost; s.err == nil {
		if s.err = s.options.Context.Err(); s.cost > s.options.MaxCost {
			s.err = ErrOverBudget
		}
	}
	return s.err == nil
}

// chargeDecomposition charges for forming and decomposing a rows×columns matrix.
func (s *State) chargeDecomposition(rows, columns int) bool {
	return s.charge(estimateDecomposition(rows, columns))
}

func estimateDecomposition(rows, columns int) float64 {
	const overhead = 500
	return overhead + 1.25*float64(rows)*float64(columns)*float64(min(rows, columns))
}

// decompose factors m, which it overwrites. m must contain the orthogonality center for
// the truncation, if one is requested, to be optimal.
func (s *State) decompose(m matrix, mayTruncate bool) factors {
	f := decomposeQR(m)
	if !mayTruncate {
		return f
	}
	if o := s.options; f.basis.rows > 1 && (o.Cutoff > 0 || o.MaxBond > 0 && f.basis.rows > o.MaxBond) {
		f = s.truncate(f)
	}
	if bond := f.basis.rows; bond >= 32 && s.err == nil && s.options.CheckBond != nil {
		const workingCopies = 6 // of a two-site tensor
		elementCount := workingCopies * 4 * float64(bond) * float64(bond)
		for _, t := range s.sites {
			elementCount += 3 * float64(len(t.data)) // it shares an allocation with its other factor
		}
		s.err = s.options.CheckBond(bond, 16*elementCount)
	}
	return f
}

// truncate drops the smallest singular values that the options allow, and restores the norm.
func (s *State) truncate(f factors) factors {
	// The basis stays orthonormal and the discarded weight is exact at any tolerance, which only
	// decides how close to optimal the truncation is.
	f, weights := decomposeSVD(f, 1e-2)
	total, discarded, rank := 0.0, 0.0, len(weights)
	for _, weight := range weights {
		total += weight
	}
	for rank > 1 && (s.options.MaxBond > 0 && rank > s.options.MaxBond || discarded+weights[rank-1] <= s.options.Cutoff*total) {
		rank--
		discarded += weights[rank]
	}
	s.discardedWeight += discarded / total
	f = factors{f.coefficients.takeRows(rank), f.basis.takeRows(rank)}
	scaleVector(f.coefficients.data, math.Sqrt(total/(total-discarded)))
	return f
}

// splitRight stores the right-orthonormal factor of m as the tensor of site, and returns
// the other factor. The columns of m are the site's qubit value and right bond. It overwrites m.
func (s *State) splitRight(m matrix, site int, mayTruncate bool) matrix {
	f := s.decompose(m, mayTruncate)
	s.sites[site] = tensor{f.basis.rows, m.columns / 2, f.basis.data}
	return f.coefficients.transpose()
}

// splitLeft is the mirror image of splitRight, but does not modify m.
func (s *State) splitLeft(m matrix, site int, mayTruncate bool) matrix {
	f := s.decompose(m.transpose(), mayTruncate)
	s.sites[site] = tensor{m.rows / 2, f.basis.rows, f.basis.transpose().data}
	return f.coefficients
}

// moveCenter moves the orthogonality center to site, and reports whether that succeeded.
func (s *State) moveCenter(site int, mayTruncate bool) bool {
	for s.center != site && s.chargeDecomposition(2*s.sites[s.center].left, s.sites[s.center].right) {
		if t := s.sites[s.center]; s.center < site {
			remainder, next := s.splitLeft(t.groupLeft(), s.center, mayTruncate), s.sites[s.center+1]
			s.center++
			s.sites[s.center] = tensor{remainder.rows, next.right, multiplyMatrices(remainder, next.groupRight()).data}
		} else {
			t.data = slices.Clone(t.data)
			remainder, next := s.splitRight(t.groupRight(), s.center, mayTruncate), s.sites[s.center-1]
			s.center--
			s.sites[s.center] = tensor{next.left, remainder.columns, multiplyMatrices(next.groupLeft(), remainder).data}
		}
	}
	return s.err == nil
}

// transform returns t with m applied to its qubit.
func (t tensor) transform(m *circuit.Matrix2) tensor {
	data := make([]complex128, len(t.data))
	for first := 0; first < len(data); first += 2 * t.right {
		for i := first; i < first+t.right; i++ {
			zero, one := t.data[i], t.data[i+t.right]
			data[i], data[i+t.right] = m[0][0]*zero+m[0][1]*one, m[1][0]*zero+m[1][1]*one
		}
	}
	return tensor{t.left, t.right, data}
}
