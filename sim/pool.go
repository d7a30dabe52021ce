package sim

import (
	"slices"
	"sync"

	"github.com/qneuron/qneuron/counts"
)

// A five-qubit neuron takes a few microseconds, and allocation would double that, so simulations and
// branches are pooled for their buffers.
var (
	simulationPool    = sync.Pool{New: func() any { return new(simulation) }}
	branchPool        = sync.Pool{New: func() any { return new(branch) }}
	factoredStatePool = sync.Pool{New: func() any { return new(factoredState) }}
)

// resizeAndClear returns n zero elements, reusing the storage of s if it has the capacity.
func resizeAndClear[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// release returns the simulation to its pool, and drops its references to the caller's data.
func (s *simulation) release() {
	*s = simulation{buffers: s.buffers}
	simulationPool.Put(s)
}

// newBranch returns a branch with the state st, which it takes ownership of, and no shots.
func (sb *shotBranching) newBranch(st state) *branch {
	b := branchPool.Get().(*branch)
	b.state, b.branching = st, sb
	b.clbits = resizeAndClear(b.clbits, counts.WordCount(sb.simulation.circuit.Clbits()))
	return b
}

// release returns b to its pool, along with any children that an error left pending.
func (b *branch) release() {
	for _, child := range b.pendingChildren {
		if child != nil {
			child.release()
		}
	}
	b.free()
	*b = branch{clbits: b.clbits}
	branchPool.Put(b)
}
