// Package gpu stores amplitudes on an OpenCL device, and runs the kernels that
// transform and read them. The driver is loaded at run time, without cgo.
//
// Like package kernel, it deals in bit positions of an index, not in qubits.
package gpu

import (
	"bytes"
	"cmp"
	_ "embed" // for the kernels' source
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// ErrDevice is wrapped by every error of a missing, unsuitable or failed device.
var ErrDevice = errors.New("GPU")

var (
	//go:embed common.cl
	commonSource string
	//go:embed pass.cl
	passSource string
	//go:embed read.cl
	readSource string
)

// A Device is an OpenCL device with its command queue. It is safe for concurrent use.
type Device struct {
	Name         string
	MemoryBytes  uint64
	IsGPU        bool // false for a CPU's OpenCL driver
	IsDiscrete   bool // it has memory of its own
	HasDoubles   bool
	ComputeUnits int

	driver           *driver
	id, context      handle
	queue            handle
	localMemoryBytes uint64

	mu       sync.Mutex // guards the fields below, and the kernels' arguments
	programs map[variant]*program
	scratch  [scratchCount]buffer
}

// Open returns the process's device: a GPU if there is one, and of those the one with the most memory.
var Open = sync.OnceValues(func() (*Device, error) {
	cl, err := loadDriver()
	if err != nil {
		return nil, err
	}
	devices := listDevices(cl)
	if len(devices) == 0 {
		return nil, fmt.Errorf("%w: the OpenCL driver lists no device", ErrDevice)
	}
	d := slices.MaxFunc(devices, func(a, b *Device) int {
		return cmp.Or(a.computeRank()-b.computeRank(), cmp.Compare(a.MemoryBytes, b.MemoryBytes))
	})
	var result status
	if d.context = cl.CreateContext(0, 1, &d.id, 0, 0, &result); result == 0 {
		d.queue = cl.CreateCommandQueue(d.context, d.id, 0, &result)
	}
	return d, result.toError("opening " + d.Name)
})

func (d *Device) computeRank() int {
	switch {
	case d.IsDiscrete:
		return 2
	case d.IsGPU:
		return 1
	}
	return 0
}

func listDevices(cl *driver) (devices []*Device) {
	// A failed query leaves its count at zero.
	const capacity = 64
	var platforms, ids [capacity]handle
	var platformCount uint32
	cl.GetPlatformIDs(capacity, &platforms[0], &platformCount)
	for _, platform := range platforms[:min(platformCount, capacity)] {
		var count uint32
		cl.GetDeviceIDs(platform, deviceTypeAll, capacity, &ids[0], &count)
		for _, id := range ids[:min(count, capacity)] {
			query := func(name uint32) []byte {
				value := make([]byte, 256)
				cl.GetDeviceInfo(id, name, uintptr(len(value)), &value[0], nil)
				return value
			}
			queryNumber := func(name uint32) uint64 { return binary.LittleEndian.Uint64(query(name)) }
			isGPU := queryNumber(deviceType)&deviceTypeGPU != 0
			devices = append(devices, &Device{
				Name: string(bytes.TrimRight(query(deviceName), "\x00")), MemoryBytes: queryNumber(deviceGlobalMemSize),
				IsGPU: isGPU, IsDiscrete: isGPU && queryNumber(deviceUnifiedMemory) == 0,
				HasDoubles: queryNumber(deviceDoubleConfig) != 0, ComputeUnits: int(queryNumber(deviceComputeUnits)),
				driver: cl, id: id, localMemoryBytes: queryNumber(deviceLocalMemSize), programs: map[variant]*program{},
			})
		}
	}
	return devices
}

// A Shape is the way in which run_pass divides an index.
type Shape struct {
	TileBits      int // bits that vary within a work-group
	RegisterBits  int // of those, the bits that vary within a work-item: 3 or 4
	CoalescedBits int // the lowest bits, which are in every tile so that memory accesses are contiguous
}

// A variant selects one build of the kernels.
type variant struct{ single, wideIndex bool }

type program struct {
	variant
	Shape
	runPass, sumOverlaps, searchBuckets, gatherAmplitudes handle
}

// chooseShape returns the fastest shape that fits the device's local memory.
func (d *Device) chooseShape(single bool) Shape {
	shape, realSize := Shape{TileBits: 11, RegisterBits: 3, CoalescedBits: 3}, uint64(8)
	if single {
		shape, realSize = Shape{TileBits: 12, RegisterBits: 4, CoalescedBits: 4}, 4
	}
	for shape.TileBits > minTileBits && (!d.IsGPU || realSize<<shape.TileBits > d.localMemoryBytes) {
		shape.TileBits--
	}
	return shape
}

const minTileBits = 9

// loadProgram returns the kernels of a variant, which it builds on first use.
// Drivers cache the result between processes. The caller holds d.mu.
func (d *Device) loadProgram(v variant) (*program, error) {
	if p := d.programs[v]; p != nil {
		return p, nil
	}
	if !v.single && !d.HasDoubles {
		return nil, fmt.Errorf("%w: %s has no double precision; use precision 32", ErrDevice, d.Name)
	}
	for shape := d.chooseShape(v.single); ; shape.TileBits-- {
		p, err := d.buildProgram(v, shape)
		if err != nil {
			return nil, err
		}
		// The limit depends on the registers that the compiler has allocated.
		var maxWorkItems uintptr
		d.driver.GetKernelWorkGroupInfo(p.runPass, d.id, kernelWorkGroupSize, 8, &maxWorkItems, nil)
		if maxWorkItems >= 1<<(shape.TileBits-shape.RegisterBits) || shape.TileBits == minTileBits {
			d.programs[v] = p
			return p, nil
		}
	}
}

func (d *Device) buildProgram(v variant, shape Shape) (*program, error) {
	cl, realType, indexType := d.driver, "double", "uint"
	if v.single {
		realType = "float"
	}
	if v.wideIndex {
		indexType = "ulong"
	}
	options := fmt.Sprintf("-w -DREAL=%[1]s -DREAL2=%[1]s2 -DINDEX=%[2]s -DINDEX4=%[2]s4 -DTILE_BITS=%d -DREGISTER_BITS=%d -DIS_GPU=%d",
		realType, indexType, shape.TileBits, shape.RegisterBits, min(d.computeRank(), 1))
	source := []byte(commonSource + passSource + readSource)
	var result status
	built := cl.CreateProgramWithSource(d.context, 1, new(&source[0]), new(uintptr(len(source))), &result)
	if result == 0 {
		result = cl.BuildProgram(built, 1, &d.id, options, 0, 0)
	}
	if result != 0 {
		log := make([]byte, 1<<16)
		cl.GetProgramBuildInfo(built, d.id, programBuildLog, uintptr(len(log)), &log[0], nil)
		return nil, fmt.Errorf("%w: %s cannot compile the kernels (OpenCL error %d): %.400s", ErrDevice, d.Name, result, bytes.TrimRight(log, "\x00"))
	}
	p := &program{variant: v, Shape: shape}
	for name, kernel := range map[string]*handle{
		"run_pass": &p.runPass, "sum_overlaps": &p.sumOverlaps, "search_buckets": &p.searchBuckets, "gather_amplitudes": &p.gatherAmplitudes,
	} {
		if *kernel = cl.CreateKernel(built, name, &result); result != 0 {
			return nil, result.toError("loading the kernel " + name)
		}
	}
	return p, nil
}
