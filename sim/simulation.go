package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/sim/internal/statevector"
)

// ErrTooManyBranches is returned when an exact result would exceed [MaxBranches].
var ErrTooManyBranches = fmt.Errorf(
	"the circuit's mid-circuit measurements and resets create more than %d branches, the limit for an exact result; sample shots instead",
	MaxBranches)

// ErrNoSingleState is returned when amplitudes are requested of a circuit that ends in a mixed state.
var ErrNoSingleState = errors.New(
	"the circuit has no single final state, since it has noise or a random mid-circuit measurement or reset")

// simulation holds the state of one call of Run that all branches share.
type simulation struct {
	Options
	program
	tolerances
	queries
	ctx context.Context

	layout layout // of the state vectors
	workload
	clifford *cliffordProgram // nil until first needed
	density  *densityEstimate // likewise
	isGroup  bool             // whether the program is already one independent group

	device *statevector.Accelerator // nil on the CPU

	progressMu       sync.Mutex
	progressFraction float64 // of the method being tried
	reportedFraction float64
}

// queries is the parsed form of what Options requests.
type queries struct {
	output       circuit.Register // register "c", if Options.Activation is set
	basisStates  []counts.Bits
	globalPhase  float64
	terms        []observableTerm
	outputCount  int // the length of Result.Expectations
	consumeState func(*factoredState) error
	// minTrajectoryCount is the fewest noise trajectories that an average may use.
	minTrajectoryCount int
}

// needsAverages reports whether anything is to be averaged over branches.
func (s *simulation) needsAverages() bool { return s.needsOutcomeAverages() || len(s.terms) > 0 }

// tolerances separate true probabilities from the round-off of a precision.
type tolerances struct {
	minReported  float64 // a less probable outcome is omitted
	minBranching float64 // a measurement does not branch on a smaller probability
	roundToOne   float64 // a probability this close to 1 is rounded to 1
}

var (
	doubleTolerances = tolerances{minReported: 1e-24, minBranching: 1e-22, roundToOne: 1e-14}
	singleTolerances = tolerances{minReported: 1e-13, minBranching: 1e-10, roundToOne: 1e-7}
)

// singleErrorPerGate bounds the probability that single-precision round-off moves in one gate.
const singleErrorPerGate = 1e-14

func newSimulation(ctx context.Context, c *circuit.Circuit, options Options) (*simulation, error) {
	if c.Clbits() > 0 && c.Has(circuit.While) {
		return nil, errors.New("a circuit with a while loop has no single final state")
	}
	if err := c.CheckBound(); err != nil {
		return nil, fmt.Errorf("%w: bind it first, with --set NAME=VALUE on the command line", err)
	}
	if err := options.validate(); err != nil {
		return nil, err
	}
	s := simulationPool.Get().(*simulation)
	s.Options, s.tolerances, s.ctx = options, doubleTolerances, parallel.WithThreads(ctx, options.Threads)
	s.globalPhase, s.minTrajectoryCount = c.Phase(), minTrajectories
	if s.Method = cmp.Or(s.Method, MethodAuto); s.MaxBond > 0 || s.Cutoff > 0 {
		s.Method = MethodMPS
	} else if s.Accelerator == GPU {
		s.Method = MethodStatevector
	}
	if options.Precision == Single {
		s.tolerances = singleTolerances
		s.minBranching += singleErrorPerGate * float64(c.Len())
	}
	s.analyzeCircuit(c, options.needsPureState() || options.hasObservables())
	if options.Activation {
		i := slices.IndexFunc(c.ClbitRegisters(), func(r circuit.Register) bool { return r.Name == circuit.Output })
		if i < 0 || !s.hasMeasurements {
			return nil, fmt.Errorf("the circuit has no activation, since it measures into no register named %s", circuit.Output)
		}
		s.output = c.ClbitRegisters()[i]
	}
	return s, s.parseQueries()
}

func (s *simulation) computeResult() (*Result, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	result, err := s.simulate()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(result.Counts.Normalize(s.ctx), result.Probabilities.Normalize(s.ctx)); err != nil {
		return nil, err
	}
	result.Accelerator = cmp.Or(result.Accelerator, CPU)
	result.Activation = min(max(result.Activation, 0), 1)
	if s.Activation && s.Shots > 0 {
		for i, count := range result.Counts.Values() {
			if result.Counts.Row(i).AllSet(s.output) {
				result.AllOnesCount += count
			}
		}
		result.SampledActivation = counts.EstimateProportion(result.AllOnesCount, s.Shots)
	}
	s.addProgress(1)
	return result, nil
}

func (s *simulation) newResult() *Result {
	return &Result{
		Counts:        counts.TableFromRows[int](s.keyFormat, nil, nil),
		Probabilities: counts.TableFromRows[float64](s.keyFormat, nil, nil),
		Expectations:  make([]float64, s.outputCount),
	}
}

func (s *simulation) precision() statevector.Precision {
	if s.Precision == Single {
		return statevector.Single
	}
	return statevector.Double
}

// pollContext returns the context's error on every pollInterval-th iteration, and otherwise nil.
func (s *simulation) pollContext(iteration int) error {
	const pollInterval = 1 << 12
	if iteration%pollInterval != 0 {
		return nil
	}
	return s.ctx.Err()
}
