package sim

import (
	"math/bits"

	"github.com/qneuron/qneuron/counts"
)

// boolToInt returns 1 for true and 0 for false.
func boolToInt(one bool) int {
	if one {
		return 1
	}
	return 0
}

// bitScatterer maps the bits of a basis state index to the classical bits of their readouts.
type bitScatterer struct {
	mask       uint64
	readouts   []*readout    // by bit of the index
	byteTables [][256]uint64 // the same mapping as one lookup table per byte, or nil
}

// newBitScatterer returns a scatterer for about useCount calls, which decides whether lookup tables
// are worth building. readouts[k] is bit positions[k] of an index, or bit k if positions is nil.
func newBitScatterer(keys counts.KeyFormat, readouts []*readout, positions []int, useCount int) bitScatterer {
	s := bitScatterer{mask: 1<<len(readouts) - 1, readouts: readouts}
	if positions != nil {
		s.mask, s.readouts = 0, make([]*readout, 64)
		for k, position := range positions {
			s.mask |= 1 << position
			s.readouts[position] = readouts[k]
		}
	}
	if keys.WordCount() == 1 && useCount > 256 {
		tables := make([][256]uint64, (bits.Len64(s.mask)+7)/8)
		for i := range tables {
			for b := 1; b < 256; b++ {
				tables[i][b] = tables[i][b&(b-1)]
				s.scatter(tables[i][b:b+1], uint64(b&-b)<<(8*i))
			}
		}
		s.byteTables = tables
	}
	return s
}

// scatter flips in row the classical bits that correspond to the 1 bits of index.
func (s *bitScatterer) scatter(row counts.Bits, index uint64) {
	if s.byteTables != nil {
		for i := range s.byteTables {
			row[0] ^= s.byteTables[i][byte(index>>(8*i))]
		}
		return
	}
	for index &= s.mask; index != 0; index &= index - 1 {
		s.readouts[bits.TrailingZeros64(index)].flipBits(row)
	}
}
