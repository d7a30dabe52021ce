package qasm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// The gates of the two standard include files, and those that Qiskit exports in
// version 2 as if qelib1.inc had them.
const (
	qelib1Gates   = "u3 u2 u1 cx id x y z h s sdg t tdg rx ry rz cz cy ch ccx crz cu1 cu3"
	stdgatesGates = "p x y z h s sdg t tdg sx rx ry rz cx cy cz cp crx cry crz ch swap ccx cswap cu CX phase cphase id u1 u2 u3"
	legacyGates   = "u0 u p sx sxdg swap cswap crx cry cp csx cu rxx rzz rccx rc3x c3x c3sqrtx c4x"
	// hqslibGates are those of tket's header for Quantinuum devices.
	hqslibGates = qelib1Gates + " Rz U1q ZZ RZZ Rxxyyzz"
	// assumedGates are all that other tools use without defining them.
	assumedGates = legacyGates + " cu1 cu3 ecr cs csdg gphase"
)

// The reserved words. Version 3 reserves both lists.
const (
	version2Keywords = "OPENQASM include qreg creg gate opaque measure reset barrier if pi"
	version3Keywords = "qubit bit bool int uint float angle complex duration stretch array const input output let " +
		"ctrl negctrl inv pow gphase delay box else for in while switch case default break continue end return " +
		"def extern cal defcal defcalgrammar pragma nop durationof sizeof readonly mutable void im true false"
)

// Names that other tools reserve: functions, and on IBM's service Python's
// keywords and the attributes of Qiskit's result object.
const (
	functionNames = "U sin cos tan exp ln sqrt asin acos atan arcsin arccos arctan log floor ceiling mod popcount rotl rotr real imag"
	pythonNames   = "False None True and as assert async await break class continue def del elif else except finally for " +
		"from global import in is lambda nonlocal not or pass raise return try while with yield " +
		"shape size ndim keys values items"
)

// containsWord reports whether word is in any of the space-separated lists.
func containsWord(word string, lists ...string) bool {
	for _, list := range lists {
		for start := 0; word != ""; {
			i := strings.Index(list[start:], word)
			if i < 0 {
				break
			}
			if start += i + len(word); (start == len(word) || list[start-len(word)-1] == ' ') && (start == len(list) || list[start] == ' ') {
				return !strings.Contains(word, " ")
			}
		}
	}
	return false
}

// registerNamer assigns valid, unique register names, and keeps each as close to the original as possible.
type registerNamer struct {
	version  Version
	physical bool
	taken    map[string]bool
}

// renameRegisters returns copies of registers with valid names. Names that are already valid are
// assigned first, so that a renamed register cannot displace one.
func (n *registerNamer) renameRegisters(registers []circuit.Register) []circuit.Register {
	renamed := slices.Clone(registers)
	var changed []*circuit.Register
	for i, r := range registers {
		if n.sanitizeName(r.Name) == r.Name && n.isAvailable(r.Name) {
			n.taken[r.Name] = true
		} else {
			changed = append(changed, &renamed[i])
		}
	}
	suffixes := map[string]int{}
	for _, r := range changed {
		stem := n.sanitizeName(r.Name)
		for r.Name = stem; !n.isAvailable(r.Name); r.Name = stem + "_" + strconv.Itoa(suffixes[stem]) {
			suffixes[stem]++
		}
		n.taken[r.Name] = true
	}
	return renamed
}

// renameParameters returns a valid, unique name for each parameter. As in Qiskit, a
// name keeps its Unicode letters, and θ[0] becomes _θ_0_.
func (n *registerNamer) renameParameters(parameters []string) map[string]string {
	names := make(map[string]string, len(parameters))
	isValid := func(name string) bool { return name != "" && !isDigit(name[0]) && scanName([]byte(name)) == len(name) }
	for _, name := range parameters {
		if isValid(name) && n.isAvailable(name) {
			names[name], n.taken[name] = name, true
		}
	}
	for _, name := range parameters {
		if names[name] != "" {
			continue
		}
		valid := "_" + strings.Map(func(r rune) rune {
			if isValid("_" + string(r)) {
				return r
			}
			return '_'
		}, name)
		for !n.isAvailable(valid) {
			valid += "_"
		}
		names[name], n.taken[valid] = valid, true
	}
	return names
}

// sanitizeName replaces the characters of name that some parsers reject.
func (n *registerNamer) sanitizeName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r < 0x80 && isNameByte(byte(r)) {
			return r
		}
		return '_'
	}, name)
	switch {
	case name == "" || isDigit(name[0]), (n.version == V2 || n.physical) && name[0] == '_':
		return "r" + name
	case n.version == V2:
		return strings.ToLower(name[:1]) + name[1:]
	}
	return name
}

func (n *registerNamer) isAvailable(name string) bool {
	return !n.taken[name] &&
		!containsWord(name, version2Keywords, functionNames, qelib1Gates, legacyGates, "delay") &&
		(n.version != V3 || !containsWord(name, version3Keywords, stdgatesGates, "tau euler π τ ℇ")) &&
		(!n.physical || !containsWord(name, pythonNames))
}
