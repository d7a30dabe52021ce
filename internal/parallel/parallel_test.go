package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestForVisitsEachIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		visits := make([]int, n)
		err := For(t.Context(), n, func(i int) error { visits[i]++; return nil })
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("n = %d: %v, %v", n, visits, err)
		}
	}
}

func TestForReturnsTheFirstError(t *testing.T) {
	err := For(t.Context(), 1000, func(i int) error {
		if i >= 500 {
			return fmt.Errorf("index %d", i)
		}
		return nil
	})
	if err == nil || err.Error() != "index 500" {
		t.Errorf("got %v", err)
	}
}

func TestForStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if err := For(ctx, 1<<30, func(int) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNestedLoopsShareTheThreadLimit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	for _, limit := range []int64{1, 3} {
		synctest.Test(t, func(t *testing.T) {
			ctx := WithThreads(t.Context(), int(limit))
			var running, peak atomic.Int64
			err := For(ctx, 2, func(int) error {
				return For(ctx, 10, func(int) error {
					defer running.Add(-1)
					running.Add(1)
					time.Sleep(time.Second)
					for count := running.Load(); count > peak.Load(); {
						peak.Store(count)
					}
					time.Sleep(time.Second)
					return nil
				})
			})
			if idle := GetLimiter(ctx).Acquire(7); err != nil || peak.Load() != limit || int64(idle) != limit-1 {
				t.Errorf("limit %d: peak %d, %d idle afterward, error %v", limit, peak.Load(), idle, err)
			}
		})
	}
}

// One long iteration with a nested loop must get the thread that a short one frees.
func TestNestedLoopTakesOverIdleThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for long := range 2 {
		synctest.Test(t, func(t *testing.T) {
			ctx, start := WithThreads(t.Context(), 2), time.Now()
			sleep := func(int) error { time.Sleep(time.Second); return nil }
			err := For(ctx, 2, func(i int) error {
				if i == long {
					return For(ctx, 20, sleep)
				}
				return sleep(i)
			})
			if elapsed := time.Since(start); err != nil || elapsed > 11*time.Second {
				t.Errorf("21 s of work took %v of simulated time on 2 threads; error %v", elapsed, err)
			}
		})
	}
}
