package qasm

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"github.com/qneuron/qneuron/internal/testkit"
)

var dialectCases = []struct{ name, program, expected string }{
	{"Braket", "OPENQASM 3.0;\nbit[1] b;\nqubit[2] q;\nh q[0];\ncnot q[0], q[1];\nvi q[1];\ni q[0];\nb[0] = measure q[1];", "h 0; x 0 1; sxdg 1; id 0; measure 1 >0"},
	{"Braket's name redefined", "OPENQASM 3; qubit q; v q; gate v a { y a; } v q;", "sx 0; y 0"},
	{"tket", header2 + "qreg node[2]; rz(3.5*pi/pi) node[0]; cs node[0],node[1]; csdg node[1],node[0];", "rz[3.5] 0; s 0 1; sdg 1 0"},
	{"PennyLane", header2 + "qreg q[2]; creg m[2]; gphase(0.3) ; gphase(0.3) q[0],q[1]; if(m[1]==1) x q[0];", "if 1+1==1; x 0; end"},
	{"Qiskit's amplitudes", header2 + "gate state_preparation(p0,p1) a { h a; } gate initialize_14(p0,p1) a { reset a; state_preparation(0.6,(0.1-0.8j)) a; }" +
		"qreg q[1]; initialize_14(+,-) q[0];", "reset 0; h 0"},
	{"Qiskit's labels", header3 + "gate pauli(p) a, b { z a; y b; } qubit[2] q; pauli(YZ) q[0], q[1];", "z 0; y 1"},
	{"a gate of that name that uses its parameter", header3 + "gate pauli(n) a { pow(n) @ x a; } qubit q; pauli(1) q;", "x 0"},
	{"Qiskit's global phase", header3 + "gate global_phase(p0) {\n} qubit q; global_phase(0.2) ; ctrl @ global_phase(0.5) q;", "p[0.5] 0"},
	{"Qiskit's second delay", header2 + "opaque delay_1404(t) a; qreg q[1]; delay_1404(100.0) q[0];", "delay[4e-07] 0"},
}

// The matrices are those of Braket's SDK, in which the first qubit is the highest bit.
func TestBraketGates(t *testing.T) {
	const w, f, g = 0.7, -1.9, 0.4
	e := func(angle float64) complex128 { return cmplx.Rect(1, angle) }
	c, is := complex(math.Cos(w/2), 0), complex(0, math.Sin(w/2))
	const r = math.Sqrt2 / 2
	for gate, expected := range map[string][][]complex128{
		"gpi(w)":           {{0, e(-w)}, {e(w), 0}},
		"gpi2(w)":          {{r, -1i * r * e(-w)}, {-1i * r * e(w), r}},
		"prx(w, f)":        {{c, -is * e(-f)}, {-is * e(f), c}},
		"cphaseshift00(w)": {{e(w), 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}},
		"cphaseshift01(w)": {{1, 0, 0, 0}, {0, e(w), 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}},
		"cphaseshift10(w)": {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, e(w), 0}, {0, 0, 0, 1}},
		"iswap":            {{1, 0, 0, 0}, {0, 0, 1i, 0}, {0, 1i, 0, 0}, {0, 0, 0, 1}},
		"pswap(w)":         {{1, 0, 0, 0}, {0, 0, e(w), 0}, {0, e(w), 0, 0}, {0, 0, 0, 1}},
		"xy(w)":            {{1, 0, 0, 0}, {0, c, is, 0}, {0, is, c, 0}, {0, 0, 0, 1}},
		"xx(w)":            {{c, 0, 0, -is}, {0, c, -is, 0}, {0, -is, c, 0}, {-is, 0, 0, c}},
		"yy(w)":            {{c, 0, 0, is}, {0, c, -is, 0}, {0, -is, c, 0}, {is, 0, 0, c}},
		"zz(w)":            {{c - is, 0, 0, 0}, {0, c + is, 0, 0}, {0, 0, c + is, 0}, {0, 0, 0, c - is}},
		"ecr":              {{0, 0, r, 1i * r}, {0, 0, 1i * r, r}, {r, -1i * r, 0, 0}, {-1i * r, r, 0, 0}},
		"ms(f, g, w)":      {{c, 0, 0, -is * e(-f-g)}, {0, c, -is * e(g-f), 0}, {0, -is * e(f-g), c, 0}, {-is * e(f+g), 0, 0, c}},
	} {
		operands := map[int]string{2: "q[0]", 4: "q[1], q[0]"}[len(expected)]
		circuit := mustParse(t, fmt.Sprintf("OPENQASM 3.0; float w = %v; float f = %v; float g = %v; qubit[%d] q; %s %s;", w, f, g, len(expected)/2, gate, operands))
		for column := range expected {
			start := make([]complex128, len(expected))
			start[column] = 1
			for row, got := range testkit.Evolve(circuit, start) {
				if cmplx.Abs(got-expected[row][column]) > 1e-12 {
					t.Errorf("%s has %v in row %d, column %d; expected %v", gate, got, row, column, expected[row][column])
				}
			}
		}
	}
}
