package capacity

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/qneuron/qneuron/internal/atomicfile"
	"github.com/qneuron/qneuron/internal/text"
)

// A checkpoint file is JSON Lines: a header, then a record for each finished
// trial in any order. The version also changes whenever a seed would give different
// trials, so that results of different methods are never mixed.
const (
	checkpointFormat  = "qneuron-sweep"
	checkpointVersion = 1
	// maxLineBytes is enough for the header of a sweep of 100,000 experiments.
	maxLineBytes = 32 << 20
)

type checkpointHeader struct {
	Format      string            `json:"format"`
	Version     int               `json:"version"`
	Seed        uint64            `json:"seed"`
	Trials      int               `json:"trials"`
	Shard       Shard             `json:"shard"`
	Experiments []savedExperiment `json:"experiments"`
}

type savedExperiment struct {
	Name      string   `json:"model"`
	Parameter *float64 `json:"parameter"`
	Experiment
}

// A trialRecord is the line of one finished trial. Its pointer fields are required.
type trialRecord struct {
	Experiment    *int `json:"experiment"`
	Trial         *int `json:"trial"`
	Stored        *int `json:"stored"`
	ErrorCount    int  `json:"misread,omitzero"`
	CorrectPrefix int  `json:"read,omitzero"`
}

// A checkpoint holds the finished trials of one shard of a sweep.
type checkpoint struct {
	sweep    Sweep
	shard    Shard
	outcomes map[int]outcome // by job index
	file     *os.File        // nil if the outcomes are kept only in memory
}

// ReadCheckpoint returns the sweep that a checkpoint file belongs to.
func ReadCheckpoint(path string) (Sweep, error) {
	c, err := loadCheckpoint(path)
	if err != nil {
		return Sweep{}, err
	}
	return c.sweep, nil
}

// openCheckpoint resumes or creates the checkpoint file at path. If path is empty, the
// checkpoint is kept only in memory.
func openCheckpoint(path string, sweep Sweep, shard Shard) (*checkpoint, error) {
	c := &checkpoint{sweep: sweep, shard: shard, outcomes: map[int]outcome{}}
	if path == "" {
		return c, nil
	}
	switch saved, err := loadCheckpoint(path); {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, errEmptyCheckpoint):
	case err != nil:
		return nil, err
	case saved.shard != shard:
		return nil, fmt.Errorf("%s holds shard %v, not %v", path, saved.shard, shard)
	case saved.sweep.describeDifference(sweep) != "":
		return nil, fmt.Errorf("%s belongs to another sweep, with %s", path, saved.sweep.describeDifference(sweep))
	default:
		c = saved
	}
	// Rewriting the file removes the truncated last line that a killed process can leave.
	err := atomicfile.Write(path, c.writeAll)
	if err == nil {
		c.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	return c, err
}

// describeDifference describes the first field in which s differs from other, or returns
// "" if they are equal.
func (s Sweep) describeDifference(other Sweep) string {
	switch {
	case s.Seed != other.Seed:
		return fmt.Sprintf("seed %d, not %d", s.Seed, other.Seed)
	case s.Trials != other.Trials:
		return fmt.Sprintf("%d trials, not %d", s.Trials, other.Trials)
	case len(s.Experiments) != len(other.Experiments):
		return fmt.Sprintf("%d experiments, not %d", len(s.Experiments), len(other.Experiments))
	}
	for i, e := range s.Experiments {
		if e != other.Experiments[i] {
			got, _ := json.Marshal(e.toSaved()) // a validated experiment has no NaN
			expected, _ := json.Marshal(other.Experiments[i].toSaved())
			return fmt.Sprintf("the experiment %s, not %s", got, expected)
		}
	}
	return ""
}

func (e Experiment) toSaved() savedExperiment {
	return savedExperiment{e.Model.Name(), new(e.Model.Parameter()), e}
}

func (c *checkpoint) writeAll(w io.Writer) error {
	h := checkpointHeader{Format: checkpointFormat, Version: checkpointVersion, Seed: c.sweep.Seed, Trials: c.sweep.Trials, Shard: c.shard}
	for _, e := range c.sweep.Experiments {
		h.Experiments = append(h.Experiments, e.toSaved())
	}
	err := json.MarshalEncode(jsontext.NewEncoder(w), h)
	for _, job := range slices.Sorted(maps.Keys(c.outcomes)) {
		err = cmp.Or(err, c.writeRecord(w, job))
	}
	return err
}

func (c *checkpoint) writeRecord(w io.Writer, job int) error {
	o := c.outcomes[job]
	return json.MarshalEncode(jsontext.NewEncoder(w), trialRecord{new(job / c.sweep.Trials), new(job % c.sweep.Trials), &o.Stored, o.ErrorCount, o.CorrectPrefix})
}

func (c *checkpoint) recordOutcome(job int, o outcome) error {
	c.outcomes[job] = o
	if c.file == nil {
		return nil
	}
	return c.writeRecord(c.file, job)
}

var errEmptyCheckpoint = errors.New("the file is empty")

func loadCheckpoint(path string) (*checkpoint, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	c, line, err := parseCheckpoint(file)
	if err != nil {
		return nil, fmt.Errorf("%s:%d:1: %w", path, line, err)
	}
	return c, nil
}

// parseCheckpoint reads a checkpoint from r. With an error it returns the line number. A
// truncated last line is not an error: the writer was killed, and that trial runs again.
func parseCheckpoint(r io.Reader) (c *checkpoint, line int, err error) {
	lines := bufio.NewScanner(text.NewReader(r))
	lines.Buffer(nil, maxLineBytes)
	truncatedLine := 0
	for lines.Scan() {
		line++
		switch content := bytes.TrimSpace(lines.Bytes()); {
		case len(content) == 0:
		case truncatedLine > 0:
			return nil, truncatedLine, errors.New("invalid JSON in a trial record; delete the line to run that trial again")
		case c == nil:
			c, err = parseHeader(content)
		case !jsontext.Value(content).IsValid():
			truncatedLine = line
		default:
			err = c.parseRecord(content)
		}
		if err != nil {
			return nil, line, err
		}
	}
	if c == nil {
		return nil, 1, cmp.Or(lines.Err(), errEmptyCheckpoint)
	}
	return c, line + 1, lines.Err()
}

func parseHeader(content []byte) (*checkpoint, error) {
	var h checkpointHeader
	switch err := json.Unmarshal(content, &h); {
	case h.Format != checkpointFormat:
		return nil, errors.New("this is not the checkpoint file of a capacity sweep")
	case err != nil && h.Version <= checkpointVersion:
		return nil, err
	case h.Version != checkpointVersion:
		return nil, fmt.Errorf("the file has format version %d, but this program reads version %d", h.Version, checkpointVersion)
	}
	c := &checkpoint{sweep: Sweep{Trials: h.Trials, Seed: h.Seed}, shard: h.Shard, outcomes: map[int]outcome{}}
	for _, saved := range h.Experiments {
		if saved.Parameter == nil {
			return nil, fmt.Errorf("the %s experiment has no parameter", saved.Name)
		}
		var err error
		if saved.Model, err = NewModel(saved.Name, *saved.Parameter); err != nil {
			return nil, err
		}
		c.sweep.Experiments = append(c.sweep.Experiments, saved.Experiment)
	}
	return c, cmp.Or(c.sweep.Check(), c.shard.validate())
}

func (c *checkpoint) parseRecord(content []byte) error {
	const maxStored = 1 << 30 // far more patterns than fit in memory
	var r trialRecord
	if err := json.Unmarshal(content, &r); err != nil {
		return err
	}
	if r.Experiment == nil || r.Trial == nil || r.Stored == nil {
		return errors.New("a trial record requires the fields experiment, trial and stored")
	}
	experiment, trial, o := *r.Experiment, *r.Trial, outcome{*r.Stored, r.ErrorCount, r.CorrectPrefix}
	if err := cmp.Or(
		checkRange("experiment", experiment, 0, len(c.sweep.Experiments)-1), checkRange("trial", trial, 0, c.sweep.Trials-1),
		checkRange("stored", o.Stored, 0, maxStored), checkRange("read", o.CorrectPrefix, 0, o.Stored), checkRange("misread", o.ErrorCount, 0, o.Stored),
	); err != nil {
		return err
	}
	job := experiment*c.sweep.Trials + trial
	if job%c.shard.Count != c.shard.Index {
		return fmt.Errorf("trial %d of experiment %d is not part of shard %v", trial, experiment, c.shard)
	}
	if earlier, repeated := c.outcomes[job]; repeated && earlier != o {
		return fmt.Errorf("trial %d of experiment %d has a different result on an earlier line", trial, experiment)
	}
	c.outcomes[job] = o
	return nil
}
