package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const overlapSignature = "func(o *overlap, state *byte, sums *float64)"

// emitOverlap generates the reduction that computes probabilities and expectation values.
func (t target) emitOverlap() {
	if t.isNEON() {
		t.emitNEONOverlap()
		return
	}
	end := t.beginFunction("overlap", overlapSignature)
	o := pointer{reg.RDI, "overlap"}
	state, sums, counter, prefetchOffset, byteOffset := reg.RSI, reg.R8, reg.R9, reg.R10, reg.RBX
	Load(Param("o"), o.Register)
	Load(Param("state"), state)
	Load(Param("sums"), sums)
	permutation, second, a, b, sign := t.vec(0), t.vec(1), t.vec(2), t.vec(3), t.vec(4)
	t.emitPacked("VMOVU", o.fieldAddress("permutation"), permutation)
	t.emitBroadcast(o.fieldAddress("secondFactor"), second)
	XORQ(counter, counter)
	MOVQ(o.fieldAddress("prefetchOffset"), prefetchOffset)

	Label("vector")
	MOVQ(o.fieldAddress("first"), byteOffset)
	ORQ(prefetchOffset, byteOffset)
	fetch := func() {
		for i := 0; i < 2*t.VectorBytes; i += lookupConstant("cacheLineSize") {
			PREFETCHT1(Mem{Base: state, Disp: i}.Idx(byteOffset, 1))
		}
	}
	fetch()
	XORQ(o.fieldAddress("partner"), byteOffset)
	ANDQ(I32(-2*t.VectorBytes), byteOffset)
	fetch()
	emitNextSubset(prefetchOffset, o.fieldAddress("iterationMask"))
	MOVQ(o.fieldAddress("first"), byteOffset)
	ORQ(counter, byteOffset)
	MOVQ(o.fieldAddress("partner"), reg.RAX)
	XORQ(byteOffset, reg.RAX)
	emitOpcode("VPERMPS", Mem{Base: state}.Idx(reg.RAX, 1), permutation, a)
	XORQ(U8(t.VectorBytes), reg.RAX)
	emitOpcode("VPERMPS", Mem{Base: state}.Idx(reg.RAX, 1), permutation, b)
	t.emitPacked("VMUL", Mem{Base: state}.Idx(byteOffset, 1), a, a)
	t.emitPacked("VMUL", Mem{Base: state, Disp: t.VectorBytes}.Idx(byteOffset, 1), b, b)
	t.emitPacked("VFMADD231", second, b, a)

	emitParitySign(o, byteOffset, sign)
	emitAdvanceBin(o, counter, sums)
	t.emitAddToBin(Mem{Base: sums}, sign)
	emitNextSubset(counter, o.fieldAddress("iterationMask"))
	JNZ(LabelRef("vector"))
	end()
}

// emitAdvanceBin moves the pointer bin from the bin of the previous counter to that of counter.
func emitAdvanceBin(o pointer, counter, bin reg.Register) {
	TZCNTQ(counter, reg.RAX)
	ADDQ(o.fieldAddress("binCarries").Idx(reg.RAX, 8), bin)
}

// emitAddToBin adds sign times vector register 2 to the float64 sums at first. It overwrites
// registers 2 and 3.
func (t target) emitAddToBin(first Mem, sign reg.Register) {
	a, b := t.vec(2), t.vec(3)
	wide := []reg.Register{a}
	if t.realSize == 4 {
		low, high := lookupVector(2, t.VectorBytes/2), lookupVector(3, t.VectorBytes/2)
		emitOpcode(map[int]string{32: "VEXTRACTF128", 64: "VEXTRACTF64X4"}[t.VectorBytes], U8(1), a, high)
		emitOpcode("VCVTPS2PD", low, a)
		emitOpcode("VCVTPS2PD", high, b)
		wide = append(wide, b)
	}
	for i, v := range wide {
		bin := first.Offset(i * t.VectorBytes)
		emitOpcode("VFMADD213PD", bin, sign, v)
		emitOpcode("VMOVUPD", v, bin)
	}
}

// emitParitySign broadcasts to sign the factor ±1 of the vector at byteOffset.
func emitParitySign(o pointer, byteOffset, sign reg.Register) {
	MOVQ(o.fieldAddress("parity"), reg.RAX)
	ANDQ(byteOffset, reg.RAX)
	POPCNTQ(reg.RAX, reg.RAX)
	ANDQ(U8(1), reg.RAX)
	emitOpcode("VBROADCASTSD", o.fieldAddress("signs").Idx(reg.RAX, 8), sign)
}
