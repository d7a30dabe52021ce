package transpile

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/recognize"
)

const (
	maxRecognizedWires = 14
	// recognitionBudget bounds the amplitude updates spent on one circuit.
	recognitionBudget = 1 << 28
)

// recognizer identifies named blocks by simulation. Other tools export a multi-controlled or
// diagonal gate as a definition of CX gates, which hides its structure from the passes. Only the first
// conversion of a source adds to known, so later ones may run concurrently.
type recognizer struct {
	known map[string]*recognizedGate // by the encoding of a block; nil if it is neither
	spent int64
}

// recognizedGate is a diagonal gate, conjugated by H on the operand hadamardIndex unless that is none.
type recognizedGate struct {
	angles        []float64
	hadamardIndex int
	phase         float64 // global
	form          diagonalForm
}

// replaceBlock emits the block that starts at operation begin in a cheaper form, if it has one, and
// returns the index of its end.
func (r *recognizer) replaceBlock(p *program, begin int) (end int, ok bool) {
	body, ok := scanBlock(p.source, begin)
	if !ok {
		return 0, false
	}
	found, seen := r.known[string(body.encoding)]
	if work := int64(body.end-begin+64) << len(body.wires); !seen && r.spent+work <= recognitionBudget {
		r.spent += work
		if found = body.simulateBlock(p); found != nil && found.form.cost > body.cost {
			found = nil
		}
		r.known[string(body.encoding)] = found
	}
	if found != nil {
		found.emitGates(p, body.wires)
	}
	return body.end, found != nil
}

func (a *recognizedGate) emitGates(p *program, wires []wire) {
	if p.addGlobalPhase(a.phase); a.hadamardIndex == none {
		a.emitDiagonal(p, wires)
		return
	}
	target, last := wires[a.hadamardIndex], len(a.angles)-1
	if a.angles[last] == math.Pi && !slices.ContainsFunc(a.angles[:last], func(angle float64) bool { return angle != 0 }) {
		p.emitMCX(append(slices.Delete(wires, a.hadamardIndex, a.hadamardIndex+1), target)...)
		return
	}
	p.emitH(target)
	a.emitDiagonal(p, wires)
	p.emitH(target)
}

func (a *recognizedGate) emitDiagonal(p *program, wires []wire) {
	if isWorthTabulating(len(wires), a.form.cost) {
		p.emitDiagonalTable(a.angles, wires)
	} else {
		p.emitForm(a.form, wires)
	}
}

// blockBody is a block of gates, with its qubits numbered in order of appearance.
type blockBody struct {
	begin, end int
	wires      []wire
	cost       int
	encoding   []byte
	operands   []circuit.Qubit // a buffer
}

// scanBlock describes the block that starts at begin, and reports whether it is worth simulating.
func scanBlock(c *circuit.Circuit, begin int) (b blockBody, ok bool) {
	const cheapestToffoli = 6
	b.begin = begin
	for depth := 1; depth > 0; {
		if b.end = max(b.end, begin) + 1; b.end == c.Len() {
			return b, false
		}
		switch op := c.At(b.end); {
		case op.Gate == circuit.Begin:
			depth++
		case op.Gate == circuit.End:
			depth--
		case !op.Gate.HasMatrix() || op.Exprs != nil || op.Width() > maxRecognizedWires || !b.addOp(&op):
			return b, false
		}
	}
	return b, len(b.wires) > 2 && b.cost >= cheapestToffoli
}

func (b *blockBody) addOp(op *circuit.Op) bool {
	b.cost += estimatePhaseCost(op.Width(), math.Pi)
	b.encoding = append(b.encoding, byte(op.Gate), byte(op.Width()))
	local := b.toLocalQubits(*op)
	for i := range local.Width() {
		b.encoding = binary.LittleEndian.AppendUint32(b.encoding, uint32(local.Operand(i)))
	}
	for _, param := range op.Params {
		b.encoding = binary.LittleEndian.AppendUint64(b.encoding, math.Float64bits(param))
	}
	return len(b.wires) <= maxRecognizedWires
}

// simulateBlock returns the gate that the block implements, or nil if it is not recognized.
func (b *blockBody) simulateBlock(p *program) *recognizedGate {
	probe := recognize.NewProbe(len(b.wires))
	for i := b.begin; i <= b.end; i++ {
		if op := p.source.At(i); op.Gate.Unitary() {
			probe.Apply(b.toLocalQubits(op))
		}
	}
	// The tolerance is the gates' part of the error budget, which must also cover
	// the rounding error in a ratio of two small amplitudes.
	tolerance := min(float64(b.end-b.begin)*p.tolerance, 1e-10)
	for hadamardIndex := none; hadamardIndex < len(b.wires); hadamardIndex++ {
		if angles, phase := probe.Diagonal(hadamardIndex, tolerance); angles != nil {
			for i, angle := range angles {
				angles[i] = snapAngle(angle, tolerance)
			}
			return &recognizedGate{angles, hadamardIndex, phase, p.findCheapestForm(angles)}
		}
	}
	return nil
}

// toLocalQubits renumbers the qubits of op by their index in b.wires, and adds new ones to it.
func (b *blockBody) toLocalQubits(op circuit.Op) circuit.Op {
	return op.Remap(func(q int) int {
		if !slices.Contains(b.wires, wire(q)) {
			b.wires = append(b.wires, wire(q))
		}
		return slices.Index(b.wires, wire(q))
	}, &b.operands)
}
