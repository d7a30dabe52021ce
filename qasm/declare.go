package qasm

import (
	"maps"
	"math"

	"github.com/qneuron/qneuron/circuit"
)

// symbol is a symbol table entry: a register, a value, an array or a subroutine. Gates have their own table.
type symbol struct {
	register   *register
	value      *expr
	variable   *variable // behind value, if that is not a constant
	array      *array
	subroutine *subroutine

	name     string
	scope    int
	shadowed *symbol // the entry with the same name in an enclosing scope
}

// constants is shared by all parsers, and never changed.
var constants = newConstants()

func newConstants() map[string]*symbol {
	constant := func(x float64, kind valueType) *symbol { return &symbol{value: &expr{value: value{x: x, kind: kind}}} }
	pi, tau, e := constant(math.Pi, floatType), constant(2*math.Pi, floatType), constant(math.E, floatType)
	return map[string]*symbol{
		"pi": pi, "π": pi, "tau": tau, "τ": tau, "euler": e, "ℇ": e,
		"true": {value: &expr{value: newBool(true)}}, "false": {value: &expr{value: newBool(false)}},
	}
}

func (p *parser) defineConstants() { maps.Copy(p.symbols, constants) }

func (p *parser) openScope() (mark int) {
	p.scope++
	return len(p.localSymbols)
}

func (p *parser) closeScope(mark int) {
	for _, s := range p.localSymbols[mark:] {
		p.symbols[s.name] = s.shadowed
	}
	p.localSymbols = p.localSymbols[:mark]
	p.scope--
}

// parseNewName parses the identifier of a declaration.
func (p *parser) parseNewName() lexeme {
	name := p.next()
	if name.kind != nameToken {
		name.failf("expected an identifier, found %v", name)
	}
	if p.keywords[name.text] {
		name.failf("%v is a reserved word, and cannot be a name", name)
	}
	return name.lexeme
}

func (p *parser) declareSymbol(name lexeme, s *symbol) {
	s.name, s.scope, s.shadowed = name.text, p.scope, p.symbols[name.text]
	if s.shadowed != nil && s.shadowed.scope == p.scope {
		name.failf("%v is already declared", name)
	}
	if p.scope == 0 && s.register != nil {
		if gate := p.findGate(name.text); gate != nil && !gate.assumed {
			name.failf("%v is already the name of a gate", name)
		}
	}
	p.symbols[name.text] = s
	if p.scope > 0 {
		p.localSymbols = append(p.localSymbols, s)
	}
}

// parseDesignator parses an optional constant size in brackets. It returns nil if there is none.
func (p *parser) parseDesignator() (size *expr) {
	if !p.accept("[") {
		return nil
	}
	size = p.parseConstant()
	p.expect("]")
	return size
}

// parseRegisterDeclaration parses a declaration after the keyword qreg, creg, qubit or bit.
func (p *parser) parseRegisterDeclaration(keyword lexeme) statement {
	var designator *expr
	oldStyle := keyword.text == "qreg" || keyword.text == "creg"
	if !oldStyle {
		designator = p.parseDesignator()
	}
	name := p.parseNewName()
	if oldStyle {
		designator = p.parseDesignator()
	}
	r := &register{quantum: keyword.text[0] == 'q', members: span{step: 1, size: 1, scalar: designator == nil}}
	p.declareSymbol(name, &symbol{register: r})

	c := p.builder.circuit
	add, available, noun := c.AddClbits, circuit.MaxClbits-c.Clbits(), "bits"
	if p.scope > 0 || p.scratchNames[name.text] {
		add, p.builder.needsSimplification = c.AddScratchBits, true
	}
	if r.quantum {
		add, available, noun = c.AddQubits, circuit.MaxQubits-c.Qubits(), "qubits"
		if c.Physical() {
			name.failf("the register %v cannot be mixed with physical qubits such as $0", name)
		}
	}
	if designator != nil {
		if size := designator.evaluateNumber(); size < 0 || size > float64(available) {
			name.failf("the register %v has %.0f %s, but the limit allows 0 to %d", name, size, noun, available)
		}
		r.members.size = designator.evaluateInteger()
	}
	// Qiskit allows empty registers. They are not added to the circuit.
	if r.members.size > 0 {
		added, err := add(name.text, r.members.size)
		if err != nil {
			name.failf("%v", err)
		}
		r.members.first = added.First
	}
	target := &operand{at: name, register: r}
	initializer := &expr{at: name}
	if !r.quantum && p.version == V3 && p.accept("=") {
		if isMeasureName(p.peek().text) {
			return p.parseMeasurement(p.next().lexeme, target)
		}
		initializer = p.parseExpression()
	}
	// A global register starts at 0, and a local one is cleared each time that it is declared.
	if p.expect(";"); r.quantum || p.scope == 0 && initializer.isConstant() && initializer.value.x == 0 {
		return nil
	}
	return &bitAssignment{target, initializer}
}

// parseTypeWidth parses the optional width after the type name typ. It returns 0 if there is none.
func (p *parser) parseTypeWidth(typ lexeme) (width int) {
	if !containsWord(typ.text, scalarTypes) {
		typ.failf("the type %v is not supported here: use int, uint, float, angle, bool, bit or duration", typ)
	}
	if size := p.parseDesignator(); size != nil {
		if width = size.evaluateInteger(); width < 1 || width > circuit.MaxClbits {
			size.at.failf("the width %v is outside the limits of 1 and %d", size.at, circuit.MaxClbits)
		}
	}
	return width
}

const scalarTypes = "int uint float angle bool bit duration stretch"

func (p *parser) parseInputDeclaration() {
	typ := p.next().lexeme
	width := p.parseTypeWidth(typ)
	name := p.parseNewName()
	p.expect(";")
	p.declareSymbol(name, &symbol{value: &expr{value: castValue(typ, width, p.lookupInput(name, typ))}})
}

// lookupInput returns the value given for an input, or else declares it as a parameter of the circuit.
func (p *parser) lookupInput(name, typ lexeme) value {
	x, ok := p.options.Inputs[name.text]
	switch {
	case !ok && containsWord(typ.text, "float angle"):
		p.inputs = append(p.inputs, name.text)
		p.builder.circuit.AddParameters(name.text)
		return newSymbolic(circuit.Param(name.text))
	case !ok:
		name.failf("the input %v has no value, and only a float or an angle can stay unbound", name)
	case math.IsNaN(x) || math.IsInf(x, 0):
		name.failf("the input %v has the value %v, which is not a finite number", name, x)
	case containsWord(typ.text, "int uint bool bit") && x != math.Trunc(x):
		name.failf("the input %v has the value %v, but its type is %s", name, x, typ.text)
	}
	p.inputs = append(p.inputs, name.text)
	if typ.text == "duration" {
		return value{x: x, kind: secondsType}
	}
	return value{x: x, kind: floatType}
}

// alias is a let statement.
type alias struct {
	at       lexeme
	register *register
	parts    []operand
}

func (p *parser) parseAliasDeclaration() statement {
	a := &alias{at: p.parseNewName()}
	if p.defining != nil {
		a.at.failf("the alias %v cannot be declared inside a gate definition", a.at)
	}
	p.expect("=")
	for more := true; more; more = p.accept("++") {
		part := p.parseOperand()
		if a.parts = append(a.parts, part); part.register.quantum != a.parts[0].register.quantum {
			part.at.failf("%v cannot be concatenated with %v: one holds qubits and the other bits", part.at, a.parts[0].at)
		}
	}
	p.expect(";")
	a.register = &register{quantum: a.parts[0].register.quantum}
	p.declareSymbol(a.at, &symbol{register: a.register})
	return a
}

func (a *alias) estimateSize(b *builder) {
	a.execute(b)
	b.chargeSteps(1 + a.parts[0].countSteps() + float64(len(a.register.members.list)))
}

func (a *alias) execute(*builder) {
	if len(a.parts) == 1 {
		a.register.members = a.parts[0].resolveSpan()
		return
	}
	parts, size := make([]span, len(a.parts)), 0
	for i, part := range a.parts {
		parts[i] = part.resolveSpan()
		if size += parts[i].size; size > circuit.MaxQubits {
			a.at.failf("the alias %v is longer than the limit of %d", a.at, circuit.MaxQubits)
		}
	}
	list := make([]int32, 0, size)
	for _, members := range parts {
		for i := range members.size {
			list = append(list, int32(members.at(i)))
		}
	}
	a.register.members = span{list: list, step: 1, size: len(list)}
}
