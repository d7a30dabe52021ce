package qasm

import "github.com/qneuron/qneuron/circuit"

// forLoop is a for statement, which is unrolled.
type forLoop struct {
	loopBody
	at       lexeme
	variable *variable
	values   selector
	array    *expr // replaces values, if not nil
	uniform  bool  // every iteration expands to the same size
}

// parseFor parses a for statement after its keyword.
func (p *parser) parseFor(keyword lexeme) statement {
	l := &forLoop{at: keyword}
	// Early drafts of version 3 omit the type.
	var typ lexeme
	width := 0
	if p.keywords[p.peek().text] {
		typ = p.next().lexeme
		width = p.parseTypeWidth(typ)
	}
	name := p.parseNewName()
	p.expect("in")
	start := p.peek()
	if start.text == "{" {
		l.values = p.parseSelector("")
		p.markVariableSize(l.values.set...)
	} else if p.accept("[") {
		l.values = p.parseSelector("]")
		p.expect("]")
	} else if s := p.symbols[start.text]; s != nil && s.array != nil {
		l.array = p.parseArrayIndices(p.next().lexeme, s.array)
		p.markVariableSize(l.array)
	}
	if l.values.set == nil && (l.values.start == nil || l.values.stop == nil) && (l.array == nil || len(l.array.getShape()) != 1) {
		start.failf("a loop over %v is not supported: use a range [first:last], a set {a, b} or a one-dimensional array", start)
	}
	if p.defining != nil {
		p.defining.nonAnalytic = true
	}
	defer p.closeScope(p.openScope())
	l.variable = p.declareVariable(name, typ, width)
	before := p.variableSizeCount
	l.loopBody = p.parseLoopBody(keyword)
	l.uniform = p.variableSizeCount == before
	return l
}

// iterator holds the values of a loop variable: list, or a range if that is nil.
type iterator struct {
	list               []value
	start, step, count int
}

func (l *forLoop) evaluateValues() iterator {
	v := &l.values
	if v.set == nil && l.array == nil {
		start, step := v.start.evaluateInteger(), v.evaluateStep()
		return iterator{start: start, step: step, count: countRange(start, step, v.stop.evaluateInteger())}
	}
	var list []value
	if l.array != nil {
		list = append(list, l.array.evaluateArray().data...)
	}
	for _, e := range v.set {
		if list = append(list, e.evaluate()); list[len(list)-1].runtime != nil {
			list[len(list)-1].requireStatic(e.at)
		}
	}
	return iterator{list: list, count: len(list)}
}

// bindVariable sets the loop variable for iteration i.
func (l *forLoop) bindVariable(b *builder, values *iterator, i int) {
	x := value{x: float64(values.start + i*values.step)}
	if values.list != nil {
		x = values.list[i]
	}
	l.variable.initialize(b, l.variable.cast(l.variable.typ, x))
}

func (l *forLoop) estimateSize(b *builder) {
	values := l.evaluateValues()
	b.chargeSteps(4 + l.values.countSteps() + float64(values.count)/2)
	for i := range values.count {
		before := b.stepCount
		l.bindVariable(b, &values, i)
		l.body.estimateSize(b)
		if l.uniform {
			b.chargeSteps(float64(values.count-1) * (b.stepCount - before))
			return
		}
		b.chargeSteps(1)
	}
}

func (l *forLoop) execute(b *builder) {
	if len(l.body) == 0 {
		return
	}
	values := l.evaluateValues()
	if b.isMetered {
		b.chargeSteps(4 + l.values.countSteps() + float64(len(values.list)))
	}
	l.setup.execute(b)
	for i := range values.count {
		if b.inverted {
			i = values.count - 1 - i
		}
		b.checkCanceled()
		if l.bindVariable(b, &values, i); l.guard == nil {
			l.body.execute(b)
			continue
		}
		if isRunning := l.guard.evaluateCondition(); isRunning.Operator == circuit.LiteralOp && isRunning.Value == 0 {
			return
		}
		(&branch{at: l.at, condition: l.guard, thenBlock: l.body, assigned: l.assigned}).execute(b)
	}
}

// whileLoop is a while statement. It is unrolled for as long as its condition is
// static, and then becomes a loop of the circuit.
type whileLoop struct {
	imperativeStatement
	loopBody
	at        lexeme
	condition *expr
}

// parseWhile parses a while statement after its keyword.
func (p *parser) parseWhile(keyword lexeme) statement {
	p.imperativeCount++
	l := &whileLoop{at: keyword, condition: p.parseArguments(keyword, 1)[0]}
	prelude := p.prelude
	l.loopBody = p.parseLoopBody(keyword)
	// The calls in the condition run again after each iteration, into the same variables.
	var repeated block
	for _, s := range prelude {
		call := s.(hoistedStatement)
		repeated, l.assigned = append(repeated, call.asAssignment()), append(l.assigned, call.getResult())
	}
	if l.guard != nil {
		l.condition = p.foldConstants(&expr{at: keyword, op: "&&", x: l.guard, y: l.condition})
		if repeated != nil {
			repeated = block{imperative{&branch{at: keyword, condition: l.guard, thenBlock: repeated, assigned: l.assigned}}}
		}
	}
	l.body = append(l.body, repeated...)
	return l
}

func (l *whileLoop) execute(b *builder) {
	for l.setup.execute(b); ; l.body.execute(b) {
		b.checkCanceled()
		b.chargeSteps(1 + 2*markerSteps + l.condition.countSteps())
		if condition := l.condition.evaluateCondition(); condition.Operator != circuit.LiteralOp {
			break
		} else if condition.Value == 0 {
			return
		}
	}
	b.spillVariables(l.at, l.assigned)
	b.executeDynamic(l.at, circuit.While, l.condition.evaluateCondition(), func() { l.body.execute(b) })
}
