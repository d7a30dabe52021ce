package noise_test

import (
	"context"
	"fmt"
	"log"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/sim"
)

func ExampleApply() {
	demo, err := device.Load("../examples/data/conf_demo.json", "../examples/data/props_demo.json", device.Options{})
	if err != nil {
		log.Fatal(err)
	}
	wait := circuit.NewPhysical(1).X(0).Apply(circuit.Delay, 0, 50e-6).MeasureInto("c", 0)
	noisy, err := noise.Apply(wait, demo, noise.Options{})
	if err != nil {
		log.Fatal(err)
	}
	one, err := sim.Activation(context.Background(), noisy)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("reads 1 after 50 µs with probability %.2f\n", one)
	// Output: reads 1 after 50 µs with probability 0.76
}

func ExampleShotsToDecide() {
	fmt.Println(noise.ShotsToDecide(0.6, 0.5, 0.95))
	// Output: 147
}
