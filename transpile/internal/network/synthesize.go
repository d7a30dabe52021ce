package network

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
)

// The work of a wide search, and the most that a narrow one may take, at an effort of 1. A unit is one
// edge scored for one state, and takes about 100 ns.
const maxWork, maxNarrowWork = 3e6, 2e7

func (g *Graph) estimateWork(gateCount int) float64 {
	return float64(gateCount) * float64(max(len(g.edges), len(g.neighbors)))
}

// Gate is a gate of a network. If Axes[1] is I, it rotates Vertices[0] about Axes[0] by Angle.
// Otherwise it is a CZ in the basis of the two axes.
type Gate struct {
	Vertices [2]int32
	Axes     [2]Axis
	Angle    float64
	Symbol   int32 // if not 0, Angle is the factor ±1 of the unknown given to [Region.AddSymbolicRZ]
}

// Problem is a sequence of regions on the same qubits, and the graphs on which they may run.
type Problem struct {
	Regions []*Region
	Graphs  []*Graph
	// Pinned requires each qubit to start on the vertex with its index.
	Pinned bool
	// GateLimit is the two-qubit gate count above which a network is of no use.
	GateLimit int
	Seed      uint64
	// Effort scales the work, which is counted and not timed.
	Effort float64
}

// Network implements the regions of a [Problem] on one of its graphs.
type Network struct {
	Graph int      // an index into Problem.Graphs
	Gates [][]Gate // by region
	// Layouts gives the vertex of each qubit before each region, and after the last.
	Layouts [][]int32
	// GateCount and Depth count two-qubit gates.
	GateCount, Depth int
}

// Cost ranks circuits by their two-qubit gate count and, with half the weight, their two-qubit depth.
func Cost(gateCount, depth int) float64 { return float64(gateCount) * math.Sqrt(float64(depth)) }

func compareNetworks(a, b *Network) int {
	return cmp.Compare(Cost(a.GateCount, a.Depth), Cost(b.GateCount, b.Depth))
}

// Synthesize returns the best network that it finds, or nil if none is within p.GateLimit. It runs a
// narrow beam search on every graph, and then wide ones from the best graph and layout.
func Synthesize(ctx context.Context, p *Problem) (*Network, error) {
	for _, r := range p.Regions {
		if r.CountRotations() > 0 && len(r.clifford) > MaxRotationQubits {
			return nil, nil
		}
	}
	if len(p.Graphs) == 0 || p.Graphs[0].estimateWork(p.GateLimit) > maxNarrowWork*p.Effort {
		return nil, nil
	}
	networks := make([]*Network, len(p.Graphs))
	err := parallel.For(ctx, len(networks), func(i int) (err error) {
		networks[i], err = p.buildNetwork(ctx, i, p.chooseLayout(p.Graphs[i], stats.NewRand(p.Seed, uint64(i))), newBeamParams(1, i/2), p.GateLimit+p.GateLimit/4)
		return err
	})
	if networks = slices.DeleteFunc(networks, isNil); err != nil || len(networks) == 0 {
		return nil, err
	}
	slices.SortStableFunc(networks, compareNetworks)
	refined := make([]*Network, min(len(networks), int(math.Ceil(2*math.Sqrt(p.Effort)))))
	err = parallel.For(ctx, len(refined), func(i int) (err error) {
		refined[i], err = p.buildNetwork(ctx, networks[i].Graph, networks[i].Layouts[0], newBeamParams(p.chooseWidth(networks[i]), i), p.GateLimit)
		return err
	})
	networks = slices.DeleteFunc(append(networks, refined...), func(n *Network) bool { return n == nil || n.GateCount > p.GateLimit })
	if err != nil || len(networks) == 0 {
		return nil, err
	}
	return slices.MinFunc(networks, compareNetworks), nil
}

func isNil(n *Network) bool { return n == nil }

// chooseWidth returns the beam width for the refinement of a network.
func (p *Problem) chooseWidth(n *Network) int {
	const widthPerEffort, maxWidth = 10, 256
	return int(max(min(math.Sqrt(p.Effort)*min(widthPerEffort, maxWork/p.Graphs[n.Graph].estimateWork(n.GateCount+1)), maxWidth), 1))
}

// chooseLayout returns an initial layout on g, by annealing the cost of the first Pauli strings.
func (p *Problem) chooseLayout(g *Graph, rng *rand.Rand) []int32 {
	const movesPerQubit, sampleSize, halfWeightIndex, startTemperature = 40, 48, 12, 0.3
	r := p.Regions[0]
	n := len(r.clifford)
	layout := newIdentityLayout(n)
	if p.Pinned || g.isComplete || n > MaxRotationQubits {
		return layout
	}
	var supports []uint64
	addSupport := func(p *pauli) {
		if mask := toMaskPair(p); !mask.isSingleQubit() && len(supports) < sampleSize {
			supports = append(supports, mask.x|mask.z)
		}
	}
	for i := range r.rotations {
		addSupport(&r.rotations[i].pauli)
	}
	for q := range r.clifford {
		addSupport(&r.clifford[q][0])
		addSupport(&r.clifford[q][1])
	}
	// swapVertices exchanges two vertices in the supports, and returns the weighted change of cost.
	swapVertices := func(a, b int32) (change float64) {
		for i, support := range supports {
			if (support>>a^support>>b)&1 != 0 {
				supports[i] ^= 1<<a | 1<<b
				before, _ := g.measureSupport(support)
				after, _ := g.measureSupport(supports[i])
				change += float64(after-before) / (1 + float64(i)/halfWeightIndex)
			}
		}
		return change
	}
	moveCount := movesPerQubit * n
	for move := range moveCount {
		i, j := rng.IntN(n), rng.IntN(n)
		if temperature := startTemperature * (1 - float64(move)/float64(moveCount)); swapVertices(layout[i], layout[j]) < temperature*rng.ExpFloat64() {
			layout[i], layout[j] = layout[j], layout[i]
		} else {
			swapVertices(layout[i], layout[j])
		}
	}
	return layout
}

// buildNetwork synthesizes every region with the same params. It returns nil if gateLimit is exceeded.
func (p *Problem) buildNetwork(ctx context.Context, graph int, layout []int32, params beamParams, gateLimit int) (*Network, error) {
	b := builder{Network: &Network{Graph: graph, Layouts: [][]int32{layout}}, schedule: make(schedule, len(layout))}
	for i, r := range p.Regions {
		b.frame, b.gates = newFrame(b.Layouts[i]), nil
		err := b.addRegion(ctx, p.Graphs[graph], r, params, gateLimit)
		if errors.Is(err, errOverBudget) || b.GateCount > gateLimit {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		b.Gates = append(b.Gates, b.gates)
	}
	b.Depth = b.schedule.getDepth()
	return b.Network, nil
}

// builder turns entanglers into a network. It tracks the signs, which the searches ignore.
type builder struct {
	*Network
	schedule schedule
	frame    frame  // of the current region
	gates    []Gate // of the current region
}

func (b *builder) addRegion(ctx context.Context, g *Graph, r *Region, params beamParams, gateLimit int) error {
	if len(r.rotations) > 0 {
		entanglers, err := newSearch(g, r, params).findEntanglers(ctx, newWindow(b.frame, b.schedule, params.getWindowSize(r)), gateLimit-b.GateCount)
		if err != nil {
			return err
		}
		w := newWindow(b.frame, b.schedule, params.getWindowSize(r))
		emit := func(ready *row) { b.addRotation(ready.maskPair, &r.rotations[ready.index]) }
		w.runReady(r.rotations, emit)
		for _, e := range entanglers {
			b.addEntangler(e)
			w.applyEntangler(e)
			w.runReady(r.rotations, emit)
		}
	}
	entanglers, err := eliminateClifford(ctx, g, b.frame, r.clifford, b.schedule, params.width, gateLimit-b.GateCount)
	if err != nil {
		return err
	}
	for _, e := range entanglers {
		b.addEntangler(e)
	}
	layout := make([]int32, len(r.clifford))
	for q := range layout {
		for b.frame.getAxis(layout[q], &r.clifford[q][0].pauliBits) == I {
			layout[q]++
		}
		b.alignVertex(layout[q], &r.clifford[q])
	}
	b.Layouts = append(b.Layouts, layout)
	return nil
}

func (b *builder) addEntangler(e entangler) {
	b.frame.applyEntangler(e)
	b.schedule.addGate(e.qubits)
	b.gates, b.GateCount = append(b.gates, Gate{Vertices: e.qubits, Axes: e.axes}), b.GateCount+1
}

// addRotation adds r, which the entanglers so far have reduced to the one-qubit operator reduced.
func (b *builder) addRotation(reduced maskPair, r *rotation) {
	vertex := int32(0)
	for reduced.getAxis(vertex) == I {
		vertex++
	}
	axis := reduced.getAxis(vertex)
	b.gates = append(b.gates, Gate{[2]int32{vertex}, [2]Axis{axis}, r.getAngleAbout(new(b.frame.getImage(vertex, axis))), r.symbol})
}

// alignVertex adds the one-qubit Clifford after which the images of X and Z on vertex equal target.
func (b *builder) alignVertex(vertex int32, target *[2]pauli) {
	rotate := func(axis Axis, quarterTurns int) {
		b.frame.rotate(vertex, new(b.frame.getImage(vertex, axis)), quarterTurns)
		b.gates = append(b.gates, Gate{[2]int32{vertex}, [2]Axis{axis}, float64(quarterTurns) * math.Pi / 2, 0})
	}
	for k, expected := range [...]Axis{X, Z} {
		if actual := b.frame.getAxis(vertex, &target[k].pauliBits); actual != expected {
			rotate(actual^expected, 1)
		}
		if b.frame[vertex][k].phase != target[k].phase {
			rotate(expected^Y, 2)
		}
	}
}
