package sim

import (
	"fmt"

	"github.com/qneuron/qneuron/internal/memory"
)

// A MemoryError reports that a simulation needs more memory than is available.
type MemoryError struct {
	What         string  // such as "the state of 34 entangled qubits"
	Needed, Free float64 // in bytes
	Qubits       int     // of the largest state vector, or 0 if another allocation is the cause
	bound        string
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("not enough memory for %s: %s needed, %s free %s",
		e.What, memory.FormatBytes(e.Needed), memory.FormatBytes(e.Free), e.bound)
}

// Querying the system's free memory takes longer than a small simulation, so allocations up to
// memoryMargin are not checked. As much again is reserved for the Go runtime.
const memoryMargin = 32 << 20

// getAvailableMemory returns the memory that the simulation may still allocate.
func (s *simulation) getAvailableMemory() memory.Available {
	available := memory.ReadAvailable()
	available.Bytes = max(available.Bytes-2*memoryMargin, 0)
	if s.MaxMemory != 0 && float64(s.MaxMemory) < available.Bytes {
		return memory.Available{Bytes: float64(s.MaxMemory), Limit: "under Options.MaxMemory"}
	}
	return available
}

func (s *simulation) fitsUnchecked(bytes float64) bool {
	return bytes <= memoryMargin && (s.MaxMemory == 0 || bytes <= float64(s.MaxMemory))
}

// checkMemory returns a *MemoryError that names what, unless bytes more are available.
func (s *simulation) checkMemory(bytes float64, what string) error {
	if s.fitsUnchecked(bytes) {
		return nil
	}
	if available := s.getAvailableMemory(); bytes > available.Bytes {
		return &MemoryError{What: what, Needed: bytes, Free: available.Bytes, bound: available.Limit}
	}
	return nil
}

// checkTableMemory checks for the memory to hold and sort a table with that many outcomes.
func (s *simulation) checkTableMemory(outcomes float64, what string) error {
	bytes := outcomes * 24 * float64(s.keyFormat.WordCount()+1)
	if s.fitsUnchecked(bytes) {
		return nil
	}
	return s.checkMemory(bytes, fmt.Sprintf("%s, with up to %.3g outcomes", what, outcomes))
}
