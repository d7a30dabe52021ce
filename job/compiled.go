package job

import (
	"context"
	"errors"
	"io"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/qasm"
	"github.com/qneuron/qneuron/sim"
)

// Compiled is a circuit that is ready to run, with its placement on the device.
type Compiled struct {
	Circuit *circuit.Circuit
	Device  *device.Device // nil for a logical circuit
	Provenance
	keepsState bool // compiled with Program.KeepState
}

// Provenance records how a circuit was compiled and where its qubits are.
type Provenance struct {
	// Synthesis and DataQubits are set for a circuit that was synthesized from
	// vectors. They are the Method and DataQubits of [compile.Result].
	Synthesis  string `json:"synthesis,omitempty"`
	DataQubits []int  `json:"data_qubits,omitempty"`
	// Verified reports whether the circuit was checked by simulation.
	Verified bool `json:"verified,omitzero"`
	// InitialLayout and FinalLayout are set for a transpiled circuit. They map each
	// source qubit to its physical qubit at the start and at the end.
	InitialLayout []int `json:"initial_layout,omitempty"`
	FinalLayout   []int `json:"final_layout,omitempty"`
}

// Cost is the report on a [Compiled] circuit that the compile and count commands print.
type Cost struct {
	circuit.Count
	*device.Estimate        // nil without a calibration
	Device           string `json:"device,omitempty"`
	Provenance
}

// Cost counts the circuit's gates and, on a calibrated device, estimates its
// duration and success probability.
func (c *Compiled) Cost() Cost {
	cost := Cost{Count: c.Circuit.Count(), Provenance: c.Provenance}
	if c.Device != nil {
		cost.Device = c.Device.Name()
		if estimate, err := c.Device.Estimate(c.Circuit); err == nil {
			cost.Estimate = &estimate
		}
	}
	return cost
}

// WriteQASM writes the circuit as OpenQASM, with delays in the device's unit dt if that is known.
func (c *Compiled) WriteQASM(w io.Writer, version qasm.Version) error {
	if c.Device == nil {
		return qasm.Write(w, c.Circuit, version)
	}
	return qasm.WriteWithDT(w, c.Circuit, version, c.Device.DT())
}

// Simulate runs the circuit with the noise of its device's calibration, or without
// noise if noiseOptions is nil. The observables of options are on the source's qubits.
func (c *Compiled) Simulate(ctx context.Context, noiseOptions *noise.Options, options sim.Options) (*sim.Result, error) {
	simulated, err := c.applyNoise(noiseOptions)
	if err == nil {
		err = c.mapObservables(&options)
	}
	if err != nil {
		return nil, err
	}
	return sim.Run(ctx, simulated, options)
}

func (c *Compiled) applyNoise(options *noise.Options) (*circuit.Circuit, error) {
	switch {
	case options == nil:
		return c.Circuit, nil
	case c.Device == nil && options.Model == nil:
		return nil, errors.New("noise requires a calibrated device, but the circuit was compiled for no device")
	}
	return noise.Apply(c.Circuit, c.Device, *options)
}
