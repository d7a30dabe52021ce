package qasm

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

func TestRandomCircuitsRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		c := circuit.New(12).Begin("a \"block\"\nx q[0]; // ξ").AddPhase(rng.NormFloat64())
		if i%2 == 1 {
			c = c.CopyEmptyPhysical(12).Begin("").H(11)
		}
		for range 30 {
			if op := testkit.RandomGate(rng, 12, i%11); op.Gate != circuit.I {
				c.Add(op)
			}
		}
		c.End().Barrier(3, 1).Reset(2).MeasureAll()
		for _, version := range []Version{V2, V3} {
			requireSameCircuit(t, mustParse(t, mustWrite(t, c, version)), c)
		}
	}
}

func TestNeuronRoundTrips(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{2, 23, 512} {
		c, err := circuit.Neuron(testkit.RandomVector(rng, n), testkit.RandomVector(rng, n), circuit.NeuronOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for _, version := range []Version{V2, V3} {
			requireSameCircuit(t, mustParse(t, mustWrite(t, c, version)), c)
		}
	}
}

func TestPhysicalText(t *testing.T) {
	c := circuit.NewPhysical(127).RZ(1e-5, 1).RZ(2, 1).SX(1).Apply(circuit.I, 1).
		Add(circuit.Op{Gate: circuit.ECR, Targets: []circuit.Qubit{1, 0}}).MeasureInto("c", 0)
	const ecr = "gate ecr a, b { s a; h b; s b; h b; cx a, b; x a; }\n"
	for version, expected := range map[Version]string{
		V2: "OPENQASM 2.0;\ninclude \"qelib1.inc\";\ngate sx a { h a; s a; h a; }\n" + ecr + "qreg q[127];\ncreg c[1];\n" +
			"rz(1.0e-05) q[1];\nrz(2.0) q[1];\nsx q[1];\necr q[1], q[0];\nmeasure q[0] -> c[0];\n",
		V3: "OPENQASM 3.0;\ninclude \"stdgates.inc\";\n" + ecr + "bit[1] c;\n// @phase -0.7853981633974483\n" +
			"rz(1.0e-05) $1;\nrz(2.0) $1;\nsx $1;\necr $1, $0;\nc[0] = measure $0;\n",
	} {
		if got := mustWrite(t, c, version); got != expected {
			t.Errorf("got\n%s\nwant\n%s", got, expected)
		}
	}
}

func TestRegisterNames(t *testing.T) {
	for _, test := range []struct {
		c        *circuit.Circuit
		version  Version
		expected string
	}{
		{circuit.New(4), V2, "q_1: out_1 out q sx_1 r_ r9 a__x_q_0__ c3z_1 input keys"},
		{circuit.New(4), V3, "q_1: Out out q sx_1 _ r9 a__x_q_0__ c3z input_1 keys"},
		{circuit.NewPhysical(4), V3, "q: Out out q sx_1 r_ r9 a__x_q_0__ c3z input_1 keys_1"},
		{circuit.NewPhysical(4), V2, "q_1: out_1 out q sx_1 r_ r9 a__x_q_0__ c3z_1 input keys_1"},
	} {
		c := test.c
		for _, name := range []string{"Out", "out", "q", "sx", "θ", "9", "a; x q[0];", "c3z", "input", "keys"} {
			c.Bits(name, 1)
		}
		back := mustParse(t, mustWrite(t, c.Controlled(circuit.Z, circuit.Range(3), 3), test.version))
		got := back.QubitRegisters()[0].Name + ":"
		for _, r := range back.ClbitRegisters() {
			got += " " + r.Name
		}
		if got != test.expected {
			t.Errorf("got  %s\nexpected %s", got, test.expected)
		}
	}
}

func newIf(first, width int, relation circuit.Relation, value int64) circuit.Op {
	return circuit.Op{Gate: circuit.If, Cond: &circuit.Condition{First: first, Width: width, Relation: relation, Value: big.NewInt(value)}}
}

func TestConditionsRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		random := func() circuit.Op {
			first := rng.IntN(3)
			return newIf(first, 1+rng.IntN(3-first), circuit.Relation(rng.IntN(6)), rng.Int64N(5))
		}
		c := circuit.New(5).H(0, 1, 2).MeasureInto("m", 0, 1, 2).Bits("out", 2)
		c.Add(random()).Begin("b").RY(1, 3).Add(random()).X(4).Else().H(3).End().End().Else().RY(2, 4).End()
		c.Add(newIf(0, 3, circuit.Equal, 1)).X(0).Measure(0, 1).End().Measure(3, 3).Measure(4, 4)
		for _, version := range []Version{V2, V3} {
			program := mustWrite(t, c, version)
			if d := testkit.TotalVariation(testkit.Probabilities(mustParse(t, program)), testkit.Probabilities(c)); d > 1e-12 {
				t.Fatalf("off by %g:\n%s\n%s", d, formatOps(c), program)
			}
		}
	}
}

func TestWriteRejectsInexpressibleCircuits(t *testing.T) {
	start := func() *circuit.Circuit { return circuit.New(2).Bits("a", 2).Bits("wide", 40) }
	for expected, c := range map[string]*circuit.Circuit{
		"noise":         start().Apply(circuit.Depolarize, 0, 0.1),
		"delay":         start().Apply(circuit.Delay, 0, 1e-6),
		"inside one on": start().If(0).Add(newIf(2, 40, circuit.Equal, 1)).X(0).End().End(),
		"40 bits":       start().If(5).X(0).End(),
		"measures into": start().Add(newIf(0, 2, circuit.Equal, 0)).Measure(0, 0).X(1).End(),
		"spans two":     start().Add(newIf(1, 2, circuit.Equal, 0)).X(1).End(),
		"1024 controls": circuit.New(1026).Controlled(circuit.X, circuit.Range(1025), 1025),
	} {
		if text, err := String(c, V2); err == nil || !strings.Contains(err.Error(), expected) || text != "" {
			t.Errorf("got %q and %v, expected %q", text, err, expected)
		}
	}
	if _, err := String(start(), 4); err == nil || !strings.Contains(err.Error(), "version 4 is not supported") {
		t.Errorf("got %v for version 4", err)
	}
}

func TestDelaysAndAnglesRoundTripExactly(t *testing.T) {
	c := circuit.New(1)
	for _, x := range []float64{0, 1e-7, math.Pi * 1e-7, 5e-324, 1e21, math.MaxFloat64} {
		c.Apply(circuit.Delay, 0, x).RZ(-x, 0)
	}
	requireSameCircuit(t, mustParse(t, mustWrite(t, c, V3)), c)
}

func TestWriteWithDT(t *testing.T) {
	var text strings.Builder
	c := circuit.NewPhysical(1).Apply(circuit.Delay, 0, 48e-9).Apply(circuit.Delay, 0, 50e-9)
	if err := WriteWithDT(&text, c, V3, 4e-9); err != nil || !strings.HasSuffix(text.String(), "delay[12dt] $0;\ndelay[50ns] $0;\n") {
		t.Errorf("got %q, %v", text.String(), err)
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, os.ErrClosed }

func TestWriteReturnsWriterError(t *testing.T) {
	if err := Write(failingWriter{}, circuit.New(1), V3); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
