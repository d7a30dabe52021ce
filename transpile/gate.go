package transpile

import (
	"math"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/transpile/internal/kak"
	"github.com/qneuron/qneuron/transpile/internal/layout"
)

// A wire is a qubit of the source circuit before layout, and a physical qubit after it.
type wire = int32

const none = layout.None

// opcode is the operation of an IR gate. There are few, so that each pass has few cases.
type opcode uint8

const (
	opDeleted     opcode = iota
	opUnitary1Q          // any one-qubit gate
	opMCPhase            // e^(i·angle) where all of two or more wires are 1
	opMCX                // X on the last wire where all the others are 1
	opMCRZ               // RZ(angle) on the last wire where two or more others are all 1
	opDiagonal           // any diagonal: tables[ref] holds its angles, with the first wire lowest
	opCanonical2Q        // a canonical two-qubit gate
	opSymbolicRZ         // RZ(exprs[ref]) on one wire, which commutes like any diagonal but is never fused
	opSymbolicZZ         // RZZ(exprs[ref]), which exists only during routing and translation

	opMeasure // into classical bit ref
	opReset
	opBarrier // if ref is not 0, it stands for classicalOps[ref−1]
	opDelay
	opLabel // operation ref of the source, which opens or closes a named block

	// The control-flow markers. After fenceConditions, each lists every wire of its body.
	opIf // on conditions[ref]
	opElse
	opEndIf
)

func (k opcode) isUnitary() bool { return k < opMeasure }

func (k opcode) isControlFlow() bool { return k == opIf || k == opElse || k == opEndIf }

// gate is one IR instruction. It holds no pointers, so the garbage collector does not scan the gate list.
type gate struct {
	opcode opcode
	// phaseIsDead means that a diagonal gate inserted after this one, on its wires, would be unobservable.
	phaseIsDead bool
	width       int32
	pair        [2]wire // the wires or, if there are more than two, their offset in the arena
	ref         int32
	values      [4]float64
}

func (g *gate) getAngle() float64 { return g.values[0] }

func (g *gate) getSU2() kak.SU2 {
	return kak.SU2{A: complex(g.values[0], g.values[1]), B: complex(g.values[2], g.values[3])}
}

// isEntangler reports whether g is a two-qubit gate in a form that routing accepts.
func (g *gate) isEntangler() bool {
	return g.opcode == opCanonical2Q || g.isPhaseEntangler()
}

// isPhaseEntangler reports whether g is a diagonal entangler.
func (g *gate) isPhaseEntangler() bool {
	return g.opcode == opMCPhase && g.width == 2 || g.opcode == opSymbolicZZ
}

func (g *gate) isCZ() bool { return g.opcode == opMCPhase && g.width == 2 && g.getAngle() == math.Pi }

// getCoordinates returns the Weyl coordinates of an entangler.
func (g *gate) getCoordinates() kak.Coordinates {
	if g.opcode == opMCPhase {
		return kak.Coordinates{g.getAngle() / 4}
	}
	return kak.Coordinates(g.values[:3])
}

// computeMatrix returns the unitary of an entangler.
func (g *gate) computeMatrix() circuit.Matrix4 {
	if g.opcode == opCanonical2Q {
		return g.getCoordinates().Matrix()
	}
	sin, cos := math.Sincos(g.getAngle())
	return circuit.Matrix4{{0: 1}, {1: 1}, {2: 1}, {3: complex(cos, sin)}}
}

// nesting counts the conditions that enclose a gate, during a traversal in either direction.
type nesting int

func (n *nesting) trackGate(g *gate) {
	switch g.opcode {
	case opIf:
		*n++
	case opEndIf:
		*n--
	case opBarrier:
		*n += nesting(g.values[0]) // 1 at the start of a while loop, and −1 at its end
	default:
	}
}

func (n nesting) isConditional() bool { return n != 0 }
