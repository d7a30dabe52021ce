package capacity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
)

// A Sweep is a list of experiments, each to be tried the same number of times.
// Its result depends on its fields alone, and an experiment's result does not
// depend on the others in the list.
type Sweep struct {
	Experiments []Experiment
	Trials      int
	Seed        uint64
}

// maxTrials, over all experiments, keeps a sweep's results within a gigabyte.
const maxTrials = 10_000_000

// Check reports whether the sweep can be run.
func (s Sweep) Check() error {
	if len(s.Experiments) == 0 {
		return errors.New("the sweep has no experiments")
	}
	for _, e := range s.Experiments {
		if err := e.validate(); err != nil {
			return err
		}
	}
	return checkRange("trials", s.Trials, 1, maxTrials/len(s.Experiments))
}

// countJobs returns the total number of trials. Job j is trial j%Trials of experiment
// j/Trials.
func (s Sweep) countJobs() int { return len(s.Experiments) * s.Trials }

// Options control how a sweep runs. They do not change its result.
type Options struct {
	// Checkpoint is the path of a file to which each finished trial is appended. If it
	// exists, it must be from the same sweep, and its trials are not run again.
	Checkpoint string
	// Progress is called at the start and after each trial, one call at a time.
	Progress func(done, total int)
}

// A Shard is one of Count equal partitions of a sweep's trials, numbered from 0.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// maxShards is far above the largest job array that clusters allow.
const maxShards = 1_000_000

func (s Shard) validate() error {
	return cmp.Or(checkRange("the number of shards", s.Count, 1, maxShards), checkRange("the shard index", s.Index, 0, s.Count-1))
}

// countJobs returns the number of the jobs that belong to the shard, which takes every
// Count-th.
func (s Shard) countJobs(jobs int) int { return (jobs - s.Index + s.Count - 1) / s.Count }

// Run runs all trials on all cores, and returns a measurement for each experiment.
func (s Sweep) Run(ctx context.Context, opts Options) ([]Measurement, error) {
	outcomes, err := s.runJobs(ctx, Shard{0, 1}, opts)
	if err != nil {
		return nil, err
	}
	return s.summarizeOutcomes(outcomes), nil
}

// RunShard runs the trials of shard, and writes them to opts.Checkpoint for [Merge].
func (s Sweep) RunShard(ctx context.Context, shard Shard, opts Options) error {
	if opts.Checkpoint == "" {
		return errors.New("a shard requires Options.Checkpoint, the file that receives its trials")
	}
	_, err := s.runJobs(ctx, shard, opts)
	return err
}

// runJobs returns the outcomes of the shard's jobs.
func (s Sweep) runJobs(ctx context.Context, shard Shard, opts Options) (_ map[int]outcome, err error) {
	if err := cmp.Or(s.Check(), shard.validate()); err != nil {
		return nil, err
	}
	saved, err := openCheckpoint(opts.Checkpoint, s, shard)
	if err != nil {
		return nil, err
	}
	if saved.file != nil {
		defer func() { err = cmp.Or(err, saved.file.Close()) }()
	}
	var pending []int
	for job := shard.Index; job < s.countJobs(); job += shard.Count {
		if _, done := saved.outcomes[job]; !done {
			pending = append(pending, job)
		}
	}
	reportProgress := func() {
		if opts.Progress != nil {
			opts.Progress(len(saved.outcomes), shard.countJobs(s.countJobs()))
		}
	}
	reportProgress()
	var mu sync.Mutex
	return saved.outcomes, parallel.For(ctx, len(pending), func(i int) error {
		job := pending[i]
		e, trial := s.Experiments[job/s.Trials], job%s.Trials
		o, err := e.runTrial(ctx, stats.DeriveSeed(s.Seed, uint64(trial)))
		if err != nil {
			return fmt.Errorf("%s model at %g with %d inputs, trial %d: %w", e.Model.Name(), e.Model.Parameter(), e.Inputs, trial, err)
		}
		mu.Lock()
		defer mu.Unlock()
		defer reportProgress()
		return saved.recordOutcome(job, o)
	})
}
