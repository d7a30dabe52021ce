package qasm

import (
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/text"
)

// subroutine is a def, which is inlined at each call.
type subroutine struct {
	name       lexeme
	parameters []parameter
	result     *variable // nil if it returns nothing
	returnFlag *variable
	body       block
	depth      int // the nesting depth of the subroutines that it calls
}

// parameter is a formal parameter, of which one of the three pointers is set.
type parameter struct {
	variable *variable
	array    *array
	qubits   *register
	size     int   // of qubits; 0 for a single qubit
	shape    []int // of array, as declared
}

// parseSubroutine parses a definition after the keyword def.
func (p *parser) parseSubroutine() {
	d := &subroutine{name: p.parseNewName()}
	if old := p.findGate(d.name.text); old != nil && !old.assumed || p.symbols[d.name.text] != nil {
		d.name.failf("%v is already defined", d.name)
	}
	mark := p.openScope()
	p.expect("(")
	p.parseList(")", func() { d.parameters = append(d.parameters, p.parseParameter()) })
	if p.expect(")"); p.accept("->") {
		typ := p.next().lexeme
		d.result = p.newVariable(d.name, typ, p.parseTypeWidth(typ))
	}
	if brace := p.peek(); brace.text != "{" {
		p.expect("{")
	}
	offset := len(p.raisedFlags)
	d.returnFlag, p.subroutine = p.newFlag(d.name, "returned"), d
	body := p.parseBody()
	d.body, p.subroutine = append(p.handleFlag(d.returnFlag, offset), body...), nil
	p.closeScope(mark)
	if d.depth++; d.depth > maxNesting {
		d.name.failf("%v nests subroutines beyond the limit of %d levels", d.name, maxNesting)
	}
	p.declareSymbol(d.name, &symbol{subroutine: d})
}

func (p *parser) parseParameter() (param parameter) {
	switch typ := p.next().lexeme; typ.text {
	case "qubit":
		if size := p.parseDesignator(); size != nil {
			param.size = size.evaluateInteger()
		}
		param.qubits = &register{quantum: true}
		p.declareSymbol(p.parseNewName(), &symbol{register: param.qubits})
	case "readonly", "mutable":
		keyword := p.peek().lexeme
		p.expect("array")
		param.array = p.parseArrayType(keyword)
		param.shape, param.array.isReadonly = param.array.shape, typ.text == "readonly"
		p.declareSymbol(p.parseNewName(), &symbol{array: param.array})
	default:
		width := p.parseTypeWidth(typ)
		param.variable = p.declareVariable(p.parseNewName(), typ, width)
	}
	return param
}

// parseReturn parses a return statement after its keyword.
func (p *parser) parseReturn(keyword lexeme) statement {
	d := p.subroutine
	switch {
	case d == nil:
		keyword.failf("%v is not inside a subroutine", keyword)
	case p.peekIs(";") != (d.result == nil):
		keyword.failf("%v must have a value exactly if %v declares a return type", keyword, d.name)
	}
	var statements block
	if d.result != nil {
		statements = block{p.newAssignment(keyword, d.result, nil, p.parseExpression())}
	}
	p.expect(";")
	return append(statements, p.raiseFlag(keyword, d.returnFlag))
}

// hoistedStatement is a call or a measurement within an expression. It runs before the
// statement that contains it, and leaves its value in a variable.
type hoistedStatement interface {
	statement
	getResult() *variable
	// asAssignment returns a copy that assigns to the result instead of declaring it.
	asAssignment() statement
}

// hoistedResult is the variable that receives the value of a hoistedStatement.
type hoistedResult struct {
	imperativeStatement
	result       *variable
	isAssignment bool
}

func (h *hoistedResult) getResult() *variable { return h.result }

func (h *hoistedResult) setResult(b *builder, x value) {
	if h.isAssignment {
		h.result.assign(b, h.result.name, x)
	} else {
		h.result.initialize(b, x)
	}
}

// hoist schedules s before the current statement, and returns its value.
func (p *parser) hoist(at lexeme, s hoistedStatement) *expr {
	if p.shortCircuitDepth > 0 {
		at.failf("%v is not supported on the right of && or ||: assign its result to a variable first", at)
	}
	p.prelude = append(p.prelude, s)
	return s.getResult().newRead()
}

type subroutineCall struct {
	hoistedResult
	at        lexeme
	callee    *subroutine
	arguments []*expr // a qubit argument has only its bits field
}

// parseSubroutineCall parses the arguments of a call. Without parentheses, it accepts the
// gate-like syntax of early drafts, as in "prepare q;".
func (p *parser) parseSubroutineCall(name lexeme, d *subroutine) *subroutineCall {
	if p.defining != nil {
		name.failf("the subroutine %v cannot be called inside a gate definition", name)
	}
	c, end := &subroutineCall{at: name, callee: d}, ";"
	if p.accept("(") {
		end = ")"
	}
	p.parseList(end, func() {
		switch i := len(c.arguments); {
		case i == len(d.parameters):
			name.failf("%v takes only %s", name, text.Plural(i, "argument"))
		case d.parameters[i].qubits != nil:
			c.arguments = append(c.arguments, &expr{bits: new(p.parseQubitOperand())})
		default:
			e := p.parseExpression()
			if a := d.parameters[i].array; a != nil && (len(e.getShape()) != len(a.shape) || e.array.isReadonly && !a.isReadonly) {
				e.at.failf("%v does not match the array parameter %d of %v", e.at, i+1, name)
			}
			c.arguments = append(c.arguments, e)
		}
	})
	if end == ")" {
		p.expect(")")
	}
	if len(c.arguments) != len(d.parameters) {
		name.failf("%v takes %s, not %d", name, text.Plural(len(d.parameters), "argument"), len(c.arguments))
	}
	if p.subroutine != nil {
		p.subroutine.depth = max(p.subroutine.depth, d.depth)
	}
	p.imperativeCount++
	return c
}

// parseCallExpression parses a call whose value is used.
func (p *parser) parseCallExpression(name lexeme, d *subroutine) *expr {
	if d.result == nil {
		name.failf("%v returns no value", name)
	}
	c := p.parseSubroutineCall(name, d)
	c.result = p.newVariable(name, d.result.typ, d.result.width)
	return p.hoist(name, c)
}

func (c subroutineCall) asAssignment() statement {
	c.isAssignment = true
	return &c
}

func (c *subroutineCall) execute(b *builder) {
	b.checkCanceled()
	// An argument may contain a durationof that calls d, so all are evaluated before any is bound.
	d, base := c.callee, len(b.angles)
	for i, param := range d.parameters {
		var x value
		if param.variable != nil {
			x = c.arguments[i].evaluate()
		}
		b.angles = append(b.angles, x)
	}
	values := b.angles[base:]
	b.angles = b.angles[:base]
	for i, param := range d.parameters {
		e := c.arguments[i]
		switch b.chargeSteps(1 + e.countSteps()); {
		case param.qubits != nil:
			members := e.bits.resolveSpan()
			if members.size != max(param.size, 1) {
				e.bits.at.failf("%v has %s, but %v takes %d", e.bits.at, text.Plural(members.size, "qubit"), c.at, max(param.size, 1))
			}
			members.scalar = param.size == 0
			param.qubits.members = members
		case param.array != nil:
			view := e.evaluateArray()
			if param.shape[0] != 0 && !slices.Equal(view.shape, param.shape) {
				e.at.failf("%v has the dimensions %v, but %v takes %v", e.at, view.shape, c.at, param.shape)
			}
			param.array.shape, param.array.data, param.array.dynamicDepth = view.shape, view.data, view.dynamicDepth
		default:
			param.variable.initialize(b, param.variable.cast(e.at, values[i]))
		}
	}
	if b.chargeSteps(1); d.result != nil {
		d.result.initialize(b, d.result.newZero())
	}
	if d.body.execute(b); c.result != nil {
		c.setResult(b, d.result.value)
	}
}

// scratchMeasurement is a measurement that has no register as its target.
type scratchMeasurement struct {
	hoistedResult
	at     lexeme
	qubits operand
	bits   *span // shared with the copy that asAssignment makes
}

func (p *parser) newScratchMeasurement(keyword lexeme, qubits operand) *scratchMeasurement {
	if p.defining != nil {
		keyword.failf("%v cannot be used inside a gate definition", keyword)
	}
	p.imperativeCount++
	return &scratchMeasurement{at: keyword, qubits: qubits, bits: new(span)}
}

// hoistMeasurement returns the value of a measurement within an expression.
func (p *parser) hoistMeasurement(keyword lexeme, qubits operand) *expr {
	m, name, typ := p.newScratchMeasurement(keyword, qubits), keyword, keyword
	name.text, typ.text = "outcome", "bit"
	m.result = p.newVariable(name, typ, 0)
	return p.hoist(keyword, m)
}

func (m scratchMeasurement) asAssignment() statement {
	m.isAssignment = true
	return &m
}

func (m *scratchMeasurement) execute(b *builder) {
	qubits := m.qubits.resolveSpan()
	b.chargeSteps(1 + m.qubits.countSteps() + float64(qubits.size))
	if qubits.size == 0 {
		m.qubits.at.failf("%v has no qubits to measure", m.qubits.at)
	}
	if m.bits.size != qubits.size {
		*m.bits = b.allocateScratch(m.at, "outcome", qubits.size)
	}
	for i := range qubits.size {
		b.appendOp(&m.at, circuit.Op{Gate: circuit.Measure, Targets: []circuit.Qubit{qubits.getBroadcastQubit(i)}, Clbit: m.bits.at(i)})
	}
	if v := m.result; v != nil {
		// The measurement writes the variable's storage directly.
		v.storage, v.value, v.isSpilled = *m.bits, readSpan(m.at, *m.bits), true
	}
}
