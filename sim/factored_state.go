package sim

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim/internal/statevector"
)

// factoredState is the state of all qubits in one branch: the tensor product of its separable wires
// and its subsystems.
type factoredState struct {
	simulation *simulation
	layout     *layout
	wireOf     []int32
	wires      []wire
	subsystems []subsystem
	queued     []int32 // the subsystems with queued gates

	// operands lists the wires that the current gate entangles, starting with its controls that are
	// not in a basis state. controlValues has the value that satisfies each of those controls.
	operands      []int32
	controlValues []bool
}

// wire is one live qubit. While it is separable, its slot in a subsystem, if any, is |0⟩.
type wire struct {
	ket       ket
	entangled bool // the subsystem holds its state, and ket is undefined
}

func (w *wire) isClassical() bool { return !w.entangled && (w.ket[0] == 0 || w.ket[1] == 0) }

// subsystem is a state vector with a queue of gates. The gates are applied only when the state is
// read, so that they can be fused.
type subsystem struct {
	state  *statevector.State // nil until first needed
	ops    statevector.Ops
	queued bool

	pooledState *statevector.State // a small state vector kept from an earlier use
	shape       stateShape         // of state or pooledState
}

type stateShape struct {
	qubits    int
	precision statevector.Precision
}

// A state vector of up to maxPooledQubits is on the Go heap, so it can be pooled without a call of
// Free.
const maxPooledQubits = 14

// init sets a new or freed state to |0…0⟩.
func (fs *factoredState) init(s *simulation, l *layout) {
	fs.simulation, fs.layout, fs.wireOf = s, l, s.wireOf
	fs.wires = resizeAndClear(fs.wires, s.wireCount)
	for w := range fs.wires {
		fs.wires[w].ket = basisKet(false)
	}
	fs.subsystems = slices.Grow(fs.subsystems[:0], len(l.sizes))[:len(l.sizes)]
}

// allocateSubsystem allocates the state vector of subsystem g as |0…0⟩.
func (fs *factoredState) allocateSubsystem(g int) (err error) {
	part, shape := &fs.subsystems[g], stateShape{fs.layout.sizes[g], fs.simulation.precision()}
	if device := fs.simulation.device; device != nil {
		part.state, err = device.NewState(shape.qubits, shape.precision)
		return err
	}
	if part.state, part.pooledState = part.pooledState, nil; part.state != nil && part.shape == shape {
		part.state.Reset()
	} else if part.state, err = statevector.New(shape.qubits, shape.precision); err != nil {
		return err
	}
	part.shape, part.state.Limiter = shape, parallel.GetLimiter(fs.simulation.ctx)
	return nil
}

// copyFrom copies source, with its queued gates, into fs, which must be |0…0⟩.
func (fs *factoredState) copyFrom(source *factoredState) error {
	copy(fs.wires, source.wires)
	for _, g := range source.queued {
		fs.subsystems[g].ops.CopyFrom(&source.subsystems[g].ops)
		fs.subsystems[g].queued, fs.queued = true, append(fs.queued, g)
	}
	for g := range source.subsystems {
		if state := source.subsystems[g].state; state != nil {
			if err := fs.allocateSubsystem(g); err != nil {
				return err
			}
			fs.subsystems[g].state.CopyFrom(state)
		}
	}
	return nil
}

func (fs *factoredState) free() {
	for g := range fs.subsystems {
		switch part := &fs.subsystems[g]; {
		case part.state == nil:
		case part.shape.qubits <= maxPooledQubits && fs.simulation.device == nil:
			part.state, part.pooledState = nil, part.state
		default:
			part.state.Free()
			part.state = nil
		}
	}
	fs.clearQueues()
	fs.simulation, fs.layout = nil, nil
	factoredStatePool.Put(fs)
}

// flush applies the queued gates, and adds fraction to the progress.
func (fs *factoredState) flush(fraction float64) error {
	reported := 0.0
	for _, g := range fs.queued {
		part := &fs.subsystems[g]
		if part.state == nil {
			if err := fs.allocateSubsystem(int(g)); err != nil {
				return err
			}
		}
		var progress func(float64)
		if fs.simulation.Progress != nil && fs.layout.sizes[g] > maxSerialQubits {
			fraction := fraction * math.Ldexp(1, fs.layout.sizes[g]) / fs.layout.countAmplitudes()
			progress, reported = fs.simulation.newProgressStage(fraction), reported+fraction
		}
		if err := part.state.Apply(fs.simulation.ctx, &part.ops, progress); err != nil {
			return err
		}
	}
	fs.clearQueues()
	fs.simulation.addProgress(max(fraction-reported, 0))
	return nil
}

func (fs *factoredState) clearQueues() {
	for _, g := range fs.queued {
		fs.subsystems[g].ops.Reset()
		fs.subsystems[g].queued = false
	}
	fs.queued = fs.queued[:0]
}

// getQueue returns the gate queue of the subsystem of wire w, and marks it for the next flush.
func (fs *factoredState) getQueue(w int32) *statevector.Ops {
	g := fs.layout.locations[w].subsystem
	if !fs.subsystems[g].queued {
		fs.subsystems[g].queued, fs.queued = true, append(fs.queued, g)
	}
	return &fs.subsystems[g].ops
}

// getSlot and getState return the location that wire w has while it is entangled.
func (fs *factoredState) getSlot(w int32) int { return int(fs.layout.locations[w].slot) }
func (fs *factoredState) getState(w int32) *statevector.State {
	return fs.subsystems[fs.layout.locations[w].subsystem].state
}

// entangleWire moves the separable wire w into its subsystem.
func (fs *factoredState) entangleWire(w int32) {
	wire := &fs.wires[w]
	if wire.entangled {
		return
	}
	wire.entangled = true
	if k := wire.ket; k != basisKet(false) {
		fs.apply1Q(&circuit.Matrix2{{k[0], cmplx.Conj(k[1])}, {k[1], -cmplx.Conj(k[0])}}, w)
	}
}

// The methods below read state vectors, so the state must be flushed.

// computeSquaredNorm returns the squared norm of subsystem g, which round-off and noise move away from
// 1.
func (fs *factoredState) computeSquaredNorm(g int32) float64 {
	if fs.simulation.noisy || fs.simulation.Precision == Single {
		return fs.subsystems[g].state.Probability(statevector.Pattern{})
	}
	return 1
}

// computeWeights returns the squared norms of the projections of wire w on |0⟩ and |1⟩.
func (fs *factoredState) computeWeights(w int32) [2]float64 {
	if !fs.wires[w].entangled {
		return [2]float64{absSquared(fs.wires[w].ket[0]), absSquared(fs.wires[w].ket[1])}
	}
	return fs.getState(w).Weights(fs.getSlot(w))
}

// collapseWire projects wire w on the outcome one, renormalizes by that projection's squared norm
// weight, and makes the wire separable. The projection is queued, and shares a pass with later gates.
func (fs *factoredState) collapseWire(w int32, one bool, weight float64) {
	wire := &fs.wires[w]
	if !wire.entangled {
		wire.ket[boolToInt(!one)] = 0
		wire.ket[boolToInt(one)] /= complex(math.Sqrt(weight), 0)
		return
	}
	var projector circuit.Matrix2
	projector[boolToInt(one)][boolToInt(one)] = complex(1/math.Sqrt(weight), 0)
	if fs.apply1Q(&projector, w); one {
		fs.apply1Q(&pauliMatrices[pauli.X], w)
	}
	wire.ket, wire.entangled = basisKet(one), false
}

// wireValue is a wire with a measurement outcome.
type wireValue struct {
	wire int32
	one  bool
}

// computeProbability returns the joint probability of values, whose wires must be distinct.
func (fs *factoredState) computeProbability(values []wireValue) float64 {
	product := 1.0
	patterns := resizeAndClear(make([]statevector.Pattern, 1), len(fs.subsystems))
	for _, v := range values {
		if location := fs.layout.locations[v.wire]; fs.wires[v.wire].entangled {
			patterns[location.subsystem] = patterns[location.subsystem].With(int(location.slot), v.one)
		} else {
			product *= fs.wires[v.wire].ket.probabilities()[boolToInt(v.one)]
		}
	}
	for g, pattern := range patterns {
		if pattern.Mask != 0 {
			product *= fs.subsystems[g].state.Probability(pattern) / fs.computeSquaredNorm(int32(g))
		}
	}
	return product
}
