// Hardware prints a neuron as OpenQASM that an IBM Heron device accepts without further transpilation.
package main

import (
	"context"
	"log"
	"os"

	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/qasm"
)

func main() {
	// For a real run, load the current calibration with device.Load(conf, props, …).
	heron, err := device.Named("heron", device.Options{})
	if err != nil {
		log.Fatal(err)
	}
	neuron := perceptron.Quadratic{Weights: hsgs.MustParse("--++")}
	result, err := compile.Neuron(context.Background(), neuron, hsgs.MustParse("-+++"), heron, compile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := qasm.Write(os.Stdout, result.Circuit, qasm.V3); err != nil {
		log.Fatal(err)
	}
}
