package qasm

import "github.com/qneuron/qneuron/circuit"

// branch is an if statement. It is resolved during parsing if its condition is
// static, and otherwise becomes a branch of the circuit.
type branch struct {
	at                   lexeme
	condition            *expr
	thenBlock, elseBlock block
	assigned             []*variable // the outer variables that the blocks assign
}

// parseIf parses an if statement after its keyword.
func (p *parser) parseIf(keyword lexeme) statement {
	s := &branch{at: keyword}
	p.expect("(")
	if p.version == V3 || p.hasClassicalExtensions {
		p.parseAsVersion3(func() { s.condition = p.parseExpression() })
	} else {
		// Version 2 allows only the form "register == value".
		s.condition = &expr{op: "==", x: p.parsePrimary()}
		s.condition.at = p.peek().lexeme
		p.expect("==")
		if s.condition.y = p.parsePrimary(); s.condition.x.op != bitsOp {
			s.condition.x.at.failf("expected a classical register, found %v", s.condition.x.at)
		}
	}
	p.expect(")")
	start := p.beginRegion()
	if s.thenBlock = p.parseBody(); p.version == V3 && p.accept("else") {
		s.elseBlock = p.parseBody()
	}
	s.assigned = p.endRegion(start)
	p.variableSizeCount++
	return s
}

// evaluateCondition returns the truth of e as an expression, which is a literal if it is static.
func (e *expr) evaluateCondition() *circuit.ClassicalExpr {
	v := e.evaluate()
	if v.runtime != nil {
		return v.toBitPattern().toClassical(e.at)
	}
	return circuit.Literal(int64(newBool(e.toNumber(v) != 0).x))
}

func (s *branch) estimateSize(b *builder) {
	b.chargeSteps(1 + s.condition.countSteps())
	// The common comparison of bits with a constant is known to be dynamic without evaluating it.
	if e := s.condition; e.op != "==" || e.x.op != bitsOp || !e.y.isConstant() {
		if condition := e.evaluateCondition(); condition.Operator == circuit.LiteralOp {
			s.selectBlock(condition).estimateSize(b)
			return
		}
	}
	b.chargeSteps(2 * markerSteps)
	s.thenBlock.estimateSize(b)
	s.elseBlock.estimateSize(b)
}

func (s *branch) selectBlock(condition *circuit.ClassicalExpr) block {
	if condition.Value != 0 {
		return s.thenBlock
	}
	return s.elseBlock
}

func (s *branch) execute(b *builder) {
	if b.isMetered {
		b.chargeSteps(1 + 2*markerSteps + s.condition.countSteps())
	}
	condition := s.condition.evaluateCondition()
	if condition.Operator == circuit.LiteralOp {
		s.selectBlock(condition).execute(b)
		return
	}
	b.spillVariables(s.at, s.assigned)
	b.executeDynamic(s.at, circuit.If, condition, func() {
		if s.thenBlock.execute(b); len(s.elseBlock) > 0 {
			b.appendOp(&s.at, circuit.Op{Gate: circuit.Else})
			s.elseBlock.execute(b)
		}
	})
}

// spillVariables moves variables to the circuit, before statements that assign them conditionally.
func (b *builder) spillVariables(at lexeme, variables []*variable) {
	b.chargeSteps(float64(len(variables)))
	for _, v := range variables {
		v.spill(b, at)
	}
}

// executeDynamic calls body inside an If or a While of the circuit.
func (b *builder) executeDynamic(at lexeme, marker circuit.Gate, condition *circuit.ClassicalExpr, body func()) {
	b.appendOp(&at, circuit.Op{Gate: marker, Cond: circuit.NewCondition(condition)})
	b.dynamicDepth++
	body()
	b.dynamicDepth--
	b.appendOp(&at, circuit.Op{Gate: circuit.End})
}

// joinWithOr returns the disjunction of terms as a balanced tree, which is false if there are none.
func (p *parser) joinWithOr(at lexeme, terms []*expr) *expr {
	switch len(terms) {
	case 0:
		return &expr{at: at}
	case 1:
		return terms[0]
	}
	return p.foldConstants(&expr{at: at, op: "||", x: p.joinWithOr(at, terms[:len(terms)/2]), y: p.joinWithOr(at, terms[len(terms)/2:])})
}

// parseSwitch parses a switch statement after its keyword, as a sequence of branches
// on a copy of the controlling value.
func (p *parser) parseSwitch(keyword lexeme) statement {
	typ := keyword
	typ.text = "int"
	selector := p.newVariable(keyword, typ, 0)
	statements := block{&binding{selector, p.foldConstants(&expr{at: typ, op: castOp, x: p.parseArguments(keyword, 1)[0]})}}
	p.variableSizeCount++
	addCase := func(condition *expr) {
		start := p.beginRegion()
		body := p.parseBody()
		statements = append(statements, &branch{at: keyword, condition: condition, thenBlock: body, assigned: p.endRegion(start)})
	}
	var tests []*expr
	isLabel := map[int]bool{}
	for p.expect("{"); p.accept("case"); {
		first := len(tests)
		p.parseList("{", func() {
			label := p.parseConstant()
			if isLabel[label.evaluateInteger()] {
				label.at.failf("the case %v is listed twice", label.at)
			}
			isLabel[label.evaluateInteger()] = true
			tests = append(tests, p.foldConstants(&expr{at: label.at, op: "==", x: selector.newRead(), y: label}))
		})
		addCase(p.joinWithOr(keyword, tests[first:]))
	}
	if p.accept("default") {
		addCase(p.foldConstants(&expr{at: keyword, op: "!", x: p.joinWithOr(keyword, tests)}))
	}
	p.expect("}")
	return statements
}
