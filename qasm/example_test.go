package qasm_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/qasm"
)

func ExampleWrite() {
	c := circuit.New(4).H(0).Controlled(circuit.Z, []circuit.Qubit{0, 1, circuit.Not(2)}, 3).MeasureInto("c", 0)
	if err := qasm.Write(os.Stdout, c, qasm.V3); err != nil {
		log.Fatal(err)
	}
	// Output:
	// OPENQASM 3.0;
	// include "stdgates.inc";
	// qubit[4] q;
	// bit[1] c;
	// h q[0];
	// ctrl(2) @ negctrl @ z q[0], q[1], q[2], q[3];
	// c[0] = measure q[0];
}

func ExampleRead() {
	const program = `OPENQASM 3.0;
		include "stdgates.inc";
		input float theta;
		qubit[3] q;
		for int i in [0:2] { ry(theta * i) q[i]; }`
	options := qasm.Options{Inputs: map[string]float64{"theta": 0.25}}
	c, err := qasm.Read(context.Background(), strings.NewReader(program), options)
	if err != nil {
		log.Fatal(err)
	}
	for _, op := range c.All() {
		fmt.Println(op.Gate, op.Params, op.Targets)
	}
	// Output:
	// ry [0] [0]
	// ry [0.25] [1]
	// ry [0.5] [2]
}

func ExampleError() {
	_, err := qasm.Parse("OPENQASM 2.0;\nqreg q[2];\nCX q[0], q[2];")
	fmt.Println(err)
	// Output: 3:10: the index 2 is out of range for "q", whose size is 2
}
