package qasm

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// Write streams c to w as an OpenQASM program, with one statement for each gate.
//
// A logical circuit keeps its registers. Gates with many or negated controls use modifiers in
// version 3, and in version 2 get definitions that depend only on the original qelib1.inc. A
// physical circuit is written in the form that IBM devices accept: on $n qubits in version 3, and on
// one device-wide register in version 2.
//
// Blocks become comments, and so does the global phase where gphase is unavailable; [Read] restores
// both. An invalid register name is replaced by a similar valid one.
//
// Noise channels cannot be written, and version 2 cannot express parameters, delays and some conditions. These
// errors are returned before anything is written to w.
func Write(w io.Writer, c *circuit.Circuit, version Version) error {
	return WriteWithDT(w, c, version, 0)
}

// WriteWithDT is [Write] for a device with a sample period of dt seconds. If dt is
// positive, a delay that is a multiple of it is written in the unit dt.
func WriteWithDT(w io.Writer, c *circuit.Circuit, version Version, dt float64) error {
	if version != V2 && version != V3 {
		return fmt.Errorf("OpenQASM version %d is not supported: use 2 or 3", version)
	}
	out := &writer{output: w, circuit: c, version: version, dt: dt, kindNames: map[gateKind]string{}, stretchIndices: map[*circuit.Stretch]int{}, phase: c.Phase()}
	if err := out.collectDefinitions(); err != nil {
		return err
	}
	out.writeHeader()
	for op := range c.Expanded() {
		out.writeOperation(&op)
		if len(out.buffer) >= flushSize {
			if err := out.flush(); err != nil {
				return err
			}
		}
	}
	for len(out.openScopes) > 0 {
		out.writeMarker(circuit.Op{Gate: circuit.End})
	}
	return out.flush()
}

// String returns what [Write] writes.
func String(c *circuit.Circuit, version Version) (string, error) {
	var text strings.Builder
	err := Write(&text, c, version)
	return text.String(), err
}

const flushSize = 64 << 10

// ecrPhase is the global phase by which the body that defines ecr exceeds the gate.
const ecrPhase = math.Pi / 4

type writer struct {
	output  io.Writer
	buffer  []byte // not yet flushed
	circuit *circuit.Circuit
	version Version
	dt      float64

	kindNames      map[gateKind]string           // the names of the kinds in use
	nameCache      [circuit.GateCount][32]string // kindNames indexed by gate and control count, for gates without open controls
	defined        []gateKind                    // the kinds that the header defines, in dependency order
	phase          float64                       // the global phase that the statements omit
	exactECR       bool                          // whether the definition of ecr includes a gphase, which devices do not accept
	carriedPhases  []*circuit.Expr               // the symbolic phases that the U gates of version 3 add
	parameterNames map[string]string             // the valid name of each parameter
	qubitNames     []string
	clbitRegisters []circuit.Register // with valid names
	stretches      []circuit.Register // only their names, which are valid once the header is written
	stretchIndices map[*circuit.Stretch]int

	openScopes []scope
	indent     string
	guards     []string // in version 2, the "if" that goes before each copy of an operation
}

func (w *writer) flush() error {
	_, err := w.output.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

func (w *writer) printf(format string, args ...any) {
	w.buffer = fmt.Appendf(append(w.buffer, w.indent...), format, args...)
}

// collectDefinitions finds the definitions that the header needs, and rejects operations that cannot
// be written.
func (w *writer) collectDefinitions() error {
	if names := w.circuit.Parameters(); len(names) > 0 && w.version == V2 {
		return errNeedsVersion3(fmt.Sprintf("the unbound parameter %q", names[0]))
	}
	ecrs := 0.0
	for _, op := range w.circuit.All() {
		if w.version == V3 {
			w.defineVersion3Gate(&op)
		}
		switch g := op.Gate; {
		case g.Class() == circuit.Channel:
			return fmt.Errorf("OpenQASM cannot express the noise channel %v", g)
		case (g == circuit.Store || g == circuit.While) && w.version == V2:
			return errNeedsVersion3(map[circuit.Gate]string{circuit.Store: "a classical assignment", circuit.While: "a while loop"}[g])
		case g == circuit.Delay && w.version == V2:
			return errNeedsVersion3("a delay")
		case op.Duration != nil && w.version == V2:
			return errNeedsVersion3("the duration of a box")
		case op.Duration != nil:
			w.collectTerms(&op)
		case g.HasMatrix() && w.version == V2 && len(op.Controls) > maxV2Controls:
			return errNeedsVersion3(fmt.Sprintf("a gate with more than %d controls", maxV2Controls))
		case g.HasMatrix() && w.version == V2:
			w.lookupName(&op)
		case g == circuit.Hypergraph && w.version == V2:
			var sizes uint64
			for edge := range op.Graph.Edges() {
				if size := edge.Size(); sizes>>size&1 == 0 {
					sizes |= 1 << size
					w.defineKind(gateKind{gate: circuit.Z, controlCount: size - 1})
				}
			}
		case g == circuit.ECR:
			ecrs++
			w.exactECR = w.exactECR || !w.circuit.Physical() || len(op.Controls) > 0
		case g == circuit.U && len(op.Controls) == 0 && math.IsNaN(op.Params[0]):
			w.carriedPhases = append(w.carriedPhases, op.Exprs[0].Scale(0.5))
		case g == circuit.U && len(op.Controls) == 0:
			w.phase -= op.Params[0] / 2 // the U of version 3 is e^(iθ/2) times the table's
		}
	}
	if !w.exactECR {
		w.phase -= ecrs * ecrPhase
	}
	return w.checkConditions()
}

// defineVersion3Gate adds the definition that op needs in version 3, if any, to the header.
func (w *writer) defineVersion3Gate(op *circuit.Op) {
	switch g := op.Gate; {
	case g == circuit.RXX || g == circuit.RZZ || g == circuit.ECR:
		w.defineKind(gateKind{gate: g})
	case g == circuit.U && len(op.Controls) > 0 && op.Controls[len(op.Controls)-1].Negated() && !slices.Contains(w.defined, openCU):
		w.defined = append(w.defined, openCU)
	}
}

func errNeedsVersion3(what string) error {
	return fmt.Errorf("OpenQASM 2 cannot express %s: write version 3", what)
}

// lookupName returns the version 2 name of op, and schedules its definition.
func (w *writer) lookupName(op *circuit.Op) string {
	controls := len(op.Controls)
	if slices.ContainsFunc(op.Controls, circuit.Qubit.Negated) || controls >= len(w.nameCache[0]) {
		return w.defineKind(newGateKind(*op))
	}
	name := &w.nameCache[op.Gate][controls]
	if *name == "" {
		*name = w.defineKind(newGateKind(*op))
	}
	return *name
}

// defineKind returns the name of k, and adds k to the header unless qelib1.inc defines it.
func (w *writer) defineKind(k gateKind) (name string) {
	if name, ok := w.kindNames[k]; ok {
		return name
	}
	name = k.formatName()
	w.kindNames[k] = name
	if !containsWord(name, qelib1Gates) {
		_, uses := formatDefinition(k)
		for _, used := range uses {
			w.defineKind(used)
		}
		w.defined = append(w.defined, k)
	}
	return name
}

// openCU is U with one open control.
var openCU = gateKind{circuit.U, 1, "0"}

func (w *writer) formatGateDefinition(k gateKind) string {
	text, _ := formatDefinition(k)
	switch {
	case w.version == V3 && k == openCU:
		// Qiskit binds parameters in the alphabetical order of their names.
		return "gate " + k.formatName() + "(p0, p1, p2) a, b { x a; cu(p0, p1, p2, 0) a, b; x a; }\n"
	case k.gate == circuit.ECR && w.exactECR:
		return strings.Replace(text, "}", "gphase(-pi/4); }", 1)
	}
	return text
}

func (w *writer) writeHeader() {
	c := w.circuit
	include, declare := "qelib1.inc", [2]string{"qreg %[1]s[%[2]d];\n", "creg %[1]s[%[2]d];\n"}
	if w.version == V3 {
		include, declare = "stdgates.inc", [2]string{"qubit[%[2]d] %[1]s;\n", "bit[%[2]d] %[1]s;\n"}
	}
	w.printf("OPENQASM %d.0;\ninclude %q;\n", w.version, include)
	names := registerNamer{w.version, c.Physical(), map[string]bool{}}
	for _, k := range w.defined {
		w.buffer = append(w.buffer, w.formatGateDefinition(k)...)
		names.taken[k.formatName()] = true
	}
	// Classical registers are named first, because results are keyed by their names.
	w.clbitRegisters = names.renameRegisters(c.ClbitRegisters())
	w.parameterNames = names.renameParameters(c.Parameters())
	for _, name := range c.Parameters() {
		w.printf("input float[64] %s;\n", w.parameterNames[name])
	}
	w.qubitNames = make([]string, 0, c.Qubits())
	if c.Physical() && w.version == V3 {
		for q := range c.Qubits() {
			w.qubitNames = append(w.qubitNames, "$"+strconv.Itoa(q))
		}
	} else {
		for _, r := range names.renameRegisters(c.QubitRegisters()) {
			w.printf(declare[0], r.Name, r.Size)
			for i := range r.Size {
				w.qubitNames = append(w.qubitNames, r.Name+"["+strconv.Itoa(i)+"]")
			}
		}
	}
	for _, r := range w.clbitRegisters {
		if r.Scratch {
			w.printf("%s%s %s\n", annotationPrefix, scratchAnnotation, r.Name)
		}
		w.printf(declare[1], r.Name, r.Size)
	}
	w.stretches = names.renameRegisters(w.stretches)
	for _, stretch := range w.stretches {
		w.printf("stretch %s;\n", stretch.Name)
	}
	if !c.Physical() {
		w.writeSymbolicPhase()
	}
	switch phase := math.Remainder(w.phase, 2*math.Pi); {
	case phase == 0:
	case w.version == V3 && !c.Physical():
		w.printf("gphase(%s);\n", appendReal(nil, phase))
	default:
		w.printf("%s%s %s\n", annotationPrefix, phaseAnnotation, appendReal(nil, phase))
	}
}

func (w *writer) writeOperation(op *circuit.Op) {
	switch {
	case op.Gate.Class() == circuit.Marker:
		w.writeMarker(*op)
	case op.Gate == circuit.I && w.circuit.Physical():
		// Qiskit's importers convert id to a U gate, which devices reject.
	case w.guards == nil || op.Gate == circuit.Barrier:
		w.writeStatement(w.indent, op)
	default:
		for _, guard := range w.guards {
			w.writeStatement(guard, op)
		}
	}
}

func (w *writer) writeStatement(prefix string, op *circuit.Op) {
	text := append(w.buffer, prefix...)
	switch {
	case op.Gate == circuit.Measure:
		r := circuit.RegisterOf(w.clbitRegisters, op.Clbit)
		layout := "%[1]s[%[2]d] = measure %[3]s;\n"
		if w.version == V2 {
			layout = "measure %[3]s -> %[1]s[%[2]d];\n"
		}
		w.buffer = fmt.Appendf(text, layout, r.Name, op.Clbit-r.First, w.qubitNames[op.Targets[0]])
		return
	case op.Gate == circuit.Store:
		a := op.Assignment
		w.buffer = fmt.Appendf(text, "%s = bit[%d](%s);\n", w.formatBits(a.First, a.Width), a.Width, a.UncastValue().Format(w.formatBits))
		return
	case op.Duration != nil:
		text = append(text, "delay["+w.formatDuration(op.Duration)+"]"...)
	case op.Gate == circuit.Delay:
		text = append(appendDuration(append(text, "delay["...), op.Params[0], w.dt), ']')
	case !op.Gate.Unitary():
		text = append(text, op.Gate.String()...)
	case w.version == V2:
		text = w.appendParams(append(text, w.lookupName(op)...), op)
	default:
		text = w.appendGate(text, op)
	}
	text = append(text, ' ')
	for _, q := range op.Controls {
		text = append(append(text, w.qubitNames[q.Index()]...), ", "...)
	}
	for _, q := range op.Targets {
		text = append(append(text, w.qubitNames[q]...), ", "...)
	}
	w.buffer = append(text[:len(text)-2], ";\n"...)
}
