package synth_test

import (
	"context"
	"fmt"
	"log"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/synth"
)

func ExampleState() {
	// The textbook circuit for one minus sign among 32 is a Z with four controls.
	v := hsgs.FromFunc(32, func(j int) bool { return j == 31 })
	r, err := synth.State(context.Background(), v, synth.Line(5), synth.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Methods[0], "with", r.Circuit.Count().TwoQubitGates, "two-qubit gates")
	// Output: fitted with 7 two-qubit gates
}

func ExampleNeuron() {
	input, weights := hsgs.MustParse("-+++"), hsgs.MustParse("--++")
	r, err := synth.Neuron(context.Background(), input, weights, synth.Line(3), synth.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, block := range r.Circuit.Count().ByBlock {
		fmt.Println(block.Name, block.TwoQubitGates)
	}
	// Output:
	// U_ξ 1
	// Ũ_w 0
	// C^qX 4
}
