package job

import (
	"bytes"
	"context"
	"fmt"

	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/parallel"
)

// Counts returns the counts of each circuit of the record, summed over its jobs. It fails
// unless every job has completed.
func (r *Record) Counts() ([]counts.Counts, error) {
	all := make([]counts.Counts, len(r.Circuits))
	for index, j := range r.Jobs {
		if j.State != Completed {
			return nil, &IncompleteError{index, len(r.Jobs), j}
		}
		for k, encoded := range j.Counts {
			name := fmt.Sprint("the counts of circuit ", j.FirstCircuit+k)
			read, err := counts.Read(name, bytes.NewReader(encoded))
			if err == nil {
				all[j.FirstCircuit+k], err = read[0].Add(all[j.FirstCircuit+k])
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// IncompleteError is the error of [Record.Counts] for a job that has not completed.
type IncompleteError struct {
	Index, JobCount int
	Job             *Job
}

func (e *IncompleteError) Error() string {
	message := fmt.Sprintf("job %d of %d has the state %s", e.Index+1, e.JobCount, e.Job.State)
	if e.Job.ID != "" {
		message += " (ID " + e.Job.ID + ")"
	}
	if e.Job.Reason != "" {
		message += ": " + e.Job.Reason
	}
	return message
}

// HasActivation reports whether the record's first circuit measures into the register [circuit.Output].
func (r *Record) HasActivation(ctx context.Context) bool {
	c, err := r.parseCircuit(ctx, 0)
	if err != nil {
		return false
	}
	_, ok := findOutputRegister(c)
	return ok
}

// Compare returns the activations of each input with each weight vector, ordered by input.
// If onCompared is not nil, it is called concurrently after each one.
func (r *Record) Compare(ctx context.Context, onCompared func()) ([]Comparison, error) {
	all, err := r.Counts()
	if err != nil {
		return nil, err
	}
	comparisons := make([]Comparison, len(r.InputNames)*len(r.WeightNames))
	return comparisons, parallel.For(ctx, len(comparisons), func(k int) error {
		c, err := r.parseCircuit(ctx, k)
		if err == nil {
			comparisons[k], err = Compare(ctx, c, all[k], r.Calibration)
		}
		if err == nil && r.Mitigation != "" {
			err = r.mitigateCircuit(ctx, all, k, &comparisons[k])
		}
		if onCompared != nil {
			onCompared()
		}
		return err
	})
}

// mitigateCircuit sets result.Mitigated for circuit k or, if that is impossible, adds a warning.
func (r *Record) mitigateCircuit(ctx context.Context, all []counts.Counts, k int, result *Comparison) error {
	var observations [3]Observation
	var corrected [3]counts.Estimate
	for i, index := range append([]int{k}, r.Circuits[k].Auxiliary...) {
		c, err := r.parseCircuit(ctx, index)
		if err != nil {
			return err
		}
		measurement, err := estimateActivation(c, all[index], r.Calibration)
		if err != nil {
			return err
		}
		observations[i] = Observation{measurement.Measured.Value, measurement.ShotCount, c.Count().TwoQubitGates, r.Circuits[index].Ideal}
		if corrected[i] = measurement.Corrected; r.Calibration == nil {
			corrected[i] = measurement.Measured
		}
	}
	if r.Mitigation == ByExtrapolation {
		result.Mitigated = new(extrapolate(corrected))
	} else if estimate, err := Mitigate(observations[0], [2]Observation(observations[1:])); err != nil {
		result.addWarning(err.Error())
	} else {
		result.Mitigated = &estimate
	}
	return nil
}

// ExtrapolateOutcome returns the zero-noise limit of the probability of an outcome of circuit k,
// given the result of [Record.Counts]. The record's Mitigation must be [ByExtrapolation].
// Readout errors do not grow with folding, so they remain.
func (r *Record) ExtrapolateOutcome(all []counts.Counts, k int, outcome string) counts.Estimate {
	var estimates [3]counts.Estimate
	for i, index := range append([]int{k}, r.Circuits[k].Auxiliary...) {
		estimates[i] = counts.EstimateProportion(all[index].Outcomes.Get(outcome), all[index].Shots())
	}
	return extrapolate(estimates)
}
