package transpile

// stage is a set of the points in a compilation at which a pass runs.
type stage uint8

const (
	lowering     stage = 1 << iota // from the source's gates to one- and two-qubit gates
	optimization                   // repeated to a fixed point, before and after routing
	postRouting                    // after the two-qubit gates have their final qubits
	required                       // the pass also runs under Options.NoOptimize
)

// passes lists every pass in order. Layout and routing run between the first and the second
// optimization, and translateBasis converts the result to the device's gates.
var passes = []struct {
	name   string
	stages stage
	run    func(*program)
}{
	{"elidePermutations", lowering, elidePermutations},
	{"foldHadamardConjugation", lowering, foldHadamardConjugation},
	{"cancelInverses", lowering, cancelInverses},
	{"propagateConstants", lowering, propagateConstants},
	{"eliminateDeadGates", lowering, eliminateDeadGates},
	{"synthesizeDiagonals", lowering, synthesizeDiagonals},
	{"lowerMultiControlled", lowering | required, lowerMultiControlled},
	{"cancelInverses", lowering, cancelInverses},
	{"eliminateDeadGates", lowering, eliminateDeadGates},
	{"lowerToffolis", lowering | required, lowerToffolis},
	{"mergeConditions", lowering | postRouting, mergeConditions},
	{"fenceConditions", lowering | postRouting | required, fenceConditions},
	{"cancelCommuting", lowering, cancelCommuting},

	{"consolidateBlocks", optimization, consolidateBlocks},
	{"removeSmallRotations", optimization, removeSmallRotations},
	{"cancelCommuting", optimization, cancelCommuting},
	{"eliminateDeadGates", optimization, eliminateDeadGates},

	{"simplifyInitialGates", postRouting, simplifyInitialGates},
	{"simplifyFinalBlocks", postRouting, simplifyFinalBlocks},
	{"cancelCommuting", postRouting, cancelCommuting},
	{"eliminateDeadGates", postRouting, eliminateDeadGates},
	{"fenceConditions", postRouting, fenceConditions},
}

func (p *program) runPasses(s stage) {
	for _, pass := range passes {
		if p.checkCanceled(0); p.err == nil && pass.stages&s != 0 && (!p.NoOptimize || pass.stages&required != 0) {
			pass.run(p)
			if p.afterPass != nil {
				p.afterPass(pass.name, p)
			}
		}
	}
}

// optimize repeats the optimization passes until no two consecutive entanglers share both wires.
func (p *program) optimize() {
	const maxRounds = 8
	for range maxRounds {
		if p.runPasses(optimization); p.err != nil || p.NoOptimize || !p.hasBlocks() {
			return
		}
	}
}

// finishLowered runs every stage after lowering, and returns p or a better program.
func (p *program) finishLowered() *program {
	form := p.preparePauliForm()
	isFinished := p.finishUnrouted()
	// Routing only adds gates, so it is skipped if a network beats the unrouted program.
	if form.mayBeatUnrouted(p, isFinished) {
		if candidate := form.compete(p); candidate != p {
			return candidate
		}
	}
	if isFinished || p.err != nil {
		return p
	}
	p.finishRouted()
	// If the source was routed for this device, its own swaps may be better than the router's.
	if p.elided && p.isLikelyRouted() {
		if kept := p.lowerSource(false); kept.finishUnrouted() && (p.err != nil || kept.countTwoQubitGates() <= p.countTwoQubitGates()) {
			p = kept
		}
	}
	return form.compete(p)
}

// finishUnrouted optimizes a lowered program, completes it if it has a perfect layout, and reports
// whether it has one.
func (p *program) finishUnrouted() bool {
	p.optimize()
	p.mayElide = false
	if p.err != nil || !p.applyPerfectLayout() {
		return false
	}
	p.runPasses(postRouting)
	return true
}

// lowerSource lowers the source. If elide is true, swaps may become permutations of the wires.
func (j *compilation) lowerSource(elide bool) *program {
	p := convertSource(j, false, computeTolerance(j.source))
	p.mayElide = elide
	p.runPasses(lowering)
	return p
}
