package transpile

import (
	"math"

	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// foldHadamardConjugation rewrites H·MCX·H, with both Hadamards on the target, as MCZ.
func foldHadamardConjugation(p *program) {
	// For each wire, the last gate of a chain of a Hadamard and MCX gates that target the wire. The ref
	// of each gate is its predecessor.
	chain := newFilledSlice(p.wireCount, int32(none))
	since := 0 // chains do not cross the markers of a condition
	for i := range p.gates {
		g := &p.gates[i]
		wires := p.getWires(g)
		switch {
		case g.opcode.isControlFlow():
			since = i
		case g.opcode == opUnitary1Q && g.getSU2().Then(kak.H).Identity(p.tolerance):
			if p.foldChain(chain[wires[0]], since) {
				p.deleteHadamard(g)
				chain[wires[0]] = none
			} else {
				chain[wires[0]] = int32(i)
			}
			continue
		case g.opcode == opMCX && int(chain[wires[len(wires)-1]]) >= since:
			target := wires[len(wires)-1]
			g.ref, chain[target], wires = chain[target], int32(i), wires[:len(wires)-1]
		}
		for _, w := range wires {
			chain[w] = none
		}
	}
	p.removeDeleted()
}

// foldChain converts the chain that ends at gate last, and reports whether it contains an MCX.
func (p *program) foldChain(last int32, since int) bool {
	if int(last) < since || p.gates[last].opcode != opMCX {
		return false
	}
	g := &p.gates[last]
	for ; g.opcode == opMCX; g = &p.gates[g.ref] {
		g.opcode, g.values[0] = opMCPhase, math.Pi
	}
	p.deleteHadamard(g)
	return true
}

// deleteHadamard deletes g, which is ±i times a Hadamard, and keeps that factor.
func (p *program) deleteHadamard(g *gate) {
	p.addGlobalPhase(math.Copysign(math.Pi/2, imag(g.getSU2().A)))
	g.opcode = opDeleted
}
