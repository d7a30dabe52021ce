// Command density generates the 16-row matrix kernels of package sim/internal/density,
// which holds their reference implementation.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/qneuron/qneuron/internal/_asm/isa"
)

const columnBytes = 16 * 8

func main() {
	for _, target := range isa.ListTargets() {
		emitMix(target)
	}
	isa.Generate()
}

func emitMix(target isa.Target) {
	vectorBytes, accumulatorCount := target.VectorBytes, target.AccumulatorCount
	isa.BeginFunction("mix"+target.Name, "func(out, state []float64, matrix *[256]float64, offsets []int, taken, base uint64)")
	out, remaining := Load(Param("out").Base(), GP64()), Load(Param("out").Len(), GP64())
	base := Load(Param("base"), GP64())
	vectorCount := columnBytes / vectorBytes
	groups := make([]reg.Register, accumulatorCount/vectorCount)

	Label("groups")
	Comment("Find each group's first number, counting base up in the bits that are not taken.")
	state, taken, free := Load(Param("state").Base(), GP64()), Load(Param("taken"), GP64()), GP64()
	MOVQ(taken, free)
	NOTQ(free)
	for g := range groups {
		groups[g] = GP64()
		LEAQ(Mem{Base: state, Index: base, Scale: 8}, groups[g])
		ORQ(taken, base)
		INCQ(base)
		ANDQ(free, base)
	}
	sum := make([]reg.VecVirtual, accumulatorCount)
	for i := range sum {
		sum[i] = target.NewZeroVector()
	}
	column := Load(Param("matrix"), GP64())
	offsets, columns := Load(Param("offsets").Base(), GP64()), Load(Param("offsets").Len(), GP64())

	Label("column")
	offset, factors := GP64(), make([]reg.VecVirtual, len(groups))
	MOVQ(Mem{Base: offsets}, offset)
	for g, in := range groups {
		factors[g] = target.BroadcastDouble(Mem{Base: in, Index: offset, Scale: 8})
	}
	for v := range vectorCount {
		entries := target.NewVector()
		VMOVUPD(Mem{Base: column, Disp: v * vectorBytes}, entries)
		for g, factor := range factors {
			VFMADD231PD(entries, factor, sum[g*vectorCount+v])
		}
	}
	ADDQ(U32(columnBytes), column)
	ADDQ(U8(8), offsets)
	DECQ(columns)
	JNZ(LabelRef("column"))

	for i := range sum {
		VMOVUPD(sum[i], Mem{Base: out, Disp: i * vectorBytes})
	}
	ADDQ(U32(accumulatorCount*vectorBytes), out)
	SUBQ(U8(accumulatorCount*vectorBytes/8), remaining)
	JG(LabelRef("groups"))
	isa.EndFunction()
}
