package sim

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim/internal/statevector"
)

// This file adapts factoredState to the state interface.

// A state vector of up to maxSerialQubits uses one core, so its branches run in parallel.
const maxSerialQubits = 16

func (s *simulation) countStateBytes() float64 {
	return s.layout.countAmplitudes() * float64(statevector.Bytes(0, s.precision()))
}

// checkStateMemory returns a *MemoryError unless the state vectors of s.layout fit.
func (s *simulation) checkStateMemory() error {
	err := s.checkMemory(s.countStateBytes(), "")
	if memoryErr, isTooLarge := errors.AsType[*MemoryError](err); isTooLarge {
		memoryErr.Qubits = slices.Max(s.layout.sizes)
		memoryErr.What = fmt.Sprintf("the state of %d entangled qubits", memoryErr.Qubits)
	}
	return err
}

func (s *simulation) runStatevector() (*Result, error) {
	return s.checkDevice(s.runTraversals(true, s.traverseStatevector))
}

func (s *simulation) traverseStatevector(t traversal) (*Result, error) {
	if !t.hasWork() {
		return s.newResult(), nil
	}
	deviceCopyCount, err := s.selectDevice(&s.layout)
	if err != nil {
		return nil, err
	}
	if err := s.checkStateMemory(); err != nil && s.device == nil {
		return nil, unsuitableError{err}
	}
	return s.runShotBranching(t, stateFactory{
		newState:        (*simulation).newFactoredState,
		bytes:           s.countStateBytes() + 64*float64(s.wireCount),
		isSerial:        s.layout.countAmplitudes()+4*float64(s.wireCount) <= 1<<maxSerialQubits+1<<10,
		deviceCopyCount: deviceCopyCount,
	})
}

func (s *simulation) newFactoredState() state {
	fs := factoredStatePool.Get().(*factoredState)
	fs.init(s, &s.layout)
	return fs
}

func (fs *factoredState) clone() (state, error) {
	clone := fs.simulation.newFactoredState().(*factoredState)
	if err := clone.copyFrom(fs); err != nil {
		clone.free()
		return nil, err
	}
	return clone, nil
}

func (fs *factoredState) applyStep(i int) error {
	op := fs.simulation.circuit.At(i)
	if i == fs.simulation.finalMCX {
		fs.applyFinalMCX(&op)
	} else {
		fs.applyGate(&op)
	}
	return nil
}

func (fs *factoredState) applyPauli(operator pauli.Operator, wire int32) {
	fs.apply1Q(&pauliMatrices[operator], wire)
}

func (fs *factoredState) applyDamping(zero, one float64, wire int32) {
	fs.apply1Q(&circuit.Matrix2{{complex(zero, 0), 0}, {0, complex(one, 0)}}, wire)
}

func (fs *factoredState) getSeparableKet(wire int32) (ket, bool) {
	return fs.wires[wire].ket, !fs.wires[wire].entangled
}

func (fs *factoredState) computeAmplitude(basisState counts.Bits) complex128 {
	amplitude, indices := fs.splitBasisState(0, basisState)
	for g := range fs.subsystems {
		if vector := fs.subsystems[g].state; vector != nil {
			amplitude *= vector.Amplitude(indices[g])
		}
	}
	return amplitude
}

func (fs *factoredState) sampleReadouts(rng *rand.Rand, shots int, baseOutcome counts.Bits) (counts.Table[int], error) {
	return fs.simulation.sampleCounts(rng, shots, baseOutcome, fs.collectSources(baseOutcome))
}
