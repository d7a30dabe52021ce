package isa

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avo has no arm64 back end. A NEON function is therefore written in avo's x86 instructions
// on 128-bit registers, and lowered to arm64 after register allocation. General register i
// becomes Ri and vector register i becomes Vi. An instruction with no efficient equivalent
// is an error; the generator then uses [EmitARM64].

// The lowering's scratch registers. R22 to R26 are free for [EmitARM64].
const scratchValue = "R17"

var scratchAddresses = [...]string{"R19", "R20", "R21"}

// nativeOpcode marks an instruction from [EmitARM64].
const nativeOpcode = "ARM64"

// text is an operand that avo's passes ignore and that is printed verbatim.
type text = operand.LabelRef

// EmitARM64 emits one arm64 instruction. Each %s in format is replaced by the arm64 name
// of one of registers, which must be physical.
func EmitARM64(format string, registers ...operand.Op) {
	build.Instruction(&ir.Instruction{Opcode: nativeOpcode, Operands: append([]operand.Op{text(format)}, registers...)})
}

// lowering holds the state of the translation of one function.
type lowering struct {
	input, output []ir.Node
	// addresses[i] is the base, index and scale whose sum is in scratchAddresses[i].
	addresses   [len(scratchAddresses)]operand.Mem
	nextAddress int
	// scalars locates the value of each vector register that was last written by a broadcast.
	// It is loaded into one lane only, because NEON's multiplications can broadcast a lane.
	scalars map[operand.Op]lane
}

// A lane is one element of a vector register.
type lane struct {
	register operand.Op
	index    uint32
}

// lowerToARM64 replaces the instructions of function by arm64 instructions.
func lowerToARM64(function *ir.Function) error {
	l := lowering{input: function.Nodes, scalars: map[operand.Op]lane{}}
	for len(l.input) > 0 {
		node := l.input[0]
		l.input = l.input[1:]
		instruction, ok := node.(*ir.Instruction)
		if !ok {
			clear(l.addresses[:]) // a label can be reached with other addresses
			l.output = append(l.output, node)
		} else if err := l.lowerInstruction(instruction); err != nil {
			return fmt.Errorf("%s: %s: %w", function.Name, instruction.Opcode, err)
		}
	}
	function.Nodes = l.output
	return nil
}

func (l *lowering) emit(format string, arguments ...any) {
	opcode, operands, hasOperands := strings.Cut(fmt.Sprintf(format, arguments...), " ")
	instruction := &ir.Instruction{Opcode: opcode}
	if hasOperands {
		instruction.Operands = []operand.Op{text(operands)}
	}
	l.output = append(l.output, instruction)
}

// peek returns the next instruction, which is empty if the next node is not one.
func (l *lowering) peek() *ir.Instruction {
	if len(l.input) > 0 {
		if next, ok := l.input[0].(*ir.Instruction); ok {
			return next
		}
	}
	return &ir.Instruction{}
}

// formatOperand returns the arm64 syntax of a register, immediate or label.
func formatOperand(op operand.Op) string {
	r, ok := op.(reg.Physical)
	switch {
	case !ok:
		return op.Asm()
	case r.Kind() == reg.KindVector:
		return fmt.Sprint("V", r.PhysicalIndex())
	}
	return fmt.Sprint("R", r.PhysicalIndex())
}

// formatAddress returns the arm64 syntax of m. arm64 has no addressing mode with both an
// index and a displacement, so it adds the index in a scratch register, which it reuses.
func (l *lowering) formatAddress(m operand.Mem) string {
	if m.Base.Kind() == reg.KindPseudo {
		return m.Asm()
	}
	base := formatOperand(m.Base)
	if m.Index != nil {
		sum := operand.Mem{Base: m.Base, Index: m.Index, Scale: m.Scale}
		i := slices.Index(l.addresses[:], sum)
		if i < 0 {
			i, l.nextAddress = l.nextAddress, (l.nextAddress+1)%len(l.addresses)
			l.addresses[i] = sum
			l.emit("ADD %s, %s, %s", formatIndex(m), base, scratchAddresses[i])
		}
		base = scratchAddresses[i]
	}
	return fmt.Sprintf("%d(%s)", m.Disp, base)
}

func formatIndex(m operand.Mem) string {
	if m.Scale == 1 {
		return formatOperand(m.Index)
	}
	return fmt.Sprintf("%s<<%d", formatOperand(m.Index), bits.TrailingZeros8(m.Scale))
}

// readInteger returns the register or immediate that holds op. It loads a memory operand
// with the opcode load.
func (l *lowering) readInteger(load string, op operand.Op) string {
	m, ok := op.(operand.Mem)
	if !ok {
		return formatOperand(op)
	}
	l.emit("%s %s, %s", load, l.formatAddress(m), scratchValue)
	return scratchValue
}

// writeInteger returns the name of the register op, and invalidates the addresses that use it.
func (l *lowering) writeInteger(op operand.Op) string {
	name := formatOperand(op)
	for i, m := range l.addresses {
		if m.Base != nil && (formatOperand(m.Base) == name || formatOperand(m.Index) == name) {
			l.addresses[i] = operand.Mem{}
		}
	}
	return name
}

var (
	branchOpcodes  = map[string]string{"JE": "BEQ", "JZ": "BEQ", "JNE": "BNE", "JNZ": "BNE", "JB": "BLO", "JAE": "BHS", "JG": "BGT", "JLE": "BLE"}
	integerOpcodes = map[string]string{"ADDQ": "ADD", "SUBQ": "SUB", "ANDQ": "AND", "ORQ": "ORR", "XORQ": "EOR", "SHLQ": "LSL", "SHRQ": "LSR"}
	loadOpcodes    = map[byte]string{'B': "MOVBU", 'L': "MOVWU", 'Q': "MOVD"} // by x86 size suffix
)

func (l *lowering) lowerInstruction(instruction *ir.Instruction) error {
	opcode, operands := instruction.Opcode, instruction.Operands
	load := loadOpcodes[opcode[len(opcode)-1]]
	switch opcode {
	case nativeOpcode:
		var names []any
		for _, op := range operands[1:] {
			names = append(names, formatOperand(op))
		}
		l.emit(operands[0].Asm(), names...)
		clear(l.addresses[:])
	case "VZEROUPPER", "SFENCE": // the lowering emits no non-temporal stores
	case "RET":
		l.emit("RET")
	case "JMP":
		l.emit("JMP %s", operands[0].Asm())
	case "PREFETCHT0", "PREFETCHT1":
		l.emit("PRFM %s, PLDL%cKEEP", l.formatAddress(operands[0].(operand.Mem)), opcode[len(opcode)-1]+1)
	case "MOVQ", "MOVL":
		if m, ok := operands[1].(operand.Mem); ok {
			l.emit("%s %s, %s", load, formatOperand(operands[0]), l.formatAddress(m))
		} else if m, ok := operands[0].(operand.Mem); ok {
			l.emit("%s %s, %s", load, l.formatAddress(m), l.writeInteger(operands[1]))
		} else {
			l.emit("%s %s, %s", load, formatOperand(operands[0]), l.writeInteger(operands[1]))
		}
	case "LEAQ":
		m, result := operands[0].(operand.Mem), l.writeInteger(operands[1])
		base := formatOperand(m.Base)
		if m.Index != nil {
			l.emit("ADD %s, %s, %s", formatIndex(m), base, result)
			base = result
		}
		if m.Index == nil || m.Disp != 0 {
			l.emit("ADD $%d, %s, %s", m.Disp, base, result)
		}
	case "TZCNTQ":
		l.emit("RBIT %s, %s", formatOperand(operands[0]), l.writeInteger(operands[1]))
		l.emit("CLZ %s, %[1]s", formatOperand(operands[1]))
	case "NOTQ":
		l.emit("MVN %s, %[1]s", l.writeInteger(operands[0]))
	case "INCQ":
		l.lowerArithmetic("ADD", operand.U8(1), operands[0])
	case "DECQ":
		l.lowerArithmetic("SUB", operand.U8(1), operands[0])
	case "SHRXL":
		l.emit("LSRW %s, %s, %s", formatOperand(operands[0]), l.readInteger(load, operands[1]), l.writeInteger(operands[2]))
	case "POPCNTQ":
		return l.lowerParity(operands[0], operands[1])
	case "CMPQ", "CMPL", "CMPB":
		left, right := l.readInteger(load, operands[0]), l.readInteger(load, operands[1])
		l.emit("CMP %s, %s", right, left)
		l.lowerBranch()
	case "TESTQ", "TESTB":
		l.emit("TST %s, %s", l.readInteger(load, operands[0]), l.readInteger(load, operands[1]))
		l.lowerBranch()
	default:
		if lowered, ok := integerOpcodes[opcode]; ok {
			l.lowerArithmetic(lowered, operands[0], operands[1])
			return nil
		}
		return l.lowerVector(opcode, operands)
	}
	return nil
}

// lowerBranch lowers the next instruction if it is a conditional branch. A branch that does
// not directly follow the instruction that sets its flags has no lowering.
func (l *lowering) lowerBranch() {
	if opcode, ok := branchOpcodes[l.peek().Opcode]; ok {
		l.emit("%s %s", opcode, l.peek().Operands[0].Asm())
		l.input = l.input[1:]
	}
}

func (l *lowering) lowerArithmetic(opcode string, source, destination operand.Op) {
	if branchOpcodes[l.peek().Opcode] != "" {
		opcode += "S"
	}
	if m, ok := destination.(operand.Mem); ok {
		l.emit("%s %s, %s", opcode, formatOperand(source), l.readInteger("MOVD", m))
		l.emit("MOVD %s, %s", scratchValue, l.formatAddress(m))
	} else {
		l.emit("%s %s, %s", opcode, l.readInteger("MOVD", source), l.writeInteger(destination))
	}
	l.lowerBranch()
}

// lowerParity lowers a population count of which the next instruction keeps only bit 0.
func (l *lowering) lowerParity(source, destination operand.Op) error {
	if next := l.peek(); next.Opcode != "ANDQ" || next.Operands[0] != operand.U8(1) || next.Operands[1] != destination {
		return errNoEquivalent
	}
	from, to := formatOperand(source), l.writeInteger(destination)
	for shift := 32; shift > 0; shift, from = shift/2, to {
		l.emit("EOR %s>>%d, %[1]s, %[3]s", from, shift, to)
	}
	return nil
}
