package qasm

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

var classicalCases = []struct{ name, program, expected string }{
	{"assignment", "qubit q; float w = 2; for int i in [0:1] { rx(w) q; w /= 4; }", "rx[2] 0; rx[0.5] 0"},
	{"sized integers wrap", "qubit q; uint[3] n = 6; n += 3; rx(n) q; n = ~n; ry(n) q; int[3] k = 3; k <<= 1; k += 0; rz(k) q;", "rx[1] 0; ry[6] 0; rz[-2] 0"},
	{"bits of constants", `qubit[3] q; const bit[3] m = "110"; uint[4] n = 1; n[3] = 1; for int i in [0:2] if (m[i]) x q[i]; rx(n[2:3]) q[0];`, "x 1; x 2; rx[2] 0"},
	{"wide bit string", `qubit q; const bit[70] m = "1` + strings.Repeat("0", 68) + `1"; for int i in [0:69] if (m[i]) rx(i) q;`, "rx[0] 0; rx[69] 0"},
	{"static jumps", "qubit q; int n; while (true) { n += 1; if (n == 2) continue; if (n > 3) break; rx(n) q; } end; x q;", "rx[1] 0; rx[3] 0"},
	{"static switch", "qubit q; for int i in [0:2] switch (i) { case 0, 5 { x q; } case 1 { y q; } default { z q; } }", "x 0; y 0; z 0"},
	{"subroutine value", "def f(int n) -> float { for int i in [1:9] if (i * i > n) return i / 2.0; return 0; } qubit q; rx(f(5) + f(0)) q;", "rx[2] 0"},
	{"arrays", `array[float, 2, 2] a = {{1, 2}, {3, 4}}; qubit q; def scale(mutable array[float, #dim=1] r) { for int i in [0:sizeof(r) - 1] r[i] *= 2; }
		scale(a[1]); for float w in a[1] rx(w) q; ry(a[0, -1] + a[1][0]) q;`, "rx[6] 0; rx[8] 0; ry[8] 0"},
	{"a result is measured into its destination", `def f(qubit[2] r) -> bit[2] { bit[2] b; h r[0]; b = measure r; return b; } qubit[2] q; bit[2] c; c = f(q); if (c == 1) x q[0];`,
		"h 0; measure 0 >0; measure 1 >1; if 0+2==1; x 0; end"},
	{"Qiskit's switch needs no store", "qubit q; bit[2] m; int d; m[0] = measure q; d = m; switch (d) { case 1 { x q; } default { z q; } }",
		"measure 0 >0; if 0+2==1; x 0; end; if 0+2!=1; z 0; end"},
	{"runtime angle", "qubit q; bit[2] m; rz(0.5 * m) q;", "if 0+1==1; rz[0.5] 0; end; if 1+1==1; rz[1] 0; end"},
	{"array slices", `qubit[8] q; array[int, 3, 2] a = {{0, 1}, {2, 3}, {4, 5}}; a[0:1] = a[1:]; array[int, 2] b = a[0, :];
		for int i in [0:1] { for int j in a[i, 0:i] { x q[j]; } } h q[sizeof(a[:1]) + b[1]];`, "x 2; x 4; x 5; h 5"},
	{"bit functions", `qubit[16] q; const bit[4] b = "1011"; x q[popcount(b)]; x q[rotl(b, 1)]; x q[rotr(b, 1)]; x q[rotl(b, -6)]; x q[rotl(b, 4)];`,
		"x 3; x 7; x 13; x 14; x 11"},
	{"directives", "qubit q; box { delay[1dt + 4ns] q; nop q; }\n@bind a b\npragma anything 'at all\nx q; nop q;", "delay[8e-09] 0; x 0"},
	{"mid-circuit variants", "bit c; c = measure_2 $1; reset_2 $1; measure $0;", "measure 1 >0; reset 1; measure 0 >1"},
}

func TestClassicalStatements(t *testing.T) {
	for _, test := range classicalCases {
		if got := formatOps(mustParse(t, header3+test.program)); got != test.expected {
			t.Errorf("%s: got %s, expected %s", test.name, got, test.expected)
		}
	}
	const hqslib = `OPENQASM 2.0; include "hqslib1.inc"; qreg q[2]; creg a[2]; creg b[1]; ZZ q[0], q[1]; b[0] = a[0] ^ a[1]; if(a!=2) Rz(1/2) q[0];`
	if got, expected := formatOps(mustParse(t, hqslib)), "rzz[1.5707963267948966] 0 1; store; if 0+2!=2; rz[0.5] 0; end"; got != expected {
		t.Errorf("hqslib1.inc: got %s, expected %s", got, expected)
	}
}

func TestBitFunctionsOfMeasuredBits(t *testing.T) {
	c := mustParse(t, header3+"qubit[4] q; bit[4] m; bit[4] n; bit[4] r; x q[{0, 1, 3}]; m = measure q; n = popcount(m); r = rotl(m, 3);")
	if got, expected := interpretClassically(t, c), uint64(0b1101_0011_1011); got != expected {
		t.Errorf("got the bits %b, expected %b", got, expected)
	}
}

// interpretClassically runs a circuit of X gates, measurements and classical operations, and returns its first classical bits.
func interpretClassically(t *testing.T, c *circuit.Circuit) uint64 {
	qubits, clbits := make([]bool, c.Qubits()), make([]uint64, c.Clbits()/64+1)
	var run func(i int, isActive bool) int
	run = func(i int, isActive bool) int {
		for ; i < c.Len(); i++ {
			switch op := c.At(i); {
			case op.Gate == circuit.Else || op.Gate == circuit.End:
				return i
			case op.Gate == circuit.If:
				holds := op.Cond.HoldsIn(clbits)
				if i = run(i+1, isActive && holds); c.GateAt(i) == circuit.Else {
					i = run(i+1, isActive && !holds)
				}
			case op.Gate == circuit.While:
				for count := 0; isActive && op.Cond.HoldsIn(clbits); count++ {
					if run(i+1, true); count > 100 {
						t.Fatal("the loop does not end")
					}
				}
				i = run(i+1, false)
			case !isActive:
			case op.Gate == circuit.X:
				qubits[op.Targets[0]] = !qubits[op.Targets[0]]
			case op.Gate == circuit.Reset:
				qubits[op.Targets[0]] = false
			case op.Gate == circuit.Measure:
				(&circuit.Assignment{First: op.Clbit, Width: 1, Value: circuit.Literal(int64(newBool(qubits[op.Targets[0]]).x))}).ApplyTo(clbits)
			case op.Gate == circuit.Store:
				op.Assignment.ApplyTo(clbits)
			}
		}
		return i
	}
	run(0, true)
	return clbits[0] & 0xfff
}

// programGenerator generates a program together with a Go function that interprets it.
type programGenerator struct {
	*rand.Rand
	loopCount int
}

// machine is the state of a generated program: the variables a and b, the register m, and the qubits.
type machine struct {
	values [3]int
	qubits int
}

type jumpKind int

const (
	noJump jumpKind = iota
	breakJump
	continueJump
)

var generatedNames = [...]string{"a", "b", "m"}

func (g *programGenerator) generateExpr(depth int) (string, func(*machine) int) {
	i, k := g.IntN(3), g.IntN(4)
	switch choice := g.IntN(4 + 4*min(depth, 1)); choice {
	case 0:
		return fmt.Sprint(k), func(*machine) int { return k }
	case 1:
		return fmt.Sprintf("%s[%d]", generatedNames[i], k), func(m *machine) int { return m.values[i] >> k & 1 }
	case 2, 3:
		return generatedNames[i], func(m *machine) int { return m.values[i] }
	case 4:
		text, x := g.generateExpr(depth - 1)
		return "clamp(uint[4](uint[9](" + text + ") % 16))", func(m *machine) int { return min(x(m)%16, 5) }
	}
	left, x := g.generateExpr(depth - 1)
	right, y := g.generateExpr(depth - 1)
	operator := []string{"+", "^", "&", "|", "==", "<", "!="}[g.IntN(7)]
	return "(" + left + " " + operator + " " + right + ")", func(m *machine) int {
		a, b := x(m), y(m)
		return map[string]int{"+": a + b, "^": a ^ b, "&": a & b, "|": a | b, "==": int(newBool(a == b).x), "<": int(newBool(a < b).x), "!=": int(newBool(a != b).x)}[operator]
	}
}

func (g *programGenerator) generateBlock(depth int, isInLoop bool) (string, func(*machine) jumpKind) {
	text, steps := "{", []func(*machine) jumpKind(nil)
	for range 1 + g.IntN(4) {
		statement, step := g.generateStatement(depth, isInLoop)
		text, steps = text+statement+"\n", append(steps, step)
	}
	return text + "}", func(m *machine) jumpKind {
		for _, step := range steps {
			if jump := step(m); jump != noJump {
				return jump
			}
		}
		return noJump
	}
}

func (g *programGenerator) generateStatement(depth int, isInLoop bool) (string, func(*machine) jumpKind) {
	i, k := g.IntN(3), g.IntN(4)
	text, e := g.generateExpr(2)
	simple := func(text string, step func(*machine)) (string, func(*machine) jumpKind) {
		return text, func(m *machine) jumpKind { step(m); return noJump }
	}
	switch choice := g.IntN(5 + 5*min(depth, 1)); {
	case choice == 0:
		return simple(fmt.Sprintf("x q[%d];", k), func(m *machine) { m.qubits ^= 1 << k })
	case choice == 1:
		return simple(fmt.Sprintf("%s[%d] = measure q[%d];", generatedNames[i], k, k), func(m *machine) { m.values[i] = m.values[i]&^(1<<k) | m.qubits&(1<<k) })
	case choice == 2:
		return simple("m = read(q);", func(m *machine) { m.values[2] = m.qubits })
	case choice == 3 && isInLoop:
		jump := jumpKind(1 + g.IntN(2))
		return fmt.Sprintf("if (%s) %s;", text, []string{breakJump: "break", continueJump: "continue"}[jump]), func(m *machine) jumpKind {
			return jump * jumpKind(min(e(m), 1))
		}
	case choice < 5:
		return simple(fmt.Sprintf("%s = %s %% 16;", generatedNames[i], text), func(m *machine) { m.values[i] = e(m) % 16 })
	case choice < 8:
		thenText, thenBlock := g.generateBlock(depth-1, isInLoop)
		elseText, elseBlock := g.generateBlock(depth-1, isInLoop)
		program := fmt.Sprintf("if (%s) %s else %s", text, thenText, elseText)
		if choice == 7 {
			program = fmt.Sprintf("switch (%s) { case 0 %s default %s }", text, elseText, thenText)
		}
		return program, func(m *machine) jumpKind {
			if e(m) != 0 {
				return thenBlock(m)
			}
			return elseBlock(m)
		}
	}
	bodyText, body := g.generateBlock(depth-1, true)
	program := "for int i in [1:3] " + bodyText
	if g.loopCount++; k%2 == 0 {
		e = func(*machine) int { return 1 }
	} else {
		program = fmt.Sprintf("int n%[1]d; while (%[2]s && n%[1]d < 3) { n%[1]d += 1; %[3]s }", g.loopCount, text, bodyText)
	}
	return simple(program, func(m *machine) {
		for n := 0; n < 3 && e(m) != 0 && body(m) != breakJump; n++ {
		}
	})
}

// The circuit of a random program, and its round trip, must compute what a direct interpretation does.
func TestRandomClassicalPrograms(t *testing.T) {
	const header = header3 + `qubit[4] q; bit[4] m; bit[4] outA; bit[4] outB; uint[4] a = 3; uint[4] b;
		def clamp(uint[4] n) -> uint[4] { if (n > 5) return 5; return n; }
		def read(qubit[4] r) -> bit[4] { bit[4] result = measure r; return result; }
		x q[1];`
	for seed := range uint64(300) {
		g := programGenerator{Rand: rand.New(rand.NewPCG(seed, 9))}
		text, run := g.generateBlock(int(1+seed%3), false)
		state := machine{values: [3]int{3, 0, 0}, qubits: 2}
		run(&state)
		c := mustParse(t, header+text[1:len(text)-1]+"outA = a; outB = b;")
		written := mustWrite(t, c, V3)
		for i, c := range []*circuit.Circuit{c, mustParse(t, written)} {
			if got, expected := interpretClassically(t, c), state.values[2]|state.values[0]<<4|state.values[1]<<8; got != uint64(expected) {
				t.Fatalf("seed %d, round trip %d: got %03x, expected %03x for\n%s\n%s", seed, i, got, expected, text, written)
			}
		}
	}
}

func TestParityStaysOneCondition(t *testing.T) {
	c := mustParse(t, header3+"qubit[30] q; bit[30] m; m = measure q; bool odd; for int i in [0:29] odd ^= m[i]; if (odd) x q[0];")
	if written := mustWrite(t, c, V3); c.Len() != 33 || c.Clbits() != 30 || !strings.Contains(written, "if (m[0] ^ m[1] ^ m[2] ^") {
		t.Errorf("got %d operations:\n%s", c.Len(), written)
	}
}

// The angle register is shifted and read back as in iterative phase estimation.
func TestAngleRegister(t *testing.T) {
	c := mustParse(t, header3+"qubit q; qubit r; bit out; angle[3] c; x q; measure q -> c[0]; c <<= 1; inv @ ry(c) r; ry(pi/2) r; out = measure r;")
	if got := testkit.Probabilities(c)["0"]; got < 1-1e-12 {
		t.Errorf("got the probability %v, expected 1", got)
	}
}
