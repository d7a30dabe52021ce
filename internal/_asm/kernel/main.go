// Command kernel generates the AVX-512, AVX2 and NEON kernels of package sim/internal/kernel in
// both precisions. That package's portable.go holds their reference implementations.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/qneuron/qneuron/internal/_asm/isa"
)

func main() {
	// Package kernel is read without its assembly, which may not exist yet.
	if err := errors.Join(os.Chdir("../../sim/internal/kernel"), os.Setenv("GOFLAGS", "-tags=purego")); err != nil {
		log.Fatal(err)
	}
	Package(".")
	groupBits := map[string]int{isa.AVX2.Name: 2, isa.AVX512.Name: 3, isa.NEON.Name: 3} // half of the registers
	for _, set := range slices.Backward(isa.ListTargets()) {
		for _, realSize := range []int{8, 4} {
			t := target{set, realSize, groupBits[set.Name]}
			t.emitSweep()
			t.emitOverlap()
			if !t.isNEON() { // whose only overlap kernel does not prefetch
				t.emitCachedOverlap()
			}
			t.emitImage()
			if realSize == 8 {
				t.emitMove() // independent of the precision
			}
		}
	}
	isa.Generate()
}

// A target is an instruction set at one precision.
type target struct {
	isa.Target
	realSize  int // bytes in a real number
	groupBits int // qubits that a group of registers spans
}

// beginFunction starts a function for the target and returns the callback that ends it. In
// single precision on x86 it enables flush-to-zero, because subnormal amplitudes are about
// 100 times slower there.
func (t target) beginFunction(name, signature string) (end func()) {
	isa.BeginFunction(fmt.Sprintf("%s%sx%d", name, t.Name, 8*t.realSize), signature)
	const flushToZero = 0x8040
	var saved Mem
	flushes := t.realSize == 4 && !t.isNEON()
	if flushes {
		saved = AllocLocal(8)
		VSTMXCSR(saved)
		MOVL(saved, reg.EAX)
		ORL(U32(flushToZero), reg.EAX)
		MOVL(reg.EAX, saved.Offset(4))
		VLDMXCSR(saved.Offset(4))
	}
	return func() {
		if flushes {
			VLDMXCSR(saved)
		}
		isa.EndFunction()
	}
}

// vec returns vector register i. Registers are assigned manually because all steps of a
// sweep must agree on which ones hold the amplitudes.
func (t target) vec(i int) reg.Register { return lookupVector(i, t.VectorBytes) }

func lookupVector(i, width int) reg.Register {
	spec := map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[width]
	return reg.Vector.Lookup(reg.Index(i), spec)
}

// emitOpcode emits the instruction with the given opcode.
func emitOpcode(opcode string, operands ...Op) {
	Instruction(&ir.Instruction{Opcode: opcode, Operands: operands})
}

// emitPacked emits mnemonic with the PS or PD suffix of the target's precision.
func (t target) emitPacked(mnemonic string, operands ...Op) {
	emitOpcode(mnemonic+map[int]string{4: "PS", 8: "PD"}[t.realSize], operands...)
}

func (t target) emitBroadcast(from Mem, to reg.Register) {
	emitOpcode(map[int]string{4: "VBROADCASTSS", 8: "VBROADCASTSD"}[t.realSize], from, to)
}

// emitAccumulate emits sum += a·b, or sum = a·b for the first term.
func (t target) emitAccumulate(first bool, a, b, sum Op) {
	if first {
		t.emitPacked("VMUL", a, b, sum)
	} else {
		t.emitPacked("VFMADD231", a, b, sum)
	}
}

// emitNextSubset advances x to the next subset of mask, and sets the zero flag when x
// wraps around to 0.
func emitNextSubset(x reg.Register, mask Op) {
	SUBQ(mask, x)
	ANDQ(mask, x)
}
