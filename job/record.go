package job

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/atomicfile"
	"github.com/qneuron/qneuron/internal/stats"
)

const (
	recordFormat   = "qneuron-job"
	recordVersion  = 1
	maxRecordBytes = 1 << 30
)

// ErrNotRecord is wrapped by the error of [LoadRecord] for a file of another format.
var ErrNotRecord = errors.New("not a job record")

// Record ties the results of an experiment to its circuits and calibration, and tracks its
// jobs. It holds no credentials. The methods that take a path keep that file up to date.
type Record struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	Created time.Time `json:"created"`
	// Fingerprint is the [Experiment.Fingerprint] of the experiment.
	Fingerprint string `json:"fingerprint"`

	Backend string `json:"backend"` // the [Backend.Name], set by the first submission
	// Account and Instance are for the caller, to connect to the same backend again.
	Account  string `json:"account,omitempty"`
	Instance string `json:"instance,omitempty"`
	Device   string `json:"device"`
	Seed     uint64 `json:"seed,string"`
	Twirl    bool   `json:"twirl,omitzero"`

	Description
	Mitigation Mitigation `json:"mitigation,omitempty"`
	Jobs       []*Job     `json:"jobs"`
	// Circuits starts with one circuit for each input and weight vector, ordered by input.
	// The circuits that mitigation adds follow.
	Circuits []RecordedCircuit `json:"circuits"`
	// Calibration is the device at the time of compilation, reduced to the qubits in use.
	// It is nil for a device without a calibration.
	Calibration *device.Device `json:"calibration,omitzero"`
}

// Description labels the circuits of an experiment.
type Description struct {
	InputNames  []string `json:"inputs"`
	WeightNames []string `json:"weights"`
	// Thresholds optionally holds the firing threshold of each weight vector.
	Thresholds []float64 `json:"thresholds,omitempty"`
	// Classifier optionally holds the model file that the weight vectors come from,
	// and Labels the true label of each input.
	Classifier jsontext.Value `json:"classifier,omitzero"`
	Labels     []string       `json:"labels,omitempty"`
}

// Mitigation is the method by which the results of a [Record] are mitigated.
type Mitigation string

// The methods of mitigation.
const (
	ByReferences    Mitigation = "references"    // see [Mitigate]
	ByExtrapolation Mitigation = "extrapolation" // zero-noise extrapolation with folded gates
)

// RecordedCircuit is one circuit of a [Record].
type RecordedCircuit struct {
	// Auxiliary holds the indices of the two circuits that mitigate this one: its low and
	// high reference, or its versions with 3 and 5 times the noise.
	Auxiliary []int `json:"auxiliary,omitempty"`
	// Ideal is the known activation of a reference circuit.
	Ideal float64 `json:"ideal,omitzero"`
	QASM  string  `json:"qasm"`
}

// Job is one request to a backend. It runs CircuitCount circuits of the record, from FirstCircuit on.
type Job struct {
	Tag string `json:"tag"`
	ID  string `json:"id,omitempty"`
	Status
	FirstCircuit int     `json:"first_circuit"`
	CircuitCount int     `json:"circuit_count"`
	ShotCount    int     `json:"shots"`
	Seconds      float64 `json:"estimated_seconds"`
	// Counts holds a JSON object of counts for each circuit, once the job has completed.
	Counts []jsontext.Value `json:"counts,omitempty"`
}

// Seconds returns the estimated device time of all jobs.
func (r *Record) Seconds() (total float64) {
	for _, j := range r.Jobs {
		total += j.Seconds
	}
	return total
}

// IsFinal reports whether every job has completed, failed or been canceled.
func (r *Record) IsFinal() bool {
	return !slices.ContainsFunc(r.Jobs, func(j *Job) bool { return !j.State.IsFinal() })
}

func (r *Record) buildRequest(jobIndex int) *Request {
	j := r.Jobs[jobIndex]
	request := &Request{Tag: j.Tag, Device: r.Device, ShotCount: j.ShotCount, Twirl: r.Twirl, Seconds: j.Seconds, Seed: stats.DeriveSeed(r.Seed, uint64(jobIndex))}
	for _, c := range r.Circuits[j.FirstCircuit:][:j.CircuitCount] {
		request.Circuits = append(request.Circuits, c.QASM)
	}
	return request
}

// LoadRecord reads a record file.
func LoadRecord(path string) (*Record, error) {
	// The limit leaves as much again for the counts as Plan allows for the circuits.
	data, err := readTextFile(path, 2*maxRecordBytes-1)
	if err != nil {
		return nil, err
	}
	var header struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	r := new(Record)
	switch err = json.Unmarshal(data, &header); {
	case err != nil && bytes.Contains(data, []byte(recordFormat)):
	case header.Format != recordFormat:
		err = ErrNotRecord
	case header.Version != recordVersion:
		err = fmt.Errorf("the record has version %d, and this qneuron reads version %d", header.Version, recordVersion)
	default:
		if err = json.Unmarshal(data, r); err == nil {
			err = r.validate()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func (r *Record) validate() error {
	pairCount := len(r.InputNames) * len(r.WeightNames)
	switch {
	case pairCount == 0 || pairCount > len(r.Circuits) || len(r.Jobs) == 0:
		return fmt.Errorf("the record has %d circuits and %d jobs for %d inputs and %d weights", len(r.Circuits), len(r.Jobs), len(r.InputNames), len(r.WeightNames))
	case r.Mitigation != "" && r.Mitigation != ByReferences && r.Mitigation != ByExtrapolation:
		return fmt.Errorf("the mitigation is %q, expected %s or %s", r.Mitigation, ByReferences, ByExtrapolation)
	case len(r.Labels) > 0 && len(r.Labels) != len(r.InputNames), len(r.Thresholds) > 0 && len(r.Thresholds) != len(r.WeightNames):
		return fmt.Errorf("the record has %d labels for %d inputs, and %d thresholds for %d weights", len(r.Labels), len(r.InputNames), len(r.Thresholds), len(r.WeightNames))
	}
	for k, c := range r.Circuits[:pairCount] {
		if r.Mitigation != "" && (len(c.Auxiliary) != 2 || slices.Min(c.Auxiliary) < 0 || slices.Max(c.Auxiliary) >= len(r.Circuits)) {
			return fmt.Errorf("circuit %d has the auxiliary circuits %v, expected two indices below %d", k, c.Auxiliary, len(r.Circuits))
		}
	}
	for k, j := range r.Jobs {
		switch {
		case j == nil || j.Tag == "" || j.FirstCircuit < 0 || j.CircuitCount < 1 || j.CircuitCount > len(r.Circuits)-j.FirstCircuit:
			return fmt.Errorf("job %d has no tag, or refers to circuits that the record lacks", k)
		case !j.State.IsFinal() && !slices.Contains([]State{Planned, Submitting, Queued, Running}, j.State):
			return fmt.Errorf("job %d has the unknown state %q", k, j.State)
		case j.State == Completed && len(j.Counts) != j.CircuitCount:
			return fmt.Errorf("job %d has counts for %d of its %d circuits", k, len(j.Counts), j.CircuitCount)
		}
	}
	return nil
}

// Write writes the record as JSON.
func (r *Record) Write(w io.Writer) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent(" "), jsontext.AllowInvalidUTF8(true)), r)
}

func (r *Record) save(path string) error { return atomicfile.WriteLocked(path, r.Write) }

// update locks the file at path and calls change. If the file exists, its content first
// replaces r, since another process may have advanced it.
func (r *Record) update(path string, backend Backend, change func() error) error {
	unlock, err := atomicfile.Lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	switch stored, err := LoadRecord(path); {
	case errors.Is(err, os.ErrNotExist):
	case err != nil:
		return err
	case stored.Fingerprint != r.Fingerprint:
		return fmt.Errorf("%s records another experiment: choose another file", path)
	default:
		*r = *stored
	}
	if r.Backend != "" && r.Backend != backend.Name() {
		return fmt.Errorf("%s records jobs on the backend %q, not %q: choose another file", path, r.Backend, backend.Name())
	}
	r.Backend = backend.Name()
	return change()
}
