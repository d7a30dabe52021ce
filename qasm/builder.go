package qasm

import (
	"context"
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/memory"
)

// statement is a statement whose names are resolved.
type statement interface {
	// estimateSize charges the steps that execute will take, without building any operation.
	estimateSize(b *builder)
	// execute adds the statement's operations to the circuit.
	execute(b *builder)
}

type block []statement

func (statements block) estimateSize(b *builder) {
	for _, s := range statements {
		s.estimateSize(b)
	}
}

// execute runs the statements in order, or in reverse order under an inv modifier.
func (statements block) execute(b *builder) {
	for i, s := range statements {
		if b.inverted {
			s = statements[len(statements)-1-i]
		}
		if !b.isMetered || isImperative(s) {
			s.execute(b)
			continue
		}
		b.isMetered = false
		if s.estimateSize(b); b.shouldBuild() {
			s.execute(b)
		}
		b.isMetered = true
	}
}

// An imperative statement assigns variables, so its size cannot be estimated without
// executing it. It is metered instead: it charges its own steps as it runs, and each
// other statement within it is estimated just before it is executed.
type imperativeMarker interface{ isImperative() }

func isImperative(s statement) bool {
	_, ok := s.(imperativeMarker)
	return ok
}

// imperativeStatement is embedded by the statements that are always imperative.
type imperativeStatement struct{}

func (imperativeStatement) isImperative()         {}
func (imperativeStatement) estimateSize(*builder) {}

// imperative wraps a compound statement that contains an imperative one.
type imperative struct{ statement }

func (imperative) isImperative() {}

// builder executes statements within the expansion limit.
type builder struct {
	ctx     context.Context
	circuit *circuit.Circuit
	dt      float64
	phase   float64

	currentStatement lexeme  // the first token of the current top-level statement
	budget           float64 // the maximum stepCount
	stepCount        float64
	chargeCount      int // calls of chargeSteps
	bytesRead        int
	pollCount        int
	mode             buildMode
	isMetered        bool // the current statement has not been estimated

	dynamicDepth        int  // the number of enclosing conditions on measured bits
	hasStretch          bool // a stretch has been declared
	boxDepth            int  // the number of enclosing boxes that are in the circuit
	needsSimplification bool // the circuit has stores or scratch registers

	// The modifiers around the gate being expanded.
	controls []circuit.Qubit
	inverted bool
	// gateSink, if not nil, receives the gates instead of the circuit.
	gateSink func(op circuit.Op)
	// opSink, if not nil, receives all operations instead of the circuit.
	opSink func(op circuit.Op) error

	params []float64 // a buffer for addGate

	// Stacks that hold the arguments of the calls being expanded.
	angles    []value
	exponents []float64
	qubits    []circuit.Qubit
	spans     []span
}

// eagerSteps is the number of steps by which a program may exceed its source text before the builder
// switches to modeEstimateOnly.
const eagerSteps = 1 << 19

// submitStatement estimates and executes a top-level statement. The budget grows by one step for
// every two source bytes, so explicitly written gates never exceed it.
func (b *builder) submitStatement(s statement, at lexeme, bytesRead int) {
	b.currentStatement, b.bytesRead, b.budget = at, bytesRead, float64(maxExpansion+bytesRead/2)
	b.isMetered = true
	block{s}.execute(b)
	b.isMetered = false
}

// shouldBuild reports whether the statement just estimated should also be executed.
func (b *builder) shouldBuild() bool {
	if b.mode == modeEager && b.stepCount > float64(eagerSteps+b.bytesRead/2) {
		b.mode = modeEstimateOnly
	}
	return b.mode != modeEstimateOnly
}

// buildMode selects whether statements are executed. A program with a large expansion is estimated
// to its end and then parsed again, so that rejecting it allocates no circuit.
type buildMode uint8

const (
	modeEager buildMode = iota
	modeEstimateOnly
	modeSizeKnown
)

func (b *builder) chargeSteps(steps float64) {
	if b.chargeCount++; b.chargeCount > maxChargeCount+b.bytesRead {
		b.currentStatement.failf("%v exceeds the limit of %d steps for loops and gates whose size varies", b.currentStatement, maxChargeCount)
	}
	if b.stepCount = min(b.stepCount+steps, saturatedSteps); b.stepCount > b.budget {
		b.currentStatement.failf("%v expands the program beyond the limit of %d operations", b.currentStatement, maxExpansion)
	}
}

// requireMemory fails if the available memory cannot hold the given number of additional steps.
func requireMemory(at lexeme, steps float64) {
	const bytesPerStep = 48 // includes the garbage left by slice growth
	if err := memory.Require(bytesPerStep * steps); err != nil {
		at.failf("the circuit %v", err)
	}
}

// checkCanceled aborts if the context is done. It checks once in 2^14 calls.
func (b *builder) checkCanceled() {
	if b.pollCount++; b.pollCount%(1<<14) == 0 && b.ctx.Err() != nil {
		panic(bailout{b.ctx.Err()})
	}
}

const (
	// markerSteps is the cost of the markers of a block or branch, which use more memory than a gate.
	markerSteps = 4
	// saturatedSteps caps step counts, which must stay finite so that they can be subtracted.
	saturatedSteps = 1e100
)

// countGateSteps returns the cost of one operation on the given number of qubits.
func countGateSteps(qubits int) float64 { return float64(1 + qubits/4) }

func (b *builder) appendOp(at *lexeme, op circuit.Op) {
	var err error
	if b.opSink != nil {
		err = b.divertOp(op)
	} else if b.mode != modeEstimateOnly {
		err = b.circuit.Append(op)
	}
	if err != nil {
		at.failf("%v: %v", at, err)
	}
}

// addGate adds g under the active modifiers.
func (b *builder) addGate(at *lexeme, g circuit.Gate, params []value, targets ...circuit.Qubit) {
	op := circuit.Op{Gate: g, Controls: b.controls, Targets: targets}
	b.params = b.params[:0]
	for i := range params {
		v := &params[i]
		if v.runtime != nil {
			b.addRuntimeRotation(at, g, *v, targets)
			return
		}
		if b.params = append(b.params, v.x); v.symbolic == nil {
			continue
		}
		if b.gateSink != nil {
			v.rejectSymbolic(*at)
		}
		if op.Exprs == nil {
			op.Exprs = make([]*circuit.Expr, len(params))
		}
		op.Exprs[i] = v.symbolic
	}
	op.Params = b.params
	if b.inverted {
		op = op.Inverse()
	}
	if b.gateSink != nil {
		b.gateSink(op)
	} else {
		b.appendOp(at, op)
	}
}

// addPhase multiplies the state by e^(i·angle) under the active modifiers. With controls, it adds a
// phase gate on the last control.
func (b *builder) addPhase(at *lexeme, phase value) {
	controls, angle := b.controls, phase.x
	switch {
	case angle == 0:
		return
	case math.IsInf(angle, 0):
		at.failf("the phase of %v is not a finite number", at)
	case len(controls) == 0 && phase.symbolic != nil:
		if b.gateSink != nil {
			phase.rejectSymbolic(*at)
		}
		if b.opSink != nil {
			return
		}
		if b.inverted {
			phase.symbolic = phase.symbolic.Scale(-1)
		}
		if err := b.circuit.AddPhaseExpr(phase.symbolic); err != nil {
			at.failf("%v: %v", at, err)
		}
		return
	case len(controls) == 0:
		if b.inverted {
			angle = -angle
		}
		if b.phase += angle; math.Abs(b.phase) > 8*math.Pi {
			b.phase = math.Remainder(b.phase, 2*math.Pi)
		}
		return
	}
	last := len(controls) - 1
	target := circuit.Qubit(controls[last].Index())
	flip := func() {
		if b.controls = nil; controls[last].Negated() {
			b.addGate(at, circuit.X, nil, target)
		}
	}
	flip()
	b.controls = slices.Clip(controls[:last])
	b.addGate(at, circuit.P, []value{phase}, target)
	flip()
	b.controls = controls
}

// captureGates calls expand without the active modifiers, passes each resulting gate to sink, and
// returns their global phase.
func (b *builder) captureGates(sink func(circuit.Op), expand func()) (phase float64) {
	controls, inverted, outerSink, outerPhase := b.controls, b.inverted, b.gateSink, b.phase
	b.controls, b.inverted, b.gateSink, b.phase = nil, false, sink, 0
	expand()
	phase = b.phase
	b.controls, b.inverted, b.gateSink, b.phase = controls, inverted, outerSink, outerPhase
	return phase
}
