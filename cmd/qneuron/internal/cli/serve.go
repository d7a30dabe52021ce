package cli

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/cmd/qneuron/internal/rpc"
)

func newServeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "serve",
		Short:   "Serve the Python package on the standard streams",
		Example: "  qneuron serve </dev/null",
		Hidden:  true,
		Args:    requireArguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return rpc.Serve(cmd.Context(), os.Stdin, os.Stdout, rpc.CommandLine{Execute: executeCommand, Load: loadSimulation})
		},
	}
}

// loadSimulation reads an OpenQASM program with the device, noise and method flags of run, so that
// Qiskit's primitives share their names, defaults and checks. Unlike run, it adds the noise of a
// calibrated device by default.
func loadSimulation(ctx context.Context, args []string, program io.Reader, stderr io.Writer) (*rpc.Simulation, error) {
	var (
		simulation rpc.Simulation
		source     circuitFlags
		method     methodFlags
		noise      noiseFlags
	)
	cmd := new(cobra.Command)
	cmd.SetContext(ctx)
	cmd.SetIn(program)
	cmd.SetErr(stderr)
	source.register(cmd)
	method.register(cmd, &simulation.Options)
	noise.register(cmd)
	addSeedFlag(cmd, &simulation.Options.Seed)
	addThreadsFlag(cmd)
	if err := cmd.ParseFlags(args); err != nil {
		return nil, err
	}
	s, err := source.load(cmd, []string{"-"})
	if err != nil {
		return nil, err
	}
	simulation.Circuit, simulation.Target = s.logical, s.target
	method.applyTo(&simulation.Options)
	if !cmd.Flags().Changed("noise") && !slices.ContainsFunc(noiseModelFlags, cmd.Flags().Changed) {
		noise.calibrated = s.target != nil && s.target.Calibrated()
	}
	if simulation.Noise, err = noise.buildOptions(cmd); err == nil && noise.calibrated {
		err = checkNoiseTarget(s.target)
	}
	return &simulation, err
}
