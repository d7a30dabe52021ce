package isa

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var errNoEquivalent = errors.New("this form has no arm64 equivalent")

// vectorOpcodes gives, for each floating-point mnemonic, the NEON opcode and the encoding
// of its single-precision form on one lane of an operand, which Go's assembler lacks.
var vectorOpcodes = map[string]struct {
	opcode    string
	byElement uint32
}{
	"VADD":       {"VFADD", 0},
	"VSUB":       {"VFSUB", 0},
	"VMUL":       {"VFMUL", 0x4f809000},
	"VFMADD231":  {"VFMLA", 0x4f801000},
	"VFNMADD231": {"VFMLS", 0x4f805000},
}

var (
	broadcastSizes = map[string]int{"VBROADCASTSS": 4, "VBROADCASTSD": 8, "VMOVDDUP": 8}
	moveOpcodes    = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"} // by size
)

// lowerVector lowers an instruction on vector registers. Only a move can have a memory operand.
func (l *lowering) lowerVector(opcode string, operands []operand.Op) error {
	if len(operands) < 2 {
		return errNoEquivalent
	}
	mnemonic, isDouble := strings.CutSuffix(strings.TrimSuffix(opcode, "PS"), "PD")
	isMove := mnemonic == "VMOVA" || mnemonic == "VMOVU" || mnemonic == "VMOVNT"
	if slices.ContainsFunc(operands, operand.IsMem) {
		if !isMove && broadcastSizes[opcode] == 0 {
			return errNoEquivalent
		}
		return l.lowerLoadStore(opcode, operands)
	}
	names := make([]any, len(operands))
	for i, op := range operands {
		names[i] = formatOperand(op)
	}
	result := formatOperand(operands[len(operands)-1])
	if form, ok := vectorOpcodes[mnemonic]; ok {
		return l.lowerFloatArithmetic(form.opcode, form.byElement, isDouble, operands)
	}
	isZeroing := mnemonic == "VXOR" && operands[0] == operands[1]
	if !isZeroing && l.hasScalar(operands[:len(operands)-1]...) {
		return errScalarOperand
	}
	l.overwriteVector(operands[len(operands)-1])
	switch {
	case isZeroing:
		l.emit("VMOVI $0, %s.B16", result)
	case isMove:
		l.emit("VMOV %s.B16, %s.B16", names...)
	case mnemonic == "VXOR":
		l.emit("VEOR %s.B16, %s.B16, %s.B16", names...)
	case opcode == "VPERMPS": // the indices must be byte indices
		l.emit("VTBL %[2]s.B16, [%[1]s.B16], %[3]s.B16", names...)
	case opcode == "VBLENDVPS" && operands[2] == operands[3]: // each lane of the mask must be all zeros or all ones
		l.emit("VBIT %s.B16, %s.B16, %s.B16", names[:3]...)
	case opcode == "VPSLLD":
		l.emit("VSHL %s, %s.S4, %s.S4", names...)
	case opcode == "VPBROADCASTD" && operand.IsR32(operands[0]):
		l.emit("VDUP %s, %s.S4", names...)
	default:
		return errNoEquivalent
	}
	return nil
}

var errScalarOperand = errors.New("on arm64, a broadcast value can only be one factor of a product")

func (l *lowering) hasScalar(operands ...operand.Op) bool {
	return slices.ContainsFunc(operands, func(op operand.Op) bool {
		_, ok := l.scalars[op]
		return ok
	})
}

// overwriteVector records a write to r, which destroys the scalars that are in its lanes.
func (l *lowering) overwriteVector(r operand.Op) {
	delete(l.scalars, r)
	for other, scalar := range l.scalars {
		if scalar.register == r {
			l.scalars[other] = lane{}
		}
	}
}

func getIndex(register operand.Op) uint32 { return uint32(register.(reg.Physical).PhysicalIndex()) }

func (l *lowering) lowerFloatArithmetic(opcode string, byElement uint32, isDouble bool, operands []operand.Op) error {
	a, b, result := operands[0], operands[1], operands[2]
	if l.hasScalar(b) {
		a, b = b, a
	}
	shape := "S4"
	if isDouble {
		shape = "D2"
	}
	switch accumulates := strings.HasPrefix(opcode, "VFML"); {
	case l.hasScalar(b), l.hasScalar(a) && byElement == 0, accumulates && l.hasScalar(result):
		return errScalarOperand
	case l.hasScalar(a):
		scalar := l.scalars[a]
		if scalar.register == nil {
			return errors.New("a broadcast value was overwritten together with the one before it")
		}
		word := byElement | getIndex(scalar.register)<<16 | getIndex(b)<<5 | getIndex(result)
		if isDouble {
			word |= 1<<22 | scalar.index<<11
		} else {
			word |= scalar.index << 21
		}
		l.emit("WORD $%#x // %s %s.%c[%d], %s.%s, %s.%[7]s", word, opcode, formatOperand(scalar.register), shape[0], scalar.index, formatOperand(b), shape, formatOperand(result))
	default:
		l.emit("%s %s.%s, %s.%[3]s, %[5]s.%[3]s", opcode, formatOperand(a), shape, formatOperand(b), formatOperand(result))
	}
	l.overwriteVector(result)
	return nil
}

// lowerLoadStore lowers a vector load or store. If the next instruction accesses the adjacent
// address, it merges the two: vectors into a pair instruction, and scalars into one wider load.
func (l *lowering) lowerLoadStore(opcode string, operands []operand.Op) error {
	size := cmp.Or(broadcastSizes[opcode], 16)
	memoryIndex := slices.IndexFunc(operands, operand.IsMem)
	m, isLoad, registers := operands[memoryIndex].(operand.Mem), memoryIndex == 0, []operand.Op{operands[1-memoryIndex]}
	next := l.peek()
	if next.Opcode == opcode && next.Operands[memoryIndex] == m.Offset(size) && next.Operands[1-memoryIndex] != registers[0] && m.Disp < 64*size {
		registers, l.input = append(registers, next.Operands[1-memoryIndex]), l.input[1:]
	}
	if !isLoad && l.hasScalar(registers...) {
		return errScalarOperand
	}
	var names []string
	for i, r := range registers {
		if isLoad {
			l.overwriteVector(r)
		}
		if size < 16 {
			l.scalars[r] = lane{registers[0], uint32(i)}
		}
		names = append(names, fmt.Sprint("F", getIndex(r)))
	}
	if size == 16 && len(names) == 2 {
		if isLoad {
			l.emit("FLDPQ %s, (%s, %s)", l.formatAddress(m), names[0], names[1])
		} else {
			l.emit("FSTPQ (%s, %s), %s", names[0], names[1], l.formatAddress(m))
		}
		return nil
	}
	size *= len(registers)
	var address string
	if m.Index != nil && m.Disp == 0 && (m.Scale == 1 || int(m.Scale) == size) {
		address = fmt.Sprintf("(%s)(%s)", formatOperand(m.Base), formatIndex(m))
	} else {
		address = l.formatAddress(m)
	}
	move, word := fmt.Sprintf("%s %s, %s", moveOpcodes[size], names[0], address), uint32(0x3ca06800)
	if isLoad {
		move, word = fmt.Sprintf("%s %s, %s", moveOpcodes[size], address, names[0]), 0x3ce06800
	}
	if size == 16 && address[0] == '(' { // Go's assembler lacks the indexed form of FMOVQ
		move = fmt.Sprintf("WORD $%#x // %s", word|getIndex(m.Index)<<16|getIndex(m.Base)<<5|getIndex(registers[0]), move)
	}
	l.emit("%s", move)
	return nil
}
