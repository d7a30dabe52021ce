package transpile

import (
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// program is a circuit under compilation.
type program struct {
	*compilation
	gates        []gate
	recycled     []gate // the gate buffer of the previous pass, kept for reuse
	arena        []wire
	tables       [][]float64
	exprs        []*circuit.Expr
	classicalOps []circuit.Op // the stores and loop markers, which barriers stand for
	conditions   []*circuit.Condition
	wireCount    int
	// The global phase, relative to that of the source, is phase plus the sum of phaseTerms.
	phase      float64
	phaseTerms []*circuit.Expr

	// start and end give the wire on which each source qubit starts and ends.
	start, end []wire
	// mayElide allows a swap to become a permutation of the wires, and elided records that one did.
	mayElide, elided bool
	// tolerance is the angle below which a rotation is treated as the identity.
	tolerance float64
	// remainingBudget is the error that removeSmallRotations may still introduce.
	remainingBudget float64
	// fitCount is the number of state preparations synthesized so far.
	fitCount int
	err      error
}

// cloneWithoutGates returns an empty program with the wires and layouts of p, which can be rewritten
// without changing p.
func (p *program) cloneWithoutGates() *program {
	clone := new(*p)
	clone.gates, clone.recycled, clone.mayElide = nil, nil, false
	clone.arena, clone.start, clone.end = slices.Clone(p.arena), slices.Clone(p.start), slices.Clone(p.end)
	clone.exprs, clone.phaseTerms = slices.Clone(p.exprs), slices.Clone(p.phaseTerms)
	return clone
}

func (p *program) getWires(g *gate) []wire {
	if g.width <= 2 {
		return g.pair[:g.width]
	}
	return p.arena[g.pair[0]:][:g.width:g.width]
}

// beginRewrite returns the current gates and empties p.gates, so that a pass can emit their replacement.
func (p *program) beginRewrite() []gate {
	old := p.gates
	p.gates, p.recycled = slices.Grow(p.recycled[:0], len(old)+len(old)/8), old
	return old
}

// removeDeleted removes the gates whose opcode is opDeleted.
func (p *program) removeDeleted() {
	kept := 0
	for i := range p.gates {
		if p.gates[i].opcode != opDeleted {
			p.gates[kept] = p.gates[i]
			kept++
		}
	}
	p.gates = p.gates[:kept]
}

// checkCanceled stores the context's error in p.err, when step is a multiple of 2^14.
func (p *program) checkCanceled(step int) {
	if step%(1<<14) == 0 && p.err == nil {
		p.err = p.ctx.Err()
	}
}

// countNativeGates returns the number of native two-qubit gates that the entangler g needs.
func (p *program) countNativeGates(g *gate) int {
	if g.opcode == opMCPhase && p.fractional {
		return 1
	}
	return g.getCoordinates().Cost()
}

// countTwoQubitGates returns the number of native two-qubit gates that a lowered program needs.
func (p *program) countTwoQubitGates() (total int) {
	for i := range p.gates {
		if g := &p.gates[i]; g.isEntangler() {
			total += p.countNativeGates(g)
		}
	}
	return total
}

// remapWires replaces each wire w by to[w], and sets the wire count.
func (p *program) remapWires(to []wire, wires int) {
	for i := range p.gates {
		mapWires(p.getWires(&p.gates[i]), to)
	}
	mapWires(p.start, to)
	mapWires(p.end, to)
	p.wireCount = wires
}

func mapWires(wires, to []wire) {
	for i, w := range wires {
		wires[i] = to[w]
	}
}

func newIdentityMap(n int) []wire {
	wires := make([]wire, n)
	for i := range wires {
		wires[i] = wire(i)
	}
	return wires
}

func newFilledSlice[T any](n int, value T) []T { return slices.Repeat([]T{value}, n) }

// selectWires returns the wires whose bits are set in mask.
func selectWires(wires []wire, mask int) []wire {
	chosen := slices.Clone(wires)[:0]
	for i, w := range wires {
		if mask>>i&1 == 1 {
			chosen = append(chosen, w)
		}
	}
	return chosen
}
