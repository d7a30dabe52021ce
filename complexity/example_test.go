package complexity_test

import (
	"context"
	"fmt"
	"log"

	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/complexity"
	"github.com/qneuron/qneuron/device"
)

func ExampleStudy() {
	allToAll, err := device.Named("all:8", device.Options{})
	if err != nil {
		log.Fatal(err)
	}
	study := complexity.Study{Device: allToAll, Methods: []compile.Synthesis{compile.ClosedForm}, Qubits: 6, Samples: 2, Seed: 1}
	means, err := study.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("64 entries take", means[5][0].TwoQubitGates, "two-qubit gates")
	fmt.Println("their list has at most", complexity.WorstList(6).Gates, "C^kZ gates")
	// Output:
	// 64 entries take 31 two-qubit gates
	// their list has at most 63 C^kZ gates
}
