package qasm

import (
	"math"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// This file accepts invalid but unambiguous OpenQASM that other tools export.

// braketNames are Amazon Braket's names for standard gates. Its programs include
// no file, and also use the standard names and the gates of [composites].
var braketNames = map[string]string{
	"i": "id", "si": "sdg", "ti": "tdg", "v": "sx", "vi": "sxdg", "cv": "csx", "xx": "rxx", "zz": "rzz",
	"cnot": "cx", "ccnot": "ccx", "phaseshift": "p", "cphaseshift": "cp",
}

// composites defines, in version 3, the known gates that are not one gate of the table.
var composites = map[string]string{
	"rccx": "a, b, c { h c; t c; cx b, c; tdg c; cx a, c; t c; cx b, c; tdg c; h c; }",
	"rc3x": `a, b, c, d { h d; t d; cx c, d; tdg d; h d; cx a, d; t d; cx b, d; tdg d;
		cx a, d; t d; cx b, d; tdg d; h d; t d; cx c, d; tdg d; h d; }`,

	"cphaseshift00": "(w) a, b { x b; negctrl @ p(w) a, b; x b; }",
	"cphaseshift01": "(w) a, b { negctrl @ p(w) a, b; }",
	"cphaseshift10": "(w) a, b { negctrl @ p(w) b, a; }",
	"Rz":            "(w) a { rz(w) a; }",
	"U1q":           "(w, f) a { rz(-f) a; rx(w) a; rz(f) a; }",
	"ZZ":            "a, b { rzz(pi/2) a, b; }",
	"RZZ":           "(w) a, b { rzz(w) a, b; }",
	"Rxxyyzz":       "(u, w, f) a, b { rxx(u) a, b; yy(w) a, b; rzz(f) a, b; }",

	"iswap": "a, b { s a; s b; cz a, b; swap a, b; }",
	"pswap": "(w) a, b { rzz(w) a, b; swap a, b; gphase(w/2); }",
	"xy":    "(w) a, b { cx a, b; crx(-w) b, a; cx a, b; }",
	"yy":    "(w) a, b { sdg a; sdg b; rxx(w) a, b; s a; s b; }",
	"gpi":   "(w) a { x a; rz(2*w) a; }",
	"gpi2":  "(w) a { rz(-w) a; rx(pi/2) a; rz(w) a; }",
	"prx":   "(w, f) a { rz(-f) a; rx(w) a; rz(f) a; }",
	"ms":    "(f, g, w) a, b { rz(-f) a; rz(-g) b; rxx(w) a, b; rz(f) a; rz(g) b; }",
}

// parseComposite parses an entry of [composites] with a separate parser, so that the program's own
// definitions cannot affect it.
func (p *parser) parseComposite(name string) *definition {
	subparser := newParser(p.builder.ctx, strings.NewReader(composites[name]), Options{})
	subparser.setVersion(V3)
	d := &definition{name: name, library: true}
	subparser.parseSignatureAndBody(d, lexeme{})
	return d
}

// defineBraketGate implicitly defines the gate name for a version 3 program with no standard
// include. It returns nil if the name is unknown.
func (p *parser) defineBraketGate(name string) (d *definition) {
	switch {
	case p.version != V3 || p.libraries != nil:
		return nil
	case braketNames[name] != "":
		d = p.newLibraryGate(braketNames[name])
	case composites[name] != "" && !containsWord(name, hqslibGates) || containsWord(name, stdgatesGates, assumedGates):
		d = p.newLibraryGate(name)
	default:
		return nil
	}
	d.assumed, p.gates[name] = true, d
	return d
}

// isExportOf reports whether d has one of the space-separated names, ignoring the numeric suffix
// with which Qiskit distinguishes instances of a gate.
func (d *definition) isExportOf(names string) bool {
	return containsWord(d.name, names) || containsWord(strings.TrimSuffix(strings.TrimRight(d.name, "0123456789"), "_"), names)
}

// isMeasureName reports whether name is measure, or one of IBM's mid-circuit variants such as measure_2.
func isMeasureName(name string) bool { return name == "measure" || isNumberedVariant(name, "measure_") }

func isNumberedVariant(name, prefix string) bool {
	number, ok := strings.CutPrefix(name, prefix)
	return ok && number != "" && strings.Trim(number, "0123456789") == ""
}

// parseAsVersion3 calls parse with the operators of version 3, which hqslib1.inc allows on classical bits.
func (p *parser) parseAsVersion3(parse func()) {
	version := p.version
	p.version = V3
	parse()
	p.version = version
}

// skipDirective skips the rest of the line of a pragma or an annotation. Those of Braket
// that act on the state are rejected, because ignoring them would change the result.
func (p *parser) skipDirective(start lexeme) {
	if words := strings.Fields(p.scanner.scanRestOfLine()); len(words) > 1 && words[0] == "braket" && words[1] != "result" && words[1] != "verbatim" {
		kind, _, _ := strings.Cut(words[1], "(")
		start.failf("%v braket %.40q acts on the state, and is not supported", start, kind)
	}
}

// defineQiskitDelay defines "opaque delay(t) q;" as a delay of t dt.
func (d *definition) defineQiskitDelay(at lexeme) {
	if d.isExportOf("delay") && d.paramCount == 1 && d.qubitCount == 1 {
		length := &expr{at: at, op: "*", x: &expr{op: variableOp, slot: d.formalParams[0]}, y: &expr{value: value{x: 1, kind: dtType}}}
		d.body = block{&instruction{at, circuit.Delay, length, []operand{{at: at, register: d.formalQubits[0]}}}}
		d.opaque, d.nonAnalytic, d.library, d.steps = false, true, true, 1
	}
}

// parseCallArguments parses the arguments of c. For some gates Qiskit inlines the argument values in
// the body, and passes arguments that are not real numbers.
func (p *parser) parseCallArguments(c *gateCall) []*expr {
	all := func(x float64) []*expr {
		return slices.Repeat([]*expr{{at: c.at, value: value{x: x, kind: floatType}}}, c.gate.paramCount)
	}
	switch d := c.gate; {
	case !d.ignoresParams:
	case p.defining != nil && d.isExportOf("mcphase") && !p.peekIs("("):
		return all(math.Pi) // in an X with five controls or more
	case d.isExportOf("diagonal initialize state_preparation state_preparation_dg pauli") && p.accept("("):
		// Complex numbers such as 0.6j, or labels such as XYZ and +.
		for depth := 1; depth > 0; {
			switch t := p.next(); t.text {
			case "(":
				depth++
			case ")":
				depth--
			case ";", "":
				t.failf("expected %q, found %v", ")", t)
			}
		}
		return all(0)
	}
	return p.parseArguments(c.at, c.gate.paramCount)
}
