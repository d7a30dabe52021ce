package gpu

import (
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/sim/internal/kernel"
)

// The opcodes of pass.cl. The first five are followed by one for each register bit, or pair of them.
const (
	opRotate          = 0
	opFlip            = 4
	opMatrix2         = 8
	opMatrix4         = 12
	opPhase           = 18
	opGlobalPhase     = 22
	opControlledPhase = 23
	opSigns           = 24
)

const (
	headerWords = 12
	// allSet, as a table's shift, indexes it by whether an index has all bits of its mask.
	allSet = 255
	// maxFieldBits bounds the bit field that indexes a phase table.
	maxFieldBits = 6
)

// A Pass is the program of one launch of run_pass: a list of sweeps, each of which
// applies instructions to the bits that are in registers.
//
// A sweep's header holds its instruction count, the offset in operands of its work-item
// tables, and the strides of its register bits in the state and in local memory. An
// instruction is an opcode with its controls on register bits, a mask and a value
// of the other controls, and an offset in constants.
type Pass struct {
	Shape
	single     bool
	tileMask   uint64
	sweepCount int
	code       []uint64
	operands   []uint64
	constants  []complex128 // the first is the gain
	signs      []uint64

	header       int // offset in code of the open sweep
	registerMask uint64
}

// A Term multiplies by Factor the amplitudes whose index has all bits of Mask.
type Term struct {
	Mask   uint64
	Factor complex128
}

// Reset empties p, for a pass of v in which the bits of tileMask vary within a tile.
func (p *Pass) Reset(v *Vector, tileMask uint64) {
	*p = Pass{
		Shape: v.Shape, single: v.program.single, tileMask: tileMask,
		code: p.code[:0], operands: p.operands[:0], constants: append(p.constants[:0], 1),
	}
}

// SetGain makes the pass multiply each amplitude by gain as it stores it.
func (p *Pass) SetGain(gain float64) { p.constants[0] = complex(gain, 0) }

// BeginSweep opens a sweep with the bits of registerMask in registers. The first and last
// sweeps access global memory, so their registerMask must exclude the coalesced bits.
func (p *Pass) BeginSweep(registerMask uint64) {
	p.header, p.registerMask = len(p.code), registerMask
	p.sweepCount++
	// Local memory has 32 banks of 4 bytes. XORing every group of bankBits of a slot's
	// number into the lowest lets any consecutive bits select different banks.
	bankBits := 4
	if p.single {
		bankBits = 5
	}
	getBank := func(bit uint64) uint64 { return 1 << (bits.OnesCount64(p.tileMask&(bit-1)) % bankBits) }
	getSlot := func(bit uint64) uint64 { return kernel.Extract(bit, p.tileMask) | getBank(bit) }

	header := [headerWords]uint64{1: uint64(len(p.operands))}
	var itemBits, conflicting []uint64 // the bits of a work-item's number, lowest first
	var banks uint64
	for rest := p.tileMask; rest != 0; rest &= rest - 1 {
		switch bit := rest & -rest; {
		case bit&registerMask != 0:
			k := p.findRegister(bit)
			header[2+k], header[6+k] = bit, getSlot(bit)
		case banks&getBank(bit) == 0:
			itemBits, banks = append(itemBits, bit), banks|getBank(bit)
		default:
			conflicting = append(conflicting, bit)
		}
	}
	p.code = append(p.code, header[:]...)

	indices, slots := []uint64{0}, []uint64{0}
	for _, bit := range append(itemBits, conflicting...) {
		slot := getSlot(bit)
		for i := range len(indices) {
			indices, slots = append(indices, indices[i]|bit), append(slots, slots[i]^slot)
		}
	}
	p.operands = append(append(p.operands, indices...), slots...)
}

// findRegister returns the position of bit among the register bits.
func (p *Pass) findRegister(bit uint64) int { return bits.OnesCount64(p.registerMask & (bit - 1)) }

func (p *Pass) appendInstruction(opcode int, registerControls, second, third uint64, data ...complex128) {
	p.code = append(p.code, uint64(opcode)|registerControls<<8, second, third, uint64(len(p.constants)))
	p.constants = append(p.constants, data...)
	p.code[p.header]++
}

// appendControlled appends an instruction for the indices i with i&mask == value.
func (p *Pass) appendControlled(opcode int, mask, value uint64, data ...complex128) {
	registerControls := kernel.Extract(mask, p.registerMask) | kernel.Extract(value, p.registerMask)<<8
	p.appendInstruction(opcode, registerControls, mask&^p.registerMask, value&^p.registerMask, data...)
}

// Rotate applies [1 -tangent; tangent 1] to a register bit.
func (p *Pass) Rotate(target int, tangent float64) {
	p.appendControlled(opRotate+p.findRegister(1<<target), 0, 0, complex(tangent, 0))
}

// Flip applies X to a register bit, where the index i has i&mask == value.
func (p *Pass) Flip(target int, mask, value uint64) {
	p.appendControlled(opFlip+p.findRegister(1<<target), mask, value)
}

// Matrix applies a row-major matrix to at most two register bits, the first of which is
// the low bit of its rows and columns, where the index i has i&mask == value.
func (p *Pass) Matrix(entries []complex128, targets []int, mask, value uint64) {
	switch len(targets) {
	case 0:
		p.appendControlled(opControlledPhase, mask, value, entries[0])
	case 1:
		p.appendControlled(opMatrix2+p.findRegister(1<<targets[0]), mask, value, entries[:4]...)
	default:
		low, high, ordered := p.findRegister(1<<targets[0]), p.findRegister(1<<targets[1]), [16]complex128(entries)
		if low > high {
			low, high = high, low
			for i := range ordered {
				ordered[i&5<<1|i&10>>1] = entries[i]
			}
		}
		p.appendControlled(opMatrix4+high*(high-1)/2+low, mask, value, ordered[:]...)
	}
}

// Signs negates amplitudes by a bit table that the bits of mask index, and returns
// that table for the caller to fill.
func (p *Pass) Signs(mask uint64) []uint64 {
	p.appendInstruction(opSigns, 0, mask, uint64(len(p.operands)))
	operands := [5]uint64{uint64(2 * len(p.signs))}
	for rest := p.registerMask; rest != 0; rest &= rest - 1 {
		operands[1+p.findRegister(rest&-rest)] = kernel.Extract(rest&-rest, mask)
	}
	p.operands = append(p.operands, operands[:]...)
	start := len(p.signs)
	p.signs = append(p.signs, make([]uint64, max(1, 1<<bits.OnesCount64(mask)/64))...)
	return p.signs[start:]
}

// Phases applies terms that all include the register bit shared. If shared is 0,
// they include no register bit. It overwrites terms.
func (p *Pass) Phases(terms []Term, shared uint64) {
	var table []complex128 // by the values of the register bits
	common := complex128(1)
	outer := terms[:0]
	for _, t := range terms {
		switch rest := t.Mask &^ shared; {
		case rest == 0:
			common *= t.Factor
		case rest&p.registerMask == 0:
			outer = append(outer, Term{rest, t.Factor})
		case rest&^p.registerMask == 0:
			if table == nil {
				table = slices.Repeat([]complex128{1}, 1<<p.RegisterBits)
			}
			multiplyEntries(table, kernel.Extract(rest, p.registerMask), t.Factor)
		default:
			p.appendControlled(opControlledPhase, t.Mask, t.Mask, t.Factor)
		}
	}
	if table != nil {
		multiplyEntries(table, 0, common)
	} else if common != 1 {
		outer = append(outer, Term{0, common})
	}
	if table == nil && len(outer) == 0 {
		return
	}
	opcode, firstTable := opGlobalPhase, len(p.operands)
	if shared != 0 {
		opcode = opPhase + p.findRegister(shared)
	}
	p.appendPhaseTables(outer)
	p.appendInstruction(opcode, uint64(len(table)), uint64(firstTable), uint64(len(p.operands)-firstTable)/2, table...)
}

// appendPhaseTables merges terms into tables that a bit field of the index selects from.
func (p *Pass) appendPhaseTables(terms []Term) {
	for len(terms) > 0 {
		shift := 63
		for _, t := range terms {
			shift = min(shift, bits.TrailingZeros64(t.Mask))
		}
		field, mask := uint64(1<<maxFieldBits-1)<<shift, uint64(0)
		if i := slices.IndexFunc(terms, func(t Term) bool { return t.Mask>>shift&1 == 1 && t.Mask&^field != 0 }); i >= 0 {
			p.operands = append(p.operands, terms[i].Mask, uint64(len(p.constants))<<8|allSet)
			p.constants = append(p.constants, 1, terms[i].Factor)
			terms = slices.Delete(terms, i, i+1)
			continue
		}
		for _, t := range terms {
			if t.Mask&^field == 0 {
				mask |= t.Mask
			}
		}
		table := slices.Repeat([]complex128{1}, int(mask>>shift)+1)
		terms = slices.DeleteFunc(terms, func(t Term) bool {
			if t.Mask&^field == 0 {
				multiplyEntries(table, t.Mask>>shift, t.Factor)
			}
			return t.Mask&^field == 0
		})
		p.operands = append(p.operands, mask, uint64(len(p.constants))<<8|uint64(shift))
		p.constants = append(p.constants, table...)
	}
}

// multiplyEntries multiplies by factor the entries of table whose index has all bits of mask.
func multiplyEntries(table []complex128, mask uint64, factor complex128) {
	for i := mask; i < uint64(len(table)); i = (i + 1) | mask {
		table[i] *= factor
	}
}
