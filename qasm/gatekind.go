package qasm

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// gateKind is a gate with a number of controls and their polarities. Version 2 has no modifiers, so
// each kind needs its own name.
type gateKind struct {
	gate         circuit.Gate
	controlCount int
	// ctrlState is the control state as a decimal integer with the first control least significant, like
	// Qiskit's ctrl_state. It is empty if no control is negated.
	ctrlState string
}

func newGateKind(op circuit.Op) gateKind {
	k := gateKind{gate: op.Gate, controlCount: len(op.Controls)}
	if slices.ContainsFunc(op.Controls, circuit.Qubit.Negated) {
		var state big.Int
		for i, q := range op.Controls {
			if !q.Negated() {
				state.SetBit(&state, i, 1)
			}
		}
		k.ctrlState = state.String()
	}
	return k
}

func (k gateKind) countQubits() int { return k.controlCount + k.gate.Targets() }

// findNegatedControls returns the indices of the open controls.
func (k gateKind) findNegatedControls() (positions []int) {
	if state, ok := new(big.Int).SetString(k.ctrlState, 10); ok {
		for i := range k.controlCount {
			if state.Bit(i) == 0 {
				positions = append(positions, i)
			}
		}
	}
	return positions
}

// formatName returns the name of k in version 2, such as "h", "c3z", "cu1" or "ccx_o2".
func (k gateKind) formatName() string {
	name := k.gate.Kind(k.controlCount)
	switch k.gate {
	case circuit.P:
		name = strings.TrimSuffix(name, "p") + "u1"
	case circuit.U:
		name += "3"
	}
	if k.ctrlState != "" {
		name += "_o" + k.ctrlState
	}
	return name
}

// anyControls is the controlCount of a name such as "mcx", which does not specify one.
const anyControls = -1

// parseGateKind is the inverse of [gateKind.formatName]. It also accepts Qiskit's names, such as
// "mcphase", and ignores instance suffixes, as in "mcx_o2_1".
func parseGateKind(name string) (k gateKind, ok bool) {
	stem, suffixes, _ := strings.Cut(name, "_")
	for suffix := range strings.SplitSeq(suffixes, "_") {
		if state, found := strings.CutPrefix(suffix, "o"); found && strings.Trim(state, "0123456789") == "" {
			k.ctrlState = state
		}
	}
	base := strings.TrimLeft(stem, "c")
	k.controlCount = len(stem) - len(base)
	if rest, found := strings.CutPrefix(stem, "mc"); found {
		base, k.controlCount = rest, anyControls
	} else if rest := strings.TrimLeft(base, "0123456789"); k.controlCount == 1 && rest != base {
		k.controlCount, _ = strconv.Atoi(strings.TrimSuffix(base, rest))
		base = rest
	}
	switch base {
	case "u1", "phase":
		base = circuit.P.String()
	case "u3":
		base = circuit.U.String()
	}
	for k.gate = range circuit.Gates() {
		if k.gate.HasMatrix() && k.gate.String() == base {
			return k, true
		}
	}
	return k, false
}
