package circuit_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

const tolerance = 1e-12

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func TestGateTableRows(t *testing.T) {
	for g := range circuit.Gates() {
		isUnitaryClass := g.Class() == circuit.Diagonal || g.Class() == circuit.Permutation || g.Class() == circuit.Dense
		if g.Unitary() != isUnitaryClass || g.HasMatrix() != (isUnitaryClass && g != circuit.Hypergraph) {
			t.Errorf("the flags of %v contradict its class %v", g, g.Class())
		}
		if !g.HasMatrix() {
			continue
		}
		if g.IsRotation() {
			rotate := func(angle float64) circuit.Op {
				return circuit.Op{Gate: g, Targets: circuit.Range(g.Targets()), Params: []float64{angle}}
			}
			if testkit.Distance(testkit.Unitary(circuit.New(2).Add(rotate(0.3)).Add(rotate(0.4))), testkit.Unitary(circuit.New(2).Add(rotate(0.7)))) > tolerance {
				t.Errorf("the angles of the rotation %v do not add", g)
			}
		}
		op := circuit.Op{Gate: g, Targets: circuit.Range(g.Targets()), Params: []float64{0.7, -1.9, 2.3}[:g.Params()]}
		size := 1 << g.Targets()
		matrix, inverse := testkit.Unitary(circuit.New(g.Targets()).Add(op)), testkit.Unitary(circuit.New(g.Targets()).Add(op.Inverse()))
		class, nonZero := circuit.Diagonal, 0
		for i, entry := range matrix {
			if cmplx.Abs(entry-cmplx.Conj(inverse[i%size*size+i/size])) > tolerance {
				t.Errorf("%v: the inverse is not the adjoint", g)
			}
			if entry != 0 {
				nonZero++
				if i%size != i/size {
					class = circuit.Permutation
				}
			}
		}
		if nonZero > size {
			class = circuit.Dense
		}
		if class != g.Class() {
			t.Errorf("%v has class %v, but its matrix says %v", g, g.Class(), class)
		}
		both := circuit.New(g.Targets()).Add(op).Add(op.Inverse())
		if testkit.Distance(testkit.Unitary(both), testkit.Unitary(circuit.New(g.Targets()))) > tolerance {
			t.Errorf("%v is not unitary", g)
		}
	}
}

func TestTextbookIdentities(t *testing.T) {
	one, two := func() *circuit.Circuit { return circuit.New(1) }, func() *circuit.Circuit { return circuit.New(2) }
	pair := circuit.Range(2)
	for name, sides := range map[string][2]*circuit.Circuit{
		"sx":   {one().SX(0), one().H(0).S(0).H(0)},
		"s":    {one().S(0), one().T(0, 0)},
		"y":    {one().Y(0), one().Z(0).X(0).AddPhase(math.Pi / 2)},
		"p":    {one().P(0.4, 0), one().RZ(0.4, 0).AddPhase(0.2)},
		"rx":   {one().RX(0.4, 0), one().H(0).RZ(0.4, 0).H(0)},
		"ry":   {one().RY(0.4, 0), one().Apply(circuit.Sdg, 0).RX(0.4, 0).S(0)},
		"u":    {one().U(0.4, 0.5, 0.6, 0), one().P(0.6, 0).RY(0.4, 0).P(0.5, 0)},
		"swap": {two().Swap(0, 1), two().CX(0, 1).CX(1, 0).CX(0, 1)},
		"rzz":  {two().RZZ(0.4, 0, 1), two().CX(0, 1).RZ(0.4, 1).CX(0, 1)},
		"rxx": {
			two().Add(circuit.Op{Gate: circuit.RXX, Targets: pair, Params: []float64{0.4}}),
			two().H(0, 1).RZZ(0.4, 0, 1).H(0, 1),
		},
		"ecr": {
			two().Add(circuit.Op{Gate: circuit.ECR, Targets: pair}),
			two().S(0).SX(1).CX(0, 1).X(0).AddPhase(-math.Pi / 4),
		},
	} {
		if testkit.Distance(testkit.Unitary(sides[0]), testkit.Unitary(sides[1])) > tolerance {
			t.Errorf("%s differs from its definition", name)
		}
	}
}

func TestMatrixAlgebra(t *testing.T) {
	a, b := circuit.Matrix2{{1, 2i}, {3, 4}}, circuit.Matrix2{{5i, 6}, {7, 8 + 1i}}
	if a.Determinant() != 4-6i || a.Transpose() != (circuit.Matrix2{{1, 3}, {2i, 4}}) || a.Adjoint() != (circuit.Matrix2{{1, 3}, {-2i, 4}}) {
		t.Errorf("determinant %v, transpose %v, adjoint %v", a.Determinant(), a.Transpose(), a.Adjoint())
	}
	m := circuit.Tensor(a, b)
	for name, sides := range map[string][2]circuit.Matrix4{
		"Mul":        {m.Mul(circuit.Tensor(b, a)), circuit.Tensor(a.Mul(b), b.Mul(a))},
		"Adjoint":    {m.Adjoint(), circuit.Tensor(a.Adjoint(), b.Adjoint())},
		"Transpose":  {m.Transpose(), circuit.Tensor(a.Transpose(), b.Transpose())},
		"SwapQubits": {m.SwapQubits(), circuit.Tensor(b, a)},
	} {
		if sides[0] != sides[1] {
			t.Errorf("%s: got %v, expected %v", name, sides[0], sides[1])
		}
	}
}

func TestAnglesRebuildTheMatrix(t *testing.T) {
	rng := newRand(1)
	for range 2000 {
		c := testkit.RandomCircuit(rng, 1, 3, 0)
		u := testkit.Unitary(c)
		theta, phi, lambda, phase := circuit.Matrix2{{u[0], u[2]}, {u[1], u[3]}}.Angles()
		if d := testkit.Distance(u, testkit.Unitary(circuit.New(1).U(theta, phi, lambda, 0).AddPhase(phase))); d > tolerance {
			t.Fatalf("%v is rebuilt %g away", u, d)
		}
	}
}
