package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim"
)

// observableFlags selects the expectation values of run and sweep.
type observableFlags struct{ paulis, hamiltonians []string }

func (f *observableFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.paulis, "pauli", nil, "add the expectation value of a Pauli `observable`, such as XIZ or 'X2 Z0'; may be repeated")
	cmd.Flags().StringArrayVar(&f.hamiltonians, "hamiltonian", nil, "add the expectation value of the weighted Pauli sum in this text or JSON `file`; may be repeated")
}

// listNames returns the label of each entry of [sim.Result.Expectations].
func (f *observableFlags) listNames() []string { return slices.Concat(f.paulis, f.hamiltonians) }

// load sets the observables of options, for a circuit of qubitCount qubits.
func (f *observableFlags) load(options *sim.Options, qubitCount int) error {
	options.Paulis = f.paulis
	for _, path := range f.hamiltonians {
		file, err := os.Open(path)
		if err != nil {
			return fmt.Errorf("--hamiltonian: %w", err)
		}
		sum, err := pauli.ReadSum(file, qubitCount)
		_ = file.Close() // it was only read
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		options.Observables = append(options.Observables, sum)
	}
	return nil
}

// prepareForSimulation returns the circuit of program that would run on target, which may be
// nil. If options has observables, compilation preserves the state that they measure.
func prepareForSimulation(ctx context.Context, target *job.Target, program job.Program, options *sim.Options) (*job.Compiled, error) {
	program.KeepState = len(options.Paulis)+len(options.Observables) > 0
	needsMeasurements := !program.KeepState || options.Shots > 0 || options.Probabilities
	if c := program.Circuit; target != nil && needsMeasurements && !containsGate(c, circuit.Measure) && target.Check(c) != nil {
		return nil, errors.New("--device: the circuit has no measurement, so the device would return no data; add measurements or omit --device")
	}
	return target.Prepare(ctx, program)
}
