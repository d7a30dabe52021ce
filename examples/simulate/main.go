// Simulate runs a neuron's circuit, and prints its activation with the closed-form value.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/sim"
)

func main() {
	input, weights := hsgs.MustParse("+-+-++--"), hsgs.MustParse("++--+-++")
	neuron, err := circuit.Neuron(input, weights, circuit.NeuronOptions{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := sim.Run(context.Background(), neuron, sim.Options{Activation: true, Shots: 8192, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	overlap := float64(weights.Dot(input)) / float64(input.Len())
	fmt.Printf("simulated %.4f, formula %.4f\n", result.Activation, overlap*overlap)
	fmt.Println("counts", result.Counts)
}
