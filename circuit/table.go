package circuit

import (
	"math"
	"math/cmplx"
)

// gateFlags holds the properties of a gate that its [Class] does not imply.
type gateFlags uint8

const (
	flagUnitary  gateFlags = 1 << iota // is a unitary operator, and has an inverse
	flagMatrix                         // has matrix2 or matrix4, and accepts controls
	flagRotation                       // is exp(iθG) for a fixed generator G and θ = Params[0]
	flagNoEffect                       // is not a gate, but leaves the ideal state unchanged
	flagClbit                          // writes Op.Clbit
	flagPayload                        // stores Op.Name, Op.Cond, Op.Graph or Op.Assignment

	matrixFlags   = flagUnitary | flagMatrix
	rotationFlags = matrixFlags | flagRotation
)

// gateInfo is one row of the gate table.
type gateInfo struct {
	names       []string // OpenQASM names, indexed by the number of controls
	label       string
	class       Class
	flags       gateFlags
	targetCount int
	paramCount  int

	inverse       Gate                 // set if flagUnitary
	inverseParams []int                // parameter i of inverse is the negated parameter inverseParams[i]
	matrix2       func(angles) Matrix2 // set if flagMatrix and targetCount is 1
	matrix4       func(angles) Matrix4 // set if flagMatrix and targetCount is 2
}

const invSqrt2 = 1 / math.Sqrt2

var gateTable = [GateCount]gateInfo{
	I: {names: []string{"id"}, label: "I", class: Diagonal, flags: matrixFlags, targetCount: 1,
		inverse: I, matrix2: makeConstant(Matrix2{{1, 0}, {0, 1}})},
	X: {names: []string{"x", "cx", "ccx"}, label: "X", class: Permutation, flags: matrixFlags, targetCount: 1,
		inverse: X, matrix2: makeConstant(Matrix2{{0, 1}, {1, 0}})},
	Y: {names: []string{"y", "cy"}, label: "Y", class: Permutation, flags: matrixFlags, targetCount: 1,
		inverse: Y, matrix2: makeConstant(Matrix2{{0, -1i}, {1i, 0}})},
	Z: {names: []string{"z", "cz"}, label: "Z", class: Diagonal, flags: matrixFlags, targetCount: 1,
		inverse: Z, matrix2: makeConstant(Matrix2{{1, 0}, {0, -1}})},
	H: {names: []string{"h", "ch"}, label: "H", class: Dense, flags: matrixFlags, targetCount: 1,
		inverse: H, matrix2: makeConstant(Matrix2{{invSqrt2, invSqrt2}, {invSqrt2, -invSqrt2}})},
	S: {names: []string{"s"}, label: "S", class: Diagonal, flags: matrixFlags, targetCount: 1,
		inverse: Sdg, matrix2: makeConstant(Matrix2{{1, 0}, {0, 1i}})},
	Sdg: {names: []string{"sdg"}, label: "S†", class: Diagonal, flags: matrixFlags, targetCount: 1,
		inverse: S, matrix2: makeConstant(Matrix2{{1, 0}, {0, -1i}})},
	T: {names: []string{"t"}, label: "T", class: Diagonal, flags: matrixFlags, targetCount: 1,
		inverse: Tdg, matrix2: makeConstant(Matrix2{{1, 0}, {0, invSqrt2 + invSqrt2*1i}})},
	Tdg: {names: []string{"tdg"}, label: "T†", class: Diagonal, flags: matrixFlags, targetCount: 1,
		inverse: T, matrix2: makeConstant(Matrix2{{1, 0}, {0, invSqrt2 - invSqrt2*1i}})},
	SX: {names: []string{"sx"}, label: "√X", class: Dense, flags: matrixFlags, targetCount: 1,
		inverse: SXdg, matrix2: makeConstant(Matrix2{{.5 + .5i, .5 - .5i}, {.5 - .5i, .5 + .5i}})},
	SXdg: {names: []string{"sxdg"}, label: "√X†", class: Dense, flags: matrixFlags, targetCount: 1,
		inverse: SX, matrix2: makeConstant(Matrix2{{.5 - .5i, .5 + .5i}, {.5 + .5i, .5 - .5i}})},
	RX: {names: []string{"rx", "crx"}, label: "Rx", class: Dense, flags: rotationFlags, targetCount: 1, paramCount: 1,
		inverse: RX, inverseParams: []int{0}, matrix2: rxMatrix},
	RY: {names: []string{"ry", "cry"}, label: "Ry", class: Dense, flags: rotationFlags, targetCount: 1, paramCount: 1,
		inverse: RY, inverseParams: []int{0}, matrix2: ryMatrix},
	RZ: {names: []string{"rz", "crz"}, label: "Rz", class: Diagonal, flags: rotationFlags, targetCount: 1, paramCount: 1,
		inverse: RZ, inverseParams: []int{0}, matrix2: rzMatrix},
	P: {names: []string{"p", "cp"}, label: "P", class: Diagonal, flags: rotationFlags, targetCount: 1, paramCount: 1,
		inverse: P, inverseParams: []int{0}, matrix2: pMatrix},
	U: {names: []string{"u"}, label: "U", class: Dense, flags: matrixFlags, targetCount: 1, paramCount: 3,
		inverse: U, inverseParams: []int{0, 2, 1}, matrix2: uMatrix},
	Swap: {names: []string{"swap", "cswap"}, label: "Swap", class: Permutation, flags: matrixFlags, targetCount: 2,
		inverse: Swap, matrix4: makeConstant(Matrix4{{0: 1}, {2: 1}, {1: 1}, {3: 1}})},
	RXX: {names: []string{"rxx"}, label: "Rxx", class: Dense, flags: rotationFlags, targetCount: 2, paramCount: 1,
		inverse: RXX, inverseParams: []int{0}, matrix4: rxxMatrix},
	RZZ: {names: []string{"rzz"}, label: "Rzz", class: Diagonal, flags: rotationFlags, targetCount: 2, paramCount: 1,
		inverse: RZZ, inverseParams: []int{0}, matrix4: rzzMatrix},
	ECR: {names: []string{"ecr"}, label: "ECR", class: Dense, flags: matrixFlags, targetCount: 2,
		inverse: ECR, matrix4: makeConstant(Matrix4{
			{1: invSqrt2, 3: invSqrt2 * 1i}, {0: invSqrt2, 2: -invSqrt2 * 1i}, {1: invSqrt2 * 1i, 3: invSqrt2}, {0: -invSqrt2 * 1i, 2: invSqrt2},
		})},
	Hypergraph: {names: []string{"hypergraph"}, label: "HSGS", class: Diagonal, flags: flagUnitary | flagPayload, targetCount: Variadic,
		inverse: Hypergraph},

	Measure: {names: []string{"measure"}, label: "M", class: Instruction, flags: flagClbit, targetCount: 1},
	Reset:   {names: []string{"reset"}, label: "|0⟩", class: Instruction, targetCount: 1},
	Barrier: {names: []string{"barrier"}, label: "Barrier", class: Instruction, flags: flagNoEffect, targetCount: Variadic},
	Delay:   {names: []string{"delay"}, label: "Delay", class: Instruction, flags: flagNoEffect, targetCount: Variadic, paramCount: 1},
	Store:   {names: []string{"store"}, label: "Store", class: Instruction, flags: flagPayload},

	Depolarize:        {names: []string{"depolarize"}, label: "Depol", class: Channel, targetCount: Variadic, paramCount: 1},
	ThermalRelaxation: {names: []string{"thermal_relaxation"}, label: "Relax", class: Channel, targetCount: 1, paramCount: 2},
	ReadoutError:      {names: []string{"readout_error"}, label: "Readout", class: Channel, flags: flagClbit, paramCount: 2},

	Begin: {names: []string{"begin"}, class: Marker, flags: flagPayload},
	If:    {names: []string{"if"}, class: Marker, flags: flagPayload},
	While: {names: []string{"while"}, class: Marker, flags: flagPayload},
	Else:  {names: []string{"else"}, class: Marker},
	End:   {names: []string{"end"}, class: Marker},
}

func (g Gate) hasFlag(flag gateFlags) bool { return gateTable[g].flags&flag != 0 }

// angles holds a gate's parameters by value, so that none escapes to the heap.
type angles [3]float64

func copyAngles(g Gate, params []float64) (p angles) {
	for i := range gateTable[g].paramCount {
		p[i] = params[i]
	}
	return p
}

func expI(angle float64) complex128 {
	sin, cos := math.Sincos(angle)
	return complex(cos, sin)
}

func sincosHalf(angle float64) (sin, cos complex128) {
	s, c := math.Sincos(angle / 2)
	return complex(s, 0), complex(c, 0)
}

func makeConstant[M Matrix2 | Matrix4](m M) func(angles) M {
	return func(angles) M { return m }
}

func rxMatrix(p angles) Matrix2 {
	s, c := sincosHalf(p[0])
	return Matrix2{{c, -1i * s}, {-1i * s, c}}
}

func ryMatrix(p angles) Matrix2 {
	s, c := sincosHalf(p[0])
	return Matrix2{{c, -s}, {s, c}}
}

func rzMatrix(p angles) Matrix2 {
	phase := expI(p[0] / 2)
	return Matrix2{{cmplx.Conj(phase), 0}, {0, phase}}
}

func pMatrix(p angles) Matrix2 { return Matrix2{{1, 0}, {0, expI(p[0])}} }

func uMatrix(p angles) Matrix2 {
	s, c := sincosHalf(p[0])
	phi, lambda := expI(p[1]), expI(p[2])
	return Matrix2{{c, -lambda * s}, {phi * s, phi * lambda * c}}
}

func rxxMatrix(p angles) Matrix4 {
	s, c := sincosHalf(p[0])
	s *= -1i
	return Matrix4{{c, 0, 0, s}, {0, c, s, 0}, {0, s, c, 0}, {s, 0, 0, c}}
}

func rzzMatrix(p angles) Matrix4 {
	odd := expI(p[0] / 2)
	even := cmplx.Conj(odd)
	return Matrix4{{0: even}, {1: odd}, {2: odd}, {3: even}}
}
