//go:build !(amd64 || arm64) || purego

package fit

func listSupportedKernels() []kernelSet { return []kernelSet{portable} }
