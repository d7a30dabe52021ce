package job

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/qasm"
)

// IBM's limits on one job. The simulator follows them too, so that it rehearses the same jobs.
const (
	maxExecutions    = 10_000_000 // circuits × shots
	maxJobSeconds    = 3600       // a third of IBM's three hours, since the time is an estimate
	maxConditionBits = 2400
	maxPayloadBytes  = 16 << 20 // IBM's limit is not published

	maxShotCount = 100 * maxExecutions
	maxJobCount  = 1000

	// IBM estimates device time as an overhead for each job, plus the circuit's duration
	// and the repetition delay for each shot.
	jobOverheadSeconds     = 2
	defaultRepetitionDelay = 250e-6
)

// maxGateCounts holds IBM's limits on one circuit, for kinds of gate other than two-qubit gates.
var maxGateCounts = map[string]int{"rz": 30_000_000, "sx": 20_000_000}

const maxTwoQubitGates = 5_000_000

// Experiment is a set of circuits to run on a device.
type Experiment struct {
	// Programs holds the program of each input with each weight vector, ordered by input.
	Programs []Program
	// Description may be empty, and then numbers the programs.
	Description
	ShotCount int
	// Mitigate adds reference circuits for neurons, and folded circuits for other programs.
	Mitigate bool
	Twirl    bool
	Seed     uint64 // for the simulator only
}

// Fingerprint identifies the experiment on target. It depends on any decoupling sequence, fixed
// layout or fractional gates, but not on the calibration, the compiler's effort or the seed.
func (e *Experiment) Fingerprint(target *Target) (string, error) {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, target.Name(), e.ShotCount, e.Mitigate, e.Twirl) // a hash never fails
	_, _ = fmt.Fprintln(hash, target.Decoupling, target.Layout, target.Has(device.RZZ))
	for _, p := range e.Programs {
		if p.Input != nil {
			_, _ = fmt.Fprintf(hash, "%v %T %v\n", p.Input.Floats(), p.Model, p.Model)
		} else if err := qasm.Write(hash, p.Circuit, qasm.V3); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16]), nil
}

// plannedCircuit is a circuit of a record with what it takes from a job's limits.
type plannedCircuit struct {
	RecordedCircuit
	placement
	twoQubitGates, conditionBits int
	secondsPerShot               float64
	folded                       [2]*plannedCircuit
}

// Plan compiles the experiment for target and divides it into jobs within IBM's limits.
// It submits nothing. If onCompiled is not nil, it is called concurrently after each program.
func (e *Experiment) Plan(ctx context.Context, target *Target, onCompiled func()) (r *Record, err error) {
	if err := e.validate(target); err != nil {
		return nil, err
	}
	r = &Record{Format: recordFormat, Version: recordVersion, Created: time.Now().UTC().Truncate(time.Second), Device: target.Name(), Seed: e.Seed, Twirl: e.Twirl, Description: e.Description}
	if r.InputNames == nil {
		for k := range e.Programs {
			r.InputNames, r.WeightNames = append(r.InputNames, fmt.Sprint(k)), []string{""}
		}
	}
	if r.Fingerprint, err = e.Fingerprint(target); err != nil {
		return nil, err
	}
	if e.Mitigate {
		if r.Mitigation = ByReferences; slices.ContainsFunc(e.Programs, func(p Program) bool { return !p.isNeuron() }) {
			r.Mitigation = ByExtrapolation
		}
	}
	p := planner{Experiment: e, target: target.withCache(), circuits: make([]*plannedCircuit, len(e.Programs))}
	err = parallel.For(ctx, len(e.Programs), func(k int) (err error) {
		if p.circuits[k], err = p.planProgram(ctx, e.Programs[k], r.Mitigation == ByExtrapolation); err != nil && len(e.Programs) > 1 {
			return fmt.Errorf("input %s, weights %s: %w", r.InputNames[k/len(r.WeightNames)], r.WeightNames[k%len(r.WeightNames)], err)
		}
		if onCompiled != nil {
			onCompiled()
		}
		return err
	})
	if err == nil && r.Mitigation == ByReferences {
		err = p.addReferences(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, c := range p.circuits[:len(e.Programs)] {
		if r.Mitigation == ByExtrapolation {
			c.Auxiliary, p.circuits = []int{len(p.circuits), len(p.circuits) + 1}, append(p.circuits, c.folded[:]...)
		}
	}
	var usedQubits []int
	for _, c := range p.circuits {
		r.Circuits, usedQubits = append(r.Circuits, c.RecordedCircuit), append(usedQubits, c.used...)
	}
	if target.Calibrated() {
		r.Calibration = target.Subset(usedQubits)
	}
	if r.Jobs, err = splitJobs(p.circuits, e.ShotCount); err != nil {
		return nil, err
	}
	return r, r.validate()
}

func (e *Experiment) validate(target *Target) error {
	switch {
	case target == nil:
		return errors.New("an experiment needs a target")
	case e.ShotCount < 1 || e.ShotCount > maxShotCount:
		return fmt.Errorf("the shot count is %d, expected 1 to %d", e.ShotCount, maxShotCount)
	case len(e.Programs) == 0 || len(e.Programs) > MaxCircuits:
		return fmt.Errorf("the experiment has %d circuits, expected 1 to %d", len(e.Programs), MaxCircuits)
	case e.InputNames != nil && len(e.InputNames)*len(e.WeightNames) != len(e.Programs):
		return fmt.Errorf("the experiment has %d programs for %d inputs and %d weights", len(e.Programs), len(e.InputNames), len(e.WeightNames))
	case e.Twirl && target.Has(device.RZZ):
		return errors.New("twirling and fractional gates are mutually exclusive")
	}
	return nil
}

type planner struct {
	*Experiment
	target    *Target
	circuits  []*plannedCircuit
	byteCount atomic.Int64
}

func (p *planner) planProgram(ctx context.Context, program Program, fold bool) (*plannedCircuit, error) {
	compiled, err := p.target.Prepare(ctx, program)
	if err == nil {
		err = compiled.Circuit.CheckBound()
	}
	if err != nil {
		return nil, err
	}
	planned, err := p.planCircuit(compiled.Circuit)
	for i := 0; fold && err == nil && i < len(planned.folded); i++ {
		planned.folded[i], err = p.planCircuit(foldGates(compiled.Circuit, noiseScales[i+1]))
	}
	return planned, err
}

// planCircuit checks c against IBM's limits on one circuit, and serializes it.
func (p *planner) planCircuit(c *circuit.Circuit) (*plannedCircuit, error) {
	d, count := p.target.Device, c.Count()
	planned := &plannedCircuit{placement: findPlacement(c), twoQubitGates: count.TwoQubitGates}
	for _, kind := range count.ByKind {
		if limit, ok := maxGateCounts[kind.Kind]; ok && kind.Count > limit {
			return nil, fmt.Errorf("the circuit has %d %s gates, and IBM's limit is %d", kind.Count, kind.Kind, limit)
		}
	}
	physical := c
	if !c.Physical() { // a native circuit that declares a register
		physical = c.CopyEmptyPhysical(d.NumQubits())
	}
	for _, op := range c.All() {
		if physical != c {
			physical.Add(op)
		}
		if op.Gate == circuit.If {
			planned.conditionBits += op.Cond.Width
		}
	}
	switch {
	case count.Measurements == 0:
		return nil, errors.New("the circuit has no measurement, so the device would return no data")
	case count.TwoQubitGates > maxTwoQubitGates:
		return nil, fmt.Errorf("the circuit has %d two-qubit gates, and IBM's limit is %d", count.TwoQubitGates, maxTwoQubitGates)
	case planned.conditionBits > maxConditionBits:
		return nil, fmt.Errorf("the circuit's conditions read %d bits, and IBM's limit for a job is %d", planned.conditionBits, maxConditionBits)
	}
	estimate, err := d.Estimate(c)
	if err != nil && !errors.Is(err, device.ErrNoCalibration) {
		return nil, err
	}
	planned.secondsPerShot = estimate.Duration + cmp.Or(d.RepetitionDelay(), defaultRepetitionDelay)
	var source strings.Builder
	if err := (&Compiled{Circuit: physical, Device: d}).WriteQASM(&source, qasm.V3); err != nil {
		return nil, err
	}
	if planned.QASM = source.String(); p.byteCount.Add(int64(source.Len())) > maxRecordBytes {
		return nil, fmt.Errorf("the circuits exceed the limit of %d MiB for a record", maxRecordBytes>>20)
	}
	return planned, nil
}

// addReferences adds a pair of references for each model on each set of qubits that it uses.
// They are padded to the mean two-qubit gate count of the circuits that they serve.
func (p *planner) addReferences(ctx context.Context) error {
	var groups [][]int
	groupIndices := map[string]int{}
	for k, c := range p.circuits {
		key := formatReferenceKey(p.Programs[k].Model, c.placement)
		if _, ok := groupIndices[key]; !ok {
			groupIndices[key], groups = len(groups), append(groups, nil)
		}
		groups[groupIndices[key]] = append(groups[groupIndices[key]], k)
	}
	p.circuits = append(p.circuits, make([]*plannedCircuit, 2*len(groups))...)
	return parallel.For(ctx, len(groups), func(g int) error {
		members, first, gateCount := groups[g], len(p.Programs)+2*g, 0
		for _, k := range members {
			p.circuits[k].Auxiliary, gateCount = []int{first, first + 1}, gateCount+p.circuits[k].twoQubitGates
		}
		references, err := p.target.compileReferences(ctx, p.Programs[members[0]].Model, p.circuits[members[0]].placement)
		if err != nil {
			return err
		}
		for i, reference := range padReferences(references, gateCount/len(members)) {
			if p.circuits[first+i], err = p.planCircuit(reference.Circuit); err != nil {
				return err
			}
			p.circuits[first+i].Ideal = reference.Ideal
		}
		return nil
	})
}

// splitJobs divides the circuits into consecutive runs within the limits of a job. If one
// circuit alone exceeds them, the shots are divided among several rounds of all circuits.
func splitJobs(circuits []*plannedCircuit, shotCount int) (jobs []*Job, err error) {
	slowest := slices.MaxFunc(circuits, func(a, b *plannedCircuit) int { return cmp.Compare(a.secondsPerShot, b.secondsPerShot) }).secondsPerShot
	maxShotsPerRound := int(min(maxExecutions, (maxJobSeconds-jobOverheadSeconds)/slowest))
	if maxShotsPerRound < 1 {
		return nil, fmt.Errorf("one shot takes %.0f s, and the limit for a job is %d s", slowest, maxJobSeconds)
	}
	roundCount := (shotCount + maxShotsPerRound - 1) / maxShotsPerRound
	for round := range roundCount {
		shots := (shotCount + roundCount - 1 - round) / roundCount
		var j *Job
		var conditionBits, byteCount int
		for k, c := range circuits {
			seconds := c.secondsPerShot * float64(shots)
			conditionBits, byteCount = conditionBits+c.conditionBits, byteCount+len(c.QASM)
			if j == nil || (j.CircuitCount+1)*shots > maxExecutions || j.Seconds+seconds > maxJobSeconds || conditionBits > maxConditionBits || byteCount > maxPayloadBytes {
				if len(jobs) == maxJobCount {
					return nil, fmt.Errorf("%d circuits of %d shots need more than the limit of %d jobs", len(circuits), shotCount, maxJobCount)
				}
				j = &Job{Tag: "qneuron-" + strings.ToLower(rand.Text()), State: Planned, FirstCircuit: k, ShotCount: shots, Seconds: jobOverheadSeconds}
				jobs, conditionBits, byteCount = append(jobs, j), c.conditionBits, len(c.QASM)
			}
			j.CircuitCount, j.Seconds = j.CircuitCount+1, j.Seconds+seconds
		}
	}
	return jobs, nil
}
