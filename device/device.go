// Package device describes a compilation target: its qubits, native gates,
// coupling map and calibration.
//
// A device is built in ([Named]), or comes from basis gates ([FromBasisGates]) or from
// the conf and props files that IBM publishes ([Load]). Only the last can have
// a calibration. [Device.Check] reports whether a circuit can run on a device as
// written, and [Device.Estimate] predicts its duration and success probability.
//
// Times are in seconds. A Device is immutable and safe for concurrent use.
package device

import (
	"cmp"
	"slices"
	"time"
)

// MaxQubits is the width of the largest device. It is far above any machine,
// and keeps an absurd size from exhausting memory.
const MaxQubits = 1 << 16

// Gate is a native instruction.
type Gate uint8

// The instructions that a device can offer.
const (
	RZ Gate = iota
	SX
	X
	RX // fractional
	U  // any one-qubit gate, only on a device from [FromBasisGates]
	Measure
	Reset
	Delay
	CZ
	ECR
	CX
	RZZ // fractional, for angles from 0 to π/2
	gateCount

	oneQubitGateCount = CZ
)

var gateNames = [gateCount]string{"rz", "sx", "x", "rx", "u", "measure", "reset", "delay", "cz", "ecr", "cx", "rzz"}

// String returns the gate's name in OpenQASM and in IBM's files.
func (g Gate) String() string { return gateNames[g] }

// NumQubits returns the number of qubits that the gate acts on.
func (g Gate) NumQubits() int {
	if g < oneQubitGateCount {
		return 1
	}
	return 2
}

func (g Gate) isFractional() bool { return g == RX || g == RZZ }

func lookupGate(name string) (Gate, bool) {
	i := slices.Index(gateNames[:], name)
	return Gate(i), i >= 0
}

// InstructionProperties is the calibration of one gate on specific qubits. It is zero on a device
// without calibration.
type InstructionProperties struct {
	Error    float64
	Duration float64
}

// Faulty reports whether the gate has an error of 1. IBM accepts a circuit that
// uses such a gate, and returns noise.
func (q InstructionProperties) Faulty() bool { return q.Error >= 1 }

// Qubit is the calibration of one qubit.
type Qubit struct {
	T1, T2       float64 // 0 where unknown; T2 is as published, and may exceed 2·T1
	ReadoutError float64
	Read0Given1  float64 // the probability of reading 0 from |1⟩; ReadoutError where unknown
	Read1Given0  float64 // the probability of reading 1 from |0⟩; ReadoutError where unknown
}

// Edge is a two-qubit gate that the device offers, with its operands in order.
type Edge struct {
	Gate     Gate
	From, To int
	InstructionProperties
}

// Options apply to built-in and loaded devices alike.
type Options struct {
	// Fractional adds rx and rzz, which IBM's Heron devices accept only from a
	// backend opened with use_fractional_gates=True.
	Fractional bool
	// Name, if not empty, replaces the backend_name of both files of a loaded device.
	Name string
}

// Device is a compilation target.
type Device struct {
	name            string
	date            string
	dt              float64
	alignment       int // of delays, in units of dt
	repetitionDelay float64
	calibrated      bool
	supportsIf      bool // supports if and else
	allToAll        bool // every pair is coupled, and no qubit lists edges
	unrestricted    bool // IBM's restrictions on programs do not apply
	gates           [gateCount]bool
	qubits          []physicalQubit
}

// physicalQubit holds the calibration and the couplings of one qubit.
type physicalQubit struct {
	Qubit
	oneQubit  [oneQubitGateCount]InstructionProperties
	edges     []Edge // outgoing, including faulty ones
	neighbors []int
}

// Name returns the built-in name, the list of basis gates, or the backend_name.
func (d *Device) Name() string { return d.name }

// NumQubits returns the number of qubits, including faulty ones.
func (d *Device) NumQubits() int { return len(d.qubits) }

// Calibrated reports whether errors and durations are known.
func (d *Device) Calibrated() bool { return d.calibrated }

// CalibrationDate returns the date of the calibration as written in the props file.
func (d *Device) CalibrationDate() string { return d.date }

// CalibrationTime returns [Device.CalibrationDate] as a time, or the zero time if it is unknown.
func (d *Device) CalibrationTime() time.Time { return parseDate(d.date) }

// DT returns the length of the device's unit of time, dt, or 0 if it is unknown.
func (d *Device) DT() float64 { return d.dt }

// Alignment returns the number of dt of which every delay must be a multiple.
func (d *Device) Alignment() int { return max(d.alignment, 1) }

// RepetitionDelay returns the time between shots, or 0 if it is unknown.
func (d *Device) RepetitionDelay() float64 { return d.repetitionDelay }

// AllToAll reports whether every pair of qubits is coupled, all equally well.
func (d *Device) AllToAll() bool { return d.allToAll }

// HasConditions reports whether the device offers if and else.
func (d *Device) HasConditions() bool { return d.supportsIf }

// Has reports whether the device offers g anywhere.
func (d *Device) Has(g Gate) bool { return d.gates[g] }

// Gates returns the instructions that the device offers.
func (d *Device) Gates() (gates []Gate) {
	for g := range gateCount {
		if d.gates[g] {
			gates = append(gates, g)
		}
	}
	return gates
}

// Qubit returns the calibration of qubit q.
func (d *Device) Qubit(q int) Qubit { return d.qubits[q].Qubit }

// Operational reports whether qubit q can be rotated and measured.
func (d *Device) Operational(q int) bool {
	local := &d.qubits[q].oneQubit
	return !local[RZ].Faulty() && !local[SX].Faulty() && !local[X].Faulty() && !local[Measure].Faulty()
}

// Properties returns the calibration of g on the given qubits, in that order, and
// whether the device offers it there. A faulty gate is still offered.
func (d *Device) Properties(g Gate, qubits ...int) (InstructionProperties, bool) {
	if !d.gates[g] || len(qubits) != g.NumQubits() || slices.Min(qubits) < 0 || slices.Max(qubits) >= len(d.qubits) {
		return InstructionProperties{}, false
	}
	from := &d.qubits[qubits[0]]
	if len(qubits) == 1 {
		return from.oneQubit[g], true
	}
	for _, edge := range from.edges {
		if edge.Gate == g && edge.To == qubits[1] {
			return edge.InstructionProperties, true
		}
	}
	return InstructionProperties{}, d.allToAll && qubits[0] != qubits[1]
}

// Neighbours returns, in ascending order, the operational qubits that a non-faulty cz, ecr
// or cx joins to q in either direction. A faulty qubit has none. The caller must
// not change the result.
func (d *Device) Neighbours(q int) []int {
	if !d.allToAll {
		return d.qubits[q].neighbors
	}
	others := make([]int, 0, len(d.qubits)-1)
	for other := range d.qubits {
		if other != q {
			others = append(others, other)
		}
	}
	return others
}

// BestEdge returns the non-faulty cz, ecr or cx of least error between a and b, in
// whichever direction the device runs it. A tie goes to the edge from a.
func (d *Device) BestEdge(a, b int) (best Edge, ok bool) {
	if !d.Operational(a) || !d.Operational(b) {
		return best, false
	}
	for _, g := range [...]Gate{CZ, ECR, CX} {
		for _, at := range [...][2]int{{a, b}, {b, a}} {
			if q, offered := d.Properties(g, at[0], at[1]); offered && !q.Faulty() && (!ok || q.Error < best.Error) {
				best, ok = Edge{g, at[0], at[1], q}, true
			}
		}
	}
	return best, ok
}

// Edges returns every two-qubit gate that the device offers, including faulty ones, ordered by
// their qubits. An all-to-all device lists none.
func (d *Device) Edges() []Edge {
	var edges []Edge
	for i := range d.qubits {
		edges = append(edges, d.qubits[i].edges...)
	}
	slices.SortFunc(edges, func(a, b Edge) int {
		return cmp.Or(a.From-b.From, a.To-b.To, cmp.Compare(a.Gate, b.Gate))
	})
	return edges
}

// findNeighbors fills the adjacency lists once all edges are added and calibrated.
func (d *Device) findNeighbors() {
	for q := range d.qubits {
		for _, edge := range d.qubits[q].edges {
			if edge.Gate != RZZ && !edge.Faulty() && d.Operational(q) && d.Operational(edge.To) {
				d.qubits[q].neighbors = append(d.qubits[q].neighbors, edge.To)
				d.qubits[edge.To].neighbors = append(d.qubits[edge.To].neighbors, q)
			}
		}
	}
	for q := range d.qubits {
		slices.Sort(d.qubits[q].neighbors)
		d.qubits[q].neighbors = slices.Compact(d.qubits[q].neighbors)
	}
}
