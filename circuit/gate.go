package circuit

import (
	"iter"
	"strconv"
)

// Gate is a kind of operation: a row of the gate table.
type Gate uint8

// The unitary gates, then the instructions, noise channels and markers. No code
// may depend on their order: use [Gate.Class] and the predicates of [Gate].
const (
	I Gate = iota
	X
	Y
	Z
	H
	S
	Sdg
	T
	Tdg
	SX
	SXdg
	RX
	RY
	RZ
	P // diag(1, e^iλ)
	U // Qiskit's U(θ, φ, λ), whose first entry is real
	Swap
	RXX
	RZZ
	ECR
	Hypergraph // every C^kZ of Op.Graph, without its sign; vertex i is Targets[i]

	Measure // into Op.Clbit
	Reset
	Barrier
	Delay // for Params[0] seconds, or for Op.Duration
	Store // executes Op.Assignment, and acts on no qubit

	// Depolarize replaces the state of its targets by the fully mixed one with
	// weight p: ρ → (1−p)ρ + p I/d. It is a channel up to p = d²/(d²−1).
	Depolarize
	// ThermalRelaxation multiplies the population of |1⟩ by Params[0] = e^(−t/T1) and the
	// coherences by Params[1] = e^(−t/T2).
	ThermalRelaxation
	// ReadoutError flips Op.Clbit from 0 with probability Params[0], and from 1 with
	// probability Params[1].
	ReadoutError

	Begin // opens the block Op.Name, which is a box if it has an Op.Duration
	If    // opens a branch that runs if Op.Cond holds on entry
	While // opens a loop that repeats while Op.Cond holds
	Else  // starts the other branch of the innermost If
	End   // closes the innermost Begin, If or While

	// GateCount is the number of gates, for arrays indexed by Gate.
	GateCount
)

// Class describes the structure of an operation, independently of its parameters.
type Class uint8

// The classes. Diagonal, Permutation and Dense gates are unitary.
const (
	Diagonal    Class = iota // changes only phases
	Permutation              // permutes the basis states, with phases
	Dense                    // may create a superposition
	Instruction              // measure, reset, barrier, delay and store
	Channel                  // noise
	Marker                   // structure: blocks and conditions
)

// Variadic is the number of targets of a gate that takes one or more.
const Variadic = -1

// Gates yields every row of the gate table.
func Gates() iter.Seq[Gate] {
	return func(yield func(Gate) bool) {
		for g := Gate(0); g < GateCount && yield(g); g++ {
		}
	}
}

// String returns the name that Qiskit gives the gate, such as "sdg".
func (g Gate) String() string { return gateTable[g].names[0] }

// QASMName returns the OpenQASM name of g with the given number of controls, such as "ccx", and
// reports whether one exists.
func (g Gate) QASMName(controls int) (string, bool) {
	if names := gateTable[g].names; controls < len(names) {
		return names[controls], true
	}
	return "", false
}

// Kind names g under any number of controls: "z", "cz", "ccz", "c3z" and so on.
func (g Gate) Kind(controls int) string {
	if controls <= 2 {
		return "cc"[:controls] + g.String()
	}
	return "c" + strconv.Itoa(controls) + g.String()
}

// Label returns the label of g in a circuit diagram.
func (g Gate) Label() string { return gateTable[g].label }

// Class returns the class of g.
func (g Gate) Class() Class { return gateTable[g].class }

// Unitary reports whether g is unitary, rather than an instruction, a channel or a marker.
func (g Gate) Unitary() bool { return g.hasFlag(flagUnitary) }

// HasMatrix reports whether g has a [Gate.Matrix2] or a [Gate.Matrix4]. Exactly these
// gates accept controls: every unitary gate except [Hypergraph].
func (g Gate) HasMatrix() bool { return g.hasFlag(flagMatrix) }

// IsRotation reports whether g is exp(iθG) for a fixed generator G and its one
// parameter θ, so that the angles of consecutive applications add.
func (g Gate) IsRotation() bool { return g.hasFlag(flagRotation) }

// Targets returns how many qubits g acts on besides its controls, or [Variadic].
func (g Gate) Targets() int { return gateTable[g].targetCount }

// Params returns how many parameters g takes.
func (g Gate) Params() int { return gateTable[g].paramCount }

// Matrix2 returns the matrix of a unitary gate with one target, and panics for any other.
func (g Gate) Matrix2(params ...float64) Matrix2 { return gateTable[g].matrix2(copyAngles(g, params)) }

// Matrix4 returns the matrix of a unitary gate with two targets, and panics for any other.
func (g Gate) Matrix4(params ...float64) Matrix4 { return gateTable[g].matrix4(copyAngles(g, params)) }
