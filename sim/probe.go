package sim

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// An exact traversal that reaches probeBranchCount branches tests their total with random paths,
// so that it fails early if there are too many.
//
// In a tree of at most MaxBranches leaves, a random path has a probability of at most u/MaxBranches
// with probability at most u, however its forks are chosen. So u is a p-value, and j of k paths have
// one of at most u with probability at most C(k, j)·u^j. The test rejects a circuit if that is below
// probeSignificance, and gives up after maxLikelyProbes paths with u ≥ 1.
const (
	probeBranchCount  = 32
	maxProbeCount     = 64
	maxLikelyProbes   = 4
	probeSignificance = 1e-14
	// unlikelyPath ends a probe, whose p-value then suffices.
	unlikelyPath = 1.0 / (1024 * MaxBranches)
)

var errUnlikelyPath = errors.New("the probe's path is unlikely")

// errDensityIsCheaper ends a traversal whose branches have cost more than a density matrix would.
var errDensityIsCheaper = errors.New("a density matrix is cheaper than the branches")

// countBranch counts a new branch, and fails if there are too many.
func (sb *shotBranching) countBranch() error {
	s, count := sb.simulation, float64(sb.branchCount.Add(1))
	const branchCost = 5000
	if sb.branchesOnReadouts() && s.Method == MethodAuto && count*branchCost > overheadFraction*s.totalCost() {
		return newUnsuitableError("a state vector lists the probabilities faster")
	}
	if count < probeBranchCount {
		return nil
	}
	// The other threads wait here, so that the outcome does not depend on scheduling.
	if sb.limitOnce.Do(sb.setBranchLimit); count < sb.branchLimit {
		return nil
	}
	return sb.limitError
}

func (sb *shotBranching) setBranchLimit() {
	s := sb.simulation
	if sb.branchLimit = math.Inf(1); sb.exact {
		if sb.branchLimit, sb.limitError = MaxBranches, ErrTooManyBranches; sb.hasTooManyBranches() {
			sb.branchLimit = 0
		}
		if sb.branchesOnReadouts() {
			sb.limitError = newUnsuitableError("the exact probabilities have more than %d outcomes or branches; sample shots instead", MaxBranches)
		}
	}
	// Outcomes may be deterministic, so only a traversal shows that a circuit without noise has many
	// branches. An exact one prefers the smaller round-off of pure states, while they are cheap.
	const minExactCost = 1e7
	pathCost := s.pathCost
	if sb.lacksMarginals { // a tableau or a matrix product state, whose steps are cheap
		const stepCost = 1000
		pathCost = min(pathCost, stepCost*float64(s.gateCount+s.stochasticCount))
	}
	if s.Method == MethodAuto && !s.noisy && s.collapseCount > 0 && s.isDensityCheaperThan(pathCost*s.pathCount/4) {
		if limit := max(s.density.cost, minExactCost*float64(boolToInt(sb.exact))) / pathCost; limit < sb.branchLimit {
			sb.branchLimit, sb.limitError = limit, errDensityIsCheaper
		}
	}
}

// hasTooManyBranches reports whether random paths show that there are more than MaxBranches.
func (sb *shotBranching) hasTooManyBranches() bool {
	s, forkCount := sb.simulation, sb.simulation.collapseCount
	if sb.branchesOnReadouts() {
		forkCount += len(s.readouts)
	}
	if math.Ldexp(1, forkCount) <= MaxBranches || s.checkMemory(sb.bytes, "") != nil || s.device != nil {
		return false
	}
	// Even choices suit a tree that keeps every fork. Where branches of negligible weight are pruned,
	// most paths have a few rare events.
	const eventsPerPath = 6
	return sb.runProbes(0.5) || forkCount > 4*eventsPerPath && sb.runProbes(eventsPerPath/float64(forkCount))
}

func (sb *shotBranching) runProbes(minProbability float64) (hasTooManyBranches bool) {
	var pValues []float64 // those below 1, in ascending order
	for k := 1; k <= maxProbeCount && k-len(pValues) <= maxLikelyProbes; k++ {
		path := &probe{minProbability: minProbability, pathProbability: 1}
		prober := &shotBranching{traversal: sb.traversal, stateFactory: sb.stateFactory, simulation: sb.simulation, probe: path}
		b := prober.newBranch(sb.newState(sb.simulation))
		b.weight, b.seed = 1, uint64(k)
		if err := prober.runBranch(b); err != nil && !errors.Is(err, errUnlikelyPath) {
			return false
		}
		if u := path.pathProbability * MaxBranches; u < 1 {
			pValues = append(pValues, u)
			slices.Sort(pValues)
		}
		for i, u := range pValues {
			if j := float64(i + 1); combin.GeneralizedBinomial(float64(k), j)*math.Pow(u, j) < probeSignificance {
				return true
			}
		}
	}
	return false
}

// probe is the state of a traversal that follows one random path, and computes no result.
type probe struct {
	minProbability  float64 // of taking a fork, since a rare event starts a branch like any other
	pathProbability float64 // with which the path so far was chosen
}

// chooseSide takes one side of a fork at random.
func (p *probe) chooseSide(b *branch, probability float64, event func(*branch)) (taken bool, err error) {
	chosen := min(max(probability, p.minProbability), 0.5)
	if taken = b.getRand().Float64() < chosen; taken {
		event(b)
	} else {
		chosen, probability = 1-chosen, 1-probability
	}
	if b.weight, p.pathProbability = b.weight*probability, p.pathProbability*chosen; p.pathProbability < unlikelyPath {
		return taken, errUnlikelyPath
	}
	return taken, nil
}
