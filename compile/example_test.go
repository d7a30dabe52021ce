package compile_test

import (
	"context"
	"fmt"
	"log"

	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/perceptron"
)

func ExampleNeuron() {
	heron, err := device.Named("heron", device.Options{})
	if err != nil {
		log.Fatal(err)
	}
	model := perceptron.Quadratic{Weights: hsgs.MustParse("--++")}
	r, err := compile.Neuron(context.Background(), model, hsgs.MustParse("-+++"), heron, compile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Circuit.Count().TwoQubitGates, "two-qubit gates, verified:", r.Verified)
	// Output: 5 two-qubit gates, verified: true
}

func ExampleState() {
	line, err := device.Named("line:3", device.Options{})
	if err != nil {
		log.Fatal(err)
	}
	r, err := compile.State(context.Background(), hsgs.MustParse("+++-++-+"), line, compile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Method, "with", r.Circuit.Count().TwoQubitGates, "two-qubit gates")
	// Output: graph state with 2 two-qubit gates
}
