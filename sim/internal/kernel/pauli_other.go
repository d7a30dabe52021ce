//go:build !amd64 || purego

package kernel

func (*Set) sumCachedAssembly([]float64, []byte, Overlap) bool { return false }
