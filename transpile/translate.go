package transpile

import (
	"math"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// translator converts a placed program to the device's instructions. It defers one-qubit gates,
// because part of each often commutes through the next two-qubit gate and saves a pulse.
type translator struct {
	*program
	out     *circuit.Circuit
	pending []kak.SU2
	isZero  []bool // by qubit: still |0⟩, on which a diagonal gate has no effect
	qubits  []circuit.Qubit
	params  []float64
}

func (p *program) translateBasis() (*circuit.Circuit, error) {
	if p.device.HasUnboundedRZZ() {
		groupSymbolicZZ(p)
	}
	w := translator{program: p, out: p.source.CopyEmptyPhysical(p.device.NumQubits()), pending: newFilledSlice(p.wireCount, kak.I)}
	w.isZero = newFilledSlice(p.wireCount, !p.AnyInput)
	size := 3*len(p.gates) + 4*p.countTwoQubitGates()
	w.out.Reserve(size, size+p.countTwoQubitGates(), size/2)
	for i := 0; i < len(p.gates) && p.err == nil; i++ {
		switch g := &p.gates[i]; g.opcode {
		case opUnitary1Q:
			if w.addPending(g.pair[0], g.getSU2()); p.NoOptimize {
				w.flushPending(g.pair[0])
			}
		case opMCPhase:
			w.writeControlledPhase(g.getAngle(), g.pair[0], g.pair[1])
		case opCanonical2Q:
			w.writeCanonical(g.getCoordinates(), g.pair[0], g.pair[1])
		case opSymbolicRZ:
			w.writeSymbolicRZ(p.exprs[g.ref], g.pair[0])
		case opSymbolicZZ:
			w.writeSymbolicZZ(p.exprs[g.ref], g.pair[0], g.pair[1])
		case opLabel:
			w.writeLabel(p.gates[i:])
		default:
			w.writeInstruction(g)
		}
		p.checkCanceled(i)
	}
	for q := range wire(p.wireCount) {
		if p.AnyInput { // otherwise these gates are unobservable
			w.flushPending(q)
		}
	}
	w.writeGlobalPhase()
	return w.out, p.err
}

func (w *translator) writeOp(op circuit.Op) {
	if w.err == nil {
		w.err = w.out.Append(op)
	}
}

// useOperands returns wires as the operands of the next instruction, and clears isZero for them.
func (w *translator) useOperands(wires ...wire) []circuit.Qubit {
	w.qubits = w.qubits[:0]
	for _, q := range wires {
		w.qubits, w.isZero[q] = append(w.qubits, circuit.Qubit(q)), false
	}
	return w.qubits
}

func (w *translator) writeNative(g device.Gate, wires ...wire) {
	w.writeOp(g.Op(w.useOperands(wires...)))
}

func (w *translator) writeRotation(g device.Gate, unreduced float64, wires ...wire) {
	angle := w.reduceAngle(unreduced)
	if w.addGlobalPhase(math.Pi * math.Round((unreduced-angle)/(2*math.Pi))); angle != 0 && (g != device.RZ || !w.isZero[wires[0]]) {
		if w.params = w.params[:0]; g == device.RZ && !w.device.Has(g) {
			w.addGlobalPhase(-angle / 2)
			g, w.params = device.U, append(w.params, 0, 0)
		}
		w.params = append(w.params, roundAngle(angle))
		w.writeOp(g.Op(w.useOperands(wires...), w.params...))
	}
}

// roundAngle removes the rounding error from a multiple of π/16, so that the output is readable.
func roundAngle(angle float64) float64 {
	const step = math.Pi / 16
	if nearest := math.Round(angle/step) * step; math.Abs(angle-nearest) < 1e-13 {
		return nearest
	}
	return angle
}

// writeLabel writes gates[0], which opens or closes a named block. It first flushes the one-qubit
// gates that the following instructions would flush, so that they stay inside the block.
func (w *translator) writeLabel(gates []gate) {
	op := w.source.At(int(gates[0].ref))
	for i := 1; op.Gate == circuit.End && i < len(gates) && (gates[i].opcode == opBarrier || gates[i].opcode == opMeasure); i++ {
		w.flushBeforeInstruction(&gates[i])
	}
	w.writeOp(op)
}

// flushBeforeInstruction writes the pending gates on the wires of g, except for their unobservable parts.
func (w *translator) flushBeforeInstruction(g *gate) {
	for _, q := range w.getWires(g) {
		if g.opcode == opMeasure && w.flushBeforeDiagonal(q) {
			w.pending[q] = kak.X
		} else if g.opcode == opMeasure || g.opcode == opReset {
			w.pending[q] = kak.I
		}
		w.flushPending(q)
	}
}

func (w *translator) writeInstruction(g *gate) {
	w.flushBeforeInstruction(g)
	wires := w.getWires(g)
	switch g.opcode {
	case opMeasure:
		w.writeOp(circuit.Op{Gate: circuit.Measure, Targets: w.useOperands(wires...), Clbit: int(g.ref)})
	case opReset:
		w.writeNative(device.Reset, wires...)
	case opBarrier:
		op := circuit.Op{Gate: circuit.Barrier, Targets: w.useOperands(wires...)}
		if g.ref != 0 {
			op = w.classicalOps[g.ref-1]
		}
		w.writeOp(op)
	case opDelay:
		w.writeDelay(g, wires)
	case opIf:
		w.writeOp(circuit.Op{Gate: circuit.If, Cond: w.conditions[g.ref]})
	case opElse:
		w.writeOp(circuit.Op{Gate: circuit.Else})
	default:
		w.writeOp(circuit.Op{Gate: circuit.End})
	}
}
