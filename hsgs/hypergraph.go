package hsgs

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
)

// Edge is a set of qubits, as a bit mask. It represents the gate that negates
// the amplitudes in which all of them are 1: Z, CZ, CCZ and so on.
type Edge uint64

// Size returns the number of qubits in e, one more than the gate has controls.
func (e Edge) Size() int { return bits.OnesCount64(uint64(e)) }

// Qubits yields the qubits of e in ascending order.
func (e Edge) Qubits() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := uint64(e); rest != 0 && yield(bits.TrailingZeros64(rest)); rest &= rest - 1 {
		}
	}
}

// Hypergraph is a vector in compiled form: an overall sign and a set of edges.
// It is immutable.
type Hypergraph struct {
	// terms is the algebraic normal form of the vector's truth table: entry e is
	// −1 if e is an edge, and entry 0 is the overall sign.
	terms Vector
}

// Compile returns the hypergraph of v, which must not be empty.
//
// When the length N is not a power of two, the amplitudes from N on are zero and
// their signs are free. They are chosen so that no edge has a mask of N or more,
// and so there are at most N−1 edges for any N.
func Compile(v Vector) *Hypergraph {
	if v.n == 0 {
		panic("hsgs: empty vector")
	}
	return &Hypergraph{transformVector(v)}
}

// FromEdges returns the hypergraph of a vector of n entries whose first entry is
// sign. An edge that is listed twice cancels, as its gate does.
func FromEdges(n, sign int, edges []Edge) (*Hypergraph, error) {
	if n < 1 || sign != 1 && sign != -1 {
		return nil, fmt.Errorf("n must be positive and sign must be 1 or -1, not %d and %d", n, sign)
	}
	terms := Ones(n)
	if sign < 0 {
		terms.words[0] = 1
	}
	for _, e := range edges {
		if e == 0 || e >= Edge(n) {
			return nil, fmt.Errorf("edge %v does not fit a vector of %d entries", slices.Collect(e.Qubits()), n)
		}
		terms.words[e/64] ^= 1 << (e % 64)
	}
	return &Hypergraph{terms}, nil
}

// Vector returns the vector that g was compiled from.
func (g *Hypergraph) Vector() Vector { return transformVector(g.terms) }

// Qubits returns the number of vertices.
func (g *Hypergraph) Qubits() int { return g.terms.Qubits() }

// Sign returns the vector's first entry, which is a global phase and needs no gate.
func (g *Hypergraph) Sign() int { return g.terms.At(0) }

// Len returns the number of edges.
func (g *Hypergraph) Len() int { return g.terms.Negatives() - int(g.terms.words[0]&1) }

// Edges yields the edges in ascending order of their masks.
func (g *Hypergraph) Edges() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for i, word := range g.terms.words {
			if i == 0 {
				word &^= 1
			}
			for ; word != 0; word &= word - 1 {
				if !yield(Edge(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// Signs returns the diagonal of the product of g's gates: 2^Qubits entries, of
// which the first is +1.
func (g *Hypergraph) Signs() Vector {
	signs := Ones(1 << g.Qubits())
	copy(signs.words, g.terms.words)
	signs.words[0] &^= 1
	Transform(signs.words)
	clearFrom(signs.words, signs.n)
	return signs
}

// Complete returns the hypergraph with every edge that a vector of n entries can
// have: the worst case for the number of gates.
func Complete(n int) *Hypergraph {
	words := slices.Repeat([]uint64{^uint64(0)}, countWords(n))
	words[0] &^= 1
	return &Hypergraph{FromWords(n, words)}
}

func transformVector(v Vector) Vector {
	words := slices.Clone(v.words)
	Transform(words)
	return FromWords(v.n, words)
}

// Transform applies the Möbius transform over GF(2) to a bit set in place: bit j
// becomes the parity of the bits i whose set bits are a subset of those of j. It turns a
// set of edges into the signs that their gates give and, being its own inverse,
// signs into edges. A bit depends on lower ones only, so any length is valid.
func Transform(words []uint64) {
	for i, w := range words {
		w ^= w & 0x5555555555555555 << 1
		w ^= w & 0x3333333333333333 << 2
		w ^= w & 0x0f0f0f0f0f0f0f0f << 4
		w ^= w & 0x00ff00ff00ff00ff << 8
		w ^= w & 0x0000ffff0000ffff << 16
		words[i] = w ^ w<<32
	}
	for half := 1; half < len(words); half *= 2 {
		for start := half; start < len(words); start += 2 * half {
			upper := words[start:min(start+half, len(words))]
			lower := words[start-half:][:len(upper)]
			for i := range upper {
				upper[i] ^= lower[i]
			}
		}
	}
}
