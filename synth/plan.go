package synth

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
)

// vector is a vector to prepare, with what is known of its structure.
type vector struct {
	length int

	signs     hsgs.Vector // empty if state is set
	quadratic bool        // the hypergraph of signs has no edge of more than two qubits
	edges     []hsgs.Edge // if quadratic

	state     []complex128 // padded to a power of two
	isComplex bool
}

func (v *vector) countQubits() int { return bits.Len(uint(v.length - 1)) }

func newVector(v hsgs.Vector) *vector {
	if v.Len() < 2 || v.Len() > MaxEntries { // planCircuit rejects it
		return &vector{length: v.Len()}
	}
	var edges []hsgs.Edge
	for e := range hsgs.Compile(v).Edges() {
		if e.Size() > 2 {
			return &vector{length: v.Len(), signs: v}
		}
		edges = append(edges, e)
	}
	return &vector{length: v.Len(), signs: v, quadratic: true, edges: edges}
}

// isGraph reports whether Hadamards, Z and CZ alone prepare v.
func (v *vector) isGraph() bool { return v.quadratic && v.length == 1<<v.countQubits() }

func (v *vector) isProduct() bool {
	return v.isGraph() && !slices.ContainsFunc(v.edges, func(e hsgs.Edge) bool { return e.Size() == 2 })
}

// amplitudes returns the state of v, which must be real.
func (v *vector) amplitudes() []float64 {
	state, size := make([]float64, 1<<v.countQubits()), 1/math.Sqrt(float64(v.length))
	for j := range v.length {
		if v.state != nil {
			state[j] = real(v.state[j])
		} else {
			state[j] = size * float64(v.signs.At(j))
		}
	}
	return state
}

// preparation takes qubits from |0…0⟩ to the state of a vector.
type preparation struct {
	sequence
	method Method
}

// A plan is one candidate layout of the whole circuit in a region.
type plan struct {
	layout       []int // the region's qubit for each logical qubit
	preparations []preparation
	and          *partialAND // nil if the circuit has no AND
	gateCount    int
	depth        int32 // after the barrier
}

// A planner searches for a circuit that prepares the first of its vectors and, if there is
// a second, measures the overlap with it.
type planner struct {
	*region
	Options
	vectors []*vector
	qubits  int
	withAnd bool
	best    *plan
}

// findBestPlan tries each applicable layout and returns the plan with the fewest two-qubit
// gates.
func (p *planner) findBestPlan(ctx context.Context) (*plan, error) {
	requiredQubits := p.qubits
	if p.withAnd && p.qubits > 1 {
		requiredQubits++
	}
	if len(p.graphQubits) < requiredQubits {
		return nil, fmt.Errorf("%d entries need %d connected qubits, and there are only %d", p.vectors[0].length, requiredQubits, len(p.graphQubits))
	}
	fitted := false
	if !p.ClosedForm {
		p.tryGraphEmbedding()
		var err error
		if fitted, err = p.tryLine(ctx); err != nil {
			return nil, err
		}
	}
	if !fitted {
		p.tryLayout(p.findStarLayout(), nil)
	}
	return p.best, ctx.Err()
}

// tryLayout builds the plan for layout and keeps it if it is the best so far. It replaces
// an element of fits by an exact preparation that has at most as many gates.
func (p *planner) tryLayout(layout []int, fits []sequence) {
	next := &plan{layout: layout}
	var times qubitDepths
	for k, v := range p.vectors {
		var fitted sequence
		if fits != nil {
			fitted = fits[k]
		}
		chosen := p.choosePreparation(v, layout, fitted)
		next.preparations, next.gateCount = append(next.preparations, chosen), next.gateCount+chosen.countTwoQubitGates()
	}
	if p.withAnd {
		times.addSequence(next.preparations[1].inverse())
		next.and = p.searchAND(setOf(layout...), times)
		next.gateCount, next.depth = next.gateCount+next.and.gateCount, next.and.depths.maxDepth()
	}
	if p.best == nil || cmp.Or(cmp.Compare(next.gateCount, p.best.gateCount), cmp.Compare(next.depth, p.best.depth)) < 0 {
		p.best = next
	}
}

// choosePreparation returns the fitted gates, which may be nil, or an exact preparation that is as short.
func (p *planner) choosePreparation(v *vector, layout []int, fitted sequence) preparation {
	// Skip building the closed form where it cannot be shorter.
	if fitted == nil || v.quadratic || fitted.countTwoQubitGates() > v.length/8 {
		if exact := p.prepareExactly(v, layout, p.ClosedForm); fitted == nil || exact.countTwoQubitGates() <= fitted.countTwoQubitGates() {
			return exact
		}
	}
	return preparation{fitted, Fitted}
}

// tryGraphEmbedding tries a layout in which each edge of the graph states is a coupled
// pair.
func (p *planner) tryGraphEmbedding() {
	pattern := make([]uint64, p.qubits)
	for _, v := range p.vectors {
		if !v.isGraph() {
			return
		}
		for _, e := range v.edges {
			for q := range e.Qubits() {
				pattern[q] |= uint64(e) &^ (1 << q)
			}
		}
	}
	if layout := p.findLayout(pattern); layout != nil {
		p.tryLayout(layout, nil)
	}
	// Two qubits that never interact can have the ancilla of their AND between them.
	if p.withAnd && p.qubits == 2 && pattern[0] == 0 {
		for _, around := range p.neighbors {
			if bits.OnesCount64(around) >= 2 {
				p.tryLayout(slices.Collect(qubitsIn(around))[:2], nil)
				return
			}
		}
	}
}

// tryLine fits the vectors along a path, and reports whether every fit succeeded.
func (p *planner) tryLine(ctx context.Context) (bool, error) {
	pattern := make([]uint64, p.qubits)
	for _, e := range lineEdges(p.qubits) {
		pattern[e.a] |= 1 << e.b
		pattern[e.b] |= 1 << e.a
	}
	path := p.findLayout(pattern)
	if path == nil {
		return false, nil
	}
	if !slices.ContainsFunc(p.vectors, func(v *vector) bool { return !v.isProduct() }) {
		p.tryLayout(path, nil)
		return true, nil
	}
	edges := p.edgesAmong(path)
	order, found, err := p.fitVectors(ctx, edges)
	if err != nil || !slices.ContainsFunc(found, func(s sequence) bool { return s != nil }) {
		return false, err
	}
	p.tryFits(path, order, found)
	if p.withAnd && len(edges) < p.qubits { // the AND starts earlier at one end
		p.tryFits(reverseCopy(path), order, found)
	}
	return !slices.ContainsFunc(found, func(s sequence) bool { return s == nil }), nil
}

// tryFits tries the layout that places order along path. found has a fit for each vector
// that is not a product state.
func (p *planner) tryFits(path, order []int, found []sequence) {
	layout, fits := make([]int, p.qubits), make([]sequence, len(p.vectors))
	for position, q := range order {
		layout[q] = path[position]
	}
	for k, v := range p.vectors {
		if !v.isProduct() {
			fits[k], found = found[0].remapQubits(path), found[1:]
		}
	}
	p.tryLayout(layout, fits)
}

// maxShapes is the number of distinct layout signatures for which the AND is searched.
const maxShapes = 12

// findLayout returns the embedding of pattern with the shortest AND, breaking ties by the
// number of coupled pairs. It returns nil if it finds no embedding.
func (p *planner) findLayout(pattern []uint64) (best []int) {
	found := p.sampleEmbeddings(pattern, stats.NewRand(0, 0))
	freeNeighborScore := func(layout []int) (n int) {
		for _, q := range layout {
			n += min(1, bits.OnesCount64(p.neighbors[q]&^setOf(layout...)))
		}
		return n
	}
	slices.SortStableFunc(found, func(a, b []int) int {
		return cmp.Or(cmp.Compare(freeNeighborScore(b), freeNeighborScore(a)), cmp.Compare(setOf(a...), setOf(b...)))
	})
	minimum, shapes := []int{math.MaxInt}, map[string]bool{}
	for _, layout := range found {
		shape := p.layoutSignature(layout)
		if shapes[shape] || len(shapes) == maxShapes {
			continue
		}
		shapes[shape] = true
		and := new(partialAND)
		if p.withAnd {
			and = p.searchAND(setOf(layout...), qubitDepths{})
		}
		if cost := []int{and.gateCount, int(and.depths.maxDepth()), -len(p.edgesAmong(layout))}; slices.Compare(cost, minimum) < 0 {
			best, minimum = layout, cost
		}
	}
	return best
}

// layoutSignature identifies layout by each qubit's number of free neighbors, and the
// number that it shares with the qubit two positions earlier.
func (r *region) layoutSignature(layout []int) string {
	free := r.allQubits() &^ setOf(layout...)
	var shape []byte
	for i, q := range layout {
		around := r.neighbors[q] & free
		shared := around & r.neighbors[layout[max(i-2, 0)]]
		shape = append(shape, byte(bits.OnesCount64(around)), byte(bits.OnesCount64(shared)))
	}
	return string(shape)
}

// findStarLayout returns the layout in which the closed form is shortest: the qubits
// nearest to a qubit of high degree.
func (p *planner) findStarLayout() []int {
	best := p.buildBFSTree(0, p.allQubits())
	for q := range p.graphQubits {
		if t := p.buildBFSTree(q, p.allQubits()); t.estimateMultiplexerCost(p.qubits) < best.estimateMultiplexerCost(p.qubits) {
			best = t
		}
	}
	return best.order[:p.qubits]
}
