package qasm

import (
	"math"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/text"
)

// gateCall is a gate applied to qubits, under modifiers.
type gateCall struct {
	at       lexeme // the gate's name
	gate     *definition
	args     []*expr
	operands []operand

	negated []bool // for each control that the modifiers add
	// exponents are those of the pow and inv modifiers, innermost first.
	exponents []*expr
	inBlock   bool // whether to wrap the expansion in a block named after the gate
}

// minBlockQubits is the width from which an expanded gate is wrapped in a block, so that the
// transpiler can recognize it as a unit.
const minBlockQubits = 3

// needsBlock reports whether a call of d outside a gate definition is wrapped in a block.
func (p *parser) needsBlock(d *definition) bool {
	return d.native == nil && (p.options.GateBlocks || d.qubitCount >= minBlockQubits)
}

// parseGateCall parses a gate call whose first token has been consumed.
func (p *parser) parseGateCall(first lexeme) statement {
	c := &gateCall{at: first}
	for p.version == V3 && p.parseModifier(c) {
		p.expect("@")
		c.at = p.next().lexeme
	}
	slices.Reverse(c.exponents)
	c.gate = p.lookupGate(c.at)
	c.args = p.parseCallArguments(c)
	if c.operands = p.parseQubitOperands(); c.gate.qubitCount == 0 {
		// gphase may list qubits, which are ignored.
		c.operands = c.operands[:min(len(c.operands), len(c.negated))]
	}
	if expected := len(c.negated) + c.gate.qubitCount; len(c.operands) != expected {
		c.at.failf("%v acts on %s here, not %d", c.at, text.Plural(expected, "qubit"), len(c.operands))
	}
	if c.gate.irreversible && len(c.negated)+len(c.exponents) > 0 {
		c.at.failf("%v contains a reset, so it cannot take a modifier", c.at)
	}
	if c.gate.candidate != nil {
		p.verifyCandidate(c)
	}
	if c.gate.hasVariableSize {
		p.variableSizeCount++
	}
	if outer := p.defining; outer != nil {
		outer.recordCall(c)
	} else {
		c.inBlock = p.needsBlock(c.gate)
	}
	return c
}

// parseModifier parses the rest of a modifier into c, and reports whether c.at begins one.
func (p *parser) parseModifier(c *gateCall) bool {
	switch c.at.text {
	case "ctrl", "negctrl":
		n := 1
		if p.peekIs("(") {
			p.expect("(")
			n = p.parseConstant().evaluateInteger()
			p.expect(")")
		}
		if n < 1 || len(c.negated)+n > circuit.MaxControls {
			c.at.failf("%v has %d controls, outside the limits of 1 and %d", c.at, len(c.negated)+n, circuit.MaxControls)
		}
		c.negated = append(c.negated, slices.Repeat([]bool{c.at.text == "negctrl"}, n)...)
	case "inv":
		c.exponents = append(c.exponents, &expr{at: c.at, value: value{x: -1, kind: integerType}})
	case "pow":
		exponent := p.parseArguments(c.at, 1)[0]
		c.exponents = append(c.exponents, exponent)
		p.markVariableSize(exponent)
	default:
		return false
	}
	return true
}

func (p *parser) lookupGate(name lexeme) *definition {
	d := p.findGate(name.text)
	if d == nil {
		d = p.defineBraketGate(name.text)
	}
	switch {
	case d != nil && d.opaque:
		name.failf("%v is opaque: it has no definition to simulate or compile", name)
	case d != nil:
	case p.version == V2 && containsWord(name.text, version3Keywords):
		name.failf("%v requires OpenQASM 3, but this program is version 2", name)
	case p.libraries == nil && containsWord(name.text, qelib1Gates, assumedGates):
		name.failf("the gate %v is not defined: add the line include %q;", name, "qelib1.inc")
	default:
		name.failf("the gate %v is not defined", name)
	}
	return d
}

// recordCall validates the operands of c, a call in the body of d, and propagates the callee's
// properties to d.
func (d *definition) recordCall(c *gateCall) {
	for i, o := range c.operands[:min(len(c.operands), 64)] {
		if slices.ContainsFunc(c.operands[:i], func(other operand) bool { return other.register == o.register }) {
			o.at.failf("%v is used twice in one call of %v", o.at, c.at)
		}
	}
	d.depth = max(d.depth, c.gate.depth)
	d.standard = d.standard && c.gate.standard
	d.irreversible = d.irreversible || c.gate.irreversible
	d.nonAnalytic = d.nonAnalytic || c.gate.nonAnalytic || len(c.exponents) > 0
}

func (c *gateCall) estimateSize(b *builder) {
	before := b.stepCount
	if c.gate.hasVariableSize {
		for i, e := range c.args {
			*c.gate.formalParams[i] = e.evaluateAngle()
		}
		c.gate.body.estimateSize(b)
	}
	b.chargeSteps(c.gate.steps)
	copies, overhead := countGateSteps(len(c.negated)), float64(len(c.args)/4)
	repeats := 1.0
	for _, e := range c.exponents {
		repeats = min(repeats*math.Abs(e.evaluateReal()), saturatedSteps)
		overhead += 1 + e.countSteps()
	}
	if repeats > 1 && (repeats <= maxRepeats || !c.gate.hasClosedFormPower()) {
		copies *= repeats
	}
	for _, e := range c.args {
		overhead += e.countSteps()
	}
	if c.inBlock {
		overhead += markerSteps
	}
	each := b.stepCount - before
	b.chargeSteps((each*copies+overhead)*b.chargeOperands(c.operands) - each)
}

func (c *gateCall) execute(b *builder) {
	angles, exponentCount, qubits, controls := len(b.angles), len(b.exponents), len(b.qubits), len(b.controls)
	for _, e := range c.args {
		b.angles = append(b.angles, e.evaluateAngle())
	}
	for _, e := range c.exponents {
		b.exponents = append(b.exponents, e.evaluateReal())
	}
	args, exponents := b.angles[angles:], b.exponents[exponentCount:]
	spans, repeatCount := b.broadcastOperands(c.operands)
	for i := range repeatCount {
		for _, s := range spans {
			b.qubits = append(b.qubits, s.getBroadcastQubit(i))
		}
		if len(spans) > 1 {
			c.checkDistinct(b.qubits[qubits:])
		}
		if c.inBlock {
			b.appendOp(&c.at, circuit.Op{Gate: circuit.Begin, Name: c.gate.name})
		}
		if targets := b.pushControls(c.negated, b.qubits[qubits:]); len(exponents) == 0 {
			b.applyDefinition(&c.at, c.gate, args, targets)
		} else {
			b.applyPower(&c.at, c.gate, args, targets, exponents)
		}
		if c.inBlock {
			b.appendOp(&c.at, circuit.Op{Gate: circuit.End})
		}
		b.qubits, b.controls = b.qubits[:qubits], b.controls[:controls]
	}
	b.popSpans(spans)
	b.angles, b.exponents = b.angles[:angles], b.exponents[:exponentCount]
}

// areDistinctMod64 reports whether the qubits are distinct modulo 64, a fast sufficient test for distinctness.
func areDistinctMod64(qubits []circuit.Qubit) bool {
	var seen uint64
	for _, q := range qubits {
		seen |= 1 << (q % 64)
	}
	return bits.OnesCount64(seen) == len(qubits)
}

func (c *gateCall) checkDistinct(qubits []circuit.Qubit) {
	if areDistinctMod64(qubits) {
		return
	}
	used := make(map[circuit.Qubit]bool, len(qubits))
	for i, q := range qubits {
		if at := c.operands[i].at; used[q] {
			at.failf("%v passes the same qubit to %v twice", at, c.at)
		}
		used[q] = true
	}
}
