package sim

import (
	"maps"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim/internal/density"
)

// This file translates a program into density matrix networks. The outcome of a mid-circuit
// measurement becomes a further wire of the network, which controls the gates that depend on it, and
// is traced out once its bit is overwritten. An outcome with other uses is enumerated instead, which
// doubles the number of networks.

// measurementRecord is one assignment of the enumerated outcomes, with the network conditioned on it.
type measurementRecord struct {
	*simulation
	network          *density.Network
	clbits           counts.Bits // the values of those without a wire
	wireClbits       counts.Bits
	wireOfClbit      map[int]int
	weight           float64 // probability of the readout errors that no map on a qubit includes
	pendingOutcomes  uint64  // outcomes not yet consumed, the next in the lowest bit
	outcomeCount     int
	transferMatrices map[gateKey]*density.PTM2
}

// gateKey identifies a parameterless two-qubit gate, whose transfer matrix is cached.
type gateKey struct {
	gate     circuit.Gate
	controls int
	negated  bool
}

var (
	identityMap = density.Diagonal(1, 1, 1, 1)
	// copyOutcome measures its first wire into its second, which is |0⟩.
	copyOutcome = density.Select(&[2]density.PTM1{identityMap, density.FlipBit(1, 1)})
)

// findWireClbits returns the classical bits whose outcomes can be wires, or nil if there are none:
// those that are measured unconditionally, and only read by conditions for which isSelection holds.
func (p *program) findWireClbits() counts.Bits {
	measured, excluded := counts.NewBits(p.circuit.Clbits()), counts.NewBits(p.circuit.Clbits())
	exclude := func(first, width int) { excluded.SetRange(first, first+width) }
	for i, step := range p.steps {
		switch gate := p.circuit.GateAt(i); {
		case !step.live:
		case gate == circuit.Measure && !step.conditional:
			measured.Set(p.circuit.At(i).Clbit, true)
		case gate == circuit.Measure, gate == circuit.Store, gate == circuit.If && !p.isSelection(i):
			op := p.circuit.At(i)
			op.VisitClbits(exclude, exclude)
		}
	}
	for i := range measured {
		measured[i] &^= excluded[i]
	}
	if !slices.ContainsFunc(measured, func(word uint64) bool { return word != 0 }) {
		return nil
	}
	return measured
}

// isSelection reports whether the If at index i reads one bit, and its branches contain only gates,
// channels and resets on one qubit.
func (p *program) isSelection(i int) bool {
	if p.circuit.At(i).Cond.Width != 1 {
		return false
	}
	for i++; i < len(p.steps); i++ {
		switch op := p.circuit.At(i); {
		case op.Gate == circuit.End:
			return true
		case op.Gate == circuit.Begin, op.Gate == circuit.If, p.steps[i].live && op.Gate != circuit.Else && (op.Width() != 1 || op.Gate == circuit.Measure):
			return false
		}
	}
	return false
}

func (s *simulation) newMeasurementRecord(wireClbits counts.Bits, outcomeBits uint64) *measurementRecord {
	return &measurementRecord{
		simulation: s, network: density.NewNetwork(s.wireCount), clbits: counts.NewBits(s.circuit.Clbits()),
		wireClbits: wireClbits, wireOfClbit: map[int]int{},
		weight: 1, pendingOutcomes: outcomeBits, transferMatrices: map[gateKey]*density.PTM2{},
	}
}

func (rec *measurementRecord) buildNetwork() {
	for i := 0; i < len(rec.steps); i++ {
		switch op := rec.circuit.At(i); {
		case !rec.steps[i].live:
		case op.Gate.Class() == circuit.Marker && !rec.readsWire(&op):
			i = rec.findNextStep(i, &op, rec.clbits) - 1
		default:
			i += rec.appendStep(i, &op)
		}
	}
}

// readsWire reports whether op is an If on a classical bit that has a wire.
func (rec *measurementRecord) readsWire(op *circuit.Op) bool {
	return op.Gate == circuit.If && op.Cond.Width == 1 && rec.wireOfClbit[op.Cond.First] != 0
}

// listReadouts returns the program's readouts, and one for each bit on a wire that they do not overwrite.
func (rec *measurementRecord) listReadouts() []readout {
	readouts := slices.Clone(rec.readouts)
	for _, clbit := range slices.Sorted(maps.Keys(rec.wireOfClbit)) {
		if rec.needsOutcomes() && !slices.ContainsFunc(rec.readouts, func(r readout) bool { return r.writesTo(circuit.Register{First: clbit, Size: 1}) }) {
			readouts = append(readouts, readout{wire: int32(rec.wireOfClbit[clbit]), clbit: clbit})
		}
	}
	return readouts
}

func buildTerminals(readouts []readout) (terminals []density.Terminal) {
	for _, r := range readouts {
		terminals = append(terminals, make([]density.Terminal, max(int(r.wire)+1-len(terminals), 0))...)
		terminals[r.wire] = density.Measurement(r.p1Given0, r.p0Given1)
	}
	return terminals
}

// takeNextOutcome assigns the record's next outcome to clbit and returns it.
func (rec *measurementRecord) takeNextOutcome(clbit int) (one bool) {
	one = rec.pendingOutcomes&1 != 0
	rec.pendingOutcomes, rec.outcomeCount = rec.pendingOutcomes>>1, rec.outcomeCount+1
	rec.clbits.Set(clbit, one)
	return one
}

// appendStep adds step i to the network, and returns the number of following steps that it absorbed.
func (rec *measurementRecord) appendStep(i int, op *circuit.Op) (absorbed int) {
	wire := func(k int) int { return int(rec.wireOf[op.Operand(k).Index()]) }
	switch p := op.Params; {
	case op.Gate == circuit.If:
		return rec.appendSelection(i, op.Cond)
	case op.Gate == circuit.Measure && rec.wireClbits != nil && rec.wireClbits.IsSet(op.Clbit):
		rec.clbits.Set(op.Clbit, false)
		rec.wireOfClbit[op.Clbit] = rec.network.AddQubit()
		rec.network.Apply2(copyOutcome, wire(0), rec.wireOfClbit[op.Clbit])
	case op.Gate == circuit.Measure:
		// Absorbing the readout error that follows uses one outcome of the record instead of two.
		var r readout
		if i+1 < len(rec.steps) && rec.steps[i+1].live {
			if next := rec.circuit.At(i + 1); next.Gate == circuit.ReadoutError && next.Clbit == op.Clbit {
				r.p1Given0, r.p0Given1, absorbed = next.Params[0], next.Params[1], 1
			}
		}
		zero, one := r.probabilityOfReadingOne(0), r.probabilityOfReadingOne(1)
		if !rec.takeNextOutcome(op.Clbit) {
			zero, one = 1-zero, 1-one
		}
		rec.network.Apply1(density.Project(zero, one), wire(0))
	case op.Gate == circuit.ReadoutError && rec.wireOfClbit[op.Clbit] != 0:
		rec.network.Apply1(density.FlipBit(p[0], p[1]), rec.wireOfClbit[op.Clbit])
	case op.Gate == circuit.ReadoutError:
		was := rec.clbits.IsSet(op.Clbit)
		rec.weight *= [2]float64{1 - p[boolToInt(was)], p[boolToInt(was)]}[boolToInt(rec.takeNextOutcome(op.Clbit) != was)]
	case op.Gate == circuit.Store:
		op.Assignment.ApplyTo(rec.clbits)
	case op.Width() == 1:
		rec.network.Apply1(buildTransferMatrix1(op), wire(0))
	case op.Gate == circuit.Depolarize:
		rec.network.Apply2(density.Depolarize2(p[0]), wire(0), wire(1))
	default:
		rec.network.Apply2(rec.getTransferMatrix(op), wire(0), wire(1))
	}
	return absorbed
}

// appendSelection adds the branches of the If at index first, each step controlled by the wire of the
// condition's bit. It returns the number of steps up to the End.
func (rec *measurementRecord) appendSelection(first int, condition *circuit.Condition) (absorbed int) {
	var holds [2]bool // by the value of the bit
	for _, value := range []int{1, 0} {
		rec.clbits.Set(condition.First, value == 1)
		holds[value] = condition.HoldsIn(rec.clbits)
	}
	for i := first + 1; ; i++ {
		switch op := rec.circuit.At(i); {
		case op.Gate == circuit.End:
			return i - first
		case op.Gate == circuit.Else:
			holds = [2]bool{!holds[0], !holds[1]}
		case rec.steps[i].live:
			selected := [2]density.PTM1{identityMap, identityMap}
			for value := range selected {
				if holds[value] {
					selected[value] = buildTransferMatrix1(&op)
				}
			}
			rec.network.Apply2(density.Select(&selected), rec.wireOfClbit[condition.First], int(rec.wireOf[op.Targets[0]]))
		}
	}
}

// buildTransferMatrix1 returns the map of a gate, channel or reset on one qubit.
func buildTransferMatrix1(op *circuit.Op) density.PTM1 {
	switch p := op.Params; op.Gate {
	case circuit.Reset:
		return density.Relax(0, 0)
	case circuit.ThermalRelaxation:
		return density.Relax(p[0], p[1])
	case circuit.Depolarize:
		return density.Diagonal(1, 1-p[0], 1-p[0], 1-p[0])
	case circuit.Hypergraph:
		sign := float64(op.Graph.Signs().At(1))
		return density.Diagonal(1, sign, sign, 1)
	}
	return density.Unitary1(op.Gate.Matrix2(op.Params...))
}

func (rec *measurementRecord) getTransferMatrix(op *circuit.Op) *density.PTM2 {
	if len(op.Params) > 0 || op.Gate == circuit.Hypergraph {
		return density.Unitary2(buildMatrix4(op))
	}
	key := gateKey{op.Gate, len(op.Controls), op.Operand(0).Negated()}
	if rec.transferMatrices[key] == nil {
		rec.transferMatrices[key] = density.Unitary2(buildMatrix4(op))
	}
	return rec.transferMatrices[key]
}

// buildMatrix4 returns the matrix of an op on two qubits, of which the first may be a control. An op
// on one qubit is extended with the identity.
func buildMatrix4(op *circuit.Op) (m circuit.Matrix4) {
	switch {
	case op.Gate == circuit.Hypergraph:
		for i := range m {
			m[i][i] = complex(float64(op.Graph.Signs().At(i%(1<<op.Width()))), 0)
		}
	case op.Width() == 1:
		m = circuit.Tensor(op.Gate.Matrix2(op.Params...), pauliMatrices[pauli.I])
	case len(op.Controls) == 0:
		m = op.Gate.Matrix4(op.Params...)
	default:
		on, u := boolToInt(!op.Controls[0].Negated()), op.Gate.Matrix2(op.Params...)
		m[1-on][1-on], m[3-on][3-on] = 1, 1
		m[on][on], m[on][2+on], m[2+on][on], m[2+on][2+on] = u[0][0], u[0][1], u[1][0], u[1][1]
	}
	return m
}
