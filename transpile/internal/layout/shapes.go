package layout

import "github.com/qneuron/qneuron/internal/stats"

// FindConnectedSets returns count connected sets of size qubits, for a synthesis that adapts to any
// graph. Every other set is a path, in order, if one is found; the rest are compact. It returns nil if
// no component is large enough.
func FindConnectedSets(coupling Graph, size, count int, seed uint64) (sets [][]int32) {
	regions := coupling.Components()
	if len(regions) == 0 || len(regions[0]) < size {
		return nil
	}
	selector := newSubgraphSelector(&Problem{Coupling: coupling}, make([]int32, size), regions[0])
	path := FindLongPath(coupling, size)
	for i := range count {
		if i%2 == 0 && path != nil {
			sets = append(sets, path)
		} else {
			sets = append(sets, selector.findCompactSubgraph(size, stats.NewRand(seed, uint64(i))).qubits)
		}
	}
	return sets
}
