package classify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/qneuron/qneuron/classify"
	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/perceptron"
)

// Real values get phase neurons, and the classifier keeps the range of each column.
func ExampleClassifier_PredictSet() {
	ctx := context.Background()
	rows := [][]float64{{1.4, 20}, {1.3, 30}, {4.7, 140}, {4.5, 150}}
	set, err := dataset.Reader{Mode: dataset.Continuous}.FromRows(rows, []string{"small", "small", "large", "large"})
	if err != nil {
		log.Fatal(err)
	}
	result, err := classify.Train(ctx, set, classify.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	c := result.Classifier
	if set, err = c.NewSet([][]float64{{4.2, 120}}, nil); err != nil {
		log.Fatal(err)
	}
	predictions, err := c.PredictSet(ctx, perceptron.StateVector{}, set, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Kind, c.Classes()[predictions[0].Class])
	// Output: phase large
}

func ExampleTrain() {
	ctx := context.Background()
	set, err := dataset.Labelled("../examples/data/cross.csv")
	if err != nil {
		log.Fatal(err)
	}
	result, err := classify.Train(ctx, set, classify.Options{Holdout: 0.2, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("held out:", result.HeldOut.BalancedAccuracy())

	cross, blank := hsgs.MustParse("++++++-++---++-+"), hsgs.Ones(16)
	predictions, err := result.Classifier.Predict(ctx, perceptron.StateVector{}, []hsgs.Vector{cross, blank}, 0)
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range predictions {
		fmt.Printf("class %s, activation %.3f\n", result.Classifier.Classes()[p.Class], p.Activations[0])
	}
	// Output:
	// held out: 1
	// class 1, activation 1.000
	// class 0, activation 0.141
}
