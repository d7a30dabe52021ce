package layout

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"
)

func addEdge(g Graph, a, b int, weight float64) {
	if a != b && !g.Coupled(int32(a), int32(b)) {
		g[a].Arcs, g[b].Arcs = append(g[a].Arcs, Arc{int32(b), weight}), append(g[b].Arcs, Arc{int32(a), weight})
	}
}

// newBrickWall returns a wall of that many rows and columns, with a rung in every second column.
func newBrickWall(rng *rand.Rand, rows, columns int) Graph {
	g := make(Graph, rows*columns)
	for v := range g {
		g[v].Readout = rng.Float64()
		if v%columns > 0 {
			addEdge(g, v-1, v, rng.Float64())
		}
		if v >= columns && (v/columns+v%columns)%2 == 0 {
			addEdge(g, v-columns, v, rng.Float64())
		}
	}
	return g
}

func costOf(interactions, coupling Graph, qubits []int32) (cost float64) {
	for w, q := range qubits {
		if slices.Index(qubits, q) != w {
			return math.Inf(1)
		}
		cost += interactions[w].costOn(&coupling[q])
		for _, needed := range interactions[w].Arcs {
			arc, ok := coupling.findArc(q, qubits[needed.To])
			if !ok {
				return math.Inf(1)
			}
			cost += needed.Weight * arc.Weight / 2
		}
	}
	return cost
}

func TestEmbedMatchesBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 40 {
		coupling, interactions := newBrickWall(rng, 3, 4), make(Graph, 4)
		for w := range interactions {
			interactions[w].Readout = 1
			addEdge(interactions, w, rng.IntN(max(w, 1)), 1+rng.Float64())
		}
		addEdge(interactions, rng.IntN(4), rng.IntN(4), 1)
		expected := math.Inf(1)
		for code := range int32(12 * 12 * 12 * 12) {
			expected = min(expected, costOf(interactions, coupling, []int32{code % 12, code / 12 % 12, code / 144 % 12, code / 1728}))
		}
		got := math.Inf(1)
		if qubits := Embed(context.Background(), interactions, coupling, nil, 1); qubits != nil {
			got = costOf(interactions, coupling, qubits)
		}
		if got != expected && !(math.Abs(got-expected) < 1e-12) {
			t.Fatalf("cost %v, expected %v", got, expected)
		}
	}
}

func TestEmbedFindsALongChain(t *testing.T) {
	coupling, chain := newBrickWall(rand.New(rand.NewPCG(2, 2)), 12, 12), make(Graph, 135)
	for w := 1; w < len(chain); w++ {
		addEdge(chain, w-1, w, 1)
	}
	if qubits := Embed(context.Background(), chain, coupling, nil, 0.01); qubits == nil || math.IsInf(costOf(chain, coupling, qubits), 0) {
		t.Errorf("got %v", qubits)
	}
}

func randomProblem(rng *rand.Rand, wires, nodes int) *Problem {
	p := &Problem{Coupling: newBrickWall(rng, 6, 8), Interactions: make(Graph, wires), Wires: wires, ZeroStart: true, Effort: 0.3}
	for i := range int32(nodes) {
		pair := rng.Perm(wires)[:2]
		addEdge(p.Interactions, pair[0], pair[1], 1)
		p.Nodes = append(p.Nodes, Node{A: int32(pair[0]), B: int32(pair[1]), GroupA: i + 1, GroupB: i + 1, Cost: 1, Merge: rng.Int32N(4)})
	}
	return p
}

func TestPlansRunEveryNodeInOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, wires := range []int{3, 9, 20, 47, 48} {
		p := randomProblem(rng, wires, 150)
		plan, err := Route(context.Background(), p)
		if err != nil {
			t.Fatal(err)
		}
		vertexOf, latest, runs := slices.Clone(plan.Start), newFilledSlice(wires, None), 0
		for _, step := range plan.Steps {
			a, b := step.A, step.B
			if step.Kind == Run {
				node := p.Nodes[step.Node]
				if max(latest[node.A], latest[node.B]) >= step.Node {
					t.Fatalf("node %d runs late", step.Node)
				}
				a, b, latest[node.A], latest[node.B], runs = vertexOf[node.A], vertexOf[node.B], step.Node, step.Node, runs+1
			} else {
				for wire, vertex := range vertexOf {
					if vertex == a || vertex == b {
						vertexOf[wire] = a + b - vertex
					}
				}
			}
			if !p.Coupling.Coupled(plan.Qubits[a], plan.Qubits[b]) {
				t.Fatalf("%+v is on no edge", step)
			}
		}
		if runs != len(p.Nodes) {
			t.Errorf("%d of %d nodes ran", runs, len(p.Nodes))
		}
	}
}

func TestPlansDoNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	p := randomProblem(rand.New(rand.NewPCG(4, 4)), 12, 100)
	var plans [2]*Plan
	for i, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		plans[i], _ = Route(context.Background(), p)
	}
	if plans[0] == nil || !reflect.DeepEqual(plans[0], plans[1]) {
		t.Error("the plans differ")
	}
}
