package transpile

import (
	"math"
	"math/cmplx"

	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// knownStates tracks the state of each wire on which only one-qubit gates have acted since it held
// |0⟩. A barrier invalidates the state.
type knownStates struct {
	known    []bool
	prepared []kak.SU2
	depth    nesting
}

func newKnownStates(p *program) *knownStates {
	return &knownStates{known: newFilledSlice(p.wireCount, !p.AnyInput), prepared: newFilledSlice(p.wireCount, kak.I)}
}

func (f *knownStates) trackGate(p *program, g *gate) {
	switch f.depth.trackGate(g); {
	case f.depth.isConditional() || g.opcode != opUnitary1Q && g.opcode != opReset:
		f.invalidateWires(p.getWires(g))
	case g.opcode == opReset:
		f.known[g.pair[0]], f.prepared[g.pair[0]] = true, kak.I
	case f.known[g.pair[0]]:
		f.prepared[g.pair[0]] = f.prepared[g.pair[0]].Then(g.getSU2())
	}
}

func (f *knownStates) invalidateWires(wires []wire) {
	for _, w := range wires {
		f.known[w] = false
	}
}

// simplifyInitialGates shortens the first entangler on a wire, which must be correct for only one
// input state of that wire. It never removes an entangler: a gate on qubits that the circuit has set
// is part of the algorithm, even if its result is computable.
func simplifyInitialGates(p *program) {
	states := newKnownStates(p)
	old := p.beginRewrite()
	for i := range old {
		g := &old[i]
		if !g.isEntangler() || p.countNativeGates(g) < 2 || !p.simplifyInitialGate(g, states) {
			p.appendGate(g)
		}
		states.trackGate(p, g)
	}
}

// minEntanglement is the smallest Schmidt angle that counts as entangled.
const minEntanglement = 1e-6

func (p *program) simplifyInitialGate(g *gate, states *knownStates) bool {
	a, b := g.pair[0], g.pair[1]
	if states.known[a] {
		a, b = b, a
	}
	switch {
	case !states.known[b]:
		return false
	case states.known[a] && p.prepareTwoQubitState(g, a, b, states.prepared[a], states.prepared[b]):
		return true
	case g.opcode == opMCPhase:
		return p.emitPhaseAsReflection(g.getAngle(), a, b, states.prepared[b])
	}
	// While b holds |0⟩, a ZZ rotation equals a rotation of a alone, and inserting one saves the third CZ.
	u := g.computeMatrix().Mul(kak.Pair(kak.I, states.prepared[b]))
	psi := kak.TwoCZDiagonal(u)
	d := kak.Decompose(u.Mul(kak.ZZ(psi)), p.tolerance)
	if d.Cost() >= p.countNativeGates(g) || d.Cost() == 0 {
		return false
	}
	p.emit1Q(b, states.prepared[b].Inverse())
	p.emit1Q(a, kak.RZ(2*psi))
	p.emitKAK(d, a, b)
	return true
}

// prepareTwoQubitState prepares the output state of g on two wires of known state, with one CZ.
func (p *program) prepareTwoQubitState(g *gate, a, b wire, preparedA, preparedB kak.SU2) bool {
	u := g.computeMatrix().Mul(kak.Pair(preparedA, preparedB))
	theta, after := kak.Prepare([4]complex128{u[0][0], u[1][0], u[2][0], u[3][0]})
	if theta < minEntanglement {
		return false
	}
	p.emit1Q(a, preparedA.Inverse().Then(kak.RY(theta)))
	p.emit1Q(b, preparedB.Inverse())
	p.emitCX(a, b)
	p.emit1Q(a, after[0])
	p.emit1Q(b, after[1])
	return true
}

// emitPhaseAsReflection emits a controlled phase with one CZ. The gate selects between two known
// states of wire b, and a reflection maps any state to any other.
func (p *program) emitPhaseAsReflection(angle float64, a, b wire, idle kak.SU2) bool {
	rotated := kak.SU2{A: idle.A, B: idle.B * cmplx.Rect(1, angle)}
	overlap := rotated.Then(idle.Inverse())
	if cmplx.Abs(overlap.B) < minEntanglement {
		return false
	}
	shift := cmplx.Phase(overlap.A)
	apart := math.Atan2(cmplx.Abs(overlap.B), cmplx.Abs(overlap.A))
	p.emit1Q(b, idle.Inverse().Then(kak.RY(-apart)))
	p.emitPhase(math.Pi, a, b)
	p.emit1Q(b, kak.RY(apart).Then(kak.RZ(cmplx.Phase(overlap.B)-shift)).Then(idle))
	p.emit1Q(a, kak.RZ(shift))
	return true
}
