package capacity

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/internal/testkit"
)

// newMixedSweep uses every method.
func newMixedSweep() Sweep {
	return Sweep{Trials: 7, Seed: 5, Experiments: []Experiment{
		{Model: Sign{0.1}, Inputs: 12, Gaussian: true},
		{Model: Quadratic{Kappa: 0.455}, Inputs: 8, Sweeps: 30},
		{Model: Sine{2}, Inputs: 9, Binary: true},
		{Model: Hopfield{0.1}, Inputs: 40},
	}}
}

func requireMixedSweepResult(t *testing.T, got []Measurement) {
	t.Helper()
	if expected := testkit.Must(newMixedSweep().Run(t.Context(), Options{})); !reflect.DeepEqual(got, expected) {
		t.Errorf("got  %+v\nwant %+v", got, expected)
	}
}

func requireError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, expected one with %q", err, part)
		}
	}
}

func writeFile(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sweep.jsonl")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func runShards(t *testing.T, s Sweep, count int) (paths []string) {
	t.Helper()
	directory := t.TempDir()
	for index := range count {
		paths = append(paths, filepath.Join(directory, fmt.Sprint(index)))
		if err := s.RunShard(t.Context(), Shard{index, count}, Options{Checkpoint: paths[index]}); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

func TestResultIgnoresThreadCount(t *testing.T) {
	for _, threads := range []int{1, 7} {
		before := runtime.GOMAXPROCS(threads)
		got := testkit.Must(newMixedSweep().Run(t.Context(), Options{}))
		runtime.GOMAXPROCS(before)
		requireMixedSweepResult(t, got)
	}
}

// The file was written with AVX2. If this fails after a change of method, raise checkpointVersion.
func TestResultIgnoresProcessorAndRelease(t *testing.T) {
	_, got, err := Merge("testdata/sweep.jsonl")
	requireMixedSweepResult(t, testkit.Must(got, err))
}

// The file and the expected values are from commit 0333387, the first release:
// capacity measure sine --binary --inputs 9 --shots 3 --lambda 1.5,2 --trials 7 --seed 3.
func TestReleasedSweepFileOpensWithTheSameResults(t *testing.T) {
	const path = "testdata/sweep-v1-shots.jsonl"
	expected := []Measurement{{
		Experiment:      Experiment{Model: Sine{1.5}, Inputs: 9, Binary: true, Shots: 3},
		Capacity:        Estimate{0.9444444444444444, 0.16666666666666666, 1.5},
		Stored:          []int{12, 1, 10, 8, 7, 13, 4},
		CircuitCapacity: Estimate{0.462962962962963, 0.027777777777777776, 0.9444444444444444},
		ErrorRate:       0.12727272727272726,
	}, {
		Experiment:      Experiment{Model: Sine{2}, Inputs: 9, Binary: true, Shots: 3},
		Capacity:        Estimate{0.8055555555555556, 0.16666666666666666, 1.3888888888888888},
		Stored:          []int{12, 1, 9, 7, 7, 6, 4},
		CircuitCapacity: Estimate{0.4722222222222222, 0.12962962962962965, 0.8333333333333334},
		ErrorRate:       0.15217391304347827,
	}}
	sweep, merged, err := Merge(path)
	if err != nil || !reflect.DeepEqual(merged, expected) {
		t.Fatalf("Merge returned %+v and error %v, expected %+v", merged, err, expected)
	}
	if rerun := testkit.Must(sweep.Run(t.Context(), Options{})); !reflect.DeepEqual(rerun, expected) {
		t.Errorf("Run returned %+v, expected %+v", rerun, expected)
	}
	var written bytes.Buffer
	if err := testkit.Must(loadCheckpoint(path)).writeAll(&written); err != nil || !bytes.Equal(written.Bytes(), testkit.Must(os.ReadFile(path))) {
		t.Errorf("the file is rewritten as %s, with error %v", &written, err)
	}
}

func TestResumeAfterCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts := Options{Checkpoint: writeFile(t, nil), Progress: func(done, _ int) {
		if done == 9 {
			cancel()
		}
	}}
	if _, err := newMixedSweep().Run(ctx, opts); err != nil && !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	var reports []int
	opts.Progress = func(done, _ int) { reports = append(reports, done) }
	requireMixedSweepResult(t, testkit.Must(newMixedSweep().Run(t.Context(), opts)))
	if reports[0] < 9 || reports[len(reports)-1] != 28 {
		t.Errorf("progress went %v", reports)
	}
}

func TestResumeFromTruncatedFile(t *testing.T) {
	original := testkit.Must(os.ReadFile(runShards(t, newMixedSweep(), 1)[0]))
	for length := bytes.IndexByte(original, '\n'); length <= len(original); length += 59 {
		path := writeFile(t, original[:length])
		requireMixedSweepResult(t, testkit.Must(newMixedSweep().Run(t.Context(), Options{Checkpoint: path})))
		_, again, err := Merge(path)
		requireMixedSweepResult(t, testkit.Must(again, err))
	}
}

func TestRejectedCheckpointIsUnchanged(t *testing.T) {
	original := string(testkit.Must(os.ReadFile("testdata/sweep.jsonl")))
	for expected, content := range map[string]string{
		":1:1: this is not the checkpoint": "a,b\n1,2\n",
		"version 2":                        strings.Replace(original, `"version":1`, `"version":2`, 1),
		"seed 6, not 5":                    strings.Replace(original, `"seed":5`, `"seed":6`, 1),
		`"parameter":0.5`:                  strings.Replace(original, "0.455", "0.5", 1),
		"has no parameter":                 strings.Replace(original, "0.455", "null", 1),
		":2:1: invalid JSON":               strings.Replace(original, "\n", "\n{\n", 1),
		":30:1: trial 0 of experiment 0":   original + `{"experiment":0,"trial":0,"stored":999}`,
		":30:1: stored must be":            original + `{"experiment":0,"trial":0,"stored":-1}`,
		":30:1: a trial record requires":   original + `{"experiment":0,"trial":0}`,
		"experiment, trial and stored":     original + `{"experiment":0,"trial":null,"stored":27}`,
	} {
		path := writeFile(t, []byte(content))
		_, err := newMixedSweep().Run(t.Context(), Options{Checkpoint: path})
		requireError(t, err, expected)
		if string(testkit.Must(os.ReadFile(path))) != content {
			t.Errorf("%s: the file was changed", expected)
		}
	}
}

func TestMergeMatchesUnshardedRun(t *testing.T) {
	for _, count := range []int{3, 30} { // 30 leaves some shards empty
		paths := runShards(t, newMixedSweep(), count)
		_, got, err := Merge(append(paths[1:], paths[0])...)
		requireMixedSweepResult(t, testkit.Must(got, err))
	}
}

func TestMergeReportsEveryProblem(t *testing.T) {
	paths := runShards(t, newMixedSweep(), 7)
	original := testkit.Must(os.ReadFile(paths[4]))
	_, _, err := Merge(paths[0], paths[0], writeFile(t, original[:len(original)-5]), paths[5])
	requireError(t, err, "shard 0/7 is duplicated", "shard 4/7 is unfinished, with 3 of 4", "missing shards: 1-3,6 ")

	other := newMixedSweep()
	other.Trials = 1
	_, _, err = Merge(paths[0], runShards(t, other, 1)[0])
	requireError(t, err, "1 trials, not 7")
	_, _, err = Merge(paths[0], "testdata/sweep.jsonl")
	requireError(t, err, "one of 1 shards")
}

func TestInvalidExperimentsAreRejected(t *testing.T) {
	for expected, e := range map[string]Experiment{
		"no model":                    {Inputs: 8},
		"kappa must be":               {Model: Sign{math.NaN()}, Inputs: 8},
		"random labels":               {Model: Quadratic{1, true}, Inputs: 8},
		"by value":                    {Model: &Sign{}, Inputs: 8},
		"at least 1e-06":              {Model: Quadratic{}, Inputs: 8},
		"between 2 and 40":            {Model: Sign{}, Inputs: 41, Binary: true},
		"between 8 and":               {Model: Hopfield{}, Inputs: 2},
		"below 1":                     {Model: Hopfield{1}, Inputs: 8},
		"neither binary nor gaussian": {Model: Hopfield{}, Inputs: 8, Binary: true},
		"mutually exclusive":          {Model: Sign{}, Inputs: 8, Binary: true, Gaussian: true},
		"shots (5) requires":          {Model: Sine{1}, Inputs: 8, Shots: 5},
		"sweeps (5) applies":          {Model: Sign{}, Inputs: 8, Sweeps: 5},
	} {
		requireError(t, Sweep{Experiments: []Experiment{e}, Trials: 1}.Check(), expected)
	}
}

func FuzzCheckpoint(f *testing.F) {
	f.Add(testkit.Must(os.ReadFile("testdata/sweep.jsonl")))
	f.Fuzz(func(t *testing.T, content []byte) {
		j, _, err := parseCheckpoint(bytes.NewReader(content))
		if err != nil {
			return
		}
		var written bytes.Buffer
		if err := j.writeAll(&written); err != nil {
			t.Fatal(err)
		}
		if again, _, err := parseCheckpoint(&written); err != nil || !reflect.DeepEqual(again, j) {
			t.Errorf("%+v reads back as %+v, error %v", j, again, err)
		}
	})
}
