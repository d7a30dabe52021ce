package sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/pauli"
)

// Precision is the width of each real and imaginary part of a state vector.
type Precision int

// The precisions. The zero value means Double.
const (
	Double Precision = 64
	Single Precision = 32
)

const (
	// MaxShots keeps every count exact as a JSON number.
	MaxShots = min(1_000_000_000_000_000, math.MaxInt)
	// MaxBranches is the maximum number of branches, from mid-circuit measurements and resets, for an
	// exact result. Sampling has no such limit.
	MaxBranches = 1 << 18
	// MaxTrajectories is the maximum number of shots of a noisy circuit that exceeds the density
	// matrix method, where each shot may need its own simulation.
	MaxTrajectories = 10_000_000

	// minTrajectories bounds the standard error of an estimated probability by 0.016.
	minTrajectories = 1024
)

// Options selects what [Run] computes. Amplitudes, expectation values and the state are taken before
// the final measurements.
type Options struct {
	Shots int // the number of outcomes to sample into Result.Counts
	Seed  uint64

	Probabilities bool // compute the probability of every outcome
	Activation    bool // compute the probability that every bit of register "c" reads 1

	// Amplitudes lists basis states, each a 0 or 1 for every declared qubit with
	// qubit 0 rightmost.
	Amplitudes []string
	// Paulis lists observables in either form of [pauli.Parse], such as "XIZ" or "X2 Z0".
	Paulis []string
	// Observables lists weighted sums of Pauli strings, such as Hamiltonians.
	Observables []pauli.Sum
	// State, if not nil, receives the amplitudes of all declared qubits as a NumPy
	// .npy file, without a second copy being made in memory.
	State io.Writer

	// Method selects the simulation method. By default the cheapest is chosen.
	Method Method
	// MaxBond and Cutoff select [MethodMPS] with truncation, which makes all results
	// approximate: see Result.DiscardedWeight. MaxBond, if positive, limits the bond
	// dimension. Cutoff is the weight that each truncation may discard below that limit.
	MaxBond int
	Cutoff  float64

	Precision   Precision   // of state vectors
	Accelerator Accelerator // GPU selects [MethodStatevector]
	// Threads, if not 0, limits the threads of this call. No result depends on it.
	Threads int
	// MaxMemory, if not 0, limits the memory in bytes even when more is available.
	MaxMemory uint64
	// Progress, if not nil, is called with the completed fraction, by one goroutine at a time.
	Progress func(done float64)
}

// Result holds the values that [Options] requested.
type Result struct {
	Counts        counts.Table[int]
	Probabilities counts.Table[float64] // omits outcomes that are zero up to round-off

	Activation   float64
	AllOnesCount int // with Options.Activation: the shots in which every bit of "c" read 1
	// SampledActivation is AllOnesCount/Shots with its 95% confidence interval.
	SampledActivation counts.Estimate

	Amplitudes   []complex128 // in the order of Options.Amplitudes
	Expectations []float64    // in the order of Options.Paulis, then Options.Observables

	// Trajectories is 0 if the probabilities, activation and expectation values are exact, and
	// otherwise the number of noise trajectories that they average.
	Trajectories int

	// Method is the method that was used. If independent groups of qubits used several,
	// they are joined by "+", such as "mps+stabilizer".
	Method Method
	// DiscardedWeight is the sum of the squared singular values that truncation removed,
	// averaged over the branches. It estimates the infidelity of the state.
	DiscardedWeight float64
	Accelerator     Accelerator // CPU or GPU: the one that was used
}

// MaxStandardError bounds the standard error of the activation and of each probability.
// It is 0 if they are exact.
func (r *Result) MaxStandardError() float64 {
	if r.Trajectories == 0 {
		return 0
	}
	return 0.5 / math.Sqrt(float64(r.Trajectories))
}

// Run simulates c. If ctx is canceled, it stops promptly and returns the context's error.
func Run(ctx context.Context, c *circuit.Circuit, options Options) (*Result, error) {
	if needsLowering(c) {
		return runLowered(ctx, c, options)
	}
	return runUnrolled(ctx, c, options)
}

func runUnrolled(ctx context.Context, c *circuit.Circuit, options Options) (*Result, error) {
	s, err := newSimulation(ctx, c, options)
	if err != nil {
		return nil, err
	}
	defer s.release()
	if options.State != nil {
		s.consumeState = s.writeNPY
	}
	return s.computeResult()
}

// Activation returns the probability that every bit of register "c" reads 1.
func Activation(ctx context.Context, c *circuit.Circuit) (float64, error) {
	result, err := Run(ctx, c, Options{Activation: true})
	if err != nil {
		return 0, err
	}
	return result.Activation, nil
}

// IsNeuron reports whether c has the form of a compiled neuron: a single measurement,
// into a one-bit register "c" that is its only classical register, and no reset.
func IsNeuron(c *circuit.Circuit) bool {
	if c.Clbits() != 1 || c.ClbitRegisters()[0].Name != circuit.Output {
		return false
	}
	measurementCount := 0
	for i := range c.Len() {
		if c.GateAt(i) == circuit.Reset {
			return false
		}
		measurementCount += boolToInt(c.GateAt(i) == circuit.Measure)
	}
	return measurementCount == 1
}

// Probabilities returns the probability of each outcome of c.
func Probabilities(ctx context.Context, c *circuit.Circuit) (map[string]float64, error) {
	result, err := Run(ctx, c, Options{Probabilities: true})
	if err != nil {
		return nil, err
	}
	return result.Probabilities.Map(), nil
}

// Statevector returns the amplitudes of all declared qubits before the final
// measurements. Qubit 0 is the lowest bit of an index.
func Statevector(ctx context.Context, c *circuit.Circuit) ([]complex128, error) {
	s, err := newSimulation(ctx, c, Options{State: io.Discard})
	if err != nil {
		return nil, err
	}
	defer s.release()
	var state []complex128
	s.consumeState = func(r *factoredState) error {
		if err := s.checkMemory(math.Ldexp(16, c.Qubits()), "a copy of the state"); err != nil {
			return err
		}
		state = make([]complex128, 0, 1<<c.Qubits())
		return s.streamState(r, func(chunk []complex128) error {
			state = append(state, chunk...)
			return nil
		})
	}
	if _, err := s.computeResult(); err != nil {
		return nil, err
	}
	return state, nil
}

func (o *Options) validate() error {
	if o.Shots < 0 || o.Shots > MaxShots {
		return fmt.Errorf("shots must be from 0 to %d, not %d", MaxShots, o.Shots)
	}
	if o.Threads < 0 {
		return fmt.Errorf("threads must be 0 or more, not %d", o.Threads)
	}
	if o.Precision != 0 && o.Precision != Double && o.Precision != Single {
		return fmt.Errorf("precision must be 64 or 32 bits, not %d", o.Precision)
	}
	isAuto := o.Method == "" || o.Method == MethodAuto
	switch {
	case !isAuto && !slices.Contains(Methods(), o.Method):
		return fmt.Errorf("method must be one of %v, not %q", Methods(), o.Method)
	case o.MaxBond < 0:
		return fmt.Errorf("the maximum bond dimension must not be negative, but is %d", o.MaxBond)
	case !(o.Cutoff >= 0 && o.Cutoff < 1):
		return fmt.Errorf("the truncation cutoff must be at least 0 and below 1, not %v", o.Cutoff)
	case (o.MaxBond > 0 || o.Cutoff > 0) && !isAuto && o.Method != MethodMPS:
		return fmt.Errorf("a maximum bond dimension or cutoff requires method mps, not %s", o.Method)
	case o.Accelerator == GPU && (o.MaxBond > 0 || o.Cutoff > 0 || !isAuto && o.Method != MethodStatevector):
		return errors.New("accelerator gpu requires method statevector, without truncation")
	}
	return o.Accelerator.validate()
}

// needsPureState reports whether the circuit must end in one pure state.
func (o *Options) needsPureState() bool { return o.State != nil || len(o.Amplitudes) > 0 }

// needsOutcomes reports whether any result depends on the classical bits.
func (o *Options) needsOutcomes() bool { return o.Shots > 0 || o.needsOutcomeAverages() }

func (o *Options) needsOutcomeAverages() bool { return o.Probabilities || o.Activation }

func (o *Options) hasObservables() bool { return len(o.Paulis)+len(o.Observables) > 0 }
