package capacity

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Measurement is the result of all trials of one experiment.
type Measurement struct {
	Experiment
	Capacity Estimate
	Stored   []int // for each trial, the number of patterns stored before the first failure

	// With Shots, CircuitCapacity counts patterns only up to the first that the
	// circuit misclassified, and ErrorRate is the misclassified fraction of all stored patterns.
	CircuitCapacity Estimate
	ErrorRate       float64
}

// An Estimate is the load at which half the trials fail.
type Estimate struct {
	Load float64
	// Low to High is a distribution-free 95% confidence interval.
	// Fewer than six trials cannot give one, and leave both 0.
	Low, High float64
}

func (s Sweep) summarizeOutcomes(outcomes map[int]outcome) []Measurement {
	measurements := make([]Measurement, len(s.Experiments))
	for i, e := range s.Experiments {
		m := Measurement{Experiment: e}
		var correctPrefix []int
		var stored, errorCount int
		for trial := range s.Trials {
			o := outcomes[i*s.Trials+trial]
			m.Stored, correctPrefix = append(m.Stored, o.Stored), append(correctPrefix, o.CorrectPrefix)
			stored, errorCount = stored+o.Stored, errorCount+o.ErrorCount
		}
		m.Capacity = estimateMedianLoad(m.Stored, e.Inputs)
		if e.Shots > 0 {
			m.CircuitCapacity, m.ErrorRate = estimateMedianLoad(correctPrefix, e.Inputs), float64(errorCount)/float64(max(stored, 1))
		}
		measurements[i] = m
	}
	return measurements
}

// estimateMedianLoad returns the load at which the solved fraction, interpolated linearly
// between integer pattern counts, crosses ½. The interval's bounds are the order
// statistics of a sign test.
func estimateMedianLoad(stored []int, inputs int) Estimate {
	sorted := slices.Sorted(slices.Values(stored))
	// The trials that stored p patterns are distributed uniformly between p and p + 1.
	interpolateLoad := func(rank int) float64 {
		p := sorted[rank]
		first, _ := slices.BinarySearch(sorted, p)
		end, _ := slices.BinarySearch(sorted, p+1)
		return (float64(p) + (float64(rank-first)+0.5)/float64(end-first)) / float64(inputs)
	}
	n := len(sorted)
	estimate := Estimate{Load: (interpolateLoad((n-1)/2) + interpolateLoad(n/2)) / 2}
	below := distuv.Binomial{N: float64(n), P: 0.5}
	for rank := n / 2; rank >= 0; rank-- {
		if below.CDF(float64(rank)) <= 0.025 {
			estimate.Low, estimate.High = interpolateLoad(rank), interpolateLoad(n-1-rank)
			break
		}
	}
	return estimate
}

// Merge combines the checkpoint files of all shards of a sweep, in any order, and returns
// the same measurements as [Sweep.Run]. Its error names each missing, unfinished or
// duplicated shard.
func Merge(paths ...string) (Sweep, []Measurement, error) {
	if len(paths) == 0 {
		return Sweep{}, nil, errors.New("there are no files to merge")
	}
	var first *checkpoint
	var problems []string
	sources, outcomes := map[int]string{}, map[int]outcome{}
	for _, path := range paths {
		c, err := loadCheckpoint(path)
		if err != nil {
			return Sweep{}, nil, err
		}
		if first == nil {
			first = c
		}
		if difference := c.sweep.describeDifference(first.sweep); difference != "" {
			return Sweep{}, nil, fmt.Errorf("%s is from another sweep than %s: it has %s", path, paths[0], difference)
		}
		if c.shard.Count != first.shard.Count {
			return Sweep{}, nil, fmt.Errorf("%s is one of %d shards, but %s is one of %d", path, c.shard.Count, paths[0], first.shard.Count)
		}
		if source, seen := sources[c.shard.Index]; seen {
			problems = append(problems, fmt.Sprintf("shard %v is duplicated, in %s and %s", c.shard, source, path))
		} else if size := c.shard.countJobs(c.sweep.countJobs()); len(c.outcomes) < size {
			problems = append(problems, fmt.Sprintf("shard %v is unfinished, with %d of %d trials in %s", c.shard, len(c.outcomes), size, path))
		}
		sources[c.shard.Index] = path
		maps.Copy(outcomes, c.outcomes)
	}
	if count := first.shard.Count; len(sources) < count {
		problems = append(problems, fmt.Sprintf("missing shards: %s (of %d, numbered from 0)", formatMissingRanges(sources, count), count))
	}
	if problems != nil {
		return Sweep{}, nil, errors.New(strings.Join(problems, "; "))
	}
	return first.sweep, first.sweep.summarizeOutcomes(outcomes), nil
}

// formatMissingRanges formats the indices below count that are not in present, in Slurm's
// array syntax: 1,4-7.
func formatMissingRanges(present map[int]string, count int) string {
	var ranges []string
	for index := 0; index < count; index++ {
		first := index
		for index < count && present[index] == "" {
			index++
		}
		if index == first+1 {
			ranges = append(ranges, fmt.Sprint(first))
		} else if index > first {
			ranges = append(ranges, fmt.Sprintf("%d-%d", first, index-1))
		}
	}
	return strings.Join(ranges, ",")
}
