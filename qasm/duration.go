package qasm

import (
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// linearDuration is the value of a duration that is not a number of one unit. It is immutable.
type linearDuration struct {
	circuit.Duration
	samples float64 // in dt, which adds to Seconds
}

func (v value) toLinearDuration() *linearDuration {
	switch v.kind {
	case secondsType:
		return &linearDuration{Seconds: v.x}
	case dtType:
		return &linearDuration{samples: v.x}
	}
	return v.duration
}

func newTermValue(term circuit.DurationTerm) value {
	return value{kind: linearDurationType, duration: &linearDuration{Terms: []circuit.DurationTerm{term}}}
}

// addScaled returns d + factor·other.
func (d linearDuration) addScaled(at lexeme, factor float64, other *linearDuration) value {
	d.Seconds, d.samples, d.Terms = d.Seconds+factor*other.Seconds, d.samples+factor*other.samples, slices.Clone(d.Terms)
	for _, term := range other.Terms {
		term.Factor *= factor
		if i := slices.IndexFunc(d.Terms, func(t circuit.DurationTerm) bool { return t.Stretch == term.Stretch && t.Body == term.Body }); i >= 0 {
			d.Terms[i].Factor += term.Factor
		} else {
			d.Terms = append(d.Terms, term)
		}
	}
	if d.Terms = slices.DeleteFunc(d.Terms, func(t circuit.DurationTerm) bool { return t.Factor == 0 }); len(d.Terms) > maxDurationTerms {
		at.failf("at %v the duration exceeds the limit of %d stretch and durationof terms", at, maxDurationTerms)
	}
	return value{kind: linearDurationType, duration: &d}
}

// applyDurationBinary applies op to operands that include a linear duration, or durations of different units.
func applyDurationBinary(op string, at lexeme, a, b value) (result value) {
	switch both := a.isDuration() && b.isDuration(); {
	case both && op == "+":
		result = a.toLinearDuration().addScaled(at, 1, b.toLinearDuration())
	case both && op == "-":
		result = a.toLinearDuration().addScaled(at, -1, b.toLinearDuration())
	case op == "*" && !a.isDuration():
		result = linearDuration{}.addScaled(at, a.x, b.duration)
	case op == "*" && !both:
		result = linearDuration{}.addScaled(at, b.x, a.duration)
	case op == "/" && !b.isDuration():
		result = linearDuration{}.addScaled(at, requireFinite(at, newFloat(1/b.x)).x, a.duration)
	default:
		at.failf("%v is not defined here: a duration that depends on the device can only be added, subtracted, or scaled by a number", at)
	}
	result.truncated = a.truncated || b.truncated
	return result
}

// evaluateDuration evaluates the length of a delay or a box.
func (b *builder) evaluateDuration(e *expr) circuit.Duration {
	v := e.evaluate()
	e.rejectTruncation(v)
	if v.requireStatic(e.at); !v.isDuration() {
		e.at.failf("%v is not a duration: add one of the units ns, us, ms, s and dt", e.at)
	}
	d := *v.toLinearDuration()
	d.Seconds += d.samples * (b.dt * 1e9) / 1e9 // keeps an integer number of nanoseconds exact
	return d.Duration
}

// newStretch returns the initializer of a stretch. Each execution of its declaration gives a new stretch.
func (p *parser) newStretch(name lexeme) *expr {
	return &expr{at: name, op: computedOp, size: 1, compute: func() value {
		p.builder.hasStretch = true
		return newTermValue(circuit.DurationTerm{Factor: 1, Stretch: &circuit.Stretch{Name: name.text}})
	}}
}

// parseDurationOf parses durationof after its keyword.
func (p *parser) parseDurationOf(keyword lexeme) *expr {
	if p.defining != nil {
		keyword.failf("%v cannot be used inside a gate definition", keyword)
	}
	p.expect("(")
	start, raisedCount := p.beginRegion(), len(p.raisedFlags)
	body := p.parseBody()
	if len(p.endRegion(start)) > 0 || len(p.raisedFlags) > raisedCount {
		keyword.failf("the body of %v does not run, so it cannot assign an outer variable or jump", keyword)
	}
	p.expect(")")
	p.variableSizeCount++
	return &expr{at: keyword, op: computedOp, size: 1, compute: func() value { return p.builder.captureBody(keyword, body) }}
}

// captureBody returns the duration of body, whose operations it diverts from the circuit.
func (b *builder) captureBody(at lexeme, body block) value {
	term := circuit.DurationTerm{Factor: 1, Body: circuit.New(0).Bits("c", 1)}
	indices := map[int]int{}
	var buffer []circuit.Qubit
	outerSink, wasMetered := b.opSink, b.isMetered
	b.isMetered, b.opSink = true, func(op circuit.Op) error {
		switch {
		case op.Gate == circuit.If || op.Gate == circuit.While || op.Duration != nil || op.Exprs != nil:
			at.failf("the body of %v cannot contain a condition on measured bits, a stretch, a durationof, a timed box or an unbound input", at)
		case op.Gate.Class() == circuit.Marker || op.Gate == circuit.Store:
			return nil
		}
		op = op.Remap(func(q int) int {
			if _, ok := indices[q]; !ok {
				indices[q], term.Qubits = len(indices), append(term.Qubits, q)
			}
			return indices[q]
		}, &buffer)
		if added := len(indices) - term.Body.Qubits(); added > 0 {
			if _, err := term.Body.AddQubits("q", added); err != nil {
				return err
			}
		}
		return term.Body.Append(op)
	}
	b.chargeSteps(16 * markerSteps)
	phase := b.phase
	body.execute(b)
	b.opSink, b.isMetered, b.phase = outerSink, wasMetered, phase
	return newTermValue(term)
}

// divertOp passes op to opSink. It copies the slices, so that those of every other operation need not
// escape to the heap.
func (b *builder) divertOp(op circuit.Op) error {
	return b.opSink(circuit.Op{
		Gate: op.Gate, Controls: slices.Clone(op.Controls), Targets: slices.Clone(op.Targets), Params: slices.Clone(op.Params),
		Exprs: op.Exprs, Duration: op.Duration,
	})
}

// box is a box statement. One without a duration matters only to a stretch, and is otherwise just its body.
type box struct {
	at       lexeme
	duration *expr // nil if none is stated
	body     block
}

// parseBox parses a box after its keyword.
func (p *parser) parseBox(keyword lexeme) statement {
	s := &box{at: keyword}
	if p.accept("[") {
		if s.duration = p.parseExpression(); p.defining != nil {
			keyword.failf("%v cannot have a duration inside a gate definition", keyword)
		}
		p.expect("]")
	}
	if s.body = p.parseBody(); p.defining != nil {
		return s.body
	}
	return s
}

func (s *box) estimateSize(b *builder) {
	b.chargeSteps(markerSteps + s.duration.countSteps())
	s.body.estimateSize(b)
}

func (s *box) execute(b *builder) {
	duration := circuit.NewImplicitDuration()
	if s.duration != nil {
		*duration = b.evaluateDuration(s.duration)
	} else if !b.hasStretch || b.dynamicDepth > 0 || b.opSink != nil { // no stretch can be scheduled here
		s.body.execute(b)
		return
	}
	b.appendOp(&s.at, circuit.Op{Gate: circuit.Begin, Name: circuit.BoxBlock, Duration: duration})
	b.boxDepth++
	s.body.execute(b)
	b.boxDepth--
	b.appendOp(&s.at, circuit.Op{Gate: circuit.End})
}

// nop adds its qubits to the enclosing box, as a delay of 0 on each.
type nop struct{ instruction }

func (s *nop) execute(b *builder) {
	if b.boxDepth > 0 {
		b.applyToEach(&s.at, circuit.Op{Gate: circuit.Delay, Params: []float64{0}}, s.resolveQubits())
	}
}
