package capacity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
)

// An Experiment is one model at one size. Each of its trials draws random
// patterns with random labels, and finds how many of them can be stored.
type Experiment struct {
	Model    Model `json:"-"`
	Inputs   int   `json:"inputs"`
	Binary   bool  `json:"binary,omitzero"`   // weights are ±1, not on the sphere
	Gaussian bool  `json:"gaussian,omitzero"` // inputs are normal, not ±1
	// Sweeps is the length of each cooling run of [Annealing]; 0 means [DefaultSweeps].
	// Longer runs find more solutions.
	Sweeps int `json:"sweeps,omitzero"`
	// Shots, with Binary, also classifies each stored pattern with this many shots
	// of the neuron's simulated circuit.
	Shots int `json:"shots,omitzero"`
}

// A Method is how a trial decides whether patterns can be stored.
type Method string

// The methods. Only Annealing can miss a solution, and so gives a lower bound.
const (
	Separability Method = "separability" // [Separate], for Sign
	Exhaustive   Method = "exhaustive"   // all 2^N binary weight vectors
	Annealing    Method = "annealing"    // for Quadratic and Sine
	Dynamics     Method = "dynamics"     // recall by a Hopfield network
)

// DefaultSweeps is the default length of a cooling run, in moves per weight.
const DefaultSweeps = 1000

// The largest N for each method. A trial then takes minutes, or a few hundred megabytes.
const (
	maxSeparability = 2048
	maxExhaustive   = 40
	maxAnnealing    = 512
	maxDynamics     = 50_000
)

const (
	maxSweeps = 100_000_000
	maxShots  = 1_000_000_000
	// Below minDynamics units, recall succeeds at random so often that a trial may never fail.
	minDynamics = 8
	// minAnnealedKappa keeps the quadratic neuron's band well above single-precision rounding.
	minAnnealedKappa = 1e-6
)

// Method returns the method that the experiment's trials use.
func (e Experiment) Method() Method {
	switch _, isBanded := e.Model.(bandedNeuron); {
	case e.Model == nil || e.Model.Name() == Hopfield{}.Name():
		return Dynamics
	case e.Binary:
		return Exhaustive
	case isBanded:
		return Annealing
	}
	return Separability
}

func (e Experiment) validate() error {
	if e.Model == nil {
		return errors.New("the experiment has no model")
	}
	if err := cmp.Or(e.Model.validate(), checkRange("sweeps", e.Sweeps, 0, maxSweeps), checkRange("shots", e.Shots, 0, maxShots)); err != nil {
		return err
	}
	method := e.Method()
	canonical, _ := NewModel(e.Model.Name(), e.Model.Parameter())
	switch name, parameter := canonical.Name(), canonical.Parameter(); {
	case canonical != e.Model:
		return fmt.Errorf("cannot measure the model %#v: pass it by value and without AllOnes, since trials use random labels", e.Model)
	case method == Dynamics && (e.Binary || e.Gaussian):
		return errors.New("neither binary nor gaussian applies to the hopfield model, which has Hebbian weights and ±1 patterns")
	case method == Dynamics && parameter >= 1:
		return fmt.Errorf("temperature must be below 1 to measure recall, not %g", parameter)
	case e.Binary && e.Gaussian:
		return errors.New("binary and gaussian are mutually exclusive")
	case e.Shots > 0 && !e.Binary:
		return fmt.Errorf("shots (%d) requires binary weights", e.Shots)
	case e.Sweeps > 0 && method != Annealing:
		return fmt.Errorf("sweeps (%d) applies only to annealing, but the %s model is measured by %s", e.Sweeps, name, method)
	case method == Annealing && name == Quadratic{}.Name() && parameter < minAnnealedKappa:
		return fmt.Errorf("kappa must be at least %g for annealing, not %g", minAnnealedKappa, parameter)
	}
	minInputs := 2
	if method == Dynamics {
		minInputs = minDynamics
	}
	maxInputs := map[Method]int{Separability: maxSeparability, Exhaustive: maxExhaustive, Annealing: maxAnnealing, Dynamics: maxDynamics}
	return checkRange(fmt.Sprintf("for the %s method, inputs", method), e.Inputs, minInputs, maxInputs[method])
}

// An outcome is the result of one trial.
type outcome struct {
	Stored        int // number of patterns stored
	ErrorCount    int // stored patterns that the circuit misclassified
	CorrectPrefix int // stored patterns before the first misclassified one
}

// runTrial runs one trial. Its patterns depend only on seed and the input count, so that
// models and parameters are compared on the same problems.
func (e Experiment) runTrial(ctx context.Context, seed uint64) (o outcome, err error) {
	const patternStreamID, solverStreamID = 0, 1
	stream := &patternStream{stats.NewRand(seed, patternStreamID), e.Inputs, e.Gaussian}
	switch e.Method() {
	case Separability:
		o.Stored, err = runSeparabilityTrial(ctx, e.Model.(Sign), stream)
	case Annealing:
		o.Stored, err = runAnnealingTrial(ctx, e.Model.(bandedNeuron), cmp.Or(e.Sweeps, DefaultSweeps), stream, stats.NewRand(seed, solverStreamID))
	case Dynamics:
		o.Stored, err = runRecallTrial(ctx, e.Model.(Hopfield), stream, stats.DeriveSeed(seed, solverStreamID))
	case Exhaustive:
		var best binarySolution
		best, err = searchBinary(ctx, e.Model.(Neuron), stream)
		o.Stored = len(best.patterns)
		if err == nil && e.Shots > 0 {
			o.CorrectPrefix, o.ErrorCount, err = best.classifyWithCircuit(ctx, e.Model, e.Shots, stats.DeriveSeed(seed, solverStreamID))
		}
	}
	return o, err
}

// A patternStream generates the unbounded sequence of labeled patterns of one trial.
type patternStream struct {
	rng        *rand.Rand
	inputCount int
	gaussian   bool
}

func (s *patternStream) drawPattern() (x []float64, label bool) {
	if !s.gaussian {
		signs, label := s.drawSigns()
		return signs.Floats(), label
	}
	x = make([]float64, s.inputCount)
	for i := range x {
		x[i] = s.rng.NormFloat64()
	}
	return x, s.rng.Uint64()&1 == 1
}

// drawSigns is drawPattern for a stream of ±1 patterns, in packed form.
func (s *patternStream) drawSigns() (x hsgs.Vector, label bool) {
	words := make([]uint64, (s.inputCount+63)/64)
	for i := range words {
		words[i] = s.rng.Uint64()
	}
	return hsgs.FromWords(s.inputCount, words), s.rng.Uint64()&1 == 1
}

// runRecallTrial returns a pattern count p such that the network recalls the first pattern
// when it stores p patterns, but not when it stores p + 1. Recall starts from that
// pattern, and succeeds if the final overlap exceeds 0.8 of the theoretical overlap at
// load 0.
//
// Recall is not monotonic in p. The first failure would be biased below the 50% load, so
// the search is a bisection.
func runRecallTrial(ctx context.Context, h Hopfield, stream *patternStream, seed uint64) (int, error) {
	singlePattern, err := h.Retrieval(0)
	if err != nil {
		return 0, err
	}
	var patterns []hsgs.Vector
	recalled, failed := 0, 0
	for count := stream.inputCount/10 + 1; failed != recalled+1; {
		for len(patterns) < count {
			x, _ := stream.drawSigns()
			patterns = append(patterns, x)
		}
		net, err := perceptron.NewHopfield(patterns[:count]...)
		if err != nil {
			return 0, err
		}
		end, err := net.Recall(ctx, patterns[0], perceptron.RecallOptions{Temperature: h.Temperature, Seed: seed + uint64(count)})
		if err != nil {
			return 0, err
		}
		if float64(end.State.Dot(patterns[0])) > 0.8*singlePattern.Overlap*float64(stream.inputCount) {
			recalled = count
		} else {
			failed = count
		}
		if count = (recalled + failed) / 2; failed == 0 {
			count = 2 * recalled
		}
	}
	return recalled, nil
}
