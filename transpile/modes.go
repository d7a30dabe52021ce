package transpile

import (
	"context"

	"github.com/qneuron/qneuron/internal/parallel"
)

const (
	// maxBothModesOps is the length of the longest source that is compiled in both modes.
	maxBothModesOps = 1 << 17
	// maxSubroutineRatio bounds the two-qubit gates of the lowered subroutine, relative to those of the
	// lowered program. The searches do not differ by that much.
	maxSubroutineRatio = 2
	// maxGatesPerEntangler bounds the IR gates that lowering emits for each two-qubit gate. It stops the
	// lowering of a subroutine early: without clean ancillas, a wide gate takes quadratic size.
	maxGatesPerEntangler = 16
)

// runBothModes runs the pipeline. A subroutine is also a valid complete program, and the searches of
// the two modes diverge, so a complete program is compiled in both at once and the shorter result is kept.
func (j *compilation) runBothModes() *program {
	p := j.lowerSource(true)
	maxCount := maxSubroutineRatio * p.countTwoQubitGates()
	if j.AnyInput || p.err != nil || maxCount == 0 || j.source.Len() > maxBothModesOps {
		return p.finishLowered()
	}
	ctx, cancelSubroutine := context.WithCancel(j.ctx)
	defer cancelSubroutine()
	subroutine := new(*j)
	subroutine.ctx, subroutine.AnyInput, subroutine.gateLimit = ctx, true, min(maxGatesPerEntangler*(maxCount+j.source.Len()), MaxGates)
	var candidate *program
	err := parallel.For(j.ctx, 2, func(mode int) error {
		if mode == 0 {
			if p = p.finishLowered(); p.err != nil || p.countTwoQubitGates() == 0 {
				cancelSubroutine()
			}
		} else if lowered := subroutine.lowerSource(true); lowered.err == nil && lowered.countTwoQubitGates() <= maxCount {
			subroutine.gateLimit = MaxGates
			candidate = lowered.finishLowered()
		}
		return j.ctx.Err()
	})
	if err != nil {
		p.err = err
	}
	if p.err == nil && candidate != nil && candidate.err == nil && candidate.countTwoQubitGates() < p.countTwoQubitGates() {
		subroutine.ctx = j.ctx
		return candidate
	}
	return p
}

// routesWithZeros reports whether routing may use the qubits that still hold |0⟩. A source that is too
// long for both modes gains nothing measurable from that, and is routed as a subroutine.
func (j *compilation) routesWithZeros() bool { return !j.AnyInput && j.source.Len() <= maxBothModesOps }
