package sim

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim/internal/statevector"
)

// A GradientResult is an expectation value with its derivatives.
type GradientResult struct {
	Value    float64
	Gradient []float64 // in the order of [circuit.Circuit.Parameters]
}

// Gradient returns the expectation value of observable at the parameter values, and its
// derivative by every parameter of c. It uses the adjoint method, which takes a few times as
// long as one simulation however many parameters there are, and twice its memory.
//
// c must be unitary, apart from final measurements, which are ignored. Of options, only
// Precision, MaxMemory, Threads and Progress apply.
func Gradient(ctx context.Context, c *circuit.Circuit, observable pauli.Sum, values []float64, options Options) (value float64, gradient []float64, err error) {
	if err := options.validate(); err != nil {
		return 0, nil, err
	}
	if err := observable.Check(c.Qubits()); err != nil {
		return 0, nil, err
	}
	t, err := recordTape(c, observable, values)
	if err != nil {
		return 0, nil, err
	}
	ctx = parallel.WithThreads(ctx, options.Threads)
	s := simulation{Options: options}
	qubitCount := max(t.slotCount+1, statevector.MinImageQubits)
	what := fmt.Sprintf("the two states of %d qubits that a gradient needs", t.slotCount)
	if err := s.checkMemory(float64(statevector.Bytes(qubitCount, s.precision())), what); err != nil {
		return 0, nil, err
	}
	state, err := statevector.New(qubitCount, s.precision())
	if err != nil {
		return 0, nil, err
	}
	defer state.Free()
	state.Limiter = parallel.GetLimiter(ctx)
	a := adjointPass{state: state, imageBit: 1 << (qubitCount - 1), gradient: make([]float64, len(values)), progress: options.Progress, gateCount: len(t.gates)}
	if value, err = a.runForward(ctx, t, observable); err == nil {
		err = a.runBackward(ctx, t)
	}
	if err != nil {
		return 0, nil, err
	}
	if a.progress != nil {
		a.progress(1)
	}
	return value, a.gradient, nil
}

// SweepGradient calls [Gradient] for each of points, in parallel if c is small.
func SweepGradient(ctx context.Context, c *circuit.Circuit, observable pauli.Sum, points [][]float64, options SweepOptions) ([]GradientResult, error) {
	results := make([]GradientResult, len(points))
	err := options.forEachPoint(ctx, countStateBits(c)+1, len(points), func(ctx context.Context, i int, pointOptions Options) (err error) {
		results[i].Value, results[i].Gradient, err = Gradient(ctx, c, observable, points[i], pointOptions)
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// An adjointPass holds |ψ⟩ and |λ⟩ = H|ψ⟩ as the two halves of one state vector, and undoes
// the circuit on both. Directly after a gate exp(iθG), the derivative by θ is 2·Im⟨ψ|G|λ⟩,
// the expectation value of Y⊗G.
type adjointPass struct {
	state    *statevector.State
	imageBit uint64 // the qubit that selects λ
	ops      statevector.Ops
	gradient []float64

	progress               func(done float64)
	gateCount, undoneCount int
}

// runForward prepares ψ and λ, and returns ⟨ψ|λ⟩.
func (a *adjointPass) runForward(ctx context.Context, t *tape, observable pauli.Sum) (float64, error) {
	for _, g := range slices.Backward(t.gates) {
		g.appendTo(&a.ops, false)
	}
	if err := a.state.Apply(ctx, &a.ops, nil); err != nil {
		return 0, err
	}
	if err := a.state.AttachImage(ctx, t.mapTerms(observable)); err != nil {
		return 0, err
	}
	var value [1]float64
	err := a.state.AddExpectations(ctx, value[:], []statevector.PauliTerm{{X: a.imageBit, Coefficient: 0.5}})
	return value[0], err
}

// maxDeferredGates bounds the search for gates that commute to the current cut.
const maxDeferredGates = 1024

const (
	// minDiscardSlots is the slot count up to which discarding slots saves less time than the
	// additional cuts take.
	minDiscardSlots = 11
	// slotsPerStage trades gates on a larger state for fewer cuts, each a trip through memory.
	slotsPerStage = 2
)

// runBackward undoes the tape in stages. A stage is the forward light cone of a few slots, after
// which ψ has those slots in |0⟩. The rest of λ then overlaps with nothing, so the slots are
// discarded, and each halves the time of all later stages.
func (a *adjointPass) runBackward(ctx context.Context, t *tape) error {
	gates, slots := t.gates, uint64(1)<<t.slotCount-1
	t.findLightCones()
	for slices.ContainsFunc(gates, func(g *tapeGate) bool { return g.derivatives != nil }) {
		if bits.OnesCount64(slots) <= minDiscardSlots {
			return a.undoGates(ctx, gates)
		}
		var discarded uint64
		for range slotsPerStage {
			discarded |= 1 << findSmallestLightCone(gates, slots&^discarded, discarded)
		}
		var stage []*tapeGate
		gates = slices.DeleteFunc(gates, func(g *tapeGate) bool {
			if g.lightCones&discarded != 0 {
				stage = append(stage, g)
			}
			return g.lightCones&discarded != 0
		})
		if err := a.undoGates(ctx, stage); err != nil {
			return err
		}
		if err := a.state.Apply(ctx, &a.ops, nil); err != nil {
			return err
		}
		for slot := range iterateBits(discarded) {
			if err := a.state.DiscardQubit(ctx, slot); err != nil {
				return err
			}
		}
		slots &^= discarded
	}
	return nil
}

// undoGates undoes gates, which are in reverse order, one cut at a time. At each cut it undoes
// every constant gate that it can, and then differentiates all parameterized gates that commute
// to the cut. The gates between two cuts are fused, and the generators share passes. The gates
// before the last cut are left in a.ops.
func (a *adjointPass) undoGates(ctx context.Context, gates []*tapeGate) error {
	var c cut
	for {
		a.ops.Reset()
		c.reset(a.imageBit)
		deferred, scanned := 0, 0
		for ; scanned < len(gates) && deferred < maxDeferredGates; scanned++ {
			if g := gates[scanned]; g.derivatives == nil && c.commutesWith(g) {
				g.appendTo(&a.ops, true)
			} else {
				c.deferGate(g)
				gates[deferred] = g
				deferred++
			}
		}
		copy(gates[scanned-deferred:], gates[:deferred])
		if gates = gates[scanned-deferred:]; len(gates) == 0 {
			return nil
		}
		c.addConjugatedGates()
		if err := a.differentiateCut(ctx, c.terms, c.chainRule); err != nil {
			return err
		}
		if a.undoneCount += scanned - deferred; a.progress != nil {
			a.progress(float64(a.undoneCount) / float64(a.gateCount))
		}
	}
}

func (a *adjointPass) differentiateCut(ctx context.Context, terms []statevector.PauliTerm, chainRule [][]circuit.Derivative) error {
	if err := a.state.Apply(ctx, &a.ops, nil); err != nil {
		return err
	}
	byAngle := make([]float64, len(chainRule))
	if err := a.state.AddExpectations(ctx, byAngle, terms); err != nil {
		return err
	}
	for i, derivatives := range chainRule {
		for _, d := range derivatives {
			a.gradient[d.Parameter] += d.Value * byAngle[i]
		}
	}
	return nil
}
