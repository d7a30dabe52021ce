package statevector

import "context"

// An executor stores the amplitudes of one State and runs the passes that the planner
// builds. It deals only in bit indices: the State's frame maps qubits to them.
type executor interface {
	// reset stores 1 as the first amplitude and 0 as all others.
	reset()
	copyFrom(source *State)
	free()

	// getBlockShape describes the blocks of a pass over activeBits index bits.
	getBlockShape(activeBits int) blockShape
	// getMaxOracleBits returns the most index bits for which the table of an oracle is faster than its gates.
	getMaxOracleBits() int
	// runPass applies p.pass, whose targets lie in block, and updates activeBits and scale.
	// It may defer phases until the pass with last set.
	runPass(ctx context.Context, p *planner, block uint64, last bool, reporter progressReporter) error

	// computeSums returns one sum for each value of the bits that r keeps.
	computeSums(r reduction) []float64
	// computeTotal returns the sum of a reduction that keeps no bit.
	computeTotal(r reduction) float64
	readAmplitudes(dst []complex128, first uint64)
	// chooseBucketBits returns the number of leading qubits whose marginal drawSamples needs.
	chooseBucketBits(shotCount int) int
	drawSamples(sp *sampler, outcomes []uint64, uniforms []float64)
}

// A blockShape constrains the index bits that vary within a block.
type blockShape struct {
	size  int    // number of bits
	fixed uint64 // bits that are in every block
	// amplitudesPerTrialLog sets the effort of the block search, so that it takes a small
	// fraction of the time of a pass: one trial for every 2^this amplitudes.
	amplitudesPerTrialLog int
}
