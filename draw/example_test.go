package draw_test

import (
	"log"
	"os"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/draw"
	"github.com/qneuron/qneuron/hsgs"
)

func ExampleCircuit() {
	bell := circuit.New(2).H(0).CX(0, 1).MeasureInto("c", 0, 1)
	if err := draw.Circuit(os.Stdout, bell, draw.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// q[0] ──H──●──M→c[0]──
	//           │
	// q[1] ─────⊕──M→c[1]──
}

func ExampleHypergraph() {
	if err := draw.Hypergraph(os.Stdout, hsgs.Compile(hsgs.MustParse("-+++")), draw.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 2 qubits, 3 edges, overall sign -1
	//
	// q[0]  ● · ●
	//           │
	// q[1]  · ● ●
}

func ExampleHistogram() {
	if err := draw.Histogram(os.Stdout, map[string]int{"0": 750, "1": 250}, draw.Options{Width: 35}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1000 shots, 2 outcomes
	//
	// 0  750   75.0% ████████████████████
	// 1  250   25.0% ██████▊
}
