package transpile

import (
	"fmt"
	"math"
	"slices"

	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/transpile/internal/layout"
)

// newCouplingGraph returns the operational part of d, weighted by its errors. If rzz is true, it
// keeps only the edges that support that gate.
func newCouplingGraph(d *device.Device, rzz bool) layout.Graph {
	cost := func(q device.InstructionProperties, _ bool) float64 { return -math.Log1p(-q.Error) }
	coupling := make(layout.Graph, d.NumQubits())
	for q := range coupling {
		v := &coupling[q]
		if v.Unused = !d.Operational(q); v.Unused || d.AllToAll() {
			continue
		}
		v.Pulse, v.Readout = cost(d.Properties(device.SX, q)), cost(d.Properties(device.Measure, q))
		v.Idle = d.Qubit(q).IdleErrorRate()
		v.Arcs = make([]layout.Arc, 0, len(d.Neighbours(q)))
		for _, other := range d.Neighbours(q) {
			if !rzz || supportsGate(d, device.RZZ, q, other) || supportsGate(d, device.RZZ, other, q) {
				edge, ok := d.BestEdge(q, other)
				v.Arcs = append(v.Arcs, layout.Arc{To: wire(other), Weight: cost(edge.InstructionProperties, ok)})
			}
		}
	}
	return coupling
}

func supportsGate(d *device.Device, g device.Gate, qubits ...int) bool {
	properties, ok := d.Properties(g, qubits...)
	return ok && !properties.Faulty()
}

// countLargestComponent returns the size of the device's largest connected component.
func (j *compilation) countLargestComponent() int {
	if j.device.AllToAll() {
		return len(j.coupling)
	}
	if regions := j.coupling.Components(); len(regions) > 0 {
		return len(regions[0])
	}
	return 1
}

// pulsesPerGate is the mean number of sx and x gates in a one-qubit unitary.
const pulsesPerGate = 1.5

// buildInteractionGraph returns how often the program uses each wire and each pair of wires.
func (p *program) buildInteractionGraph() layout.Graph {
	interactions := newFilledSlice(p.wireCount, layout.Vertex{Unused: true})
	arcs := map[[2]wire]int{} // the index of each arc in its wire's list
	for i := range p.gates {
		g := &p.gates[i]
		if g.opcode == opBarrier || g.opcode.isControlFlow() {
			continue
		}
		for k, w := range p.getWires(g) {
			v := &interactions[w]
			switch v.Unused = false; {
			case g.opcode == opUnitary1Q:
				v.Pulse += pulsesPerGate
			case g.opcode == opMeasure:
				v.Readout++
			case g.isEntangler():
				pair := [2]wire{w, g.pair[1-k]}
				at, ok := arcs[pair]
				if !ok {
					at, arcs[pair], v.Arcs = len(v.Arcs), len(v.Arcs), append(v.Arcs, layout.Arc{To: pair[1]})
				}
				cost := float64(p.countNativeGates(g))
				v.Arcs[at].Weight += cost
				v.Pulse += pulsesPerGate * (cost - 1)
			}
		}
	}
	if p.device.Calibrated() {
		p.addIdleTimes(interactions)
	}
	return interactions
}

// addIdleTimes sets the time that each wire is idle between its first and its last gate, in an
// ALAP schedule with the device's typical durations.
func (p *program) addIdleTimes(interactions layout.Graph) {
	oneQubit, twoQubit, readout := p.device.TypicalDurations()
	// Times count back from the end of the circuit.
	times, isLive := make([]float64, p.wireCount), make([]bool, p.wireCount)
	for i := len(p.gates) - 1; i >= 0; i-- {
		g, end, duration := &p.gates[i], 0.0, 0.0
		for _, w := range p.getWires(g) {
			end = max(end, times[w])
		}
		switch {
		case g.opcode == opUnitary1Q:
			duration = pulsesPerGate * oneQubit
		case g.isEntangler():
			count := float64(p.countNativeGates(g))
			duration = count*twoQubit + (count-1)*pulsesPerGate*oneQubit
		case g.opcode == opDelay:
			end += g.values[0]
		case g.opcode == opReset, g.opcode == opMeasure && end > 0: // final measurements start together
			duration = readout
		}
		for _, w := range p.getWires(g) {
			if isLive[w] {
				interactions[w].Idle += end - times[w]
			}
			times[w], isLive[w] = end+duration, isLive[w] || g.opcode != opBarrier
		}
	}
}

// applyPerfectLayout maps the program to physical qubits if that needs no swap, and reports whether it did.
func (p *program) applyPerfectLayout() bool {
	if p.device.AllToAll() && p.Layout == nil {
		p.wireCount = len(p.coupling)
		return true
	}
	interactions, qubits := p.buildInteractionGraph(), p.getFixedLayout()
	if p.err = p.checkOperationalQubits(interactions); p.err != nil {
		return false
	}
	if qubits == nil {
		qubits = p.findBestLayout(interactions, nil)
	} else if !p.device.AllToAll() && !isPerfectLayout(p.coupling, interactions, qubits) {
		qubits = nil
	}
	if qubits != nil {
		p.remapWires(qubits, len(p.coupling))
	}
	return qubits != nil
}

// findBestLayout calls [layout.Embed] on the device. A program that can use rzz prefers the edges
// that support it, because elsewhere each rzz costs two gates.
func (p *program) findBestLayout(interactions layout.Graph, known []wire) []wire {
	if p.fractional && slices.ContainsFunc(p.gates, func(g gate) bool { return g.opcode == opMCPhase && g.getAngle() != math.Pi }) {
		if qubits := layout.Embed(p.ctx, interactions, newCouplingGraph(p.device, true), nil, p.Effort.Scale()); qubits != nil {
			return qubits
		}
	}
	return layout.Embed(p.ctx, interactions, p.coupling, known, p.Effort.Scale())
}

func isPerfectLayout(coupling, interactions layout.Graph, qubits []wire) bool {
	for w := range interactions {
		for _, arc := range interactions[w].Arcs {
			if !coupling.Coupled(qubits[w], qubits[arc.To]) {
				return false
			}
		}
	}
	return true
}

// getFixedLayout returns Options.Layout as wires, or nil.
func (j *compilation) getFixedLayout() (qubits []wire) {
	for _, q := range j.Layout {
		qubits = append(qubits, wire(q))
	}
	return qubits
}

func (p *program) checkOperationalQubits(interactions layout.Graph) error {
	for w, q := range p.Layout {
		if !interactions[w].Unused && p.coupling[q].Unused {
			return fmt.Errorf("qubit %d of %s, where the layout puts qubit %d, is faulty", q, p.device.Name(), w)
		}
	}
	if interactions.Used() > p.coupling.Used() {
		return fmt.Errorf("the circuit uses %d qubits, but only %d of %s are operational", interactions.Used(), p.coupling.Used(), p.device.Name())
	}
	return nil
}

// placeRouted moves a routed program to the best physical qubits with the required coupling, like
// Qiskit's VF2PostLayout. known is one valid layout.
func (p *program) placeRouted(known []wire) {
	if p.Layout == nil {
		known = p.findBestLayout(p.buildInteractionGraph(), known)
	}
	p.remapWires(known, len(p.coupling))
}

func (j *compilation) computeMaxDegree() (degree int) {
	for _, v := range j.coupling {
		degree = max(degree, len(v.Arcs))
	}
	return degree
}

// isLikelyRouted reports whether the source has few enough interacting pairs to have been routed for
// this device.
func (j *compilation) isLikelyRouted() bool {
	degree, pairs := j.computeMaxDegree(), map[[2]int]bool{}
	for _, op := range j.source.All() {
		if op.Gate.Unitary() && op.Width() > 1 {
			a, b := op.Operand(0).Index(), op.Operand(1).Index()
			if pairs[[2]int{min(a, b), max(a, b)}] = true; 2*len(pairs) > degree*j.source.Qubits() {
				return false
			}
		}
	}
	return true
}
