package timing

import (
	"cmp"
	"fmt"
	"math"

	"github.com/qneuron/qneuron/circuit"
)

// Target provides the durations of a device or of a noise model.
type Target struct {
	// GateDuration returns the seconds that a gate, a measurement or a reset takes.
	GateDuration func(op *circuit.Op) float64
	// Compile returns the operations that run body with its qubit i on qubits[i].
	Compile func(body *circuit.Circuit, qubits []int) (*circuit.Circuit, error)
	// Step is the time of which every delay must be a multiple, or 0.
	Step float64
}

// tolerance is the rounding error of a time, in seconds. It is far below any device's sample period.
const tolerance = 1e-12

func (t *Target) getDuration(op *circuit.Op) float64 {
	switch {
	case op.Gate == circuit.Delay:
		return t.roundToStep(op.Params[0], math.Round)
	case op.Gate.Unitary(), op.Gate == circuit.Measure, op.Gate == circuit.Reset:
		return t.GateDuration(op)
	}
	return 0
}

func (t *Target) roundToStep(seconds float64, round func(float64) float64) float64 {
	if t.Step == 0 {
		return max(seconds, 0)
	}
	return max(round((seconds+tolerance)/t.Step), 0) * t.Step
}

// clock holds the time at which each qubit is next free, under ASAP scheduling.
type clock map[int]float64

// advance schedules an operation of the given duration on the qubits of op, and returns its end.
func (c clock) advance(op *circuit.Op, duration float64) (end float64) {
	for q := range op.Qubits() {
		end = max(end, c[q])
	}
	end += duration
	for q := range op.Qubits() {
		c[q] = end
	}
	return end
}

// Resolve returns c, which is the circuit of [NewPlan] or its compiled form, with barriers and delays in
// place of the placeholders.
func (p Plan) Resolve(c *circuit.Circuit, target Target) (*circuit.Circuit, error) {
	if p == nil {
		return c, nil
	}
	s := newSolver(p, target, c.Qubits())
	if err := s.solveStretches(c); err != nil {
		return nil, err
	}
	resolved, times := c.CopyEmpty(), clock{}
	boxEnds, remainders := map[*construct]float64{}, make([]float64, c.Qubits())
	for _, op := range c.All() {
		owner := p[op.Duration]
		if owner == nil {
			if times.advance(&op, target.getDuration(&op)); op.Gate != circuit.Delay || op.Params[0] > 0 {
				resolved.Add(op)
			}
			continue
		}
		length := s.lengths[owner]
		seconds := length.evaluate()
		if !(seconds > -tolerance && seconds <= math.MaxFloat64) {
			return nil, fmt.Errorf("%v has the duration %s, which is negative or not finite", owner, formatSeconds(seconds))
		}
		barrier := circuit.Op{Gate: circuit.Barrier, Targets: op.Targets[:owner.qubitCount]}
		addDelay := func(q circuit.Qubit, seconds float64) {
			if seconds > tolerance {
				resolved.Apply(circuit.Delay, q, seconds)
				times[q.Index()] += seconds
			}
		}
		end, closesBox := boxEnds[owner]
		for _, q := range barrier.Targets {
			if closesBox {
				addDelay(q, target.roundToStep(end-times[q.Index()], math.Floor))
			}
		}
		if owner.isBox || owner.qubitCount > 1 {
			resolved.Add(barrier)
		}
		if start := times.advance(&barrier, 0); owner.isBox {
			boxEnds[owner] = start + seconds
			continue
		}
		for _, q := range barrier.Targets {
			rounded := target.roundToStep(seconds, math.Round)
			if length.stretch != nil {
				// Carrying the remainder keeps the sum of a sequence of delays within one step of its exact value.
				rounded = target.roundToStep(seconds+remainders[q], math.Floor)
				remainders[q] += seconds - rounded
			}
			addDelay(q, rounded)
		}
	}
	return resolved, nil
}

// evaluateLength reduces the duration of owner, whose placeholder has the given operands, to a constant
// and a multiple of one stretch.
func (s *solver) evaluateLength(owner *construct, operands []circuit.Qubit) (length affineTime, err error) {
	length.seconds = owner.duration.Seconds
	for _, term := range owner.duration.Terms {
		if term.Body != nil {
			seconds, err := s.computeBodyDuration(term, operands)
			if err != nil {
				return length, fmt.Errorf("%v: %w", owner, err)
			}
			length.seconds += term.Factor * seconds
			continue
		}
		v := s.stretches[term.Stretch]
		if v == nil || owner.isBox && owner.duration.IsImplicit() {
			v = &stretch{name: term.Stretch.Name, serial: len(s.lengths)}
			s.stretches[term.Stretch] = v
		}
		if length.stretch != nil || term.Factor <= 0 {
			return length, fmt.Errorf("%v cannot be scheduled: a duration can contain only one stretch, with a positive factor", owner)
		}
		length.stretch, length.factor = v, term.Factor
	}
	return length, nil
}

type bodyKey struct {
	body   *circuit.Circuit
	qubits string
}

// findEqualBody returns the first body with the same operations. A durationof in a loop gives a new one in
// each iteration, and compiling each would dominate the time.
func (s *solver) findEqualBody(body *circuit.Circuit) *circuit.Circuit {
	if s.equalBodies[body] == nil {
		var text []byte
		for _, op := range body.All() {
			text = fmt.Append(text, op.Gate, op.Controls, op.Targets, op.Params)
		}
		s.bodiesByText[string(text)] = cmp.Or(s.bodiesByText[string(text)], body)
		s.equalBodies[body] = s.bodiesByText[string(text)]
	}
	return s.equalBodies[body]
}

// computeBodyDuration returns the time that the body of term takes on its physical qubits.
func (s *solver) computeBodyDuration(term circuit.DurationTerm, operands []circuit.Qubit) (seconds float64, err error) {
	qubits := make([]int, len(term.Qubits))
	for i, index := range term.Qubits {
		qubits[i] = operands[index].Index()
	}
	key := bodyKey{s.findEqualBody(term.Body), fmt.Sprint(qubits)}
	if seconds, ok := s.bodyDurations[key]; ok || len(qubits) == 0 {
		return seconds, nil
	}
	compiled, err := s.target.Compile(term.Body, qubits)
	if err != nil {
		return 0, err
	}
	times := clock{}
	for _, op := range compiled.All() {
		seconds = max(seconds, times.advance(&op, s.target.getDuration(&op)))
	}
	s.bodyDurations[key] = seconds
	return seconds, nil
}
