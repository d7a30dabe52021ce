package kernel

import (
	"bytes"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// Package statevector tests each step of a sweep, and the sums, against a naive
// simulator. These tests check which memory the kernels access.

func listAllSets() []Set { return append(SupportedSets(false), SupportedSets(true)...) }

func TestExtractAndDeposit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, mask := range []uint64{0, 1, 1 << 63, ^uint64(0), rng.Uint64(), rng.Uint64()} {
		x, expected, n := rng.Uint64(), uint64(0), 0
		for b := range 64 {
			if mask>>b&1 != 0 {
				expected |= x >> b & 1 << n
				n++
			}
		}
		if got := Extract(x, mask); got != expected || Deposit(got, mask) != x&mask {
			t.Errorf("x=%#x mask=%#x: extracted %#x, expected %#x; deposited %#x", x, mask, got, expected, Deposit(got, mask))
		}
	}
}

func TestCarriesComputeExtract(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		iterationMask, mask := rng.Uint64()&rng.Uint64()&rng.Uint64(), rng.Uint64()
		var carries [64]uint64
		for position, carry := range listCarries(iterationMask, mask) {
			carries[position] = carry
		}
		var offset uint64
		for count, x := 0, nextSubset(0, iterationMask); x != 0 && count < 5000; count, x = count+1, nextSubset(x, iterationMask) {
			if offset += carries[bits.TrailingZeros64(x)]; offset != Extract(x, mask) {
				t.Fatalf("x=%#x mask=%#x: got %#x, expected %#x", x, mask, offset, Extract(x, mask))
			}
		}
	}
}

// newCountingState returns n amplitudes whose real parts count up from first.
func newCountingState(set *Set, n, first int) []byte {
	amplitudes := make([]complex128, n)
	for i := range amplitudes {
		amplitudes[i] = complex(float64(first+i), -1)
	}
	state := AllocAligned(n * set.AmplitudeSize())
	set.Store(state, amplitudes)
	return state
}

func TestTransferTouchesOnlyItsBlocks(t *testing.T) {
	const block, filled, out, in, size = 0b1010_0111_1111, 0b0010_0111_1111, 0b0001_0000_0000, 0b0100_1000_0000, 1 << 9
	for _, set := range listAllSets() {
		for variant := range 4 {
			duringSweep, stream := variant&1 != 0, variant&2 != 0
			unit := set.AmplitudeSize()
			state, buffer := newCountingState(&set, 1<<12, 0), newCountingState(&set, 2*size, 10000)
			transfer := &Transfer{buffer[:size*unit], state[out*unit:], state[in*unit:], block, filled, stream}
			if duringSweep {
				var p Program
				p.Reset(&set, block)
				p.Rotate(5, 0.5)
				p.EndSweep(12)
				p.Run(AllocAligned(size*unit), 0, transfer)
			} else {
				set.Move(transfer)
			}
			for i := range uint64(1 << 12) {
				expected := i
				if i&^block == out {
					expected = 10000 + Extract(i, block)
				}
				if got := set.At(state, i); got != complex(float64(expected), -1) {
					t.Fatalf("%s: state[%d] = %v, expected %d", set.Name, i, got, expected)
				}
			}
			for i := range uint64(2 * size) {
				expected := complex(float64(10000+i), -1)
				if i < size/2 {
					expected = complex(float64(in|Deposit(i, block)), -1)
				} else if i < size {
					expected = 0
				}
				if got := set.At(buffer, i); got != expected {
					t.Fatalf("%s: buffer[%d] = %v, expected %v", set.Name, i, got, expected)
				}
			}
		}
	}
}

func TestSweepWritesOnlyLiveQubits(t *testing.T) {
	const live = 9
	for _, set := range listAllSets() {
		memory := newCountingState(&set, 4<<live, 1)
		before, size := slices.Clone(memory), set.AmplitudeSize()<<live
		var p Program
		p.Reset(&set, 2<<live-1)
		p.Rotate(0, 0.5)
		p.Matrix([]complex128{0, 1, 1, 0}, []int{live - 1}, 0, 0)
		p.EndSweep(live)
		p.Run(memory[size:3*size], 0, nil)
		if !bytes.Equal(memory[:size], before[:size]) || !bytes.Equal(memory[2*size:], before[2*size:]) {
			t.Errorf("%s wrote outside the live amplitudes", set.Name)
		}
		if bytes.Equal(memory, before) {
			t.Errorf("%s wrote nothing", set.Name)
		}
	}
}
