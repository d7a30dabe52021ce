//go:build unix

package statevector

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/qneuron/qneuron/internal/memory"
)

// allocateLarge maps size bytes outside the Go heap, so that untouched pages are never
// committed and the state does not affect the garbage collector's pacing.
func allocateLarge(size int) (*region, error) {
	mapped, err := unix.Mmap(-1, 0, size+hugePage, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	memory.AdviseHugePages(mapped)
	skip := int(-uintptr(unsafe.Pointer(&mapped[0])) % hugePage)
	// Unmapping fails only for a range that was never mapped.
	return &region{mapped[skip : skip+size : skip+size], func() { _ = unix.Munmap(mapped) }}, nil
}
