package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// A family generates random circuits of one structure. Each entangles all its qubits, so
// that no simulator can factor the state.
type family struct {
	name  string
	build func(b builder)
}

var families = []family{
	{"qft", builder.buildQFT},
	{"qv", builder.buildQuantumVolume},
	{"sycamore", builder.buildSycamore},
	{"hea", builder.buildAnsatz},
	{"qaoa", builder.buildQAOA},
	{"ising", builder.buildIsing},
	{"grover", builder.buildGrover},
	{"isa", builder.buildBrickwork},
}

func familyNames() (names []string) {
	for _, f := range families {
		names = append(names, f.name)
	}
	return names
}

// Every family is defined from minQubits up; maxQubits is the simulator's limit.
const minQubits, maxQubits = 4, 40

func (f family) newCircuit(qubits int, seed uint64) *circuit.Circuit {
	b := builder{circuit.New(qubits), rand.New(rand.NewPCG(seed, uint64(qubits))), circuit.Range(qubits)}
	f.build(b)
	return b.Circuit
}

type builder struct {
	*circuit.Circuit
	rng *rand.Rand
	all []circuit.Qubit
}

func (b builder) randomUniform(low, high float64) float64 { return low + (high-low)*b.rng.Float64() }

func (b builder) randomAngle() float64 { return b.randomUniform(-math.Pi, math.Pi) }

// addHaarGates applies a Haar-random one-qubit gate to each of qubits.
func (b builder) addHaarGates(qubits ...circuit.Qubit) {
	for _, q := range qubits {
		b.U(math.Acos(b.randomUniform(-1, 1)), b.randomAngle(), b.randomAngle(), q)
	}
}

func (b builder) shuffleQubits() []circuit.Qubit {
	order := slices.Clone(b.all)
	b.rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return order
}

// buildQFT appends a random chain state and its Fourier transform, including the swaps.
func (b builder) buildQFT() {
	b.addHaarGates(b.all...)
	for _, q := range b.all[1:] {
		b.CX(q-1, q)
	}
	b.addHaarGates(b.all...)
	for t, target := range slices.Backward(b.all) {
		b.H(target)
		for c := range slices.Backward(b.all[:t]) {
			b.Controlled(circuit.P, b.all[c:c+1], target, math.Ldexp(math.Pi, c-t))
		}
	}
	for i, q := range b.all[:len(b.all)/2] {
		b.Swap(q, b.all[len(b.all)-1-i])
	}
}

// buildQuantumVolume appends 10 layers on random pairs, each three CX between random
// gates.
func (b builder) buildQuantumVolume() {
	for range 10 {
		for pair := range slices.Chunk(b.shuffleQubits()[len(b.all)%2:], 2) {
			b.addHaarGates(pair...)
			for range 3 {
				b.CX(pair[0], pair[1])
				b.addHaarGates(pair...)
			}
		}
	}
}

// buildSycamore appends 12 cycles of √X, √Y or √W, never repeated on a qubit, and CZ on a
// grid.
func (b builder) buildSycamore() {
	n := len(b.all)
	width, axes := int(math.Ceil(math.Sqrt(float64(n)))), make([]int, n)
	addRootLayer := func() {
		for i, q := range b.all {
			axes[i] = (axes[i] + 1 + b.rng.IntN(2)) % 3
			axis := float64(axes[i]) * math.Pi / 4
			b.U(math.Pi/2, axis-math.Pi/2, math.Pi/2-axis, q)
		}
	}
	addRootLayer()
	for _, layer := range "ABCDCDABABCD" {
		horizontal, parity := layer < 'C', int(layer-'A')%2
		for i, q := range b.all {
			j := i + width
			if horizontal {
				j = i + 1
			}
			if j < n && (i/width+i%width)%2 == parity && (!horizontal || j%width != 0) {
				b.CZ(q, b.all[j])
			}
		}
		addRootLayer()
	}
}

// buildAnsatz appends a hardware-efficient ansatz: 6 CZ ladders between RY and RZ layers.
func (b builder) buildAnsatz() {
	for layer := range 7 {
		for _, q := range b.all[1:] {
			if layer > 0 {
				b.CZ(q-1, q)
			}
		}
		for _, q := range b.all {
			b.RY(b.randomAngle(), q).RZ(b.randomAngle(), q)
		}
	}
}

// buildQAOA appends 4 rounds of MaxCut on a random ring and a random matching.
func (b builder) buildQAOA() {
	ring := b.shuffleQubits()
	edges := slices.Collect(slices.Chunk(b.shuffleQubits()[len(b.all)%2:], 2))
	for i, q := range ring {
		edges = append(edges, []circuit.Qubit{q, ring[(i+1)%len(ring)]})
	}
	b.H(b.all...)
	for range 4 {
		gamma, beta := b.randomUniform(0.3, 1.3), b.randomUniform(0.3, 1.3)
		for _, e := range edges {
			b.RZZ(gamma, e[0], e[1])
		}
		for _, q := range b.all {
			b.RX(beta, q)
		}
	}
}

// buildIsing appends 8 Trotter steps of a disordered transverse-field Ising chain.
func (b builder) buildIsing() {
	field, coupling := make([]float64, len(b.all)), make([]float64, len(b.all))
	for i := range b.all {
		field[i], coupling[i] = b.randomUniform(0.3, 0.7), b.randomUniform(0.3, 0.7)
	}
	for range 8 {
		for i, q := range b.all {
			b.RX(field[i], q)
		}
		for parity := range 2 {
			for i := parity; i+1 < len(b.all); i += 2 {
				b.RZZ(coupling[i], b.all[i], b.all[i+1])
			}
		}
	}
}

// buildGrover appends 2 Grover iterations made of Toffoli chains. The ancillas start in
// superposition, so the state stays dense.
func (b builder) buildGrover() {
	data, ancillas := b.all[:len(b.all)/2+1], b.all[len(b.all)/2+1:]
	carries := append([]circuit.Qubit{data[0]}, ancillas...)
	reflect := func(flipped []circuit.Qubit) {
		b.X(flipped...)
		for i, w := range ancillas {
			b.CCX(carries[i], data[i+1], w)
		}
		b.CZ(ancillas[len(ancillas)-1], data[len(data)-1])
		for i, w := range slices.Backward(ancillas) {
			b.CCX(carries[i], data[i+1], w)
		}
		b.X(flipped...)
	}
	marked := slices.DeleteFunc(slices.Clone(data), func(circuit.Qubit) bool { return b.rng.IntN(2) == 0 })
	b.H(data...)
	for _, w := range ancillas {
		b.RY(b.randomUniform(0.4, 1), w)
	}
	for range 2 {
		reflect(marked)
		b.H(data...)
		reflect(data)
		b.H(data...)
	}
}

// buildBrickwork appends 12 layers on a line in IBM's basis: RZ, SX, X and CZ.
func (b builder) buildBrickwork() {
	for layer := range 13 {
		for i := (layer + 1) % 2; layer > 0 && i+1 < len(b.all); i += 2 {
			b.CZ(b.all[i], b.all[i+1])
		}
		for _, q := range b.all {
			b.RZ(b.randomAngle(), q).SX(q).RZ(b.randomAngle(), q).SX(q).RZ(b.randomAngle(), q)
			if b.rng.IntN(5) == 0 {
				b.X(q)
			}
		}
	}
}
