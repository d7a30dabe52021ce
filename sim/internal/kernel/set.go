// Package kernel holds the state-vector kernels: generated assembly for AVX-512, AVX2
// and NEON, and a Go reference implementation that runs on every other processor.
//
// Amplitudes are stored as vectors: one SIMD register of real parts, followed by one of
// imaginary parts. The lowest qubits therefore select a lane. In this package a qubit
// is a bit position in the amplitude index.
//
// A block is the set of amplitudes that differ only in chosen qubits, sized to fit in
// cache. A group is the part of a block that fits in registers, and a slot is one vector
// of a group. A sweep applies a list of steps to each group of a block.
package kernel

import (
	"math"
	"slices"
	"unsafe"

	"github.com/qneuron/qneuron/internal/cpu"
)

//go:generate go run -C ../../../internal/_asm ./kernel -out kernels_amd64.s -stubs kernels_amd64.go -pkg kernel
//go:generate go run -C ../../../internal/_asm ./kernel -out kernels_arm64.s -stubs kernels_arm64.go -pkg kernel

type isa uint8

const (
	portable isa = iota
	avx2
	avx512
	neon
)

// A Set is the kernels of one instruction set at one precision.
type Set struct {
	Name      string
	LaneBits  int // qubits that select a lane
	GroupBits int // additional qubits that one sweep can target

	isa      isa
	realSize int
}

// SupportedSets returns the kernel sets that this processor supports, fastest first, in single
// precision if single is set and otherwise in double precision.
func SupportedSets(single bool) []Set {
	realSize, extraLaneBits := 8, 0
	if single {
		realSize, extraLaneBits = 4, 1
	}
	all := []Set{
		{"avx512", 3 + extraLaneBits, 3, avx512, realSize},
		{"avx2", 2 + extraLaneBits, 2, avx2, realSize},
		{"neon", 1 + extraLaneBits, 3, neon, realSize},
		{"go", portableLaneBits, 3, portable, realSize},
	}
	supported := [...]bool{portable: true, avx2: cpu.HasAVX2, avx512: cpu.HasAVX512, neon: cpu.HasNEON}
	return slices.DeleteFunc(all, func(s Set) bool { return !supported[s.isa] })
}

func (s *Set) isX86() bool { return s.isa == avx2 || s.isa == avx512 }

// MinQubits returns the size of the smallest block: one group of vectors.
func (s *Set) MinQubits() int { return s.LaneBits + s.GroupBits }

// AmplitudeSize returns the bytes in an amplitude.
func (s *Set) AmplitudeSize() int { return 2 * s.realSize }

// LaneMask returns the mask of the qubits that select a lane.
func (s *Set) LaneMask() uint64 { return 1<<s.LaneBits - 1 }

// registerSize returns the bytes in a register.
func (s *Set) registerSize() int { return s.realSize << s.LaneBits }

// At returns amplitude i of a state.
func (s *Set) At(state []byte, i uint64) complex128 {
	lanes := s.LaneMask()
	re := i + i&^lanes
	if s.realSize == 4 {
		v := castSlice[float32](state)
		return complex(float64(v[re]), float64(v[re+lanes+1]))
	}
	v := castSlice[float64](state)
	return complex(v[re], v[re+lanes+1])
}

// Load reads amplitudes from the start of src.
func (s *Set) Load(amplitudes []complex128, src []byte) {
	if s.realSize == 4 {
		joinComplex(amplitudes, castSlice[float32](src), 1<<s.LaneBits)
	} else {
		joinComplex(amplitudes, castSlice[float64](src), 1<<s.LaneBits)
	}
}

func joinComplex[T float](amplitudes []complex128, src []T, lanes int) {
	for i := range amplitudes {
		re := i + i&-lanes
		amplitudes[i] = complex(float64(src[re]), float64(src[re+lanes]))
	}
}

// Store writes amplitudes to the start of dst.
func (s *Set) Store(dst []byte, amplitudes []complex128) {
	s.storeSplit(dst, amplitudes, 1<<s.LaneBits)
}

func (s *Set) storeSplit(dst []byte, amplitudes []complex128, lanes int) {
	if s.realSize == 4 {
		splitComplex(castSlice[float32](dst), amplitudes, lanes)
	} else {
		splitComplex(castSlice[float64](dst), amplitudes, lanes)
	}
}

type float interface{ float32 | float64 }

func splitComplex[T float](dst []T, amplitudes []complex128, lanes int) {
	for i, z := range amplitudes {
		re := i + i&-lanes
		dst[re], dst[re+lanes] = T(real(z)), T(imag(z))
	}
}

// encodeReal returns a word whose first bytes hold x in the set's precision.
func (s *Set) encodeReal(x float64) (word uint64) {
	if s.realSize == 4 {
		*(*float32)(unsafe.Pointer(&word)) = float32(x)
		return word
	}
	return math.Float64bits(x)
}

func decodeReal[T float](word *uint64) T { return *(*T)(unsafe.Pointer(word)) }

// writeLanePermutation writes to dst the permutation that swaps lanes i and i^flip.
func (s *Set) writeLanePermutation(dst []uint32, flip uint64) {
	words := uint32(flip) * uint32(s.realSize/4)
	for i := range dst[:s.registerSize()/4] {
		dst[i] = s.encodeWordIndex(uint32(i) ^ words)
	}
}

// encodeWordIndex returns the element of a permutation that selects 32-bit word i: i itself
// for VPERMPS, and the word's four byte indices for NEON's TBL.
func (s *Set) encodeWordIndex(i uint32) uint32 {
	if s.isa == neon {
		return 0x03020100 + i*0x04040404
	}
	return i
}

// decodeLanePermutation returns the flip that [Set.writeLanePermutation] encoded.
func (s *Set) decodeLanePermutation(permutation []uint32) int {
	return int(permutation[0]) / (s.realSize / 4)
}

func castSlice[T any](b []byte) []T {
	var t T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b))/unsafe.Sizeof(t))
}

const cacheLineSize = 64

// AllocAligned returns n zeroed bytes aligned to a cache line.
func AllocAligned(n int) []byte {
	b := make([]byte, n+cacheLineSize-1)
	skip := int(-uintptr(unsafe.Pointer(&b[0])) % cacheLineSize)
	return b[skip : skip+n : skip+n]
}
