package device

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/qneuron/qneuron/circuit"
)

const (
	// maxConditionBits is the widest comparison that IBM's control electronics make.
	maxConditionBits = 32
	// rzzTolerance is the amount by which IBM lets an rzz angle exceed π/2.
	rzzTolerance = 1e-10
)

// reservedNames holds Python's keywords and the attributes of Qiskit's DataBin. A
// classical register with such a name cannot be read back.
const reservedNames = " False None True and as assert async await break class continue def del elif else except" +
	" finally for from global if import in is lambda nonlocal not or pass raise return try while with yield" +
	" shape size ndim keys values items "

// circuitGates maps each native instruction to its gate and control count in package circuit.
var circuitGates = [gateCount]struct {
	gate     circuit.Gate
	controls int
}{
	RZ: {circuit.RZ, 0}, SX: {circuit.SX, 0}, X: {circuit.X, 0}, RX: {circuit.RX, 0}, U: {circuit.U, 0},
	Measure: {circuit.Measure, 0}, Reset: {circuit.Reset, 0}, Delay: {circuit.Delay, 0},
	CZ: {circuit.Z, 1}, ECR: {circuit.ECR, 0}, CX: {circuit.X, 1}, RZZ: {circuit.RZZ, 0},
}

// findNativeGate returns the native instruction that op is, if any. Its qubits are
// those of op, with a control first.
func findNativeGate(op circuit.Op) (Gate, bool) {
	for g, s := range circuitGates {
		if s.gate == op.Gate && s.controls == len(op.Controls) {
			return Gate(g), s.controls == 0 || !op.Controls[0].Negated()
		}
	}
	return 0, false
}

// Op returns g as an operation of a circuit. The result aliases qubits and params.
func (g Gate) Op(qubits []circuit.Qubit, params ...float64) circuit.Op {
	s := circuitGates[g]
	return circuit.Op{Gate: s.gate, Controls: qubits[:s.controls], Targets: qubits[s.controls:], Params: params}
}

// PropertiesOf is [Device.Properties] for an operation on the device's qubits.
func (d *Device) PropertiesOf(op circuit.Op) (InstructionProperties, bool) {
	switch g, native := findNativeGate(op); {
	case !native:
		return InstructionProperties{}, false
	case g.NumQubits() == 2:
		return d.Properties(g, op.Operand(0).Index(), op.Operand(1).Index())
	default:
		return d.Properties(g, op.Targets[0].Index())
	}
}

// Check returns nil if the device can run c as written, with qubit i of c on physical
// qubit i, and otherwise the first violation. It is stricter than IBM's own check in
// one way: it rejects faulty gates.
func (d *Device) Check(c *circuit.Circuit) error {
	if c.Qubits() > len(d.qubits) {
		return fmt.Errorf("the circuit has %d qubits, but %s has %d", c.Qubits(), d.name, len(d.qubits))
	}
	if err := d.CheckProgram(c); err != nil {
		return err
	}
	if problem := d.findUnloadable(c); problem != "" {
		return fmt.Errorf("the circuit has %s, which IBM's service does not load: compile the circuit for %s", problem, d.name)
	}
	for _, op := range c.All() {
		if op.Duration != nil {
			return fmt.Errorf("the circuit has a stretch, a durationof or a box, which must first be scheduled: compile the circuit for %s", d.name)
		}
		if op.Gate == circuit.Barrier || op.Gate == circuit.Store || op.Gate.Class() == circuit.Marker {
			continue
		}
		if err := d.checkNativeOp(op); err != nil {
			return err
		}
	}
	return nil
}

func (d *Device) checkNativeOp(op circuit.Op) error {
	g, native := findNativeGate(op)
	properties, offered := d.PropertiesOf(op)
	switch {
	case !native || !d.gates[g]:
		return fmt.Errorf("%s is not an instruction of %s, which has %v", describeOp(op), d.name, d.Gates())
	case !offered:
		return fmt.Errorf("%s does not offer %s: the qubits are not coupled, or not in that order", d.name, describeOp(op))
	case properties.Faulty():
		return fmt.Errorf("%s is faulty on %s", describeOp(op), d.name)
	case g == RZZ && !d.HasUnboundedRZZ() && !(op.Params[0] >= 0 && op.Params[0] <= math.Pi/2+rzzTolerance):
		return fmt.Errorf("%s has the angle %v, but %s accepts only 0 to π/2", describeOp(op), op.ParamExpr(0), d.name)
	}
	return nil
}

// HasUnboundedRZZ reports whether the device offers rzz for every angle, and so for a symbolic one.
func (d *Device) HasUnboundedRZZ() bool { return d.gates[RZZ] && d.unrestricted }

func describeOp(op circuit.Op) string {
	kind := op.Gate.Kind(len(op.Controls))
	if slices.ContainsFunc(op.Controls, circuit.Qubit.Negated) {
		kind = "negatively controlled " + op.Gate.String()
	}
	if op.Width() == 1 {
		return fmt.Sprintf("%s on qubit %d", kind, op.Targets[0])
	}
	qubits := slices.Collect(op.Qubits())
	return fmt.Sprintf("%s on qubits %v", kind, qubits[:min(len(qubits), 8)])
}

// CheckProgram is the part of [Device.Check] that no choice of gates or qubits
// can fix: unsupported instructions, IBM's rules for conditions, and
// the names of the classical registers.
func (d *Device) CheckProgram(c *circuit.Circuit) error {
	for _, register := range c.ClbitRegisters() {
		if !d.unrestricted && !isValidRegisterName(register.Name) {
			return fmt.Errorf("IBM's runtime cannot return a classical register named %q: rename it, to c or meas for example", register.Name)
		}
	}
	var open []circuit.Gate
	couplerErr := d.CheckCouplers()
	for _, op := range c.All() {
		if op.Gate.Unitary() {
			if couplerErr != nil && op.Width() > 1 {
				return couplerErr
			}
			continue
		}
		if err := d.checkInstruction(op, slices.Contains(open, circuit.If)); err != nil {
			return err
		}
		switch op.Gate {
		case circuit.If, circuit.While, circuit.Begin:
			open = append(open, op.Gate)
		case circuit.End:
			open = open[:len(open)-1]
		}
	}
	return nil
}

func (d *Device) checkInstruction(op circuit.Op, insideIf bool) error {
	switch g := op.Gate; {
	case g.Class() == circuit.Channel:
		return fmt.Errorf("%v is a noise channel, which no device runs", g)
	case g == circuit.Reset && !d.gates[Reset], g == circuit.Delay && !d.gates[Delay], g == circuit.If && !d.supportsIf:
		return fmt.Errorf("the circuit uses %v, which %s lacks", g, d.name)
	case d.unrestricted:
	case g == circuit.While:
		return fmt.Errorf("the circuit has a while loop on measured bits, which %s cannot run", d.name)
	case g == circuit.Store:
		return fmt.Errorf("the circuit assigns to classical bits other than by a measurement, which %s cannot do", d.name)
	case insideIf && (g == circuit.Measure || g == circuit.Reset):
		return fmt.Errorf("the circuit has %v inside an if, which %s does not allow", g, d.name)
	case g == circuit.If && op.Cond.Expr == nil && op.Cond.Width > maxConditionBits:
		return fmt.Errorf("an if compares %d bits, but %s compares at most %d", op.Cond.Width, d.name, maxConditionBits)
	}
	return nil
}

func isValidRegisterName(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != "" && name[0] != '_' && !strings.Contains(reservedNames, " "+name+" ")
}

// CheckCouplers returns an error if the calibration marks every two-qubit gate as faulty.
func (d *Device) CheckCouplers() error {
	if !d.calibrated || len(d.qubits) < 2 || slices.ContainsFunc(d.qubits, func(s physicalQubit) bool { return len(s.neighbors) > 0 }) {
		return nil
	}
	return fmt.Errorf("every coupler of %s is faulty in its calibration (gate_error 1), so no two-qubit gate can run", d.name)
}

// ErrNoCalibration is wrapped by errors that arise because a device has no calibration.
var ErrNoCalibration = errors.New("has no calibration")

// Estimate is what the calibration predicts for one shot of a circuit. Both
// branches of a condition count.
type Estimate struct {
	// Duration is in seconds, with each instruction scheduled ASAP.
	Duration float64 `json:"duration"`
	// Success is the probability of no gate or measurement error: the product of
	// 1 − error over all instructions. It ignores the decoherence of idle qubits.
	Success float64 `json:"success"`
}

// Estimate predicts the cost of a circuit that passes [Device.Check].
func (d *Device) Estimate(c *circuit.Circuit) (Estimate, error) {
	if !d.calibrated {
		return Estimate{}, fmt.Errorf("%s %w", d.name, ErrNoCalibration)
	}
	if err := d.Check(c); err != nil {
		return Estimate{}, err
	}
	estimate := Estimate{Success: 1}
	qubitReady, clbitReady := make([]float64, c.Qubits()), make([]float64, c.Clbits())
	earliestStarts := []float64{0} // for each open block, the time at which its conditions are known
	for _, op := range c.All() {
		start := earliestStarts[len(earliestStarts)-1]
		switch op.Gate {
		case circuit.If:
			earliestStarts = append(earliestStarts, max(start, slices.Max(clbitReady[op.Cond.First:][:op.Cond.Width])))
		case circuit.Begin:
			earliestStarts = append(earliestStarts, start)
		case circuit.End:
			earliestStarts = earliestStarts[:len(earliestStarts)-1]
		}
		properties, _ := d.PropertiesOf(op)
		if op.Gate == circuit.Delay {
			properties.Duration = op.Params[0]
		}
		for q := range op.Qubits() {
			start = max(start, qubitReady[q])
		}
		end := start + properties.Duration
		for q := range op.Qubits() {
			qubitReady[q] = end
		}
		if op.Gate == circuit.Measure {
			clbitReady[op.Clbit] = end
		}
		estimate.Duration = max(estimate.Duration, end)
		estimate.Success *= 1 - properties.Error
	}
	return estimate, nil
}
