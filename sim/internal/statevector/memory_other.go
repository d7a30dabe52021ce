//go:build !unix

package statevector

func allocateLarge(size int) (*region, error) { return allocateOnHeap(size), nil }
