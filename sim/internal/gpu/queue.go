package gpu

import "unsafe"

// A buffer is device memory.
type buffer struct {
	handle handle
	size   int
}

// scratchCount is the number of buffers that one launch takes besides the state.
const scratchCount = 3

// A transaction is a sequence of commands with exclusive use of the device. After
// its first error, the remaining commands do nothing.
type transaction struct {
	*Device
	err error
}

func (d *Device) transact(commands func(t *transaction)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	t := transaction{Device: d}
	commands(&t)
	return t.err
}

func (t *transaction) call(operation string, function func() status) {
	if t.err == nil {
		t.err = function().toError(operation + " on " + t.Name)
	}
}

func (t *transaction) allocateBuffer(size int) (b buffer) {
	t.call("allocating memory", func() (result status) {
		if b.handle = t.driver.CreateBuffer(t.context, memReadWrite, uintptr(size), 0, &result); result == 0 {
			b.size = size
		}
		return result
	})
	return b
}

func (d *Device) releaseBuffer(b *buffer) {
	if b.size > 0 {
		d.driver.ReleaseMemObject(b.handle)
	}
	*b = buffer{}
}

// reserveScratch returns scratch buffer i with at least size bytes.
func (t *transaction) reserveScratch(i, size int) buffer {
	const minSize = 1 << 20
	if b := &t.scratch[i]; b.size < max(size, 1) {
		t.releaseBuffer(b)
		*b = t.allocateBuffer(max(size, minSize))
	}
	return t.scratch[i]
}

// upload copies data to scratch buffer i, after the queued kernels have finished.
func (t *transaction) upload(i int, data []byte) buffer {
	b := t.reserveScratch(i, len(data))
	t.writeBuffer(b, data)
	return b
}

func (t *transaction) writeBuffer(b buffer, data []byte) {
	if len(data) > 0 {
		t.call("writing", func() status {
			return t.driver.EnqueueWriteBuffer(t.queue, b.handle, 1, 0, uintptr(len(data)), &data[0], 0, 0, 0)
		})
	}
}

func (t *transaction) readBuffer(b buffer, data []byte) {
	t.call("reading", func() status {
		return t.driver.EnqueueReadBuffer(t.queue, b.handle, 1, 0, uintptr(len(data)), &data[0], 0, 0, 0)
	})
}

// launchKernel queues itemCount work-items, in groups of groupSize or, for 0, of the
// driver's choice. The kernel's parameters are the buffers followed by the numbers.
func (t *transaction) launchKernel(kernel handle, itemCount, groupSize int, buffers []buffer, numbers ...uint64) {
	var arguments []uint64
	for _, b := range buffers {
		arguments = append(arguments, uint64(b.handle))
	}
	for i, argument := range append(arguments, numbers...) {
		t.call("setting an argument", func() status { return t.driver.SetKernelArg(kernel, uint32(i), 8, &argument) })
	}
	var local *uintptr
	if groupSize > 0 {
		local = new(uintptr(groupSize))
	}
	t.call("launching a kernel", func() status {
		return t.driver.EnqueueNDRangeKernel(t.queue, kernel, 1, nil, new(uintptr(itemCount)), local, 0, 0, 0)
	})
	t.call("launching a kernel", func() status { return t.driver.Flush(t.queue) })
}

func (t *transaction) waitForQueue() {
	t.call("running a kernel", func() status { return t.driver.Finish(t.queue) })
}

// asBytes returns the memory of values.
func asBytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// encodeReals returns values in the program's precision.
func (p *program) encodeReals(values []float64) []byte {
	if !p.single {
		return asBytes(values)
	}
	return asBytes(convertAll[float32](values))
}

// readReals fills values from b, which holds them in the program's precision.
func (t *transaction) readReals(p *program, b buffer, values []float64) {
	if !p.single {
		t.readBuffer(b, asBytes(values))
		return
	}
	narrow := make([]float32, len(values))
	t.readBuffer(b, asBytes(narrow))
	for i, x := range narrow {
		values[i] = float64(x)
	}
}

// asReals returns the real and imaginary parts of values, interleaved in the same memory.
func asReals(values []complex128) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(values))), 2*len(values))
}

func convertAll[To, From float32 | float64 | uint32 | uint64](values []From) []To {
	converted := make([]To, len(values))
	for i, x := range values {
		converted[i] = To(x)
	}
	return converted
}
