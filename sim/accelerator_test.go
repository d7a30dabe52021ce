package sim

import (
	"context"
	"errors"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/sim/internal/gpu"
)

func skipWithoutOpenCL(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("compiles the OpenCL kernels")
	}
	if _, err := gpu.Open(); err != nil {
		t.Skip(err)
	}
}

// buildEntangledChain returns a non-Clifford circuit that entangles all its qubits.
func buildEntangledChain(qubitCount int) *circuit.Circuit {
	c := circuit.New(qubitCount)
	for q := range circuit.Qubit(qubitCount - 1) {
		c.RY(0.3+0.1*float64(q), q).T(q).CX(q, q+1)
	}
	return c
}

func TestGPUGivesTheResultsOfTheCPU(t *testing.T) {
	skipWithoutOpenCL(t)
	c := buildEntangledChain(13).Bits("m", 1).Measure(4, 0).If(0).RX(1, 7).End().Reset(2).CX(7, 2).CX(12, 4).MeasureInto("c", circuit.Range(13)...)
	var results [2]*Result
	for i, accelerator := range []Accelerator{CPU, GPU} {
		var err error
		results[i], err = Run(t.Context(), c, Options{Shots: 500, Seed: 1, Paulis: []string{"X7 Z2", "Z12"}, Method: "statevector", Accelerator: accelerator})
		if err != nil || results[i].Accelerator != accelerator {
			t.Fatalf("on the %s: %v, %+v", accelerator, err, results[i])
		}
	}
	if !maps.Equal(results[0].Counts.Map(), results[1].Counts.Map()) {
		t.Error("the same seed gives other counts on the GPU")
	}
	for i, expected := range results[0].Expectations {
		if got := results[1].Expectations[i]; math.Abs(got-expected) > 1e-12 {
			t.Errorf("expectation value %d is %v, expected %v", i, got, expected)
		}
	}
}

func TestGPUReportsTooLittleMemoryAndCancellation(t *testing.T) {
	skipWithoutOpenCL(t)
	options := Options{Shots: 1, Method: "statevector", Accelerator: GPU}
	if _, err := Run(t.Context(), buildEntangledChain(40), options); err == nil || !strings.Contains(err.Error(), "40 entangled qubits") {
		t.Errorf("40 qubits gave the error %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	options.Progress = func(float64) { cancel() }
	if _, err := Run(ctx, buildEntangledChain(20), options); !errors.Is(err, context.Canceled) {
		t.Errorf("a canceled run gave the error %v", err)
	}
}

func TestAutoSelectsTheCPU(t *testing.T) {
	result, err := Run(t.Context(), buildEntangledChain(13), Options{Shots: 1, Method: "statevector"})
	if err != nil || result.Accelerator != CPU {
		t.Errorf("got %+v and the error %v, expected a run on the CPU", result, err)
	}
}
