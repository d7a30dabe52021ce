package synth

import (
	"slices"
)

// maxFitted is the largest qubit count of a single fit at any effort.
const maxFitted = 11

// A brickworkPrefix is the first blocks of the preparation of a generic state on a line.
// They make every second qubit quaternionic, subject to the number of those being even.
//
// Near a product state many angles are redundant. These prefixes have few redundant
// angles: with k blocks the Jacobian has rank 3k + qubits − rankDeficit.
type brickworkPrefix struct {
	blocks      pattern
	rankDeficit int
}

var brickworkPrefixes = [maxFitted + 1]brickworkPrefix{
	5:  {"0bc32", 9},
	6:  {"c3b4", 9},
	7:  {"3bfae", 18},
	8:  {"bfcg04", 17},
	9:  {"bfcg04", 16},
	10: {"bfcg047876", 18},
	11: {"aeibfj37", 29},
}

// countGenericBlocks returns the number of blocks with which a brickwork template reaches
// a generic state on the given number of qubits.
func countGenericBlocks(qubits int, fractional bool) int {
	dimensions, o := 1<<qubits-1-qubits, brickworkPrefixes[qubits]
	switch {
	case o.blocks == "":
		return (dimensions + 2) / 2
	case fractional:
		return (dimensions + 2*o.rankDeficit + 9) / 4
	}
	return (dimensions + o.rankDeficit + 2) / 3
}

// newBrickwork returns a brickwork template of blockCount blocks on a line. It uses
// quaternionic qubits if blockCount is large enough to amortize their flips.
func newBrickwork(qubits, blockCount int, fractional bool) *template {
	b := newBrickworkBuilder(qubits)
	if o := brickworkPrefixes[qubits].blocks; blockCount >= len(o)+qubits {
		b.addPattern(o)
	}
	closing := 0
	for q := range qubits {
		closing += int(b.quaternionic >> q & 1)
	}
	for parity := (qubits/2 - 1) & 1; len(b.blocks) < blockCount-closing; parity ^= 1 {
		for a := parity; a+1 < qubits && len(b.blocks) < blockCount-closing; a += 2 {
			repeats := b.last[a] == a && b.last[a+1] == a && qubits > 2
			if !repeats && (closing == 0 || b.quaternionic>>a&3 != 0) {
				b.addBlock(a, false)
			}
		}
	}
	b.makeQubitsReal()
	return b.buildTemplate(fractional)
}

// A brickworkBuilder builds the blocks of a line in the order of preparation.
type brickworkBuilder struct {
	blocks       []entanglingBlock
	last         []int // for each qubit, the lower qubit of its latest block
	quaternionic uint64
}

func newBrickworkBuilder(qubits int) *brickworkBuilder {
	return &brickworkBuilder{last: slices.Repeat([]int{-1}, qubits)}
}

func (b *brickworkBuilder) buildTemplate(fractional bool) *template {
	slices.Reverse(b.blocks)
	return &template{qubits: len(b.last), fractional: fractional, blocks: b.blocks}
}

func (b *brickworkBuilder) addPattern(p pattern) {
	for _, c := range p {
		if c >= 'a' {
			b.addBlock(int(c-'a'), true)
		} else if c != ' ' {
			b.addBlock(int(c-'0'), false)
		}
	}
}

func (b *brickworkBuilder) addBlock(a int, flip bool) {
	l := entanglingBlock{edge: edge{a, a + 1}, flip: flip}
	b.blocks, b.last[a], b.last[a+1] = append(b.blocks, l), a, a
	if flip {
		b.quaternionic ^= l.mask()
	}
}

// makeQubitsReal makes every qubit real. For each pair of quaternionic qubits, flips move
// one next to the other, where they cancel.
func (b *brickworkBuilder) makeQubitsReal() {
	for a := range b.last {
		if b.quaternionic>>a&1 == 0 {
			continue
		}
		first, second := a, a+1
		if b.last[a+1] == a {
			first, second = second, first
		}
		b.addBlock(first, true)
		b.addBlock(second, true)
	}
}

// A pattern encodes blocks on a line, in the order of preparation. Digit i is a block on
// qubits i and i+1, and a letter is a flipping block, with 'a' for i = 0. Spaces are
// ignored.
type pattern string

// shortPatterns are too short for a generic state, but often reach structured ones. Those
// on five qubits reach many ±1 vectors, in some qubit order. Those on six reach Schmidt
// ranks of 3, 5 and 4 at the inner cuts, as in an image with blank margins. They ranked
// best in a search over patterns, and are sorted by length.
var shortPatterns = [maxFitted + 1][]pattern{
	5: {
		"1 02 13 c 1 0c",
		"1 02 13 c 13 0c", "c b3 02 1 02 b c", "1 02 b3 c b3 c 1", "0 1 2 13 1 c 13 c", "1 02 3 2 2 b 02 b",
		"1 02 b3 c 13 0c b", "1 02 13 1 c 13 0c",
	},
	6: {"1 02 bd b4 c 3 3 24 3 24 3 c4 d", "2 13 04b c bd 24 3 3 24 3 c4 d", "0c 1d 024 13 024 3 4 3 24 3 c d"},
}

// minimalPatterns have as many blocks as the shortest brickwork. They are shallower or
// release the end qubits earlier for the AND, and a fit converges on them at least twice
// as often.
var minimalPatterns = [maxFitted + 1]pattern{
	7: "b3 a2e 13f 024 135 024 135 024 135 24 135 024 135 a2e 024 b3f",
	8: "bf 0c4g 135 0246 135 0246 135 0246 135 0246 135 0246 135 " +
		"135 0246 135 0246 135 0246 135 0246 135 0246 135 0c4g bf",
}

// buildTemplate returns the pattern on that many qubits, or its mirror image.
func (p pattern) buildTemplate(qubits int, mirrored, fractional bool) *template {
	b := newBrickworkBuilder(qubits)
	if b.addPattern(p); mirrored {
		for i, l := range b.blocks {
			b.blocks[i].edge = edge{qubits - 1 - l.b, qubits - 1 - l.a}
		}
	}
	return b.buildTemplate(fractional)
}
