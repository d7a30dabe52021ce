package network

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"
)

// newRandomGraph returns a random tree, with up to extraEdgeCount more edges.
func newRandomGraph(rng *rand.Rand, n, extraEdgeCount int) *Graph {
	edges := map[[2]int32]bool{}
	for v := int32(1); v < int32(n); v++ {
		edges[[2]int32{v, rng.Int32N(v)}] = true
	}
	for range extraEdgeCount {
		edges[[2]int32{rng.Int32N(int32(n)), rng.Int32N(int32(n))}] = true
	}
	return NewGraph(n, func(a, b int32) bool { return edges[[2]int32{a, b}] || edges[[2]int32{b, a}] })
}

// The reference is a breadth-first search over supports, in which a gate toggles a neighbor of the support.
func TestMeasureSupportIsTheDistanceToOneQubit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][2]int{{3, 0}, {4, 100}, {9, 0}, {10, 4}, {13, 0}, {13, 6}} {
		g := newRandomGraph(rng, size[0], size[1])
		distance := map[uint64]int{}
		var queue []uint64
		for v := range size[0] {
			distance[1<<v], queue = 0, append(queue, 1<<v)
		}
		for i := 0; i < len(queue); i++ {
			support := queue[i]
			gateCount, improving := g.measureSupport(support)
			if gateCount != distance[support] {
				t.Fatalf("graph %v: support %b takes %d gates, expected %d", size, support, gateCount, distance[support])
			}
			for v, adjacent := range g.adjacency {
				if adjacent&support == 0 {
					continue
				}
				next := support ^ 1<<v
				if _, ok := distance[next]; !ok {
					distance[next], queue = gateCount+1, append(queue, next)
				}
				if expected := distance[next] < gateCount; improving>>v&1 == 1 != expected {
					t.Fatalf("graph %v: toggling vertex %d of support %b improves it: expected %v", size, v, support, expected)
				}
			}
		}
	}
}

func TestSumGainsMatchesRescoring(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	s := newSearch(newRandomGraph(rng, 8, 3), NewRegion(8, 0), newBeamParams(1, 0))
	for range 50 {
		p := maskPair{rng.Uint64N(256) | 1<<rng.IntN(8), rng.Uint64N(256) & rng.Uint64()}
		clear(s.gains)
		value := s.addRow(&row{maskPair: p}, scoreUnit)
		for i, edge := range s.edges {
			for form, gain := range sumGains(&s.gains[i]) {
				after := p
				after.applyEntangler(entangler{edge, getAxes(form)}.getMasks())
				if gateCount, _ := s.measureSupport(after.x | after.z); gain != s.proximity[gateCount]-value {
					t.Fatalf("form %d on edge %v changes the score of %b by %d, expected %d", form, edge, p, gain, s.proximity[gateCount]-value)
				}
			}
		}
	}
}

func TestRotationsMergeOnlyAcrossCommutingOnes(t *testing.T) {
	for _, test := range []struct {
		name     string
		between  Axis
		angle    float64
		expected int
	}{
		{"commuting", Z, 0.3, 2},
		{"sum is Clifford", Z, math.Pi / 4, 1},
		{"anticommuting", X, 0.3, 3},
	} {
		r := NewRegion(2, 1e-12)
		r.AddRotation(test.angle, [2]int32{0, 1}, [2]Axis{Z, Z})
		r.AddRotation(0.5, [2]int32{0}, [2]Axis{test.between})
		r.AddRotation(test.angle, [2]int32{1, 0}, [2]Axis{Z, Z})
		if count := r.CountRotations(); count != test.expected {
			t.Errorf("%s: %d rotations, expected %d", test.name, count, test.expected)
		}
	}
}

func TestSynthesizeRespectsGraphLimitAndCancellation(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	r, g := NewRegion(7, 1e-12), newRandomGraph(rng, 7, 1)
	for i := range 200 {
		qubits := rng.Perm(7)
		r.AddRotation(math.Pi/2+float64(i%10/9), [2]int32{int32(qubits[0]), int32(qubits[1])}, getAxes(rng.IntN(entanglerFormCount)))
	}
	p := &Problem{Regions: []*Region{r}, Graphs: []*Graph{g}, GateLimit: 1000, Effort: 1}
	found, err := Synthesize(t.Context(), p)
	if err != nil || found == nil {
		t.Fatalf("Synthesize returned %v, %v", found, err)
	}
	for _, gate := range found.Gates[0] {
		if gate.Axes[1] != I && g.adjacency[gate.Vertices[0]]>>gate.Vertices[1]&1 == 0 {
			t.Fatalf("gate %v is not on an edge", gate)
		}
	}
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Synthesize(canceled, p); !errors.Is(err, context.Canceled) {
		t.Errorf("the error after cancellation is %v", err)
	}
	p.GateLimit = found.GateCount / 4
	if found, err := Synthesize(t.Context(), p); found != nil || err != nil {
		t.Errorf("with GateLimit %d, Synthesize returned %v, %v", p.GateLimit, found, err)
	}
}
