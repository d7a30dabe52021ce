package circuit

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/qneuron/qneuron/hsgs"
)

// Size limits of a circuit. They are far above any device, and prevent a mistyped size from exhausting memory.
const (
	MaxQubits   = 1 << 21
	MaxClbits   = 1 << 21
	MaxControls = math.MaxUint16
	MaxNesting  = 256 // of blocks and conditions
)

// Register is a named, contiguous range of qubits or classical bits.
type Register struct {
	Name        string
	First, Size int
	// Scratch marks a classical register that holds intermediate values, and is omitted from outcomes.
	Scratch bool
}

// RegisterOf returns the element of registers that contains the qubit or classical bit index.
func RegisterOf(registers []Register, index int) Register {
	i, _ := slices.BinarySearchFunc(registers, index, func(r Register, index int) int { return r.First + r.Size - 1 - index })
	return registers[i]
}

// Circuit is a list of operations on qubits that start in |0⟩ and classical bits that start at 0. It
// is safe for concurrent reads.
type Circuit struct {
	// Records index into the arenas below and hold no pointers, so the garbage collector does not scan them.
	records  []record
	operands []Qubit
	params   []float64
	payloads []payload
	symbols  symbolTable

	qubitRegisters         []Register
	clbitRegisters         []Register
	qubitCount, clbitCount int
	physical               bool
	phase                  float64
	openMarkers            []Gate // the unclosed Begin, If and Else markers, innermost last
}

type record struct {
	operandOffset uint32 // the operands end at the operandOffset of the next record
	paramOffset   uint32
	aux           uint32 // a classical bit, or 1 plus an index into payloads, or 0
	controlCount  uint16
	gate          Gate
}

type payload struct {
	name       string
	cond       *Condition
	graph      *hsgs.Hypergraph
	assignment *Assignment
	duration   *Duration
}

// New returns an empty circuit with a register "q" of size qubits, or with no register if qubits is 0.
func New(qubits int) *Circuit {
	c := new(Circuit)
	if qubits != 0 {
		_, err := c.AddQubits("q", qubits)
		panicOnError(err)
	}
	return c
}

// NewPhysical is like [New] for a circuit whose qubit i is qubit i of a device.
func NewPhysical(qubits int) *Circuit {
	c := New(qubits)
	c.physical = true
	return c
}

// CopyEmpty returns a circuit with the registers, parameters and global phase of c but no operations.
func (c *Circuit) CopyEmpty() *Circuit {
	return &Circuit{
		qubitRegisters: slices.Clone(c.qubitRegisters), clbitRegisters: slices.Clone(c.clbitRegisters),
		qubitCount: c.qubitCount, clbitCount: c.clbitCount, physical: c.physical, phase: c.phase, symbols: c.symbols.copyWithoutOps(),
	}
}

// CopyEmptyPhysical is like [Circuit.CopyEmpty], but replaces the quantum registers with the given
// number of physical qubits.
func (c *Circuit) CopyEmptyPhysical(qubits int) *Circuit {
	empty := NewPhysical(qubits)
	empty.clbitRegisters, empty.clbitCount, empty.phase = slices.Clone(c.clbitRegisters), c.clbitCount, c.phase
	empty.symbols = c.symbols.copyWithoutOps()
	return empty
}

// Clone returns an independent copy of c.
func (c *Circuit) Clone() *Circuit {
	clone := c.CopyEmpty()
	clone.records, clone.operands, clone.params = slices.Clone(c.records), slices.Clone(c.operands), slices.Clone(c.params)
	clone.payloads, clone.openMarkers = slices.Clone(c.payloads), slices.Clone(c.openMarkers)
	clone.symbols.ops = slices.Clone(c.symbols.ops)
	return clone
}

// AddQubits declares a register after the qubits that c already has.
func (c *Circuit) AddQubits(name string, size int) (Register, error) {
	return addRegister(&c.qubitRegisters, &c.qubitCount, MaxQubits, name, size)
}

// AddClbits declares a register after the classical bits that c already has.
func (c *Circuit) AddClbits(name string, size int) (Register, error) {
	return addRegister(&c.clbitRegisters, &c.clbitCount, MaxClbits, name, size)
}

// AddScratchBits is like [Circuit.AddClbits] for a register that is omitted from outcomes.
func (c *Circuit) AddScratchBits(name string, size int) (Register, error) {
	register, err := c.AddClbits(name, size)
	if err == nil {
		register.Scratch = true
		c.clbitRegisters[len(c.clbitRegisters)-1] = register
	}
	return register, err
}

func addRegister(registers *[]Register, total *int, limit int, name string, size int) (Register, error) {
	if size < 1 || size > limit-*total {
		return Register{}, fmt.Errorf("register %s has size %d: the minimum is 1, and the limit for a circuit is %d", name, size, limit)
	}
	register := Register{Name: name, First: *total, Size: size}
	*registers = append(*registers, register)
	*total += size
	return register, nil
}

// UsePhysical marks c as physical and widens it to at least the given number of qubits. It serves
// parsers that discover the width incrementally, and returns an error if c has a logical quantum
// register.
func (c *Circuit) UsePhysical(qubits int) error {
	switch {
	case !c.physical && c.qubitCount > 0:
		return fmt.Errorf("physical qubits cannot be mixed with the declared register %s", c.qubitRegisters[0].Name)
	case qubits > MaxQubits:
		return fmt.Errorf("%d qubits exceed the limit of %d", qubits, MaxQubits)
	case qubits > c.qubitCount:
		c.qubitCount, c.qubitRegisters = qubits, []Register{{Name: "q", Size: qubits}}
	}
	c.physical = true
	return nil
}

// Qubits returns the number of declared qubits.
func (c *Circuit) Qubits() int { return c.qubitCount }

// Clbits returns the number of declared classical bits.
func (c *Circuit) Clbits() int { return c.clbitCount }

// QubitRegisters returns the quantum registers in order. The caller must not change them.
func (c *Circuit) QubitRegisters() []Register { return c.qubitRegisters }

// ClbitRegisters returns the classical registers in order. The caller must not change them.
func (c *Circuit) ClbitRegisters() []Register { return c.clbitRegisters }

// Physical reports whether qubit i of c means qubit i of a device.
func (c *Circuit) Physical() bool { return c.physical }

// Phase returns the numeric part of the global phase, in [−π, π].
func (c *Circuit) Phase() float64 { return c.phase }

// AddPhase multiplies the whole circuit by e^(i·angle).
func (c *Circuit) AddPhase(angle float64) *Circuit {
	c.phase = math.Remainder(c.phase+angle, 2*math.Pi)
	return c
}

// Len returns the number of operations, counting markers, and a hypergraph as one.
func (c *Circuit) Len() int { return len(c.records) }

// Reserve grows the capacity of c by the given numbers of operations, qubit operands and parameters.
func (c *Circuit) Reserve(ops, operands, params int) {
	c.records, c.operands, c.params = slices.Grow(c.records, ops), slices.Grow(c.operands, operands), slices.Grow(c.params, params)
}

// Append checks op and adds a copy of it to the end of c.
func (c *Circuit) Append(op Op) error {
	if len(op.Exprs) != 0 {
		return c.appendSymbolic(&op)
	}
	if err := c.checkOperands(op.Gate, op.Controls, op.Targets, op.Params); err != nil {
		return err
	}
	aux := 0
	if !op.Gate.HasMatrix() {
		if err := c.checkDetails(&op); err != nil {
			return err
		}
		aux = c.storeDetails(&op)
	}
	c.appendRecord(op.Gate, op.Controls, op.Targets, op.Params, aux)
	return nil
}

// addGate is [Circuit.Add] without an Op, so that controls, targets and params do not escape to the heap.
func (c *Circuit) addGate(g Gate, controls, targets []Qubit, params []float64) *Circuit {
	panicOnError(c.checkOperands(g, controls, targets, params))
	if !g.HasMatrix() && g != Reset && g != Barrier {
		return c.Add(Op{Gate: g, Targets: slices.Clone(targets), Params: slices.Clone(params)})
	}
	c.appendRecord(g, controls, targets, params, 0)
	return c
}

// storeDetails updates the marker stack, stores the payload of op, and returns the aux field of its record.
func (c *Circuit) storeDetails(op *Op) int {
	switch op.Gate {
	case Begin, If, While:
		c.openMarkers = append(c.openMarkers, op.Gate)
	case Else:
		c.openMarkers[len(c.openMarkers)-1] = Else
	case End:
		c.openMarkers = c.openMarkers[:len(c.openMarkers)-1]
	}
	switch {
	case op.Gate.hasFlag(flagClbit):
		return op.Clbit
	case op.Gate.hasFlag(flagPayload) || op.Duration != nil:
		c.payloads = append(c.payloads, payload{op.Name, op.Cond, op.Graph, op.Assignment, op.Duration})
		return len(c.payloads)
	}
	return 0
}

func (c *Circuit) appendRecord(g Gate, controls, targets []Qubit, params []float64, aux int) {
	c.records = append(growByDoubling(c.records, 1), record{uint32(len(c.operands)), uint32(len(c.params)), uint32(aux), uint16(len(controls)), g})
	c.operands = append(append(growByDoubling(c.operands, len(controls)+len(targets)), controls...), targets...)
	if len(params) > 0 {
		c.params = append(growByDoubling(c.params, len(params)), params...)
	}
}

// growByDoubling ensures capacity for n more elements. The built-in append grows a large slice by
// only a quarter, which copies a long circuit about five times.
func growByDoubling[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

// GateAt returns the gate of operation i, at less cost than [Circuit.At].
func (c *Circuit) GateAt(i int) Gate { return c.records[i].gate }

// At returns operation i.
func (c *Circuit) At(i int) (op Op) {
	r := c.records[i]
	end := len(c.operands)
	if i+1 < len(c.records) {
		end = int(c.records[i+1].operandOffset)
	}
	split, paramsEnd := int(r.operandOffset)+int(r.controlCount), int(r.paramOffset)+gateTable[r.gate].paramCount
	op.Gate = r.gate
	op.Controls, op.Targets = c.operands[r.operandOffset:split:split], c.operands[split:end:end]
	op.Params = c.params[r.paramOffset:paramsEnd:paramsEnd]
	switch {
	case r.gate.hasFlag(flagClbit):
		op.Clbit = int(r.aux)
	case r.aux != 0:
		e := &c.payloads[r.aux-1]
		op.Name, op.Cond, op.Graph, op.Assignment, op.Duration = e.name, e.cond, e.graph, e.assignment, e.duration
	case len(c.symbols.ops) != 0 && len(op.Params) != 0:
		op.Exprs = c.symbols.findExprs(i)
	}
	return op
}

// All yields the operations with their indices. It allocates nothing.
func (c *Circuit) All() iter.Seq2[int, Op] {
	return func(yield func(int, Op) bool) {
		for i := range c.records {
			if !yield(i, c.At(i)) {
				return
			}
		}
	}
}

// Expanded yields the operations with each hypergraph as its C^kZ gates. The
// slices of such a gate are valid only until the next one is yielded.
func (c *Circuit) Expanded() iter.Seq[Op] {
	return func(yield func(Op) bool) {
		var qubits []Qubit
		for _, op := range c.All() {
			if op.Gate != Hypergraph {
				if !yield(op) {
					return
				}
				continue
			}
			for edge := range op.Graph.Edges() {
				qubits = qubits[:0]
				for vertex := range edge.Qubits() {
					qubits = append(qubits, op.Targets[vertex])
				}
				last := len(qubits) - 1
				if !yield(Op{Gate: Z, Controls: qubits[:last], Targets: qubits[last:]}) {
					return
				}
			}
		}
	}
}

// UsedQubits returns, in ascending order, the qubits on which any operation but a barrier acts.
func (c *Circuit) UsedQubits() []int {
	used := make([]bool, c.qubitCount)
	for _, op := range c.All() {
		for q := range op.Qubits() {
			used[q] = used[q] || op.Gate != Barrier
		}
	}
	var qubits []int
	for q := range used {
		if used[q] {
			qubits = append(qubits, q)
		}
	}
	return qubits
}
