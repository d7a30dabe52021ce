//go:build !purego

package fit

func listSupportedKernels() []kernelSet {
	return []kernelSet{portable, {"neon", rotateNEON, productsNEON}}
}
