package statevector

import "github.com/qneuron/qneuron/sim/internal/kernel"

// A term multiplies by z the amplitudes whose index has all bits of mask set.
type term struct {
	mask uint64
	z    complex128
}

// A tableBuilder merges terms into lookup tables. Its slices are reused between tables.
type tableBuilder struct {
	pendingTerms []term // not yet applied
	takenTerms   []term
	merged       []term
	entries      []complex128
}

// maxTableBits returns the most index bits of a table, such that it takes less time to
// build than to apply, and the entries that one block reads stay in cache.
func (c *compiler) maxTableBits() int {
	return min(max(c.kernelBits()-7, c.state.set.LaneBits+maxTermBits), max(10, min(c.kernelBits()-10, 12)))
}

// takeTerms removes and returns the pending terms that contain the bit target, plus a
// phase z on that bit. They affect only the amplitudes where it is 1, so unless it selects
// a SIMD lane, it is dropped from the terms and returned as control.
func (c *compiler) takeTerms(target uint64, z complex128) (terms []term, control uint64) {
	control = target &^ c.state.set.LaneMask()
	taken, kept := c.takenTerms[:0], c.pendingTerms[:0]
	if z != 1 {
		taken = append(taken, term{target &^ control, z})
	}
	for _, t := range c.pendingTerms {
		if t.mask&target != 0 {
			taken = append(taken, term{t.mask &^ control, t.z})
		} else {
			kept = append(kept, t)
		}
	}
	c.takenTerms, c.pendingTerms = taken, kept
	return taken, control
}

func (c *compiler) flushTerms() {
	c.applyTerms(c.pendingTerms, 0)
	c.pendingTerms = c.pendingTerms[:0]
}

func (c *compiler) applyTerms(terms []term, control uint64) {
	for len(terms) > 0 {
		var mask uint64
		mask, terms = c.mergeTerms(terms)
		c.program.Diagonal(c.buildTable(mask, 1), mask, control)
	}
}

// mergeTerms moves to c.merged the terms that fit in one table, by first fit. It returns
// the index bits of that table and the remaining terms.
func (c *compiler) mergeTerms(terms []term) (mask uint64, rest []term) {
	lanes, limit := c.state.set.LaneMask(), c.maxTableBits()
	c.merged, rest = c.merged[:0], terms[:0]
	for _, t := range terms {
		wider := mask | t.mask
		if wider&lanes != 0 {
			wider |= lanes
		}
		if popCount(wider) <= limit {
			mask, c.merged = wider, append(c.merged, t)
		} else {
			rest = append(rest, t)
		}
	}
	return mask, rest
}

// buildTable returns factor times the product of the merged terms, for each value of the
// bits of mask. It doubles the table once per bit, so that a term multiplies only the
// entries that exist when its highest bit is added.
func (t *tableBuilder) buildTable(mask uint64, factor float64) []complex128 {
	terms := t.merged
	size := 1 << popCount(mask)
	if cap(t.entries) < size {
		t.entries = make([]complex128, size)
	}
	entries := t.entries[:size]
	entries[0] = complex(factor, 0)
	for i := range terms {
		if terms[i].mask = kernel.Extract(terms[i].mask, mask); terms[i].mask == 0 {
			entries[0] *= terms[i].z
		}
	}
	for half := 1; half < size; half *= 2 {
		upper := entries[half : 2*half]
		copy(upper, entries)
		for _, term := range terms {
			if rest := int(term.mask) - half; rest >= 0 {
				for i := rest; i < len(upper); i = (i + 1) | rest {
					upper[i] *= term.z
				}
			}
		}
	}
	return entries
}
