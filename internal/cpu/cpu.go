// Package cpu reports which sets of generated assembly the processor can run.
// The generators enforce the same extensions, in internal/_asm/isa.
package cpu

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

var (
	// HasAVX2 reports AVX2 with FMA, BMI1, BMI2 and POPCNT.
	HasAVX2 = hasAssembly && cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT
	// HasAVX512 reports HasAVX2 with the F, DQ and VL subsets of AVX-512.
	HasAVX512 = HasAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL
	// HasVPOPCNTDQ reports HasAVX512 with the vector population count.
	HasVPOPCNTDQ = HasAVX512 && cpu.X86.HasAVX512VPOPCNTDQ
)

// HasNEON reports the NEON instructions, which every arm64 processor has.
const HasNEON = hasAssembly && runtime.GOARCH == "arm64"

// Name returns the name of the fastest instruction set that the processor supports.
func Name() string {
	switch {
	case HasAVX512:
		return "avx512"
	case HasAVX2:
		return "avx2"
	case HasNEON:
		return "neon"
	}
	return "go"
}
