// Package isa holds what the generators share. It lowers their output to arm64, and makes
// a generator fail if a function uses a register or an instruction that its target lacks. The assembler
// accepts both, and the result would raise SIGILL only on an older processor.
package isa

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// The extensions of each target, which are those that package internal/cpu detects.
var (
	avx2   = []string{"MMX+", "SSE", "SSE2", "AVX", "AVX2", "FMA3", "BMI", "BMI2", "POPCNT"}
	avx512 = append(slices.Clone(avx2), "AVX512F", "AVX512DQ", "AVX512VL")
)

// targets maps a substring of a function's name to its extensions.
var targets = map[string][]string{
	"AVX2":      avx2,
	"AVX512":    avx512,
	"VPOPCNTDQ": append(slices.Clone(avx512), "AVX512VPOPCNTDQ"),
}

// Generate is [build.Generate], with every function checked or lowered to arm64 after
// register allocation.
func Generate() {
	pass.Compile = pass.Concat(pass.Compile, pass.FunctionPass(checkFunction))
	if isARM64() {
		// No pass may prune labels, since avo does not see EmitARM64's references to them.
		pass.Compile = pass.Concat(
			pass.Verify, pass.FunctionPass(pass.LabelTarget), pass.FunctionPass(pass.CFG), pass.FunctionPass(pass.Liveness),
			pass.FunctionPass(pass.AllocateRegisters), pass.FunctionPass(pass.BindRegisters), pass.FunctionPass(pass.VerifyAllocation),
			pass.Func(pass.IncludeTextFlagHeader), pass.FunctionPass(lowerToARM64),
		)
	}
	build.ConstraintExpr("!purego")
	build.Generate()
}

// A Target is a vector instruction set.
type Target struct {
	Name        string // suffix of the generated functions' names
	VectorBytes int
	NewVector   func() reg.VecVirtual
	// AccumulatorCount is the number of independent sums that hide the latency of an FMA.
	AccumulatorCount int
}

// The targets that package internal/cpu detects.
var (
	AVX2   = Target{"AVX2", 32, build.YMM, 8}
	AVX512 = Target{"AVX512", 64, build.ZMM, 8}
	NEON   = Target{"NEON", 16, build.XMM, 16}
)

// ListTargets returns the targets of the architecture in the name of the generator's output file.
func ListTargets() []Target {
	if isARM64() {
		return []Target{NEON}
	}
	return []Target{AVX2, AVX512}
}

func isARM64() bool {
	return slices.ContainsFunc(os.Args, func(argument string) bool { return strings.HasSuffix(argument, "_arm64.s") })
}

// NewZeroVector returns a virtual register set to 0. It zeroes the full width, because
// the allocator treats the upper part of a partly written register as live on entry.
func (t Target) NewZeroVector() reg.VecVirtual {
	v := t.NewVector()
	build.VXORPD(v, v, v)
	return v
}

// BroadcastDouble returns a virtual register with the float64 from in every lane.
func (t Target) BroadcastDouble(from operand.Op) reg.VecVirtual {
	v := t.NewVector()
	if t.VectorBytes == 16 {
		build.VMOVDDUP(from, v)
	} else {
		build.VBROADCASTSD(from, v)
	}
	return v
}

// BeginFunction starts a leaf function whose pointer arguments do not escape.
func BeginFunction(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

// EndFunction stores the results and returns. It clears the upper halves of the vector
// registers, which would otherwise slow down the caller's SSE instructions.
func EndFunction(results ...reg.Register) {
	build.VZEROUPPER()
	for i, result := range results {
		build.Store(result, build.ReturnIndex(i))
	}
	build.RET()
}

// BeginLoop emits a label at the start of a cache line. Without that, a loop's speed varies by up
// to 15% with the address that the linker gives its function.
func BeginLoop(label string) {
	if !isARM64() {
		build.Instruction(&ir.Instruction{Opcode: alignOpcode, Operands: []operand.Op{operand.U8(64)}})
	}
	build.Label(label)
}

const alignOpcode = "PCALIGN"

// ParamAddress returns the stack address of the current function's parameter name.
func ParamAddress(name string) operand.Mem {
	param, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return param.Addr
}

func checkFunction(function *ir.Function) error {
	for target, supported := range targets {
		if !strings.Contains(function.Name, target) {
			continue
		}
		for _, instruction := range function.Instructions() {
			required, err := listExtensions(instruction)
			if err != nil {
				return fmt.Errorf("%s: %w", function.Name, err)
			}
			for _, extension := range required {
				if !slices.Contains(supported, extension) {
					return fmt.Errorf("%s: %s requires %s, which the target %s lacks", function.Name, instruction.Opcode, extension, target)
				}
			}
		}
		return nil
	}
	return fmt.Errorf("the function name %s contains no target", function.Name)
}

// listExtensions returns the extensions that an instruction requires. It builds the
// instruction again, because one that was emitted by opcode has no such list.
func listExtensions(instruction *ir.Instruction) ([]string, error) {
	if instruction.Opcode == alignOpcode {
		return nil, nil
	}
	scratch := build.NewContext()
	scratch.Function("scratch")
	var operands []reflect.Value
	var extensions []string
	for _, op := range instruction.Operands {
		operands = append(operands, reflect.ValueOf(op))
		// Vector registers 16 to 31 exist only in the EVEX encoding.
		if r, ok := op.(reg.Physical); ok && r.Kind() == reg.KindVector && r.PhysicalIndex() >= 16 {
			extensions = append(extensions, "AVX512VL")
		}
	}
	reflect.ValueOf(scratch).MethodByName(instruction.Opcode).Call(operands)
	file, err := scratch.Result()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", instruction.Opcode, err)
	}
	return append(extensions, file.Functions()[0].Instructions()[0].ISA...), nil
}
