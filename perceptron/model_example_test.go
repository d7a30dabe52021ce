package perceptron_test

import (
	"context"
	"fmt"
	"log"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/perceptron"
)

func ExampleBackend() {
	neuron, input := perceptron.Quadratic{Weights: hsgs.MustParse("--++")}, hsgs.MustParse("-+++")
	for _, backend := range []perceptron.Backend{perceptron.Formula{}, perceptron.StateVector{}, perceptron.Shots(1_000_000)} {
		activation, err := backend.Activation(context.Background(), neuron, input, 1)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.2f\n", activation)
	}
	// Output:
	// 0.25
	// 0.25
	// 0.25
}

func ExampleActivations() {
	models := []perceptron.Model{
		perceptron.Quadratic{Weights: hsgs.MustParse("++-")},
		perceptron.Sine{Weights: []float64{1, 1, -1}, Lambda: 0.5},
		perceptron.Sign{Weights: []float64{0.5, 2, -1}},
	}
	inputs := []hsgs.Vector{hsgs.MustParse("++-"), hsgs.MustParse("+-+")}
	table, err := perceptron.Activations(context.Background(), perceptron.StateVector{}, models, inputs, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", table)
	// Output:
	// [[1.000 0.881 1.000] [0.111 0.358 0.000]]
}
