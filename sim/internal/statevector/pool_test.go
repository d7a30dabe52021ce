package statevector

import (
	"runtime"
	"sync"
	"testing"
	"time"
)

// Each task requires all threads at once, even after the workers have timed out, and their
// writes must be visible to the caller.
func TestPoolRestartsWorkersAndWaitsForThem(t *testing.T) {
	const size = 5
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(size))
	pool := newWorkerPool(nil, 2*size)
	waitForExit := func() {
		for pool.workerCount.Load() > 0 {
			time.Sleep(spinTimeout)
		}
	}
	for range 10 {
		waitForExit()
		var calls [size]int
		var all sync.WaitGroup
		all.Add(size)
		pool.runTask(func(thread int) {
			all.Done()
			all.Wait()
			time.Sleep(time.Duration(thread) * spinTimeout)
			calls[thread]++
		})
		if calls != [size]int{1, 1, 1, 1, 1} {
			t.Fatalf("calls by thread: %v", calls)
		}
	}
	pool.stop()
	waitForExit()
}
