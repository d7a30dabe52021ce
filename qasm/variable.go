package qasm

import (
	"cmp"
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// variable is a classical variable. The parser tracks its value for as long as that does
// not depend on a measurement, and then spills it to a scratch register of the circuit.
type variable struct {
	value value
	name  lexeme
	typ   lexeme // if the text is empty, values are not cast
	width int

	serial     int   // its position in the order of declaration
	isConstant bool  // it cannot be assigned
	initial    *expr // its constant initializer, until the parser sees an assignment to it

	storage      span // its scratch register, once it has needed one
	isSpilled    bool
	dynamicDepth int // builder.dynamicDepth at its declaration
}

func (p *parser) newVariable(name, typ lexeme, width int) *variable {
	p.variableCount++
	return &variable{name: name, typ: typ, width: width, serial: p.variableCount}
}

// declareVariable declares a name whose value changes as statements run.
func (p *parser) declareVariable(name, typ lexeme, width int) *variable {
	v := p.newVariable(name, typ, width)
	p.declareSymbol(name, &symbol{value: v.newRead(), variable: v})
	return v
}

func (v *variable) newRead() *expr { return &expr{at: v.name, op: variableOp, slot: &v.value, size: 1} }

func (v *variable) cast(at lexeme, x value) value {
	if at.text = v.typ.text; at.text == "" {
		return x
	}
	return castValue(at, v.width, x)
}

// newZero returns the value of v before it is assigned.
func (v *variable) newZero() value {
	if v.typ.text == "duration" {
		return value{kind: secondsType}
	}
	return v.cast(v.name, value{})
}

// initialize starts a new lifetime of v, with the value x.
func (v *variable) initialize(b *builder, x value) {
	v.dynamicDepth = b.dynamicDepth
	v.assign(b, v.name, x)
}

func (v *variable) assign(b *builder, at lexeme, x value) {
	if v.value, v.isSpilled = x, false; x.runtime != nil || b.dynamicDepth != v.dynamicDepth {
		v.spill(b, at)
	}
}

// spill stores the value of v in its scratch register.
func (v *variable) spill(b *builder, at lexeme) {
	if v.isSpilled {
		return
	}
	width, isAngle := v.width, v.typ.text == "angle" && v.width > 0
	switch {
	case v.typ.text == "bool" || v.typ.text == "bit":
		width = max(width, 1)
	case v.typ.text == "int" || v.typ.text == "uint":
		width = min(cmp.Or(width, circuit.MaxOperandBits), circuit.MaxOperandBits)
	case !isAngle:
		at.failf("the variable %v would depend on measured bits, which is only supported for the types bit, bool, int, uint and angle[n]", v.name)
	}
	if v.storage.size == 0 {
		v.storage = b.allocateScratch(at, v.name.text, width)
	}
	b.storeBits(at, v.storage, v.value.toBitPattern().toClassical(at))
	signed := v.typ.text == "int"
	v.value, v.isSpilled = newRuntime(circuit.ReadBits(v.storage.first, width).Truncate(width, signed), width, signed), true
	if isAngle {
		v.value = v.value.toAngle()
	}
}

// region marks the start of statements that may run under a condition on measured bits.
type region struct{ assignedCount, variableCount int }

func (p *parser) beginRegion() region { return region{len(p.assigned), p.variableCount} }

// endRegion returns the variables that are declared before r and assigned in it.
func (p *parser) endRegion(r region) []*variable {
	outer := slices.DeleteFunc(slices.Clone(p.assigned[r.assignedCount:]), func(v *variable) bool { return v.serial > r.variableCount })
	slices.SortFunc(outer, func(a, b *variable) int { return a.serial - b.serial })
	outer = slices.Compact(outer)
	p.assigned = append(p.assigned[:r.assignedCount], outer...)
	return outer
}

// parseValueDeclaration parses the declaration of a constant or a variable.
func (p *parser) parseValueDeclaration(typ lexeme, isConstant bool) statement {
	width := p.parseTypeWidth(typ)
	name := p.parseNewName()
	var initializer *expr
	switch {
	case typ.text == "stretch" && !p.peekIs("="):
		initializer = p.newStretch(name)
	case p.accept("="):
		initializer = p.parseExpression()
	case isConstant:
		name.failf("the constant %v has no value", name)
	default:
		initializer = &expr{value: (&variable{name: name, typ: typ, width: width}).newZero()}
	}
	p.expect(";")
	e := p.foldConstants(&expr{at: typ, op: castOp, x: initializer, width: width})
	if typ.text == "bit" {
		e.bigValue = initializer.bigValue
	}
	if e.isConstant() && (isConstant || p.defining != nil) {
		p.declareSymbol(name, &symbol{value: e})
		return nil
	}
	if p.defining != nil {
		name.failf("%v is not a constant, and a gate definition cannot declare variables", name)
	}
	v := p.declareVariable(name, typ, width)
	if v.isConstant = isConstant; e.isConstant() {
		v.initial = e
	}
	return &binding{v, e}
}

// binding initializes a variable at its declaration.
type binding struct {
	variable    *variable
	initializer *expr
}

func (s *binding) estimateSize(b *builder) {
	b.chargeSteps(1 + s.initializer.countSteps())
	s.variable.value, s.variable.isSpilled, s.variable.dynamicDepth = s.initializer.evaluate(), false, b.dynamicDepth
}

func (s *binding) execute(b *builder) { s.variable.initialize(b, s.initializer.evaluate()) }

// parseAssignment parses an assignment to the symbol s, after its name.
func (p *parser) parseAssignment(name lexeme, s *symbol) statement {
	target := p.parseReference(name, s)
	if containsWord(p.peek().text, "+ - * / % ** & | ^ << >>") {
		operator := p.next()
		p.expect("=")
		return p.finishAssignment(s, target, p.foldConstants(&expr{at: operator.lexeme, op: operator.text, x: target, y: p.parseExpression()}))
	}
	p.expect("=")
	if target.op == bitsOp && isMeasureName(p.peek().text) {
		return p.parseMeasurement(p.next().lexeme, target.bits)
	}
	return p.finishAssignment(s, target, p.parseExpression())
}

// finishAssignment parses the semicolon of an assignment to target, which is a reference to s.
func (p *parser) finishAssignment(s *symbol, target, source *expr) statement {
	p.expect(";")
	switch at := target.at; {
	case p.defining != nil:
		at.failf("%v cannot be assigned inside a gate definition", at)
	case s.register != nil:
		return &bitAssignment{target.bits, source}
	case s.array == nil && (s.variable == nil || s.variable.isConstant), s.array != nil && s.array.isReadonly:
		at.failf("%v is read-only, and cannot be assigned", at)
	case p.subroutine != nil && s.scope == 0:
		at.failf("the global variable %v cannot be assigned inside a subroutine", at)
	case s.array != nil:
		return p.newArrayAssignment(target, source)
	}
	return p.newAssignment(target.at, s.variable, target.bits, source)
}

// bitAssignment assigns to the bits of a classical register.
type bitAssignment struct {
	target *operand
	source *expr
}

func (s *bitAssignment) estimateSize(b *builder) {
	b.chargeSteps(1 + s.target.countSteps() + s.source.countSteps())
}

func (s *bitAssignment) execute(b *builder) {
	at, members := s.target.at, s.target.resolveSpan()
	if literal := s.source.bigValue; literal != nil && literal.BitLen() <= members.size {
		for i := range members.size {
			b.storeBits(at, newScalarSpan(members.at(i)), circuit.Literal(int64(literal.Bit(i))))
		}
		return
	}
	x := s.source.evaluate().toBitPattern()
	if x.runtime == nil && x.x >= math.Ldexp(1, members.size) || x.runtime != nil && x.runtime.Operator == circuit.BitsOp && int(x.width) > members.size {
		at.failf("the value at %v does not fit in the %d bits of %v", s.source.at, members.size, at)
	}
	b.storeBits(at, members, x.toClassical(at))
}

// assignment assigns to a variable, or to some of its bits.
type assignment struct {
	imperativeStatement
	at       lexeme
	variable *variable
	bits     *operand // nil for the whole variable
	source   *expr
}

func (p *parser) newAssignment(at lexeme, v *variable, bits *operand, source *expr) statement {
	p.imperativeCount++
	p.assigned, v.initial = append(p.assigned, v), nil
	return &assignment{at: at, variable: v, bits: bits, source: source}
}

func (s *assignment) execute(b *builder) {
	b.chargeSteps(1 + s.source.countSteps())
	v, x := s.variable, s.source.evaluate()
	if s.bits == nil {
		v.assign(b, s.at, v.cast(s.at, wrapInteger(v.typ.text, v.width, x)))
		return
	}
	old := v.value.toBitPattern()
	if old.width == 0 || old.kind != integerType {
		s.at.failf("%v has no bits to index: give its type a width, as in uint[8]", s.at)
	}
	members := s.bits.resolveWithin(span{step: 1, size: min(int(old.width), circuit.MaxOperandBits)})
	e, source := old.toClassical(s.at), x.toClassical(s.at)
	for i := range members.size {
		shift := circuit.Literal(int64(members.at(i)))
		e = e.Apply("&", circuit.Literal(^(1<<members.at(i)))).Apply("|", source.Extract(i, 1).Apply("<<", shift))
	}
	if e.Operator != circuit.LiteralOp && members.isContiguous() {
		v.spill(b, s.at)
		b.storeBits(s.at, span{first: v.storage.first + members.at(0), step: 1, size: members.size}, source)
		return
	}
	if x = newRuntime(e.Truncate(int(old.width), old.signed), int(old.width), old.signed); v.typ.text == "angle" {
		x = x.toAngle()
	}
	v.assign(b, s.at, x)
}

// wrapInteger reduces a static integer to the range of a sized integer type.
func wrapInteger(typ string, width int, v value) value {
	if v.kind == integerType && v.runtime == nil && width > 0 && width < 53 && math.Abs(v.x) < exactIntegerLimit && containsWord(typ, "int uint bit") {
		v.x = float64(circuit.Literal(int64(v.x)).Truncate(width, typ == "int").Value)
	}
	return v
}
