package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
)

// maxParallelPointBits is log2 of the most amplitudes, or density matrix entries, at which
// each thread simulates its own points. Larger states occupy every thread themselves.
const maxParallelPointBits = 20

// SweepOptions selects what [Sweep] computes at each point. Options.State must be nil.
type SweepOptions struct {
	Options
	// FirstPoint is the index of the first point in a larger sweep. The seed of a point depends
	// only on Seed and its index, so the shards of a sweep give the results of the whole.
	FirstPoint int
}

// Sweep simulates c once for each of points, which holds a value for each parameter in the
// order of [circuit.Circuit.Parameters]. The points of a small circuit run in parallel.
func Sweep(ctx context.Context, c *circuit.Circuit, points [][]float64, options SweepOptions) ([]*Result, error) {
	if options.State != nil {
		return nil, errors.New("a sweep cannot write Options.State; request Options.Amplitudes instead")
	}
	results := make([]*Result, len(points))
	err := options.forEachPoint(ctx, countStateBits(c), len(points), func(ctx context.Context, i int, pointOptions Options) error {
		bound, err := c.Bind(points[i])
		if err == nil {
			results[i], err = Run(ctx, bound, pointOptions)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// forEachPoint calls run with the options of each point, in parallel if a state of 2^stateBits
// entries is small.
func (o *SweepOptions) forEachPoint(ctx context.Context, stateBits, pointCount int, run func(ctx context.Context, i int, options Options) error) error {
	if err := o.validate(); err != nil {
		return err
	}
	// With a limiter, a point starts workers of its own only when other threads are idle.
	if o.Threads != 0 || parallel.GetLimiter(ctx) == nil {
		ctx = parallel.WithThreads(ctx, cmp.Or(o.Threads, runtime.GOMAXPROCS(0)))
	}
	loopCtx := ctx
	if stateBits > maxParallelPointBits || o.MaxMemory != 0 {
		loopCtx = parallel.WithThreads(ctx, 1)
	}
	var mu sync.Mutex
	var completed float64
	return parallel.For(loopCtx, pointCount, func(i int) error {
		options, reported := o.Options, 0.0
		options.Seed, options.Threads = stats.DeriveSeed(o.Seed, uint64(o.FirstPoint+i)), 0
		if o.Progress != nil {
			options.Progress = func(done float64) {
				mu.Lock()
				defer mu.Unlock()
				completed, reported = completed+done-reported, done
				o.Progress(min(completed/float64(pointCount), 1))
			}
		}
		err := run(ctx, i, options)
		if err != nil && pointCount > 1 && ctx.Err() == nil {
			return fmt.Errorf("point %d: %w", o.FirstPoint+i, err)
		}
		return err
	})
}

// countStateBits returns an upper bound on log2 of the entries of the state of c.
func countStateBits(c *circuit.Circuit) int {
	bits := len(c.UsedQubits())
	for i := range c.Len() {
		if c.GateAt(i).Class() == circuit.Channel {
			return 2 * bits
		}
	}
	return bits
}
