package transpile

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// removeSmallRotations replaces controlled phases with small angles by the nearest one-qubit gates,
// with an error of a quarter of the angle. It removes all within Options.Tolerance and then,
// smallest first, as many as the error budget allows. Most gates of a wide Fourier transform
// qualify. Compare Qiskit's RemoveIdentityEquivalent.
func removeSmallRotations(p *program) {
	var angles []float64
	for i := range p.gates {
		if g := &p.gates[i]; g.opcode == opMCPhase && math.Abs(g.getAngle()) <= max(4*p.remainingBudget, p.Tolerance) {
			angles = append(angles, math.Abs(g.getAngle()))
		}
	}
	if len(angles) == 0 {
		return
	}
	slices.Sort(angles)
	kept := math.Inf(1) // the smallest angle that is kept
	for _, angle := range angles {
		if angle > p.Tolerance && angle/4 > p.remainingBudget {
			kept = angle
			break
		}
		p.remainingBudget = max(p.remainingBudget-angle/4, 0)
	}
	largest := angles[len(angles)-1]
	old := p.beginRewrite()
	for i := range old {
		if g := &old[i]; g.opcode != opMCPhase || math.Abs(g.getAngle()) >= kept || math.Abs(g.getAngle()) > largest {
			p.appendGate(g)
		} else {
			p.addGlobalPhase(g.getAngle() / 4)
			p.emit1Q(g.pair[0], kak.RZ(g.getAngle()/2))
			p.emit1Q(g.pair[1], kak.RZ(g.getAngle()/2))
		}
	}
}
