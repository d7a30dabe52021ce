package qasm

import (
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/text"
)

type measurement struct {
	at           lexeme
	qubits, bits operand
}

// parseMeasurement parses a measurement after its keyword. bits is nil for the forms "measure q -> c" and "measure q".
func (p *parser) parseMeasurement(keyword lexeme, bits *operand) statement {
	qubits := p.parseQubitOperand()
	if bits == nil && p.accept(";") {
		return p.newScratchMeasurement(keyword, qubits)
	}
	if bits == nil {
		p.expect("->")
		if s := p.symbols[p.peek().text]; s != nil && s.variable != nil {
			return p.finishAssignment(s, p.parseReference(p.next().lexeme, s), p.hoistMeasurement(keyword, qubits))
		}
		if bits = new(p.parseOperand()); bits.register.quantum {
			bits.at.failf("%v holds qubits, not classical bits", bits.at)
		}
	}
	if p.expect(";"); p.defining != nil {
		keyword.failf("%v cannot be used inside a gate definition", keyword)
	}
	return &measurement{keyword, qubits, *bits}
}

func (m *measurement) estimateSize(b *builder) {
	b.chargeSteps(m.bits.countSteps() + b.chargeOperands([]operand{m.qubits}))
}

func (m *measurement) execute(b *builder) {
	qubits, bits := m.qubits.resolveSpan(), m.bits.resolveSpan()
	if qubits.size != bits.size {
		m.bits.at.failf("%s of %v cannot be measured into %s of %v",
			text.Plural(qubits.size, "qubit"), m.qubits.at, text.Plural(bits.size, "bit"), m.bits.at)
	}
	for i := range qubits.size {
		b.appendOp(&m.at, circuit.Op{Gate: circuit.Measure, Targets: []circuit.Qubit{qubits.getBroadcastQubit(i)}, Clbit: bits.at(i)})
	}
}

// instruction is a reset, a barrier or a delay.
type instruction struct {
	at       lexeme
	gate     circuit.Gate
	duration *expr
	operands []operand
}

// parseInstruction parses a reset, barrier or delay after its keyword.
func (p *parser) parseInstruction(keyword lexeme) statement {
	s := &instruction{at: keyword, gate: circuit.Reset}
	switch keyword.text {
	case "barrier":
		s.gate = circuit.Barrier
	case "delay":
		p.expect("[")
		s.gate, s.duration = circuit.Delay, p.parseExpression()
		p.expect("]")
	}
	if s.operands = p.parseQubitOperands(); len(s.operands) == 0 {
		if s.gate == circuit.Reset || p.defining != nil {
			keyword.failf("%v requires qubit operands here", keyword)
		}
		all := &register{quantum: true, members: span{step: 1, size: p.builder.circuit.Qubits()}}
		s.operands = []operand{{at: keyword, register: all}}
	}
	if p.defining != nil {
		// A reset is not allowed in a gate, but Qiskit exports "initialize" with resets.
		p.defining.nonAnalytic = true
		p.defining.irreversible = p.defining.irreversible || s.gate == circuit.Reset
	}
	return s
}

func (s *instruction) estimateSize(b *builder) {
	b.chargeSteps(s.duration.countSteps())
	for i := range s.operands {
		qubits := b.chargeOperands(s.operands[i : i+1])
		if s.gate == circuit.Barrier || s.duration != nil { // one operation covers all the qubits
			qubits = countGateSteps(int(qubits))
		}
		b.chargeSteps(qubits)
	}
}

func (s *instruction) execute(b *builder) {
	if b.gateSink != nil {
		return
	}
	op := circuit.Op{Gate: s.gate, Targets: s.resolveQubits()}
	if s.gate == circuit.Reset {
		b.applyToEach(&s.at, op, op.Targets)
		return
	}
	if s.duration != nil {
		d := b.evaluateDuration(s.duration)
		if op.Params = []float64{d.Seconds}; len(d.Terms) > 0 {
			op.Params[0], op.Duration = 0, new(d)
		}
	}
	if op.Targets = removeDuplicates(op.Targets); len(op.Targets) > 0 {
		b.appendOp(&s.at, op)
	}
}

func (s *instruction) resolveQubits() (qubits []circuit.Qubit) {
	for _, o := range s.operands {
		members := o.resolveSpan()
		for i := range members.size {
			qubits = append(qubits, members.getBroadcastQubit(i))
		}
	}
	return qubits
}

// applyToEach adds op once for each of qubits, with that as its target.
func (b *builder) applyToEach(at *lexeme, op circuit.Op, qubits []circuit.Qubit) {
	for i := range qubits {
		op.Targets = qubits[i : i+1]
		b.appendOp(at, op)
	}
}

// removeDuplicates keeps the first occurrence of each qubit, in order.
func removeDuplicates(qubits []circuit.Qubit) []circuit.Qubit {
	if slices.IsSorted(qubits) {
		return slices.Compact(qubits)
	}
	seen := make(map[circuit.Qubit]bool, len(qubits))
	return slices.DeleteFunc(qubits, func(q circuit.Qubit) bool {
		again := seen[q]
		seen[q] = true
		return again
	})
}
