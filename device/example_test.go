package device_test

import (
	"fmt"
	"log"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
)

func ExampleNamed() {
	heron, err := device.Named("heron", device.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(heron.NumQubits(), heron.Neighbours(3))
	fmt.Println(heron.Check(circuit.New(3).CZ(0, 2)))
	// Output:
	// 156 [2 4 16]
	// heron does not offer cz on qubits [0 2]: the qubits are not coupled, or not in that order
}

func ExampleDevice_Estimate() {
	dev, err := device.Load("../examples/data/conf_demo.json", "../examples/data/props_demo.json", device.Options{})
	if err != nil {
		log.Fatal(err)
	}
	estimate, err := dev.Estimate(circuit.New(2).SX(0, 1).CZ(0, 1).MeasureAll())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f ns, success probability %.0f%%\n", estimate.Duration*1e9, estimate.Success*100)
	// Output: 1652 ns, success probability 98%
}
