package sim

import (
	"fmt"
	"io"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/testkit"
)

// BenchmarkNeuron builds a neuron and computes its activation.
func BenchmarkNeuron(b *testing.B) {
	for _, q := range []int{4, 10, 22} {
		rng := stats.NewRand(1, 0)
		input, weights := testkit.RandomVector(rng, 1<<q), testkit.RandomVector(rng, 1<<q)
		b.Run(fmt.Sprint("N=2^", q), func(b *testing.B) {
			for b.Loop() {
				c, _ := circuit.Neuron(input, weights, circuit.NeuronOptions{})
				if _, err := Activation(b.Context(), c); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// appendLayers appends count layers of rotations and a CZ ladder, and calls after for each CZ.
func appendLayers(c *circuit.Circuit, count int, after func(a, b circuit.Qubit)) *circuit.Circuit {
	rng := stats.NewRand(uint64(c.Len()), 0)
	for range count {
		for _, q := range circuit.Range(c.Qubits()) {
			c.RY(6*rng.Float64(), q).RZ(6*rng.Float64(), q)
		}
		for q := range circuit.Qubit(c.Qubits() - 1) {
			c.CZ(q, q+1)
			after(q, q+1)
		}
	}
	return c
}

func BenchmarkShots(b *testing.B) {
	noNoise := func(_, _ circuit.Qubit) {}
	noisy := func(qubits, count int) *circuit.Circuit {
		c := circuit.New(qubits)
		return appendLayers(c, count, func(a, b circuit.Qubit) {
			c.Add(newChannel(circuit.Depolarize, []float64{0.003}, a, b))
			c.Apply(circuit.ThermalRelaxation, a, 0.9995, 0.9992).Apply(circuit.ThermalRelaxation, b, 0.9995, 0.9992)
		}).MeasureAll()
	}
	dynamic := circuit.New(10).Bits("m", 4)
	for k := range 4 {
		appendLayers(dynamic, 1, noNoise).Measure(circuit.Qubit(k), k).If(k).X(circuit.Qubit(k + 5)).End()
	}
	for _, test := range []struct {
		name  string
		c     *circuit.Circuit
		shots int
	}{
		{"static", appendLayers(circuit.New(20), 6, noNoise).MeasureAll(), 1e6},
		{"dynamic", appendLayers(dynamic, 1, noNoise).MeasureAll(), 1e5},
		{"density", noisy(9, 12), 1e5},
		{"trajectories", noisy(14, 16), 1e3},
	} {
		b.Run(test.name, func(b *testing.B) {
			for b.Loop() {
				if err := mustRun(b, test.c, Options{Shots: test.shots}).Counts.WriteJSON(io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
