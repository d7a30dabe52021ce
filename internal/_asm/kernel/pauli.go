package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const imageSignature = "func(o *overlap, state *byte, weights *float64)"

// emitImage generates the kernel that adds a weighted, permuted copy of part of the state
// to another part.
func (t target) emitImage() {
	if t.isNEON() {
		t.emitNEONImage()
		return
	}
	end := t.beginFunction("image", imageSignature)
	o := pointer{reg.RDI, "overlap"}
	state, weights, counter, byteOffset := reg.RSI, reg.R8, reg.R9, reg.RBX
	Load(Param("o"), o.Register)
	Load(Param("state"), state)
	Load(Param("weights"), weights)
	permutation, realSign, weight, sign, part := t.vec(0), t.vec(1), t.vec(2), t.vec(3), t.vec(4)
	t.emitPacked("VMOVU", o.fieldAddress("permutation"), permutation)
	t.emitBroadcast(o.fieldAddress("secondFactor"), realSign)
	XORQ(counter, counter)

	Label("vector")
	MOVQ(o.fieldAddress("first"), byteOffset)
	ORQ(counter, byteOffset)
	emitParitySign(o, byteOffset, sign)
	emitAdvanceBin(o, counter, weights)
	emitOpcode("VMULPD", Mem{Base: weights}, sign, weight)
	if t.realSize == 4 {
		high, narrow := lookupVector(4, t.VectorBytes/2), map[int]string{32: "VCVTPD2PSY", 64: "VCVTPD2PS"}[t.VectorBytes]
		emitOpcode("VMULPD", Mem{Base: weights, Disp: t.VectorBytes}, sign, part)
		emitOpcode(narrow, weight, lookupVector(2, t.VectorBytes/2))
		emitOpcode(narrow, part, high)
		emitOpcode(map[int]string{32: "VINSERTF128", 64: "VINSERTF64X4"}[t.VectorBytes], U8(1), high, weight, weight)
	}

	MOVQ(o.fieldAddress("partner"), reg.RAX)
	XORQ(byteOffset, reg.RAX)
	for i := range 2 { // the real parts, then the imaginary ones
		destination := Mem{Base: state, Disp: i * t.VectorBytes}.Idx(byteOffset, 1)
		emitOpcode("VPERMPS", Mem{Base: state}.Idx(reg.RAX, 1), permutation, part)
		if i == 0 {
			t.emitPacked("VMUL", realSign, part, part)
			XORQ(U8(t.VectorBytes), reg.RAX)
		}
		t.emitPacked("VFMADD213", destination, weight, part)
		t.emitPacked("VMOVU", part, destination)
	}
	emitNextSubset(counter, o.fieldAddress("iterationMask"))
	JNZ(LabelRef("vector"))
	end()
}

// emitCachedOverlap generates the overlap kernel for data in cache, which is bound by
// instructions rather than by memory. It does not prefetch, computes the sign and the bin
// once for four vectors, and has one loop for each variant.
func (t target) emitCachedOverlap() {
	end := t.beginFunction("cachedOverlap", "func(o *overlap, bases *[8]*byte, sums *float64, variant int)")
	o := pointer{reg.RDI, "overlap"}
	partner, byteOffset, counter, bin := reg.RAX, reg.RBX, reg.RCX, reg.RDX
	bases := []reg.Register{reg.RSI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R15}
	Load(Param("o"), o.Register)
	Load(Param("bases"), reg.RAX)
	for i, base := range bases {
		MOVQ(Mem{Base: reg.RAX, Disp: 8 * i}, base)
	}
	permutation, sign, a, b := t.vec(0), t.vec(1), t.vec(2), t.vec(3)
	t.emitPacked("VMOVU", o.fieldAddress("permutation"), permutation)
	XORQ(counter, counter)
	Load(Param("sums"), bin)
	Load(Param("variant"), reg.RAX)
	for variant := 1; variant < 4; variant++ {
		CMPQ(reg.RAX, U8(variant))
		JE(LabelRef(fmt.Sprint("variant", variant)))
	}
	for variant := range 4 {
		isImaginary, flipsLanes := variant&1, variant&2 != 0
		Label(fmt.Sprint("variant", variant))
		MOVQ(o.fieldAddress("first"), byteOffset)
		ORQ(counter, byteOffset)
		emitParitySign(o, byteOffset, sign)
		binSize := 8 * t.VectorBytes / t.realSize
		emitAdvanceBin(o, counter, bin)
		MOVQ(o.fieldAddress("partner"), partner)
		XORQ(byteOffset, partner)
		for i := range 4 {
			for part, v := range []reg.Register{a, b} {
				source := Mem{Base: bases[4+i], Disp: (part ^ isImaginary) * t.VectorBytes}.Idx(partner, 1)
				if flipsLanes {
					emitOpcode("VPERMPS", source, permutation, v)
				} else {
					t.emitPacked("VMOVU", source, v)
				}
			}
			t.emitPacked("VMUL", Mem{Base: bases[i]}.Idx(byteOffset, 1), a, a)
			t.emitPacked([]string{"VFMADD231", "VFNMADD231"}[isImaginary], Mem{Base: bases[i], Disp: t.VectorBytes}.Idx(byteOffset, 1), b, a)
			t.emitAddToBin(Mem{Base: bin, Disp: i * binSize}, sign)
		}
		emitNextSubset(counter, o.fieldAddress("iterationMask"))
		JNZ(LabelRef(fmt.Sprint("variant", variant)))
		if variant < 3 {
			JMP(LabelRef("done"))
		}
	}
	Label("done")
	end()
}
