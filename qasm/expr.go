package qasm

import (
	"cmp"
	"math"
	"math/big"

	"github.com/qneuron/qneuron/internal/text"
)

// expr is an expression tree. Constant subexpressions are folded during parsing.
type expr struct {
	at       lexeme
	op       string // a version 3 operator, a function name, or one of the constants below
	x, y     *expr
	value    value        // of a constant
	bigValue *big.Int     // of an integer literal that value cannot represent exactly
	slot     *value       // of a variable
	bits     *operand     // the classical bits of bitsOp, the indices of indexOp, or the slice of arrayOp
	array    *array       // of arrayOp
	indices  []*expr      // of arrayOp
	compute  func() value // of computedOp
	width    int          // of a cast's target type, whose name is at; the dimension of sizeofOp
	size     int          // the number of nodes that evaluate visits
}

const (
	constantOp = ""
	variableOp = "variable"
	bitsOp     = "bits"
	indexOp    = "index" // bits of the integer x
	arrayOp    = "array"
	sizeofOp   = "sizeof"
	castOp     = "cast"
	computedOp = "computed" // a stretch or a durationof
)

func (e *expr) isConstant() bool { return e.op == constantOp }

// markVariableSize records each non-nil, non-constant expression as one that determines the size of
// a statement.
func (p *parser) markVariableSize(expressions ...*expr) {
	for _, e := range expressions {
		if e != nil && !e.isConstant() {
			p.variableSizeCount++
		}
	}
}

// countSteps returns the cost of evaluating e against the expansion limit.
func (e *expr) countSteps() float64 {
	if e == nil {
		return 0
	}
	return float64(e.size / 2)
}

func (e *expr) evaluate() value {
	switch e.op {
	case constantOp:
		return e.value
	case variableOp:
		return *e.slot
	case bitsOp:
		return readSpan(e.at, e.bits.resolveSpan())
	case indexOp:
		return e.selectBits()
	case arrayOp:
		if len(e.getShape()) > 0 {
			e.at.failf("%v is an array here, not a number", e.at)
		}
		return e.evaluateArray().data[0]
	case sizeofOp:
		return value{x: float64(e.x.evaluateArray().shape[e.width])}
	case computedOp:
		return e.compute()
	case castOp:
		return castValue(e.at, e.width, e.x.evaluate())
	}
	if e.y == nil {
		return applyUnary(e.op, e.at, e.x.evaluate())
	}
	x := e.x.evaluate()
	if x.symbolic == nil && x.runtime == nil && (e.op == "&&" && x.x == 0 || e.op == "||" && x.x != 0) {
		return newBool(x.x != 0)
	}
	y := e.y.evaluate()
	if e.y.bigValue != nil {
		if result, ok := compareWithBigInt(x, e.op, e.y.bigValue); ok {
			return result
		}
	}
	if e.x.bigValue != nil {
		if result, ok := compareWithBigInt(y, mirrorOperator.Replace(e.op), e.x.bigValue); ok {
			return result
		}
	}
	return applyBinary(e.op, e.at, x, y)
}

// evaluateArithmetic is a fast path of evaluate, for + - * / and % on known numbers, which is most of the
// work in loops and gate definitions. ok is false for any other expression, and for any error.
func (e *expr) evaluateArithmetic() (n number, ok bool) {
	if e.y == nil {
		v := &e.value
		if e.slot != nil {
			v = e.slot
		} else if !e.isConstant() {
			return n, false
		}
		return number{v.x, v.kind}, v.kind <= floatType && !v.truncated && v.runtime == nil && v.symbolic == nil
	}
	a, ok := e.x.evaluateArithmetic()
	if !ok || len(e.op) != 1 {
		return n, false
	}
	b, ok := e.y.evaluateArithmetic()
	switch n.kind = max(a.kind, b.kind); e.op[0] {
	case '+':
		n.x = a.x + b.x
	case '-':
		n.x = a.x - b.x
	case '*':
		n.x = a.x * b.x
	case '/':
		n.x, ok = a.x/b.x, ok && n.kind == floatType
	case '%':
		n.x = computeMod(a.x, b.x)
	default:
		return n, false
	}
	return n, ok && math.Abs(a.x)+math.Abs(b.x)+math.Abs(n.x) < exactIntegerLimit
}

// evaluateNumber evaluates e and rejects a duration.
func (e *expr) evaluateNumber() float64 {
	if n, ok := e.evaluateArithmetic(); ok {
		return n.x
	}
	return e.toNumber(e.evaluate())
}

func (e *expr) toNumber(v value) float64 {
	if v.requireStatic(e.at); v.isDuration() {
		e.at.failf("expected a number, but %v evaluates to a duration", e.at)
	}
	return requireFinite(e.at, v).x
}

// evaluateAngle evaluates the argument of a gate, which may be symbolic.
func (e *expr) evaluateAngle() value {
	if n, ok := e.evaluateArithmetic(); ok {
		return newFloat(n.x)
	}
	v := e.evaluate()
	if e.rejectTruncation(v); v.symbolic != nil || v.runtime != nil {
		v.kind = floatType
		return v
	}
	return newFloat(e.toNumber(v))
}

// evaluateReal evaluates an exponent.
func (e *expr) evaluateReal() float64 { return e.toNumber(e.evaluateAngle()) }

// rejectTruncation fails if e depends on an inexact integer division, such as 1/2,
// which OpenQASM 3 truncates although its author nearly always means a fraction.
func (e *expr) rejectTruncation(v value) {
	if v.truncated {
		e.at.failf("the expression at %v truncates an integer division, as 1/2 gives 0: write 1.0/2 for a fraction, or int(1/2) to truncate", e.at)
	}
}

// evaluateInteger evaluates an index, a size or a count.
func (e *expr) evaluateInteger() int {
	x := e.evaluateNumber()
	if x != math.Trunc(x) || math.Abs(x) >= exactIntegerLimit {
		e.at.failf("expected an integer below 2^53, but %v evaluates to %v", e.at, x)
	}
	return int(x)
}

// getPrecedence returns the precedence of a binary operator, or 0 for any other token.
func (p *parser) getPrecedence(operator string) int {
	switch operator {
	case "*", "/":
		return 10
	case "+", "-":
		return 9
	}
	if p.version == V2 {
		return 0
	}
	switch operator {
	case "%":
		return 10
	case "<<", ">>":
		return 8
	case "<", "<=", ">", ">=":
		return 7
	case "==", "!=":
		return 6
	case "&":
		return 5
	case "^":
		return 4
	case "|":
		return 3
	case "&&":
		return 2
	case "||":
		return 1
	}
	return 0
}

func (p *parser) parseExpression() *expr { return p.parseBinary(1) }

// parseConstant parses an expression that must be a constant. A variable that has not
// been assigned since its constant initializer counts as one.
func (p *parser) parseConstant() *expr {
	outer := p.needsConstant
	p.needsConstant = true
	e := p.parseExpression()
	if p.needsConstant = outer; !e.isConstant() {
		e.at.failf("expected a constant, and %v is not one", e.at)
	}
	return e
}

// parseBinary parses by precedence climbing, consuming operators of at least minPrecedence.
func (p *parser) parseBinary(minPrecedence int) *expr {
	e := p.parseUnary()
	for {
		precedence := p.getPrecedence(p.peek().text)
		if precedence < minPrecedence {
			return e
		}
		operator := p.next()
		depth := p.shortCircuitDepth
		if operator.text == "&&" || operator.text == "||" {
			p.shortCircuitDepth++
		}
		y := p.parseBinary(precedence + 1)
		p.shortCircuitDepth = depth
		e = p.foldConstants(&expr{at: operator.lexeme, op: operator.text, x: e, y: y})
	}
}

// parseUnary parses unary operators and exponentiation, which has the higher precedence.
func (p *parser) parseUnary() *expr {
	p.enterNesting()
	defer p.leaveNesting()
	if t := p.peek(); t.text == "-" || t.text == "+" || t.text == "!" || t.text == "~" {
		p.next()
		return p.foldConstants(&expr{at: t.lexeme, op: t.text, x: p.parseUnary()})
	}
	base := p.parsePrimary()
	if t := p.peek(); t.text == "**" || t.text == "^" && p.version == V2 {
		p.next()
		return p.foldConstants(&expr{at: t.lexeme, op: "**", x: base, y: p.parseUnary()})
	}
	return base
}

func (p *parser) parsePrimary() *expr {
	t := p.next()
	switch {
	case t.kind == numberToken, t.kind == stringToken && p.version == V3:
		return p.parseLiteral(t)
	case t.text == "(":
		e := p.parseExpression()
		p.expect(")")
		return e
	case t.kind != nameToken:
		t.failf("expected a number or an identifier, found %v", t)
	case p.keywords[t.text] && containsWord(t.text, scalarTypes):
		width := p.parseTypeWidth(t.lexeme)
		return p.foldConstants(&expr{at: t.lexeme, op: castOp, width: width, x: p.parseArguments(t.lexeme, 1)[0]})
	case t.text == "sizeof" && p.keywords[t.text]:
		return p.parseSizeof(t.lexeme)
	case t.text == "durationof" && p.keywords[t.text]:
		return p.parseDurationOf(t.lexeme)
	}
	s := p.symbols[t.text]
	switch {
	case s != nil && s.subroutine != nil:
		return p.parseCallExpression(t.lexeme, s.subroutine)
	case s == nil && p.version == V3 && isMeasureName(t.text):
		return p.hoistMeasurement(t.lexeme, p.parseQubitOperand())
	case p.peekIs("("):
		return p.parseFunctionCall(t.lexeme)
	case s == nil && p.keywords[t.text]:
		t.failf("%v is not supported in an expression", t)
	case s == nil:
		t.failf("%v is not declared", t)
	case s.variable != nil && s.variable.initial != nil && (p.needsConstant || p.defining != nil):
		s = &symbol{value: s.variable.initial}
	case p.defining != nil && s.scope == 0 && (s.value == nil || !s.value.isConstant()) && (s.register == nil || !s.register.quantum):
		t.failf("%v is not a constant, and cannot be used inside a gate definition", t)
	}
	return p.parseReference(t.lexeme, s)
}

// parseReference parses any indices that follow the name of s, and returns its value.
func (p *parser) parseReference(name lexeme, s *symbol) (e *expr) {
	switch {
	case s.register != nil && s.register.quantum:
		name.failf("%v holds qubits, which cannot be used in an expression", name)
	case s.register != nil:
		bits := p.parseIndices(name, s.register)
		return &expr{at: name, op: bitsOp, bits: &bits, size: 1 + 2*int(bits.countSteps())}
	case s.array != nil:
		e = p.parseArrayIndices(name, s.array)
	default:
		if d := p.defining; d != nil {
			d.ignoresParams, d.nonAnalytic = d.ignoresParams && s.value.isConstant(), d.nonAnalytic || s.value.value.symbolic != nil
		}
		e = new(*s.value)
		e.at = name
	}
	if p.version == V2 || !p.peekIs("[") {
		return e
	}
	bits := p.parseIndices(name, nil)
	e = &expr{at: name, op: indexOp, x: e, bits: &bits, size: 1 + e.size + 2*int(bits.countSteps())}
	if index := bits.indices[0].index; e.x.isConstant() && len(bits.indices) == 1 && index != nil && index.isConstant() {
		return &expr{at: name, value: e.evaluate()}
	}
	if p.defining != nil {
		p.defining.nonAnalytic = true
	}
	return e
}

func (p *parser) parseLiteral(t token) *expr {
	e := &expr{at: t.lexeme, value: parseLiteralValue(t)}
	if e.value.kind == integerType && e.value.x >= exactIntegerLimit {
		e.bigValue = parseBigInt(t.text)
	}
	if p.version == V2 && e.value.kind == integerType {
		e.value.kind = floatType
	} else if next := p.peek(); next.kind == nameToken && !e.value.isDuration() {
		if duration, ok := newDuration(e.value.x, next.text); ok {
			p.next()
			return &expr{at: t.lexeme, value: duration}
		}
	}
	return e
}

func (p *parser) parseFunctionCall(name lexeme) *expr {
	if op, ok := operatorsByName[name.text]; ok {
		args := p.parseArguments(name, 2)
		return p.foldConstants(&expr{at: name, op: op, x: args[0], y: args[1]})
	}
	if functions[name.text] == nil && name.text != "popcount" {
		name.failf("the function %v is not supported", name)
	}
	return p.foldConstants(&expr{at: name, op: name.text, x: p.parseArguments(name, 1)[0]})
}

// parseArguments parses exactly n parenthesized arguments of name.
func (p *parser) parseArguments(name lexeme, n int) (args []*expr) {
	if p.accept("(") {
		p.parseList(")", func() { args = append(args, p.parseExpression()) })
		p.expect(")")
	}
	if len(args) != n {
		name.failf("%v takes %s, not %d", name, text.Plural(n, "parameter"), len(args))
	}
	return args
}

// foldConstants evaluates e if its operands are constant, and otherwise computes its size.
func (p *parser) foldConstants(e *expr) *expr {
	y := cmp.Or(e.y, &expr{})
	if e.x.isConstant() && y.isConstant() {
		*e = expr{at: e.at, value: e.evaluate()}
		return e
	}
	if e.size = 1 + e.x.size + y.size; e.size > maxExpressionTerms {
		e.at.failf("at %v the expression exceeds the limit of %d terms", e.at, maxExpressionTerms)
	}
	if p.defining != nil && !containsWord(e.op, "+ - * /") {
		p.defining.nonAnalytic = true
	}
	return e
}
