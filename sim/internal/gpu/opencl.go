package gpu

import "fmt"

// A handle is an opaque OpenCL object.
type handle = uintptr

// driver holds the OpenCL 1.2 functions in use. Each field's name, after "cl", is its symbol.
type driver struct {
	GetPlatformIDs          func(capacity uint32, platforms *handle, count *uint32) status
	GetDeviceIDs            func(platform handle, deviceType uint64, capacity uint32, devices *handle, count *uint32) status
	GetDeviceInfo           func(device handle, name uint32, size uintptr, value *byte, written *uintptr) status
	CreateContext           func(properties uintptr, count uint32, devices *handle, callback, data uintptr, result *status) handle
	CreateCommandQueue      func(context, device handle, properties uint64, result *status) handle
	CreateProgramWithSource func(context handle, count uint32, sources **byte, lengths *uintptr, result *status) handle
	BuildProgram            func(program handle, count uint32, devices *handle, options string, callback, data uintptr) status
	GetProgramBuildInfo     func(program, device handle, name uint32, size uintptr, value *byte, written *uintptr) status
	CreateKernel            func(program handle, name string, result *status) handle
	GetKernelWorkGroupInfo  func(kernel, device handle, name uint32, size uintptr, value, written *uintptr) status
	SetKernelArg            func(kernel handle, index uint32, size uintptr, value *uint64) status
	EnqueueNDRangeKernel    func(queue, kernel handle, dimensions uint32, offset, global, local *uintptr, eventCount uint32, events, event uintptr) status
	CreateBuffer            func(context handle, flags uint64, size, host uintptr, result *status) handle
	ReleaseMemObject        func(buffer handle) status
	EnqueueWriteBuffer      func(queue, buffer handle, blocking uint32, offset, size uintptr, source *byte, eventCount uint32, events, event uintptr) status
	EnqueueReadBuffer       func(queue, buffer handle, blocking uint32, offset, size uintptr, destination *byte, eventCount uint32, events, event uintptr) status
	EnqueueCopyBuffer       func(queue, source, destination handle, sourceOffset, offset, size uintptr, eventCount uint32, events, event uintptr) status
	Flush                   func(queue handle) status
	Finish                  func(queue handle) status
}

// Constants of the OpenCL specification.
const (
	deviceTypeGPU = 1 << 2
	deviceTypeAll = 0xffffffff
	memReadWrite  = 1

	deviceType          = 0x1000
	deviceComputeUnits  = 0x1002
	deviceGlobalMemSize = 0x101f
	deviceLocalMemSize  = 0x1023
	deviceName          = 0x102b
	deviceDoubleConfig  = 0x1032
	deviceUnifiedMemory = 0x1035
	programBuildLog     = 0x1183
	kernelWorkGroupSize = 0x11b0
)

// A status is an OpenCL error code, or 0 for success.
type status int32

// toError returns nil for success, and otherwise an error that names the operation and the cause.
func (s status) toError(operation string) error {
	const allocationFailure, outOfResources, outOfHostMemory, invalidBufferSize = -4, -5, -6, -61
	cause := "the device may have been lost"
	switch s {
	case 0:
		return nil
	case allocationFailure, outOfHostMemory, invalidBufferSize:
		cause = "not enough memory"
	case outOfResources:
		cause = "the device is out of resources, or was lost"
	}
	return fmt.Errorf("%w: %s failed with OpenCL error %d: %s", ErrDevice, operation, s, cause)
}
