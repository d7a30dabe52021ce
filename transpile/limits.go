package transpile

import (
	"fmt"
	"unsafe"

	"github.com/qneuron/qneuron/internal/memory"
)

// MaxGates is the maximum number of gates during a compilation, which needs up to 6 GiB. No device
// runs a tenth as many.
const MaxGates = 1 << 24

// bytesPerGate estimates the peak memory of a compilation, including its output.
const bytesPerGate = 384

var errTooLong = fmt.Errorf("the circuit needs over %d gates, which is the limit", MaxGates)

// checkGateLimit reports whether the program may grow to the given number of gates, and otherwise
// sets p.err. A pass that can predict its output size calls it before allocating.
func (p *program) checkGateLimit(gates int) bool {
	held := (cap(p.gates) + cap(p.recycled)) * int(unsafe.Sizeof(gate{}))
	switch {
	case p.err != nil:
	case gates > p.gateLimit:
		p.err = errTooLong
	default:
		if err := memory.Require(float64(gates)*bytesPerGate - float64(held)); err != nil {
			p.err = fmt.Errorf("compiling %d gates %w", gates, err)
		}
	}
	return p.err == nil
}
