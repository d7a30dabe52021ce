// Command fit generates the kernels of package synth/internal/fit, whose kernel.go
// holds their reference implementations.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/qneuron/qneuron/internal/_asm/isa"
)

const (
	lanes    = 8
	rowBytes = 8 * lanes
)

func main() {
	for _, target := range isa.ListTargets() {
		emitRotate(target)
		emitProducts(target)
	}
	isa.Generate()
}

func emitRotate(target isa.Target) {
	isa.BeginFunction("rotate"+target.Name, "func(rows [][8]float64, x, z, top uint64, cos float64, sin *[2]float64)")
	rows, n := Load(Param("rows").Base(), GP64()), Load(Param("rows").Len(), GP64())
	x, z, top := Load(Param("x"), GP64()), Load(Param("z"), GP64()), Load(Param("top"), GP64())
	sines, cos := Load(Param("sin"), GP64()), target.BroadcastDouble(isa.ParamAddress("cos"))
	for _, index := range []reg.Register{n, x, z, top} {
		SHLQ(U8(6), index) // from rows to bytes
	}
	i, j, parity, notTop := GP64(), GP64(), GP64(), GP64()
	MOVQ(top, notTop)
	NOTQ(notTop)
	XORQ(i, i)

	Label("pair")
	MOVQ(i, j)
	XORQ(x, j)
	MOVQ(i, parity)
	ANDQ(z, parity)
	POPCNTQ(parity, parity)
	ANDQ(U8(1), parity)
	sin := target.BroadcastDouble(Mem{Base: sines, Index: parity, Scale: 8})
	var old [2][]reg.VecVirtual
	addresses := [2]Mem{{Base: rows, Index: i, Scale: 1}, {Base: rows, Index: j, Scale: 1}}
	for side, address := range addresses {
		for offset := 0; offset < rowBytes; offset += target.VectorBytes {
			v := target.NewVector()
			VMOVUPD(address.Offset(offset), v)
			old[side] = append(old[side], v)
		}
	}
	for side, addProduct := range []func(...Op){VFNMADD231PD, VFMADD231PD} {
		results := make([]reg.VecVirtual, len(old[side]))
		for k := range results {
			results[k] = target.NewVector()
			VMULPD(cos, old[side][k], results[k])
			addProduct(sin, old[1-side][k], results[k])
		}
		for k, result := range results {
			VMOVUPD(result, addresses[side].Offset(k*target.VectorBytes))
		}
	}
	Comment("Step to the next row whose top bit is clear.")
	LEAQ(Mem{Base: i, Index: top, Scale: 1, Disp: rowBytes}, i)
	ANDQ(notTop, i)
	CMPQ(i, n)
	JB(LabelRef("pair"))
	isa.EndFunction()
}

func emitProducts(target isa.Target) {
	isa.BeginFunction("products"+target.Name, "func(dst *[8][8]float64, a, b [][8]float64)")
	dst := Load(Param("dst"), GP64())
	a, b := Load(Param("a").Base(), GP64()), Load(Param("b").Base(), GP64())
	end := Load(Param("a").Len(), GP64())
	SHLQ(U8(6), end)

	perRow := rowBytes / target.VectorBytes
	rowsPerPass := target.AccumulatorCount / perRow
	for first := 0; first < lanes; first += rowsPerPass {
		sums := make([]reg.VecVirtual, target.AccumulatorCount)
		for k := range sums {
			sums[k] = target.NewZeroVector()
		}
		loop, test := "rows"+string(rune('0'+first)), "test"+string(rune('0'+first))
		offset := GP64()
		XORQ(offset, offset)
		JMP(LabelRef(test))

		Label(loop)
		right := make([]reg.VecVirtual, perRow)
		for k := range right {
			right[k] = target.NewVector()
			VMOVUPD(Mem{Base: b, Index: offset, Scale: 1, Disp: k * target.VectorBytes}, right[k])
		}
		for i := range rowsPerPass {
			left := target.BroadcastDouble(Mem{Base: a, Index: offset, Scale: 1, Disp: 8 * (first + i)})
			for k := range right {
				VFMADD231PD(left, right[k], sums[i*perRow+k])
			}
		}
		ADDQ(U8(rowBytes), offset)
		Label(test)
		CMPQ(offset, end)
		JB(LabelRef(loop))

		for k, sum := range sums {
			VMOVUPD(sum, Mem{Base: dst, Disp: first*rowBytes + k*target.VectorBytes})
		}
	}
	isa.EndFunction()
}
