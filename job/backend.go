package job

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/qasm"
	"github.com/qneuron/qneuron/sim"
)

// Backend runs jobs. [Simulator] and the Client of package ibm implement it.
type Backend interface {
	// Name identifies the kind of backend in a [Record].
	Name() string
	// CheckQuota returns an error if less than that many seconds of device time remain.
	CheckQuota(ctx context.Context, seconds float64) error
	// Submit creates a job and returns its ID. After an error, the job may exist unless the
	// error wraps [ErrNotCreated]. Submit never sends a request that could create a second job.
	Submit(ctx context.Context, request *Request) (id string, err error)
	// Find returns the ID of the job with the given tag, or "" if there is none.
	Find(ctx context.Context, tag string) (id string, err error)
	// Status returns the state of a job.
	Status(ctx context.Context, id string) (Status, error)
	// Results returns the counts of each circuit of a completed job.
	Results(ctx context.Context, id string, request *Request) ([]counts.Counts, error)
	// Cancel cancels a job. It does nothing if the job has finished.
	Cancel(ctx context.Context, id string) error
}

// ErrNotCreated marks an error of [Backend.Submit] after which the job certainly does not exist.
var ErrNotCreated = errors.New("no job was created")

// Request is the content of one job.
type Request struct {
	Tag       string   // unique to this job
	Device    string   // the device's name
	Circuits  []string // OpenQASM 3 on physical qubits
	ShotCount int      // for each circuit
	Twirl     bool     // request Pauli twirling of gates and measurements
	Seconds   float64  // the estimated device time
	Seed      uint64   // for a simulator
}

// State is the stage that a job has reached.
type State string

// The states of a job. The last three are final.
const (
	Planned    State = "planned"    // no request has created it
	Submitting State = "submitting" // a request may have created it, but its ID is unknown
	Queued     State = "queued"
	Running    State = "running"
	Completed  State = "completed"
	Failed     State = "failed"
	Canceled   State = "canceled"
)

// IsFinal reports whether the state can no longer change.
func (s State) IsFinal() bool { return s == Completed || s == Failed || s == Canceled }

// Status is a job's state, with the backend's reason for a failure.
type Status struct {
	State  State  `json:"state"`
	Reason string `json:"reason,omitempty"`
}

// Simulator is the [Backend] that rehearses a job on this machine. It keeps no state:
// a job is complete at once, and is simulated when its results are requested.
type Simulator struct {
	// Device supplies the noise, if it is not nil and has a calibration.
	Device *device.Device
}

// Name returns "simulator".
func (Simulator) Name() string { return "simulator" }

// CheckQuota returns nil.
func (Simulator) CheckQuota(context.Context, float64) error { return nil }

// Submit returns the request's tag as the job's ID.
func (Simulator) Submit(_ context.Context, request *Request) (string, error) { return request.Tag, nil }

// Find returns tag, which is the job's ID.
func (Simulator) Find(_ context.Context, tag string) (string, error) { return tag, nil }

// Status returns the state [Completed].
func (Simulator) Status(context.Context, string) (Status, error) {
	return Status{State: Completed}, nil
}

// Cancel does nothing.
func (Simulator) Cancel(context.Context, string) error { return nil }

// Results simulates the request. It ignores Twirl: the noise model has no coherent errors.
func (s Simulator) Results(ctx context.Context, _ string, request *Request) ([]counts.Counts, error) {
	var noiseOptions *noise.Options
	if s.Device != nil && s.Device.Calibrated() {
		noiseOptions = new(noise.Options)
	}
	results := make([]counts.Counts, len(request.Circuits))
	return results, parallel.For(ctx, len(results), func(k int) (err error) {
		compiled := Compiled{Device: s.Device}
		if compiled.Circuit, err = qasm.Read(ctx, strings.NewReader(request.Circuits[k]), newReadOptions(s.Device, k)); err != nil {
			return err
		}
		result, err := compiled.Simulate(ctx, noiseOptions, sim.Options{Shots: request.ShotCount, Seed: stats.DeriveSeed(request.Seed, uint64(k))})
		if err == nil {
			results[k] = counts.FromTable(result.Counts)
		}
		return err
	})
}

func newReadOptions(d *device.Device, index int) qasm.Options {
	options := qasm.Options{Name: fmt.Sprint("circuit ", index)}
	if d != nil {
		options.DT = d.DT()
	}
	return options
}
