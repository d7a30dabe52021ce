// Command num generates the vector loops of package internal/num, whose vector.go
// holds their reference implementations.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/qneuron/qneuron/internal/_asm/isa"
)

func main() {
	emitDot()
	emitAddScaled()
	emitComplexDot()
	emitComplexAddScaled()
	emitRotate()
	emitHinge()
	emitMaskedSum()
	isa.Generate()
}

const vectorBytes = 32

// A cursor iterates over slices of equal length with one shared byte offset.
type cursor struct{ offset, end reg.GPVirtual }

// beginLoops starts a function and returns a cursor over its parameter x, whose elements
// have 1<<entryShift bytes.
func beginLoops(name, signature string, entryShift uint8) cursor {
	isa.BeginFunction(name, signature)
	cur := cursor{GP64(), GP64()}
	Load(Param("x").Len(), cur.end)
	SHLQ(U8(entryShift), cur.end)
	XORQ(cur.offset, cur.offset)
	return cur
}

// loadSlice returns the address of the current element of the slice parameter name.
func (cur cursor) loadSlice(name string) Mem {
	return Mem{Base: Load(Param(name).Base(), GP64()), Index: cur.offset, Scale: 1}
}

// emitLoop emits a loop that runs body and advances by bytes, while that many remain.
func (cur cursor) emitLoop(label string, bytes int, body func()) {
	last := GP64()
	LEAQ(Mem{Base: cur.end, Disp: -bytes}, last)
	JMP(LabelRef(label + "Test"))
	Label(label)
	body()
	ADDQ(U32(bytes), cur.offset)
	Label(label + "Test")
	CMPQ(cur.offset, last)
	JLE(LabelRef(label))
}

func broadcast64(name string) reg.VecVirtual {
	v := YMM()
	VBROADCASTSD(isa.ParamAddress(name), v)
	return v
}

func broadcast32(name string) reg.VecVirtual {
	v := YMM()
	VBROADCASTSS(isa.ParamAddress(name), v)
	return v
}

func emitDot() {
	cur := beginLoops("dotAVX2", "func(x, y []float64) float64", 3)
	x, y := cur.loadSlice("x"), cur.loadSlice("y")
	var sums [4]reg.VecVirtual
	for i := range sums {
		sums[i] = isa.AVX2.NewZeroVector()
	}
	accumulate := func(sums ...reg.VecVirtual) {
		for i, sum := range sums {
			v := YMM()
			VMOVUPD(x.Offset(i*vectorBytes), v)
			VFMADD231PD(y.Offset(i*vectorBytes), v, sum)
		}
	}
	cur.emitLoop("wide", len(sums)*vectorBytes, func() { accumulate(sums[:]...) })
	VADDPD(sums[1], sums[0], sums[0])
	VADDPD(sums[3], sums[2], sums[2])
	cur.emitLoop("vector", vectorBytes, func() { accumulate(sums[0]) })
	VADDPD(sums[2], sums[0], sums[0])
	total, v := sums[0].AsX(), XMM()
	VEXTRACTF128(U8(1), sums[0], v)
	VADDPD(v, total, total)
	VHADDPD(total, total, total)
	cur.emitLoop("scalar", 8, func() {
		VMOVSD(x, v)
		VFMADD231SD(y, v, total)
	})
	isa.EndFunction(total)
}

func emitAddScaled() {
	cur := beginLoops("addScaledAVX2", "func(y []float64, a float64, x []float64)", 3)
	x, y, a := cur.loadSlice("x"), cur.loadSlice("y"), broadcast64("a")
	update := func(vectors int) {
		for i := range vectors {
			v := YMM()
			VMOVUPD(y.Offset(i*vectorBytes), v)
			VFMADD231PD(x.Offset(i*vectorBytes), a, v)
			VMOVUPD(v, y.Offset(i*vectorBytes))
		}
	}
	cur.emitLoop("wide", 4*vectorBytes, func() { update(4) })
	cur.emitLoop("vector", vectorBytes, func() { update(1) })
	cur.emitLoop("scalar", 8, func() {
		v := XMM()
		VMOVSD(y, v)
		VFMADD231SD(x, a.AsX(), v)
		VMOVSD(v, y)
	})
	isa.EndFunction()
}

func emitRotate() {
	cur := beginLoops("rotateAVX2", "func(x, y []float64, c, s float64)", 3)
	x, y, c, s := cur.loadSlice("x"), cur.loadSlice("y"), broadcast64("c"), broadcast64("s")
	u, v, su, sv := YMM(), YMM(), YMM(), YMM()
	rotatePair := func() {
		VMULPD(u, s, su)
		VMULPD(v, s, sv)
		VFMADD213PD(sv, c, u)
		VFMSUB213PD(su, c, v)
	}
	cur.emitLoop("vector", vectorBytes, func() {
		VMOVUPD(x, u)
		VMOVUPD(y, v)
		rotatePair()
		VMOVUPD(u, x)
		VMOVUPD(v, y)
	})
	cur.emitLoop("scalar", 8, func() {
		VMOVSD(x, u.AsX())
		VMOVSD(y, v.AsX())
		rotatePair()
		VMOVSD(u.AsX(), x)
		VMOVSD(v.AsX(), y)
	})
	isa.EndFunction()
}

// emitHinge uses no FMA and adds in the order of the reference implementation, so that
// their results are bit-identical.
func emitHinge() {
	cur := beginLoops("hingeAVX2", "func(dst, src, x, y, slope, offset []float32, a, b float32) float32", 2)
	dst, src, x, y := cur.loadSlice("dst"), cur.loadSlice("src"), cur.loadSlice("x"), cur.loadSlice("y")
	slope, offset, a, b := cur.loadSlice("slope"), cur.loadSlice("offset"), broadcast32("a"), broadcast32("b")
	sum, zero, magnitude, t, v := isa.AVX2.NewZeroVector(), isa.AVX2.NewZeroVector(), YMM(), YMM(), YMM()
	VPCMPEQD(zero, zero, magnitude)
	VPSRLD(U8(1), magnitude, magnitude)
	cur.emitLoop("vector", vectorBytes, func() {
		VMULPS(x, a, t)
		VMULPS(y, b, v)
		VADDPS(v, t, t)
		VADDPS(src, t, t)
		VMOVUPS(t, dst)
		const nearestEven = 8
		VROUNDPS(U8(nearestEven), t, v)
		VSUBPS(v, t, t)
		VANDPS(magnitude, t, t)
		VMULPS(slope, t, t)
		VSUBPS(offset, t, t)
		VMAXPS(zero, t, t)
		VADDPS(t, sum, sum)
	})
	total, half := sum.AsX(), XMM()
	VEXTRACTF128(U8(1), sum, half)
	VADDPS(half, total, total)
	VMOVHLPS(total, total, half)
	VADDPS(half, total, total)
	VMOVSHDUP(total, half)
	VADDSS(half, total, total)
	isa.EndFunction(total)
}

// emitMaskedSum accumulates the population count of each bit plane in its own lane, and
// shifts the lanes by their weights at the end.
func emitMaskedSum() {
	const digits, wideBytes = 16, 64
	shifts := GLOBL("shifts", RODATA|NOPTR)
	for k := range digits {
		DATA(8*k, U64(k))
	}
	cur := beginLoops("maskedSumVPOPCNTDQ", "func(blocks *uint64, x []uint64) int64", 3)
	masks, block := cur.loadSlice("x"), Mem{Base: Load(Param("blocks"), GP64())}
	counts := []reg.VecVirtual{isa.AVX2.NewZeroVector(), isa.AVX2.NewZeroVector()}
	cur.emitLoop("block", 8, func() {
		mask, v := ZMM(), ZMM()
		VPBROADCASTQ(masks, mask)
		for i, count := range counts {
			VPANDQ(block.Offset(i*wideBytes), mask, v)
			VPOPCNTQ(v, v)
			VPADDQ(v, count.AsZ(), count.AsZ())
		}
		ADDQ(U32(8*digits), block.Base)
	})
	for i, count := range counts {
		VPSLLVQ(shifts.Offset(i*wideBytes), count.AsZ(), count.AsZ())
	}
	total, half, sum := counts[0], counts[1], GP64()
	VPADDQ(half.AsZ(), total.AsZ(), total.AsZ())
	VEXTRACTI64X4(U8(1), total.AsZ(), half)
	VPADDQ(half, total, total)
	VEXTRACTI128(U8(1), total, half.AsX())
	VPADDQ(half.AsX(), total.AsX(), total.AsX())
	VPSRLDQ(U8(8), total.AsX(), half.AsX())
	VPADDQ(half.AsX(), total.AsX(), total.AsX())
	VMOVQ(total.AsX(), sum)
	isa.EndFunction(sum)
}
