package statevector

import "github.com/qneuron/qneuron/sim/internal/kernel"

// Block sizes, as log2 of the byte count.
const (
	maxBlockLog          = kernel.MaxBlockLog
	singleThreadBlockLog = 18 // a state up to this size is faster on one thread
	minRunLog            = 10 // shorter contiguous runs defeat the hardware prefetcher
)

// maxPassNodes bounds the planning time of a pass, the size of its constants, and the
// interval between checks for cancellation.
const maxPassNodes = 1024

// A dependencySet accumulates the bits of the nodes that a scan has skipped. A later node
// may be moved before them only if it commutes with all of them.
type dependencySet struct{ targets, controls uint64 }

func (skipped *dependencySet) commutesWith(n *node) bool {
	return n.targetMask&(skipped.targets|skipped.controls)|n.controlMask&skipped.targets == 0
}
func (skipped *dependencySet) addNode(n *node) {
	skipped.targets, skipped.controls = skipped.targets|n.targetMask, skipped.controls|n.controlMask
}

// blocksAll reports whether the skipped nodes prevent every bit of mask from being a
// target.
func (skipped *dependencySet) blocksAll(mask uint64) bool {
	return mask&^(skipped.targets|skipped.controls) == 0
}

// chooseBlock returns the index bits of the next pass's block. The pass may take nodes
// from nodes[:horizon].
func (s *State) chooseBlock(nodes []*node) (block uint64, horizon int) {
	shape := s.executor.getBlockShape(int(nodes[len(nodes)-1].stage))
	size, fixed := shape.size, shape.fixed
	nodes = nodes[:min(len(nodes), maxPassNodes)]
	block, horizon, fits := fitPrefix(nodes, fixed, size)
	if !fits {
		nodes = nodes[:horizon]
		block = growBlock(nodes, fixed, size)
		block = refineBlock(nodes, block, fixed, size, 1<<nodes[0].stage>>shape.amplitudesPerTrialLog)
	}
	return block | lowBits(lowMask(s.kernelBits())&^block, size-popCount(block)), horizon
}

// fitPrefix finds the longest prefix of nodes whose targets fit in a block of size bits.
// Each stage doubles the cost of a pass, so the prefix ends at a stage boundary if
// possible. Otherwise fits is false, and horizon is the end of the stage that does not
// fit.
func fitPrefix(nodes []*node, fixed uint64, size int) (block uint64, horizon int, fits bool) {
	block, stageBlock := fixed, fixed
	for i, n := range nodes {
		if i > 0 && n.stage > nodes[i-1].stage {
			stageBlock, horizon = block, i
		}
		if block |= n.targetMask; popCount(block) <= size {
			continue
		}
		if 2*popCount(stageBlock&^fixed) > size-popCount(fixed) {
			return stageBlock, horizon, true
		}
		for horizon = i; horizon < len(nodes) && nodes[horizon].stage == n.stage; {
			horizon++
		}
		return 0, horizon, false
	}
	return block, len(nodes), true
}

// growBlock greedily adds to block the targets of each ready node, up to size bits.
func growBlock(nodes []*node, block uint64, size int) uint64 {
	var skipped dependencySet
	for _, n := range nodes {
		if popCount(block) == size {
			break
		}
		if skipped.commutesWith(n) && popCount(block|n.targetMask) <= size {
			block |= n.targetMask
		} else {
			skipped.addNode(n)
		}
	}
	return block
}

// scoreBlock returns the total target count of the nodes that a pass over block could run,
// the mask of those targets, and the bits outside block that ready nodes target.
func scoreBlock(nodes []*node, block uint64) (total int, needed, missing uint64) {
	var skipped dependencySet
	for _, n := range nodes {
		switch {
		case !skipped.commutesWith(n):
		case n.targetMask&^block == 0:
			total, needed = total+popCount(n.targetMask), needed|n.targetMask
			continue
		default:
			missing |= n.targetMask &^ block
		}
		if skipped.addNode(n); skipped.blocksAll(block) {
			break
		}
	}
	return total, needed, missing
}

// refineBlock improves block by hill climbing. Each of at most trials moves exchanges one
// bit for another, and greedily replaces the bits that this leaves unused.
func refineBlock(nodes []*node, block, fixed uint64, size, trials int) uint64 {
	best, _, missing := scoreBlock(nodes, block)
	for improved := true; improved; {
		improved = false
		for in := missing; in != 0; in &= in - 1 {
			for out := block &^ fixed; out != 0 && block&(in&-in) == 0; out &= out - 1 {
				if trials--; trials < 0 {
					return block
				}
				_, needed, _ := scoreBlock(nodes, block&^(out&-out)|in&-in)
				trial := growBlock(nodes, fixed|needed|in&-in, size)
				if total, _, more := scoreBlock(nodes, trial); total > best {
					block, best, missing, improved = trial, total, more, true
					break
				}
			}
		}
	}
	return block
}

// takePass appends to taken the nodes of nodes[:horizon] that can run in block, and
// returns that list and the remaining nodes.
func takePass(nodes []*node, horizon int, block uint64, taken []*node) (pass, rest []*node) {
	var skipped dependencySet
	kept := 0
	for _, n := range nodes[:horizon] {
		if n.targetMask&^block == 0 && skipped.commutesWith(n) {
			taken = append(taken, n)
			continue
		}
		skipped.addNode(n)
		nodes[kept] = n
		kept++
	}
	return taken, closeGap(nodes, kept, horizon)
}

// closeGap concatenates nodes[:kept] and nodes[scanned:] in place, in O(kept) time.
func closeGap(nodes []*node, kept, scanned int) []*node {
	copy(nodes[scanned-kept:], nodes[:kept])
	return nodes[scanned-kept:]
}
