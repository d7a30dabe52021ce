package sim

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// Method names a simulation method.
type Method string

// The methods. The zero value means MethodAuto.
const (
	// MethodAuto chooses a method for each independent group of qubits, by estimated cost.
	MethodAuto Method = "auto"
	// MethodStatevector stores 2^n amplitudes for n entangled qubits.
	MethodStatevector Method = "statevector"
	// MethodDensity stores 4^n real numbers for n live qubits, and is exact with noise.
	MethodDensity Method = "density"
	// MethodStabilizer runs Clifford circuits with Pauli noise, in polynomial time.
	MethodStabilizer Method = "stabilizer"
	// MethodMPS stores a matrix product state, which is small if entanglement is low.
	MethodMPS Method = "mps"
)

// Methods lists the values of Options.Method.
func Methods() []Method {
	return []Method{MethodAuto, MethodStatevector, MethodDensity, MethodStabilizer, MethodMPS}
}

// joinMethods returns the union of two results' methods, such as "mps+stabilizer".
func joinMethods(a, b Method) Method {
	names := strings.FieldsFunc(string(a+"+"+b), func(r rune) bool { return r == '+' })
	slices.Sort(names)
	return Method(strings.Join(slices.Compact(names), "+"))
}

// A MethodError reports that no permitted method can simulate a circuit.
type MethodError struct {
	Methods []Method // those that were tried
	Reasons []error  // why each failed
}

func (e *MethodError) Error() string {
	reasons := make([]string, len(e.Methods))
	for i, method := range e.Methods {
		reasons[i] = fmt.Sprintf("method %s: %v", method, e.Reasons[i])
	}
	return "cannot simulate the circuit: " + strings.Join(reasons, "; ")
}

// Unwrap returns the reasons, which may include a [MemoryError].
func (e *MethodError) Unwrap() []error { return e.Reasons }

// unsuitableError is the failure of one method, after which another may succeed.
type unsuitableError struct{ error }

func (e unsuitableError) Unwrap() error { return e.error }

func newUnsuitableError(format string, args ...any) error {
	return unsuitableError{fmt.Errorf(format, args...)}
}

// Costs are estimates in nanoseconds. They count operations and never read a clock, so
// that the choice of method is reproducible.
const (
	// analysisCostPerStep is the cost of the passes that look for a cheaper method.
	analysisCostPerStep = 200
	// overheadFraction is the fraction of the state vector's cost that those passes may take.
	overheadFraction = 0.03
	// Below negligibleCost, no method is worth replacing by a cheaper one.
	negligibleCost = 2e5
	// largeCost is about a second.
	largeCost = 1e9
	// outcomeCost is the cost of listing the probability of one outcome.
	outcomeCost = 100
	// maxCheapDensityWires is the width up to which a density matrix needs no further analysis.
	maxCheapDensityWires = 8
)

// amplitudeCost is the cost of a pass over one amplitude. Tests raise it, so that small circuits are
// reduced and dispatched as large ones are.
var amplitudeCost = 3.0

// workload is the estimated cost of a simulation by state vector.
type workload struct {
	gateCount       int
	stochasticCount int     // the steps at which a branch may fork
	collapseCount   int     // those of them that are measurements or resets
	pathCost        float64 // of one branch from start to end; +Inf if it exceeds the memory
	pathCount       float64 // a bound on the expected number of branches
	// alternativeCost is the cost per branch of what runs if a matrix product state exceeds its budget.
	alternativeCost float64
}

func (w workload) totalCost() float64 { return w.pathCost * w.pathCount }

// isWorthAnalyzing reports whether analysis is a negligible part of cost.
func (s *simulation) isWorthAnalyzing(cost float64) bool {
	const fixedSteps = 100
	return overheadFraction*cost > analysisCostPerStep*float64(len(s.steps)+fixedSteps)
}

// estimateWorkload sets s.layout and s.workload.
func (s *simulation) estimateWorkload() (err error) {
	if s.layout, err = s.computeLayout(); err != nil {
		return err
	}
	w, errorsPerShot := workload{pathCount: 1}, 0.0
	for i, step := range s.steps {
		switch gate := s.circuit.GateAt(i); {
		case !step.live, gate.Class() == circuit.Marker, gate == circuit.Store:
		case gate.Unitary():
			w.gateCount++
		case gate == circuit.Measure, gate == circuit.Reset:
			w.stochasticCount++
			w.collapseCount++
		default:
			w.stochasticCount++
			errorsPerShot += estimateErrorProbability(s.circuit.At(i))
		}
	}
	// Fused gates cost far less than a pass over memory, which each collapse needs.
	const passesPerGate, stepCost = 0.015, 100
	passCount := 1 + float64(w.collapseCount)/2
	w.pathCost = amplitudeCost*s.layout.countAmplitudes()*(passCount+passesPerGate*float64(w.gateCount)) + stepCost*float64(w.gateCount+w.stochasticCount)
	if s.checkStateMemory() != nil {
		w.pathCost = math.Inf(1)
	}
	if w.stochasticCount > 0 {
		limit := max(s.countTrajectories(), 1)
		if s.isExact() {
			limit = MaxBranches
		}
		// Shots without an error share a branch for each sequence of outcomes.
		w.pathCount = min(math.Ldexp(1, w.collapseCount)+errorsPerShot*float64(limit), math.Ldexp(1, 4*w.stochasticCount), float64(limit))
	}
	w.alternativeCost = w.pathCost
	s.workload = w
	return nil
}

// estimateErrorProbability returns about the fraction of the shots that a noise channel forks.
func estimateErrorProbability(op circuit.Op) float64 {
	if op.Gate == circuit.ThermalRelaxation {
		return 1 - min(op.Params[0], op.Params[1])
	}
	return slices.Max(op.Params)
}

// simulate reduces the circuit where that pays, and runs it by the cheapest method.
func (s *simulation) simulate() (*Result, error) {
	if s.noisy && s.needsPureState() {
		return nil, ErrNoSingleState
	}
	if err := s.estimateWorkload(); err != nil {
		return nil, err
	}
	prefersDensity := func() bool { return s.noisy && s.Method == MethodAuto && s.needsAverages() }
	if prefersDensity() && s.wireCount-1 <= maxCheapDensityWires {
		if result, err := s.tryMethods(MethodDensity); !isMethodError(err) {
			return result, err
		}
	}
	// A reduced circuit may fit a density matrix, which makes its averages exact.
	isWorthReducing := func() bool { return prefersDensity() || s.isWorthAnalyzing(s.totalCost()) }
	if !s.needsPureState() && isWorthReducing() && s.restrictToLightCone() {
		if err := s.estimateWorkload(); err != nil {
			return nil, err
		}
	}
	if isWorthReducing() && s.State == nil && (prefersDensity() || !s.prefersStabilizer()) {
		if groups := s.findIndependentGroups(); groups != nil {
			return s.runGroups(groups)
		}
		if result, err := s.runLightCones(); result != nil || err != nil {
			return result, err
		}
	}
	return s.runBestMethod()
}

func isMethodError(err error) bool {
	_, ok := errors.AsType[*MethodError](err)
	return ok
}

// runBestMethod tries the permitted methods in order of estimated cost.
func (s *simulation) runBestMethod() (*Result, error) {
	if s.Method != MethodAuto {
		return s.tryMethods(s.Method)
	}
	methods := make([]Method, 0, 4)
	if s.noisy && s.needsAverages() { // only a density matrix is exact
		methods = append(methods, MethodDensity)
	}
	if s.prefersStabilizer() || math.IsInf(s.pathCost, 1) {
		methods = append(methods, MethodStabilizer)
	}
	usesDensity := s.noisy && !s.needsAverages() && !s.prefersStabilizer() && s.prefersDensityForShots()
	if usesDensity { // its cost is known more precisely than a state vector's, which allows a larger budget
		s.alternativeCost = min(s.alternativeCost, 5*s.density.cost/s.pathCount)
	}
	requiresDensity := usesDensity && s.Shots > MaxTrajectories
	if s.State == nil && !s.prefersMarginals() && s.isWorthAnalyzing(s.alternativeCost*s.pathCount) && !requiresDensity {
		methods = append(methods, MethodMPS)
	}
	if usesDensity {
		methods = append(methods, MethodDensity)
	}
	result, err := s.tryMethods(append(methods, MethodStatevector)...)
	if errors.Is(err, ErrTooManyBranches) { // a density matrix merges branches
		if result, err := s.tryMethods(MethodDensity); !isMethodError(err) {
			return result, err
		}
	}
	return result, err
}

// prefersMarginals reports whether noise trajectories should run on a state vector even if another
// method is faster. It averages their distributions, which is more precise than counting their outcomes.
func (s *simulation) prefersMarginals() bool {
	cost := s.pathCost
	if s.Probabilities {
		cost += math.Ldexp(outcomeCost, len(s.readouts))
	}
	return s.Method == MethodAuto && s.noisy && s.needsOutcomeAverages() && cost*s.pathCount < largeCost
}

// prefersDensityForShots reports whether a density matrix samples a noisy circuit faster than
// trajectories. Both sample the same distribution.
func (s *simulation) prefersDensityForShots() bool {
	if s.Shots > MaxTrajectories {
		return s.isDensityCheaperThan(math.Inf(1))
	}
	return s.isDensityCheaperThan(s.totalCost())
}

func (s *simulation) isDensityCheaperThan(limit float64) bool {
	return densityStepCost*float64(s.gateCount+s.stochasticCount) < limit && s.getDensityEstimate().err == nil && s.density.cost < limit
}

// tryMethods returns the result of the first method that suits the circuit.
func (s *simulation) tryMethods(methods ...Method) (result *Result, err error) {
	var failure MethodError
	for _, method := range methods {
		switch s.progressFraction = 0; method {
		case MethodDensity:
			result, err = s.runDensity()
		case MethodStabilizer:
			result, err = s.runStabilizer()
		case MethodMPS:
			result, err = s.runMPS()
		default:
			result, err = s.runStatevector()
		}
		if errors.Is(err, errDensityIsCheaper) {
			return s.tryMethods(MethodDensity)
		}
		if err == nil {
			result.Method = method
			return result, nil
		}
		unsuitable, ok := errors.AsType[unsuitableError](err)
		if !ok {
			return nil, err
		}
		failure.Methods, failure.Reasons = append(failure.Methods, method), append(failure.Reasons, unsuitable.error)
	}
	return nil, &MethodError{failure.Methods, failure.Reasons}
}

// isExact reports whether the results must cover every branch, rather than those with shots.
func (s *simulation) isExact() bool { return !s.noisy && (s.needsAverages() || s.needsPureState()) }

// countTrajectories returns the number of shots to simulate, including those needed for averages.
func (s *simulation) countTrajectories() int {
	if s.noisy && s.needsAverages() {
		return max(s.Shots, s.minTrajectoryCount)
	}
	return s.Shots
}

// runTraversals produces all requested results by one or two calls of run. If
// hasMarginals is false, run cannot compute the outcome distribution of a noise
// trajectory, and probabilities are estimated from sampled outcomes instead.
func (s *simulation) runTraversals(hasMarginals bool, run func(traversal) (*Result, error)) (*Result, error) {
	if !s.noisy {
		return run(traversal{shots: s.Shots, drawShots: true, computeAverages: true, exact: s.isExact()})
	}
	if s.Shots > MaxTrajectories {
		return nil, fmt.Errorf("%d shots exceed the limit of %d for a noisy circuit that is too large for a density matrix",
			s.Shots, MaxTrajectories)
	}
	count := s.countTrajectories()
	result, err := run(traversal{shots: count, drawShots: count == s.Shots || !hasMarginals, computeAverages: true})
	if err == nil && !hasMarginals && s.needsOutcomeAverages() {
		err = s.estimateProbabilities(result, count)
	}
	if err != nil {
		return nil, err
	}
	// Errors of the final readouts alone need no trajectories, since a marginal includes them.
	if s.stochasticCount > 0 || !hasMarginals && s.needsOutcomeAverages() {
		result.Trajectories = count
	}
	if count == s.Shots {
		return result, nil
	}
	// There are fewer shots than averaged trajectories, so sample them in a separate traversal.
	drawn, err := run(traversal{shots: s.Shots, drawShots: true})
	if err != nil {
		return nil, err
	}
	result.Counts = drawn.Counts
	return result, nil
}

// estimateProbabilities sets the probabilities and activation of result from its shotCount counts.
func (s *simulation) estimateProbabilities(result *Result, shotCount int) error {
	if err := result.Counts.Normalize(s.ctx); err != nil {
		return err
	}
	for i, count := range result.Counts.Values() {
		outcome, frequency := result.Counts.Row(i), float64(count)/float64(shotCount)
		if s.Probabilities {
			result.Probabilities.Append(outcome, frequency)
		}
		if s.Activation && outcome.AllSet(s.output) {
			result.Activation += frequency
		}
	}
	return nil
}
