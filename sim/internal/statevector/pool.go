package statevector

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/qneuron/qneuron/internal/parallel"
)

// spinTimeout is how long a goroutine polls before it blocks or exits. It is about the
// latency of waking a thread, which equals one pass over 16 qubits.
const spinTimeout = 80 * time.Microsecond

// A workerPool runs a series of short tasks on the calling goroutine and on spinning
// workers. A worker exits when the pool stops, or after spinTimeout without a task.
type workerPool struct {
	limiter     *parallel.Limiter
	size        int // thread count, including the caller
	workerCount atomic.Int32
	current     atomic.Pointer[task]
	stopped     atomic.Bool
}

type task struct {
	work   func(thread int)
	joined atomic.Int32
	lock   sync.RWMutex // read-locked by running workers; write-locked to close the task
}

// newWorkerPool starts a pool of as many threads as limiter allows, and at most limit.
func newWorkerPool(limiter *parallel.Limiter, limit int) *workerPool {
	p := &workerPool{limiter: limiter, size: 1 + limiter.Acquire(limit-1)}
	p.start()
	return p
}

// start launches workers until the pool has size threads.
func (p *workerPool) start() {
	for range p.size - 1 - int(p.workerCount.Load()) {
		p.workerCount.Add(1)
		go p.runWorker()
	}
}

func (p *workerPool) stop() {
	p.stopped.Store(true)
	p.limiter.Release(p.size - 1)
}

// runTask calls work(0), and waits for the workers that joined before it returned. They
// call work with distinct thread indices from 1 to size-1.
func (p *workerPool) runTask(work func(thread int)) {
	t := &task{work: work}
	p.current.Store(t)
	p.start()
	work(0)
	if !spinUntil(t.lock.TryLock) {
		t.lock.Lock()
	}
}

// forEachChunk divides [0, n) into ranges of size, and calls work for each on the pool's threads.
func (p *workerPool) forEachChunk(n, size int, work func(start, end int)) {
	var next atomic.Int64
	p.runTask(func(int) {
		for end := int(next.Add(int64(size))); end-size < n; end = int(next.Add(int64(size))) {
			work(end-size, min(end, n))
		}
	})
}

func (p *workerPool) runWorker() {
	defer p.workerCount.Add(-1)
	var t *task
	hasWork := func() bool { return p.current.Load() != t || p.stopped.Load() }
	for spinUntil(hasWork) && !p.stopped.Load() {
		if t = p.current.Load(); t.lock.TryRLock() {
			t.work(int(t.joined.Add(1)))
			t.lock.RUnlock()
		}
	}
}

// spinUntil polls ready for up to spinTimeout and reports whether it returned true.
func spinUntil(ready func() bool) bool {
	for start := time.Now(); !ready(); runtime.Gosched() {
		if time.Since(start) > spinTimeout {
			return false
		}
	}
	return true
}
