package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// partitionSlots returns the sets of slots that differ only in the target bits.
func (t target) partitionSlots(targets int) (sets [][]int) {
	for first := range t.slotCount() {
		if first&targets != 0 {
			continue
		}
		var slots []int
		for s := range t.slotCount() {
			if s&^targets == first {
				slots = append(slots, s)
			}
		}
		sets = append(sets, slots)
	}
	return sets
}

// emitControlCheck emits a jump to the next step, taken if the controls outside the group
// do not match, followed by [loadStepData].
func emitControlCheck() Mem {
	MOVQ(step.fieldAddress("mask"), reg.RAX)
	ANDQ(index, reg.RAX)
	CMPQ(reg.RAX, step.fieldAddress("value"))
	JNE(LabelRef("next"))
	return loadStepData()
}

// emitForEnabledSlots emits body once per element of sets, guarded by the step's enabled
// mask.
func emitForEnabledSlots(name string, sets [][]int, body func(slots []int)) {
	for _, slots := range sets {
		skip := fmt.Sprintf("%s_skip%d", name, slots[0])
		TESTB(U8(1<<slots[0]), step.fieldAddress("enabled"))
		JZ(LabelRef(skip))
		body(slots)
		Label(skip)
	}
}

// emitX emits an X gate on the slot bit, or on a lane qubit if bit is 0.
func (t target) emitX(bit int) {
	lanes, old := t.temp(0), t.temp(1)
	t.emitPacked("VMOVU", emitControlCheck(), lanes)
	emitForEnabledSlots(fmt.Sprint("flip", bit), t.partitionSlots(bit), func(slots []int) {
		for component := range 2 {
			a := t.slotRegister(slots[0], component)
			if bit == 0 {
				emitOpcode("VPERMPS", a, lanes, a)
				continue
			}
			b := t.slotRegister(slots[1], component)
			t.emitPacked("VMOVA", a, old)
			t.emitBlend(lanes, b, a)
			t.emitBlend(lanes, old, b)
		}
	})
}

// emitBlend emits a copy of the lanes of from in which mask is all ones.
func (t target) emitBlend(mask, from, to reg.Register) {
	if t.VectorBytes < 64 {
		emitOpcode("VBLENDVPS", mask, from, to, to)
		return
	}
	const thirdPicksSecondOrFirst = 0xd8
	emitOpcode("VPTERNLOGD", U8(thirdPicksSecondOrFirst), mask, from, to)
}

// emitTransposition exchanges the slot bit with the lane qubit whose partner lanes are distance
// 32-bit words apart. It is specific to AVX2.
func (t target) emitTransposition(bit, distance int) {
	const oddWords, upperHalf = U8(0xaa), U8(0xf0)
	moved := t.temp(0)
	getLowerHalf := func(r reg.Register) reg.Register { return lookupVector(int(r.(reg.Physical).PhysicalIndex()), 16) }
	for _, slots := range t.partitionSlots(bit) {
		for component := range 2 {
			a, b := t.slotRegister(slots[0], component), t.slotRegister(slots[1], component)
			switch distance {
			case 1:
				VMOVSHDUP(a, moved)
				VMOVSLDUP(b, t.temp(1))
				VBLENDPS(oddWords, t.temp(1), a, a)
				VBLENDPS(oddWords, b, moved, b)
			case 2:
				VMOVAPD(a, moved)
				VUNPCKLPD(b, a, a)
				VUNPCKHPD(b, moved, b)
			default:
				VEXTRACTF128(U8(1), a, getLowerHalf(moved))
				VINSERTF128(U8(1), getLowerHalf(b), a, a)
				VBLENDPS(upperHalf, b, moved, b)
			}
		}
	}
}

// emitMatrix emits a matrix step on the slot bits in targets and on lanes lane qubits.
func (t target) emitMatrix(targets, lanes int) {
	name, sets, data := fmt.Sprintf("matrix%d_%d", targets, lanes), t.partitionSlots(targets), emitControlCheck()
	if len(sets[0]) < 4 {
		emitForEnabledSlots(name, sets, func(slots []int) { t.emitSchoolbookProduct(slots, 1<<lanes, data) })
		return
	}
	if len(sets) > 1 {
		CMPB(step.fieldAddress("enabled"), U8(1<<t.slotCount()-1))
		JNE(LabelRef(name + "_apart"))
		t.emitGaussProduct(sets, data, false)
		t.emitJumpToNextStep(stepsAfterMatrix)
		Label(name + "_apart")
	}
	emitForEnabledSlots(name, sets, func(slots []int) { t.emitGaussProduct([][]int{slots}, data, false) })
}

// emitSchoolbookProduct multiplies each lane permutation of one or two slots by its
// coefficients, with four real products per complex product.
func (t target) emitSchoolbookProduct(slots []int, permutationCount int, data Mem) {
	coefficient := data.Offset((permutationCount - 1) * t.VectorBytes)
	for column, slot := range slots {
		for o := range permutationCount {
			re, im := t.re(slot), t.im(slot)
			if o > 0 {
				re, im = t.temp(4), t.temp(5)
				t.emitPacked("VMOVU", data.Offset((o-1)*t.VectorBytes), im)
				emitOpcode("VPERMPS", t.re(slot), im, re)
				emitOpcode("VPERMPS", t.im(slot), im, im)
			}
			for row := range slots {
				cr, ci, first := t.temp(6), t.temp(7), column == 0 && o == 0
				t.emitPacked("VMOVU", coefficient, cr)
				t.emitPacked("VMOVU", coefficient.Offset(t.VectorBytes), ci)
				t.emitAccumulate(first, cr, re, t.temp(2*row))
				t.emitAccumulate(first, cr, im, t.temp(2*row+1))
				t.emitPacked("VFNMADD231", ci, im, t.temp(2*row))
				t.emitPacked("VFMADD231", ci, re, t.temp(2*row+1))
				coefficient = coefficient.Offset(2 * t.VectorBytes)
			}
		}
	}
	for row, slot := range slots {
		t.emitPacked("VMOVA", t.temp(2*row), t.re(slot))
		t.emitPacked("VMOVA", t.temp(2*row+1), t.im(slot))
	}
}

// emitGaussProduct multiplies each set of four slots by a matrix, with Gauss's three real
// products per complex product: 52 operations instead of 64. A normalized matrix needs only
// additions for three of its entries.
func (t target) emitGaussProduct(sets [][]int, data Mem, isNormalized bool) {
	isImaginaryUnit := func(row, column int) bool { return isNormalized && column == 0 && row < 3 }
	result := func(set, row int) reg.Register { return t.temp(4*set + row) }
	shared := func(set, row int) reg.Register { return t.temp(4*(len(sets)+set) + row) }
	coefficient := func(row, column, k int) Mem { return data.Offset((3*(4*column+row) + k) * t.VectorBytes) }
	// Loads are the bottleneck, so the sets share one load of a coefficient if a register is free.
	loadShared := func(c Mem, free reg.Register) Op {
		switch {
		case isNormalized && free != nil: // its lanes are equal, and a broadcast loads fewer bytes
			t.emitBroadcast(c, free)
		case !t.isNEON() && (len(sets) == 1 || free == nil):
			return c
		default:
			t.emitPacked("VMOVU", c, free)
		}
		return free
	}
	for column := range 4 {
		for set, slots := range sets {
			t.emitPacked("VADD", t.re(slots[column]), t.im(slots[column]), result(set, 0))
		}
		for row := range 4 {
			if isImaginaryUnit(row, column) {
				continue
			}
			c := loadShared(coefficient(row, column, 0), result(0, 1))
			for set := range sets {
				t.emitAccumulate(column == 0 || isImaginaryUnit(row, column-1), c, result(set, 0), shared(set, row))
			}
		}
	}
	complete := func(k int, fma string, from func(slot int) reg.Register, to func(set, row int) reg.Register, free reg.Register) {
		for row := range 4 {
			for set, slots := range sets {
				if isImaginaryUnit(row, 0) {
					t.emitPacked(map[int]string{1: "VSUB", 2: "VADD"}[k], from(slots[0]), shared(set, row), to(set, row))
					continue
				}
				if !t.isNEON() {
					t.emitPacked("VMOVU", coefficient(row, 0, k), to(set, row))
					t.emitPacked(fma+"213", shared(set, row), from(slots[0]), to(set, row))
					continue
				}
				c := to(len(sets)-1, row)
				if set == 0 {
					t.emitPacked("VMOVU", coefficient(row, 0, k), c)
				}
				t.emitPacked("VMUL", c, from(slots[0]), to(set, row))
			}
		}
		if t.isNEON() {
			fma, free = "VFMADD", from(sets[0][0])
		} else if len(sets) == 1 {
			free = nil // a memory operand saves an instruction
		}
		for column := 1; column < 4; column++ {
			for row := range 4 {
				c := loadShared(coefficient(row, column, k), free)
				for set, slots := range sets {
					t.emitPacked(fma+"231", c, from(slots[column]), to(set, row))
				}
			}
		}
	}
	// Once the real parts are computed, the new imaginary parts can overwrite the old ones.
	complete(1, "VFNMADD", t.im, result, nil)
	complete(2, "VFMADD", t.re, func(set, row int) reg.Register { return t.im(sets[set][row]) }, shared(0, 0))
	for set, slots := range sets {
		for row, slot := range slots {
			if t.isNEON() { // a multiply-add cannot start from the shared term without overwriting it
				t.emitPacked("VSUB", result(set, row), shared(set, row), t.re(slot))
				t.emitPacked("VADD", shared(set, row), t.im(slot), t.im(slot))
			} else {
				t.emitPacked("VMOVA", result(set, row), t.re(slot))
			}
		}
	}
}
