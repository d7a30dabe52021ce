package main

import (
	"fmt"
	"math/bits"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/qneuron/qneuron/internal/_asm/isa"
)

// emitLoadNextCode advances to the next step and loads its code into AX.
func emitLoadNextCode() {
	ADDQ(U32(sizeOf("step")), step.Register)
	MOVL(step.fieldAddress("code"), reg.EAX)
}

// The steps that usually follow another, most frequent first.
var (
	stepsAfterRotation = []string{"stepShearScalars", "stepEnd", "stepRotate", "stepNormalized"}
	stepsAfterMatrix   = []string{"stepEnd", "stepNormalized", "stepTranspose"}
)

// emitJumpToNextStep advances to the next step and jumps to its handler. On x86 it tests for
// the steps named in likely before it searches, and each of these branches is predicted separately.
func (t target) emitJumpToNextStep(likely []string) {
	if t.isNEON() {
		emitThreadedJump()
		return
	}
	emitLoadNextCode()
	handlers := t.listHandlers()
	for _, name := range likely {
		for _, h := range handlers {
			if h.name == name {
				CMPL(reg.EAX, U8(h.code))
				JE(LabelRef(h.getLabel()))
			}
		}
	}
	JMP(LabelRef("search"))
}

// A handler emits the body of one step code.
type handler struct {
	code int
	name string
	body func()
}

func (h handler) getLabel() string {
	if h.name == "stepEnd" {
		return "store"
	}
	return fmt.Sprint("step", h.code)
}

func (h handler) emit() {
	Label(fmt.Sprint("step", h.code))
	Commentf("%s+%d", h.name, h.code-lookupConstant(h.name))
	h.body()
}

func (t target) listHandlers() []handler {
	var list []handler
	add := func(name string, variant int, body func()) {
		list = append(list, handler{lookupConstant(name) + variant, name, func() {
			body()
			if slices.Contains([]string{"stepTranspose", "stepNormalized", "stepMatrix"}, name) {
				t.emitJumpToNextStep(stepsAfterMatrix)
			} else {
				t.emitJumpToNextStep(stepsAfterRotation)
			}
		}})
	}
	list = append(list, handler{lookupConstant("stepEnd"), "stepEnd", func() { JMP(LabelRef("store")) }})
	add("stepScalars", 0, func() { t.emitDiagonal(0, false) })
	add("stepVectors", 0, func() { t.emitDiagonal(0, true) })
	for distance := range 3 {
		if distance == 0 || !t.isNEON() && 4*distance >= t.realSize {
			add("stepRotateLanes", distance, func() { t.emitLaneRotation(distance) })
		}
	}
	add("stepSigns", 0, t.emitSigns)
	add("stepFlip", 0, func() { t.emitX(0) })
	for h := range t.groupBits {
		add("stepFlip", 1<<h, func() { t.emitX(1 << h) })
		add("stepRotate", h, func() { t.emitRotation(1 << h) })
		add("stepHalfScalars", h, func() { t.emitDiagonal(1<<h, false) })
		add("stepHalfVectors", h, func() { t.emitDiagonal(1<<h, true) })
		add("stepShearScalars", h, func() { t.emitShear(1<<h, false) })
		add("stepShearVectors", h, func() { t.emitShear(1<<h, true) })
	}
	for distanceLog := t.realSize / 8; distanceLog < 3 && t.Name == isa.AVX2.Name; distanceLog++ {
		for h := range t.groupBits {
			add("stepTranspose", h+2*distanceLog, func() { t.emitTransposition(1<<h, 1<<distanceLog) })
		}
	}
	for targets := range t.slotCount() {
		if bits.OnesCount(uint(targets)) == 2 && !t.isNEON() {
			add("stepNormalized", targets, func() { t.emitGaussProduct(t.partitionSlots(targets), loadStepData(), true) })
		}
		for lanes := 0; lanes+bits.OnesCount(uint(targets)) <= 2 && t.realSize<<lanes <= t.VectorBytes; lanes++ {
			add("stepMatrix", 8*lanes+targets, func() { t.emitMatrix(targets, lanes) })
		}
	}
	slices.SortFunc(list, func(a, b handler) int { return a.code - b.code })
	return list
}

// emitDispatch emits a binary search for the step code in AX, with the handlers at its
// leaves. Go's assembler has no jump tables, and the branches are predictable because
// every group takes the same path.
func emitDispatch(list []handler) {
	if len(list) == 1 {
		list[0].emit()
		return
	}
	// Matrix steps are slow enough to amortize a deeper search, so they go deepest.
	split := len(list) / 2
	for _, first := range []string{"stepFlip", "stepMatrix"} {
		if i := slices.IndexFunc(list, func(h handler) bool { return h.code >= lookupConstant(first) }); i > 0 {
			split = i
		}
	}
	upper := fmt.Sprintf("from%d", list[split].code)
	CMPL(reg.EAX, U8(list[split].code))
	JAE(LabelRef(upper))
	emitDispatch(list[:split])
	Label(upper)
	emitDispatch(list[split:])
}
