package qasm

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// decomposition defines a gateKind in terms of simpler kinds, and ultimately of the original
// qelib1.inc. It needs no ancilla, is exact up to a global phase, and expands to O(k²) gates for k
// controls.
type decomposition struct {
	statements []string
	uses       []gateKind // the kinds that it calls, in order
}

// maxGrayCodeControls is the largest k for which the Gray code construction, with 2^k CX gates, is
// smaller than the linear one.
const maxGrayCodeControls = 7

// formatDefinition returns the text that defines k, and the kinds that it calls.
func formatDefinition(k gateKind) (text string, uses []gateKind) {
	qubits := []string{"a", "b"}[:min(k.countQubits(), 2)]
	if k.countQubits() > 2 {
		qubits = make([]string, k.countQubits())
		for i := range qubits {
			qubits[i] = "q" + strconv.Itoa(i)
		}
	}
	params := strings.Join([]string{"theta", "phi", "lam"}[:k.gate.Params()], ", ")
	var p decomposition
	controls, targets := qubits[:k.controlCount], qubits[k.controlCount:]
	switch {
	case k.ctrlState != "":
		flip := func() {
			for _, i := range k.findNegatedControls() {
				p.addGate(circuit.X, "", nil, controls[i])
			}
		}
		flip()
		p.addGate(k.gate, params, controls, targets...)
		flip()
	case len(targets) == 2:
		p.addTwoTargetGate(k.gate, controls, targets[0], targets[1])
	default:
		p.addOneTargetGate(k.gate, controls, targets[0])
	}
	head := "gate " + formatCall(k, params, qubits) + " {"
	if line := head + " " + strings.Join(p.statements, " ") + " }\n"; len(line) <= 100 {
		return line, p.uses
	}
	return head + "\n  " + strings.Join(p.statements, "\n  ") + "\n}\n", p.uses
}

func formatCall(k gateKind, params string, qubits []string) string {
	if params != "" {
		params = "(" + params + ")"
	}
	return k.formatName() + params + " " + strings.Join(qubits, ", ")
}

func (p *decomposition) addGate(g circuit.Gate, params string, controls []string, targets ...string) {
	k := gateKind{gate: g, controlCount: len(controls)}
	p.statements = append(p.statements, formatCall(k, params, slices.Concat(controls, targets))+";")
	p.uses = append(p.uses, k)
}

func (p *decomposition) addCX(control, target string) {
	p.addGate(circuit.X, "", []string{control}, target)
}

func (p *decomposition) addOneTargetGate(g circuit.Gate, controls []string, target string) {
	// A basis change needs no controls: it cancels when they are not satisfied.
	conjugate := func(before, inner circuit.Gate, params string, after circuit.Gate) {
		p.addGate(before, "", nil, target)
		p.addGate(inner, params, controls, target)
		p.addGate(after, "", nil, target)
	}
	addControlPhase := func(angle string) {
		p.addGate(circuit.P, angle, controls[:len(controls)-1], controls[len(controls)-1])
	}
	switch g {
	case circuit.X:
		conjugate(circuit.H, circuit.Z, "", circuit.H)
	case circuit.Y:
		conjugate(circuit.Sdg, circuit.X, "", circuit.S)
	case circuit.SX:
		conjugate(circuit.H, circuit.S, "", circuit.H)
	case circuit.SXdg:
		conjugate(circuit.H, circuit.Sdg, "", circuit.H)
	case circuit.RX:
		conjugate(circuit.H, circuit.RZ, "theta", circuit.H)
	case circuit.RY:
		conjugate(circuit.Sdg, circuit.RX, "theta", circuit.S)
	case circuit.H:
		p.addGate(circuit.RY, "-pi/4", nil, target)
		p.addGate(circuit.Z, "", controls, target)
		p.addGate(circuit.RY, "pi/4", nil, target)
	case circuit.Z, circuit.S, circuit.Sdg, circuit.T, circuit.Tdg:
		angles := map[circuit.Gate]string{circuit.Z: "pi", circuit.S: "pi/2", circuit.Sdg: "-pi/2", circuit.T: "pi/4", circuit.Tdg: "-pi/4"}
		p.addGate(circuit.P, angles[g], controls, target)
	case circuit.P:
		p.addGate(circuit.RZ, "theta", controls, target)
		addControlPhase("theta/2")
	case circuit.U:
		p.addGate(circuit.RZ, "lam", controls, target)
		p.addGate(circuit.RY, "theta", controls, target)
		p.addGate(circuit.RZ, "phi", controls, target)
		addControlPhase("(phi+lam)/2")
	case circuit.RZ:
		if len(controls) <= maxGrayCodeControls {
			p.addGrayCodeRZ(controls, target)
		} else {
			p.addLinearRZ(controls, target)
		}
	case circuit.I:
		p.addGate(circuit.I, "", nil, target)
	}
}

func (p *decomposition) addTwoTargetGate(g circuit.Gate, controls []string, a, b string) {
	on := func(g circuit.Gate, qubits ...string) {
		for _, q := range qubits {
			p.addGate(g, "", nil, q)
		}
	}
	switch {
	case g == circuit.Swap:
		p.addCX(b, a)
		p.addGate(circuit.X, "", slices.Concat(controls, []string{a}), b)
		p.addCX(b, a)
	case g == circuit.RZZ:
		p.addCX(a, b)
		p.addGate(circuit.RZ, "theta", controls, b)
		p.addCX(a, b)
	case g == circuit.RXX:
		on(circuit.H, a, b)
		p.addGate(circuit.RZZ, "theta", controls, a, b)
		on(circuit.H, a, b)
	case len(controls) == 0: // ECR times e^(i·ecrPhase)
		on(circuit.S, a)
		on(circuit.H, b)
		on(circuit.S, b)
		on(circuit.H, b)
		p.addCX(a, b)
		on(circuit.X, a)
	default: // ECR is X on a, conjugated by a π/4 rotation about Z⊗X
		on(circuit.H, b)
		p.addGate(circuit.RZZ, "pi/4", nil, a, b)
		p.addGate(circuit.X, "", controls, a)
		p.addGate(circuit.RZZ, "-pi/4", nil, a, b)
		on(circuit.H, b)
	}
}

// addGrayCodeRZ rotates target by ±θ/2^k for each parity of the k controls. The parities are visited
// in Gray code order, so each needs one CX.
func (p *decomposition) addGrayCodeRZ(controls []string, target string) {
	n := 1 << len(controls)
	for i := range n {
		p.addGate(circuit.RZ, []string{"", "-"}[i%2]+"theta/"+strconv.Itoa(n), nil, target)
		p.addCX(controls[min(bits.TrailingZeros(uint(i+1)), len(controls)-1)], target)
	}
}

// addLinearRZ splits the controls into two halves and interleaves four rotations by ±θ/4 with X
// gates controlled by alternate halves. The rotations add if both halves are satisfied, and
// otherwise cancel.
func (p *decomposition) addLinearRZ(controls []string, target string) {
	first, second := controls[:len(controls)/2], controls[len(controls)/2:]
	for range 2 {
		p.addDirtyAncillaMCX(first, second, target)
		p.addGate(circuit.RZ, "-theta/4", nil, target)
		p.addDirtyAncillaMCX(second, first, target)
		p.addGate(circuit.RZ, "theta/4", nil, target)
	}
}

// addDirtyAncillaMCX adds an X with m controls as 4(m−2) Toffoli gates, using m−2 dirty ancillas
// (Barenco et al. 1995, lemma 7.2).
func (p *decomposition) addDirtyAncillaMCX(controls, ancillas []string, target string) {
	m := len(controls)
	chain := slices.Concat(controls[:1], ancillas[:m-2], []string{target})
	addToffoli := func(i int) { p.addGate(circuit.X, "", []string{chain[i-1], controls[i]}, chain[i]) }
	for range 2 {
		for i := m - 1; i > 1; i-- {
			addToffoli(i)
		}
		for i := 1; i < m-1; i++ {
			addToffoli(i)
		}
	}
}
