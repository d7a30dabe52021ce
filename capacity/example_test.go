package capacity_test

import (
	"context"
	"fmt"
	"log"

	"github.com/qneuron/qneuron/capacity"
)

// The replica load of the quantum neurons can be more than counting allows.
func ExampleClaimsOn() {
	for _, neuron := range []capacity.Neuron{capacity.Sign{}, capacity.Quadratic{Kappa: 1}, capacity.Sine{Lambda: 4}} {
		claims, err := capacity.ClaimsOn(neuron, false)
		if err != nil {
			log.Fatal(err)
		}
		replica := claims[capacity.KindReplica]
		fmt.Printf("%s: replica %.2f, bound %.2f, ruled out: %v\n", neuron.Name(), replica, claims[capacity.KindBound], claims.RulesOut(replica))
	}
	// Output:
	// sign: replica 2.00, bound 2.00, ruled out: false
	// quadratic: replica 4.95, bound 3.25, ruled out: true
	// sine: replica 38.91, bound 5.42, ruled out: true
}

func ExampleHopfield_RetrievalLoad() {
	load, err := capacity.Hopfield{Temperature: 0}.RetrievalLoad()
	fmt.Printf("%.6f %v\n", load, err)
	// Output: 0.137906 <nil>
}

func ExampleSeparate() {
	inputs := [][]float64{{-1, -1, 1}, {-1, 1, 1}, {1, -1, 1}, {1, 1, 1}} // the last entry serves the threshold
	xor, err := capacity.Separate(context.Background(), inputs, []bool{false, true, true, false})
	fmt.Printf("%v %.2f %v\n", xor.Separable, xor.Certificate, err)
	// Output: false [0.25 0.25 0.25 0.25] <nil>
}

func ExampleSweep_Run() {
	sweep := capacity.Sweep{
		Experiments: []capacity.Experiment{{Model: capacity.Sign{}, Inputs: 50, Gaussian: true}},
		Trials:      200,
		Seed:        1,
	}
	results, err := sweep.Run(context.Background(), capacity.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", results[0].Capacity.Load)
	// Output: 2.0
}
