package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/qneuron/qneuron/internal/_asm/isa"
)

const (
	complexBytes = 16
	swapParts    = U8(0b0101) // makes VPERMILPD exchange real and imaginary parts
)

func emitComplexDot() {
	cur := beginLoops("complexDotAVX2", "func(x, y []complex128) (re, im float64)", 4)
	x, y := cur.loadSlice("x"), cur.loadSlice("y")
	// Each lane of direct sums the products of equal parts, and each of crossed those of different parts.
	var direct, crossed [3]reg.VecVirtual
	for i := range direct {
		direct[i], crossed[i] = isa.AVX2.NewZeroVector(), isa.AVX2.NewZeroVector()
	}
	accumulate := func(offset int, u, v, direct, crossed reg.Register) {
		VMOVUPD(x.Offset(offset), u)
		VMOVUPD(y.Offset(offset), v)
		VFMADD231PD(u, v, direct)
		VPERMILPD(swapParts, v, v)
		VFMADD231PD(u, v, crossed)
	}
	cur.emitLoop("wide", len(direct)*vectorBytes, func() {
		for i := range direct {
			accumulate(i*vectorBytes, YMM(), YMM(), direct[i], crossed[i])
		}
	})
	for _, sums := range [][3]reg.VecVirtual{direct, crossed} {
		VADDPD(sums[2], sums[1], sums[1])
	}
	cur.emitLoop("vector", vectorBytes, func() { accumulate(0, YMM(), YMM(), direct[0], crossed[0]) })
	for _, sums := range [][3]reg.VecVirtual{direct, crossed} {
		upper := XMM()
		VADDPD(sums[1], sums[0], sums[0])
		VEXTRACTF128(U8(1), sums[0], upper)
		VADDPD(upper, sums[0].AsX(), sums[0].AsX())
	}
	re, im := direct[0].AsX(), crossed[0].AsX()
	cur.emitLoop("scalar", complexBytes, func() { accumulate(0, XMM(), XMM(), re, im) })
	VHADDPD(re, re, re)
	VHSUBPD(im, im, im)
	isa.EndFunction(re, im)
}

func emitComplexAddScaled() {
	cur := beginLoops("complexAddScaledAVX2", "func(y []complex128, re, im float64, x []complex128)", 4)
	x, y, re := cur.loadSlice("x"), cur.loadSlice("y"), broadcast64("re")
	signedIm := isa.AVX2.NewZeroVector()
	VADDSUBPD(broadcast64("im"), signedIm, signedIm)
	update := func(offset int, v, sum, re, signedIm reg.Register) {
		VMOVUPD(x.Offset(offset), v)
		VMOVUPD(y.Offset(offset), sum)
		VFMADD231PD(v, re, sum)
		VPERMILPD(swapParts, v, v)
		VFMADD231PD(v, signedIm, sum)
		VMOVUPD(sum, y.Offset(offset))
	}
	cur.emitLoop("vector", vectorBytes, func() { update(0, YMM(), YMM(), re, signedIm) })
	cur.emitLoop("scalar", complexBytes, func() { update(0, XMM(), XMM(), re.AsX(), signedIm.AsX()) })
	isa.EndFunction()
}
