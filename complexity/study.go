// Package complexity studies how the cost of a neuron's circuit grows with its
// number of inputs: in the worst case, and on random vectors for each synthesis method.
package complexity

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/synth"
)

const (
	// MaxQubits is where the routed sign flips reach a million gates.
	MaxQubits  = 12
	maxSamples = 1000
)

// Study measures the cost of U_ξ on random vectors of 2 to 2^Qubits entries.
type Study struct {
	Device  *device.Device
	Methods []compile.Synthesis
	Effort  synth.Effort
	Qubits  int
	Samples int // vectors of each size, which are the same for every method
	Seed    uint64
	// Progress, if not nil, is called with the fraction done, from any goroutine.
	Progress func(done float64)
}

// List is the size of a list of C^kZ gates.
type List struct {
	Gates float64
	Cost  float64 // with a gate of k controls counted as k²
}

// Mean is the mean cost of one method at one size.
type Mean struct {
	// List is the textbook circuit before it is compiled. It is zero for a method
	// that has none.
	List                         List
	TwoQubitGates, TwoQubitDepth float64
}

// HasList reports whether a method starts from a list of C^kZ gates.
func HasList(method compile.Synthesis) bool {
	return method == compile.HSGS || method == compile.SignFlips
}

// Run returns the means for q qubits and method m at [q−1][m]. It uses all cores.
func (s Study) Run(ctx context.Context) ([][]Mean, error) {
	if s.Qubits < 1 || s.Qubits > MaxQubits {
		return nil, fmt.Errorf("a study takes from 1 to %d qubits, not %d", MaxQubits, s.Qubits)
	}
	if s.Samples < 1 || s.Samples > maxSamples {
		return nil, fmt.Errorf("a study takes from 1 to %d samples, not %d", maxSamples, s.Samples)
	}
	var entriesDone atomic.Int64
	entries := (2<<s.Qubits - 2) * len(s.Methods) * s.Samples
	means := make([][]Mean, s.Qubits)
	for q := 1; q <= s.Qubits; q++ {
		for _, method := range s.Methods {
			samples := make([]Mean, s.Samples)
			err := parallel.For(ctx, s.Samples, func(i int) (err error) {
				samples[i], err = s.measureCost(ctx, method, s.drawVector(q, i))
				if s.Progress != nil {
					s.Progress(float64(entriesDone.Add(1<<q)) / float64(entries))
				}
				return err
			})
			if err != nil {
				return nil, err
			}
			means[q-1] = append(means[q-1], computeMean(samples))
		}
	}
	return means, nil
}

func (s Study) drawVector(qubits, sample int) hsgs.Vector {
	rng := stats.NewRand(s.Seed, uint64(qubits*maxSamples+sample))
	return hsgs.FromFunc(1<<qubits, func(int) bool { return rng.IntN(2) == 1 })
}

func (s Study) measureCost(ctx context.Context, method compile.Synthesis, v hsgs.Vector) (m Mean, err error) {
	result, err := compile.State(ctx, v, s.Device, compile.Options{Effort: s.Effort, Synthesis: method})
	if err != nil {
		return m, err
	}
	count := result.Circuit.Count()
	m.TwoQubitGates, m.TwoQubitDepth = float64(count.TwoQubitGates), float64(count.TwoQubitDepth)
	if !HasList(method) {
		return m, nil
	}
	logical, err := circuit.State(v, method.Signs())
	if err != nil {
		return m, err
	}
	m.List = measureList(logical)
	return m, nil
}

func measureList(c *circuit.Circuit) (list List) {
	for op := range c.Expanded() {
		if op.Gate == circuit.Z {
			list.Gates++
			list.Cost += float64(len(op.Controls) * len(op.Controls))
		}
	}
	return list
}

func computeMean(samples []Mean) Mean {
	var sum Mean
	for _, m := range samples {
		sum.List.Gates += m.List.Gates
		sum.List.Cost += m.List.Cost
		sum.TwoQubitGates += m.TwoQubitGates
		sum.TwoQubitDepth += m.TwoQubitDepth
	}
	n := float64(len(samples))
	return Mean{List{sum.List.Gates / n, sum.List.Cost / n}, sum.TwoQubitGates / n, sum.TwoQubitDepth / n}
}

// WorstList returns the size of the longest HSGS list on q qubits, which has every edge.
func WorstList(qubits int) List {
	q, n := float64(qubits), math.Ldexp(1, qubits)
	return List{Gates: n - 1, Cost: (q*q-3*q+4)*n/4 - 1}
}

// ThesisEstimate is the sum that Cruciani's thesis gives for the cost of
// [WorstList]. Both grow as N log²N.
func ThesisEstimate(qubits int) float64 {
	return math.Ldexp(float64(qubits*(qubits-1)), qubits-3)
}

// WorstState returns the largest logical U_ξ for n entries.
func WorstState(n int) (*circuit.Circuit, error) {
	return circuit.State(hsgs.Complete(n).Vector(), circuit.HSGS)
}

// drawGenericValues returns n values without any structure that would save a gate.
func drawGenericValues(n int, stream uint64) perceptron.Values {
	rng, values := stats.NewRand(0, stream), make([]float64, n)
	for j := range values {
		values[j] = 1 + rng.Float64()
	}
	return values
}

// WorstNeuron returns the largest logical circuit of a model's kind, options and
// number of inputs. A sign neuron keeps its weights, since their digits set its size.
func WorstNeuron(model perceptron.Model) (*circuit.Circuit, error) {
	n := model.Inputs()
	switch m := model.(type) {
	case perceptron.Quadratic:
		input := hsgs.Complete(n).Vector()
		if m.Weights = input; m.Merge {
			m.Weights = hsgs.Ones(n)
		}
		return m.Circuit(input)
	case perceptron.Sine:
		m.Weights, m.Lambda = slices.Repeat([]float64{1}, n), 1
		return m.Circuit(hsgs.FromFunc(n, func(j int) bool { return m.Form != perceptron.TwoQubitForm || j%2 == 0 }))
	case perceptron.Phase:
		m.Weights = drawGenericValues(n, 0)
		return m.Circuit(drawGenericValues(n, 1))
	case perceptron.Amplitude:
		m.Weights = drawGenericValues(n, 0)
		return m.Circuit(drawGenericValues(n, 1))
	case perceptron.Network:
		m.Hidden, m.Output = slices.Repeat([][]float64{drawGenericValues(n, 0)}, len(m.Hidden)), drawGenericValues(len(m.Output), 2)
		return m.Circuit(drawGenericValues(n, 1))
	}
	return model.Circuit(hsgs.FromFunc(n, func(int) bool { return true }))
}
