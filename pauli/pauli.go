// Package pauli represents Pauli strings: tensor products of I, X, Y and Z.
package pauli

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Operator is a single-qubit Pauli operator.
type Operator uint8

// The operators, in the row order of a Pauli transfer matrix.
const (
	I Operator = iota
	X
	Y
	Z
)

const letters = "IXYZ"

// String returns the operator's letter.
func (p Operator) String() string { return letters[p : p+1] }

// String is a Pauli string in symplectic form: each qubit has an x bit and a z bit,
// and Y sets both. The zero value is the identity on any number of qubits. Copies
// share their storage, as slices do.
type String struct {
	words []maskPair // qubit q is bit q%64 of words[q/64]
}

type maskPair struct{ x, z uint64 }

// FromMasks returns the string on qubits 0 to 63 with the bit masks x and z.
func FromMasks(x, z uint64) String { return String{[]maskPair{{x, z}}} }

// Masks returns the x and z bit masks of qubits 0 to 63.
func (s String) Masks() (x, z uint64) {
	if len(s.words) == 0 {
		return 0, 0
	}
	return s.words[0].x, s.words[0].z
}

// At returns the operator on qubit.
func (s String) At(qubit int) Operator {
	if qubit/64 >= len(s.words) {
		return I
	}
	return s.words[qubit/64].at(qubit % 64)
}

// at uses the order I, X, Y, Z, in which the high bit is z and the low bit is x XOR z.
func (m maskPair) at(bit int) Operator { return Operator(m.z>>bit&1<<1 | (m.x^m.z)>>bit&1) }

// Set replaces the operator on qubit with p.
func (s *String) Set(qubit int, p Operator) {
	for len(s.words) <= qubit/64 {
		s.words = append(s.words, maskPair{})
	}
	word, bit := &s.words[qubit/64], uint64(1)<<(qubit%64)
	word.x, word.z = word.x&^bit, word.z&^bit
	if p == X || p == Y {
		word.x |= bit
	}
	if p == Z || p == Y {
		word.z |= bit
	}
}

// Factors yields each qubit whose operator is not I, from the highest index down.
func (s String) Factors() iter.Seq2[int, Operator] {
	return func(yield func(int, Operator) bool) {
		for i, word := range slices.Backward(s.words) {
			for support := word.x | word.z; support != 0; {
				bit := bits.Len64(support) - 1
				if support &^= 1 << bit; !yield(64*i+bit, word.at(bit)) {
					return
				}
			}
		}
	}
}

// String returns the sparse form that [Parse] reads, such as "X2 Z0". The identity is "I0".
func (s String) String() string {
	var factors []string
	for qubit, p := range s.Factors() {
		factors = append(factors, p.String()+strconv.Itoa(qubit))
	}
	if factors == nil {
		return "I0"
	}
	return strings.Join(factors, " ")
}

// Parse reads a Pauli string on qubitCount qubits. The dense form has one letter per
// qubit with qubit 0 rightmost, such as "XIZ". The sparse form has a qubit index after
// each letter, such as "X2 Z0". Case and white space are ignored.
func Parse(text string, qubitCount int) (String, error) {
	const digits = "0123456789"
	rest := strings.ToUpper(strings.Join(strings.Fields(text), ""))
	isSparse, letterCount := strings.ContainsAny(rest, digits), 0
	var s String
	seen := map[int]bool{}
	for ; rest != ""; letterCount++ {
		p, qubit := strings.IndexByte(letters, rest[0]), qubitCount-1-letterCount
		if p < 0 {
			return String{}, fmt.Errorf("observable %q: expected I, X, Y or Z, found %q", text, []rune(rest)[0])
		}
		if rest = rest[1:]; isSparse {
			after := strings.TrimLeft(rest, digits)
			index, err := strconv.Atoi(rest[:len(rest)-len(after)])
			switch {
			case err != nil || index >= qubitCount:
				return String{}, fmt.Errorf("observable %q: expected a qubit index from 0 to %d after each letter", text, qubitCount-1)
			case seen[index]:
				return String{}, fmt.Errorf("observable %q names qubit %d twice", text, index)
			}
			qubit, rest, seen[index] = index, after, true
		}
		if qubit >= 0 {
			s.Set(qubit, Operator(p))
		}
	}
	if !isSparse && letterCount != qubitCount {
		return String{}, fmt.Errorf("observable %q has %d letters for %d qubits; give one letter per qubit, or qubit indices as in \"X2 Z0\"",
			text, letterCount, qubitCount)
	}
	return s, nil
}
