package hsgs

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// Vector is an immutable sequence of +1 and −1, stored as one bit per entry.
type Vector struct {
	n     int
	words []uint64
}

// FromWords returns the vector of n entries in which entry j is −1 where bit
// j%64 of words[j/64] is set. It takes ownership of words, and ignores the bits
// from n on. It panics if words holds fewer than n bits.
func FromWords(n int, words []uint64) Vector {
	words = words[:countWords(n):len(words)]
	clearFrom(words, n)
	return Vector{n, words}
}

// FromFunc returns the vector of n entries that is −1 where negative returns true.
func FromFunc(n int, negative func(j int) bool) Vector {
	words := make([]uint64, countWords(n))
	for j := range n {
		if negative(j) {
			words[j/64] |= 1 << (j % 64)
		}
	}
	return Vector{n, words}
}

// FromSigns returns the vector with the given entries, each of which must be 1 or −1.
func FromSigns[T int | int8 | float64](signs []T) (Vector, error) {
	for j, s := range signs {
		if s != 1 && s != -1 {
			return Vector{}, fmt.Errorf("entry %d is %v, not 1 or -1", j+1, s)
		}
	}
	return FromFunc(len(signs), func(j int) bool { return signs[j] < 0 }), nil
}

// Ones returns the vector of n entries that are all +1.
func Ones(n int) Vector { return Vector{n, make([]uint64, countWords(n))} }

// Parse reads a vector written with one character per entry, such as "-++-".
func Parse(signs string) (Vector, error) {
	if signs == "" {
		return Vector{}, errors.New("the vector is empty")
	}
	for j, r := range signs {
		if r != '+' && r != '-' {
			return Vector{}, fmt.Errorf("entry %d is %q, not + or -", j+1, r)
		}
	}
	return FromFunc(len(signs), func(j int) bool { return signs[j] == '-' }), nil
}

// MustParse is like [Parse] but panics on an error.
func MustParse(signs string) Vector {
	v, err := Parse(signs)
	if err != nil {
		panic("hsgs: " + err.Error())
	}
	return v
}

// Len returns the number of entries.
func (v Vector) Len() int { return v.n }

// Qubits returns ⌈log₂ Len⌉, the number of qubits whose amplitudes hold v.
func (v Vector) Qubits() int { return bits.Len(uint(max(v.n, 1) - 1)) }

// At returns entry j, which is 1 or −1.
func (v Vector) At(j int) int {
	if j >= v.n {
		panic(fmt.Sprintf("hsgs: index %d is out of range for length %d", j, v.n))
	}
	return 1 - 2*int(v.words[j/64]>>(j%64)&1)
}

// Words returns the entries as [FromWords] takes them. The caller must not change them.
func (v Vector) Words() []uint64 { return v.words }

// Negatives returns how many entries are −1.
func (v Vector) Negatives() (count int) {
	for _, word := range v.words {
		count += bits.OnesCount64(word)
	}
	return count
}

// Floats returns the entries as numbers.
func (v Vector) Floats() []float64 {
	entries := make([]float64, v.n)
	for j := range entries {
		entries[j] = float64(v.At(j))
	}
	return entries
}

// Equal reports whether v and w have the same entries.
func (v Vector) Equal(w Vector) bool { return v.n == w.n && slices.Equal(v.words, w.words) }

// Product returns the entrywise product v∘w. It panics if the lengths differ.
func (v Vector) Product(w Vector) Vector {
	v.mustMatch(w)
	words := make([]uint64, len(v.words))
	for i := range words {
		words[i] = v.words[i] ^ w.words[i]
	}
	return Vector{v.n, words}
}

// Dot returns the inner product v·w. It panics if the lengths differ.
func (v Vector) Dot(w Vector) int {
	v.mustMatch(w)
	differing := 0
	for i, word := range v.words {
		differing += bits.OnesCount64(word ^ w.words[i])
	}
	return v.n - 2*differing
}

// String returns the form that [Parse] reads.
func (v Vector) String() string {
	signs := make([]byte, v.n)
	for j := range signs {
		signs[j] = "+-"[v.words[j/64]>>(j%64)&1]
	}
	return string(signs)
}

// MarshalText returns the same text as [Vector.String].
func (v Vector) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText sets v to the signs that [Parse] reads.
func (v *Vector) UnmarshalText(signs []byte) (err error) {
	*v, err = Parse(string(signs))
	return err
}

func (v Vector) mustMatch(w Vector) {
	if v.n != w.n {
		panic(fmt.Sprintf("hsgs: vectors of %d and %d entries", v.n, w.n))
	}
}

func countWords(n int) int { return (n + 63) / 64 }

// clearFrom clears bit n and all above it.
func clearFrom(words []uint64, n int) {
	if n%64 != 0 {
		words[n/64] &= 1<<(n%64) - 1
	}
	clear(words[countWords(n):])
}
