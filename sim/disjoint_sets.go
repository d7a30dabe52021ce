package sim

import "slices"

// disjointSets is a union-find forest.
type disjointSets struct{ parent, size []int32 }

func newDisjointSets(n int) *disjointSets {
	d := &disjointSets{make([]int32, n), slices.Repeat([]int32{1}, n)}
	for i := range d.parent {
		d.parent[i] = int32(i)
	}
	return d
}

func (d *disjointSets) find(x int32) int32 {
	for d.parent[x] != x {
		d.parent[x] = d.parent[d.parent[x]]
		x = d.parent[x]
	}
	return x
}

// union merges the sets that contain members, and returns the size of the merged set.
func (d *disjointSets) union(members []int32) int32 {
	root := d.find(members[0])
	for _, member := range members[1:] {
		if other := d.find(member); other != root {
			d.parent[other] = root
			d.size[root] += d.size[other]
		}
	}
	return d.size[root]
}
