package statevector

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/sim/internal/gpu"
	"github.com/qneuron/qneuron/sim/internal/kernel"
)

// referenceState is the reference implementation: one loop over all amplitudes per
// operation.
type referenceState []complex128

func newReferenceState(qubits int) referenceState {
	v := make(referenceState, 1<<qubits)
	v[0] = 1
	return v
}

func (v referenceState) applyOps(ops *Ops) {
	for _, o := range ops.list {
		a, b := 1<<o.a, 1<<o.b
		for i := range v {
			if uint64(i)&o.when.Mask != o.when.Value {
				continue
			}
			switch {
			case o.kind == opPhase:
				v[i] *= ops.numbers[o.data]
			case o.kind == opSigns:
				t := ops.signs[o.data]
				if j := extractBits(i, t.qubits); t.bits[j/64]>>(j%64)&1 != 0 {
					v[i] = -v[i]
				}
			case o.kind == opGate1 && i&a == 0:
				m := ops.numbers[o.data:]
				v[i], v[i|a] = m[0]*v[i]+m[1]*v[i|a], m[2]*v[i]+m[3]*v[i|a]
			case o.kind == opSwap && i&(a|b) == 0:
				v[i|a], v[i|b] = v[i|b], v[i|a]
			case o.kind == opGate2 && i&(a|b) == 0:
				x := [4]complex128{v[i], v[i|a], v[i|b], v[i|a|b]}
				for r, j := range [4]int{i, i | a, i | b, i | a | b} {
					m := ops.numbers[int(o.data)+4*r:]
					v[j] = m[0]*x[0] + m[1]*x[1] + m[2]*x[2] + m[3]*x[3]
				}
			}
		}
	}
}

func extractBits(i int, qubits []int) (j int) {
	for k, q := range qubits {
		j |= i >> q & 1 << k
	}
	return j
}

func (v referenceState) probability(p Pattern) (sum float64) {
	for i, z := range v {
		if uint64(i)&p.Mask == p.Value {
			sum += absSquared(z)
		}
	}
	return sum
}

// A backend is a kernel set, or a device at the precision of that set.
type backend struct {
	kernel.Set
	accelerator *Accelerator
}

func listCPUBackends(single bool) (backends []backend) {
	for _, set := range kernel.SupportedSets(single) {
		backends = append(backends, backend{Set: set})
	}
	return backends
}

var wideIndex = flag.Bool("wide-index", false, "test the OpenCL kernels with 64-bit indices")

// listBackends includes the OpenCL device in each of its precisions, if there is one.
func listBackends() []backend {
	backends := append(listCPUBackends(false), listCPUBackends(true)...)
	if testing.Short() {
		return backends
	}
	gpu.ForceWideIndex = *wideIndex
	for _, single := range []bool{true, false} {
		if device, err := gpu.Open(); err == nil && (single || device.HasDoubles) {
			b := backend{kernel.SupportedSets(single)[0], &Accelerator{Device: device}}
			b.Name = "opencl"
			backends = append(backends, b)
		}
	}
	return backends
}

func (b backend) String() string { return fmt.Sprintf("%s-%d", b.Name, 4*b.AmplitudeSize()) }

func (b backend) newState(qubits int) (*State, error) {
	switch {
	case b.accelerator == nil:
		return newState(qubits, b.Set)
	case b.AmplitudeSize() == 8:
		return b.accelerator.NewState(qubits, Single)
	}
	return b.accelerator.NewState(qubits, Double)
}

func tolerance(set backend) float64 {
	if set.AmplitudeSize() == 8 {
		return 1e-5
	}
	return 1e-12
}

// simulateLists returns the state after one call of Apply for each of lists.
func simulateLists(t testing.TB, set backend, qubits int, lists ...*Ops) *State {
	t.Helper()
	s, err := set.newState(qubits)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Free)
	for _, ops := range lists {
		if err := s.Apply(context.Background(), ops, nil); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func readAmplitudes(s *State) referenceState {
	v := make(referenceState, 1<<s.qubits)
	s.Amplitudes(v, 0)
	return v
}

// relativeError returns the norm of got - expected, relative to that of expected.
func relativeError(got, expected referenceState) float64 {
	var sum float64
	for i := range expected {
		sum += absSquared(got[i] - expected[i])
	}
	return math.Sqrt(sum / max(expected.probability(Pattern{}), 1e-6))
}

// checkAgainstReference compares every kernel set with referenceState, including the
// global phase.
func checkAgainstReference(t *testing.T, name string, qubits int, lists ...*Ops) {
	t.Helper()
	expected := newReferenceState(qubits)
	for _, ops := range lists {
		expected.applyOps(ops)
	}
	for _, set := range listBackends() {
		s := simulateLists(t, set, qubits, lists...)
		if d := relativeError(readAmplitudes(s), expected); !(d < tolerance(set)) {
			t.Fatalf("%s on %d qubits, %s: relative error %g", name, qubits, set.String(), d)
		}
		s.Free()
	}
}

// A generator draws random operations.
type generator struct {
	*rand.Rand
	qubits int
}

func newGenerator(seed, qubits int) generator {
	return generator{rand.New(rand.NewPCG(uint64(seed), uint64(qubits))), qubits}
}

func (r generator) randomPhase() complex128 { return cmplx.Rect(1, 2*math.Pi*r.Float64()) }

func (r generator) randomUnitary() circuit.Matrix2 {
	sin, cos := math.Sincos(2 * math.Pi * r.Float64())
	a, b, g := mulReal(r.randomPhase(), cos), mulReal(r.randomPhase(), sin), r.randomPhase()
	return circuit.Matrix2{{g * a, -g * cmplx.Conj(b)}, {g * b, g * cmplx.Conj(a)}}
}

// randomMatrix2 is biased toward the special cases of the fuser.
func (r generator) randomMatrix2() circuit.Matrix2 {
	special := []circuit.Matrix2{
		pauliX, pauliX, pauliX, hadamard, hadamard, identity, {{1, 0}, {0, -1}},
		{{r.randomPhase(), 0}, {0, r.randomPhase()}}, {{0, r.randomPhase()}, {r.randomPhase(), 0}}, {{1, 0}, {0, r.randomPhase()}},
		{{1, -1e-9}, {1e-9, 1}}, {{1e-9, -1}, {1, 1e-9}},
		{{1.1, 0}, {0, 0.8i}}, {{0, 0.9}, {1.1, 0}}, {{1, 0.3}, {0, 0.9}}, {{1, 0}, {0, 0.98}}, {{0.7, -0.6i}, {0.65i, -0.75}},
	}
	if i := r.IntN(len(special) + 5); i < len(special) {
		return special[i]
	}
	return r.randomUnitary()
}

func (r generator) randomMatrix4() *circuit.Matrix4 {
	switch r.IntN(5) {
	case 0:
		return &circuit.Matrix4{{0: r.randomPhase()}, {1: r.randomPhase()}, {2: r.randomPhase()}, {3: r.randomPhase()}}
	case 1:
		return &circuit.Matrix4{{0: 1}, {2: r.randomPhase()}, {1: r.randomPhase()}, {3: r.randomPhase()}}
	case 2:
		return &circuit.Matrix4{{0: 0.9}, {1: r.randomPhase()}, {2: 1.1}, {3: 1i}}
	}
	m := identity4
	for i := range 6 {
		u := r.randomUnitary()
		leftMulControlled(&m, &u, i%2, i/2%2)
	}
	return &m
}

func (r generator) randomPattern(qubits []int) (p Pattern) {
	for _, q := range qubits {
		p = p.With(q, r.IntN(3) > 0)
	}
	return p
}

func (r generator) appendSigns(ops *Ops, qubits []int) {
	table := make([]uint64, max(1, 1<<len(qubits)/64))
	for i := range table {
		table[i] = r.Uint64()
	}
	ops.Signs(qubits, table)
}

// appendEdges appends a run of C^kZ gates with some other phases among them.
func (r generator) appendEdges(ops *Ops, qubits []int, n int) {
	for range n {
		var p Pattern
		for _, q := range qubits {
			if r.IntN(2) == 0 {
				p = p.With(q, r.IntN(40) > 0)
			}
		}
		ops.Phase([]complex128{-1, 1i}[r.IntN(20)/19], p)
	}
}

// randomOps returns n operations that often reuse the same qubits, so that gates fuse.
func (r generator) randomOps(n int) *Ops {
	ops, q := new(Ops), r.Perm(r.qubits)
	for ops.Len() < n {
		if r.IntN(2) == 0 {
			q = r.Perm(r.qubits)
		} else if r.qubits > 1 && r.IntN(2) == 0 {
			q[0], q[1] = q[1], q[0]
		}
		controls := func(from int) Pattern {
			return r.randomPattern(q[from:min(from+[]int{0, 0, 0, 1, 1, 1, 2, 3, 9}[r.IntN(9)], len(q))])
		}
		switch kind := r.IntN(40); {
		case kind < 5 || r.qubits == 0:
			ops.Phase([]complex128{-1, r.randomPhase(), r.randomPhase(), 0.9}[r.IntN(4)], controls(0))
		case kind < 30 || r.qubits == 1:
			ops.Gate1(r.randomMatrix2(), q[0], controls(1))
		case kind < 35:
			ops.Gate2(r.randomMatrix4(), q[0], q[1], controls(2))
		case kind < 38:
			ops.Swap(q[0], q[1], controls(2))
		case kind < 39:
			r.appendSigns(ops, q[:r.IntN(len(q)+1)])
		default:
			r.appendEdges(ops, q[:r.IntN(len(q)+1)], 12)
		}
	}
	return ops
}

// activateAll returns operations that activate every qubit, with the identity frame.
func (r generator) activateAll() *Ops {
	ops := new(Ops)
	for q := range r.qubits {
		ops.Gate1(r.randomUnitary(), q, Pattern{})
	}
	return ops
}
