package device

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Names lists the forms that [Named] accepts, for help texts.
const Names = "heron, heron133, nighthawk, line:N, grid:RxC, all:N"

// errUnknownName marks a name that matches no built-in device, and so may be a path.
var errUnknownName = errors.New("unknown device")

// Named returns a built-in device, which has no calibration:
//
//	heron      IBM Heron r2 and r3: 156 qubits, heavy-hex
//	heron133   IBM Heron r1: 133 qubits, heavy-hex
//	nighthawk  IBM Nighthawk: 12 rows of 10
//	line:N     N qubits in a row
//	grid:RxC   R rows of C qubits
//	all:N      N qubits, every pair coupled
//
// Each has the gates rz, sx, x and cz, and IBM's numbering. There is no Eagle:
// its ecr is directed, and the directions differ between machines.
func Named(name string, opts Options) (*Device, error) {
	d := &Device{name: strings.ToLower(strings.TrimSpace(name)), supportsIf: true}
	for _, g := range [...]Gate{RZ, SX, X, Measure, Reset, Delay, CZ} {
		d.gates[g] = true
	}
	d.gates[RX], d.gates[RZZ] = opts.Fractional, opts.Fractional

	var err error
	switch family, size, _ := strings.Cut(d.name, ":"); {
	case d.name == "heron" || d.name == "heron156":
		d.buildHeavyHex(8, 16, [2]int{3, 1}, false)
	case d.name == "heron133":
		d.buildHeavyHex(7, 15, [2]int{0, 2}, true)
	case d.name == "nighthawk":
		if opts.Fractional {
			return nil, newFractionalError(d)
		}
		d.buildGrid(12, 10)
	case family == "eagle":
		return nil, errors.New("there is no built-in eagle, because ecr directions differ between machines: pass its conf file")
	case family == "line" || family == "grid" || family == "all":
		err = d.buildFromSize(family, size)
	default:
		return nil, fmt.Errorf("%w %q: the built-in devices are %s", errUnknownName, name, Names)
	}
	if err != nil {
		return nil, fmt.Errorf("device %q: %w", name, err)
	}
	d.findNeighbors()
	return d, nil
}

// FromBasisGates returns an all-to-all device of qubitCount qubits, without IBM's
// restrictions on programs. gates is a comma-separated list of names, of which one
// must be cz, ecr or cx. Unless u or u3 is among them, rz, sx and x are added.
func FromBasisGates(gates string, qubitCount int) (*Device, error) {
	if qubitCount < 0 || qubitCount > MaxQubits {
		return nil, fmt.Errorf("a device has at most %d qubits, not %d", MaxQubits, qubitCount)
	}
	d := &Device{supportsIf: true, allToAll: true, unrestricted: true, qubits: make([]physicalQubit, qubitCount)}
	for name := range strings.FieldsSeq(strings.NewReplacer(",", " ", "u3", "u").Replace(strings.ToLower(gates))) {
		if g, ok := lookupGate(name); ok {
			d.gates[g] = true
		} else if name != "id" {
			return nil, fmt.Errorf("gate set %q: %q is not one of u, rz, sx, x, rx, cz, ecr, cx and rzz", gates, name)
		}
	}
	if !d.gates[U] {
		d.gates[RZ], d.gates[SX], d.gates[X] = true, true, true
	}
	if !d.gates[CZ] && !d.gates[ECR] && !d.gates[CX] {
		return nil, fmt.Errorf("gate set %q needs one of cz, ecr and cx", gates)
	}
	var names []string
	for _, g := range d.Gates() {
		names = append(names, g.String())
	}
	d.name = strings.Join(names, ",")
	d.gates[Measure], d.gates[Reset], d.gates[Delay] = true, true, true
	return d, nil
}

func newFractionalError(d *Device) error {
	return fmt.Errorf("%s has no fractional gates (rx and rzz)", d.name)
}

// buildFromSize builds a line, a grid or a complete graph from the text after the colon.
func (d *Device) buildFromSize(family, size string) error {
	rowText, columnText, example := "1", size, family+":8"
	if family == "grid" {
		rowText, columnText, _ = strings.Cut(size, "x")
		example = "grid:3x4"
	}
	rows, rowErr := strconv.Atoi(rowText)
	columns, columnErr := strconv.Atoi(columnText)
	if rowErr != nil || columnErr != nil || rows < 1 || columns < 1 || rows > MaxQubits/columns {
		return fmt.Errorf("expected a size of 1 to %d qubits, as in %s", MaxQubits, example)
	}
	if family == "all" {
		d.allToAll, d.qubits = true, make([]physicalQubit, columns)
	} else {
		d.buildGrid(rows, columns)
	}
	return nil
}

func (d *Device) buildGrid(rows, columns int) {
	d.qubits = make([]physicalQubit, rows*columns)
	for q := range d.qubits {
		if q%columns > 0 {
			d.addCoupling(q-1, q)
		}
		if q >= columns {
			d.addCoupling(q-columns, q)
		}
	}
}

// buildHeavyHex numbers each row, then the bridge qubits under it. Bridges are in
// every fourth column, from firstBridge[0] under even rows and firstBridge[1]
// under odd ones. With trailingBridges, the last row has bridges too, of degree 1.
func (d *Device) buildHeavyHex(rows, columns int, firstBridge [2]int, trailingBridges bool) {
	var above map[int]int // column to the bridge over this row
	for row := range rows {
		start := len(d.qubits)
		d.qubits = append(d.qubits, make([]physicalQubit, columns)...)
		for column := range columns {
			if column > 0 {
				d.addCoupling(start+column-1, start+column)
			}
			if bridge, ok := above[column]; ok {
				d.addCoupling(bridge, start+column)
			}
		}
		above = map[int]int{}
		for column := firstBridge[row%2]; column < columns && (trailingBridges || row < rows-1); column += 4 {
			above[column] = len(d.qubits)
			d.qubits = append(d.qubits, physicalQubit{})
			d.addCoupling(start+column, above[column])
		}
	}
}

// addCoupling adds each of the device's two-qubit gates in both directions between a and b.
func (d *Device) addCoupling(a, b int) {
	for g := oneQubitGateCount; g < gateCount; g++ {
		if d.gates[g] {
			d.qubits[a].edges = append(d.qubits[a].edges, Edge{Gate: g, From: a, To: b})
			d.qubits[b].edges = append(d.qubits[b].edges, Edge{Gate: g, From: b, To: a})
		}
	}
}
