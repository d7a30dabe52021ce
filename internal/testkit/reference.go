// Package testkit provides a naive reference simulator and random circuit generators for tests.
package testkit

import (
	"math"
	"math/big"
	"math/cmplx"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// State returns the result of applying the unitary gates of c to |0…0⟩.
func State(c *circuit.Circuit) []complex128 {
	return Evolve(c, basisState(c.Qubits(), 0))
}

// Evolve returns the result of applying the unitary gates and global phase of c to start.
func Evolve(c *circuit.Circuit, start []complex128) []complex128 {
	state := slices.Clone(start)
	for op := range c.Expanded() {
		if op.Gate.Unitary() {
			state = applyGate(op, state)
		}
	}
	for i := range state {
		state[i] *= cmplx.Rect(1, c.Phase())
	}
	return state
}

// Unitary returns the matrix of c in column-major order.
func Unitary(c *circuit.Circuit) []complex128 {
	var columns []complex128
	for j := range 1 << c.Qubits() {
		columns = append(columns, Evolve(c, basisState(c.Qubits(), j))...)
	}
	return columns
}

// Distance returns the largest absolute difference between the elements of a and b, or +Inf if their
// lengths differ or an element is NaN.
func Distance(a, b []complex128) float64 {
	if len(a) != len(b) {
		return math.Inf(1)
	}
	largest := 0.0
	for i := range a {
		largest = max(largest, cmplx.Abs(a[i]-b[i]))
	}
	if math.IsNaN(largest) {
		return math.Inf(1)
	}
	return largest
}

// DistanceUpToPhase is [Distance] after aligning the global phase of b with a.
func DistanceUpToPhase(a, b []complex128) float64 {
	var overlap complex128
	for i := range min(len(a), len(b)) {
		overlap += a[i] * cmplx.Conj(b[i])
	}
	rotated := make([]complex128, len(b))
	for i := range b {
		rotated[i] = b[i] * cmplx.Rect(1, cmplx.Phase(overlap))
	}
	return Distance(a, rotated)
}

func basisState(qubitCount, j int) []complex128 {
	state := make([]complex128, 1<<qubitCount)
	state[j] = 1
	return state
}

func applyGate(op circuit.Op, state []complex128) []complex128 {
	var m circuit.Matrix4
	if len(op.Targets) == 1 {
		m = circuit.Tensor(op.Gate.Matrix2(op.Params...), circuit.I.Matrix2())
	} else {
		m = op.Gate.Matrix4(op.Params...)
	}
	next := make([]complex128, len(state))
	for i, amplitude := range state {
		if slices.ContainsFunc(op.Controls, func(q circuit.Qubit) bool { return i>>q.Index()&1 == 1 == q.Negated() }) {
			next[i] += amplitude
			continue
		}
		for row := range 1 << len(op.Targets) {
			column, j := 0, i
			for k, q := range op.Targets {
				column |= i >> q & 1 << k
				j = j&^(1<<q) | row>>k&1<<q
			}
			next[j] += m[row][column] * amplitude
		}
	}
	return next
}

// Probabilities returns the distribution of the classical bits of c, with Qiskit's keys, by enumerating
// the outcomes of every measurement and the Kraus operators of every channel.
func Probabilities(c *circuit.Circuit) map[string]float64 {
	probabilities := map[string]float64{}
	for _, b := range enumerateBranches(c) {
		probabilities[b.formatKey(c)] += squaredNorm(b.state)
	}
	return probabilities
}

// Mixture returns the unnormalized vectors whose outer products sum to the final density matrix of c.
func Mixture(c *circuit.Circuit) (states [][]complex128) {
	for _, b := range enumerateBranches(c) {
		states = append(states, b.state)
	}
	return states
}

func enumerateBranches(c *circuit.Circuit) []branch {
	branches := []branch{{state: basisState(c.Qubits(), 0), bits: make([]bool, c.Clbits())}}
	for op := range c.Expanded() {
		var next []branch
		for _, b := range branches {
			next = append(next, b.applyOp(op)...)
		}
		branches = next
	}
	return branches
}

// branch is one sequence of measurement outcomes and errors. Its state's squared norm is its probability.
type branch struct {
	state   []complex128
	bits    []bool
	running []bool // by open block: whether its operations execute
}

func (b branch) applyOp(op circuit.Op) []branch {
	last := len(b.running) - 1
	switch {
	case op.Gate == circuit.Begin, op.Gate == circuit.If:
		runs := op.Gate == circuit.Begin || op.Cond.Accepts(b.readInteger(op.Cond.First, op.Cond.Width))
		b.running = append(slices.Clone(b.running), runs)
	case op.Gate == circuit.Else:
		b.running = append(slices.Clone(b.running[:last]), !b.running[last])
	case op.Gate == circuit.End:
		b.running = b.running[:last]
	case slices.Contains(b.running, false):
	case op.Gate == circuit.Store:
		b.bits = applyAssignment(op.Assignment, b.bits)
	case op.Gate.Unitary():
		b.state = applyGate(op, b.state)
	case op.Gate == circuit.Measure, op.Gate == circuit.Reset:
		return b.splitOnOutcome(op)
	case op.Gate == circuit.ReadoutError, op.Gate.Class() == circuit.Channel:
		return slices.DeleteFunc(b.splitOnError(op), func(b branch) bool { return squaredNorm(b.state) < 1e-20 })
	}
	return []branch{b}
}

func applyAssignment(a *circuit.Assignment, bits []bool) []bool {
	packed := make([]uint64, len(bits)/64+1)
	for i, set := range bits {
		if set {
			packed[i/64] |= 1 << (i % 64)
		}
	}
	value, result := a.Value.Evaluate(packed), slices.Clone(bits)
	for i := range a.Width {
		result[a.First+i] = value>>i&1 == 1
	}
	return result
}

func (b branch) readInteger(first, width int) *big.Int {
	number := new(big.Int)
	for i, set := range b.bits[first:][:width] {
		if set {
			number.SetBit(number, i, 1)
		}
	}
	return number
}

func (b branch) splitOnOutcome(op circuit.Op) (outcomes []branch) {
	q := op.Targets[0]
	for outcome := range 2 {
		next := branch{make([]complex128, len(b.state)), slices.Clone(b.bits), b.running}
		cleared := 1 << q
		if op.Gate == circuit.Measure {
			next.bits[op.Clbit], cleared = outcome == 1, 0
		}
		for i, amplitude := range b.state {
			if i>>q&1 == outcome {
				next.state[i&^cleared] = amplitude
			}
		}
		if squaredNorm(next.state) > 1e-20 {
			outcomes = append(outcomes, next)
		}
	}
	return outcomes
}

func (b branch) formatKey(c *circuit.Circuit) string {
	var words []string
	for _, register := range slices.Backward(c.ClbitRegisters()) {
		if register.Scratch {
			continue
		}
		word := []byte(strings.Repeat("0", register.Size))
		for i := range word {
			if b.bits[register.First+register.Size-1-i] {
				word[i] = '1'
			}
		}
		words = append(words, string(word))
	}
	return strings.Join(words, " ")
}

func squaredNorm(state []complex128) (sum float64) {
	for _, a := range state {
		sum += real(a)*real(a) + imag(a)*imag(a)
	}
	return sum
}

// TotalVariation returns the total variation distance between the distributions a and b.
func TotalVariation(a, b map[string]float64) (sum float64) {
	for key, p := range a {
		sum += math.Abs(p - b[key])
	}
	for key, p := range b {
		if _, shared := a[key]; !shared {
			sum += p
		}
	}
	if math.IsNaN(sum) {
		return math.Inf(1)
	}
	return sum / 2
}
