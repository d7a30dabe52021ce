package draw

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/text"
)

// maxDeviceQubits is several times the qubit count of any existing device.
const maxDeviceQubits = 1 << 13

// Device draws the coupling graph of d, and highlights the qubits and couplings that c
// uses. c may be nil; its qubit indices are interpreted as physical qubits. In SVG, the
// couplings of a calibrated device are colored by error rate.
//
// Heavy-hex and square lattices use IBM's layout. Any other graph gets a stress layout in
// SVG, and is printed as an adjacency list in text.
func Device(w io.Writer, d *device.Device, c *circuit.Circuit, options Options) error {
	if d.NumQubits() > maxDeviceQubits {
		return fmt.Errorf("a device of %d qubits is %w: the limit is %d", d.NumQubits(), ErrTooLarge, maxDeviceQubits)
	}
	m := &deviceMap{Device: d, roles: make([]role, d.NumQubits()), couplings: map[pair]*coupling{}}
	for _, edge := range d.Edges() {
		best, operational := d.BestEdge(edge.From, edge.To)
		m.couplings[pairOf(edge.From, edge.To)] = &coupling{faulty: !operational, errorRate: best.Error}
	}
	for q := range m.roles {
		if !d.Operational(q) {
			m.roles[q] = faulty
		}
	}
	m.computePositions()
	if c != nil {
		if err := m.highlightCircuit(c); err != nil {
			return err
		}
	}
	if options.Format == SVG {
		return m.writeSVG(w, options)
	}
	_, err := io.WriteString(w, formatHeading(options.Title, m.formatCaption())+m.formatText())
	return err
}

// deviceMap is a device's coupling graph, with positions and highlights.
type deviceMap struct {
	*device.Device
	roles     []role
	couplings map[pair]*coupling
	graph     graph
	positions []point
	lattice   bool
}

type role uint8

const (
	idle role = iota
	faulty
	used
	measured
)

// pair holds two qubit indices in ascending order.
type pair [2]int

func pairOf(a, b int) pair { return pair{min(a, b), max(a, b)} }

type coupling struct {
	faulty, used bool
	errorRate    float64
}

// sortedPairs returns the coupled pairs in lexicographic order.
func (m *deviceMap) sortedPairs() []pair {
	return slices.SortedFunc(maps.Keys(m.couplings), func(a, b pair) int { return slices.Compare(a[:], b[:]) })
}

func (m *deviceMap) computePositions() {
	const maxCircleQubits = 48
	n := m.NumQubits()
	m.graph = make(graph, n)
	for _, p := range m.sortedPairs() {
		m.graph[p[0]], m.graph[p[1]] = append(m.graph[p[0]], p[1]), append(m.graph[p[1]], p[0])
	}
	switch {
	case len(m.couplings) > 0 || !m.AllToAll():
		m.positions, m.lattice = m.graph.computeLayout()
	case n <= maxCircleQubits:
		m.positions = translateToOrigin(layoutCircle(n, 1+float64(n)/(2*math.Pi)))
	default:
		m.positions = layoutRows(n, int(math.Ceil(math.Sqrt(float64(n)))), false)
	}
}

func (m *deviceMap) highlightCircuit(c *circuit.Circuit) error {
	for _, op := range c.All() {
		if op.Gate == circuit.Barrier {
			continue
		}
		for q := range op.Qubits() {
			if q >= m.NumQubits() {
				return fmt.Errorf("the circuit uses qubit %d, but %s has %s", q, m.Name(), text.Plural(m.NumQubits(), "qubit"))
			}
			m.roles[q] = max(m.roles[q], used)
		}
		if op.Gate == circuit.Measure {
			m.roles[op.Targets[0]] = measured
		}
		if op.Width() != 2 || !op.Gate.Unitary() {
			continue
		}
		p := pairOf(op.Operand(0).Index(), op.Operand(1).Index())
		if m.couplings[p] == nil && !m.AllToAll() {
			return fmt.Errorf("the circuit has a gate on qubits %d and %d, which %s does not couple", p[0], p[1], m.Name())
		} else if m.couplings[p] == nil {
			m.couplings[p] = new(coupling)
		}
		m.couplings[p].used = true
	}
	return nil
}

// countQubits returns the number of qubits that have one of roles.
func (m *deviceMap) countQubits(roles ...role) (n int) {
	for _, r := range m.roles {
		if slices.Contains(roles, r) {
			n++
		}
	}
	return n
}

// hasFaults reports whether any qubit or coupling is faulty.
func (m *deviceMap) hasFaults() bool {
	return m.countQubits(faulty) > 0 || slices.ContainsFunc(m.sortedPairs(), func(p pair) bool { return m.couplings[p].faulty })
}

func (m *deviceMap) formatCaption() string {
	caption := sanitizeText(m.Name(), maxNameLength) + ": " + text.Plural(m.NumQubits(), "qubit")
	if m.AllToAll() {
		caption += ", every pair coupled"
	}
	if n := m.countQubits(used, measured); n > 0 {
		caption += fmt.Sprintf(", %d in use", n)
	}
	if !m.Calibrated() {
		return caption + "; no calibration"
	}
	if date := []rune(m.CalibrationDate()); len(date) > 0 {
		caption += "; calibrated " + sanitizeText(string(date[:min(len(date), len("2006-01-02"))]), maxNameLength)
	}
	return caption
}
