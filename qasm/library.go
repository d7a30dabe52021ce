package qasm

import (
	"math"
	"strings"
)

// libraryFiles lists the gates of each built-in include file. Every one of them also
// provides assumedGates.
var libraryFiles = map[string]string{
	"qelib1.inc": qelib1Gates, "stdgates.inc": stdgatesGates, "hqslib1.inc": hqslibGates, "hqslib1_dev.inc": hqslibGates,
}

// includeLibrary reports whether file is a built-in include file and, if so, makes its gates available.
func (p *parser) includeLibrary(file lexeme) bool {
	names, ok := libraryFiles[file.text]
	if !ok {
		return false
	}
	p.libraries = append(p.libraries, names)
	p.hasClassicalExtensions = p.hasClassicalExtensions || names == hqslibGates
	clear(p.fastPath.gateCache[:])
	for name := range strings.FieldsSeq(names) {
		switch old := p.gates[name]; {
		case old == nil:
		case old.assumed:
			delete(p.gates, name)
		case !old.library:
			file.failf("%v defines the gate %q, which the program has already defined", file, name)
		}
	}
	return true
}

// findGate returns the gate with the given name, or nil. Library gates are built on
// first use, so that a small program does not pay for all of them.
func (p *parser) findGate(name string) *definition {
	d := p.gates[name]
	if d != nil {
		return d
	}
	isIncluded := name == "U" || name == "CX" && p.version == V2 || name == "gphase" && p.version == V3 || containsWord(name, p.libraries...)
	if isIncluded || p.libraries != nil && containsWord(name, assumedGates) {
		d = p.newLibraryGate(name)
		d.assumed, p.gates[name] = !isIncluded, d
	}
	return d
}

// newLibraryGate returns a built-in or standard gate, as the version in use defines it.
func (p *parser) newLibraryGate(name string) *definition {
	if composites[name] != "" {
		return p.parseComposite(name)
	}
	tableName := name
	switch name {
	case "U", "u2":
		tableName = "u"
	case "CX":
		tableName = "cx"
	case "c3sqrtx":
		tableName = "c3sx"
	case "u0", "gphase":
		tableName = "id"
	}
	k, _ := parseGateKind(tableName)
	d := &definition{name: name, paramCount: k.gate.Params(), qubitCount: k.countQubits(), library: true, standard: true}
	n := newNativeGate(k)
	// The phases of u2, u3 and U in version 3 are the specification's, not Qiskit's.
	switch {
	case name == "gphase":
		d.paramCount, d.qubitCount, n.phaseOnly, n.convert = 1, 0, true, &argumentMap{phaseFactors: []float64{1}}
	case name == "u0":
		d.paramCount, n.convert = 1, &argumentMap{}
	case name == "cu":
		d.paramCount, n.convert = 4, &argumentMap{phaseFactors: []float64{0, 0, 0, 1}}
	case name == "u2":
		if d.paramCount, n.convert = 2, (&argumentMap{constants: []float64{math.Pi / 2}}); p.version == V3 {
			n.convert.phaseFactors = []float64{-0.5, -0.5}
		}
	case name == "u3" && p.version == V3:
		n.convert = &argumentMap{phaseFactors: []float64{0, -0.5, -0.5}}
	case name == "U" && p.version == V3:
		n.convert = &argumentMap{phaseFactors: []float64{0.5}}
	}
	d.setNative(n)
	return d
}
