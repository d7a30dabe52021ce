package transpile

import (
	"math"
	"math/cmplx"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// maxTableWires is the width of the largest diagonal that is stored as a table of angles.
const maxTableWires = 20

// converter converts the operations of a circuit to IR gates.
type converter struct {
	*program
	wireMap  []wire // the wire of each qubit; nil is the identity
	open     []circuit.Gate
	operands []wire
}

// convertSource converts the source to IR. If keepBlocks is true, named blocks become labels.
// Otherwise recognized blocks are replaced, and the markers of the others are removed.
func convertSource(j *compilation, keepBlocks bool, tolerance float64) *program {
	c := j.source
	p := &program{compilation: j, wireCount: c.Qubits(), start: newIdentityMap(c.Qubits()), end: newIdentityMap(c.Qubits()), tolerance: tolerance, remainingBudget: errorBudget / 2}
	if size := min(c.Len(), MaxGates); p.checkGateLimit(size) {
		p.gates = make([]gate, 0, size+size/8)
	}
	r := converter{program: p}
	for i := 0; i < c.Len() && p.err == nil; i++ {
		op := c.At(i)
		if keepBlocks && (op.Gate == circuit.Begin || op.Gate == circuit.End && r.open[len(r.open)-1] == circuit.Begin) {
			p.emitGate(gate{opcode: opLabel, ref: int32(i)})
		} else if op.Gate == circuit.Begin && !j.DisableDiagonalSynthesis {
			if end, ok := j.recognizer.replaceBlock(p, i); ok {
				i = end
				continue
			}
		}
		r.addOp(&op)
	}
	for len(r.open) > 0 { // a circuit built in Go may leave a condition open
		r.addOp(&circuit.Op{Gate: circuit.End})
	}
	return p
}

func (r *converter) addOp(op *circuit.Op) {
	r.operands = r.operands[:0]
	for i := range op.Width() {
		r.operands = append(r.operands, wire(op.Operand(i).Index()))
	}
	if r.wireMap != nil {
		mapWires(r.operands, r.wireMap)
	}
	switch wires := r.operands; op.Gate {
	case circuit.Measure:
		r.emitGate(gate{opcode: opMeasure, ref: int32(op.Clbit)}, wires...)
	case circuit.Reset:
		r.emitGate(gate{opcode: opReset}, wires...)
	case circuit.Barrier:
		r.emitGate(gate{opcode: opBarrier}, wires...)
	case circuit.Delay:
		r.emitDelay(op, wires)
	case circuit.Store:
		r.emitClassicalOp(op, 0)
	case circuit.Begin, circuit.While, circuit.If, circuit.Else, circuit.End:
		r.addMarker(op)
	case circuit.Hypergraph:
		r.addHypergraph(op, wires)
	default:
		r.flipOpenControls(op.Controls, wires)
		if op.Exprs != nil {
			r.addSymbolicGate(op, wires)
		} else if len(op.Targets) == 1 {
			r.addOneTargetGate(op, wires)
		} else {
			r.addTwoTargetGate(op, wires)
		}
		r.flipOpenControls(op.Controls, wires)
	}
}

func (r *converter) addMarker(op *circuit.Op) {
	switch last := len(r.open) - 1; op.Gate {
	case circuit.Begin:
		r.open = append(r.open, op.Gate)
	case circuit.If:
		r.open = append(r.open, op.Gate)
		r.emitGate(gate{opcode: opIf, ref: int32(len(r.conditions))})
		r.conditions = append(r.conditions, op.Cond)
	case circuit.While:
		r.open = append(r.open, op.Gate)
		r.emitClassicalOp(op, 1)
	case circuit.Else:
		r.emitGate(gate{opcode: opElse})
	default:
		if r.open[last] == circuit.If {
			r.emitGate(gate{opcode: opEndIf})
		}
		if r.open[last] == circuit.While {
			r.emitClassicalOp(op, -1)
		}
		r.open = r.open[:last]
	}
}

// emitClassicalOp emits a store or a loop marker as a barrier on every wire, across which
// no pass moves a gate or keeps knowledge of a state.
func (r *converter) emitClassicalOp(op *circuit.Op, depthChange float64) {
	r.classicalOps = append(r.classicalOps, *op)
	r.emitGate(gate{opcode: opBarrier, ref: int32(len(r.classicalOps)), values: [4]float64{depthChange}}, newIdentityMap(r.wireCount)...)
}

func (r *converter) flipOpenControls(controls []circuit.Qubit, wires []wire) {
	for i, q := range controls {
		if q.Negated() {
			r.emitX(wires[i])
		}
	}
}

func (r *converter) addOneTargetGate(op *circuit.Op, wires []wire) {
	controls, target := wires[:len(wires)-1], wires[len(wires)-1]
	switch {
	case op.Gate == circuit.X:
		r.emitMCX(wires...)
	case op.Gate == circuit.RZ:
		r.emitMCRZ(op.Params[0], wires...)
	case len(controls) == 0:
		u, phase := kak.SplitPhase(op.Gate.Matrix2(op.Params...))
		r.emit1Q(target, u)
		r.addGlobalPhase(phase)
	case op.Gate.Class() == circuit.Diagonal:
		r.emitPhase(cmplx.Phase(op.Gate.Matrix2(op.Params...)[1][1]), wires...)
	default:
		r.addControlled(op.Gate.Matrix2(op.Params...), wires)
	}
}

// addControlled emits the one-qubit gate m under controls, as a diagonal gate in its eigenbasis.
func (r *converter) addControlled(m circuit.Matrix2, wires []wire) {
	controls, target := wires[:len(wires)-1], wires[len(wires)-1]
	u, shift := kak.SplitPhase(m)
	if math.Abs(shift) > math.Pi/2 {
		u, shift = kak.SU2{A: -u.A, B: -u.B}, r.reduceAngle(shift+math.Pi)
	}
	basis, angle := u.Axis()
	if r.reduceAngle(shift+angle/2) == 0 { // put the eigenvalue 1 first
		basis, angle = kak.X.Then(basis), -angle
	}
	r.emit1Q(target, basis.Inverse())
	if r.reduceAngle(shift-angle/2) == 0 {
		r.emitPhase(angle, wires...)
	} else {
		r.emitPhase(shift, controls...)
		r.emitMCRZ(angle, wires...)
	}
	r.emit1Q(target, basis)
}

// addTwoTargetGate decomposes op as a conjugated one-target gate, so that only that gate needs the controls.
func (r *converter) addTwoTargetGate(op *circuit.Op, wires []wire) {
	n := len(op.Controls)
	a, b := wires[n], wires[n+1]
	switch {
	case op.Gate == circuit.Swap && n == 0:
		r.emitSwap(a, b)
	case op.Gate == circuit.Swap:
		r.emitMCX(b, a)
		r.emitMCX(wires...)
		r.emitMCX(b, a)
	case op.Gate == circuit.ECR && n == 0:
		r.emitRZX(math.Pi/2, a, b)
		r.emitMCX(a)
	case op.Gate == circuit.ECR:
		r.emitRZX(math.Pi/4, a, b)
		r.emitMCX(wires[:n+1]...)
		r.emitRZX(-math.Pi/4, a, b)
	case op.Gate == circuit.RXX:
		r.emitH(a)
		r.emitH(b)
		r.emitRZZ(op.Params[0], wires...)
		r.emitH(a)
		r.emitH(b)
	default:
		r.emitRZZ(op.Params[0], wires...)
	}
}

func (r *converter) emitRZX(angle float64, a, b wire) {
	r.emitH(b)
	r.emitRZZ(angle, a, b)
	r.emitH(b)
}

// emitRZZ emits RZZ on the last two wires, controlled by the others.
func (r *converter) emitRZZ(angle float64, wires ...wire) {
	n := len(wires) - 2
	a, b := wires[n], wires[n+1]
	if n == 0 {
		r.addGlobalPhase(-angle / 2)
		angle = r.reduceAngle(angle)
		r.emitPhase(angle, a)
		r.emitPhase(angle, b)
		r.emitPhase(-2*angle, a, b)
		return
	}
	r.emitMCX(b, a)
	r.emitMCRZ(angle, wires[:n+1]...)
	r.emitMCX(b, a)
}

func (r *converter) addHypergraph(op *circuit.Op, wires []wire) {
	if n := len(wires); !r.DisableDiagonalSynthesis && n <= maxTableWires && op.Graph.Len() > 1<<n/16 {
		signs, angles := op.Graph.Signs(), make([]float64, 1<<n)
		for x := range angles {
			if signs.At(x) < 0 {
				angles[x] = math.Pi
			}
		}
		r.emitDiagonalTable(angles, wires)
		return
	}
	r.checkGateLimit(len(r.gates) + op.Graph.Len())
	for edge := range op.Graph.Edges() {
		if r.err != nil {
			return
		}
		r.emitPhase(math.Pi, selectWires(wires, int(edge))...)
	}
}
