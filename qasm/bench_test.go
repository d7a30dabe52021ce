package qasm

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

func benchmarkCircuits(b *testing.B, run func(b *testing.B, c *circuit.Circuit, version Version, program string)) {
	rng := rand.New(rand.NewPCG(1, 2))
	neuron, err := circuit.Neuron(testkit.RandomVector(rng, 1<<16), testkit.RandomVector(rng, 1<<16), circuit.NeuronOptions{})
	if err != nil {
		b.Fatal(err)
	}
	device, short := circuit.NewPhysical(156), circuit.New(20)
	for range 100_000 {
		q := circuit.Qubit(rng.IntN(155))
		device.RZ(rng.NormFloat64(), q).SX(q).CZ(q, q+1)
		short.H(q%20).CX(q%19, q%19+1).T(q % 17)
	}
	for _, test := range []struct {
		name    string
		c       *circuit.Circuit
		version Version
	}{{"neuron/v3", neuron, V3}, {"neuron/v2", neuron, V2}, {"device/v3", device, V3}, {"device/v2", device, V2}, {"clifford+t/v2", short, V2}} {
		b.Run(test.name, func(b *testing.B) {
			program := mustWrite(b, test.c, test.version)
			b.SetBytes(int64(len(program)))
			run(b, test.c, test.version, program)
		})
	}
}

func BenchmarkRead(b *testing.B) {
	benchmarkCircuits(b, func(b *testing.B, _ *circuit.Circuit, _ Version, program string) {
		for b.Loop() {
			if _, err := Read(b.Context(), strings.NewReader(program), Options{}); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkReadStatements(b *testing.B) {
	for name, line := range map[string]string{
		"defined gates": "pair(0.25*pi) q[3], q[7];\n",
		"measurements":  "measure q[3] -> c[3];\nreset q[3];\n",
		"conditions":    "if (c == 8) rz(0.25 + pi) q[7];\n",
	} {
		b.Run(name, func(b *testing.B) {
			program := header2 + "qreg q[9]; creg c[9]; gate pair(w) a, b { h a; crz(w/2) a, b; }\n" + strings.Repeat(line, 50_000)
			b.SetBytes(int64(len(program)))
			for b.Loop() {
				mustParse(b, program)
			}
		})
	}
}

// A client that sends one small circuit for each call pays this cost every time.
func BenchmarkReadSmallProgram(b *testing.B) {
	program := header3 + "input float[64] a;\ninput float[64] b;\nbit[4] c;\nqubit[4] q;\n" +
		strings.Repeat("ry(a) q[0];\nrz(2*b) q[1];\ncx q[0], q[1];\nh q[2];\n", 4) + "c[0] = measure q[0];\nif (c[0]) {\n  x q[3];\n}\n"
	b.ReportAllocs()
	for b.Loop() {
		mustParse(b, program)
	}
}

func BenchmarkWrite(b *testing.B) {
	benchmarkCircuits(b, func(b *testing.B, c *circuit.Circuit, version Version, _ string) {
		for b.Loop() {
			if err := Write(io.Discard, c, version); err != nil {
				b.Fatal(err)
			}
		}
	})
}
