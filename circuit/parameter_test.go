package circuit_test

import (
	"math"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

func mustBind(t *testing.T, c *circuit.Circuit, values ...float64) *circuit.Circuit {
	t.Helper()
	bound, err := c.Bind(values)
	if err != nil {
		t.Fatal(err)
	}
	return bound
}

func TestBindMatchesNumericCircuit(t *testing.T) {
	a, b := circuit.Param("a"), circuit.Param("b")
	symbolic := circuit.New(2).AddParameters("b").H(0).ApplyExpr(circuit.U, 1, a, circuit.Const(0.3), a.Mul(b)).CX(1, 0).RZ(1, 0).ApplyExpr(circuit.RY, 0, b)
	if err := symbolic.AddPhaseExpr(a.Scale(2)); err != nil {
		t.Fatal(err)
	}
	numeric := circuit.New(2).H(0).U(0.7, 0.3, 0.7*1.1, 1).CX(1, 0).RZ(1, 0).RY(1.1, 0).AddPhase(1.4)
	composed := circuit.New(2)
	inverse, err := symbolic.Inverse()
	if err != nil || composed.Compose(symbolic.Clone()) != nil || composed.Compose(inverse) != nil {
		t.Fatal("cannot compose the circuit with its inverse", err)
	}
	for name, sides := range map[string][2]*circuit.Circuit{"Bind": {symbolic, numeric}, "Inverse": {composed, circuit.New(2)}} {
		if d := testkit.Distance(testkit.Unitary(mustBind(t, sides[0], 1.1, 0.7)), testkit.Unitary(sides[1])); !(d < tolerance) {
			t.Errorf("%s: distance %g", name, d)
		}
	}
	first, second := mustBind(t, symbolic, 1, 2).X(0), mustBind(t, symbolic, 3, 4).Z(1)
	if symbolic.Y(0); first.GateAt(5) != circuit.X || second.GateAt(5) != circuit.Z || first.At(4).Params[0] != 1 || first.At(4).Exprs != nil {
		t.Error("bound circuits are not independent")
	}
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	a, b := circuit.Param("a"), circuit.Param("b")
	exprs := []*circuit.Expr{a.Add(b), a.Sub(b), a.Mul(a).Mul(b), a.Div(b), a.Pow(b), a.Scale(-1).Pow(circuit.Const(2)), b.Scale(-1).Apply("abs")}
	for name := range strings.FieldsSeq("sin cos tan arcsin arccos arctan exp log sqrt abs floor ceiling") {
		exprs = append(exprs, a.Mul(b).Apply(name))
	}
	for _, e := range exprs {
		c := circuit.New(1).AddParameters("a", "b").X(0).ApplyExpr(circuit.RX, 0, e)
		derivatives, err := c.Derivatives([]float64{0.4, 1.3})
		if err != nil {
			t.Fatal(err)
		}
		var got [2]float64
		for _, d := range derivatives {
			if got[d.Parameter] = d.Value; d.Op != 1 || d.Index != 0 {
				t.Errorf("%v: got %+v", e, d)
			}
		}
		const h = 1e-6
		for i, step := range [][2]float64{{h, 0}, {0, h}} {
			high, low := mustBind(t, c, 0.4+step[0], 1.3+step[1]), mustBind(t, c, 0.4-step[0], 1.3-step[1])
			if expected := (high.At(1).Params[0] - low.At(1).Params[0]) / (2 * h); !(math.Abs(got[i]-expected) < 1e-8) {
				t.Errorf("%v by parameter %d: got %v, expected %v", e, i, got[i], expected)
			}
		}
	}
}

func TestParameterErrors(t *testing.T) {
	a := circuit.Param("a")
	c, doubled := circuit.New(1).ApplyExpr(circuit.RX, 0, a.Apply("log")), a
	for range 100 {
		doubled = doubled.Add(doubled)
	}
	bind := func(values ...float64) error {
		_, err := c.Bind(values)
		return err
	}
	add := func(g circuit.Gate, e *circuit.Expr) error {
		return c.Append(circuit.Op{Gate: g, Targets: circuit.Range(1), Exprs: []*circuit.Expr{e}})
	}
	for expected, err := range map[string]error{
		`parameter "a" has no value`:            c.CheckBound(),
		"1 parameter, but got 2 values":         bind(1, 2),
		`"a" has the value NaN`:                 bind(math.NaN()),
		"log(a) evaluates to -Inf where a is 0": bind(0),
		"limit of 65536 terms":                  add(circuit.RZ, doubled),
		"the constant +Inf":                     add(circuit.RZ, a.Scale(math.Inf(1))),
		"delay cannot have symbolic":            add(circuit.Delay, a),
	} {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func BenchmarkBind(b *testing.B) {
	c, values := circuit.New(12), make([]float64, 144)
	for i := range circuit.Qubit(len(values)) {
		c.ApplyExpr(circuit.RY, i%12, circuit.Param(string(rune('A'+i)))).CX(i%12, (i+1)%12)
	}
	for b.Loop() {
		_, _ = c.Bind(values)
	}
}
