package transpile

import (
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// mergeConditions merges adjacent branches with equal conditions. Each condition adds latency on a
// device, and gates in one body can be optimized together. A branch that measures is not merged,
// because OpenQASM 2 cannot express a conditional gate after that measurement.
func mergeConditions(p *program) {
	var depth nesting
	var open *circuit.Condition // the outermost condition, while no measurement in it can have changed its bits
	inElse := false
	for i := 0; i < len(p.gates); i++ {
		g := &p.gates[i]
		switch depth.trackGate(g); {
		case g.opcode == opIf && depth == 1:
			open, inElse = p.conditions[g.ref], false
		case g.opcode == opElse && depth == 1:
			inElse = true
		case g.opcode == opMeasure, g.opcode == opBarrier && g.ref != 0:
			open = nil
		case g.opcode == opEndIf && depth == 0 && i+2 < len(p.gates) && p.gates[i+1].opcode == opIf:
			if !isSameCondition(open, p.conditions[p.gates[i+1].ref]) || inElse && p.gates[i+2].opcode != opElse || bodyMeasures(p.gates[i+1:]) {
				continue
			}
			g.opcode, p.gates[i+1].opcode, depth = opDeleted, opDeleted, 1
			if inElse {
				p.gates[i+2].opcode = opDeleted
			}
		}
	}
	p.removeDeleted()
}

func bodyMeasures(gates []gate) bool {
	return slices.ContainsFunc(gates[:countBranchGates(gates)], func(g gate) bool { return g.opcode == opMeasure })
}

func isSameCondition(a, b *circuit.Condition) bool {
	return a != nil && a.Expr == nil && b.Expr == nil && a.First == b.First && a.Width == b.Width && a.Relation == b.Relation && a.Value.Cmp(b.Value) == 0
}

// fenceConditions lists on each marker the wires that its outermost condition acts on, so that other
// passes can treat markers as barriers. It removes a condition that acts on no wire.
func fenceConditions(p *program) {
	if len(p.conditions) == 0 {
		return
	}
	old := p.beginRewrite()
	for i := 0; i < len(old); i++ {
		if old[i].opcode != opIf {
			p.appendGate(&old[i])
			continue
		}
		body := old[i : i+countBranchGates(old[i:])]
		i += len(body) - 1
		var wires []wire
		for k := range body {
			if !body[k].opcode.isControlFlow() {
				wires = append(wires, p.getWires(&body[k])...)
			}
		}
		slices.Sort(wires)
		if wires = slices.Compact(wires); len(wires) == 0 {
			continue
		}
		for k := range body {
			if !body[k].opcode.isControlFlow() {
				p.appendGate(&body[k])
			} else {
				p.emitGate(body[k], wires...)
			}
		}
	}
}

// countBranchGates returns the number of gates in the condition at the start of gates, or 1 if there is none.
func countBranchGates(gates []gate) int {
	var depth nesting
	for i := range gates {
		if depth.trackGate(&gates[i]); !depth.isConditional() {
			return i + 1
		}
	}
	return len(gates)
}

// splitConditions splits each condition into pieces with at most one interacting pair of wires, so
// that swaps can be inserted between them. A device that needs routing allows neither measurements
// nor conditions in a body, so all the pieces take the same branch.
func splitConditions(p *program) {
	if len(p.conditions) == 0 {
		return
	}
	var markers []gate // the markers that enclose the current gate
	var pair [2]wire
	old := p.beginRewrite()
	for i := range old {
		g := &old[i]
		switch {
		case g.opcode == opIf:
			markers, pair = append(markers, *g), [2]wire{}
		case g.opcode == opElse:
			markers = append(markers, *g)
		case g.opcode == opEndIf:
			markers = markers[:0]
		case g.isEntangler() && len(markers) > 0:
			next := [2]wire{min(g.pair[0], g.pair[1]), max(g.pair[0], g.pair[1])}
			if pair != next && pair != [2]wire{} {
				wires := p.getWires(&markers[0])
				p.emitGate(gate{opcode: opEndIf}, wires...)
				for _, marker := range markers {
					p.emitGate(marker, wires...)
				}
			}
			pair = next
		}
		p.appendGate(g)
	}
}
