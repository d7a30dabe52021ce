package job

import (
	"context"
	"errors"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim"
)

// Sweep is [Compiled.Simulate] for each of points, as in [sim.Sweep]. The circuit is compiled
// and given its noise only once.
func (c *Compiled) Sweep(ctx context.Context, noiseOptions *noise.Options, points [][]float64, options sim.SweepOptions) ([]*sim.Result, error) {
	simulated, err := c.applyNoise(noiseOptions)
	if err == nil {
		err = c.mapObservables(&options.Options)
	}
	if err != nil {
		return nil, err
	}
	return sim.Sweep(ctx, simulated, points, options)
}

// mapObservables moves the observables of options from source qubits to physical qubits.
func (c *Compiled) mapObservables(options *sim.Options) error {
	switch {
	case len(options.Paulis)+len(options.Observables) == 0, c.Synthesis == "" && c.FinalLayout == nil:
		return nil
	case c.Synthesis != "":
		return errors.New("observables need the circuit's qubits, which synthesis from vectors does not preserve")
	case !c.keepsState:
		return errors.New("observables need a circuit that was compiled with Program.KeepState")
	}
	var sums []pauli.Sum
	for _, label := range options.Paulis {
		observable, err := pauli.Parse(label, len(c.FinalLayout))
		if err != nil {
			return err
		}
		sums = append(sums, pauli.Sum{{Coefficient: 1, String: observable}})
	}
	sums = append(sums, options.Observables...)
	for i, sum := range sums {
		if err := sum.Check(len(c.FinalLayout)); err != nil {
			return err
		}
		sums[i] = sum.ApplyLayout(c.FinalLayout)
	}
	options.Paulis, options.Observables = nil, sums
	return nil
}

// transpileKeepingState compiles source without its final measurements, which would let the
// optimizer change the state before them, and then measures through the final layout.
func (t *Target) transpileKeepingState(ctx context.Context, source *circuit.Circuit) (*Compiled, error) {
	final := findFinalMeasurements(source)
	body := source.CopyEmpty()
	for i, op := range source.All() {
		if _, isFinal := slices.BinarySearch(final, i); !isFinal {
			body.Add(op)
		}
	}
	target := *t
	target.AnyInput = true
	compiled, err := target.transpileCircuit(ctx, body)
	if err != nil {
		return nil, err
	}
	for _, i := range final {
		op := source.At(i)
		compiled.Circuit.Measure(circuit.Qubit(compiled.FinalLayout[op.Targets[0]]), op.Clbit)
	}
	compiled.keepsState = true
	return compiled, t.Check(compiled.Circuit)
}

// findFinalMeasurements returns the ascending indices of the measurements that can move to the
// end of c.
func findFinalMeasurements(c *circuit.Circuit) (indices []int) {
	usedLater, writtenLater := make([]bool, c.Qubits()), make([]bool, c.Clbits())
scan:
	for i := c.Len() - 1; i >= 0; i-- {
		op := c.At(i)
		switch {
		case op.Gate == circuit.Barrier || op.Gate == circuit.Delay:
			continue
		case op.Gate == circuit.Measure && !usedLater[op.Targets[0]] && !writtenLater[op.Clbit]:
			indices = append(indices, i)
			continue
		case op.Gate == circuit.Measure:
			writtenLater[op.Clbit] = true
		case !op.Gate.Unitary() && op.Gate != circuit.Reset: // it may read any bit
			break scan
		}
		for q := range op.Qubits() {
			usedLater[q] = true
		}
	}
	slices.Reverse(indices)
	return indices
}
