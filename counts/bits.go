package counts

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// Bits is a packed outcome: classical bit i is bit i%64 of word i/64.
type Bits []uint64

// WordCount returns the length of a [Bits] that holds bitCount bits. It is at least 1.
func WordCount(bitCount int) int { return max((bitCount+63)/64, 1) }

// NewBits returns bitCount zero bits.
func NewBits(bitCount int) Bits { return make(Bits, WordCount(bitCount)) }

// IsSet reports whether bit i is 1.
func (b Bits) IsSet(i int) bool { return b[i>>6]>>(i&63)&1 != 0 }

// FlipIf inverts bit i if condition holds. It compiles without a branch, which a
// random condition would mispredict.
func (b Bits) FlipIf(i int, condition bool) {
	var bit uint64
	if condition {
		bit = 1
	}
	b[i>>6] ^= bit << (i & 63)
}

// Set assigns value to bit i.
func (b Bits) Set(i int, value bool) { b.FlipIf(i, b.IsSet(i) != value) }

// SetRange sets the bits in the half-open range [first, end) to 1.
func (b Bits) SetRange(first, end int) {
	for i := first; i < end; i = (i | 63) + 1 {
		b[i>>6] |= (1<<min(end-i, 64) - 1) << (i & 63)
	}
}

// AllSet reports whether every bit of register is 1.
func (b Bits) AllSet(register circuit.Register) bool {
	for i := range register.Size {
		if !b.IsSet(register.First + i) {
			return false
		}
	}
	return true
}

// compare orders b and other, which have equal lengths, as unsigned integers.
func (b Bits) compare(other Bits) int {
	for i, word := range slices.Backward(b) {
		if word != other[i] {
			return cmp.Compare(word, other[i])
		}
	}
	return 0
}

// KeyFormat converts between packed outcomes and Qiskit's keys: bit 0 is rightmost, and registers are
// joined by a space with the last one leftmost.
type KeyFormat struct {
	Registers []circuit.Register
	BitCount  int // the total size of the registers
}

// WordCount returns the length of an outcome's [Bits].
func (f KeyFormat) WordCount() int { return WordCount(f.BitCount) }

func (f KeyFormat) appendKey(text []byte, outcome Bits) []byte {
	for i, register := range slices.Backward(f.Registers) {
		first := register.First
		for end := first + register.Size; end > first; {
			// Convert up to eight bits of one word at a time.
			n := min(end-first, (end-1)&63+1, 8)
			end -= n
			octet := outcome[end>>6] >> (end & 63) << (8 - n) & 0xff
			digits := octet*0x8040201008040201>>7&0x0101010101010101 | 0x3030303030303030
			text = binary.LittleEndian.AppendUint64(text, digits)[:len(text)+n]
		}
		if i > 0 {
			text = append(text, ' ')
		}
	}
	return text
}

// Parse returns the outcome that key denotes, ignoring spaces. ok is false unless key has exactly
// f.BitCount binary digits.
func (f KeyFormat) Parse(key string) (outcome Bits, ok bool) {
	digits := strings.ReplaceAll(key, " ", "")
	if len(digits) != f.BitCount {
		return nil, false
	}
	outcome = NewBits(f.BitCount)
	for i, digit := range []byte(digits) {
		if digit != '0' && digit != '1' {
			return nil, false
		}
		outcome.FlipIf(f.BitCount-1-i, digit == '1')
	}
	return outcome, true
}
