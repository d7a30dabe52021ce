package transpile

import (
	"math"

	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// toffoliForm is a decomposition of a Toffoli gate. All except exactForm have a relative phase.
type toffoliForm uint8

const (
	exactForm    toffoliForm = iota // 6 CZ, on a triangle
	margolusForm                    // 3 CZ, on a path: negates the term with controls 1, 0 and target 1
	plusIForm                       // 4 CZ, on a path: times i where the controls are 1
	minusIForm
)

// margolusGates is the length of the shortest form, with its one-qubit gates.
const margolusGates = 13

// toffoliMatcher is the state of the search for Toffoli gates whose phases can cancel.
type toffoliMatcher struct {
	*valueNumbering
	forms      []toffoliForm // by gate
	candidates []toffoli     // the gates since the last barrier that had no earlier partner
	// unmatched holds those still without a partner, keyed by the values that a Margolus phase depends on.
	unmatched map[[3]value]toffoli
}

// toffoli is a gate and the values of its controls.
type toffoli struct {
	gate int
	a, b value
}

// lowerToffolis leaves only one-qubit gates and entanglers. A Toffoli gate uses a cheaper
// relative-phase form if the phases are unobservable, or if a later gate on equal values cancels
// them, as in an uncomputation.
func lowerToffolis(p *program) {
	size := len(p.gates) // a lower bound
	for i := range p.gates {
		if g := &p.gates[i]; g.opcode == opMCX && g.width == 2 {
			size += 2 // Hadamards
		} else if g.opcode.isUnitary() && g.width == 3 {
			size += margolusGates - 1
		}
	}
	if !p.checkGateLimit(size) {
		return
	}
	forms := pairToffolis(p)
	old := p.beginRewrite()
	for i := range old {
		g := &old[i]
		switch wires := p.getWires(g); {
		case g.opcode == opMCX && g.width == 2:
			p.emitCX(wires[0], wires[1])
		case g.opcode == opMCX:
			p.emitToffoli(forms[i], wires[0], wires[1], wires[2])
		case g.opcode == opMCRZ:
			p.emitGrayCodeRZ(g.getAngle(), wires[:2], wires[2], p.emitCX)
		case g.opcode == opMCPhase && g.width == 3:
			p.emitGrayCodeRZ(g.getAngle(), wires[:2], wires[2], p.emitCX)
			p.emitPhase(g.getAngle()/2, wires[:2]...)
		default:
			p.appendGate(g)
		}
	}
}

func (p *program) emitToffoli(form toffoliForm, a, b, target wire) {
	if form == margolusForm {
		for i, control := range [...]wire{b, a, b} {
			p.emit1Q(target, kak.RY([...]float64{1, 1, -1}[i]*math.Pi/4))
			p.emitCX(control, target)
		}
		p.emit1Q(target, kak.RY(-math.Pi/4))
		return
	}
	angle := math.Pi
	if form == plusIForm {
		angle = -angle
	}
	p.emitH(target)
	p.emitGrayCodeRZ(angle, []wire{b, a}, target, p.emitCX)
	p.emitH(target)
	if form == exactForm {
		p.emitPhase(angle/2, a, b)
	}
}

func pairToffolis(p *program) []toffoliForm {
	s := toffoliMatcher{valueNumbering: newValueNumbering(p), forms: make([]toffoliForm, len(p.gates)), unmatched: map[[3]value]toffoli{}}
	for i := range p.gates {
		g := &p.gates[i]
		if g.opcode == opMCX && g.width == 3 {
			s.matchToffoli(i, p.getWires(g))
		} else if g.opcode == opBarrier {
			s.resolveUnmatched(p)
		}
		s.trackGate(p, g)
	}
	s.resolveUnmatched(p)
	return s.forms
}

// matchToffoli gives gate i the Margolus form if it can, and otherwise records it as unmatched.
func (s *toffoliMatcher) matchToffoli(i int, wires []wire) {
	t, before := toffoli{i, s.of[wires[0]], s.of[wires[1]]}, s.of[wires[2]]
	after := before ^ s.computeAnd(wires[:2])
	key := [3]value{min(t.a, t.b), max(t.a, t.b), min(before, after)}
	partner, paired := s.unmatched[key]
	switch {
	case before == zero || after == zero: // the term that would be negated is absent
		s.forms[i] = margolusForm
	case s.depth.isConditional():
	case paired:
		if partner.a != t.a {
			wires[0], wires[1] = wires[1], wires[0]
		}
		s.forms[i], s.forms[partner.gate] = margolusForm, margolusForm
		delete(s.unmatched, key)
	default:
		s.unmatched[key], s.candidates = t, append(s.candidates, t)
	}
}

// resolveUnmatched chooses the cheapest valid form for the unmatched gates. No relative phase is
// left uncanceled at a barrier.
func (s *toffoliMatcher) resolveUnmatched(p *program) {
	if len(s.candidates) == 0 {
		return
	}
	byControls := map[[2]value]int{}
	for _, t := range s.candidates {
		key := [2]value{min(t.a, t.b), max(t.a, t.b)}
		partner, paired := byControls[key]
		switch {
		case s.forms[t.gate] != exactForm:
		case p.gates[t.gate].phaseIsDead:
			s.forms[t.gate] = margolusForm
		case paired:
			s.forms[partner], s.forms[t.gate] = plusIForm, minusIForm
			delete(byControls, key)
		default:
			byControls[key] = t.gate
		}
	}
	s.candidates, s.unmatched = s.candidates[:0], map[[3]value]toffoli{}
}
