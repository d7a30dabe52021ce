package qasm

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

const (
	header2 = "OPENQASM 2.0; include \"qelib1.inc\";\n"
	header3 = "OPENQASM 3.0; include \"stdgates.inc\";\n"
)

func mustParse(t testing.TB, program string) *circuit.Circuit {
	t.Helper()
	c, err := Parse(program)
	if err != nil {
		t.Fatalf("%v in\n%s", err, program)
	}
	return c
}

func mustWrite(t testing.TB, c *circuit.Circuit, version Version) string {
	t.Helper()
	program, err := String(c, version)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// formatOps lists the operations of c independently of Write, as in "h 0; x !0 1; measure 1 >0".
func formatOps(c *circuit.Circuit) string {
	var ops []string
	for op := range c.Expanded() {
		text := op.Gate.String()
		if len(op.Params) > 0 {
			text += fmt.Sprint(op.Params)
		}
		for i := range op.Width() {
			text += " " + map[bool]string{true: "!"}[op.Operand(i).Negated()] + fmt.Sprint(op.Operand(i).Index())
		}
		switch op.Gate {
		case circuit.Measure:
			text += fmt.Sprintf(" >%d", op.Clbit)
		case circuit.Begin:
			text += " " + op.Name
		case circuit.If:
			text += fmt.Sprintf(" %d+%d%v%v", op.Cond.First, op.Cond.Width, op.Cond.Relation, op.Cond.Value)
		}
		ops = append(ops, text)
	}
	return strings.Join(ops, "; ")
}

func requireSameCircuit(t testing.TB, got, expected *circuit.Circuit) {
	t.Helper()
	if formatOps(got) != formatOps(expected) {
		t.Fatalf("got  %s\nexpected %s", formatOps(got), formatOps(expected))
	}
	if math.Abs(math.Remainder(got.Phase()-expected.Phase(), 2*math.Pi)) > 1e-9 {
		t.Fatalf("global phase %v, expected %v", got.Phase(), expected.Phase())
	}
}

func requireSameUnitary(t testing.TB, got, expected *circuit.Circuit) {
	t.Helper()
	if d := testkit.Distance(testkit.Unitary(got), testkit.Unitary(expected)); !(d < 1e-10) {
		t.Fatalf("matrices differ by %g:\n%s\n%s", d, formatOps(got), formatOps(expected))
	}
}

func requireError(t testing.TB, err error) *Error {
	t.Helper()
	var parseErr *Error
	if !errors.As(err, &parseErr) {
		t.Fatalf("got %v, expected an *Error", err)
	}
	return parseErr
}
