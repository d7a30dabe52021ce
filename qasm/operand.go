package qasm

import (
	"strconv"

	"github.com/qneuron/qneuron/circuit"
)

// span is a strided range of size elements. They are qubit or bit indices or, if list is not nil,
// indices into list.
type span struct {
	list              []int32
	first, step, size int
	scalar            bool // one qubit or bit, as opposed to a register of size 1
}

func newScalarSpan(index int) span { return span{first: index, step: 1, size: 1, scalar: true} }

func (s span) at(i int) int {
	if s.list != nil {
		return int(s.list[s.first+i*s.step])
	}
	return s.first + i*s.step
}

// isContiguous reports whether the members are consecutive ascending indices.
func (s span) isContiguous() bool {
	if s.list == nil {
		return s.step == 1 || s.size < 2
	}
	for i := range s.size {
		if s.at(i) != s.at(0)+i {
			return false
		}
	}
	return true
}

// register is a declared register, an alias, or a formal qubit parameter of a gate.
type register struct {
	quantum bool
	formal  bool // a formal parameter, bound on each call
	members span
}

// operand is a register or a part of one.
type operand struct {
	at       lexeme
	register *register
	indices  []selector // applied in order
}

// selector is one index, an inclusive range, or a set.
type selector struct {
	index             *expr
	start, step, stop *expr // each may be nil
	set               []*expr
}

func (s *selector) countSteps() float64 {
	total := s.index.countSteps() + s.start.countSteps() + s.step.countSteps() + s.stop.countSteps()
	for _, e := range s.set {
		total += 0.5 + e.countSteps()
	}
	return total
}

// countSteps returns the cost of resolving o against the expansion limit.
func (o *operand) countSteps() (total float64) {
	for i := range o.indices {
		total += o.indices[i].countSteps() + float64(min(i, 1))
	}
	return total
}

func (p *parser) parseOperand() operand {
	t := p.next()
	if t.kind == physicalToken {
		return p.parsePhysicalQubit(t.lexeme)
	}
	s := p.symbols[t.text]
	switch {
	case t.kind != nameToken:
		t.failf("expected a register, found %v", t)
	case s == nil:
		t.failf("%v is not declared", t)
	case s.register == nil:
		t.failf("%v is not a register", t)
	case p.defining != nil && !s.register.formal:
		t.failf("%v is not one of the qubits of the gate %q", t, p.defining.name)
	}
	return p.parseIndices(t.lexeme, s.register)
}

func (p *parser) parseQubitOperand() operand {
	o := p.parseOperand()
	if !o.register.quantum {
		o.at.failf("%v holds classical bits, not qubits", o.at)
	}
	return o
}

// parseQubitOperands parses the operands that end a statement, and its semicolon.
func (p *parser) parseQubitOperands() (operands []operand) {
	p.parseList(";", func() { operands = append(operands, p.parseQubitOperand()) })
	p.expect(";")
	return operands
}

func (p *parser) parsePhysicalQubit(name lexeme) operand {
	index, err := strconv.Atoi(name.text[1:])
	switch {
	case p.version == V2:
		name.failf("physical qubits such as %v need OpenQASM 3", name)
	case p.defining != nil:
		name.failf("the physical qubit %v cannot be used inside a gate definition", name)
	case err != nil || index >= circuit.MaxQubits:
		name.failf("%v is not a physical qubit: expected $0 to $%d", name, circuit.MaxQubits-1)
	}
	if err := p.builder.circuit.UsePhysical(index + 1); err != nil {
		name.failf("%v: %v", name, err)
	}
	return operand{at: name, register: &register{quantum: true, members: newScalarSpan(index)}}
}

// parseIndices parses the optional indices after the name of register r, or of a variable if r is nil.
func (p *parser) parseIndices(name lexeme, r *register) operand {
	o := operand{at: name, register: r}
	for p.accept("[") {
		if r != nil && r.formal {
			name.failf("%v is one qubit of a gate, and takes no index", name)
		}
		s := p.parseSelector("]")
		if p.version == V2 && (s.index == nil || s.index.evaluateNumber() < 0) {
			name.failf("in OpenQASM 2 the index of %v must be one non-negative integer", name)
		}
		p.expect("]")
		o.indices = append(o.indices, s)
	}
	return o
}

// parseSelector parses i, a:b, a:step:b or {i, j}, up to the token end.
func (p *parser) parseSelector(end string) (s selector) {
	if p.accept("{") {
		s.set = []*expr{}
		p.parseList("}", func() { s.set = append(s.set, p.parseExpression()) })
		p.expect("}")
		return s
	}
	bound := func() *expr {
		if next := p.peek().text; next == ":" || next == end {
			return nil
		}
		return p.parseExpression()
	}
	if !p.peekIs(":") {
		if s.start = p.parseExpression(); !p.peekIs(":") {
			return selector{index: s.start}
		}
	}
	p.next()
	if s.stop = bound(); p.accept(":") {
		s.step, s.stop = s.stop, bound()
	}
	p.markVariableSize(s.start, s.step, s.stop)
	return s
}

// evaluateStep returns the step of a range.
func (s *selector) evaluateStep() int {
	if s.step == nil {
		return 1
	}
	step := s.step.evaluateInteger()
	if step == 0 {
		s.step.at.failf("the range step %v evaluates to 0", s.step.at)
	}
	return step
}

// countRange returns the number of elements in the inclusive range start:step:stop.
func countRange(start, step, stop int) int {
	if stop != start && (stop < start) != (step < 0) {
		return 0
	}
	return (stop-start)/step + 1
}

func (o *operand) resolveSpan() span { return o.resolveWithin(o.register.members) }

// resolveWithin applies the indices of o to members.
func (o *operand) resolveWithin(members span) span {
	for i := range o.indices {
		if members.scalar {
			o.at.failf("%v is not a register here, and takes no index", o.at)
		}
		members = o.applySelector(members, &o.indices[i])
	}
	return members
}

func (o *operand) applySelector(from span, s *selector) span {
	switch {
	case s.index != nil:
		return newScalarSpan(from.at(o.evaluateIndex(s.index, from.size)))
	case s.set != nil:
		list := make([]int32, len(s.set))
		for i, e := range s.set {
			list[i] = int32(from.at(o.evaluateIndex(e, from.size)))
		}
		return span{list: list, step: 1, size: len(list)}
	}
	start, step, stop := 0, s.evaluateStep(), from.size-1
	if step < 0 {
		start, stop = stop, start
	}
	if s.start != nil {
		start = o.evaluateIndex(s.start, from.size)
	}
	if s.stop != nil {
		stop = o.evaluateIndex(s.stop, from.size)
	}
	return span{list: from.list, first: from.first + start*from.step, step: step * from.step, size: countRange(start, step, stop)}
}

// evaluateIndex evaluates an index, which counts from the end if it is negative.
func (o *operand) evaluateIndex(e *expr, size int) int {
	index := e.evaluateInteger()
	if index < -size || index >= size {
		o.at.failf("the index %d is out of range for %v, whose size is %d", index, o.at, size)
	}
	if index < 0 {
		index += size
	}
	return index
}

// broadcastOperands pushes the resolved operands on b.spans. It returns them, and the common size of
// the registers among them, or 1 if all are scalar.
func (b *builder) broadcastOperands(operands []operand) (spans []span, repeatCount int) {
	base, repeatCount := len(b.spans), 1
	var sized *operand
	for i := range operands {
		o := &operands[i]
		if len(o.indices) == 0 {
			b.spans = append(b.spans, o.register.members)
		} else {
			members := o.resolveSpan()
			b.spans = append(b.spans, members)
		}
		switch members := &b.spans[len(b.spans)-1]; {
		case members.scalar:
		case sized == nil:
			sized, repeatCount = o, members.size
		case members.size != repeatCount:
			o.at.failf("%v has size %d, but %v has size %d", o.at, members.size, sized.at, repeatCount)
		}
	}
	return b.spans[base:], repeatCount
}

func (b *builder) popSpans(spans []span) { b.spans = b.spans[:len(b.spans)-len(spans)] }

// getBroadcastQubit returns the qubit of s in application i of a broadcast gate.
func (s span) getBroadcastQubit(i int) circuit.Qubit {
	if s.scalar {
		i = 0
	}
	return circuit.Qubit(s.at(i))
}

// chargeOperands charges the cost of resolving operands, and returns their broadcast size.
func (b *builder) chargeOperands(operands []operand) float64 {
	for i := range operands {
		b.chargeSteps(operands[i].countSteps())
	}
	if len(operands) == 0 || operands[0].register.formal {
		return 1
	}
	spans, repeatCount := b.broadcastOperands(operands)
	b.popSpans(spans)
	return float64(max(repeatCount, 1))
}
