package circuit_test

import (
	"fmt"
	"log"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
)

func Example() {
	bell := circuit.New(2).H(0).CX(0, 1).MeasureAll()
	for _, op := range bell.All() {
		fmt.Println(op.Gate.Kind(len(op.Controls)), op.Controls, op.Targets)
	}
	// Output:
	// h [] [0]
	// cx [0] [1]
	// measure [] [0]
	// measure [] [1]
}

func ExampleNeuron() {
	input, weights := hsgs.MustParse("+-+-++--"), hsgs.MustParse("++--+-++")
	neuron, err := circuit.Neuron(input, weights, circuit.NeuronOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, block := range neuron.Count().ByBlock {
		fmt.Println(block.Name, block.Gates)
	}
	// Output:
	// U_ξ 6
	// Ũ_w 10
	// C^qX 1
}

func ExampleCircuit_Bind() {
	theta := circuit.Param("theta")
	ansatz := circuit.New(2).ApplyExpr(circuit.RY, 0, theta).CX(0, 1).ApplyExpr(circuit.RZ, 1, theta.Scale(2))
	bound, err := ansatz.Bind([]float64{0.25})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ansatz.Parameters(), ansatz.At(2).Exprs, bound.At(2).Params)
	// Output: [theta] [2*theta] [0.5]
}

func ExampleCircuit_IfExpr() {
	parity := circuit.ReadBits(0, 1).Apply("^", circuit.ReadBits(1, 1))
	c := circuit.New(3).H(0, 1).MeasureInto("m", 0, 1).IfExpr(parity).X(2).End()
	for outcome := range uint64(4) {
		fmt.Printf("%02b %v\n", outcome, c.At(4).Cond.HoldsIn([]uint64{outcome}))
	}
	// Output:
	// 00 false
	// 01 true
	// 10 true
	// 11 false
}

func ExampleCircuit_While() {
	// Repeat until the qubit reads 0.
	c := circuit.New(1).H(0).MeasureInto("m", 0).While(circuit.ReadBits(0, 1)).H(0).Measure(0, 0).End()
	_, iterationLimit, err := c.UnrollLoops()
	fmt.Println(iterationLimit, err)
	// Output: 1000 <nil>
}

// A stretch centers the pulse in the box, whatever the duration of the gate on the device.
func ExampleCircuit_Box() {
	gap := &circuit.Duration{Terms: []circuit.DurationTerm{{Factor: 1, Stretch: &circuit.Stretch{Name: "gap"}}}}
	c := circuit.New(1).Box(&circuit.Duration{Seconds: 2e-6}).DelayFor(gap, 0).X(0).DelayFor(gap, 0).End()
	fmt.Println(c.HasDurations(), c.Count().Gates)
	// Output: true 1
}
