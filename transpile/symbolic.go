package transpile

import (
	"math"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// A gate with symbolic parameters is decomposed into numeric gates and symbolic RZ
// gates, so that the compiled circuit is correct for every value.

// addSymbolicGate emits op, whose controls and targets are wires.
func (r *converter) addSymbolicGate(op *circuit.Op, wires []wire) {
	controlCount := len(op.Controls)
	targets, rotated := wires[controlCount:], wires[:controlCount+1]
	rotateInBasis := func(basis kak.SU2, angle *circuit.Expr) {
		for _, w := range targets {
			r.emit1Q(w, basis)
		}
		if len(targets) == 2 {
			r.emitMCX(targets[1], targets[0])
		}
		r.emitSymbolicMCRZ(angle, rotated)
		if len(targets) == 2 {
			r.emitMCX(targets[1], targets[0])
		}
		for _, w := range targets {
			r.emit1Q(w, basis.Inverse())
		}
	}
	switch theta := op.ParamExpr(0); op.Gate {
	case circuit.RX, circuit.RXX:
		rotateInBasis(kak.H, theta)
	case circuit.RY:
		rotateInBasis(kak.SX, theta)
	case circuit.P:
		r.emitSymbolicPhase(theta, wires)
	case circuit.U:
		phi, lambda := op.ParamExpr(1), op.ParamExpr(2)
		rotateInBasis(kak.I, lambda)
		rotateInBasis(kak.SX, theta)
		rotateInBasis(kak.I, phi)
		r.emitSymbolicPhase(phi.Add(lambda).Scale(0.5), wires[:controlCount])
	default:
		rotateInBasis(kak.I, theta)
	}
}

// emitSymbolicMCRZ emits RZ(angle) on the last wire, controlled by the others.
func (p *program) emitSymbolicMCRZ(angle *circuit.Expr, wires []wire) {
	target := wires[len(wires)-1:]
	switch x, isConstant := angle.Constant(); {
	case isConstant:
		p.emitMCRZ(x, wires...)
	case len(wires) == 1:
		p.emitGate(gate{opcode: opSymbolicRZ, ref: int32(len(p.exprs))}, wires...)
		p.exprs = append(p.exprs, angle)
	default:
		for _, factor := range [...]float64{0.5, -0.5} {
			p.emitSymbolicMCRZ(angle.Scale(factor), target)
			p.emitMCX(wires...)
		}
	}
}

// emitSymbolicPhase emits e^(i·angle) where all the wires are 1.
func (p *program) emitSymbolicPhase(angle *circuit.Expr, wires []wire) {
	for i := 0; i < len(wires) && p.err == nil; i++ {
		p.emitSymbolicMCRZ(angle.Scale(math.Ldexp(1, -i)), wires[:len(wires)-i])
	}
	p.phaseTerms = append(p.phaseTerms, angle.Scale(math.Ldexp(1, -len(wires))))
}

// maxMergedTerms bounds the symbolic angles that are summed into one RZ.
const maxMergedTerms = 64

// addSymbolicRZ commutes the pending diagonal and X gates of w through RZ(angle),
// and merges it with an earlier symbolic RZ in the same segment.
func (c *commuter) addSymbolicRZ(angle *circuit.Expr, w wire) {
	if c.flushNonCommuting(w) {
		angle = angle.Scale(-1)
	}
	s := &c.segments[c.current[w]]
	if s.isZero {
		return
	}
	if s.symbolic != 0 {
		if earlier := &c.exprs[c.gates[s.symbolic-1].ref]; (*earlier).Size()+angle.Size() <= maxMergedTerms {
			*earlier = (*earlier).Add(angle)
			return
		}
	}
	if c.emitSymbolicMCRZ(angle, []wire{w}); c.err == nil {
		s.symbolic, s.gates = int32(len(c.gates)), s.gates+1
	}
}

func (w *translator) writeSymbolicRZ(angle *circuit.Expr, q wire) {
	if w.flushBeforeDiagonal(q) {
		angle = angle.Scale(-1)
	}
	if w.isZero[q] {
		return
	}
	op := circuit.Op{Gate: circuit.RZ, Targets: w.useOperands(q), Exprs: []*circuit.Expr{angle}}
	if !w.device.Has(device.RZ) {
		op.Gate, op.Exprs = circuit.U, []*circuit.Expr{circuit.Const(0), circuit.Const(0), angle}
		w.phaseTerms = append(w.phaseTerms, angle.Scale(-0.5))
	}
	w.writeOp(op)
}
