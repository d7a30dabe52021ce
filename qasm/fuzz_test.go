package qasm

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qneuron/qneuron/circuit"
)

// readWithoutFastPath is [Read] with the fast path disabled.
func readWithoutFastPath(ctx context.Context, program string) (c *circuit.Circuit, err error) {
	defer recoverBailout(&err)
	p := newParser(ctx, strings.NewReader(program), Options{})
	p.fastPath.disabled = true
	p.builder.mode = modeSizeKnown
	p.parseProgram()
	return p.builder.circuit, nil
}

func TestFastPathMatchesFullParser(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	pick := func(words ...string) string { return words[rng.IntN(len(words))] }
	var expression func(depth int) string
	expression = func(depth int) string {
		switch sign := pick("", "", "-"); {
		case depth == 0 || rng.IntN(4) == 0:
			return sign + pick("0", "1", "7", "0.3", "2.", "1e308", "pi")
		case rng.IntN(3) == 0:
			return sign + "(" + expression(depth-1) + ")"
		}
		return expression(depth-1) + pick("+", " - ", "-", "*", "/", " / ") + expression(depth-1)
	}
	for range 3000 {
		program := pick("OPENQASM 2.0;", "OPENQASM 3.0;") + "qreg q[1]; U(0, 0, " + expression(4) + ") q[0];"
		fast, err := Parse(program)
		slow, slowErr := readWithoutFastPath(t.Context(), program)
		if fmt.Sprint(err) != fmt.Sprint(slowErr) || err == nil && formatOps(fast) != formatOps(slow) {
			t.Fatalf("the two paths differ on %s", program)
		}
	}
}

func TestFastPathMatchesFullParserOnBranches(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	pick := func(words ...string) string { return words[rng.IntN(len(words))] }
	space := func() string { return pick("", " ", " ", "\n", "\r\n  ", "\n\t", "\r", " /* */ ") }
	statement := func() string {
		return pick("x q[0];", "u3(1, 2, pi/2) q[1];", "cx q[0], q[1];", "measure q[1] -> c[0];", "reset q[0];", "g q[1];", "cx q[0], q[0];", "if (c == 1) h q[0];") + space()
	}
	body := func() string {
		return space() + pick(statement(), statement(), "{"+space()+statement()+statement()+"}", "{}")
	}
	for range 5000 {
		program := pick(header2, header3, header3) + "qreg q[2]; creg c[2]; creg d[1]; gate g a { h a; } x q[0]; cx q[0], q[1]; u3(0, 0, 0) q[0];\n" +
			"if" + pick("", " ") + pick("(c == 2)", "(c==7)", "(c[1])", "(!c[1])", "(d)", "(!d)", "(c)", "(c[0] == 0)", "(!d == 1)", "(q == 1)", "(c[2])") +
			body() + pick("", "", "else "+body()) + space() + pick("", "z q[0];", "z q[0];", "elsewhere;")
		fast, err := Parse(program)
		slow, slowErr := readWithoutFastPath(t.Context(), program)
		if fmt.Sprint(err) != fmt.Sprint(slowErr) {
			t.Fatalf("got %v, but %v without the fast path, for %q", err, slowErr, program)
		}
		if err == nil {
			requireSameCircuit(t, fast, slow)
		}
	}
}

// FuzzRead checks that the parser never panics, that the fast path changes neither result nor error,
// and that a parsed circuit round-trips through Write.
func FuzzRead(f *testing.F) {
	paths, _ := filepath.Glob("testdata/cases/q*.qasm")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data))
	}
	for _, test := range slices.Concat(statementCases, dialectCases) {
		f.Add(test.program)
	}
	for _, test := range classicalCases {
		f.Add(header3 + test.program)
	}
	for _, test := range errorCases {
		f.Add(strings.ReplaceAll(test.program, "▸", ""))
	}
	for _, header := range []string{header2, header3} {
		f.Add(header + "qreg q[3]; qreg long[12]; u3(-3*pi/4, 1/2, .5e-1) long[11]; u2 (pi*-0.5, 2 / -pi ) q[0] ; cu(1,2,3,0) q[0],long[1]; u0(1) q[2];")
	}
	f.Add(header3 + "qubit[3] q; bit[2] c; gate g(w) a, b, d { rx(1/w) b; } g(2) q[0], q[2], q[1]; reset q[1]; c[1] = measure q[0]; measure q[2] -> c[0];")
	f.Add(header3 + "qubit a; qubit[2] q; let b = q[1]; cx a, b; barrier b, a,q[0]; barrier a, a; rx((3*pi)/4 - -0.1 + 2*(1 - 7)) a; rx((1+2)/2) b; rx(-0) a; rx(1/(2/0.0)) a;")
	f.Add(header2 + "qreg q[1]; rx(0 - 0) q[0]; rx(-(1 - 1)) q[0]; rx(1/2+1/3*(2)) q[0]; rx(0.1 + 0.2*0.3 - pi/7) q[0];")
	f.Add(header3 + "qubit[4] q; negctrl(2) @ ctrl@rz(2*3/4.0) q[0], q[1], q[2], q[3]; ctrl @ U(1,2,3) q[0], q[1]; pow(0.3) @ h q[1];")
	f.Add(header3 + "qubit[2] q; bit[2] c; x q[0]; if (c[0]) {\n x q[1];\n} else x q[0];\nif (c == 2) x q[0];\nx q[1];")
	f.Add(header3 + "qubit[2] q; stretch w; duration d = durationof({ cx q[0], q[1]; }); box[1us] { delay[2 * w - d / 2 + 1dt] q; nop q[1]; } box { x q; }")
	f.Fuzz(func(t *testing.T, program string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		c, err := Read(ctx, strings.NewReader(program), Options{})
		slow, slowErr := readWithoutFastPath(ctx, program)
		if ctx.Err() != nil || err == nil && (c.Len() > 2000 || c.Qubits() > 2000) {
			t.Skip("legal, but too large to compare quickly")
		}
		if fmt.Sprint(err) != fmt.Sprint(slowErr) {
			t.Fatalf("got %v, but %v without the fast path", err, slowErr)
		}
		if err != nil {
			if parseErr := requireError(t, err); parseErr.Line < 1 || parseErr.Column < 1 || strings.Contains(parseErr.Reason, "\n") {
				t.Fatalf("malformed error %#v", parseErr)
			}
			return
		}
		requireSameCircuit(t, c, slow)
		for _, version := range []Version{V2, V3} {
			if written, err := String(c, version); err == nil {
				back := mustParse(t, written)
				if text := formatOps(c); !c.Has(circuit.If) && !c.Has(circuit.Store) && !c.Physical() && formatOps(back) != text {
					t.Fatalf("wrote %s\nread  %s", text, formatOps(back))
				}
			}
		}
	})
}
