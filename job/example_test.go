package job_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/qasm"
	"github.com/qneuron/qneuron/sim"
)

func ExampleTarget_Compile() {
	demo, err := device.Load("../examples/data/conf_demo.json", "../examples/data/props_demo.json", device.Options{})
	if err != nil {
		log.Fatal(err)
	}
	target := &job.Target{Device: demo}
	neuron := job.Program{Input: hsgs.MustParse("-+++"), Model: perceptron.Quadratic{Weights: hsgs.MustParse("--++")}}
	compiled, err := target.Compile(context.Background(), neuron)
	if err != nil {
		log.Fatal(err)
	}
	result, err := compiled.Simulate(context.Background(), &noise.Options{}, sim.Options{Activation: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d qubits, activation %.2f with noise\n", compiled.Cost().Qubits, result.Activation)
	// Output: 3 qubits, activation 0.26 with noise
}

func ExampleManifest_Write() {
	scratch, err := os.MkdirTemp("", "")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	inputs, weights := []string{"-+++", "--++"}, []string{"--++"}
	manifest, err := job.New(inputs, weights)
	if err != nil {
		log.Fatal(err)
	}
	directory := filepath.Join(scratch, "circuits")
	err = manifest.Write(context.Background(), directory, qasm.V3, func(i, w int) (*circuit.Circuit, error) {
		return circuit.Neuron(hsgs.MustParse(inputs[i]), hsgs.MustParse(weights[w]), circuit.NeuronOptions{})
	})
	fmt.Println(manifest.Circuits, err)
	// Output: [{0000.qasm -+++ --++} {0001.qasm --++ --++}] <nil>
}

func ExampleCompare() {
	neuron, err := circuit.Neuron(hsgs.MustParse("-+++"), hsgs.MustParse("--++"), circuit.NeuronOptions{})
	if err != nil {
		log.Fatal(err)
	}
	returned, err := counts.Read("counts.json", strings.NewReader(`{"0": 740, "1": 260}`))
	if err != nil {
		log.Fatal(err)
	}
	c, err := job.Compare(context.Background(), neuron, returned[0], nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("ideal %.3f, measured %.3f (%.3f to %.3f)\n", c.Ideal, c.Measured.Value, c.Measured.Low, c.Measured.High)
	// Output: ideal 0.250, measured 0.260 (0.234 to 0.288)
}

// To run on hardware, open the device with an ibm.Client, and use that client as the backend.
func ExampleExperiment_Plan() {
	directory, err := os.MkdirTemp("", "")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(directory) }()
	ctx, path := context.Background(), filepath.Join(directory, "run.json")

	demo, err := device.Load("../examples/data/conf_demo.json", "../examples/data/props_demo.json", device.Options{})
	if err != nil {
		log.Fatal(err)
	}
	neuron := job.Program{Input: hsgs.MustParse("--++-+++"), Model: perceptron.Quadratic{Weights: hsgs.MustParse("--++-++-")}}
	experiment := job.Experiment{Programs: []job.Program{neuron}, ShotCount: 1e6, Mitigate: true}
	record, err := experiment.Plan(ctx, &job.Target{Device: demo}, nil)
	if err != nil {
		log.Fatal(err)
	}
	backend := job.Simulator{Device: demo}
	if err := record.Submit(ctx, backend, path, false); err != nil {
		log.Fatal(err)
	}
	if err := record.Wait(ctx, backend, path, nil); err != nil {
		log.Fatal(err)
	}
	results, err := record.Compare(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("ideal %.2f, mitigated %.2f\n", results[0].Ideal, results[0].Mitigated.Value)
	// Output: ideal 0.56, mitigated 0.56
}
