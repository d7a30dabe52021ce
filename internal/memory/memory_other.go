//go:build !linux

package memory

import "github.com/KimMachineGun/automemlimit/memlimit"

// readLimits reports all physical memory as available, because these systems swap out
// other processes on demand.
func readLimits() []Available {
	total, err := memlimit.FromSystem()
	if err != nil {
		return nil
	}
	return []Available{{float64(total), "on this machine"}}
}

// AdviseHugePages does nothing on this system.
func AdviseHugePages([]byte) {}
