package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/sim"
)

func ExampleRun() {
	bell := circuit.New(2).H(0).CX(0, 1).MeasureAll()
	result, err := sim.Run(context.Background(), bell, sim.Options{
		Shots: 1000, Seed: 1, Amplitudes: []string{"11"}, Paulis: []string{"XX", "Y1 Y0"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Counts.Get("00") + result.Counts.Get("11"))
	fmt.Printf("%.3f %.3f\n", result.Amplitudes, result.Expectations)
	// Output:
	// 1000
	// [(0.707+0.000i)] [1.000 -1.000]
}

// Teleportation uses mid-circuit measurements and classically conditioned gates.
func ExampleRun_dynamic() {
	c := circuit.New(3).Bits("m", 2).RY(1, 0)
	c.H(1).CX(1, 2).CX(0, 1).H(0).Measure(0, 0).Measure(1, 1)
	c.If(1).X(2).End().If(0).Z(2).End()
	result, err := sim.Run(context.Background(), c.RY(-1, 2).MeasureInto("out", 2), sim.Options{Probabilities: true})
	if err != nil {
		log.Fatal(err)
	}
	for outcome, p := range result.Probabilities.All() {
		fmt.Printf("%s  %.2f\n", outcome, p)
	}
	// Output:
	// 0 00  0.25
	// 0 01  0.25
	// 0 10  0.25
	// 0 11  0.25
}

func ExampleActivation() {
	neuron, err := circuit.Neuron(hsgs.MustParse("-+++"), hsgs.MustParse("--++"), circuit.NeuronOptions{})
	if err != nil {
		log.Fatal(err)
	}
	activation, err := sim.Activation(context.Background(), neuron)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", activation)
	// Output: 0.2500
}

func ExampleStatevector() {
	state, err := sim.Statevector(context.Background(), circuit.New(2).H(0).S(0).X(1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", state[2:])
	// Output: [(0.71+0.00i) (0.00+0.71i)]
}

// A wide Clifford circuit needs no state vector, and a T gate between two H gates moves it to another method.
func ExampleRun_method() {
	ghz := circuit.New(200).H(0)
	for q := range circuit.Qubit(199) {
		ghz.CX(q, q+1)
	}
	for range 2 {
		result, err := sim.Run(context.Background(), ghz, sim.Options{Shots: 1000})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Method, result.Counts.Len())
		ghz.H(0).T(0).H(0)
	}
	// Output:
	// stabilizer 2
	// mps 4
}
