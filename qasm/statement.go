package qasm

// parseStatement parses one statement. It returns nil if there is nothing to execute.
func (p *parser) parseStatement() statement {
	outerPrelude, imperativeCount := p.prelude, p.imperativeCount
	p.prelude = nil
	s := p.parseBareStatement()
	if p.prelude != nil && s != nil {
		s = append(p.prelude, s)
	}
	if p.prelude = outerPrelude; s != nil && p.imperativeCount != imperativeCount {
		return imperative{s}
	}
	return s
}

func (p *parser) parseBareStatement() statement {
	first := p.peek()
	switch {
	case p.keywords[first.text]:
		return p.parseKeywordStatement(first.lexeme)
	case first.kind == nameToken:
		return p.parseCallOrAssignment()
	case p.accept(";"):
		return nil
	case first.text == "{" && p.version == V3:
		return p.parseBody()
	case first.text == "@" && p.version == V3:
		p.next()
		p.scanner.scanRestOfLine()
		return nil
	case first.text == "#":
		p.next()
		if first.text += p.peek().text; p.version == V3 && p.accept("pragma") {
			p.skipDirective(first.lexeme)
			return nil
		}
		first.failf("%v is not supported; a comment begins with //", first)
	}
	first.failf("expected a statement, found %v", first)
	return nil
}

func (p *parser) parseKeywordStatement(keyword lexeme) statement {
	switch keyword.text {
	case "ctrl", "negctrl", "inv", "pow", "gphase":
		return p.parseGateCall(p.next().lexeme)
	case "include", "gate", "opaque", "qreg", "creg", "qubit", "input", "output", "def":
		if p.scope > 0 {
			keyword.failf("%v is only supported at the top level, outside any braces", keyword)
		}
	case "measure", "if", "delay", "bit", "switch", "while", "break", "continue", "return", "end":
		if p.defining != nil {
			keyword.failf("%v cannot be used inside a gate definition", keyword)
		}
	}
	p.next()
	switch keyword.text {
	case "include":
		p.parseInclude()
	case "gate", "opaque":
		p.parseGateDefinition(keyword)
	case "qreg", "creg", "qubit", "bit":
		return p.parseRegisterDeclaration(keyword)
	case "output":
		if typ := p.next(); typ.text != "bit" {
			typ.failf("an output of type %v is not supported, only of type bit", typ)
		}
		keyword.text = "bit"
		return p.parseRegisterDeclaration(keyword)
	case "input":
		p.parseInputDeclaration()
	case "const":
		typ := p.next().lexeme
		if typ.text == "array" {
			return p.parseArrayDeclaration(typ, true)
		}
		return p.parseValueDeclaration(typ, true)
	case "array":
		return p.parseArrayDeclaration(keyword, false)
	case "def":
		p.parseSubroutine()
	case "return":
		return p.parseReturn(keyword)
	case "break", "continue", "end":
		return p.parseJump(keyword)
	case "while":
		return p.parseWhile(keyword)
	case "switch":
		return p.parseSwitch(keyword)
	case "pragma":
		p.skipDirective(keyword)
	case "nop":
		return &nop{instruction{at: keyword, operands: p.parseQubitOperands()}}
	case "int", "uint", "float", "angle", "bool", "duration", "stretch":
		return p.parseValueDeclaration(keyword, false)
	case "let":
		return p.parseAliasDeclaration()
	case "measure":
		return p.parseMeasurement(keyword, nil)
	case "reset", "barrier", "delay":
		return p.parseInstruction(keyword)
	case "if":
		return p.parseIf(keyword)
	case "for":
		return p.parseFor(keyword)
	case "box":
		return p.parseBox(keyword)
	case "OPENQASM":
		keyword.failf("%v must be the first token of the program, and appear only once", keyword)
	case "else":
		keyword.failf("%v has no matching \"if\"", keyword)
	default:
		keyword.failf("%v is not supported", keyword)
	}
	return nil
}

// parseCallOrAssignment parses a statement that begins with an identifier.
func (p *parser) parseCallOrAssignment() statement {
	name := p.next().lexeme
	s, next := p.symbols[name.text], p.peek()
	isGate := p.findGate(name.text) != nil
	switch {
	case s != nil && s.subroutine != nil:
		call := p.parseSubroutineCall(name, s.subroutine)
		p.expect(";")
		return call
	case s == nil && !isGate && isNumberedVariant(name.text, "measure_"):
		return p.parseMeasurement(name, nil)
	case s == nil && !isGate && isNumberedVariant(name.text, "reset_"):
		return p.parseInstruction(name)
	case s == nil || p.version == V2 && !p.hasClassicalExtensions || isGate && (next.kind != punctuationToken || next.text == "(" || next.text == ";"):
		return p.parseGateCall(name)
	case next.kind != punctuationToken || next.text == "(":
		name.failf("%v is not a gate", name)
	}
	var assignment statement
	p.parseAsVersion3(func() { assignment = p.parseAssignment(name, s) })
	return assignment
}

// parseBody parses one statement or a braced block, in a new scope.
func (p *parser) parseBody() block {
	p.enterNesting()
	defer p.leaveNesting()
	defer p.closeScope(p.openScope())
	if brace := p.peek(); p.accept("{") {
		return p.parseRestOfBlock(brace.lexeme)
	}
	if s := p.parseStatement(); s != nil {
		return block{s}
	}
	return nil
}

// parseRestOfBlock parses statements up to and including the brace that closes the block.
func (p *parser) parseRestOfBlock(brace lexeme) (statements block) {
	var blocks openBlockCount
	offset := len(p.raisedFlags)
	for {
		next := p.peek()
		if annotations := p.consumeAnnotations(&blocks); p.defining == nil {
			statements = append(statements, annotations...)
		} else {
			blocks = 0
		}
		switch {
		case next.kind == endToken:
			brace.failf("this %v is never closed", brace)
		case p.accept("}"):
			return append(statements, blocks.closeAll()...)
		case len(p.raisedFlags) > offset:
			// The rest of the block runs only if no jump has been taken.
			p.enterNesting()
			guard, start := p.newGuard(next.lexeme, offset), p.beginRegion()
			rest := p.parseRestOfBlock(brace)
			p.leaveNesting()
			return append(append(statements, blocks.closeAll()...), imperative{&branch{next.lexeme, guard, rest, nil, p.endRegion(start)}})
		}
		if s := p.parseStatement(); s != nil {
			statements = append(statements, s)
		}
	}
}
