package timing

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// maxOpenPaths limits the paths that a qubit tracks, and so the work for one gate.
const maxOpenPaths = 1 << 10

// stretch is the unknown that a [circuit.Stretch] stands for.
type stretch struct {
	name     string
	serial   int
	value    float64 // until isSolved, the least value at which no duration is negative
	isSolved bool
}

// affineTime is seconds + factor·stretch. stretch is nil for a constant.
type affineTime struct {
	seconds, factor float64
	stretch         *stretch
}

func (t affineTime) evaluate() float64 {
	if t.stretch == nil {
		return t.seconds
	}
	return t.seconds + t.factor*t.stretch.value
}

// path is the end time of a chain of dependent operations that includes a stretch.
type path struct {
	affineTime
	last *construct // its last delay with a stretch, or its box
}

// readyTime is the time at which a qubit is next free: the maximum of seconds and of paths.
type readyTime struct {
	seconds float64
	paths   []path
	// epoch identifies the instant from which the times count. A condition takes an unknown time, so it
	// starts a new epoch on its qubits, and times of different epochs cannot be compared.
	epoch int
}

// solver schedules a circuit ASAP, with times that are affine in the stretches. A barrier, a boundary of a
// box and the end of the circuit are synchronization points, at which the pending stretches are solved.
type solver struct {
	plan          Plan
	target        Target
	ready         []readyTime // by qubit
	epochCount    int
	stretches     map[*circuit.Stretch]*stretch
	lengths       map[*construct]affineTime
	isFitted      map[*construct]bool // a synchronization point has followed the delay
	boxStarts     map[*construct]readyTime
	bodyDurations map[bodyKey]float64
	equalBodies   map[*circuit.Circuit]*circuit.Circuit
	bodiesByText  map[string]*circuit.Circuit
}

func newSolver(plan Plan, target Target, qubitCount int) *solver {
	return &solver{
		plan: plan, target: target, ready: make([]readyTime, qubitCount),
		stretches: map[*circuit.Stretch]*stretch{}, lengths: map[*construct]affineTime{}, isFitted: map[*construct]bool{},
		boxStarts: map[*construct]readyTime{}, bodyDurations: map[bodyKey]float64{},
		equalBodies: map[*circuit.Circuit]*circuit.Circuit{}, bodiesByText: map[string]*circuit.Circuit{},
	}
}

// solveStretches fills s.lengths, and solves every stretch.
func (s *solver) solveStretches(c *circuit.Circuit) error {
	scopeQubits := findScopeQubits(c)
	var qubits []circuit.Qubit
	for i, op := range c.All() {
		qubits = qubits[:0]
		for q := range op.Qubits() {
			qubits = append(qubits, circuit.Qubit(q))
		}
		var err error
		switch owner := s.plan[op.Duration]; {
		case owner != nil:
			err = s.addConstruct(owner, qubits)
		case op.Gate == circuit.Barrier:
			_, err = s.synchronize(qubits)
		case op.Cond != nil:
			err = s.startEpoch(scopeQubits[i])
		case len(qubits) > 0:
			err = s.addOperation(qubits, affineTime{seconds: s.target.getDuration(&op)}, nil)
		}
		if err != nil {
			return err
		}
	}
	qubits = qubits[:0]
	for _, q := range c.UsedQubits() {
		qubits = append(qubits, circuit.Qubit(q))
	}
	_, err := s.synchronize(qubits)
	return err
}

func errSpansCondition(owner *construct) error {
	return fmt.Errorf("%v cannot be scheduled: its interval contains a condition on measured bits, whose duration is not known", owner)
}

func (s *solver) startEpoch(qubits []circuit.Qubit) error {
	t, err := s.mergeTimes(qubits)
	if len(t.paths) > 0 {
		return errSpansCondition(t.paths[0].last)
	}
	s.epochCount++
	s.setTimes(qubits, readyTime{epoch: s.epochCount})
	return err
}

// mergeTimes returns the latest ready time of qubits.
func (s *solver) mergeTimes(qubits []circuit.Qubit) (t readyTime, err error) {
	isComparable := true
	for i, q := range qubits {
		ready := s.ready[q]
		isComparable = isComparable && (i == 0 || ready.epoch == t.epoch)
		t.seconds, t.epoch = max(t.seconds, ready.seconds), ready.epoch
		for _, p := range ready.paths {
			if s.isFitted[p.last] {
				t.seconds = max(t.seconds, p.evaluate())
			} else {
				t.paths = append(t.paths, p)
			}
		}
	}
	if !isComparable {
		if len(t.paths) > 0 {
			return t, errSpansCondition(t.paths[0].last)
		}
		s.epochCount++
		t.epoch = s.epochCount
	}
	return t, nil
}

func (s *solver) setTimes(qubits []circuit.Qubit, t readyTime) {
	for _, q := range qubits {
		s.ready[q] = t // the paths are shared, and mergeTimes copies them
	}
}

// addOperation schedules an operation on qubits. owner is not nil if length has a stretch.
func (s *solver) addOperation(qubits []circuit.Qubit, length affineTime, owner *construct) error {
	t, err := s.mergeTimes(qubits)
	if err != nil {
		return err
	}
	for i := range t.paths {
		switch p := &t.paths[i]; {
		case length.stretch == p.stretch:
			p.seconds, p.factor, p.last = p.seconds+length.seconds, p.factor+length.factor, owner
		case length.stretch == nil || length.stretch.isSolved:
			p.seconds += length.evaluate()
		case p.stretch.isSolved:
			*p = path{affineTime{p.evaluate() + length.seconds, length.factor, length.stretch}, owner}
		default:
			return fmt.Errorf("the stretches %q and %q follow each other with no barrier between them, so only their sum is determined", p.stretch.name, length.stretch.name)
		}
	}
	if length.stretch == nil {
		t.seconds += length.seconds
	} else {
		t.paths = append(t.paths, path{affineTime{t.seconds + length.seconds, length.factor, length.stretch}, owner})
	}
	if t.paths = removeDominated(t.paths); len(t.paths) > maxOpenPaths {
		return fmt.Errorf("%v exceeds the limit of %d stretches that one operation depends on: add barriers", t.paths[0].last, maxOpenPaths)
	}
	s.setTimes(qubits, t)
	return nil
}

// removeDominated sorts paths by stretch, and removes those that are never longer than another.
func removeDominated(paths []path) []path {
	slices.SortFunc(paths, func(a, b path) int {
		return cmp.Or(a.stretch.serial-b.stretch.serial, cmp.Compare(b.factor, a.factor), cmp.Compare(b.seconds, a.seconds))
	})
	kept := paths[:0]
	for _, p := range paths {
		last := len(kept) - 1
		if last < 0 || kept[last].stretch != p.stretch || p.evaluate() > kept[last].evaluate()+tolerance {
			kept = append(kept, p)
		}
	}
	return kept
}

// synchronize schedules a synchronization point on qubits, as early as possible.
func (s *solver) synchronize(qubits []circuit.Qubit) (readyTime, error) {
	t, err := s.mergeTimes(qubits)
	if err != nil {
		return t, err
	}
	return s.fitStretches(qubits, t, t.computeEarliest())
}

func (t readyTime) computeEarliest() float64 {
	for _, p := range t.paths {
		t.seconds = max(t.seconds, p.evaluate())
	}
	return t.seconds
}

// fitStretches gives each stretch of t the largest value at which its paths end by the time end, and
// makes the qubits ready then.
func (s *solver) fitStretches(qubits []circuit.Qubit, t readyTime, end float64) (readyTime, error) {
	largest := map[*stretch]float64{}
	for _, p := range t.paths {
		value, isKnown := largest[p.stretch]
		if limit := (end - p.seconds) / p.factor; !isKnown || limit < value {
			largest[p.stretch] = limit
		}
	}
	for _, p := range t.paths {
		v, value := p.stretch, largest[p.stretch]
		if v.isSolved && math.Abs(value-v.value)*p.factor > tolerance {
			return t, fmt.Errorf("the stretch %q must be %s in one interval between barriers and %s in another: declare a stretch for each", v.name, formatSeconds(v.value), formatSeconds(value))
		}
		v.value, v.isSolved, s.isFitted[p.last] = value, true, true
	}
	t = readyTime{seconds: end, epoch: t.epoch}
	s.setTimes(qubits, t)
	return t, nil
}

// addConstruct schedules a placeholder with the given operands.
func (s *solver) addConstruct(owner *construct, operands []circuit.Qubit) error {
	qubits := operands[:owner.qubitCount]
	if start, isOpen := s.boxStarts[owner]; isOpen {
		return s.closeBox(owner, qubits, start)
	}
	length, err := s.evaluateLength(owner, operands)
	if err != nil {
		return err
	}
	if s.lengths[owner] = length; length.stretch != nil && !length.stretch.isSolved {
		length.stretch.value = max(length.stretch.value, -length.seconds/length.factor)
	}
	if owner.isBox {
		s.boxStarts[owner], err = s.synchronize(qubits)
		return err
	}
	if length.stretch == nil {
		length.seconds = s.target.roundToStep(length.seconds, math.Round)
	}
	return s.addOperation(qubits, length, owner)
}

func (s *solver) closeBox(box *construct, qubits []circuit.Qubit, start readyTime) error {
	t, err := s.mergeTimes(qubits)
	if err != nil || t.epoch != start.epoch && !box.duration.IsImplicit() {
		return cmp.Or(err, errSpansCondition(box))
	}
	length, needed := s.lengths[box], t.computeEarliest()-start.seconds
	if t.epoch != start.epoch { // a box without a duration only synchronizes its qubits
		_, err = s.synchronize(qubits)
		return err
	}
	if v := length.stretch; v != nil && !v.isSolved {
		v.value, v.isSolved = max(v.value, (needed-length.seconds)/length.factor), true
		needed = t.computeEarliest() - start.seconds
	}
	if needed > length.evaluate()+tolerance {
		return fmt.Errorf("%v lasts %s, but its operations take %s", box, formatSeconds(length.evaluate()), formatSeconds(needed))
	}
	_, err = s.fitStretches(qubits, t, start.seconds+length.evaluate())
	return err
}
