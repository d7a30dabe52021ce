package cli

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

const (
	progressDelay = 700 * time.Millisecond // shorter operations show no bar
	progressSteps = 1000
)

// progressBar is a bar on stderr for long operations, shown only on a terminal.
type progressBar struct {
	name       string
	started    time.Time
	isTerminal bool
	steps      atomic.Int64
	mu         sync.Mutex
	container  *mpb.Progress
	bar        *mpb.Bar
}

// startProgress returns a bar, which the caller must stop before printing anything.
func startProgress(name string) *progressBar {
	return &progressBar{name: name, started: time.Now(), isTerminal: term.IsTerminal(int(os.Stderr.Fd()))}
}

// setCount reports that done of total items are finished. It is safe for concurrent use.
func (p *progressBar) setCount(done, total int) {
	p.setFraction(float64(done) / float64(max(total, 1)))
}

// advance reports that one more of total items is finished. It is safe for concurrent use.
func (p *progressBar) advance(total int) { p.setCount(int(p.steps.Add(1)), total) }

// setFraction reports the fraction of the work that is finished. It is safe for concurrent use.
func (p *progressBar) setFraction(done float64) {
	if !p.isTerminal || time.Since(p.started) < progressDelay {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar == nil {
		p.container = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(40))
		p.bar = p.container.AddBar(progressSteps+1, // never full, so that only stop ends it
			mpb.PrependDecorators(decor.Name(p.name)),
			mpb.AppendDecorators(decor.Percentage(), decor.NewElapsed(decor.ET_STYLE_GO, p.started, decor.WCSyncSpace)))
	}
	p.bar.SetCurrent(int64(min(done, 1) * progressSteps))
}

// stop erases the bar.
func (p *progressBar) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		p.bar.Abort(true)
		p.container.Wait()
		p.bar = nil
	}
}
