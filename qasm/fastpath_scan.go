package qasm

import (
	"bytes"
	"math"
	"strconv"

	"github.com/qneuron/qneuron/circuit"
)

// fastParseOperands parses len(qubits) operands and the terminator end, and ORs each index into the
// polarity already in qubits. It returns the bytes consumed, or 0 on failure.
func (p *parser) fastParseOperands(text []byte, qubits []circuit.Qubit, end byte) int {
	f := &p.fastPath
	at := 0
	for i := range qubits {
		for text[at] == ' ' || text[at] == '\t' {
			at++
		}
		first, size, bracketed, numbered := f.members.first, f.members.size, true, true
		switch {
		case len(f.register) == 2 && text[at] == f.register[0] && text[at+1] == '[':
			at += 2
		case text[at] == '$' && p.builder.circuit.Physical():
			first, size, bracketed = 0, p.builder.circuit.Qubits(), false
			at++
		case p.fastSelectRegister(text[at:]):
			first, size = f.members.first, f.members.size
			at += len(f.register)
		default:
			name, _ := cutName(text[at:])
			s := p.symbols[string(name)]
			if s == nil || s.register == nil || !s.register.quantum || !s.register.members.scalar {
				return 0
			}
			first, size, bracketed, numbered = s.register.members.first, 1, false, false
			at += len(name)
		}
		index, start := 0, at
		for ; isDigit(text[at]); at++ {
			index = 10*index + int(text[at]-'0')
		}
		if numbered && at == start || at > start+9 || index >= size || bracketed && text[at] != ']' {
			return 0
		}
		if bracketed {
			at++
		}
		qubits[i] |= circuit.Qubit(first + index)
		for text[at] == ' ' {
			at++
		}
		if text[at] == end && i == len(qubits)-1 {
			return at + 1
		} else if text[at] != ',' {
			return 0
		}
		at++
	}
	return 0
}

// fastSelectRegister caches the quantum register at the start of text, and reports whether there is one.
func (p *parser) fastSelectRegister(text []byte) bool {
	f := &p.fastPath
	if len(f.register) > 0 && bytes.HasPrefix(text, f.register) {
		return true
	}
	name, rest := cutName(text)
	s := p.symbols[string(name)]
	if s == nil || s.register == nil || rest[0] != '[' {
		return false
	}
	if m := s.register.members; !s.register.quantum || m.scalar || m.list != nil || m.step != 1 {
		return false
	}
	f.register, f.members = append(f.register[:0], text[:len(name)+1]...), s.register.members
	return true
}

// fastParseArguments parses arguments that are arithmetic on numbers and pi. It returns the
// remaining text, or nil on failure.
func (p *parser) fastParseArguments(text []byte) []byte {
	for more := true; more; more = text[0] == ',' {
		var v number
		if v, text = p.fastParseSum(text[1:], 0); text == nil {
			return nil
		}
		p.fastPath.args = append(p.fastPath.args, newFloat(v.x))
	}
	if text[0] != ')' {
		return nil
	}
	return text[1:]
}

// fastParseSum parses a sum of products inside depth parentheses. rest is nil on failure.
func (p *parser) fastParseSum(text []byte, depth int) (sum number, rest []byte) {
	const deepest = 8
	sum = number{x: math.Copysign(0, -1), kind: integerType} // −0 is the additive identity that preserves the sign of zero
	term := number{x: 1, kind: integerType}
	for operator := byte('*'); ; operator, text = text[0], text[1:] {
		if text = trimSpace(text); text[0] == '-' {
			term.x, text = -term.x, text[1:]
		}
		var factor number
		if text[0] != '(' || depth == deepest {
			factor, text = cutFactor(text)
		} else if factor, text = p.fastParseSum(text[1:], depth+1); text != nil && text[0] == ')' {
			text = text[1:]
		} else {
			return sum, nil
		}
		if term.kind = max(term.kind, factor.kind); text == nil || operator == '/' && term.kind == integerType && p.version == V3 {
			return sum, nil
		}
		if operator == '/' {
			term.x /= factor.x
		} else {
			term.x *= factor.x
		}
		if text = trimSpace(text); text[0] == '*' || text[0] == '/' {
			continue
		}
		if term.kind == integerType && math.Abs(term.x)+math.Abs(sum.x) >= exactIntegerLimit {
			return sum, nil
		}
		switch sum = (number{x: sum.x + term.x, kind: max(sum.kind, term.kind)}); {
		case math.IsInf(sum.x, 0) || math.IsNaN(sum.x):
			return sum, nil
		case text[0] == '+':
			term = number{x: 1, kind: integerType}
		case text[0] == '-':
			term = number{x: -1, kind: integerType}
		default:
			return sum, text
		}
	}
}

// cutFactor parses pi or an unsigned number. rest is nil on failure.
func cutFactor(text []byte) (v number, rest []byte) {
	if text[0] == 'p' && text[1] == 'i' {
		return number{x: math.Pi, kind: floatType}, text[2:]
	}
	n, x := 0, 0.0
	for ; isDigit(text[n]); n++ {
		x = 10*x + float64(text[n]-'0')
	}
	if text[n] != '.' && text[n]|0x20 != 'e' {
		if n == 0 || n > 15 {
			return v, nil
		}
		return number{x: x, kind: integerType}, text[n:]
	}
	n += scanNumber(text[n:])
	x, err := strconv.ParseFloat(string(text[:n]), 64)
	if err != nil {
		return v, nil
	}
	return number{x: x, kind: floatType}, text[n:]
}

func cutName(text []byte) (name, rest []byte) {
	n := 0
	for isNameByte(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

// cutIndex parses an integer of up to nine digits, followed by closer.
func cutIndex(text []byte, closer byte) (index int, rest []byte, ok bool) {
	n := 0
	for ; isDigit(text[n]) && n < 9; n++ {
		index = 10*index + int(text[n]-'0')
	}
	if n == 0 || text[n] != closer {
		return 0, text, false
	}
	return index, text[n+1:], true
}

func trimSpace(text []byte) []byte {
	for text[0] == ' ' {
		text = text[1:]
	}
	return text
}

// cutBit parses one indexed bit of a classical register.
func (p *parser) cutBit(text []byte) (clbit int, rest []byte, ok bool) {
	name, rest := cutName(text)
	s := p.symbols[string(name)]
	if s == nil || s.register == nil || s.register.quantum || s.register.members.scalar || rest[0] != '[' {
		return 0, rest, false
	}
	index, rest, ok := cutIndex(rest[1:], ']')
	if !ok || index >= s.register.members.size {
		return 0, rest, false
	}
	return s.register.members.at(index), rest, true
}
