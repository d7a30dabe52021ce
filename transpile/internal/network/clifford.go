package network

import (
	"cmp"
	"context"
	"slices"
)

// elimination is a partial synthesis of a Clifford. Each step reduces the images of X and Z of one
// qubit to one vertex, and removes that vertex from the graph.
type elimination struct {
	cells      []cell // by vertex, and then by pair of Pauli strings
	pairCount  int    // the pairs that remain, which come first
	removed    vertexSet
	qubitCount int
	root       int32 // the last vertex removed
	weight     int   // the sum of cellWeights over the remaining pairs
	schedule   schedule
	gateCount  int
	gates      []entangler // of the last step
	previous   *elimination
}

// cellWeights gives twice the gates that a cell needs on a complete graph.
var cellWeights = func() (weights [256]int8) {
	byClass := [classCount]int8{0, 2, 2, 2, 3}
	for cells := range weights {
		weights[cells] = byClass[classOf[cells&15]] + byClass[classOf[cells>>4]]
	}
	return weights
}()

// eliminateClifford returns entanglers on g that turn current into target, up to one-qubit gates and
// a permutation. It is a beam search over the order of elimination, and returns errOverBudget if it
// exceeds gateLimit.
func eliminateClifford(ctx context.Context, g *Graph, current, target frame, start schedule, width, gateLimit int) ([]entangler, error) {
	const stepsPerState = 4 // applied, of those with the best estimates
	n := len(current)
	first := &elimination{cells: make([]cell, n*n), pairCount: n, qubitCount: n, schedule: slices.Clone(start)}
	for v := range int32(n) {
		for pair := range target {
			c := cell(current.getAxis(v, &target[pair][0].pauliBits) | current.getAxis(v, &target[pair][1].pauliBits)<<2)
			first.cells[int(v)*n+pair], first.weight = c, first.weight+int(cellWeights[c])
		}
	}
	beam, list := []*elimination{first}, stepList{steps: make([]eliminationStep, 0, stepsPerState*width), sweeps: map[sweepKey][]chain{}}
	var children, pool []*elimination
	for range n - 1 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if beam[0].gateCount > gateLimit {
			return nil, errOverBudget
		}
		list.steps, children = list.steps[:0], children[:0]
		clear(list.sweeps)
		for _, e := range beam {
			list.addSteps(g, e)
		}
		for i := range list.steps {
			if len(pool) == 0 {
				pool = append(pool, new(elimination))
			}
			children, pool = append(children, pool[len(pool)-1]), pool[:len(pool)-1]
			list.steps[i].applyInto(children[i])
		}
		for _, e := range beam { // only its gates are still needed
			pool, e.cells = append(pool, &elimination{cells: e.cells, schedule: e.schedule}), nil
		}
		slices.SortStableFunc(children, func(a, b *elimination) int { return cmp.Compare(a.computeCost(), b.computeCost()) })
		beam = beam[:0]
		for i, e := range children {
			if len(beam) < width && (i == 0 || e.weight != children[i-1].weight || e.computeCost() != children[i-1].computeCost()) {
				beam = append(beam, e)
			} else {
				pool = append(pool, e)
			}
		}
	}
	var steps [][]entangler
	for e := beam[0]; e != nil; e = e.previous {
		steps = append(steps, e.gates)
	}
	slices.Reverse(steps)
	return slices.Concat(steps...), nil
}

func (e *elimination) computeCost() float64 {
	const gatesPerWeight = 0.1
	return float64(e.gateCount+e.schedule.getDepth()) + gatesPerWeight*float64(e.weight)
}

// eliminationStep is a candidate step: the reduction of one pair to root.
type eliminationStep struct {
	from     *elimination
	chains   []chain // nil on a complete graph, where any root will do
	root     int32
	pair     int
	estimate float64
}

// stepList collects the steps with the best estimates, up to the capacity of steps.
type stepList struct {
	steps  []eliminationStep
	sweeps map[sweepKey][]chain // the states of a beam often have the same vertices left
}

type sweepKey struct {
	root    int32
	removed vertexSet
}

func (l *stepList) insertStep(step eliminationStep) {
	i := len(l.steps)
	for i > 0 && l.steps[i-1].estimate > step.estimate {
		i--
	}
	if i < cap(l.steps) {
		l.steps = slices.Insert(l.steps[:min(len(l.steps), cap(l.steps)-1)], i, step)
	}
}

// addSteps offers a step of e for each pair and each of a few roots. The roots are those nearest the
// previous one, because sweeps in one direction overlap in time.
func (l *stepList) addSteps(g *Graph, e *elimination) {
	const maxRoots = 3
	n, rootCount, cost := e.qubitCount, 0, e.computeCost()
	if g.isComplete {
		for pair := range e.pairCount {
			weight := 0
			for v := range n {
				weight += int(cellWeights[e.cells[v*n+pair]])
			}
			l.insertStep(eliminationStep{from: e, pair: pair, estimate: cost + float64(weight)/2})
		}
		return
	}
	var classes [MaxQubits]uint8
	var parent, order [MaxQubits]int32
	for _, root := range g.traverse(e.root, vertexSet{}, parent[:], order[:0]) {
		if e.removed.contains(root) || rootCount == maxRoots {
			continue
		}
		chains, ok := l.sweeps[sweepKey{root, e.removed}]
		if !ok {
			chains = g.planSweep(root, e.removed, e.pairCount)
			l.sweeps[sweepKey{root, e.removed}] = chains
		}
		if chains == nil {
			continue
		}
		rootCount++
		for pair := range e.pairCount {
			for v := range n {
				classes[v] = classOf[e.cells[v*n+pair]]
			}
			estimate := cost + float64(estimateSweep(chains, classes[:]))
			l.insertStep(eliminationStep{e, chains, root, pair, estimate})
		}
	}
}

// applyInto sets e to the state after the step, and reuses its buffers.
func (s *eliminationStep) applyInto(e *elimination) {
	cells, depths, gates := append(e.cells[:0], s.from.cells...), append(e.schedule[:0], s.from.schedule...), e.gates[:0]
	*e = *s.from
	e.cells, e.schedule, e.gates, e.previous, e.root = cells, depths, gates, s.from, s.root
	if s.chains == nil {
		e.root = e.reduceOnCompleteGraph(s.pair)
	}
	e.removed.add(e.root)
	for i := range s.chains {
		for c := &s.chains[i]; e.getCells(c.vertices[0])[s.pair] != 0; {
			e.advanceChain(c, s.pair)
		}
	}
	for v := range int32(e.qubitCount) {
		cells := e.getCells(v)
		cells[s.pair] = cells[len(cells)-1]
	}
	e.pairCount--
}

func (e *elimination) getCells(vertex int32) []cell {
	return e.cells[int(vertex)*e.qubitCount:][:e.pairCount]
}

// gateChoice is the best of the gates considered for one position in a step.
type gateChoice struct {
	entangler
	form, weightChange, cost int
}

// considerGate updates best with a gate, whose cost is its bias plus its change of e.weight.
func (e *elimination) considerGate(best *gateChoice, qubits [2]int32, form, bias int) {
	a, b, after, change := e.getCells(qubits[0]), e.getCells(qubits[1]), &cellsAfter[form], 0
	for i := range a {
		cells := a[i] | b[i]<<4
		change += int(cellWeights[after[cells]] - cellWeights[cells])
	}
	if best.axes[0] == I || bias+change < best.cost {
		*best = gateChoice{entangler{qubits, getAxes(form)}, form, change, bias + change}
	}
}

func (e *elimination) applyGate(gate *gateChoice) {
	a, b := e.getCells(gate.qubits[0]), e.getCells(gate.qubits[1])
	for i := range a {
		cells := cellsAfter[gate.form][a[i]|b[i]<<4]
		a[i], b[i] = cells&15, cells>>4
	}
	e.schedule.addGate(gate.qubits)
	e.gates, e.gateCount, e.weight = append(e.gates, gate.entangler), e.gateCount+1, e.weight+gate.weightChange
}

// advanceChain applies one gate of an optimal sweep of pair. Among those gates it prefers an early
// one that lowers the weight of the other pairs.
func (e *elimination) advanceChain(c *chain, pair int) {
	const weightPerLayer, weightPerPosition = 10, 2
	state := 0
	for k, v := range c.vertices[:c.length] {
		state += int(classOf[e.getCells(v)[pair]]) * classPowers[k]
	}
	var best gateChoice
	for k := range c.length - 1 {
		qubits := [2]int32(c.vertices[k:])
		cells := e.getCells(qubits[0])[pair] | e.getCells(qubits[1])[pair]<<4
		for form := range entanglerFormCount {
			next := state + (classifyCells(cellsAfter[form][cells])-classifyCells(cells))*classPowers[k]
			if c.policy[next].distance < c.policy[state].distance {
				e.considerGate(&best, qubits, form, weightPerLayer*int(e.schedule.getFinish(qubits))-weightPerPosition*k)
			}
		}
	}
	e.applyGate(&best)
}

// reduceOnCompleteGraph reduces pair to one vertex, and returns it. Every gate lowers the weight of
// pair by 2, so their number is minimal, and joins vertices that are free early.
func (e *elimination) reduceOnCompleteGraph(pair int) int32 {
	const weightPerLayer, maxChoices = 4, 8
	for support := newIdentityLayout(e.qubitCount); ; {
		support = slices.DeleteFunc(support, func(v int32) bool { return e.getCells(v)[pair] == 0 })
		if len(support) == 1 {
			return support[0]
		}
		slices.SortStableFunc(support, func(a, b int32) int { return cmp.Compare(e.schedule[a], e.schedule[b]) })
		var best gateChoice
		for i, choiceCount := 1, 0; i < len(support) && choiceCount < maxChoices; i++ {
			for _, earlier := range support[:i] {
				qubits := [2]int32{earlier, support[i]}
				cells := e.getCells(earlier)[pair] | e.getCells(support[i])[pair]<<4
				for form := range entanglerFormCount {
					if cellWeights[cellsAfter[form][cells]] < cellWeights[cells] {
						e.considerGate(&best, qubits, form, weightPerLayer*int(e.schedule.getFinish(qubits)))
						choiceCount++
					}
				}
			}
		}
		e.applyGate(&best)
	}
}
