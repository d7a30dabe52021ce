package sim

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/cmplx"

	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/npy"
	"github.com/qneuron/qneuron/sim/internal/statevector"
)

// MaxStateQubits is the maximum number of declared qubits whose full state is written, in 256 GiB. A
// circuit on a device's physical qubits would otherwise fill the disk with zeros.
const MaxStateQubits = 34

// parseQueries validates Options.State, and parses Options.Amplitudes and Options.Paulis.
func (s *simulation) parseQueries() error {
	qubits := s.circuit.Qubits()
	if s.State != nil && qubits > MaxStateQubits {
		return fmt.Errorf("the state of all %d declared qubits needs %s, and the limit is %d qubits; request individual amplitudes instead",
			qubits, memory.FormatBytes(math.Ldexp(float64(statevector.Bytes(0, s.precision())), qubits)), MaxStateQubits)
	}
	for _, label := range s.Amplitudes {
		state, ok := counts.KeyFormat{BitCount: qubits}.Parse(label)
		if !ok {
			return fmt.Errorf("basis state %q must have one 0 or 1 for each of the circuit's %d qubits", label, qubits)
		}
		s.basisStates = append(s.basisStates, state)
	}
	return s.collectTerms()
}

// splitBasisState considers the qubits from first on of a basis state. It returns the product of the
// separable qubits' amplitudes, and the entangled qubits' contribution to the index into each
// subsystem.
func (fs *factoredState) splitBasisState(first int, state counts.Bits) (separable complex128, indices []uint64) {
	separable, indices = 1, make([]uint64, len(fs.subsystems))
	for q := first; q < len(fs.wireOf); q++ {
		w, bit := fs.wireOf[q], boolToInt(state.IsSet(q))
		if location := fs.layout.locations[w]; fs.wires[w].entangled {
			indices[location.subsystem] |= uint64(bit) << location.slot
		} else {
			separable *= fs.wires[w].ket[bit]
		}
	}
	return separable, indices
}

// tabulateLowQubits returns the results of splitBasisState for every basis state of the first
// qubitCount qubits, with the amplitudes multiplied by scale, and the indices by subsystem.
func (fs *factoredState) tabulateLowQubits(qubitCount int, scale complex128) (separable []complex128, offsets [][]uint16) {
	separable, offsets = make([]complex128, 1<<qubitCount), make([][]uint16, len(fs.subsystems))
	separable[0] = scale
	for g := range offsets {
		offsets[g] = make([]uint16, len(separable))
	}
	for q, w := range fs.wireOf[:qubitCount] {
		half, wire, location := 1<<q, &fs.wires[w], fs.layout.locations[w]
		for _, table := range offsets {
			copy(table[half:], table[:half])
		}
		for i, amplitude := range separable[:half] {
			if wire.entangled {
				separable[half+i] = amplitude
				offsets[location.subsystem][half+i] |= 1 << location.slot
			} else {
				separable[i], separable[half+i] = amplitude*wire.ket[0], amplitude*wire.ket[1]
			}
		}
	}
	return separable, offsets
}

// streamState expands the tensor product of a flushed state, and passes it to consume in chunks. Slots
// are in qubit order, so a chunk needs one contiguous range of each subsystem.
func (s *simulation) streamState(fs *factoredState, consume func([]complex128) error) error {
	for g := range fs.subsystems {
		if vector := fs.subsystems[g].state; vector != nil {
			if err := vector.PrepareStreaming(s.ctx); err != nil {
				return err
			}
		}
	}
	qubits := s.circuit.Qubits()
	low := min(qubits, 12)
	separable, offsets := fs.tabulateLowQubits(low, cmplx.Rect(1, s.circuit.Phase()))
	chunk, segment := make([]complex128, 1<<low), make([]complex128, 1<<low)
	for start := uint64(0); start < 1<<qubits; start += 1 << low {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		scale, firsts := fs.splitBasisState(low, counts.Bits{start})
		for i, amplitude := range separable {
			chunk[i] = scale * amplitude
		}
		for g := range fs.subsystems {
			part := &fs.subsystems[g]
			if part.state == nil {
				continue
			}
			part.state.Amplitudes(segment[:offsets[g][len(chunk)-1]+1], firsts[g])
			for i, offset := range offsets[g] {
				chunk[i] *= segment[offset]
			}
		}
		if err := consume(chunk); err != nil {
			return err
		}
		s.addProgress(math.Ldexp(1-s.gateProgressFraction(), low-qubits))
	}
	return nil
}

// writeNPY writes the state to Options.State as a NumPy array.
func (s *simulation) writeNPY(fs *factoredState) error {
	if err := npy.WriteHeader(s.State, fmt.Sprint("<c", statevector.Bytes(0, s.precision())), 1<<s.circuit.Qubits()); err != nil {
		return err
	}
	order, buffer := binary.LittleEndian, []byte(nil)
	return s.streamState(fs, func(chunk []complex128) error {
		for _, z := range chunk {
			if s.Precision == Single {
				buffer = order.AppendUint32(order.AppendUint32(buffer, math.Float32bits(float32(real(z)))), math.Float32bits(float32(imag(z))))
			} else {
				buffer = order.AppendUint64(order.AppendUint64(buffer, math.Float64bits(real(z))), math.Float64bits(imag(z)))
			}
		}
		_, err := s.State.Write(buffer)
		buffer = buffer[:0]
		return err
	})
}
