package synth

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Effort trades time for gates, here and in the packages transpile and compile. It is a [flag.Value].
type Effort uint8

// The levels of effort. Each searches about ten times longer than the one below it.
const (
	Normal Effort = iota // fits any state of up to 10 qubits
	Low                  // up to 8
	High                 // up to 11
	Max                  // up to 11
)

var effortNames = []string{Normal: "normal", Low: "low", High: "high", Max: "max"}

// String returns the name that [Effort.Set] reads.
func (e Effort) String() string {
	if e > Max {
		return strconv.Itoa(int(e))
	}
	return effortNames[e]
}

// Set reads low, normal, high or max.
func (e *Effort) Set(name string) error {
	i := slices.Index(effortNames, name)
	if i < 0 {
		return errors.New("choose one of low, normal, high, max")
	}
	*e = Effort(i)
	return nil
}

// Type returns the valid names, for a flag's help text.
func (*Effort) Type() string { return "low|normal|high|max" }

// Validate returns an error if e is not one of the levels.
func (e Effort) Validate() error {
	if e > Max {
		return fmt.Errorf("unknown effort %v", e)
	}
	return nil
}

// Scale returns the factor by which the level multiplies the work of placement and routing.
func (e Effort) Scale() float64 { return [...]float64{Normal: 1, Low: 0.2, High: 10, Max: 100}[e] }

// maxFittedQubits is the largest qubit count of a single fit. Each additional qubit
// multiplies the time by at least 8.
func (e Effort) maxFittedQubits() int {
	return [...]int{Normal: 10, Low: 8, High: maxFitted, Max: maxFitted}[e]
}

// workBudget is the work allowed for shortening the preparations of one circuit.
func (e Effort) workBudget(qubits int) int64 {
	normal := [...]int64{3: 2e6, 4: 4e7, 5: 5e8}
	return normal[min(qubits, len(normal)-1)] * [...]int64{Normal: 10, Low: 1, High: 100, Max: 1000}[e] / 10
}

// scaleWork scales a limit that applies at the normal effort. A lower effort only has a smaller budget.
func (e Effort) scaleWork(normal int) int { return normal * max(int(e.Scale()), 1) }

// orderCount is the number of qubit orders that successive halving starts with.
func (e Effort) orderCount(qubits int) int {
	normal := [...]int{2: 1, 3: 3, 4: 12, 5: 60, 6: 4, 7: 2, 8: 1}
	if qubits >= len(normal) {
		return 1
	}
	return max(1, normal[qubits]*[...]int{Normal: 4, Low: 1, High: 8, Max: 16}[e]/4)
}
