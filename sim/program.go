package sim

import (
	"cmp"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
)

// program is a circuit with the results of its static analysis.
type program struct {
	buffers
	circuit         *circuit.Circuit
	wireCount       int
	keyFormat       counts.KeyFormat
	hasMeasurements bool // if false, all qubits are measured implicitly
	noisy           bool
	canBranch       bool // whether any step can split the shots into branches

	// finalMCX is the index of a last, controlled X whose target is otherwise unused and is the only
	// measured qubit, or −1. Such a gate needs only the probability that its controls are satisfied,
	// so its target takes no slot.
	finalMCX int

	// foreignBits marks the bits of an outcome that belong to other independent groups. They read 1.
	foreignBits counts.Bits
}

// buffers holds the slices of a program that are reused between simulations.
type buffers struct {
	steps []step // one for each operation
	// wireOf maps each qubit to its wire. Live qubits have the wires from 1 up, in order. All other
	// qubits share wire 0, which stays |0⟩.
	wireOf   []int32
	readouts []readout // the final measurements, by classical bit

	// The state of the backward liveness analysis.
	qubits     []qubitLiveness
	clbits     []clbitLiveness
	liveClbits counts.Bits // bits that a later step reads before the end of the circuit
}

type step struct {
	skipTo      int32 // of If and Else: the step after its branch
	live        bool  // false if it affects no result, or is deferred as a readout
	conditional bool
}

// readout is a terminal measurement, deferred to the end of the circuit.
type readout struct {
	wire               int32
	clbit              int
	copies             []int   // further classical bits that receive the same value
	p1Given0, p0Given1 float64 // readout error probabilities
}

func (r *readout) hasError() bool { return r.p1Given0 != 0 || r.p0Given1 != 0 }

// probabilityOfReadingOne applies the readout error to one, the probability of |1⟩.
func (r *readout) probabilityOfReadingOne(one float64) float64 {
	return one*(1-r.p0Given1) + (1-one)*r.p1Given0
}

func (r *readout) writesTo(register circuit.Register) bool {
	inside := func(clbit int) bool { return clbit >= register.First && clbit < register.First+register.Size }
	return inside(r.clbit) || slices.ContainsFunc(r.copies, inside)
}

// flipBits toggles the readout's bits in an outcome.
func (r *readout) flipBits(outcome counts.Bits) { r.flipBitsIf(outcome, true) }

func (r *readout) flipBitsIf(outcome counts.Bits, condition bool) {
	outcome.FlipIf(r.clbit, condition)
	for _, clbit := range r.copies {
		outcome.FlipIf(clbit, condition)
	}
}

// analyzeCircuit initializes p for c. If wholeState is set, every qubit is live, whether or not it is
// measured.
func (p *program) analyzeCircuit(c *circuit.Circuit, wholeState bool) {
	p.circuit, p.steps, p.readouts = c, resizeAndClear(p.steps, c.Len()), p.readouts[:0]
	p.qubits, p.clbits = resizeAndClear(p.qubits, c.Qubits()), resizeAndClear(p.clbits, c.Clbits())
	p.liveClbits = resizeAndClear(p.liveClbits, counts.WordCount(c.Clbits()))
	p.matchMarkers()
	usage := liveness{program: p, wholeState: wholeState}
	last := -1
	for i := c.Len() - 1; i >= 0; i-- {
		if p.steps[i].live = usage.visitOp(i); p.steps[i].live {
			last = max(last, i)
		}
	}
	p.numberWires()
	if p.finalMCX = -1; !wholeState && last >= 0 && p.isFinalMCX(last) {
		p.finalMCX = last
	}
}

// matchMarkers links each If and Else to the end of its branch.
func (p *program) matchMarkers() {
	open, conditions := make([]int, 0, 8), 0
	for i := range p.steps {
		gate := p.circuit.GateAt(i)
		p.steps[i].conditional = conditions > 0
		p.hasMeasurements = p.hasMeasurements || gate == circuit.Measure
		if gate == circuit.Else || gate == circuit.End {
			if opener := open[len(open)-1]; opener >= 0 {
				p.steps[opener].skipTo = int32(i + 1)
				conditions--
			}
			open = open[:len(open)-1]
		}
		switch gate {
		case circuit.Begin:
			open = append(open, -1)
		case circuit.If, circuit.Else:
			open, conditions = append(open, i), conditions+1
			p.steps[i].skipTo = int32(len(p.steps))
		}
	}
}

func (p *program) numberWires() {
	p.wireOf, p.wireCount = resizeAndClear(p.wireOf, len(p.qubits)), 1
	p.keyFormat = counts.KeyFormat{Registers: p.circuit.ClbitRegisters(), BitCount: p.circuit.Clbits()}
	if !p.hasMeasurements {
		p.keyFormat = counts.KeyFormat{Registers: []circuit.Register{{Size: len(p.qubits)}}, BitCount: len(p.qubits)}
	}
	for q, usage := range p.qubits {
		if usage.useCount == 0 && usage.readout == 0 {
			continue
		}
		p.wireOf[q] = int32(p.wireCount)
		p.wireCount++
		if !p.hasMeasurements {
			p.readouts = append(p.readouts, readout{wire: p.wireOf[q], clbit: q})
		} else if usage.readout != 0 {
			p.readouts[usage.readout-1].wire = p.wireOf[q]
		}
	}
	slices.SortFunc(p.readouts, func(a, b readout) int { return cmp.Compare(a.clbit, b.clbit) })
}

// isFinalMCX reports whether step i qualifies as program.finalMCX.
func (p *program) isFinalMCX(i int) bool {
	if len(p.readouts) != 1 || p.steps[i].conditional || p.circuit.GateAt(i) != circuit.X {
		return false
	}
	target := p.circuit.At(i).Targets[0]
	return p.qubits[target].useCount == 1 && p.wireOf[target] == p.readouts[0].wire
}

// findNextStep returns the index of the step to execute after op, the If or Else at index i.
func (p *program) findNextStep(i int, op *circuit.Op, clbits counts.Bits) int {
	if op.Gate == circuit.If && op.Cond.HoldsIn(clbits) {
		return i + 1
	}
	return int(p.steps[i].skipTo)
}

// newBaseOutcome returns a copy of clbits in which the bits of every readout are 0.
func (p *program) newBaseOutcome(clbits counts.Bits) counts.Bits {
	outcome := counts.NewBits(p.keyFormat.BitCount)
	if p.hasMeasurements {
		copy(outcome, clbits)
	}
	for i, word := range p.foreignBits {
		outcome[i] |= word
	}
	for _, r := range p.readouts {
		outcome.Set(r.clbit, false)
		for _, clbit := range r.copies {
			outcome.Set(clbit, false)
		}
	}
	return outcome
}
