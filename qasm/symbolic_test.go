package qasm

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
)

func mustBind(t *testing.T, c *circuit.Circuit, values ...float64) *circuit.Circuit {
	t.Helper()
	bound, err := c.Bind(values)
	if err != nil {
		t.Fatal(err)
	}
	return bound
}

// Binding after reading, also after a round trip, must equal reading with the values given.
func TestUnboundInputs(t *testing.T) {
	const header = header3 + `input float[64] θ; input angle w; input float unused; qubit[3] q;
		gate g(x) a, b { U(x, w, 1) a; cu(1, x, 2, x) a, b; gphase(x); }`
	for _, statement := range []string{
		"rx(θ) q[0];", "crz(w) q[0], q[1];", "u2(θ, 1) q[0]; u3(1, θ, w) q[1];", "g(2 * θ) q[0], q[1];",
		"negctrl @ inv @ g(θ) q[2], q[0], q[1];", "pow(-7) @ rzz(θ) q[0], q[1]; pow(3) @ gphase(θ);", "inv @ U(θ, 1, w) q[0];",
		"ry(-(θ - 1)**2 / (1 - -θ) - (w - θ)) q[0]; rz(asin(θ) * ln(θ) + 2**-θ) q[0];", "rx(angle[4](θ)) q[0];",
		"for int i in [1:2] { float a = θ * i; ry(a) q[i]; }", "negctrl @ U(θ, 1, 2) q[0], q[1];",
	} {
		expected, err := Read(t.Context(), strings.NewReader(header+statement), Options{Inputs: map[string]float64{"θ": 0.7, "w": -1, "unused": 0}})
		if err != nil {
			t.Fatal(err)
		}
		c := mustParse(t, header+statement)
		for _, c := range []*circuit.Circuit{c, mustParse(t, mustWrite(t, c, V3))} {
			if got := strings.Join(c.Parameters(), " "); got != "θ w unused" {
				t.Fatalf("%s: parameters %s", statement, got)
			}
			requireSameUnitary(t, mustBind(t, c, 0.7, -1, 0), expected)
		}
	}
}

func TestRandomExpressionsRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	var generate func(depth int) *circuit.Expr
	generate = func(depth int) *circuit.Expr {
		if depth == 0 {
			return []*circuit.Expr{circuit.Param("a"), circuit.Param("b"), circuit.Const(-1), circuit.Const(2)}[rng.IntN(4)]
		}
		x, y := generate(depth-1), generate(rng.IntN(depth))
		return []*circuit.Expr{x.Add(y), x.Sub(y), x.Mul(y), x.Div(y), x.Pow(y), x.Scale(-1), x.Apply("cos")}[rng.IntN(7)]
	}
	compared := 0
	for range 1000 {
		c := circuit.New(1).AddParameters("a", "b")
		if c.Append(circuit.Op{Gate: circuit.RX, Targets: circuit.Range(1), Exprs: []*circuit.Expr{generate(4)}}) != nil {
			continue
		}
		if expected, err := c.Bind([]float64{0.7, 1.9}); err == nil {
			requireSameUnitary(t, mustBind(t, mustParse(t, mustWrite(t, c, V3)), 0.7, 1.9), expected)
			compared++
		}
	}
	if compared < 500 {
		t.Errorf("only %d expressions were finite", compared)
	}
}

func TestParameterNames(t *testing.T) {
	c := circuit.New(1).AddParameters("θ[0]", "_θ_0_", "x", "q", "a; b")
	if got := strings.Join(mustParse(t, mustWrite(t, c, V3)).Parameters(), " "); got != "_θ_0__ _θ_0_ _x q _a__b" {
		t.Errorf("got %s", got)
	}
	if _, err := String(c, V2); err == nil || !strings.Contains(err.Error(), `the unbound parameter "θ[0]"`) {
		t.Errorf("got %v for version 2", err)
	}
}
