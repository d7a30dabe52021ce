package qasm

import (
	"bytes"
	"math"

	"github.com/qneuron/qneuron/circuit"
)

// Large files consist mostly of gate calls on individual qubits, such as
//
//	ctrl(2) @ rz(-3*pi/4) q[0], q[5], q[7];
//
// The fast path parses these, simple instructions and simple if statements directly from the scanner's
// window, without tokens or statements. It leaves any other or invalid input
// unconsumed for the full parser, which reports all errors.

// fastPathState holds the buffers and caches of the fast path.
type fastPathState struct {
	disabled bool // after an end statement, and in tests that compare the two paths
	// isInBranch is set inside an if statement, and isDryRun while its branches are only checked.
	isInBranch, isDryRun bool

	qubits    []circuit.Qubit
	args      []value
	angles    [3]float64
	converted []value
	at        lexeme // the position of the current call

	// gateCache is a direct-mapped cache of parser.gates, and must be cleared when that map changes.
	gateCache [64]struct {
		name uint64 // up to eight bytes
		gate *definition
	}
	register []byte // the name of the most recently used register, followed by "["
	members  span

	// unreservedBytes is the source size, or 0 if it is unknown or capacity is already reserved.
	unreservedBytes          int
	checkedLength            int // the length of the circuit when memory was last checked
	operandCount, paramCount int // totals added by the fast path
}

// runFastPath parses and adds statements until one needs the full parser.
func (p *parser) runFastPath() {
	for s := p.scanner; !p.fastPath.disabled; {
		if s.skipSpace(); len(s.annotations) > 0 {
			return
		}
		p.reserveCapacity()
		text := s.getTerminatedWindow()
		for more := true; more; more = s.offset < len(text)-maxTokenBytes/2 && text[s.offset]-'a' < 26 {
			n := p.fastParseGate(text[s.offset:])
			if n == 0 {
				return
			}
			if s.offset += n; text[s.offset] == '\n' {
				s.offset++
				s.line, s.lineStart = s.line+1, s.offset
			}
		}
	}
}

// reserveCapacity checks the available memory, and reserves circuit capacity by extrapolating from
// the bytes read so far.
func (p *parser) reserveCapacity() {
	f, c := &p.fastPath, p.builder.circuit
	if c.Len() > f.checkedLength+f.checkedLength/4 {
		f.checkedLength = c.Len()
		requireMemory(p.scanner.newLexeme(""), float64(max(c.Len(), f.operandCount/4)))
	}
	if read := p.bytesRead(); f.unreservedBytes > read && read > 2*maxTokenBytes {
		more := func(count int) int {
			return int(1.02 * float64(min(count, read/4)) * float64(f.unreservedBytes-read) / float64(read))
		}
		c.Reserve(more(c.Len()), more(f.operandCount), more(f.paramCount))
		f.unreservedBytes = 0
	}
}

// fastParseGate adds the gate at the start of text and returns its length in bytes, or 0 if it needs
// the full parser. text must end in a NUL sentinel.
func (p *parser) fastParseGate(text []byte) int {
	f := &p.fastPath
	qubits := f.qubits[:0]
	name, rest := cutName(text)
	for len(name) >= 4 && p.version == V3 && (string(name) == "ctrl" || string(name) == "negctrl") {
		n, ok := 1, true
		if rest[0] == '(' {
			n, rest, ok = cutIndex(rest[1:], ')')
		}
		if rest = trimSpace(rest); !ok || rest[0] != '@' || n < 1 || len(qubits)+n > circuit.MaxControls {
			return 0
		}
		for range n {
			qubits = append(qubits, newControl(name[0] == 'n'))
		}
		name, rest = cutName(trimSpace(rest[1:]))
	}
	d := p.fastLookupGate(name)
	if d == nil {
		if string(name) == "if" && len(qubits) == 0 && !f.isInBranch {
			return p.fastParseIf(text)
		}
		return p.fastParseInstruction(text)
	}
	if f.args, rest = f.args[:0], trimSpace(rest); rest[0] == '(' {
		if rest = p.fastParseArguments(rest); rest == nil {
			return 0
		}
	}
	if d.native == nil {
		if len(qubits) > 0 || f.isInBranch {
			return 0
		}
		return p.fastExpandGate(d, rest, len(text)-len(rest))
	}
	for _, negated := range d.native.negated {
		qubits = append(qubits, newControl(negated))
	}
	controls := len(qubits)
	f.qubits = append(qubits, 0, 0)
	qubits = f.qubits[:controls+d.qubitCount-len(d.native.negated)]
	n := p.fastParseOperands(rest, qubits, ';')
	if n == 0 || len(f.args) != d.paramCount {
		return 0
	}
	args, phase, length := f.args, 0.0, len(text)-len(rest)+n
	if d.native.convert != nil {
		converted, extra := d.native.convert.appendParams(f.converted[:0], d.native.gate, args)
		if f.converted, args, phase = converted, converted, extra.x; phase != 0 && controls > 0 || math.IsInf(phase, 0) {
			return 0
		}
	}
	if f.isDryRun {
		return f.checkDryRun(qubits, length)
	}
	params := f.angles[:len(args)]
	for i := range args {
		params[i] = args[i].x
	}
	// With operands known to be valid, Controlled avoids an Op and saves a sixth of the time.
	if c := p.builder.circuit; len(qubits) == controls+1 && (controls == 0 || areDistinctMod64(qubits)) && f.operandCount < math.MaxInt32/2 {
		c.Controlled(d.native.gate, qubits[:controls], qubits[controls], params...)
	} else if c.Append(circuit.Op{Gate: d.native.gate, Controls: qubits[:controls], Targets: qubits[controls:], Params: params}) != nil {
		return 0
	}
	if phase != 0 {
		p.builder.addPhase(&p.builder.currentStatement, newFloat(phase))
	}
	f.operandCount += len(qubits)
	f.paramCount += len(params)
	return length
}

// checkDryRun returns length if the circuit is certain to accept an operation on qubits, and otherwise 0.
func (f *fastPathState) checkDryRun(qubits []circuit.Qubit, length int) int {
	if areDistinctMod64(qubits) && f.operandCount < math.MaxInt32/2 {
		return length
	}
	return 0
}

// hasFastPath reports whether the fast path handles calls of d.
func (d *definition) hasFastPath() bool {
	if d.native != nil {
		return !d.native.phaseOnly && d.native.globalPhase == 0
	}
	return !d.opaque && !d.hasVariableSize && d.candidate == nil
}

// fastExpandGate continues fastParseGate for a gate with a body, after read bytes of the call.
func (p *parser) fastExpandGate(d *definition, rest []byte, read int) int {
	f, b := &p.fastPath, &p.builder
	f.qubits = append(f.qubits[:0], make([]circuit.Qubit, d.qubitCount)...)
	n, stepCount := p.fastParseOperands(rest, f.qubits, ';'), b.stepCount+d.steps+markerSteps
	if n == 0 || len(f.args) != d.paramCount || !areDistinctMod64(f.qubits) || stepCount > float64(maxExpansion+p.bytesRead()/2) {
		return 0
	}
	if b.stepCount, b.bytesRead = stepCount, p.bytesRead(); !b.shouldBuild() {
		return read + n
	}
	inBlock := p.needsBlock(d)
	if inBlock && b.circuit.Append(circuit.Op{Gate: circuit.Begin, Name: d.name}) != nil {
		return 0
	}
	f.at = p.scanner.newLexeme(d.name)
	if b.applyDefinition(&f.at, d, f.args, f.qubits); inBlock {
		b.circuit.End()
	}
	return read + n
}

// fastParseInstruction is fastParseGate for a barrier, or a one-qubit reset or measurement.
func (p *parser) fastParseInstruction(text []byte) int {
	f := &p.fastPath
	f.qubits = append(f.qubits[:0], 0)
	op, end := circuit.Op{Gate: circuit.Measure, Targets: f.qubits}, byte(';')
	rest, ok := bytes.CutPrefix(text, []byte("reset "))
	if ok {
		op.Gate = circuit.Reset
	} else if rest, ok = bytes.CutPrefix(text, []byte("barrier ")); ok {
		operands, _, _ := bytes.Cut(rest, []byte(";"))
		op.Gate, op.Targets = circuit.Barrier, append(op.Targets, make([]circuit.Qubit, bytes.Count(operands, []byte(",")))...)
	} else if rest, ok = bytes.CutPrefix(text, []byte("measure ")); ok {
		end = '-'
	} else if op.Clbit, rest, ok = p.cutBit(text); ok && p.version == V3 {
		rest, ok = bytes.CutPrefix(rest, []byte(" = measure "))
	} else {
		return 0
	}
	n := p.fastParseOperands(rest, op.Targets, end)
	if rest = rest[n:]; !ok || n == 0 {
		return 0
	}
	if end == '-' {
		if rest[0] != '>' {
			return 0
		}
		if op.Clbit, rest, ok = p.cutBit(trimSpace(rest[1:])); !ok || rest[0] != ';' {
			return 0
		}
		rest = rest[1:]
	}
	if f.isDryRun {
		return f.checkDryRun(op.Targets, len(text)-len(rest))
	}
	if p.builder.circuit.Append(op) != nil {
		return 0
	}
	f.operandCount += len(op.Targets)
	return len(text) - len(rest)
}

// newControl returns a control with the given polarity and qubit index 0, to be set later.
func newControl(negated bool) circuit.Qubit {
	if negated {
		return circuit.Not(0)
	}
	return 0
}

// fastLookupGate returns the definition of name, or nil if the fast path does not handle it.
func (p *parser) fastLookupGate(name []byte) *definition {
	var key uint64
	for _, c := range name {
		key = key<<8 | uint64(c)
	}
	entry := &p.fastPath.gateCache[key*0x9e3779b97f4a7c15>>58]
	if entry.name == key && len(name) <= 8 {
		return entry.gate
	}
	d := p.gates[string(name)]
	if d == nil || !d.hasFastPath() {
		return nil
	}
	if len(name) <= 8 {
		entry.name, entry.gate = key, d
	}
	return d
}
