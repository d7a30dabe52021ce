// Package density evolves a density matrix exactly, through gates and noise on one
// and two qubits.
//
// The state is stored as the 4^n real expectation values of its Pauli strings. Consecutive maps on a
// pair of qubits are fused into a block, one real 16×16 Pauli transfer matrix. A qubit enters the
// state at its first block and leaves at its last, so the cost depends on the number of simultaneously
// live qubits.
package density

import (
	"slices"

	"github.com/qneuron/qneuron/pauli"
)

// Network is a list of maps on qubits that start in |0⟩.
type Network struct {
	blocks        []*block
	pending       []PTM1  // by qubit: the one-qubit maps since its last block
	blocksByQubit [][]int // indices into blocks
}

type block struct {
	qubits [2]int
	PTM2
}

// initialState has |0⟩ in column 0, so a qubit's first block reads only that column.
var initialState = PTM1{0: {1}, 3: {1}}

// NewNetwork returns an empty network on qubitCount qubits.
func NewNetwork(qubitCount int) *Network {
	return &Network{pending: slices.Repeat([]PTM1{initialState}, qubitCount), blocksByQubit: make([][]int, qubitCount)}
}

// AddQubit adds a qubit in |0⟩, and returns its index.
func (n *Network) AddQubit() int {
	n.pending, n.blocksByQubit = append(n.pending, initialState), append(n.blocksByQubit, nil)
	return len(n.pending) - 1
}

// Apply1 appends a map on one qubit.
func (n *Network) Apply1(m PTM1, q int) { n.pending[q] = m.compose(&n.pending[q]) }

// Apply2 appends a map on two qubits. It does not keep m.
func (n *Network) Apply2(m *PTM2, first, second int) {
	last := n.lastBlock(first)
	if last == nil || last != n.lastBlock(second) {
		for _, q := range [2]int{first, second} {
			n.blocksByQubit[q] = append(n.blocksByQubit[q], len(n.blocks))
		}
		n.blocks = append(n.blocks, &block{[2]int{first, second}, m.compose(n.takePending(first, second))})
		return
	}
	if last.qubits[0] != first {
		m = m.swapQubits()
	}
	if identity := Diagonal(1, 1, 1, 1); n.pending[first] != identity || n.pending[second] != identity {
		last.PTM2 = n.takePending(last.qubits[0], last.qubits[1]).compose(&last.PTM2)
	}
	last.PTM2 = m.compose(&last.PTM2)
}

func (n *Network) lastBlock(q int) *block {
	if len(n.blocksByQubit[q]) == 0 {
		return nil
	}
	return n.blocks[n.blocksByQubit[q][len(n.blocksByQubit[q])-1]]
}

func (n *Network) takePending(first, second int) *PTM2 {
	m := tensorProduct(&n.pending[first], &n.pending[second])
	n.pending[first], n.pending[second] = Diagonal(1, 1, 1, 1), Diagonal(1, 1, 1, 1)
	return m
}

// A Terminal is the final operation on a qubit. The zero value is the partial trace.
type Terminal struct {
	rows PTM1 // maps the Pauli components to the results
	bits int  // log2 of the number of results
}

// Measurement returns the terminal that measures a qubit with the readout error probabilities p1Given0
// and p0Given1.
func Measurement(p1Given0, p0Given1 float64) Terminal {
	return Terminal{PTM1{Project(1-p1Given0, p0Given1)[0], Project(p1Given0, 1-p0Given1)[0]}, 1}
}

// AllPaulis returns the terminal that keeps all four Pauli components of a qubit, in two
// adjacent bits of the result's index.
func AllPaulis() Terminal { return Terminal{Diagonal(1, 1, 1, 1), 2} }

// Observable returns the terminal that makes operator a factor of the observable.
func Observable(operator pauli.Operator) (e Terminal) {
	e.rows[0][operator] = 1
	return e
}
