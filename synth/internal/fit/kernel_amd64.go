//go:build !purego

package fit

import "github.com/qneuron/qneuron/internal/cpu"

// listSupportedKernels lists the kernel sets that this processor runs, the fastest last.
func listSupportedKernels() []kernelSet {
	sets := []kernelSet{portable}
	if cpu.HasAVX2 {
		sets = append(sets, kernelSet{"avx2", rotateAVX2, productsAVX2})
		if cpu.HasAVX512 {
			sets = append(sets, kernelSet{"avx512", rotateAVX512, productsAVX512})
		}
	}
	return sets
}
