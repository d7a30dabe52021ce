package job

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/qasm"
)

// ErrUnknownOutcome is wrapped by the error of [Record.Submit] if a request may have created
// a job that the backend does not list.
var ErrUnknownOutcome = errors.New("the request may have created a job, but the backend does not list it yet")

const (
	findAttemptCount = 5 // after a request with an unknown outcome
	minPollInterval  = 250 * time.Millisecond
	maxPollInterval  = 30 * time.Second
)

// Submit creates every job of the record that does not exist yet. It saves the record
// at path before and after each request, and resumes from that file if it exists.
//
// A request whose outcome is unknown is never repeated: Submit looks for the job by its
// tag, and otherwise returns [ErrUnknownOutcome]. With resubmit, it does repeat such a
// request of an earlier call if the job is not found, which risks a second job.
func (r *Record) Submit(ctx context.Context, backend Backend, path string, resubmit bool) error {
	return r.update(path, backend, func() error {
		seconds := 0.0
		for _, j := range r.Jobs {
			if j.State == Submitting {
				if err := j.recoverID(ctx, backend, 1); errors.Is(err, ErrUnknownOutcome) && resubmit {
					j.State = Planned
				} else if err != nil {
					return err
				} else if err := r.save(path); err != nil {
					return err
				}
			}
			if j.State == Planned {
				seconds += j.Seconds
			}
		}
		if seconds == 0 {
			return nil
		}
		if err := backend.CheckQuota(ctx, seconds); err != nil {
			return err
		}
		for index, j := range r.Jobs {
			if j.State == Planned {
				if err := r.submitJob(ctx, backend, path, index); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (r *Record) submitJob(ctx context.Context, backend Backend, path string, index int) error {
	j := r.Jobs[index]
	j.State = Submitting
	if err := r.save(path); err != nil {
		return err
	}
	id, err := backend.Submit(ctx, r.buildRequest(index))
	switch {
	case err == nil:
		j.ID, j.State = id, Queued
	case errors.Is(err, ErrNotCreated):
		j.State = Planned
	default:
		if findErr := j.recoverID(ctx, backend, findAttemptCount); findErr != nil {
			return fmt.Errorf("%w; %w", err, findErr)
		}
		err = nil
	}
	if saveErr := r.save(path); saveErr != nil && j.ID != "" {
		return fmt.Errorf("job %s was created, but its ID is not in the record yet: %w", j.ID, saveErr)
	} else if saveErr != nil {
		return fmt.Errorf("%w; %w", err, saveErr)
	}
	return err
}

// recoverID looks up a job in the state Submitting by its tag.
func (j *Job) recoverID(ctx context.Context, backend Backend, attemptCount int) error {
	for attempt := range attemptCount {
		if attempt > 0 {
			sleep(ctx, minPollInterval<<attempt)
		}
		id, err := backend.Find(ctx, j.Tag)
		if err != nil {
			return err
		}
		if id != "" {
			j.ID, j.State = id, Queued
			return nil
		}
	}
	return fmt.Errorf("%w (tag %s)", ErrUnknownOutcome, j.Tag)
}

// Refresh updates the state of each job, and stores the counts of those that have completed.
// It creates no job.
func (r *Record) Refresh(ctx context.Context, backend Backend, path string) error {
	return r.updateActiveJobs(ctx, backend, path, func(*Job) error { return nil })
}

// Cancel cancels every job that has not finished, and then refreshes the record.
func (r *Record) Cancel(ctx context.Context, backend Backend, path string) error {
	return r.updateActiveJobs(ctx, backend, path, func(j *Job) error {
		if j.State == Planned {
			j.State = Canceled
		} else if j.ID != "" {
			return backend.Cancel(ctx, j.ID)
		}
		return nil
	})
}

// updateActiveJobs applies action to each job that is not final, and then refreshes that job.
func (r *Record) updateActiveJobs(ctx context.Context, backend Backend, path string, action func(*Job) error) error {
	if r.IsFinal() {
		return nil
	}
	return r.update(path, backend, func() error {
		for index, j := range r.Jobs {
			if j.State.IsFinal() {
				continue
			}
			previous := j.Status
			var err error
			if j.State == Submitting {
				err = j.recoverID(ctx, backend, 1)
			}
			if err == nil || errors.Is(err, ErrUnknownOutcome) {
				err = action(j)
			}
			if err == nil && j.ID != "" {
				err = r.refreshJob(ctx, backend, index)
			}
			if j.Status != previous {
				err = errors.Join(err, r.save(path))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *Record) refreshJob(ctx context.Context, backend Backend, index int) error {
	j := r.Jobs[index]
	status, err := backend.Status(ctx, j.ID)
	if err == nil && status.State == Completed {
		j.Counts, err = r.fetchCounts(ctx, backend, index)
	}
	if err != nil {
		return fmt.Errorf("job %s: %w", j.ID, err)
	}
	j.Status = status
	return nil
}

func (r *Record) fetchCounts(ctx context.Context, backend Backend, index int) ([]jsontext.Value, error) {
	j := r.Jobs[index]
	results, err := backend.Results(ctx, j.ID, r.buildRequest(index))
	if err != nil {
		return nil, err
	}
	if len(results) != j.CircuitCount {
		return nil, fmt.Errorf("the backend returned counts for %d circuits, expected %d", len(results), j.CircuitCount)
	}
	encoded := make([]jsontext.Value, len(results))
	for k, result := range results {
		c, err := r.parseCircuit(ctx, j.FirstCircuit+k)
		if err == nil {
			result, err = result.Align(c)
		}
		if err == nil {
			encoded[k], err = result.Outcomes.MarshalJSON()
		}
		if err != nil {
			return nil, err
		}
	}
	return encoded, nil
}

func (r *Record) parseCircuit(ctx context.Context, index int) (*circuit.Circuit, error) {
	return qasm.Read(ctx, strings.NewReader(r.Circuits[index].QASM), newReadOptions(r.Calibration, index))
}

// Wait calls [Record.Refresh], at growing intervals, until no job is queued or running.
// If onPoll is not nil, it is called before each pause.
func (r *Record) Wait(ctx context.Context, backend Backend, path string, onPoll func()) error {
	for interval := minPollInterval; ctx.Err() == nil; interval = min(interval*3/2, maxPollInterval) {
		if err := r.Refresh(ctx, backend, path); err != nil || r.CountJobs(Queued)+r.CountJobs(Running) == 0 {
			return err
		}
		if onPoll != nil {
			onPoll()
		}
		sleep(ctx, interval)
	}
	return ctx.Err()
}

// CountJobs returns the number of jobs in the given state.
func (r *Record) CountJobs(state State) (count int) {
	for _, j := range r.Jobs {
		if j.State == state {
			count++
		}
	}
	return count
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
