package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/capacity"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/figures"
)

// sweepFlags control how the trials of a sweep are run, saved and reported.
type sweepFlags struct {
	reportFlags
	trials     int
	seed       uint64
	checkpoint string
	shard      shardFlag
}

func (f *sweepFlags) register(cmd *cobra.Command, trials int) {
	cmd.Flags().IntVar(&f.trials, "trials", trials, "trials for each point")
	addSeedFlag(cmd, &f.seed)
	addOutputFlag(cmd, &f.checkpoint, "checkpoint", "", "keep the finished trials in this `file`, and resume from it if it exists")
	cmd.Flags().Var(&f.shard, "shard", "run only shard `I/N` of the trials, with I from 0, for capacity merge")
	f.reportFlags.register(cmd)
}

func (f *sweepFlags) runSweep(cmd *cobra.Command, experiments []capacity.Experiment) error {
	sweep := capacity.Sweep{Experiments: experiments, Trials: f.trials, Seed: f.seed}
	if err := sweep.Check(); err != nil {
		return err
	}
	if cmd.Flags().Changed("shard") {
		return f.runShard(cmd, sweep)
	}
	path := f.checkpoint
	if path == "" {
		path = createDefaultCheckpoint(sweep)
	} else if saved, err := capacity.ReadCheckpoint(path); err == nil && !cmd.Flags().Changed("seed") {
		sweep.Seed = saved.Seed
	}
	opts, stop := watchSweep(cmd, sweep, path)
	results, err := sweep.Run(cmd.Context(), opts)
	stop()
	if err == nil {
		err = f.reportMeasurements(cmd, sweep, results)
	}
	if err == nil && f.checkpoint == "" && path != "" {
		_ = os.Remove(path) // a stale checkpoint is harmless: the next run resumes from it
	}
	return err
}

// reportMeasurements depends only on sweep and results, so that merge prints the same as measure or compare.
func (f *reportFlags) reportMeasurements(cmd *cobra.Command, sweep capacity.Sweep, results []capacity.Measurement) error {
	t, err := figures.TabulateMeasurements(cmd.Context(), sweep, results)
	if err != nil {
		return err
	}
	return f.reportCurves(cmd, t)
}

func (f *sweepFlags) runShard(cmd *cobra.Command, sweep capacity.Sweep) error {
	shard := capacity.Shard{Index: f.shard.index, Count: f.shard.count}
	if !cmd.Flags().Changed("seed") || f.checkpoint == "" {
		return errors.New("--shard needs --seed, the same for every shard, and a --checkpoint file of its own")
	}
	if err := rejectFlags(cmd, "belongs to capacity merge, since one shard has no result", "output", "plot", "json", "csv"); err != nil {
		return err
	}
	opts, stop := watchSweep(cmd, sweep, f.checkpoint)
	err := sweep.RunShard(cmd.Context(), shard, opts)
	stop()
	if err == nil {
		printNote(cmd, "shard %v is complete in %s", shard, f.checkpoint)
	}
	return err
}

// createDefaultCheckpoint creates a file in the user's cache directory, named by a hash of
// sweep, and returns its path, or "" if the cache cannot be written.
func createDefaultCheckpoint(sweep capacity.Sweep) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	name := sha256.Sum256(fmt.Appendf(nil, "%s %#v", readVersion(), sweep))
	path := filepath.Join(cache, "qneuron", fmt.Sprintf("sweep-%x.jsonl", name[:8]))
	_ = os.MkdirAll(filepath.Dir(path), 0o750) // OpenFile fails if this did
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil || file.Close() != nil {
		return ""
	}
	return path
}

// watchSweep shows a progress bar on a terminal, and otherwise logs a line every
// logInterval. For a long sweep it also prints how to resume.
func watchSweep(cmd *cobra.Command, sweep capacity.Sweep, checkpoint string) (opts capacity.Options, stop func()) {
	const logInterval = 30 * time.Second
	bar := startProgress("trials")
	started, advised, logged := false, false, bar.started
	return capacity.Options{Checkpoint: checkpoint, Progress: func(done, total int) {
		switch {
		case !started && done > 0:
			printNote(cmd, "resuming with %d of %d trials done", done, total)
		case !advised && done < total && time.Since(bar.started) > progressDelay/2:
			advised = true
			if checkpoint == "" {
				printNote(cmd, "there is no cache directory to save trials in: give --checkpoint to make a sweep resumable")
			} else {
				printNote(cmd, "if interrupted, the same command with --seed %d resumes it", sweep.Seed)
			}
		case !bar.isTerminal && time.Since(logged) > logInterval:
			logged = time.Now()
			printNote(cmd, "%d of %d trials done", done, total)
		}
		started = true
		bar.setCount(done, total)
	}}, bar.stop
}
