package qasm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

// Each pair must have the same matrix, global phase included, also under a control.
func TestIdentitiesOfVersion3(t *testing.T) {
	const definitions = `gate twist(w) k { h k; rz(w) k; t k; gphase(0.3); }
		gate pair j, k { twist(0.4) j; cx j, k; s k; gphase(1); }
		gate ecr j, k { s j; sx k; cx j, k; x j; }`
	for _, pair := range [][2]string{
		{"U(0.3, 0.5, 0.9) a;", "p(0.9) a; ry(0.3) a; p(0.5) a; gphase(0.15);"},
		{"u3(0.3, 0.5, 0.9) a;", "rz(0.9) a; ry(0.3) a; rz(0.5) a;"},
		{"u2(0.5, 0.9) a;", "u3(pi/2, 0.5, 0.9) a;"},
		{"cu(0.3, 0.5, 0.9, 0.2) a, b;", "ctrl @ U(0.3, 0.5, 0.9) a, b; p(0.05) a;"},
		{"negctrl @ gphase(0.7) a;", "gphase(0.7); p(-0.7) a;"},
		{"negctrl(2) @ gphase(0.7) a, b;", "x a; x b; cphase(0.7) a, b; x a; x b;"},
		{"inv @ pair a, b; pair a, b;", ""},
		{"inv @ cu(1, 2, 3, 4) a, b; cu(1, 2, 3, 4) a, b;", ""},
		{"pow(-2) @ inv @ pair a, b;", "pair a, b; pair a, b;"},
		{"pow(0) @ pair a, b;", ""},
		{"ecr a, b;", "s a; sx b; cx a, b; x a;"},
		{"pow(3) @ ecr a, b;", "ecr a, b; ecr a, b; ecr a, b;"},
		{"pow(0.5) @ x a;", "sx a;"},
		{"pow(0.25) @ z a;", "t a;"},
		{"pow(0.5) @ inv @ z a;", "s a;"},
		{"inv @ pow(0.5) @ z a;", "sdg a;"},
		{"pow(0.5) @ pow(2) @ x a;", ""},
		{"pow(0.5) @ cz a, b;", "cp(pi/2) a, b;"},
		{"pow(0.5) @ p(-pi) a;", "s a;"},
		{"pow(0.5) @ rx(1) a;", "rx(0.5) a;"},
		{"pow(0.5) @ ry(3*pi) a;", "ry(-pi/2) a;"},
		{"pow(0.5) @ rz(2*pi) a;", "gphase(pi/2);"},
		{"pow(0.5) @ gphase(3*pi/2);", "gphase(-pi/4);"},
		{"pow(0.5) @ swap a, b; pow(0.5) @ swap a, b;", "swap a, b;"},
		{"pow(1e9 + 1) @ rzz(0) a, b; pow(1001) @ y a;", "y a;"},
		{"for int i in [1:3] pow(1.0/3) @ twist(2) a;", "twist(2) a;"},
		{"pow(7) @ twist(2) a;", "for int i in [1:7] twist(2) a;"},
		{"pow(-0.5) @ cu(1, 2, 3, 4) a, b; pow(1.5) @ cu(1, 2, 3, 4) a, b;", "cu(1, 2, 3, 4) a, b;"},
	} {
		t.Run(pair[0], func(t *testing.T) {
			for _, use := range []string{"g q[0], q[1];", "ctrl @ inv @ g q[2], q[0], q[1];"} {
				build := func(body string) *circuit.Circuit {
					return mustParse(t, header3+definitions+"gate g a, b {"+body+"} qubit[3] q;"+use)
				}
				requireSameUnitary(t, build(pair[0]), build(pair[1]))
			}
		})
	}
}

// renameDefinitions renames the gates that a program defines, so that they are expanded.
func renameDefinitions(program string) string {
	var pairs []string
	for line := range strings.Lines(program) {
		if rest, ok := strings.CutPrefix(line, "gate "); ok {
			name := rest[:strings.IndexAny(rest, " (")]
			for _, before := range []string{" ", "\n"} {
				pairs = append(pairs, before+name+" ", before+"my_"+name+" ", before+name+"(", before+"my_"+name+"(")
			}
		}
	}
	return strings.NewReplacer(pairs...).Replace(program)
}

func TestDecompositionsMatchTheirGates(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for g := range circuit.Gates() {
		for _, controls := range []int{0, 1, 2, 3, 4, maxGrayCodeControls + 2} {
			if !g.HasMatrix() || controls > 4 && g != circuit.X {
				continue
			}
			qubits := circuit.Range(controls + g.Targets())
			op := circuit.Op{Gate: g, Controls: qubits[:controls], Targets: qubits[controls:], Params: []float64{0.7, -1.9, 2.3}[:g.Params()]}
			if controls == 2 || controls == 4 {
				op.Controls[1] = circuit.Not(1)
			}
			c := circuit.New(len(qubits)).Add(op)
			program := mustWrite(t, c, V2)
			expanded := mustParse(t, renameDefinitions(program))
			if controls > 2 && expanded.Len() < 2 {
				t.Fatalf("not expanded:\n%s", renameDefinitions(program))
			}
			start := make([]complex128, 1<<len(qubits))
			for i := range start {
				start[i] = complex(rng.NormFloat64(), rng.NormFloat64())
			}
			if d := testkit.DistanceUpToPhase(testkit.Evolve(c, start), testkit.Evolve(expanded, start)); d > 1e-10 {
				t.Errorf("%s is off by %g", newGateKind(op).formatName(), d)
			}
		}
	}
}

func TestManyControlsStayPolynomial(t *testing.T) {
	const k = 60
	c := circuit.New(k+1).Controlled(circuit.X, circuit.Range(k), k)
	program := mustWrite(t, c, V2)
	requireSameCircuit(t, mustParse(t, program), c)
	if gates := mustParse(t, renameDefinitions(program)).Len(); gates < k*k || gates > 5*k*k {
		t.Errorf("%d controls expand to %d gates", k, gates)
	}
}

func TestDefinitionsAreRecognizedOnlyIfEquivalent(t *testing.T) {
	const ccz = "gate ccz a, b, c { h c; ccx a, b, c; h c; }"
	for _, test := range []struct{ program, expected string }{
		{header2 + "gate sx a { sdg a; h a; sdg a; } sx q[0];", "sx 0"},
		{header2 + "gate sx a { s a; h a; s a; } sx q[0];", "s 0; h 0; s 0"},
		{header2 + "gate rzz(w) a, b { cx b, a; u1(w) a; cx b, a; } rzz(2) q[0], q[1];", "rzz[2] 0 1"},
		{header2 + "gate rzz(w) a, b { cx a, b; rz(-w) b; cx a, b; } rzz(0) q[0], q[1];", "x 0 1; rz[-0] 1; x 0 1"},
		{header2 + "gate rzz(w) a, b { cx a, b; rz(1) b; cx a, b; } rzz(1) q[0], q[1]; rzz(2) q[0], q[1];", "rzz[1] 0 1; rzz[1] 0 1"},
		{header3 + "gate rzz(w) a, b { cx a, b; rz(w % 100) b; cx a, b; } rzz(101) q[0], q[1];", "x 0 1; rz[1] 1; x 0 1"},
		{header2 + "gate ecr a, b { s a; sx b; cx a, b; x a; } ecr q[1], q[0];", "ecr 1 0"},
		{header2 + "gate ecr b, a { s a; sx b; cx a, b; x a; } ecr q[1], q[0];", "s 0; sx 1; x 0 1; x 0"},
		{header2 + ccz + "ccz q[0], q[1], q[2];", "z 0 1 2"},
		{header2 + "gate mcx_o1_7 a, b, c { x b; ccx a, b, c; x b; } mcx_o1_7 q[0], q[1], q[2];", "x 0 !1 2"},
		{header2 + "gate mcx a, b, c { cx b, c; } mcx q[0], q[1], q[2];", "begin mcx; x 1 2; end"},
		// The text of csx matches what Write emits, but cs is redefined.
		{header2 + "gate cs a, b { cz a, b; } gate csx a, b { h b; cs a, b; h b; } csx q[0], q[1];", "h 1; z 0 1; h 1"},
	} {
		program := strings.Replace(test.program, "\n", "\nqreg q[3];", 1)
		if got := formatOps(mustParse(t, program)); got != test.expected {
			t.Errorf("%s\ngot  %s\nexpected %s", program, got, test.expected)
		}
	}
}

// The files were exported by Qiskit 2.5.2. Each neuron has ξ[j] = −1 where j mod 3
// is 0 and w[j] = −1 where j mod 7 is 0.
func TestNeuronsExportedByQiskit(t *testing.T) {
	for name, n := range map[string]int{"textbook.v2": 32, "textbook.v3": 32, "diagonal.v2": 8} {
		c, err := ReadFile(t.Context(), "testdata/qiskit/"+name+".qasm", Options{})
		if err != nil {
			t.Fatal(err)
		}
		dot := 0.0
		for j := range n {
			dot += 2*newBool((j%3 == 0) == (j%7 == 0)).x - 1
		}
		if got, expected := testkit.Probabilities(c)["1"], math.Pow(dot/float64(n), 2); math.Abs(got-expected) > 1e-12 {
			t.Errorf("%s: activation %v, expected %v", name, got, expected)
		}
		if expected := fmt.Sprintf("x %s; measure", strings.Trim(fmt.Sprint(circuit.Range(c.Qubits())), "[]")); !strings.Contains(formatOps(c), expected) {
			t.Errorf("%s: the last gate is not one multi-controlled X", name)
		}
	}
}
