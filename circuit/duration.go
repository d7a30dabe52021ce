package circuit

import (
	"errors"
	"slices"
	"strings"
)

// Duration is a time that may depend on the gate durations of a device: Seconds plus the sum of Terms.
// It is the length of a delay or of a box. Ideal simulation ignores it. Compiling for a calibrated device,
// or applying a noise model, replaces it by delays in seconds. It must not change once a circuit holds it.
type Duration struct {
	Seconds float64
	Terms   []DurationTerm
}

// DurationTerm is Factor times either a stretch or the time that the circuit Body takes.
type DurationTerm struct {
	Factor  float64
	Stretch *Stretch
	// Body has only gates, measurements, resets, barriers and delays in seconds. Its qubit i stands for
	// Qubits[i] of the enclosing circuit.
	Body   *Circuit
	Qubits []int
}

// String returns the name of the stretch, or "durationof(…)", without the factor.
func (t DurationTerm) String() string {
	if t.Stretch != nil {
		return t.Stretch.Name
	}
	return "durationof(…)"
}

// Stretch is a time that is chosen during scheduling: the longest that does not postpone the next barrier,
// the end of the enclosing box or the end of the circuit. Stretches are compared by pointer.
type Stretch struct {
	// Name is empty for the length of a box that has no stated duration.
	Name string
}

// BoxBlock is the name of the blocks that [Circuit.Box] opens.
const BoxBlock = "box"

// DelayFor adds a delay of d, which starts on all of the qubits at the same time.
func (c *Circuit) DelayFor(d *Duration, qubits ...Qubit) *Circuit {
	return c.Add(Op{Gate: Delay, Targets: qubits, Params: []float64{0}, Duration: d})
}

// Box opens a block that lasts d or, if d is nil, as long as its operations need. Its qubits enter and
// leave it together. [Circuit.End] closes it.
func (c *Circuit) Box(d *Duration) *Circuit {
	if d == nil {
		d = NewImplicitDuration()
	}
	return c.Add(Op{Gate: Begin, Name: BoxBlock, Duration: d})
}

// HasDurations reports whether an operation of c has an [Op.Duration].
func (c *Circuit) HasDurations() bool {
	return slices.ContainsFunc(c.payloads, func(p payload) bool { return p.duration != nil })
}

// NewImplicitDuration returns the length of a box that has no stated duration.
func NewImplicitDuration() *Duration {
	return &Duration{Terms: []DurationTerm{{Factor: 1, Stretch: new(Stretch)}}}
}

// IsImplicit reports whether d is from [NewImplicitDuration].
func (d *Duration) IsImplicit() bool {
	return len(d.Terms) == 1 && d.Terms[0].Stretch != nil && d.Terms[0].Stretch.Name == ""
}

// Format returns d as a sum, such as "2*gap - 20ns", with the given formats for its parts. formatTerm
// omits the factor.
func (d *Duration) Format(formatTerm func(DurationTerm) string, formatFactor, formatSeconds func(float64) string) string {
	var text strings.Builder
	writeSign := func(x float64) (magnitude float64) {
		switch {
		case x < 0 && text.Len() == 0:
			text.WriteString("-")
		case x < 0:
			text.WriteString(" - ")
		case text.Len() > 0:
			text.WriteString(" + ")
		}
		return max(x, -x)
	}
	for _, term := range d.Terms {
		if factor := writeSign(term.Factor); factor != 1 {
			text.WriteString(formatFactor(factor) + "*")
		}
		text.WriteString(formatTerm(term))
	}
	if d.Seconds != 0 || len(d.Terms) == 0 {
		text.WriteString(formatSeconds(writeSign(d.Seconds)))
	}
	return text.String()
}

// remap returns d with each qubit q of its terms replaced by mapQubit(q).
func (d *Duration) remap(mapQubit func(q int) int) *Duration {
	remapped := &Duration{d.Seconds, slices.Clone(d.Terms)}
	for i, term := range d.Terms {
		remapped.Terms[i].Qubits = make([]int, len(term.Qubits))
		for k, q := range term.Qubits {
			remapped.Terms[i].Qubits[k] = mapQubit(q)
		}
	}
	return remapped
}

// checkDuration validates op.Duration, which is not nil.
func checkDuration(op *Op) error {
	d := op.Duration
	switch {
	case op.Gate != Begin && (op.Gate != Delay || op.Params[0] != 0):
		return errors.New("only a block, or a delay whose parameter is 0, can have a Duration")
	case !isFinite(d.Seconds) || slices.ContainsFunc(d.Terms, func(t DurationTerm) bool { return !isFinite(t.Factor) }):
		return errors.New("the duration is not a finite number")
	case len(d.Terms) == 0 && d.Seconds < 0:
		return errors.New("the duration is negative")
	}
	for _, term := range d.Terms {
		switch body := term.Body; {
		case (term.Stretch == nil) == (body == nil):
			return errors.New("a term of a duration needs either a Stretch or a Body")
		case body == nil:
		case len(body.payloads) > 0:
			return errors.New("durationof can contain only gates, measurements, resets, barriers and delays of known length")
		case len(term.Qubits) != body.qubitCount:
			return errors.New("a term of a duration needs one entry in Qubits for each qubit of its Body")
		}
	}
	return nil
}
