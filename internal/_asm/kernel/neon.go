package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/qneuron/qneuron/internal/_asm/isa"
)

// This file holds the parts of the kernels that have their own algorithm on NEON.

func (t target) isNEON() bool { return t.Name == isa.NEON.Name }

// emitHandlerTable stores the address of each handler in a table on the stack, indexed by
// step code, and points R26 at it.
func emitHandlerTable(handlers []handler) {
	AllocLocal(8 * (handlers[len(handlers)-1].code + 1))
	isa.EmitARM64("ADD $8, RSP, R26")
	for _, h := range handlers {
		isa.EmitARM64(fmt.Sprintf("ADR step%d, R22", h.code))
		isa.EmitARM64(fmt.Sprintf("MOVD R22, %d(R26)", 8*h.code))
	}
}

// emitThreadedJump advances to the next step and jumps to its handler. A NEON step takes as
// few as four cycles, so every handler ends in its own copy of this (threaded code).
func emitThreadedJump() {
	emitLoadNextCode()
	isa.EmitARM64("MOVD (R26)(%s<<3), R22", reg.RAX)
	isa.EmitARM64("JMP (R22)")
}

// nestedLoops generates the iteration of an overlap on NEON. A vector has too few lanes to
// amortize its parity and its bin, so an inner loop visits the vectors that share them.
type nestedLoops struct {
	target
	// These are loaded once per function, and once per outer iteration.
	permutation, secondFactor, sign reg.Register
	bin                             Mem
	// These are loaded in each inner iteration: a vector, and its permuted partner.
	own, partner [2]reg.Register
	ownAddress   Mem
}

func (t target) newNestedLoops() nestedLoops {
	return nestedLoops{
		target: t, permutation: t.temp(0), secondFactor: t.temp(1), sign: t.temp(2), bin: Mem{Base: reg.RCX},
		own: [2]reg.Register{t.temp(3), t.temp(4)}, partner: [2]reg.Register{t.temp(5), t.temp(6)},
		ownAddress: Mem{Base: reg.RSI}.Idx(reg.RDX, 1),
	}
}

// emitLoops emits before, a loop over inner, and after, for each outer iteration. The
// function's parameter binsParameter points to the bins.
func (l nestedLoops) emitLoops(binsParameter string, before, inner, after func()) {
	o := pointer{Load(Param("o"), reg.RDI), "overlap"}
	state, ownOffset := Load(Param("state"), l.ownAddress.Base), l.ownAddress.Index
	counter, outerOffset, innerCounter, innerMask, partnerMask := reg.R9, reg.RBX, reg.R10, reg.R11, reg.R12
	l.emitPacked("VMOVU", o.fieldAddress("permutation"), l.permutation)
	l.emitBroadcast(o.fieldAddress("secondFactor"), l.secondFactor)
	MOVQ(o.fieldAddress("innerMask"), innerMask)
	MOVQ(o.fieldAddress("partner"), partnerMask)
	Load(Param(binsParameter), l.bin.Base)
	XORQ(counter, counter)
	XORQ(innerCounter, innerCounter)

	Label("outer")
	MOVQ(o.fieldAddress("first"), outerOffset)
	ORQ(counter, outerOffset)
	emitParitySign(o, outerOffset, l.sign)
	emitAdvanceBin(o, counter, l.bin.Base)
	before()

	Label("inner")
	LEAQ(Mem{Base: outerOffset, Index: innerCounter, Scale: 1}, ownOffset)
	isa.EmitARM64("EOR %s, %s, %s", partnerMask, ownOffset, reg.RAX)
	for i, v := range l.own {
		l.emitPacked("VMOVU", l.ownAddress.Offset(i*l.VectorBytes), v)
	}
	for i, v := range l.partner {
		if i > 0 {
			XORQ(U8(l.VectorBytes), reg.RAX)
		}
		l.emitPacked("VMOVU", Mem{Base: state}.Idx(reg.RAX, 1), v)
		emitOpcode("VPERMPS", v, l.permutation, v)
	}
	inner()
	emitNextSubset(innerCounter, innerMask)
	JNZ(LabelRef("inner"))

	after()
	emitNextSubset(counter, o.fieldAddress("iterationMask"))
	JNZ(LabelRef("outer"))
}

// emitNEONOverlap generates the reduction of [target.emitOverlap].
func (t target) emitNEONOverlap() {
	end, l := t.beginFunction("overlap", overlapSignature), t.newNestedLoops()
	totals := []reg.Register{t.vec(0), t.vec(1)}[:8/t.realSize] // in double precision
	l.emitLoops("sums", func() {
		for _, total := range totals {
			VXORPD(total, total, total)
		}
	}, func() {
		terms := l.partner
		t.emitPacked("VMUL", l.own[0], terms[0], terms[0])
		t.emitPacked("VMUL", l.own[1], terms[1], terms[1])
		t.emitPacked("VFMADD231", l.secondFactor, terms[1], terms[0])
		if t.realSize == 4 {
			isa.EmitARM64("VFCVTL2 %s.S4, %s.D2", terms[0], terms[1])
			isa.EmitARM64("VFCVTL %s.S2, %s.D2", terms[0], terms[0])
		}
		for i, total := range totals {
			VADDPD(terms[i], total, total)
		}
	}, func() {
		for i, total := range totals {
			VMOVUPD(l.bin.Offset(i*t.VectorBytes), l.own[0])
			VFMADD231PD(l.sign, total, l.own[0])
			VMOVUPD(l.own[0], l.bin.Offset(i*t.VectorBytes))
		}
	})
	end()
}

// emitNEONImage generates the kernel of [target.emitImage].
func (t target) emitNEONImage() {
	end, l := t.beginFunction("image", imageSignature), t.newNestedLoops()
	realWeight, weight := t.vec(0), t.vec(1)
	l.emitLoops("weights", func() {
		for i, v := range []reg.Register{weight, realWeight}[:8/t.realSize] {
			VMOVUPD(l.bin.Offset(i*t.VectorBytes), v)
			VMULPD(l.sign, v, v)
		}
		if t.realSize == 4 {
			isa.EmitARM64("VFCVTN %s.D2, %s.S2", weight, weight)
			isa.EmitARM64("VFCVTN2 %s.D2, %s.S4", realWeight, weight)
		}
		t.emitPacked("VMUL", l.secondFactor, weight, realWeight)
	}, func() {
		t.emitPacked("VFMADD231", realWeight, l.partner[0], l.own[0])
		t.emitPacked("VFMADD231", weight, l.partner[1], l.own[1])
		for i, v := range l.own {
			t.emitPacked("VMOVU", v, l.ownAddress.Offset(i*t.VectorBytes))
		}
	}, func() {})
	end()
}
