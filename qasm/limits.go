package qasm

// Limits of the reader, besides those of package circuit.
const (
	// maxTokenBytes bounds one name, number or string. It is enough for the value of a
	// register of 200,000 bits.
	maxTokenBytes = 1 << 16
	// maxNesting bounds the depth of brackets, branches and gate definitions, and thus the stack.
	maxNesting = 10_000
	// maxExpressionTerms bounds the terms of an expression that is not constant.
	maxExpressionTerms = 1 << 16
	// maxDurationTerms bounds the stretches and durationof of one duration, which each operator copies.
	maxDurationTerms = 64
	// maxExpansion bounds the steps that loops, definitions, powers and broadcasts add to the source
	// text. A gate costs one step, plus one for every four qubits, so that the circuit stays under about
	// 600 MB.
	maxExpansion = 1 << 24
	// maxChargeCount bounds size estimation to a few tenths of a second. Only variable-size loops and
	// gates are estimated one iteration at a time.
	maxChargeCount = 1 << 22
	// maxReservedBytes bounds the source size for which capacity is reserved by extrapolation, because
	// the rest of the source may be invalid.
	maxReservedBytes = 32 << 20
	// maxArraySize and maxArrayRank bound the elements and the dimensions of an array.
	maxArraySize = 1 << 20
	maxArrayRank = 7
	// maxIncludeDepth stops include cycles, and maxIncludes exponential include trees.
	maxIncludeDepth = 32
	maxIncludes     = 1024
)

// Limits of the writer, in version 2.
const (
	// maxV2Controls bounds definitions, whose text grows with the square of the controls.
	maxV2Controls = 1024
	// maxEnumeratedBits bounds the register size of a condition that is written once for each satisfying value.
	maxEnumeratedBits = 10
)
