// Package qasm reads and writes OpenQASM 2 and 3.
//
// [Write] streams a circuit out in a form that Qiskit loads and, for a physical
// circuit, that an IBM device accepts unchanged. [Read], [ReadFile] and [Parse]
// accept all of version 2 and the subset of version 3 that circuits use:
//
//	declarations  qubit, bit, qreg, creg, let, const, input, gate, opaque, include,
//	              variables, arrays, stretch, def
//	operations    gates under ctrl, negctrl, inv and pow; gphase; measure, reset,
//	              barrier, delay; on registers, slices, index sets and $n qubits
//	control flow  if and else, switch, for, while, break, continue, return, end, box
//
// Any other construct is rejected with an [Error] that names it. Loops are unrolled
// and gate definitions are expanded, except that a definition such as "ecr" or "mcx"
// whose body is equivalent to that gate is read as one operation. Where Qiskit and the
// specification differ, the package follows the specification; see docs/openqasm.md.
package qasm

// Version is a major version of OpenQASM.
type Version int

// The versions that can be read and written.
const (
	V2 Version = 2
	V3 Version = 3
)

// Annotation comments begin with annotationPrefix, and record the blocks, scratch registers and global phase that
// OpenQASM cannot express.
const (
	annotationPrefix  = "// @"
	blockAnnotation   = "block" // followed by its quoted name
	endAnnotation     = "end"
	scratchAnnotation = "scratch" // followed by the name of the register that is declared next
	phaseAnnotation   = "phase"   // followed by the global phase
)
