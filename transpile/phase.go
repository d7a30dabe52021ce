package transpile

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// The IR is exact: a program is e^(i·phase) times the product of its gates, and every rewrite adds the
// phase that it drops. A one-qubit gate has determinant 1, so kak.X, kak.Z and kak.H are i times the
// gates of those names. Passes that rely on a measurement or on |0⟩ ignore the phase.

// addGlobalPhase multiplies the program by e^(i·angle).
func (p *program) addGlobalPhase(angle float64) { p.phase = snapAngle(p.phase+snapAngle(angle, 0), 0) }

// isUnitary reports whether c has a global phase to preserve: it has no measurement, reset or condition.
func isUnitary(c *circuit.Circuit) bool {
	for i := range c.Len() {
		if slices.Contains([]circuit.Gate{circuit.Measure, circuit.Reset, circuit.If, circuit.While}, c.GateAt(i)) {
			return false
		}
	}
	return true
}

// writeGlobalPhase adds the phase of the program to that of the source, which the output already has.
func (w *translator) writeGlobalPhase() {
	if !w.keepsPhase {
		w.out.ClearPhase()
		return
	}
	const phaseRoundoff = 1e-12
	phase := math.Remainder(w.out.Phase()+w.phase, 2*math.Pi)
	if w.out.AddPhase(-w.out.Phase()); math.Abs(phase) > phaseRoundoff {
		w.out.AddPhase(roundAngle(phase))
	}
	for _, term := range w.phaseTerms {
		if w.err == nil {
			w.err = w.out.AddPhaseExpr(term)
		}
	}
}
