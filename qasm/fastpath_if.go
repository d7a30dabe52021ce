package qasm

import (
	"bytes"
	"math/big"

	"github.com/qneuron/qneuron/circuit"
)

// fastParseIf is fastParseGate for an if statement that tests a bit or compares bits with a number, and
// whose branches have only native gates and simple instructions.
//
// Operations cannot be removed from the circuit, so the branches are first parsed in a dry run.
func (p *parser) fastParseIf(text []byte) int {
	f, c := &p.fastPath, p.builder.circuit
	condition, branches := p.cutCondition(trimSpace(text[len("if"):]))
	if condition == nil {
		return 0
	}
	f.isInBranch, f.isDryRun = true, true
	defer func() { f.isInBranch, f.isDryRun = false, false }()
	if p.fastParseBranches(branches) == nil || c.Append(circuit.Op{Gate: circuit.If, Cond: condition}) != nil {
		return 0
	}
	f.isDryRun = false
	n := len(text) - len(p.fastParseBranches(branches))
	c.End()
	if s, last := p.scanner, bytes.LastIndexByte(text[:n], '\n'); last >= 0 {
		s.line, s.lineStart = s.line+bytes.Count(text[:n], []byte("\n")), s.offset+last+1
	}
	return n
}

// cutCondition parses one of (c == 5), (c[1] == 0), (c[1]) and (!c[1]). It returns nil on failure.
func (p *parser) cutCondition(text []byte) (_ *circuit.Condition, rest []byte) {
	if text[0] != '(' {
		return nil, nil
	}
	text, isNegated := bytes.CutPrefix(text[1:], []byte("!"))
	first, rest, ok := p.cutBit(text)
	width := 1
	if !ok {
		var name []byte
		name, rest = cutName(text)
		s := p.symbols[string(name)]
		if s == nil || s.register == nil || s.register.quantum || s.register.members.size == 0 || !s.register.members.isContiguous() {
			return nil, nil
		}
		first, width = s.register.members.at(0), s.register.members.size
	}
	var expected int
	switch rest = trimSpace(rest); {
	case rest[0] == ')' && width == 1 && p.version == V3:
		if rest = rest[1:]; !isNegated {
			expected = 1
		}
	case rest[0] == '=' && rest[1] == '=' && !isNegated:
		if expected, rest, ok = cutIndex(trimSpace(rest[2:]), ')'); !ok {
			return nil, nil
		}
	default:
		return nil, nil
	}
	return &circuit.Condition{First: first, Width: width, Value: big.NewInt(int64(expected))}, rest
}

// fastParseBranches parses what follows the condition. It returns the remaining text, or nil on failure.
func (p *parser) fastParseBranches(text []byte) []byte {
	if text = p.fastParseBody(text); text == nil || p.version == V2 {
		return text
	}
	next := trimLines(text)
	switch name, rest := cutName(next); {
	case string(name) == "else":
		if !p.fastPath.isDryRun {
			p.builder.circuit.Else()
		}
		return p.fastParseBody(rest)
	case len(name) == 0 || rest[0] == 0: // an else may follow a comment, or the end of the window
		return nil
	}
	return text
}

// fastParseBody parses one statement or a nonempty block. It returns the remaining text, or nil on failure.
func (p *parser) fastParseBody(text []byte) []byte {
	text = trimLines(text)
	isBraced := text[0] == '{' && p.version == V3
	if isBraced {
		text = trimLines(text[1:])
	}
	for {
		n := p.fastParseGate(text)
		if n == 0 {
			return nil
		}
		if !isBraced {
			return text[n:]
		}
		if text = trimLines(text[n:]); text[0] == '}' {
			return text[1:]
		}
	}
}

// trimLines skips spaces, tabs, and the line endings LF and CRLF.
func trimLines(text []byte) []byte {
	for text[0] == ' ' || text[0] == '\n' || text[0] == '\t' || text[0] == '\r' && text[1] == '\n' {
		text = text[1:]
	}
	return text
}
