// Package transpile compiles a circuit for a device: it translates the gates, chooses a layout,
// routes, and minimizes the number of two-qubit gates.
//
// # What is preserved
//
// A source that measures is a complete program: from |0…0⟩, the result gives the same distribution
// of classical bits. The compiler may therefore remove gates whose control is still |0⟩, and gates
// outside the light cone of every measurement.
//
// A source that measures nothing is a subroutine, as is any source under [Options.AnyInput]. The
// result has the same action on every state, from the qubits of [Result.InitialLayout] to those of
// [Result.FinalLayout]. If the source has no measurement, reset or condition, that includes the global phase.
//
// In both cases no gate crosses a barrier, and at a barrier its qubits have the same state as in the
// source. The compiler never simulates a circuit to find its answer: a qubit that the circuit sets
// is treated as an unknown input.
package transpile

import (
	"context"
	"fmt"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/synth"
)

// MaxTolerance is the largest value of [Options.Tolerance].
const MaxTolerance = 0.1

// Options configures [Run]. The zero value is the default.
type Options struct {
	// Seed seeds the layout and routing trials. The result depends only on the circuit, the device and
	// the options.
	Seed uint64
	// Layout, if not nil, gives the initial physical qubit of each qubit of the circuit. The default for
	// a physical circuit is the identity.
	Layout []int
	// Effort scales the work of layout, routing and synthesis.
	Effort synth.Effort
	// AnyInput compiles a subroutine: no qubit is assumed to start in |0⟩, and the
	// final state is kept. Other qubits of the device keep their states, though
	// routing may move them. It is implied if the circuit measures nothing.
	AnyInput bool
	// Tolerance is the angle, in radians, of the largest controlled phase that may be removed. At zero,
	// the removed gates change the state by at most about 10^−7.
	Tolerance float64
	// DisableDiagonalSynthesis lowers each multi-controlled Z separately, instead of synthesizing a run
	// of them as one diagonal or state preparation. It also disables Pauli-network resynthesis.
	DisableDiagonalSynthesis bool
	// NoOptimize only lowers, places and routes: no gate is removed or merged with another, so a mirror
	// circuit keeps its gates. It implies AnyInput and DisableDiagonalSynthesis.
	NoOptimize bool
}

// Result is a compiled circuit.
type Result struct {
	// Circuit passes the device's Check.
	Circuit *circuit.Circuit
	// InitialLayout and FinalLayout give the physical qubit that holds each qubit of the source at the
	// start and at the end.
	InitialLayout, FinalLayout []int

	anyInput bool
}

// Run compiles c for dev. The error names any instruction that dev does not support. A
// [circuit.Duration] is resolved to delays, which needs a calibration.
func Run(ctx context.Context, c *circuit.Circuit, dev *device.Device, options Options) (*Result, error) {
	if c.HasDurations() {
		return runWithDurations(ctx, c, dev, options)
	}
	return compileCircuit(ctx, c, dev, options)
}

func compileCircuit(ctx context.Context, c *circuit.Circuit, dev *device.Device, options Options) (*Result, error) {
	j, err := newCompilation(ctx, c, dev, options)
	if err != nil {
		return nil, err
	}
	p := j.runBothModes()
	if p.err != nil {
		return nil, p.err
	}
	compiled, err := p.translateBasis()
	if err != nil {
		return nil, err
	}
	return &Result{compiled, toInts(p.start), toInts(p.end), j.AnyInput}, nil
}

// Translate converts a circuit that is already placed and routed to the instructions of dev, with
// the fewest one-qubit pulses. Qubit i stays qubit i, and no two-qubit gate is merged or removed.
// Named blocks are kept, but one-qubit gates merge across their boundaries.
func Translate(c *circuit.Circuit, dev *device.Device) (*circuit.Circuit, error) {
	p, err := lowerVerbatim(context.Background(), c, dev)
	if err != nil {
		return nil, err
	}
	native, err := p.translateBasis()
	if err != nil {
		return nil, err
	}
	return native, dev.Check(native)
}

// Place returns the perfect layout of c on dev that has the least calibrated error: a physical qubit
// for each qubit of c, such that no swap is needed. It returns nil if it finds none.
func Place(ctx context.Context, c *circuit.Circuit, dev *device.Device) ([]int, error) {
	p, err := lowerVerbatim(ctx, c, dev)
	if err != nil {
		return nil, err
	}
	if p.Layout = nil; !p.applyPerfectLayout() || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return toInts(p.start), nil
}

// lowerVerbatim lowers a circuit of one- and two-qubit gates without optimizing it.
func lowerVerbatim(ctx context.Context, c *circuit.Circuit, dev *device.Device) (*program, error) {
	for _, op := range c.All() {
		if op.Gate == circuit.Hypergraph || op.Gate.Unitary() && op.Width() > 2 {
			return nil, fmt.Errorf("%s acts on %d qubits, so the circuit needs compiling first", op.Gate.Kind(len(op.Controls)), op.Width())
		}
	}
	j, err := newCompilation(ctx, c, dev, Options{})
	if err != nil {
		return nil, err
	}
	p := convertSource(j, true, roundoff)
	lowerToffolis(p)
	fenceConditions(p)
	return p, p.err
}

func toInts(wires []wire) []int {
	numbers := make([]int, len(wires))
	for i, w := range wires {
		numbers[i] = int(w)
	}
	return numbers
}
