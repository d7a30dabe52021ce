// Package statevector holds a state vector and applies operations to it.
//
// Qubit 0 is the least significant bit of a basis state's index. No result depends on the
// number of threads.
//
// Apply processes its operations one window at a time, in four steps:
//
//  1. Gate fusion (fusion.go, fusion_pair.go) converts gates to nodes: real
//     rotations, phases, controlled X gates, small matrices and sign tables,
//     into which runs of C^kZ gates (sign_table.go) and oracles (oracle.go) fold.
//     Uncontrolled swaps and X gates only update the frame.
//  2. Scheduling (schedule.go) delays the activation of each qubit, because the
//     nonzero part of the vector doubles only when a qubit leaves |0⟩.
//  3. Cache blocking (pass.go) groups into a pass the nodes whose targets fit in
//     a cache-sized block, and reads and writes memory once for all of them.
//  4. Register blocking (sweep.go) groups into a sweep the nodes of a pass that
//     fit in registers, and merges phases into lookup tables (phase_table.go).
//
// The calling goroutine plans each pass, and distributes its blocks (execute.go) over a
// worker pool (pool.go). Step 4 and the storage belong to an executor, which on a GPU
// replaces them by gpu_pass.go and gpu.go.
package statevector

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"math/bits"

	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/sim/internal/kernel"
)

// Precision is the width of each real and imaginary part.
type Precision uint8

// The precisions. The zero value is Double.
const (
	Double Precision = iota
	Single
)

// MaxQubits is the largest qubit count of a State, which takes 16 TiB in double precision.
const MaxQubits = 40

// Bytes returns the memory that the amplitudes of a State take. It saturates
// at the largest uint64.
func Bytes(qubits int, p Precision) uint64 {
	if qubits >= 60 {
		return math.MaxUint64
	}
	return 16 >> p << qubits
}

// State is a vector of 2^n amplitudes. Methods that only read it may run
// concurrently with each other.
type State struct {
	// Limiter, if not nil, bounds the threads of every method. It must be that of the
	// contexts that the methods receive.
	Limiter *parallel.Limiter

	frame
	qubits   int
	executor executor
	minBits  int // fewest index bits that the executor iterates over

	// The kernels and memory of a cpuExecutor.
	set    kernel.Set
	memory *region
}

// A frame maps basis states to stored amplitudes. Each qubit is stored at one bit of the
// memory index, its bit index.
type frame struct {
	bitIndex   [MaxQubits]uint8 // indexed by qubit
	flips      uint64           // index bits that store the complement of their qubit
	activeBits int              // memory is zero from index 1<<activeBits
	scale      complex128       // factor of every stored amplitude
}

// New returns the state |0…0⟩. The caller must first check that Bytes(qubits, p) fits in
// memory, and must call Free when done.
func New(qubits int, p Precision) (*State, error) {
	return newState(qubits, kernel.SupportedSets(p == Single)[0])
}

func newState(qubits int, set kernel.Set) (*State, error) {
	if qubits < 0 || qubits > MaxQubits {
		return nil, fmt.Errorf("a state vector holds 0 to %d qubits, not %d", MaxQubits, qubits)
	}
	memory, err := allocate(uint64(set.AmplitudeSize()) << max(qubits, set.MinQubits()))
	if err != nil {
		return nil, fmt.Errorf("allocating a state vector of %d qubits: %w", qubits, err)
	}
	s := &State{set: set, qubits: qubits, memory: memory, minBits: set.MinQubits()}
	s.executor = cpuExecutor{s}
	s.Reset()
	return s, nil
}

// Free releases the memory at once. The state must not be used afterwards.
func (s *State) Free() { s.executor.free() }

// Reset returns the state to |0…0⟩.
func (s *State) Reset() {
	s.executor.reset()
	s.resetFrame()
}

func (s *State) resetFrame() {
	s.frame = frame{scale: 1}
	for q := range s.qubits {
		s.bitIndex[q] = uint8(q)
	}
}

// CopyFrom overwrites s with a state of the same size and precision.
func (s *State) CopyFrom(src *State) {
	s.executor.copyFrom(src)
	s.frame = src.frame
}

// kernelBits returns the number of index bits that the kernels iterate over.
func (s *State) kernelBits() int { return max(s.activeBits, s.minBits) }

func (s *State) activeBytes() []byte { return s.memory.bytes[:s.set.AmplitudeSize()<<s.kernelBits()] }

// mapMask converts a mask of qubits to a mask of index bits.
func (f *frame) mapMask(qubits uint64) uint64 { return permuteBits(qubits, &f.bitIndex) }

func (f *frame) mapPattern(p Pattern) Pattern { return Pattern{f.mapMask(p.Mask), f.mapMask(p.Value)} }

// swapQubitsAt exchanges the qubits that are assigned to bit indices a and b.
func (f *frame) swapQubitsAt(a, b int) {
	i, j := bytes.IndexByte(f.bitIndex[:], byte(a)), bytes.IndexByte(f.bitIndex[:], byte(b))
	f.bitIndex[i], f.bitIndex[j] = f.bitIndex[j], f.bitIndex[i]
}

// permuteBits moves each bit i of mask to bit to[i].
func permuteBits(mask uint64, to *[MaxQubits]uint8) (moved uint64) {
	for ; mask != 0; mask &= mask - 1 {
		moved |= bit(int(to[trailingZeros(mask)]))
	}
	return moved
}

// subsets yields every subset of a mask, in ascending order.
func subsets(mask uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for x := uint64(0); yield(x); {
			if x = (x - mask) & mask; x == 0 {
				return
			}
		}
	}
}

func bit(i int) uint64              { return 1 << (i & 63) }
func lowMask(i int) uint64          { return bit(i) - 1 }
func trailingZeros(mask uint64) int { return bits.TrailingZeros64(mask) }
func popCount(mask uint64) int      { return bits.OnesCount64(mask) }

// highestBit returns the most significant set bit of mask, which must not be zero.
func highestBit(mask uint64) uint64 { return bit(bits.Len64(mask) - 1) }

// lowBits returns the lowest n bits of mask, or all if it has fewer.
func lowBits(mask uint64, n int) uint64 { return kernel.Deposit(lowMask(max(n, 0)), mask) }
