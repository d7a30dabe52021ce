package qasm

import (
	"math"

	"github.com/qneuron/qneuron/circuit"
)

// definition is a gate that a program can call.
type definition struct {
	name                   string
	paramCount, qubitCount int
	steps                  float64 // the cost of one call against the expansion limit
	hasVariableSize        bool    // the size of the body depends on the parameters, and is excluded from steps
	depth                  int     // the nesting depth of the definitions that it calls

	// native is the equivalent gate of the gate table. If it is nil, the body is expanded.
	native       *nativeGate
	body         block
	formalParams []*value
	formalQubits []*register

	opaque        bool
	library       bool // not defined by the program
	assumed       bool // implicitly defined, so the program may reuse the name
	standard      bool // has the meaning that the library and Write give its name
	irreversible  bool // contains a reset
	ignoresParams bool // the body uses none of the parameters
	// nonAnalytic excludes the definition from recognition by simulation: the body contains instructions
	// or loops, or applies more than + - * / to the parameters.
	nonAnalytic bool
	candidate   *candidate
}

// nativeGate is a gate of the table under controls, with a phase under the same controls.
type nativeGate struct {
	gate    circuit.Gate
	negated []bool // for each control
	// convert, if not nil, maps the arguments of a call to the gate's parameters and a phase.
	convert   *argumentMap
	phaseOnly bool // only the phase is applied
	// globalPhase is an additional phase that does not depend on the gate's own controls.
	globalPhase float64
}

func newNativeGate(k gateKind) *nativeGate {
	n := &nativeGate{gate: k.gate, negated: make([]bool, k.controlCount)}
	for _, i := range k.findNegatedControls() {
		n.negated[i] = true
	}
	return n
}

func (d *definition) setNative(n *nativeGate) {
	d.native, d.steps, d.depth, d.candidate = n, countGateSteps(d.qubitCount), 0, nil
}

// parseGateDefinition parses a definition after the keyword gate or opaque.
func (p *parser) parseGateDefinition(keyword lexeme) {
	name := p.parseNewName()
	if old := p.findGate(name.text); old != nil && !old.assumed || p.symbols[name.text] != nil {
		name.failf("%v is already defined", name)
	}
	d := &definition{name: name.text, opaque: keyword.text == "opaque"}
	tokenText := []byte(keyword.text + name.text)
	if _, ok := parseGateKind(d.name); ok {
		p.tokenText = &tokenText
	}
	p.parseSignatureAndBody(d, name)
	p.tokenText = nil

	switch old := p.findGate(d.name); {
	case d.opaque && old != nil && old.paramCount == d.paramCount && old.qubitCount == d.qubitCount:
		return // redeclares a known gate
	case d.opaque && d.qubitCount > 0:
		d.defineQiskitDelay(name)
	case d.qubitCount > 0:
		p.matchDefinition(d, tokenText)
	case d.isExportOf("global_phase") && d.paramCount == 1 && len(d.body) == 0:
		d.setNative(p.newLibraryGate("gphase").native) // as Qiskit exports it
	default:
		name.failf("the gate %v needs at least one qubit", name)
	}
	p.gates[d.name] = d
	clear(p.fastPath.gateCache[:])
}

// parseSignatureAndBody parses the parameters, the qubits and the body of a gate into d.
func (p *parser) parseSignatureAndBody(d *definition, name lexeme) {
	defer p.closeScope(p.openScope())
	if p.accept("(") {
		p.parseList(")", func() {
			d.formalParams = append(d.formalParams, &p.declareVariable(p.parseNewName(), lexeme{}, 0).value)
		})
		p.expect(")")
	}
	end := "{"
	if d.opaque {
		end = ";"
	}
	p.parseList(end, func() {
		qubit := &register{quantum: true, formal: true}
		p.declareSymbol(p.parseNewName(), &symbol{register: qubit})
		d.formalQubits = append(d.formalQubits, qubit)
	})
	d.paramCount, d.qubitCount = len(d.formalParams), len(d.formalQubits)
	if d.opaque || !p.peekIs("{") {
		p.expect(end)
		return
	}
	d.standard, d.ignoresParams = true, true
	p.defining = d
	before := p.variableSizeCount
	d.body = p.parseBody()
	p.defining = nil
	if d.depth++; d.depth > maxNesting {
		name.failf("%v nests gate definitions beyond the limit of %d levels", name, maxNesting)
	}
	d.hasVariableSize = p.variableSizeCount != before
	d.estimateBodySize()
}

// estimateBodySize sets d.steps. A variable-size body is excluded, and is estimated for each call.
func (d *definition) estimateBodySize() {
	estimator := builder{budget: saturatedSteps, bytesRead: math.MaxInt / 2, stepCount: countGateSteps(d.qubitCount + d.paramCount)}
	if !d.hasVariableSize {
		d.body.estimateSize(&estimator)
	}
	d.steps = estimator.stepCount
}

// applyDefinition adds one call of d under the active modifiers.
func (b *builder) applyDefinition(at *lexeme, d *definition, args []value, qubits []circuit.Qubit) {
	b.checkCanceled()
	if d.native != nil {
		b.applyNative(at, d.native, args, qubits)
		return
	}
	for i, v := range args {
		*d.formalParams[i] = v
	}
	for i, q := range qubits {
		d.formalQubits[i].members = newScalarSpan(q.Index())
	}
	d.body.execute(b)
}

func (b *builder) applyNative(at *lexeme, n *nativeGate, args []value, qubits []circuit.Qubit) {
	outer, targets := len(b.controls), b.pushControls(n.negated, qubits)
	if n.convert == nil {
		b.addGate(at, n.gate, args, targets...)
	} else {
		b.applyConverted(at, n, args, targets)
	}
	if b.controls = b.controls[:outer]; n.globalPhase != 0 {
		b.addPhase(at, newFloat(n.globalPhase))
	}
}

// applyConverted adds the gate and the phase that n.convert maps args to.
func (b *builder) applyConverted(at *lexeme, n *nativeGate, args []value, targets []circuit.Qubit) {
	for _, v := range args {
		if v.runtime != nil {
			v.requireStatic(*at)
		}
	}
	base := len(b.angles)
	angles, phase := n.convert.appendParams(b.angles, n.gate, args)
	if b.angles = angles; !n.phaseOnly {
		b.addGate(at, n.gate, angles[base:], targets...)
	}
	b.addPhase(at, phase)
	b.angles = b.angles[:base]
}

// pushControls activates the first len(negated) qubits as controls, and returns the rest.
func (b *builder) pushControls(negated []bool, qubits []circuit.Qubit) (rest []circuit.Qubit) {
	for i, not := range negated {
		q := qubits[i]
		if not {
			q = circuit.Not(q)
		}
		b.controls = append(b.controls, q)
	}
	return qubits[len(negated):]
}
