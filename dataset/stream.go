package dataset

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"
	"os"
	"slices"
	"sync"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/npy"
	"github.com/qneuron/qneuron/internal/parallel"
)

// streamVector reads a long vector directly into packed bits, on all cores, if its file has
// only two distinct elements: joined signs, a joined truth table, or a .npy array. For any
// other file, including an invalid one, ok is false and the general parsers take over.
func streamVector(path string) (v hsgs.Vector, shape Shape, ok bool) {
	const probeBytes = 4096
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() < 2*probeBytes || isLiteral(path) {
		return v, shape, false
	}
	file, err := os.Open(path)
	if err != nil {
		return v, shape, false
	}
	defer func() { _ = file.Close() }()
	head, tail := make([]byte, probeBytes), make([]byte, probeBytes)
	_, headErr := file.ReadAt(head, 0)
	_, tailErr := file.ReadAt(tail, info.Size()-probeBytes)
	if headErr != nil || tailErr != nil {
		return v, shape, false
	}

	offset, count := 0, int(info.Size())-probeBytes+len(bytes.TrimRight(tail, " \t\r\n"))
	alphabets := []alphabet{{1, '+', '-'}, {1, '0', '1'}}
	if npy.HasMagic(head) {
		h, err := npy.ParseHeader(head, info.Size())
		if err != nil || h.Kind == 'U' || len(squeezeDims(h.Shape)) > 2 || h.FortranOrder && len(squeezeDims(h.Shape)) > 1 {
			return v, shape, false
		}
		offset, count, shape, alphabets = h.DataOffset, h.Count, getGridShape(h.Shape), listAlphabets(h)
	}
	for _, a := range alphabets {
		if v, ok = a.packElements(io.NewSectionReader(file, int64(offset), info.Size()), count); ok {
			return v, shape, true
		}
	}
	return v, shape, false
}

// alphabet holds the element size in bytes, and the elements for +1 and −1 as little-endian
// integers.
type alphabet struct {
	size        int
	plus, minus uint64
}

// listAlphabets returns the encodings of a vector that the dtype of h allows. ±1 comes
// first, so that an array of ones is all +1.
func listAlphabets(h *npy.Header) []alphabet {
	one, minusOne := h.EncodeInteger(1), h.EncodeInteger(-1)
	switch h.Kind {
	case 'b':
		return []alphabet{{1, 0, 1}}
	case 'u':
		minusOne = one
	}
	return []alphabet{{h.ItemSize, one, minusOne}, {h.ItemSize, 0, one}}
}

var errNotInAlphabet = errors.New("an element is not in the alphabet")

// packElements reads count elements from r, and reports whether all were in the alphabet.
func (a alphabet) packElements(r io.ReaderAt, count int) (hsgs.Vector, bool) {
	const chunkBytes = 128 << 10 // stays in the L2 cache between reading and packing
	perChunk := chunkBytes / a.size
	if int64(count) > npy.MaxElements {
		return hsgs.Vector{}, false
	}
	words := make([]uint64, (count+63)/64)
	buffers := sync.Pool{New: func() any { return new([chunkBytes]byte) }}
	err := parallel.For(context.Background(), (count+perChunk-1)/perChunk, func(i int) error {
		buffer := buffers.Get().(*[chunkBytes]byte)
		defer buffers.Put(buffer)
		n := min(perChunk, count-i*perChunk)
		chunk := buffer[:n*a.size]
		if _, err := r.ReadAt(chunk, int64(i)*chunkBytes); err != nil {
			return err
		}
		for ; n%64 != 0; n++ {
			chunk = append(chunk, chunk[:a.size]...)
		}
		if !a.packWords(words[i*perChunk/64:][:n/64], chunk) {
			return errNotInAlphabet
		}
		return nil
	})
	return hsgs.FromWords(count, words), err == nil
}

// packWords packs chunk into words, 64 elements per word, and reports whether all were in the
// alphabet. It processes eight bytes at a time, with one element per SWAR lane: one bit of a
// lane gives the sign, and the lane that this sign predicts must equal the lane that was read.
func (a alphabet) packWords(words []uint64, chunk []byte) bool {
	lanes, laneBits := 8/a.size, 8*a.size
	var lowBits, gather uint64
	for lane := range lanes {
		lowBits |= 1 << (lane * laneBits)
		gather |= 1 << (64 - lanes + lane - lane*laneBits)
	}
	plus, change := a.plus*lowBits, a.plus^a.minus
	signBit := uint(bits.TrailingZeros64(change))
	if change == 0 {
		lowBits = 0
	}
	var mismatch uint64
	for w := range words {
		var word uint64
		for block := range slices.Chunk(chunk[w*8*laneBits:][:8*laneBits], 8) {
			x := binary.LittleEndian.Uint64(block) ^ plus
			negative := x >> (signBit & 63) & lowBits
			mismatch |= x ^ negative*change
			word = word>>(lanes&63) | negative*gather&^(math.MaxUint64>>(lanes&63))
		}
		words[w] = word
	}
	return mismatch == 0
}
