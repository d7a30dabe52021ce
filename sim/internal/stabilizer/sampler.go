package stabilizer

import (
	"math"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/pauli"
)

// FrameSampler samples a Clifford circuit with Pauli noise, in which conditional blocks
// contain only Pauli gates and noise. Its methods append instructions, and run each on a
// noiseless reference state. Every shot differs from that state by a Pauli frame.
type FrameSampler struct {
	reference    *Tableau
	qubitCount   int
	clbitCount   int
	instructions []instruction
	blockDepth   int // of the open conditional blocks

	// Noise is delayed until an instruction uses one of its sites, so that the noise of a whole
	// layer of gates merges into few channels.
	pendingChannels map[channelKey]int // indices into channels
	emittedCount    int                // of the channels, which are emitted in order
	noisyAt         []int              // by qubit, then by classical bit: the channel count after its last noise

	// Operands that do not fit in an instruction, which holds an index into these.
	gates       []*Gate
	channels    []channel
	conditions  []*circuit.Condition
	observables []observable
}

type opcode uint8

// The operands a and b of the first opcodes index the frame: 2q is the x bit of qubit q,
// and 2q+1 its z bit.
const (
	opXOR     opcode = iota // frame[a] ^= frame[b]
	opSwap                  // exchange frame[a] and frame[b]
	opCX                    // control a, target b, both x indices
	opCZ                    // a and b are x indices
	opGeneric               // gates[index] on the x indices a and b
	opFlip                  // flip frame[a] in the active shots
	opMeasure               // x index a into clbit b; index is the reference outcome
	opReset                 // x index a

	opNoise // channels[index]

	opIf // conditions[index]
	opElse
	opEnd
	opClear
	opObserve // observables[index]
)

type instruction struct {
	opcode      opcode
	a, b, index int32
}

// channel is noise of one kind and strength on several sites. An event occurs at each site in each
// shot independently, so one run of geometric skips covers them all.
type channel struct {
	channelKey
	sites [][2]int32 // the x indices of one or two qubits, or twice a classical bit
}

type channelKey struct {
	pauliCount uint64     // of the errors to choose from: 3 or 15, or 0 for a readout error
	rate       float64    // −ln(1 − the probability of an event)
	acceptance [2]float64 // of a readout error: P(flip | event), by the bit's value
}

type observable struct {
	pauli.String
	referenceValue int
}

var (
	cxImages = [4]uint8{5, 2, 4, 10}
	czImages = [4]uint8{9, 2, 6, 8}
)

// NewFrameSampler returns an empty circuit on qubitCount qubits and clbitCount classical bits.
func NewFrameSampler(qubitCount, clbitCount int) *FrameSampler {
	return &FrameSampler{
		reference: NewTableau(qubitCount), qubitCount: qubitCount, clbitCount: clbitCount,
		pendingChannels: map[channelKey]int{}, noisyAt: make([]int, qubitCount+clbitCount),
	}
}

func (s *FrameSampler) emit(op opcode, a, b, index int) {
	s.instructions = append(s.instructions, instruction{op, int32(a), int32(b), int32(index)})
}

// emitBarrier emits an instruction that all pending noise must precede.
func (s *FrameSampler) emitBarrier(op opcode, index int) {
	s.flushNoise()
	s.emit(op, 0, 0, index)
}

// Gate appends g on the qubits first and second. A one-qubit gate ignores second.
// Within a conditional block, g must be a Pauli gate.
func (s *FrameSampler) Gate(g *Gate, first, second int) {
	a, b := 2*first, 2*second
	if s.blockDepth > 0 {
		for k, index := range [4]int{a, a + 1, b, b + 1} {
			if g.getPauliFactors()>>k&1 != 0 {
				s.emit(opFlip, index, 0, 0)
			}
		}
		return
	}
	s.flushNoiseOn(first, second)
	s.reference.Apply(g, first, second)
	switch x, z := g.images[0], g.images[1]; {
	case g.images == cxImages:
		s.emit(opCX, a, b, 0)
	case g.images == czImages:
		s.emit(opCZ, a, b, 0)
	case g.images[2] != identityImages[2] || g.images[3] != identityImages[3]:
		s.emit(opGeneric, a, b, len(s.gates))
		s.gates = append(s.gates, g)
	default: // a one-qubit gate: at most one XOR, then at most one swap
		if x == 3 {
			s.emit(opXOR, a+1, a, 0)
		} else if z == 3 {
			s.emit(opXOR, a, a+1, 0)
		}
		if x == 2 || z == 1 {
			s.emit(opSwap, a, a+1, 0)
		}
	}
}

// Measure appends a measurement of qubit into clbit.
func (s *FrameSampler) Measure(qubit, clbit int) {
	s.flushNoiseOn(qubit, s.qubitCount+clbit)
	s.reference.Collapse(qubit, false)
	s.emit(opMeasure, 2*qubit, clbit, (1-s.reference.PeekZ(qubit))/2)
}

// Reset appends a reset of qubit to |0⟩.
func (s *FrameSampler) Reset(qubit int) {
	if s.reference.Collapse(qubit, false); s.reference.PeekZ(qubit) < 0 {
		s.reference.ApplyPauli(pauli.X, qubit)
	}
	s.flushNoiseOn(qubit, qubit)
	s.emit(opReset, 2*qubit, 0, 0)
}

// flushNoise emits the pending noise.
func (s *FrameSampler) flushNoise() {
	for ; s.emittedCount < len(s.channels); s.emittedCount++ {
		s.emit(opNoise, 0, 0, s.emittedCount)
	}
	clear(s.pendingChannels)
}

// flushNoiseOn emits the pending noise if it acts on a or b, which index noisyAt.
func (s *FrameSampler) flushNoiseOn(a, b int) {
	if max(s.noisyAt[a], s.noisyAt[b]) > s.emittedCount {
		s.flushNoise()
	}
}

func (s *FrameSampler) addNoise(key channelKey, probability float64, site [2]int32, a, b int) {
	if probability <= 0 {
		return
	}
	// A certain event gets a finite rate, at which missing it has probability e^−700.
	key.rate = min(-math.Log1p(-min(probability, 1)), 700)
	index, ok := s.pendingChannels[key]
	if !ok {
		index, s.pendingChannels[key] = len(s.channels), len(s.channels)
		s.channels = append(s.channels, channel{channelKey: key})
	}
	s.channels[index].sites = append(s.channels[index].sites, site)
	s.noisyAt[a], s.noisyAt[b] = len(s.channels), len(s.channels)
}

// Depolarize appends the channel ρ → (1−strength)ρ + strength·I/d on one or two qubits.
func (s *FrameSampler) Depolarize(strength float64, qubits ...int) {
	a, b, pauliCount := qubits[0], qubits[len(qubits)-1], uint64(1)<<(2*len(qubits))-1
	s.addNoise(channelKey{pauliCount: pauliCount}, strength*float64(pauliCount)/float64(pauliCount+1), [2]int32{int32(2 * a), int32(2 * b)}, a, b)
}

// ReadoutError appends a flip of clbit from 0 with probability p1Given0, and from 1 with
// probability p0Given1.
func (s *FrameSampler) ReadoutError(clbit int, p1Given0, p0Given1 float64) {
	larger, index := max(p1Given0, p0Given1), s.qubitCount+clbit
	s.flushNoiseOn(index, index) // asymmetric errors do not commute
	s.addNoise(channelKey{acceptance: [2]float64{p1Given0 / larger, p0Given1 / larger}}, larger, [2]int32{int32(clbit), int32(clbit)}, index, index)
}

// If opens a block that runs in the shots that satisfy condition.
func (s *FrameSampler) If(condition *circuit.Condition) {
	s.emitBarrier(opIf, len(s.conditions))
	s.conditions, s.blockDepth = append(s.conditions, condition), s.blockDepth+1
}

// Else starts the other branch of the innermost block.
func (s *FrameSampler) Else() { s.emitBarrier(opElse, 0) }

// End closes the innermost block.
func (s *FrameSampler) End() {
	s.emitBarrier(opEnd, 0)
	s.blockDepth--
}

// Finish ends the circuit.
func (s *FrameSampler) Finish() { s.flushNoise() }

// ClearClbits appends an instruction that sets all classical bits to 0.
func (s *FrameSampler) ClearClbits() { s.emitBarrier(opClear, 0) }

// Observe appends the evaluation of an observable, which does not disturb the state.
func (s *FrameSampler) Observe(operators pauli.String) {
	s.emitBarrier(opObserve, len(s.observables))
	s.observables = append(s.observables, observable{operators, s.reference.Expectation(operators)})
}
