package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// emitMove generates the function that advances a transfer to its limit.
func (t target) emitMove() {
	end := t.beginFunction("move", "func(t *transfer)")
	t.emitTransferLoop(pointer{Load(Param("t"), reg.RSI), "transfer"}, "")
	SFENCE()
	end()
}

// emitTransferLoop emits the copy loop of the transfer p. It clobbers AX, CX, DX, R15 and
// two temporary vector registers.
func (t target) emitTransferLoop(p pointer, labelSuffix string) {
	done, byteOffset, base, buffer := reg.RAX, reg.RCX, reg.RDX, reg.R15
	transferUnit, cacheLine := lookupConstant("transferUnit"), lookupConstant("cacheLineSize")
	addToOffset := func(increment string) {
		MOVQ(p.fieldAddress("offset"), byteOffset)
		ADDQ(p.fieldAddress(increment), byteOffset)
		ANDQ(p.fieldAddress("blockMask"), byteOffset)
	}
	prefetch := func(instruction func(Op), increment string) {
		addToOffset(increment)
		for i := 0; i < transferUnit; i += cacheLine {
			instruction(Mem{Base: base, Disp: i}.Idx(byteOffset, 1))
		}
	}
	fetch := func() {
		prefetch(PREFETCHT1, "incrementL2")
		prefetch(PREFETCHT0, "incrementL1")
		MOVQ(p.fieldAddress("offset"), byteOffset)
	}
	copyUnit := func(store string, from, to Mem) {
		for i := 0; i < transferUnit; i += 2 * t.VectorBytes {
			for k := range 2 {
				t.emitPacked("VMOVU", from.Offset(i+k*t.VectorBytes), t.temp(k))
			}
			for k := range 2 {
				t.emitPacked(store, t.temp(k), to.Offset(i+k*t.VectorBytes))
			}
		}
	}
	skipIfNil := func(r reg.Register, label string) {
		TESTQ(r, r)
		JZ(LabelRef(label + labelSuffix))
	}
	inState, inBuffer := Mem{Base: base}.Idx(byteOffset, 1), Mem{Base: buffer}.Idx(done, 1)
	MOVQ(p.fieldAddress("done"), done)
	MOVQ(p.fieldAddress("buffer"), buffer)

	Label("unit" + labelSuffix)
	CMPQ(done, p.fieldAddress("limit"))
	JAE(LabelRef("moved" + labelSuffix))
	CMPQ(done, p.fieldAddress("size"))
	JAE(LabelRef("moved" + labelSuffix))
	MOVQ(p.fieldAddress("out"), base)
	skipIfNil(base, "refill")
	CMPB(p.fieldAddress("stream"), U8(0))
	JE(LabelRef("cached" + labelSuffix))
	MOVQ(p.fieldAddress("offset"), byteOffset)
	copyUnit("VMOVNT", inBuffer, inState)
	JMP(LabelRef("refill" + labelSuffix))

	Label("cached" + labelSuffix)
	fetch()
	copyUnit("VMOVU", inBuffer, inState)

	Label("refill" + labelSuffix)
	MOVQ(p.fieldAddress("in"), base)
	skipIfNil(base, "advance")
	CMPQ(done, p.fieldAddress("validSize"))
	JAE(LabelRef("zero" + labelSuffix))
	fetch()
	skipIfNil(buffer, "advance")
	copyUnit("VMOVU", inState, inBuffer)

	Label("advance" + labelSuffix)
	ADDQ(U32(transferUnit), done)
	addToOffset("incrementUnit")
	MOVQ(byteOffset, p.fieldAddress("offset"))
	JMP(LabelRef("unit" + labelSuffix))

	Label("zero" + labelSuffix)
	skipIfNil(buffer, "advance")
	t.emitPacked("VXOR", t.temp(0), t.temp(0), t.temp(0))
	for i := 0; i < transferUnit; i += t.VectorBytes {
		t.emitPacked("VMOVU", t.temp(0), inBuffer.Offset(i))
	}
	JMP(LabelRef("advance" + labelSuffix))

	Label("moved" + labelSuffix)
	MOVQ(done, p.fieldAddress("done"))
}
