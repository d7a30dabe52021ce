package qasm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

// removeIdleQubits removes the unused qubits, which would enlarge the reference simulator's state.
func removeIdleQubits(c *circuit.Circuit) *circuit.Circuit {
	used := c.UsedQubits()
	compact := c.CopyEmptyPhysical(len(used))
	for _, op := range c.All() {
		if op.Gate != circuit.Barrier {
			compact.Add(op.Remap(func(q int) int { return slices.Index(used, q) }, new([]circuit.Qubit)))
		}
	}
	return compact
}

func TestCases(t *testing.T) {
	data, err := os.ReadFile("testdata/cases/expected.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases map[string]struct {
		Error         string
		Line          int
		Probabilities map[string]float64
	}
	if err := json.Unmarshal(data, &cases); err != nil {
		t.Fatal(err)
	}
	for name, expected := range cases {
		t.Run(name, func(t *testing.T) {
			c, err := ReadFile(t.Context(), "testdata/cases/"+name+".qasm", Options{})
			if expected.Error != "" {
				if parseErr := requireError(t, err); !strings.Contains(parseErr.Reason, expected.Error) || parseErr.Line != expected.Line {
					t.Fatalf("got %v, expected %q on line %d", parseErr, expected.Error, expected.Line)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range []*circuit.Circuit{c, mustParse(t, mustWrite(t, c, V2)), mustParse(t, mustWrite(t, c, V3))} {
				if got := testkit.Probabilities(removeIdleQubits(c)); testkit.TotalVariation(got, expected.Probabilities) > 1e-9 {
					t.Errorf("got %v, expected %v", got, expected.Probabilities)
				}
			}
		})
	}
}

var statementCases = []struct{ name, program, expected string }{
	{"broadcast", header2 + "qreg a[2]; qreg b[2]; cx a, b; cx a[0], b;", "x 0 2; x 1 3; x 0 2; x 0 3"},
	{"version 3 words as names", header2 + "qreg input[1]; creg bit[1]; gate for ctrl { x ctrl; } for input; measure input -> bit;", "x 0; measure 0 >0"},
	{"no version line", `include "qelib1.inc"; qreg q[1]; rz(1/2) q;`, "rz[0.5] 0"},
	{"no version line in 3", "qubit q; U(0, 0, int(1/2)) q;", "u[0 0 0] 0"},
	{"empty registers", header2 + "qreg none[0]; qreg q[1]; creg c[0]; h none; h q;", "h 0"},
	{"barrier in a gate", header2 + "qreg q[2]; gate g a, b { barrier a, b; } g q[1], q[0]; barrier q, q[0];", "barrier 1 0; barrier 0 1"},
	{"reset in a gate", header2 + "qreg q[1]; gate initialize a { reset a; h a; } initialize q[0];", "reset 0; h 0"},
	{"opaque delay", header2 + "opaque delay(t) a; qreg q[1]; delay(100.0) q[0];", "delay[4e-07] 0"},
	{"opaque known gate", header2 + "opaque sx a; opaque unused a; qreg q[1]; sx q;", "sx 0"},
	{"legacy name redefined", header2 + "gate swap a, b { cz a, b; } qreg p[2]; swap p[0], p[1]; p(1) p[0];", "z 0 1; p[1] 0"},
	{"locals do not hide gates", header3 + "gate g(t) x { rx(t) x; x x; t x; } qubit q; g(1) q;", "rx[1] 0; x 0; t 0"},
	{"a parameter may hide a constant", header3 + "gate g(tau) a { rx(tau) a; } qubit q; g(1) q; rx(tau / pi) q;", "rx[1] 0; rx[2] 0"},
	{"parameters by position", header3 + "gate g(b, a) q { rx(b) q; ry(a/2) q; } qubit q; g(3, 1) q;", "rx[3] 0; ry[0.5] 0"},
	{"wide gates get a block", header2 + "gate g a, b, c { h b; } qreg q[3]; g q[0], q[1], q[2];", "begin g; h 1; end"},
	{"slices", header3 + "qubit[6] q; x q[1:2]; y q[4:-2:0]; z q[{5, 0}]; h q[-1]; s q[:1]; t q[4:];", "x 1; x 2; y 4; y 2; y 0; z 5; z 0; h 5; s 0; s 1; t 4; t 5"},
	{"aliases", header3 + "qubit[4] a; qubit b; let l = a[3:-2:0] ++ b; let m = l[1:2]; x l; y m[1]; z m[0];", "x 3; x 1; x 4; y 4; z 1"},
	{"constants", header3 + "const int n = 7 / 2; const float w = n ** 2 / 2.0; qubit[n] q; rx(w) q[n - 1]; ry(5 ^ 1) q[1 << 0]; rz(-7 % 4) q[0];", "rx[4.5] 2; ry[4] 1; rz[-3] 0"},
	{"large integers", header3 + "qubit q; bit[64] c; rx(2**60 * 1.0 / 1152921504606846976) q; rx(13**14 % 15) q; if (c == 9007199254740993) x q;",
		"rx[1] 0; rx[4] 0; if 0+64==9007199254740993; x 0; end"},
	{"literals", header3 + "qubit q; rx(0x1F + 0b11 + 0o7 + 1_000 + .5e1 + 010) q; rx(τ / π) q;", "rx[1056] 0; rx[2] 0"},
	{"casts", header3 + "qubit q; rx(float(1) / 2) q; rx(int(2.9)) q; const angle[2] a = -1.5; rx(a / pi) q;", "rx[0.5] 0; rx[2] 0; rx[1.5] 0"},
	{"loops", header3 + "qubit[3] q; for int i in [0:1] for uint j in [i + 1:2] cp(1.0 / 2 ** j) q[i], q[j];", "p[0.5] 0 1; p[0.25] 0 2; p[0.25] 1 2"},
	{"loop forms", header3 + "qubit q; for float w in {1, 3} rx(w / 2) q; for i in [2:-2:0] rz(i) q; for int i in [1:0] x q;", "rx[0.5] 0; rx[1.5] 0; rz[2] 0; rz[0] 0"},
	{"locals of a loop", header3 + "qubit[3] q; for int i in [0:1] { let pair = q[i:i + 1]; float a = i + 0.5; if (i > 0) crz(a) pair[0], pair[1]; }", "rz[1.5] 1 2"},
	{"loop in a gate", header3 + "gate g a { for int i in [1:2] rx(i) a; } qubit q; inv @ g q;", "rx[-2] 0; rx[-1] 0"},
	{"measurements", header3 + "qubit[2] q; bit[2] c; output bit d; c = measure q; measure q[0] -> d; bit e = measure q[1];", "measure 0 >0; measure 1 >1; measure 0 >2; measure 1 >3"},
	{"conditions", header3 + `qubit q; bit[3] c; if (c[1]) x q; else if (2 < c) y q; if (!c) z q; if (c[1:2] == "10") { h q; }`,
		"if 1+1==1; x 0; else; if 0+3>2; y 0; end; end; if 0+3==0; z 0; end; if 1+2==2; h 0; end"},
	{"instructions", header3 + "qubit[2] q; const duration d = 2 * 10ns; delay[d + 1 us] q[0]; delay[5dt]; barrier; reset q; box { x q[0]; }",
		"delay[1.02e-06] 0; delay[2e-08] 0 1; barrier 0 1; reset 0; reset 1; x 0"},
	{"physical qubits", header3 + "bit c; cz $7, $2; c = measure $9;", "z 7 2; measure 9 >0"},
	{"modifier order", header3 + "qubit[4] q; negctrl @ ctrl(2) @ inv @ s q[3], q[2], q[1], q[0]; negctrl @ cx q[0], q[1], q[2];", "sdg !3 2 1 0; x !0 1 2"},
	{"comments", header3 + "qubit q; /* x q;\n*/ h /**/ q; // y q;\n// @end\n// @block \"open\"\nz q;", "h 0; begin open; z 0; end"},
}

func TestStatements(t *testing.T) {
	for _, test := range slices.Concat(statementCases, dialectCases) {
		t.Run(test.name, func(t *testing.T) {
			if got := formatOps(mustParse(t, test.program)); got != test.expected {
				t.Errorf("got  %s\nexpected %s", got, test.expected)
			}
		})
	}
}

func TestConditionsFollowTheirTruthTables(t *testing.T) {
	for condition, holds := range map[string]func(a, b, c bool) bool{
		"m[0] && !m[1] || m[2]":        func(a, b, c bool) bool { return a && !b || c },
		"m[0] ^ m[1] ^ m[2]":           func(a, b, c bool) bool { return a != b != c },
		"!(m[0] | m[1]) == m[2]":       func(a, b, c bool) bool { return (!a && !b) == c },
		"~m[0] & (m[1:2] != 0)":        func(a, b, c bool) bool { return !a && (b || c) },
		"uint[3](m) >= 6 || !bool(m)":  func(a, b, c bool) bool { return b && c || !a && !b && !c },
		"int[2](m[0:1]) == -1":         func(a, b, _ bool) bool { return a && b },
		"int[2](m[0:1]) == 3":          func(_, _, _ bool) bool { return false },
		"m[0] == true && m[2] != m[1]": func(a, b, c bool) bool { return a && b != c },
	} {
		c := mustParse(t, header3+"qubit[3] q; qubit r; bit[3] m; bit out; h q; m = measure q;"+
			"if ("+condition+") x r; else z r; out = measure r;")
		expected := map[string]float64{}
		for m := range 8 {
			expected[fmt.Sprintf("%.0f %03b", newBool(holds(m&1 != 0, m&2 != 0, m&4 != 0)).x, m)] = 1.0 / 8
		}
		if got := testkit.Probabilities(c); testkit.TotalVariation(got, expected) > 1e-12 {
			t.Errorf("%s: got %v, expected %v", condition, got, expected)
		}
	}
}

// In each program, ▸ marks where the error must point.
var errorCases = []struct{ program, token, reason string }{
	{"▸", "", "no OpenQASM program"},
	{"OPENQASM ▸4.0;", "4.0", "version"},
	{"OPENQASM 2.0; qreg q[1]; ▸h q;", "h", `include "qelib1.inc"`},
	{header2 + "▸qubit[2] q;", "qubit", "OpenQASM 3"},
	{header2 + "qreg q[1]; h q\n▸x q;", "x", `expected ";"`},
	{header2 + "qreg q[2]; cx q[0], ▸q[0];", "q", "twice"},
	{header2 + "qreg q[2]; ▸cx q[0];", "cx", "2 qubits"},
	{header2 + "qreg a[2]; qreg b[3]; cx a, ▸b;", "b", "size"},
	{header2 + "qreg q[2]; creg c[1]; measure q -> ▸c;", "c", "2 qubits"},
	{header2 + "qreg q[2]; creg c[1]; h ▸c[0];", "c", "classical"},
	{header2 + "qreg q[2]; h ▸q[-1];", "q", "non-negative"},
	{header2 + "qreg q[1]; creg ▸q[1];", "q", "already"},
	{header2 + "qreg ▸measure[1];", "measure", "reserved"},
	{header2 + "gate ▸h a { }", "h", "already"},
	{header2 + "gate g a, b { cx a, ▸a; }", "a", "twice"},
	{header2 + "qreg q[1]; gate g a { x ▸q; }", "q", "not one of the qubits"},
	{header2 + "gate g a { ▸g a; }", "g", "not defined"},
	{header2 + "gate g a ▸{ x a;", "{", "never closed"},
	{header2 + "opaque magic a; qreg q[1]; ▸magic q;", "magic", "opaque"},
	{header2 + "qreg q[1]; rx(1▸/0) q[0];", "/", "finite"},
	{header2 + "qreg q[1]; gate g(a) b { rx(▸ln(a)) b; } g(0) q;", "ln", "finite"},
	{header2 + "qreg q[1]; rx(▸1e999) q[0];", "1e999", "number"},
	{header2 + "qreg q[1]; rx(▸2pi) q[0];", "2pi", "number"},
	{header2 + "qreg q[1]; rx(▸theta) q[0];", "theta", "not declared"},
	{header2 + `include ▸"other.inc";`, "other.inc", "no include directory"},
	{header2 + "include ▸“qelib1.inc”;", "“", "character"},
	{header2 + "▸/* open", "/*", "never closed"},
	{header2 + "▸\x00", "\x00", "character"},
	{header3 + "qubit θ; /* é */ h θ; ▸hh θ;", "hh", "not defined"},
	{header3 + "qubit[2] q; ▸cnot q[0], q[1];", "cnot", "not defined"},
	{header3 + "gate ▸g(w) { }", "g", "at least one qubit"},
	{header3 + "gate pauli(p) a { } qubit q; pauli(X q▸;", ";", `expected ")"`},
	{header3 + "qubit q; x ▸$0;", "$0", "mixed"},
	{header3 + "x $0; qubit ▸q;", "q", "mixed"},
	{header3 + "x ▸$99999999999;", "$99999999999", "physical"},
	{header3 + "qubit q; rx(2.0 ▸^ 2) q;", "^", "**"},
	{header3 + "qubit q; rx(13**16 ▸% 15) q;", "%", "rounded"},
	{header3 + "qubit q; rx(9007199254740993 ▸% 2) q;", "%", "rounded"},
	{header3 + "qubit q; x q; rx(1000000000 * 1000000000 ▸+ 1 - 1000000000 * 1000000000) q;", "+", "rounded"},
	{header3 + "qubit q; pow(1▸/2) @ x q;", "/", "1.0/2"},
	{header3 + "qubit q; float w = 1/2; rx(▸w) q;", "w", "1.0/2"},
	{header3 + "qubit q; for int i in [1:2] rx(i/2 ▸* pi) q;", "*", "1.0/2"},
	{header3 + "qubit q; delay[3/2 ▸* 1ns] q;", "*", "1.0/2"},
	{header3 + "qubit q; delay[▸5] q;", "5", "units"},
	{header3 + "qubit q; rx(▸5ns) q;", "5ns", "duration"},
	{header3 + "qubit[2] q; x q[0:▸0:1];", "0", "step"},
	{header3 + "qubit[2] q; for int i in [0:2] x ▸q[i];", "q", "range"},
	{header3 + "input int ▸n;", "n", "no value"},
	{header3 + "input float w; qubit[2] q; x q[▸w];", "w", "no value"},
	{header3 + "input float w; qubit q; if (w ▸> 0) x q;", ">", "no value"},
	{header3 + "input float w; qubit q; pow(0.5) @ ▸rx(w) q;", "rx", "no value"},
	{header3 + "input float w; gate g a { ▸rx(w) a; } qubit q; pow(0.5) @ g q;", "rx", "no value"},
	{header3 + "const ▸uint[2] n = 4;", "uint", "range"},
	{header3 + "const int n = 1; ▸n = 2;", "n", "read-only"},
	{header3 + "bit[2] c; ▸c = 4;", "c", "does not fit"},
	{header3 + "bit c; qubit[2] q; x q[▸c];", "c", "depends on measured bits"},
	{header3 + "bit c; qubit q; ▸U(c, 0, 0) q;", "U", "depends on measured bits"},
	{header3 + "bit c; float w = 1; ▸if (c) w = 2;", "if", `the variable "w" would depend on measured bits`},
	{header3 + "bit[2] c; qubit q; if (3 ▸/ c == 1) x q;", "/", "depends on measured bits"},
	{header3 + "bit[70] c; qubit q; ▸if (c + 1 == 1) x q;", "if", "over the limit of 63"},
	{header3 + "▸break;", "break", "not inside a loop"},
	{header3 + "▸return;", "return", "not inside a subroutine"},
	{header3 + "def f(qubit[2] r) { } qubit[3] q; f(▸q);", "q", "3 qubits"},
	{header3 + "def f(int n) { } ▸f();", "f", "1 argument"},
	{header3 + "def f(qubit a) { ▸f(a); }", "f", "not defined"},
	{header3 + "int n; def f() { ▸n = 1; }", "n", "global variable"},
	{header3 + "qubit q; bit c; if (c && ▸measure q) x q;", "measure", "on the right of"},
	{header3 + "int n; switch (n) { case 1, ▸1 { } }", "1", "twice"},
	{header3 + "array[int, 2] a = ▸{1, 2, 3};", "{", "3 entries"},
	{header3 + "array[int, 2] a; qubit q; rx(▸a[2]) q;", "a", "out of range"},
	{header3 + "array[int, 2] a; bit c; if (c) ▸a[0] = 1;", "a", "under a condition"},
	{header3 + "▸#pragma braket noise bit_flip(0.1) q[0]", "#pragma", "acts on the state"},
	{header3 + "▸extern f(int) -> int;", "extern", "not supported"},
	{header3 + "▸defcal x $0 { }", "defcal", "not supported"},
	{header3 + "qubit q; rx(▸real(3)) q;", "real", "not supported"},
	{header3 + "qubit q; rx(▸popcount(3)) q;", "popcount", "give its type a width"},
	{header3 + "array[int, 4, 2] a; int b = ▸a[0:1, 0];", "a", "only the last may be a range"},
	{header3 + "gate g a, b { cx a, b; h a; } qubit[2] q; pow(0.5) @ ▸g q[0], q[1];", "g", "fractional"},
	{header3 + "gate g a { reset a; } qubit q; inv @ ▸g q;", "g", "reset"},
	{header3 + "qubit q; ▸ctrl(1000000000) @ x q;", "ctrl", "limit"},
}

func TestErrors(t *testing.T) {
	for _, test := range errorCases {
		before, after, _ := strings.Cut(test.program, "▸")
		line, column := 1+strings.Count(before, "\n"), 1+len([]rune(before[strings.LastIndex(before, "\n")+1:]))
		_, err := Read(t.Context(), strings.NewReader(before+after), Options{Name: "f.qasm"})
		if err == nil {
			t.Errorf("%s: no error", test.program)
			continue
		}
		prefix := fmt.Sprintf("f.qasm:%d:%d: ", line, column)
		if text := err.Error(); requireError(t, err).Token != test.token || !strings.HasPrefix(text, prefix) || !strings.Contains(text, test.reason) {
			t.Errorf("%s: got %v, expected %s%s … %s", test.program, err, prefix, test.token, test.reason)
		}
	}
}

func TestEncodingsAndLineEnds(t *testing.T) {
	program := header3 + "qubit θ;\n// a comment\nh θ;\n\n  oops θ;\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(program)
	if err != nil {
		t.Fatal(err)
	}
	for _, variant := range []string{
		program, "\ufeff" + program, utf16, strings.ReplaceAll(program, "\n", "\r\n"),
		strings.ReplaceAll(program, "\n", "\r"), strings.ReplaceAll(program, " ", "\u00a0"),
		strings.Replace(program, "a comment", "Latin-1 \xe9", 1),
	} {
		_, err := Read(t.Context(), iotest.OneByteReader(strings.NewReader(variant)), Options{})
		if parseErr := requireError(t, err); parseErr.Token != "oops" || parseErr.Line != 6 || parseErr.Column != 3 {
			t.Errorf("%q: got %v", variant, err)
		}
	}
}

func TestPositionsAcrossWindowRefills(t *testing.T) {
	const lines = 40_000
	program := header2 + "qreg q[2];//" + strings.Repeat("é", windowSize) + "\n" +
		strings.Repeat("rz(0.25) q[1]; cx q[0],\tq[1];\r\n", lines) + strings.Repeat("x q[0]; ", lines)
	if c := mustParse(t, program); c.Len() != 3*lines {
		t.Errorf("read %d gates", c.Len())
	}
	_, err := Parse(program + "oops;")
	if parseErr := requireError(t, err); parseErr.Line != lines+3 || parseErr.Column != 8*lines+1 {
		t.Error(err)
	}
}

func TestInputs(t *testing.T) {
	read := func(inputs map[string]float64) (*circuit.Circuit, error) {
		program := header3 + "input float[64] θ; input uint n; qubit[n] q; rx(θ / 2) q;"
		return Read(t.Context(), strings.NewReader(program), Options{Inputs: inputs})
	}
	if c, err := read(map[string]float64{"θ": 1, "n": 2}); err != nil || formatOps(c) != "rx[0.5] 0; rx[0.5] 1" {
		t.Errorf("got %v, %v", c, err)
	}
	for expected, inputs := range map[string]map[string]float64{
		"type is uint":    {"θ": 1, "n": 2.5},
		"finite":          {"θ": math.NaN(), "n": 2},
		"inputs are θ, n": {"θ": 1, "n": 2, "phi": 0},
	} {
		if _, err := read(inputs); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestEvaluate(t *testing.T) {
	for text, expected := range map[string]float64{"1/2": 0.5, "-π/2": -math.Pi / 2, "2^3**0": 2, "sqrt(4)": 2, "1e-3": 0.001} {
		if got, err := Evaluate(text); got != expected || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for text, expected := range map[string]string{"": "expected a number", "1 2": "expected an operator", "x": "not declared", "1/0": "finite"} {
		if _, err := Evaluate(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", text, err, expected)
		}
	}
}

func TestIncludes(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "lib"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"main.qasm":      header2 + `include "lib/a.inc"; qreg q[1]; a q; h q[0];`,
		"lib/a.inc":      "\ufeffinclude \"b.inc\"; gate a q { b q; }",
		"lib/b.inc":      "gate b q { y q; }",
		"cycle.qasm":     `include "cycle.qasm";`,
		"missing.qasm":   header2 + `include "nowhere.inc";`,
		"directory.qasm": header2 + `include "lib";`,
		"faulty.qasm":    header2 + `include "lib/b.inc"; include "lib/b.inc";`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if c, err := ReadFile(t.Context(), filepath.Join(dir, "main.qasm"), Options{}); err != nil || formatOps(c) != "y 0; h 0" {
		t.Fatalf("got %v, %v", c, err)
	}
	rejecting := Options{OnInclude: func(path string) error { return errors.New("not " + filepath.Base(path)) }}
	if _, err := ReadFile(t.Context(), filepath.Join(dir, "main.qasm"), rejecting); !strings.HasSuffix(requireError(t, err).Reason, "not a.inc") {
		t.Errorf("got %v", err)
	}
	for name, expected := range map[string]string{
		"cycle": "include itself", "missing": `missing.qasm:2:9: cannot include "nowhere.inc"`, "directory": "regular file", "faulty": "b.inc:1:6:",
	} {
		_, err := ReadFile(t.Context(), filepath.Join(dir, name+".qasm"), Options{})
		if !strings.Contains(requireError(t, err).Error(), expected) {
			t.Errorf("%s: got %v, expected %q", name, err, expected)
		}
	}
}

func TestReadReturnsContextAndIOErrors(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, strings.NewReader(header3), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := Read(t.Context(), iotest.ErrReader(os.ErrClosed), Options{}); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
