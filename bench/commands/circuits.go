//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/qasm"
)

// Each write function saves an input file in the working directory, and returns its Go value.

func writeMeasured(path string, c *circuit.Circuit) *circuit.Circuit {
	writeFile(path, []byte(must(qasm.String(c.MeasureAll(), qasm.V2))))
	return c
}

func writeProgram(path string, statements []byte) *circuit.Circuit {
	writeFile(path, append([]byte("OPENQASM 3.0;\ninclude \"stdgates.inc\";\n"), statements...))
	return must(qasm.ReadFile(context.Background(), path, qasm.Options{}))
}

// writeBrickwork writes a circuit of random rotations and nearest-neighbor CX gates.
func writeBrickwork(path string, qubitCount, gateCount int) *circuit.Circuit {
	random, c := newRand(path), circuit.New(qubitCount)
	for layer := 0; c.Len() < gateCount; layer++ {
		for q := circuit.Qubit(layer % 2); int(q)+1 < qubitCount; q += 2 {
			c.RY(3*random.Float64(), q).RX(3*random.Float64(), q+1).CX(q, q+1)
		}
	}
	return writeMeasured(path, c)
}

// writeClifford writes layers of H, S and CX gates on random pairs of qubits.
func writeClifford(path string, qubitCount, layerCount int) *circuit.Circuit {
	random, c := newRand(path), circuit.New(qubitCount)
	for range layerCount {
		for pair := range slices.Chunk(random.Perm(qubitCount)[:qubitCount&^1], 2) {
			a, b := circuit.Qubit(pair[0]), circuit.Qubit(pair[1])
			c.H(a).S(b).CX(a, b)
		}
	}
	return writeMeasured(path, c)
}

// writeDynamic writes rounds that entangle an ancilla with four data qubits, measure it,
// rotate a data qubit conditionally, and reset it.
func writeDynamic(path string, roundCount int) *circuit.Circuit {
	random, text := newRand(path), []byte("qubit[5] q; bit flag; bit[5] result;\n")
	for round := range roundCount {
		text = fmt.Appendf(text, "ry(%[1]v) q[%[2]d]; cx q[%[2]d], q[%[3]d]; cry(%[1]v) q[%[3]d], q[4];\n", 3*random.Float64(), round%4, (round+1)%4)
		text = fmt.Appendf(text, "flag = measure q[4]; if (flag) rx(0.7) q[%d]; reset q[4];\n", round%4)
	}
	return writeProgram(path, append(text, "result = measure q;\n"...))
}

// writeAnsatz writes layers of RY gates, each with its own parameter, and a chain of CX gates.
func writeAnsatz(path string, qubitCount, parameterCount int) *circuit.Circuit {
	text := fmt.Appendf(nil, "qubit[%d] q;\n", qubitCount)
	for k := range parameterCount {
		text = fmt.Appendf(text, "input float a%[1]d; ry(a%[1]d) q[%[2]d];\n", k, k%qubitCount)
		if q := k % qubitCount; q > 0 {
			text = fmt.Appendf(text, "cx q[%d], q[%d];\n", q-1, q)
		}
	}
	return writeProgram(path, text)
}

func writePoints(path string, pointCount, parameterCount int) [][]float64 {
	random, values := newRand(path), make([]float64, pointCount*parameterCount)
	for i := range values {
		values[i] = 6 * random.Float64()
	}
	writeArray(path, values, pointCount, parameterCount)
	return slices.Collect(slices.Chunk(values, parameterCount))
}

// writeHamiltonian writes a sum of random Pauli strings of weight four.
func writeHamiltonian(path string, qubitCount, termCount int) pauli.Sum {
	random := newRand(path)
	var text []byte
	for range termCount {
		text = fmt.Append(text, random.NormFloat64())
		for _, q := range random.Perm(qubitCount)[:4] {
			text = fmt.Appendf(text, " %c%d", "XYZ"[random.IntN(3)], q)
		}
		text = append(text, '\n')
	}
	writeFile(path, text)
	return must(pauli.ReadSum(bytes.NewReader(text), qubitCount))
}
