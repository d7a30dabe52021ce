package transpile

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// appendGate appends g unchanged, unless the size limit is exceeded. A pass needs to test p.err only
// in loops that could otherwise run for a long time.
func (p *program) appendGate(g *gate) {
	n := len(p.gates)
	if n == cap(p.gates) || n == MaxGates {
		if !p.checkGateLimit(n + 1) {
			return
		}
		p.gates = slices.Grow(p.gates, max(n/2, 64))
	}
	p.checkCanceled(n)
	p.gates = append(p.gates, *g)
}

// emitGate adds g on the given wires.
func (p *program) emitGate(g gate, wires ...wire) {
	if g.width = int32(len(wires)); g.width <= 2 {
		copy(g.pair[:], wires)
	} else {
		g.pair[0] = wire(len(p.arena))
		p.arena = append(p.arena, wires...)
	}
	p.appendGate(&g)
}

func newUnitary1Q(w wire, u kak.SU2) gate {
	return gate{opcode: opUnitary1Q, width: 1, pair: [2]wire{w}, values: [4]float64{real(u.A), imag(u.A), real(u.B), imag(u.B)}}
}

func (p *program) emit1Q(w wire, u kak.SU2) {
	if !p.absorbIdentity(u) {
		g := newUnitary1Q(w, u)
		p.appendGate(&g)
	}
}

// absorbIdentity reports whether u is ±I and, if so, moves its sign to the global phase.
func (p *program) absorbIdentity(u kak.SU2) bool {
	isIdentity := u.Identity(p.tolerance)
	if isIdentity && real(u.A) < 0 {
		p.addGlobalPhase(math.Pi)
	}
	return isIdentity
}

func (p *program) emitH(w wire) {
	p.emit1Q(w, kak.H)
	p.addGlobalPhase(-math.Pi / 2)
}

// emitPhase emits a phase gate on any number of wires, with its angle in (−π, π].
func (p *program) emitPhase(angle float64, wires ...wire) {
	switch angle = p.reduceAngle(angle); {
	case angle == 0 || len(wires) == 0:
		p.addGlobalPhase(angle)
	case len(wires) == 1:
		p.emit1Q(wires[0], kak.RZ(angle))
		p.addGlobalPhase(angle / 2)
	default:
		p.emitGate(gate{opcode: opMCPhase, values: [4]float64{angle}}, wires...)
	}
}

// reduceAngle is snapAngle for a phase gate, whose angle is four times its Weyl coordinate.
func (p *program) reduceAngle(angle float64) float64 { return snapAngle(angle, 4*p.tolerance) }

// snapAngle reduces angle to (−π, π], and rounds it to 0 or π if it is within tolerance of either.
func snapAngle(angle, tolerance float64) float64 {
	if math.Abs(angle) > 4*math.Pi {
		sin, cos := math.Sincos(angle) // exact for large angles, unlike a remainder by 2π
		angle = math.Atan2(sin, cos)
	}
	for math.Abs(angle) > math.Pi {
		angle -= math.Copysign(2*math.Pi, angle)
	}
	switch size := math.Abs(angle); {
	case size <= tolerance:
		return 0
	case size >= math.Pi-tolerance:
		return math.Pi
	}
	return angle
}

// emitMCX emits X on the last wire, controlled by the others.
func (p *program) emitMCX(wires ...wire) {
	if len(wires) == 1 {
		p.emitX(wires[0])
	} else {
		p.emitGate(gate{opcode: opMCX}, wires...)
	}
}

// emitMCRZ emits RZ on the last wire, controlled by the others.
func (p *program) emitMCRZ(angle float64, wires ...wire) {
	if len(wires) > 2 && p.reduceAngle(angle/2) != 0 {
		p.emitGate(gate{opcode: opMCRZ, values: [4]float64{angle}}, wires...)
		return
	}
	p.emitPhase(-angle/2, wires[:len(wires)-1]...)
	p.emitPhase(angle, wires...)
}

// emitCX emits a controlled X as an entangler between one-qubit gates.
func (p *program) emitCX(control, target wire) {
	p.emitH(target)
	p.emitPhase(math.Pi, control, target)
	p.emitH(target)
}

func (p *program) emitCanonical(c kak.Coordinates, a, b wire) {
	p.emitGate(gate{opcode: opCanonical2Q, values: [4]float64{c[0], c[1], c[2]}}, a, b)
}

// swapPhase is the global phase of the canonical gate kak.Swap, relative to a swap.
const swapPhase = math.Pi / 4

func (p *program) emitSwap(a, b wire) {
	p.emitCanonical(kak.Swap, a, b)
	p.addGlobalPhase(-swapPhase)
}

// emitKAK emits d. A gate with one nonzero coordinate becomes a phase gate, whose commutation
// relations later passes can use.
func (p *program) emitKAK(d kak.Decomposition, a, b wire) {
	if p.addGlobalPhase(d.Phase); d.Coordinates[1] == 0 {
		p.addGlobalPhase(-d.Coordinates[0])
		rotation := kak.RZ(-2 * d.Coordinates[0])
		for i := range 2 {
			d.Before[i], d.After[i] = d.Before[i].Then(kak.H), rotation.Then(kak.H).Then(d.After[i])
		}
	}
	p.emit1Q(a, d.Before[0])
	p.emit1Q(b, d.Before[1])
	if d.Coordinates[1] == 0 {
		p.emitPhase(4*d.Coordinates[0], a, b)
	} else {
		p.emitCanonical(d.Coordinates, a, b)
	}
	p.emit1Q(a, d.After[0])
	p.emit1Q(b, d.After[1])
}

// emitX emits X on each wire.
func (p *program) emitX(wires ...wire) {
	for _, w := range wires {
		p.emit1Q(w, kak.X)
		p.addGlobalPhase(-math.Pi / 2)
	}
}

func (p *program) emitDiagonalTable(angles []float64, wires []wire) {
	p.emitGate(gate{opcode: opDiagonal, ref: int32(len(p.tables))}, wires...)
	p.tables = append(p.tables, angles)
}
