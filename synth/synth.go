package synth

import (
	"context"
	"fmt"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
)

// MaxEntries is the length of the longest vector. Its state takes 2.7 million
// two-qubit gates, several times what any device accepts in one circuit.
const MaxEntries = 1 << 22

// Options configures a synthesis. The zero value is the default.
type Options struct {
	Effort Effort
	// Fractional allows RZZ of any angle, which adds one free angle per gate.
	Fractional bool
	// ClosedForm disables fitting.
	ClosedForm bool
	// Direct makes a neuron measure its data qubits, instead of their AND.
	Direct bool
	// Cache, if not nil, keeps the fits of weight vectors for later neurons.
	Cache *Cache
}

// Method is how a state was prepared.
type Method string

// The methods.
const (
	Fitted     Method = "fitted"
	GraphState Method = "graph state" // one CZ for each edge, and none for a product state
	ClosedForm Method = "closed form" // a multiplexed rotation
)

// Result is a circuit on the qubits of a graph.
type Result struct {
	Circuit *circuit.Circuit
	// DataQubits[i] is the qubit that holds bit i of a vector's index.
	DataQubits []int
	// Methods has one entry for each vector, in the order of the arguments.
	Methods []Method
}

// State returns gates that take qubits of g from |0…0⟩ to Σ v[j] |j⟩ / √N, and
// nothing else: no block, barrier or measurement.
func State(ctx context.Context, v hsgs.Vector, g Graph, opts Options) (*Result, error) {
	r, p, err := planCircuit(ctx, g, opts, newVector(v))
	if err != nil {
		return nil, err
	}
	result := newResult(g, r, p)
	p.preparations[0].remapQubits(r.graphQubits).appendTo(result.Circuit)
	return result, nil
}

// Neuron returns the quadratic neuron on g. At its only barrier the data qubits hold the
// state of input. For any state ψ at the barrier, the rest of the circuit measures all
// ones into the register [circuit.Output] with probability |⟨w|ψ⟩|².
func Neuron(ctx context.Context, input, weights hsgs.Vector, g Graph, opts Options) (*Result, error) {
	return synthesizeNeuron(ctx, newVector(input), newVector(weights), g, opts)
}

func synthesizeNeuron(ctx context.Context, input, weights *vector, g Graph, opts Options) (*Result, error) {
	if input.length != weights.length {
		return nil, fmt.Errorf("the input has %d entries but the weights have %d", input.length, weights.length)
	}
	r, p, err := planCircuit(ctx, g, opts, input, weights)
	if err != nil {
		return nil, err
	}
	result := newResult(g, r, p)
	data := make([]circuit.Qubit, len(result.DataQubits))
	for i, q := range result.DataQubits {
		data[i] = circuit.Qubit(q)
	}
	c, output := result.Circuit, data
	p.preparations[0].remapQubits(r.graphQubits).appendTo(c.Begin(circuit.InputBlock)).End().Barrier(data...)
	p.preparations[1].inverse().remapQubits(r.graphQubits).appendTo(c.Begin(circuit.WeightBlock)).X(data...).End()
	if p.and != nil {
		p.and.buildSequence().remapQubits(r.graphQubits).appendTo(c.Begin(circuit.AndBlock)).End()
		output = []circuit.Qubit{circuit.Qubit(r.graphQubits[slices.Collect(qubitsIn(p.and.live))[0]])}
	}
	c.MeasureInto(circuit.Output, output...)
	return result, nil
}

func planCircuit(ctx context.Context, g Graph, opts Options, vectors ...*vector) (*region, *plan, error) {
	if n := vectors[0].length; n < 2 || n > MaxEntries {
		return nil, nil, fmt.Errorf("the vector has %d entries, and a circuit for a device takes 2 to %d", n, MaxEntries)
	}
	if err := opts.Effort.Validate(); err != nil {
		return nil, nil, err
	}
	p := planner{region: newRegion(g), Options: opts, vectors: vectors, qubits: vectors[0].countQubits(), withAnd: len(vectors) == 2 && !opts.Direct}
	best, err := p.findBestPlan(ctx)
	return p.region, best, err
}

func newResult(g Graph, r *region, p *plan) *Result {
	result := &Result{Circuit: circuit.NewPhysical(g.NumQubits())}
	for _, physicalQubit := range p.layout {
		result.DataQubits = append(result.DataQubits, r.graphQubits[physicalQubit])
	}
	for _, prepared := range p.preparations {
		result.Methods = append(result.Methods, prepared.method)
	}
	return result
}
