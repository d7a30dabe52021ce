package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/qneuron/qneuron/sim/internal/gpu"
	"github.com/qneuron/qneuron/sim/internal/statevector"
)

// Accelerator is the hardware that holds and updates state vectors.
type Accelerator string

// The accelerators. The zero value means AutoAccelerator.
const (
	// AutoAccelerator selects the CPU, because no GPU has been measured to be faster.
	AutoAccelerator Accelerator = "auto"
	CPU             Accelerator = "cpu"
	// GPU requires an OpenCL device, which may also be a CPU's OpenCL driver.
	GPU Accelerator = "gpu"
)

// ErrGPU is wrapped by the error of a missing, unsuitable or failed OpenCL device.
var ErrGPU = gpu.ErrDevice

func (a Accelerator) validate() error {
	if !slices.Contains([]Accelerator{"", AutoAccelerator, CPU, GPU}, a) {
		return fmt.Errorf("accelerator must be auto, cpu or gpu, not %q", string(a))
	}
	return nil
}

// selectDevice sets s.device if the state vectors of l go on a GPU, and returns how many
// copies of them fit there.
func (s *simulation) selectDevice(l *layout) (copyCount int, err error) {
	if s.Accelerator != GPU {
		return 0, nil
	}
	device, err := gpu.Open()
	if err != nil {
		return 0, err
	}
	const usableFraction = 0.95 // the driver and the scratch buffers take the rest
	bytes := max(l.countAmplitudes(), 1) * float64(statevector.Bytes(0, s.precision()))
	copyCount = int(min(usableFraction*float64(device.MemoryBytes)/bytes, math.MaxInt32))
	if copyCount == 0 {
		return 0, fmt.Errorf("%w: the state of %d entangled qubits does not fit in the %d MiB of %s",
			ErrGPU, slices.Max(l.sizes), device.MemoryBytes>>20, device.Name)
	}
	s.device = &statevector.Accelerator{Device: device}
	return copyCount, nil
}

// checkDevice returns the error of the GPU if it failed, and otherwise records the accelerator in result.
func (s *simulation) checkDevice(result *Result, err error) (*Result, error) {
	if s.device != nil && s.device.Err() != nil {
		return nil, s.device.Err()
	}
	if err != nil {
		return nil, err
	}
	if result.Accelerator = CPU; s.device != nil {
		result.Accelerator = GPU
	}
	return result, nil
}
