package sim

import "slices"

// A flush in the middle of a circuit is expensive for a wide state vector: it ends gate fusion, and
// it activates qubits that the scheduler would have kept out of the vector until the end. So a noise
// trajectory forks with its gates still queued, and reads a qubit by applying only that qubit's light
// cone. Trajectories share a computed prefix only once it is long enough to repay the flush.

const (
	// minDeferringQubits is the width from which passes over the vector outweigh planning them.
	minDeferringQubits = 14
	// maxDeferredGatesPerQubit is the length of queue, in entangling gates, that a fork may copy.
	maxDeferredGatesPerQubit = 6
)

// getDeferringState returns the state of b if it avoids flushes, and otherwise nil.
func (b *branch) getDeferringState() *factoredState {
	fs, ok := b.state.(*factoredState)
	if !ok || !fs.simulation.noisy || !slices.ContainsFunc(fs.layout.sizes, func(size int) bool { return size >= minDeferringQubits }) {
		return nil
	}
	return fs
}

// prepareFork flushes b, unless repeating the queued gates in each child is cheaper.
func (b *branch) prepareFork() error {
	fs := b.getDeferringState()
	if fs == nil || slices.ContainsFunc(fs.queued, func(g int32) bool {
		return fs.subsystems[g].ops.CountEntangling() > maxDeferredGatesPerQubit*fs.layout.sizes[g]
	}) {
		return b.flushSteps()
	}
	return nil
}

// flushLightCone applies the queued gates that the entangled wire w depends on, after which that wire
// can be read and collapsed.
func (fs *factoredState) flushLightCone(w int32) error {
	g := fs.layout.locations[w].subsystem
	part := &fs.subsystems[g]
	if part.state == nil {
		if err := fs.allocateSubsystem(int(g)); err != nil {
			return err
		}
	}
	return part.state.Apply(fs.simulation.ctx, part.ops.TakeLightCone(fs.getSlot(w)), nil)
}
