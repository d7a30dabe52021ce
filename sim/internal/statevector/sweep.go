package statevector

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/sim/internal/kernel"
)

const (
	// maxSweepSteps keeps a sweep's constants in L1 and its branches predictable.
	maxSweepSteps = 16
	// maxSkips bounds the search for nodes that could join a sweep.
	maxSkips = 64
	// isolatedSweepControls is the control count from which a gate gets its own sweep,
	// which visits only the amplitudes that the controls select.
	isolatedSweepControls = 5
	// maxPendingTerms bounds the search for the phase terms that must precede a node.
	maxPendingTerms = 512
	// maxScaleLog bounds |log2| of the frame's scale, and therefore the stored amplitudes,
	// which grow by up to √2 with each rotation.
	maxScaleLog = 16
)

// compiler turns the nodes of a pass into a kernel program.
type compiler struct {
	state      *State
	fuser      *fuser
	program    kernel.Program
	activeBits int // active bits after the nodes compiled so far
	tableBuilder
}

// compilePass builds the program of one pass. A phase term stays pending, across passes,
// until a node targets one of its bits or the last pass ends.
func (c *compiler) compilePass(nodes []*node, block uint64, last bool) {
	c.program.Reset(&c.state.set, block)
	c.activeBits = c.state.activeBits
	for len(nodes) > 0 {
		c.endSweep()
		nodes = c.fillSweep(nodes)
	}
	if last {
		c.flushTerms()
	}
	c.endSweep()
}

func (c *compiler) kernelBits() int { return max(c.activeBits, c.state.set.MinQubits()) }

func (c *compiler) endSweep() { c.program.EndSweep(c.kernelBits()) }

// fillSweep compiles the nodes that fit one sweep, and returns the others.
func (c *compiler) fillSweep(nodes []*node) []*node {
	set := &c.state.set
	var skipped dependencySet
	registerBits, limit := set.LaneMask(), set.MinQubits()
	kept, scanned := 0, 0
	for ; scanned < len(nodes) && kept < maxSkips && c.program.OpenStepCount() < maxSweepSteps; scanned++ {
		n := nodes[scanned]
		// A later stage doubles the cost of the whole sweep.
		if int(n.stage) > c.kernelBits() && (kept > 0 || c.program.OpenStepCount() > set.GroupBits) {
			break
		}
		if skipped.commutesWith(n) && popCount(registerBits|n.targetMask) <= limit {
			registerBits |= n.targetMask
			c.emitNode(n)
			continue
		}
		if skipped.addNode(n); popCount(registerBits) == limit && skipped.blocksAll(registerBits) {
			break
		}
		nodes[kept] = n
		kept++
	}
	return closeGap(nodes, kept, scanned)
}

func (c *compiler) emitNode(n *node) {
	c.activeBits = max(c.activeBits, int(n.stage))
	switch n.kind {
	case nodeTerm:
		if c.pendingTerms = append(c.pendingTerms, term{n.controlMask, n.z}); len(c.pendingTerms) > maxPendingTerms {
			c.flushTerms()
		}
	case nodeRotation:
		c.emitRotation(n)
	case nodeMatrix, nodeMCX:
		c.emitControlled(n)
	case nodeSigns:
		mask := n.controlMask | c.state.set.LaneMask()
		c.fuser.signs[n.data].writeTable(c.program.Signs(mask), mask)
	}
}

func (c *compiler) emitControlled(n *node) {
	targets := []int{int(n.a), int(n.b)}[:popCount(n.targetMask)]
	if len(targets) == 2 && n.controlMask == 0 && c.state.qubits >= minFactoringQubits {
		c.emitPairMatrix(*asMatrix4(c.fuser.numbers[n.data:]), targets)
		return
	}
	for _, p := range targets {
		c.applyTerms(c.takeTerms(bit(p), 1))
	}
	isolated := popCount(n.controlMask&^c.state.set.LaneMask()) >= isolatedSweepControls
	if isolated {
		c.endSweep()
	}
	if n.kind == nodeMCX {
		c.program.Flip(targets[0], n.controlMask, n.controlValue)
	} else {
		c.program.Matrix(c.fuser.numbers[n.data:], targets, n.controlMask, n.controlValue)
	}
	if isolated {
		c.endSweep()
	}
}

// emitPairMatrix compiles an uncontrolled 4×4 matrix, which absorbs the pending terms on its
// targets alone. It then factors out a gain and a diagonal for each target, such that three
// entries become i and need no products. Like that of a shear, each diagonal is deferred.
func (c *compiler) emitPairMatrix(m circuit.Matrix4, targets []int) {
	both := bit(targets[0]) | bit(targets[1])
	c.pendingTerms = slices.DeleteFunc(c.pendingTerms, func(t term) bool {
		if t.mask&^both != 0 {
			return false
		}
		for column := range 4 {
			if ones := uint64(column&1)<<targets[0] | uint64(column>>1)<<targets[1]; t.mask&^ones == 0 {
				for row := range m {
					m[row][column] *= t.z
				}
			}
		}
		return true
	})
	for _, p := range targets {
		c.applyTerms(c.takeTerms(bit(p), 1))
	}
	// These diagonals can also shrink the stored amplitudes, and so get half of the exponent range.
	s, minSquared := c.state, c.minShearTangent()
	isInRange := func(z complex128, minSquared float64) bool {
		return minSquared < absSquared(z) && absSquared(z) < 1/minSquared
	}
	gain, low, high := m[0][0]*-1i, m[1][0]/m[0][0], m[2][0]/m[0][0]
	isNormalized := both&^s.set.LaneMask() != 0 && isInRange(low, minSquared) && isInRange(high, minSquared) &&
		isInRange(s.scale*gain, 1.0/(1<<(2*maxScaleLog)))
	if !isNormalized { // the matrix can take the frame's scale instead
		gain, low, high = reciprocal(s.scale), 1, 1
	}
	for row, factor := range [4]complex128{gain, gain * low, gain * high, gain * low * high} {
		for column := range 4 {
			m[row][column] *= reciprocal(factor)
		}
	}
	if s.scale *= gain; isNormalized {
		m[0][0], m[1][0], m[2][0] = 1i, 1i, 1i
		c.pendingTerms = append(c.pendingTerms, term{bit(targets[0]), low}, term{bit(targets[1]), high})
	}
	c.program.Matrix(entries4(&m)[:], targets, 0, 0)
}

// emitRotation compiles the rotation n with the phase terms that precede it.
//
// A table z and a tangent t take 8 multiply-adds per pair of amplitudes. The same matrix
// is (1+t²) · diag(1, t/(1+t²)) times a shear with w = z/t and k = t²/(1+t²), which takes
// 6; the diagonal is deferred to the bit's next table.
func (c *compiler) emitRotation(n *node) {
	terms, control := c.takeTerms(n.targetMask, n.z)
	t := n.tangent
	if control == 0 || len(terms) == 0 || math.Abs(t) < c.minShearTangent() {
		c.applyTerms(terms, control)
		c.program.Rotate(int(n.a), t)
		c.absorbGain(n.gain)
		return
	}
	mask, rest := c.mergeTerms(terms)
	for ; len(rest) > 0; mask, rest = c.mergeTerms(rest) {
		c.program.Diagonal(c.buildTable(mask, 1), mask, control)
	}
	square := 1 + t*t
	c.program.Shear(c.buildTable(mask, 1/t), mask, control, t*t/square)
	c.pendingTerms = append(c.pendingTerms, term{control, complex(t/square, 0)})
	c.absorbGain(mulReal(n.gain, square))
}

// minShearTangent returns the smallest tangent t for which the stored amplitudes stay in
// the range of their precision if every bit has a deferred diagonal, each of which scales them by
// about 1/t.
func (c *compiler) minShearTangent() float64 {
	spareExponent := 100
	if c.state.set.AmplitudeSize() == 16 {
		spareExponent = 400 // also keeps the squares in range
	}
	return 1 / float64(bit(min(spareExponent/c.state.qubits, 20)))
}

// absorbGain multiplies the frame's scale by gain. If the scale exceeds its bounds, a
// power of two moves from it to the stored amplitudes, which is exact.
func (c *compiler) absorbGain(gain complex128) {
	const limit = 1 << maxScaleLog
	s := c.state
	var moved float64
	switch s.scale *= gain; {
	case absSquared(s.scale) < 1.0/(limit*limit):
		moved = 1.0 / limit
	case absSquared(s.scale) > limit*limit:
		moved = limit
	default:
		return
	}
	s.scale = mulReal(s.scale, 1/moved)
	c.program.Diagonal([]complex128{complex(moved, 0)}, 0, 0)
}
