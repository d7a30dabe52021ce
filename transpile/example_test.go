package transpile_test

import (
	"context"
	"fmt"
	"log"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/transpile"
)

func ExampleRun() {
	heron, err := device.Named("heron", device.Options{})
	if err != nil {
		log.Fatal(err)
	}
	and := circuit.New(3).H(0, 1).CCX(0, 1, 2).MeasureAll()
	result, err := transpile.Run(context.Background(), and, heron, transpile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := transpile.Verify(context.Background(), and, result); err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Circuit.Count().TwoQubitGates, "two-qubit gates")
	// Output: 3 two-qubit gates
}

func ExamplePlace() {
	dev, err := device.Load("../examples/data/conf_demo.json", "../examples/data/props_demo.json", device.Options{})
	if err != nil {
		log.Fatal(err)
	}
	star := circuit.New(4).H(0).CX(0, 1).CX(0, 2).CX(0, 3).MeasureAll()
	qubits, err := transpile.Place(context.Background(), star, dev)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(dev.Neighbours(qubits[0])), "neighbors for the center")
	// Output: 3 neighbors for the center
}
