package transpile

import (
	"math"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/transpile/internal/kak"
	"github.com/qneuron/qneuron/transpile/internal/layout"
)

// mcLowerer decomposes gates on four or more wires into a linear number of gates on three. It
// follows Khattar and Gidney, "Rise of conditionally clean ancillae": one dirty ancilla suffices for
// any width.
type mcLowerer struct {
	*program
	active     []wire // the wires that some gate acts on
	clean      []bool // by wire: known to be |0⟩ at the current gate
	unusedWire wire   // a wire that no gate acts on, or none
	busy       []bool // by wire: an operand of the current gate
	component  []int  // by wire: its connected component of the device, under a fixed layout
}

func lowerMultiControlled(p *program) {
	added := 0 // a lower bound: the compute and uncompute ladders of withAnd
	for i := range p.gates {
		if g := &p.gates[i]; g.opcode.isUnitary() && g.width > 3 {
			added += 4*int(g.width-4) + 2
		}
	}
	if added == 0 || !p.checkGateLimit(len(p.gates)+added) {
		return
	}
	l := newMCLowerer(p)
	var depth nesting
	old := p.beginRewrite()
	for i := 0; i < len(old) && p.err == nil; i++ {
		g := &old[i]
		wires := p.getWires(g)
		if depth.trackGate(g); g.opcode.isUnitary() || g.opcode == opBarrier && g.ref != 0 || g.opcode == opReset && !depth.isConditional() {
			for _, w := range wires {
				l.clean[w] = g.opcode == opReset
			}
		}
		if g.opcode.isUnitary() && g.width > 3 {
			l.lowerGate(g.opcode, g.getAngle(), wires)
		} else {
			p.appendGate(g)
		}
	}
}

func newMCLowerer(p *program) *mcLowerer {
	l := &mcLowerer{program: p, unusedWire: none}
	interactions := p.buildInteractionGraph()
	for w := range wire(p.wireCount) {
		if interactions[w].Unused {
			l.unusedWire = w
		} else {
			l.active = append(l.active, w)
		}
	}
	if p.Layout != nil || len(l.active) >= min(p.countLargestComponent(), layout.MaxRouted) {
		l.unusedWire = none
	} else if l.unusedWire == none && p.wireCount < p.device.NumQubits() {
		l.unusedWire = wire(p.wireCount)
		p.wireCount++
	}
	l.clean, l.busy = newFilledSlice(p.wireCount, !p.AnyInput), make([]bool, p.wireCount)
	regionOf := make([]int, len(p.coupling))
	for i, qubits := range p.coupling.Components() {
		for _, q := range qubits {
			regionOf[q] = 1 + i
		}
	}
	l.component = make([]int, p.wireCount)
	for w, q := range p.Layout {
		l.component[w] = regionOf[q]
	}
	return l
}

// findAncilla returns a wire that is not in wires, and whether it is clean. The unused wire widens
// the circuit, so it is chosen only if it is better than every active one.
func (l *mcLowerer) findAncilla(wires []wire) (ancilla wire, clean bool) {
	for _, w := range wires {
		l.busy[w] = true
	}
	ancilla = none
	for _, w := range l.active {
		if !l.busy[w] && l.component[w] == l.component[wires[0]] && (ancilla == none || l.clean[w]) {
			if ancilla, clean = w, l.clean[w]; clean {
				break
			}
		}
	}
	for _, w := range wires {
		l.busy[w] = false
	}
	if l.unusedWire != none && (ancilla == none || !clean && !l.AnyInput) {
		return l.unusedWire, !l.AnyInput
	}
	return ancilla, clean
}

func (l *mcLowerer) lowerGate(k opcode, angle float64, wires []wire) {
	last := len(wires) - 1
	controls, target := wires[:last], wires[last]
	core := func(a, b wire) { l.emitMCX(a, b, target) }
	switch k {
	case opMCPhase:
		controls, core = wires, func(a, b wire) { l.emitPhase(angle, a, b) }
	case opMCRZ:
		core = func(a, b wire) { l.emitMCRZ(angle, a, b, target) }
	}
	switch ancilla, clean := l.findAncilla(wires); {
	case len(wires) <= 3:
		l.emitPhase(angle, wires...)
	case k == opMCRZ && last == 3:
		l.lowerMCRZWithoutAncilla(angle, controls, target)
	case clean:
		l.emitMCX(controls[0], controls[1], ancilla)
		l.withAnd(controls, func(rest wire) { core(ancilla, rest) })
		l.emitMCX(controls[0], controls[1], ancilla)
	case ancilla != none && len(wires) > 4 && (k == opMCX || k == opMCPhase && angle == math.Pi):
		// The initial value of a dirty ancilla is applied twice, and cancels.
		for range 2 {
			l.emitMCX(controls[0], controls[1], ancilla)
			l.withAnd(controls, func(rest wire) { core(ancilla, rest) })
		}
	case k == opMCX:
		l.emitH(target)
		l.lowerGate(opMCPhase, math.Pi, wires)
		l.emitH(target)
	case k == opMCRZ:
		l.lowerMCRZWithoutAncilla(angle, controls, target)
	default: // halving the angle ends the recursion within about 40 levels
		l.lowerMCRZWithoutAncilla(angle, wires[:last], target)
		if l.reduceAngle(angle/2) != 0 {
			l.lowerGate(opMCPhase, angle/2, wires[:last])
		}
	}
}

// withAnd calls use with a wire that holds the AND of the other controls wherever the first two are
// 1. In that subspace the first two are conditionally clean ancillas.
func (l *mcLowerer) withAnd(controls []wire, use func(rest wire)) {
	var steps [][3]wire // each puts the AND of two wires on a third that holds 1
	i := 2
	for ; i+1 < len(controls); i += 2 {
		steps = append(steps, [3]wire{controls[i], controls[i+1], controls[i-1]})
	}
	result := wire(none)
	if i < len(controls) {
		result = controls[i]
	}
	for i -= 2; i >= 2; i -= 2 {
		if result == none {
			result = controls[i-1]
		} else {
			steps, result = append(steps, [3]wire{controls[i-1], result, controls[i-2]}), controls[i-2]
		}
	}
	for _, step := range steps {
		l.emitX(step[2])
		l.emitMCX(step[:]...)
	}
	use(result)
	for _, step := range slices.Backward(steps) {
		l.emitMCX(step[:]...)
		l.emitX(step[2])
	}
}

// lowerMCRZWithoutAncilla emits a multi-controlled RZ using only its own wires.
func (l *mcLowerer) lowerMCRZWithoutAncilla(angle float64, controls []wire, target wire) {
	const maxGray = 5 // up to this many controls, the 2^k gates of a Gray code are fewer
	if len(controls) <= maxGray {
		l.emitGrayCodeRZ(angle, controls, target, func(c, t wire) { l.emitMCX(c, t) })
		return
	}
	// The rotations cancel unless both X gates apply.
	for range 2 {
		l.emitMCX(controls[0], controls[1], target)
		l.emit1Q(target, kak.RZ(-angle/4))
		l.withAnd(controls, func(rest wire) { l.emitMCX(rest, target) })
		l.emit1Q(target, kak.RZ(angle/4))
	}
}

// emitGrayCodeRZ emits a multi-controlled RZ as a rotation of each parity.
func (p *program) emitGrayCodeRZ(angle float64, controls []wire, target wire, cx func(control, target wire)) {
	angles := make([]float64, 1<<len(controls))
	for x := range angles {
		angles[x] = angle / float64(len(angles)) * float64(1-bits.OnesCount(uint(x))%2*2)
	}
	p.rotateParities(angles, controls, target, cx)
}
