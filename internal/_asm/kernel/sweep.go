package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/qneuron/qneuron/internal/_asm/isa"
)

// The general registers of a sweep. AX and CX are temporaries.
var (
	sweep     = pointer{reg.RDI, "sweep"}
	step      = pointer{reg.RSI, "step"}
	index     = reg.RBX // index of the group's first amplitude in the state
	constants = reg.R13
	offset    = reg.R14 // byte offset of the group in the block
	cursor    = reg.R15 // points to the cursor of the next step with a table
	carry     = reg.RDX // trailing zeros of offset
	halves    = [2]reg.Register{reg.R8, reg.R9}
	strides   = [4]reg.Register{nil, reg.R10, reg.R11, reg.R12}
)

func (t target) slotCount() int           { return 1 << t.groupBits }
func (t target) re(slot int) reg.Register { return t.vec(2 * slot) }
func (t target) im(slot int) reg.Register { return t.vec(2*slot + 1) }

// slotRegister returns the real (0) or imaginary (1) register of a slot.
func (t target) slotRegister(slot, component int) reg.Register { return t.vec(2*slot + component) }

// temp returns temporary vector register i. At least 8 registers hold no amplitudes.
func (t target) temp(i int) reg.Register { return t.vec(2*t.slotCount() + i) }

// slotAddress returns the address in the block of a slot's real (0) or imaginary (1)
// component.
func (t target) slotAddress(slot, component int) Mem {
	m := Mem{Base: halves[slot/4], Disp: component * t.VectorBytes}
	if slot%4 != 0 {
		m.Index, m.Scale = strides[slot%4], 1
	}
	return m
}

// emitSweep generates the step interpreter. It loads each group of a block into registers,
// applies a list of steps and stores the group.
func (t target) emitSweep() {
	end := t.beginFunction("sweep", "func(s *sweep, steps *step, constants, block *byte, first uint64, cursors *uint64, t *transfer)")
	Load(Param("s"), sweep.Register)
	Load(Param("constants"), constants)
	Load(Param("first"), index)
	for i := 1; i < 4; i++ {
		MOVQ(sweep.fieldAddress("offsets").Offset(8*i), strides[i])
	}
	XORQ(offset, offset)
	t.emitSingleMatrixLoop()

	Label("interpret")
	handlers := t.listHandlers()
	if t.isNEON() {
		emitHandlerTable(handlers)
	}

	isa.BeginLoop("group")
	t.emitLoadGroup()
	concurrent := pointer{Load(Param("t"), step.Register), "transfer"}
	MOVQ(concurrent.fieldAddress("limit"), reg.RAX)
	t.emitConcurrentTransfer(concurrent, reg.RAX, "")
	Load(Param("cursors"), cursor)
	emitComputeCarry()
	Load(Param("steps"), step.Register)
	SUBQ(U32(sizeOf("step")), step.Register)

	Label("next")
	t.emitJumpToNextStep(stepsAfterRotation)
	if !t.isNEON() {
		Label("search")
		emitDispatch(handlers)
	} else {
		for _, h := range handlers {
			h.emit()
		}
	}

	Label("store")
	t.emitStoreGroup()
	ANDQ(sweep.fieldAddress("indexMask"), index)
	emitNextSubset(index, sweep.fieldAddress("indexMask"))
	ORQ(isa.ParamAddress("first"), index)
	emitNextSubset(offset, sweep.fieldAddress("offsetMask"))
	JNZ(LabelRef("group"))
	Label("done")
	end()
}

// emitSingleMatrixLoop runs a sweep whose only step is a 4×4 matrix on two slot bits, on x86
// a normalized one, and jumps to the label "interpret" for any other. That is the usual sweep of
// a quantum volume circuit, and a third of its instructions would otherwise be the interpreter's.
// The step's controls need no check, because a sweep visits only the groups that match its shared ones.
func (t target) emitSingleMatrixLoop() {
	const targets = 0b11
	Load(Param("steps"), step.Register)
	matrixCode := lookupConstant("stepNormalized")
	if t.isNEON() {
		matrixCode = lookupConstant("stepMatrix")
		CMPB(step.fieldAddress("enabled"), U8(0xff))
		JNE(LabelRef("interpret"))
	}
	for i, code := range []int{matrixCode + targets, lookupConstant("stepEnd")} {
		CMPL(step.fieldAddress("code").Offset(i*sizeOf("step")), U8(code))
		JNE(LabelRef("interpret"))
	}
	ADDQ(step.fieldAddress("data"), constants)
	concurrent := pointer{Load(Param("t"), step.Register), "transfer"}
	// The loop is bound by loads, so the limit stays in a register that it does not otherwise need.
	limit := index
	MOVQ(concurrent.fieldAddress("limit"), limit)

	isa.BeginLoop("matrixGroup")
	t.emitLoadGroup()
	t.emitConcurrentTransfer(concurrent, limit, "Matrix")
	t.emitGaussProduct(t.partitionSlots(targets), Mem{Base: constants}, !t.isNEON())
	t.emitStoreGroup()
	emitNextSubset(offset, sweep.fieldAddress("offsetMask"))
	JNZ(LabelRef("matrixGroup"))
	JMP(LabelRef("done"))
}

func (t target) emitLoadGroup() {
	Load(Param("block"), halves[0])
	ADDQ(offset, halves[0])
	if t.slotCount() > 4 {
		MOVQ(sweep.fieldAddress("offsets").Offset(8*4), halves[1])
		ADDQ(halves[0], halves[1])
	}
	for r := range 2 * t.slotCount() {
		t.emitPacked("VMOVU", t.slotAddress(r/2, r%2), t.vec(r))
	}
}

func (t target) emitStoreGroup() {
	for r := range 2 * t.slotCount() {
		t.emitPacked("VMOVU", t.vec(r), t.slotAddress(r/2, r%2))
	}
}

// emitConcurrentTransfer advances the transfer p by one group's portion. limit holds p's limit, and
// labelSuffix makes the labels unique in the function.
func (t target) emitConcurrentTransfer(p pointer, limit reg.Register, labelSuffix string) {
	ADDQ(p.fieldAddress("bytesPerGroup"), limit)
	MOVQ(limit, p.fieldAddress("limit"))
	CMPQ(p.fieldAddress("done"), limit)
	JAE(LabelRef("compute" + labelSuffix))
	t.emitTransferLoop(p, labelSuffix)
	Label("compute" + labelSuffix)
}

// emitComputeCarry sets the register carry for the group at offset.
func emitComputeCarry() {
	LEAQ(Mem{Base: offset, Disp: 1 << lookupConstant("MaxBlockLog")}, carry)
	TZCNTQ(carry, carry)
}

// emitAdvanceCursor moves the step's cursor to the current group, and loads it into to.
func emitAdvanceCursor(to reg.Register) {
	MOVQ(step.fieldAddress("carries").Offset(-8*lookupConstant("minVectorLog")).Idx(carry, 8), to)
	ADDQ(Mem{Base: cursor}, to)
	MOVQ(to, Mem{Base: cursor})
	ADDQ(U8(8), cursor)
}

// loadStepData points CX at the step's constants, and returns that address.
func loadStepData() Mem {
	MOVQ(step.fieldAddress("data"), reg.RCX)
	ADDQ(constants, reg.RCX)
	return Mem{Base: reg.RCX}
}

// emitTableLookup points CX at the table entry of slot 0. For each slot that has all the
// bits of control, it calls use with a function that loads a component of the slot's
// entry.
func (t target) emitTableLookup(control int, vectors bool, use func(slot int, load func(component int, to reg.Register))) {
	emitAdvanceCursor(reg.RCX)
	ADDQ(constants, reg.RCX)
	entry := Mem{Base: reg.RCX}.Idx(reg.RAX, 1)
	for slot := range t.slotCount() {
		if slot&control != control {
			continue
		}
		MOVQ(step.fieldAddress("entries").Offset(8*slot), reg.RAX)
		use(slot, func(component int, to reg.Register) {
			if vectors {
				t.emitPacked("VMOVU", entry.Offset(component*t.VectorBytes), to)
			} else {
				t.emitBroadcast(entry.Offset(component*t.realSize), to)
			}
		})
	}
}

func (t target) emitDiagonal(control int, vectors bool) {
	re, im, cross := t.temp(0), t.temp(1), t.temp(2)
	t.emitTableLookup(control, vectors, func(slot int, load func(int, reg.Register)) {
		load(0, re)
		load(1, im)
		t.emitComplexProduct(slot, re, im, cross)
		if t.isNEON() {
			t.emitPacked("VMOVA", cross, t.im(slot))
		}
	})
}

// emitComplexProduct multiplies a slot by re + i·im. NEON's multiply-add overwrites only its
// addend, so there the imaginary part of the result is in cross instead of the slot.
func (t target) emitComplexProduct(slot int, re, im, cross reg.Register) {
	t.emitPacked("VMUL", im, t.re(slot), cross)
	t.emitPacked("VMUL", re, t.re(slot), t.re(slot))
	t.emitPacked("VFNMADD231", im, t.im(slot), t.re(slot))
	if t.isNEON() {
		t.emitPacked("VFMADD231", re, t.im(slot), cross)
	} else {
		t.emitPacked("VFMADD213", cross, re, t.im(slot))
	}
}

func (t target) emitShear(bit int, vectors bool) {
	k, w, re, im := t.temp(0), t.temp(1), t.temp(2), t.temp(3)
	t.emitBroadcast(step.fieldAddress("factor"), k)
	t.emitTableLookup(bit, vectors, func(b int, load func(int, reg.Register)) {
		a := b ^ bit
		load(0, w)
		load(1, re)
		if t.isNEON() {
			t.emitComplexProduct(b, w, re, im)
			t.emitPacked("VADD", t.re(a), t.re(b), t.re(b))
			t.emitPacked("VADD", t.im(a), im, t.im(b))
		} else {
			t.emitPacked("VMOVA", re, im)
			t.emitPacked("VFNMADD213", t.re(a), t.im(b), re)
			t.emitPacked("VFMADD213", t.im(a), t.re(b), im)
			t.emitPacked("VFMADD213", re, w, t.re(b))
			t.emitPacked("VFMADD213", im, w, t.im(b))
		}
		t.emitPacked("VFNMADD231", k, t.re(b), t.re(a))
		t.emitPacked("VFNMADD231", k, t.im(b), t.im(a))
	})
}

func (t target) emitRotation(bit int) {
	tangent, old := t.temp(0), t.temp(1)
	t.emitBroadcast(step.fieldAddress("factor"), tangent)
	for slot := range t.slotCount() {
		if slot&bit != 0 {
			continue
		}
		for component := range 2 {
			a, b := t.slotRegister(slot, component), t.slotRegister(slot|bit, component)
			t.emitPacked("VMOVA", a, old)
			t.emitPacked("VFNMADD231", tangent, b, a)
			t.emitPacked("VFMADD231", tangent, old, b)
		}
	}
}

// emitLaneRotation emits a rotation of a lane qubit. A nonzero distance is the number of 32-bit
// words between partner lanes, and selects a shuffle within 128 bits, which is faster.
func (t target) emitLaneRotation(distance int) {
	data := loadStepData()
	permutation, tangents, partner := t.temp(0), t.temp(1), t.temp(2)
	if distance == 0 {
		t.emitPacked("VMOVU", data, permutation)
	}
	t.emitPacked("VMOVU", data.Offset(t.VectorBytes), tangents)
	for r := range 2 * t.slotCount() {
		if distance == 0 {
			emitOpcode("VPERMPS", t.vec(r), permutation, partner)
		} else {
			emitOpcode("VPERMILPS", U8(0b11_10_01_00^0b01_01_01_01*distance), t.vec(r), partner)
		}
		t.emitPacked("VFMADD231", tangents, partner, t.vec(r))
	}
}

// emitSigns emits a step that shifts each slot's bits of the sign table to the sign bits
// of their lanes.
func (t target) emitSigns() {
	data := loadStepData()
	shifts, flips := t.temp(0), t.temp(1)
	t.emitPacked("VMOVU", data, shifts)
	emitAdvanceCursor(reg.RAX)
	for slot := range t.slotCount() {
		MOVQ(Mem{Base: cursor, Disp: -8}, reg.RAX)
		ADDQ(step.fieldAddress("entries").Offset(8*slot), reg.RAX)
		if t.VectorBytes/t.realSize >= 8 {
			SHRQ(U8(3), reg.RAX)
			emitOpcode("VPBROADCASTD", data.Offset(t.VectorBytes).Idx(reg.RAX, 1), flips)
		} else {
			// Fewer than eight lanes may start in the middle of a byte.
			MOVQ(reg.RAX, carry)
			SHRQ(U8(5), carry)
			SHRXL(reg.EAX, data.Offset(t.VectorBytes).Idx(carry, 4), reg.EAX)
			var word reg.Register = reg.EAX
			if !t.isNEON() {
				word = lookupVector(2*t.slotCount()+1, 16)
				emitOpcode("VMOVD", reg.EAX, word)
			}
			emitOpcode("VPBROADCASTD", word, flips)
		}
		if t.isNEON() {
			isa.EmitARM64("VUSHL %s.S4, %s.S4, %s.S4", shifts, flips, flips)
		} else {
			emitOpcode("VPSRLVD", shifts, flips, flips)
		}
		emitOpcode("VPSLLD", U8(31), flips, flips)
		t.emitPacked("VXOR", flips, t.re(slot), t.re(slot))
		t.emitPacked("VXOR", flips, t.im(slot), t.im(slot))
	}
	emitComputeCarry()
}
