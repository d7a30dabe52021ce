package isa

import (
	"strings"
	"testing"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func TestCheckFunction(t *testing.T) {
	for _, test := range []struct {
		function, opcode string
		operands         []operand.Op
		message          string
	}{
		{"addAVX2", "VADDPD", []operand.Op{reg.Y0, reg.Y1, reg.Y15}, ""},
		{"addAVX512", "VADDPD", []operand.Op{reg.Z0, reg.Z1, reg.Z16}, ""},
		{"addAVX2", "VADDPD", []operand.Op{reg.Y0, reg.Y1, reg.Y16}, "requires AVX512VL"},
		{"addAVX2", "VADDPD", []operand.Op{reg.Z0, reg.Z1, reg.Z2}, "requires AVX512F"},
		{"xorAVX2", "VPXORQ", []operand.Op{reg.Y0, reg.Y1, reg.Y2}, "requires AVX512F"},
		{"countAVX512", "VPOPCNTQ", []operand.Op{reg.Z0, reg.Z1}, "requires AVX512VPOPCNTDQ"},
		{"add", "VADDPD", []operand.Op{reg.Y0, reg.Y1, reg.Y2}, "contains no target"},
	} {
		function := ir.NewFunction(test.function)
		function.AddInstruction(&ir.Instruction{Opcode: test.opcode, Operands: test.operands})
		err := checkFunction(function)
		if (err == nil) != (test.message == "") || err != nil && !strings.Contains(err.Error(), test.message) {
			t.Errorf("%s in %s: got error %v, expected %q", test.opcode, test.function, err, test.message)
		}
	}
}

func TestLowerToARM64(t *testing.T) {
	newInstruction := func(opcode string, operands ...operand.Op) ir.Node {
		return &ir.Instruction{Opcode: opcode, Operands: operands}
	}
	address := operand.Mem{Base: reg.RAX, Index: reg.RCX, Scale: 8}
	broadcast := newInstruction("VBROADCASTSD", address, reg.X1)
	for expected, nodes := range map[string][]ir.Node{
		"ADD R1<<3, R0, R19; FLDPQ 0(R19), (F0, F1); ":      {newInstruction("VMOVUPD", address, reg.X0), newInstruction("VMOVUPD", address.Offset(16), reg.X1)},
		"SUBS R1, R0; BNE loop; ":                           {newInstruction("SUBQ", reg.RCX, reg.RAX), newInstruction("JNZ", operand.LabelRef("loop"))},
		"WORD $0x4fc11043 // VFMLA V1.D[0], V2.D2, V3.D2; ": {broadcast, newInstruction("VFMADD231PD", reg.X1, reg.X2, reg.X3)},
		"VADDPD: on arm64, a broadcast value can only be":   {broadcast, newInstruction("VADDPD", reg.X1, reg.X2, reg.X3)},
		"VMULPD: this form has no arm64 equivalent":         {newInstruction("VMULPD", address, reg.X2, reg.X3)},
		"PEXTQ: this form has no arm64 equivalent":          {newInstruction("PEXTQ", reg.RAX, reg.RBX, reg.RCX)},
		"JNZ: this form has no arm64 equivalent":            {newInstruction("NOTQ", reg.RAX), newInstruction("JNZ", operand.LabelRef("loop"))},
	} {
		function, got := &ir.Function{Nodes: nodes}, ""
		if err := lowerToARM64(function); err != nil {
			got = err.Error()
		} else {
			for _, instruction := range function.Instructions() {
				got += instruction.Opcode + " " + instruction.Operands[0].Asm() + "; "
			}
		}
		if !strings.Contains(got, expected) {
			t.Errorf("got %q, expected %q", got, expected)
		}
	}
}
