// Package parallel runs independent loop iterations on all cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// A Limiter bounds the threads of all the parallel loops, nested or not, that share it. A
// nil Limiter lets each loop use GOMAXPROCS threads.
type Limiter struct{ idle atomic.Int64 }

type limiterKey struct{}

// WithThreads returns a context whose loops share threadCount threads, including the
// caller's, or GOMAXPROCS if that is less. If threadCount is 0, it returns ctx.
func WithThreads(ctx context.Context, threadCount int) context.Context {
	if threadCount == 0 {
		return ctx
	}
	limiter := new(Limiter)
	limiter.Release(min(threadCount, runtime.GOMAXPROCS(0)) - 1)
	return limiter.Attach(ctx)
}

// GetLimiter returns the limiter of ctx, or nil.
func GetLimiter(ctx context.Context) *Limiter {
	limiter, _ := ctx.Value(limiterKey{}).(*Limiter)
	return limiter
}

// Attach returns a context whose loops share l.
func (l *Limiter) Attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, limiterKey{}, l)
}

// Acquire reserves up to n threads besides the caller's without blocking, and returns how
// many it reserved. The caller must Release them.
func (l *Limiter) Acquire(n int) int {
	if n <= 0 {
		return 0
	}
	if l == nil {
		return min(n, runtime.GOMAXPROCS(0)-1)
	}
	for {
		idle := l.idle.Load()
		if taken := min(idle, int64(n)); taken == 0 || l.idle.CompareAndSwap(idle, idle-taken) {
			return int(taken)
		}
	}
}

// Release makes n threads available again.
func (l *Limiter) Release(n int) {
	if l != nil && n > 0 {
		l.idle.Add(int64(n))
	}
}

// For calls work(0) to work(n−1) on the threads that ctx allows, and stops early on an
// error or when ctx is canceled. It returns the error of the lowest index, so the result
// does not depend on the number of threads.
func For(ctx context.Context, n int, work func(i int) error) error {
	l := loop{ctx: ctx, work: work, limiter: GetLimiter(ctx), count: n, errorIndex: n}
	l.threadCount.Store(1)
	l.startThreads()
	l.runThread()
	l.threads.Wait()
	return l.firstError
}

// A loop is the state that the threads of one call of For share.
type loop struct {
	ctx     context.Context
	work    func(i int) error
	limiter *Limiter
	count   int

	next, threadCount atomic.Int64
	threads           sync.WaitGroup

	mu         sync.Mutex
	errorIndex int
	firstError error
}

// startThreads starts the available threads, but leaves an iteration for the calling one.
func (l *loop) startThreads() {
	for range l.limiter.Acquire(l.count - int(l.next.Load()) - 1) {
		l.threadCount.Add(1)
		l.threads.Go(l.runThread)
	}
}

func (l *loop) runThread() {
	for i := int(l.next.Add(1) - 1); i < l.count; i = int(l.next.Add(1) - 1) {
		err := l.ctx.Err()
		if err == nil {
			err = l.work(i)
		}
		if err != nil {
			l.next.Store(int64(l.count))
			l.mu.Lock()
			if i < l.errorIndex {
				l.errorIndex, l.firstError = i, err
			}
			l.mu.Unlock()
		} else if l.limiter != nil { // another loop may have released threads
			l.startThreads()
		}
	}
	// A waiting caller lends its thread to nested loops, and takes over the last one to finish.
	if l.threadCount.Add(-1) > 0 {
		l.limiter.Release(1)
	}
}
