// Count prints the most gates that a neuron's textbook circuit takes, for each size.
package main

import (
	"fmt"
	"log"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
)

func main() {
	for n := 4; n <= 1024; n *= 4 {
		worst := hsgs.Complete(n).Vector()
		neuron, err := circuit.Neuron(worst, worst, circuit.NeuronOptions{})
		if err != nil {
			log.Fatal(err)
		}
		count := neuron.Count()
		fmt.Printf("N = %4d: %2d qubits, %4d gates, depth %d\n", n, count.Qubits, count.Gates, count.Depth)
	}
}
