package kernel

import (
	"math/bits"
)

// Step opcodes. A group's qubits are numbered h = 0, 1, 2, and qubit h is bit h of
// a slot's index.
const (
	stepShearScalars = iota * 3 // +h: Shear, with a table entry for each slot
	stepShearVectors            // +h: the same with an entry for each lane
	stepRotate                  // +h
	stepHalfScalars             // +h: a table for the slots with bit h
	stepHalfVectors             // +h
)

const (
	stepScalars = stepHalfVectors + 3 + iota // a table for all slots
	stepVectors
	stepSigns
	stepEnd
	stepRotateLanes // + 1 or 2 on x86 if the partner lane is that many 32-bit words away

	// On AVX2 only: exchanges a lane qubit with qubit h of the group.
	stepTranspose = 24 // + h + 2 × log2 of the 32-bit words between partner lanes
	// On x86 only: a 4×4 matrix without controls, whose first column starts with three entries i.
	stepNormalized = 32 // + the slot bits of the targets

	// The steps from here on have controls.
	stepMatrix = 40 // + the slot bits of the targets + 8 × the targets in lanes
	stepFlip   = 64 // + the slot bit of the target, or 0 for a lane qubit
)

const maxSlots = 8

// Sizes, as log2 of the byte count.
const (
	// MaxBlockLog bounds a block, which fits in L2 together with the tables and the data in transit.
	MaxBlockLog  = 19
	minVectorLog = 5
)

// A step is one operation on a group of vectors held in registers.
//
// A step with a table has a cursor, which is the offset of slot 0's entry. Offsets are in bytes
// from the start of the constants or, for signs, in bits from the start of the table.
type step struct {
	code    uint32
	enabled uint8            // the slots whose controls match
	mask    uint64           // the controls, or the qubits that index a table
	value   uint64           // required value of the controls
	data    uint64           // byte offset in Program.constants
	factor  uint64           // rotation, shear: a real in the set's precision
	entries [maxSlots]uint64 // each slot's offset from the cursor
	// carries holds the change of the cursor, by the trailing zeros of the group's byte offset
	// less minVectorLog. The last is for the first group, and is 0.
	carries [MaxBlockLog - minVectorLog + 1]uint64
}

func (st *step) hasTable() bool {
	return st.code < stepRotate || stepHalfScalars <= st.code && st.code <= stepVectors || st.code == stepSigns
}

// getEntrySize returns the distance between the entries of st's table, in the unit of its cursor.
func (s *Set) getEntrySize(st *step) uint64 {
	if st.code == stepSigns {
		return 1
	}
	return uint64(s.AmplitudeSize())
}

// A sweep loads each group of a block once and runs a list of steps on it.
type sweep struct {
	offsets    [maxSlots]uint64 // bytes from slot 0 to each slot
	offsetMask uint64           // the bits of a byte offset that select a group
	indexMask  uint64           // the same bits in an amplitude index
	start      uint64           // byte offset of the first group
	mask       uint64           // controls that all the steps share
	value      uint64
	firstStep  int
	cost       uint64 // estimated cost per group
}

// A Program is a list of sweeps over a block that is stored contiguously. Operations are
// appended to the open sweep, which may target the lane qubits and up to GroupBits others.
// Controls and diagonals may read any qubit, inside or outside the block.
type Program struct {
	set           *Set
	block         uint64
	sweeps        []sweep
	steps         []step
	firstOpenStep int      // index in steps
	group         []uint64 // the open sweep's target qubits, as one-bit masks
	constants     []byte
	cost          uint64 // estimated cost per block
}

// Reset empties the program and sets its block, a qubit mask that must include the lowest
// MinQubits qubits, and span at most 2^MaxBlockLog bytes.
func (p *Program) Reset(set *Set, block uint64) {
	*p = Program{set, block, p.sweeps[:0], p.steps[:0], 0, p.group[:0], p.constants[:0], 0}
}

// OpenStepCount returns the number of steps in the open sweep.
func (p *Program) OpenStepCount() int { return len(p.steps) - p.firstOpenStep }

// Size returns the number of bytes allocated for constants.
func (p *Program) Size() int { return cap(p.constants) }

// appendStep appends a step and returns it with size uninitialized bytes for its
// constants.
func (p *Program) appendStep(code, size int) (*step, []byte) {
	start := p.allocConstants(size)
	p.steps = append(p.steps, step{code: uint32(code), data: uint64(start)})
	return &p.steps[len(p.steps)-1], p.constants[start:]
}

// allocConstants returns the offset of size new, uninitialized bytes of constants.
func (p *Program) allocConstants(size int) int {
	start := len(p.constants)
	end := start + (size+cacheLineSize-1)&-cacheLineSize
	if end > cap(p.constants) {
		const maxExtraCapacity = 1 << 20 // sign tables can be too large to double
		p.constants = append(AllocAligned(end + min(end, maxExtraCapacity))[:0], p.constants...)
	}
	p.constants = p.constants[:end]
	return start
}

// addToGroup returns the index in the group of qubit, a one-bit mask, and appends it if it
// is absent.
func (p *Program) addToGroup(qubit uint64) int {
	for h, q := range p.group {
		if q == qubit {
			return h
		}
	}
	p.group = append(p.group, qubit)
	return len(p.group) - 1
}

// Rotate appends the matrix [1 -t; t 1] on qubit: a rotation by atan t, divided by its
// cosine.
func (p *Program) Rotate(qubit int, t float64) {
	s, bit := p.set, uint64(1)<<qubit
	if qubit < s.LaneBits {
		code := stepRotateLanes
		if distance := s.realSize / 4 << qubit; distance <= 2 && s.isX86() {
			code += distance
		}
		_, data := p.appendStep(code, 2*s.registerSize())
		s.writeLanePermutation(castSlice[uint32](data), bit)
		s.fillLanes(data[s.registerSize():], -t, t, matchIndices(bit, bit))
		return
	}
	st, _ := p.appendStep(stepRotate+p.addToGroup(bit), 0)
	st.factor = s.encodeReal(t)
}

// Diagonal appends a multiplication by the entry of table that the qubits in mask select.
// mask must contain all lane qubits or none. A nonzero control is a one-bit mask outside
// the lanes and mask; amplitudes in which that qubit is 0 are unchanged.
func (p *Program) Diagonal(table []complex128, mask, control uint64) {
	if control == 0 {
		p.addTable(stepScalars, stepVectors, table, mask)
		return
	}
	h := p.addToGroup(control)
	p.addTable(stepHalfScalars+h, stepHalfVectors+h, table, mask)
}

// Shear appends b = a + w·b followed by a = a - k·b, for each pair of amplitudes a and b
// in which qubit is 0 and 1. w comes from table and mask, and qubit is restricted like
// control, as in [Program.Diagonal].
func (p *Program) Shear(table []complex128, mask, qubit uint64, k float64) {
	h := p.addToGroup(qubit)
	p.addTable(stepShearScalars+h, stepShearVectors+h, table, mask).factor = p.set.encodeReal(k)
}

func (p *Program) addTable(code, vectorCode int, table []complex128, mask uint64) *step {
	lanes := 1
	if mask&1 != 0 {
		code, lanes = vectorCode, 1<<p.set.LaneBits
	}
	st, data := p.appendStep(code, len(table)*p.set.AmplitudeSize())
	st.mask = mask
	p.set.storeSplit(data, table, lanes)
	return st
}

// Signs appends a negation of the amplitudes whose bit is set in the returned table. The
// table is indexed by the qubits in mask, which must contain all lane qubits. The caller
// must fill it before appending another step.
func (p *Program) Signs(mask uint64) (table []uint64) {
	s := p.set
	words := max(1, 1<<bits.OnesCount64(mask)/64)
	const overread = 4
	st, data := p.appendStep(stepSigns, s.registerSize()+8*words+overread)
	st.mask = mask
	// These shifts move each lane's table bit to the 32-bit word that holds its sign.
	shifts := castSlice[uint32](data[:s.registerSize()])
	for i := range shifts {
		shifts[i] = 32
	}
	for lane, size := 0, s.realSize/4; lane < 1<<s.LaneBits; lane++ {
		shifts[size*lane+size-1] = uint32(lane)
	}
	if s.isa == neon { // USHL shifts right by a negative count
		for i := range shifts {
			shifts[i] = -shifts[i]
		}
	}
	return castSlice[uint64](data[s.registerSize():])[:words]
}

// EndSweep closes the open sweep. The sweep iterates over only the lowest liveCount
// qubits, because every amplitude with a higher qubit set is zero.
func (p *Program) EndSweep(liveCount int) {
	steps := p.steps[p.firstOpenStep:]
	if len(steps) == 0 {
		return
	}
	sw := sweep{firstStep: p.firstOpenStep}
	sw.mask, sw.value = findSharedControls(steps)
	iterationMask := p.block & (1<<liveCount - 1) &^ p.set.LaneMask()
	for _, q := range p.group {
		iterationMask &^= q
	}
	for len(p.group) < p.set.GroupBits {
		// A control outside the group halves the number of groups to visit.
		candidates := iterationMask &^ sw.mask
		if candidates == 0 {
			candidates = iterationMask
		}
		p.group = append(p.group, candidates&-candidates)
		iterationMask &^= candidates & -candidates
	}
	var group uint64
	for h, q := range p.group {
		group |= q
		extendOffsets(&sw.offsets, h, p.toByteOffset(q))
	}
	sw.mask, sw.value = sw.mask&^group, sw.value&^group
	sw.indexMask = iterationMask &^ sw.mask
	sw.offsetMask, sw.start = p.toByteOffset(sw.indexMask), p.toByteOffset(sw.value)
	for i := range steps {
		p.resolveSlots(&steps[i], &sw, group)
	}
	sw.cost = estimateCost(steps)
	p.cost += sw.cost << bits.OnesCount64(sw.indexMask)
	p.appendStep(stepEnd, 0)
	p.sweeps, p.firstOpenStep, p.group = append(p.sweeps, sw), len(p.steps), p.group[:0]
}

func estimateCost(steps []step) uint64 {
	const loadAndStore, matrix = 2, 3
	total := uint64(loadAndStore + len(steps))
	for i := range steps {
		if code := steps[i].code; code >= stepNormalized && code < stepFlip && steps[i].mask == 0 {
			total += matrix
		}
	}
	return total
}

func (p *Program) toByteOffset(index uint64) uint64 {
	return Extract(index, p.block) * uint64(p.set.AmplitudeSize())
}

// extendOffsets sets the offset of each slot with bit h to that of the slot without it,
// plus stride.
func extendOffsets(distances *[maxSlots]uint64, h int, stride uint64) {
	for slot := range 1 << h {
		distances[slot|1<<h] = distances[slot] + stride
	}
}

func findSharedControls(steps []step) (mask, value uint64) {
	mask, value = steps[0].mask, steps[0].value
	for i := range steps {
		if steps[i].code < stepMatrix {
			return 0, 0
		}
		mask &= steps[i].mask &^ (steps[i].value ^ value)
	}
	return mask, value & mask
}

// resolveSlots computes the enabled slots or the table offsets of st, once group is final.
func (p *Program) resolveSlots(st *step, sw *sweep, group uint64) {
	if st.code >= stepMatrix {
		st.enabled = uint8(matchIndices(p.toSlotBits(st.mask), p.toSlotBits(st.value)))
		st.mask, st.value = st.mask&^group, st.value&^group
		return
	}
	if st.mask == 0 {
		return
	}
	entrySize := p.set.getEntrySize(st)
	for h, q := range p.group {
		extendOffsets(&st.entries, h, entrySize*Extract(q, st.mask))
	}
	firstCarry := bits.TrailingZeros(uint(p.set.AmplitudeSize())) - minVectorLog
	for qubit, carry := range listCarries(sw.indexMask, st.mask) {
		st.carries[firstCarry+bits.OnesCount64(p.block&(1<<qubit-1))] = entrySize * carry
	}
}

// toSlotBits converts a qubit mask to bits of a slot index.
func (p *Program) toSlotBits(qubits uint64) (slot uint64) {
	for h, q := range p.group {
		if qubits&q != 0 {
			slot |= 1 << h
		}
	}
	return slot
}

// matchIndices returns the bit set of the indices i < 16 with i&mask == value.
func matchIndices(mask, value uint64) uint16 {
	set := ^uint16(0)
	for b, ones := range [...]uint16{0xaaaa, 0xcccc, 0xf0f0, 0xff00} {
		if mask>>b&1 != 0 {
			set &= ones ^ (uint16(value>>b&1) - 1)
		}
	}
	return set
}

// Touches reports whether any sweep applies to the block whose first amplitude has the
// index first.
func (p *Program) Touches(first uint64) bool {
	for i := range p.sweeps {
		if p.sweeps[i].appliesTo(first, p.block) {
			return true
		}
	}
	return false
}

func (sw *sweep) appliesTo(first, block uint64) bool { return (first^sw.value)&sw.mask&^block == 0 }

// Run applies the program to the block whose first amplitude has the index first,
// interleaved with the transfer concurrent if that is not nil. It is safe to call
// concurrently on different blocks.
func (p *Program) Run(block []byte, first uint64, concurrent *Transfer) {
	t := p.set.beginTransfer(concurrent)
	var cursorBuffer [32]uint64
	for i := range p.sweeps {
		sw := &p.sweeps[i]
		if !sw.appliesTo(first, p.block) {
			continue
		}
		// The assembly has no bounds checks, so the slice expression checks its last byte.
		last := sw.offsetMask + sw.offsets[1<<p.set.GroupBits-1] + 2*uint64(p.set.registerSize())
		t.bytesPerGroup = (t.size*sw.cost + p.cost - 1) / p.cost
		steps := p.steps[sw.firstStep:]
		cursors := p.set.appendCursors(cursorBuffer[:0], steps, first)
		p.set.runSweep(sw, steps, p.constants, block[sw.start:][:last], first|sw.value, cursors, &t)
	}
	p.set.finishTransfer(&t)
}

// appendCursors appends the cursor of each step with a table, for the group whose first
// amplitude has the index first.
func (s *Set) appendCursors(cursors []uint64, steps []step, first uint64) []uint64 {
	for i := 0; steps[i].code != stepEnd; i++ {
		st := &steps[i]
		if !st.hasTable() {
			continue
		}
		var cursor uint64
		if first&st.mask != 0 {
			cursor = s.getEntrySize(st) * Extract(first, st.mask)
		}
		if st.code != stepSigns {
			cursor += st.data
		}
		cursors = append(cursors, cursor)
	}
	return cursors
}
