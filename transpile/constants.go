package transpile

import "slices"

// propagateConstants removes the gates that have a control whose value is constantly 0.
func propagateConstants(p *program) {
	v := newValueNumbering(p)
	for i := range p.gates {
		g := &p.gates[i]
		var controls []wire
		switch wires := p.getWires(g); g.opcode {
		case opMCPhase:
			controls = wires
		case opMCX, opMCRZ:
			controls = wires[:len(wires)-1]
		default:
		}
		if slices.ContainsFunc(controls, func(w wire) bool { return v.of[w] == zero }) {
			g.opcode = opDeleted
		} else {
			v.trackGate(p, g)
		}
	}
	p.removeDeleted()
}
