package driver

import (
	"context"
	"fmt"
	"time"

	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/schedule"
	"hoist/runner/internal/run/task"
)

// After an interrupt, tasks get this long to end their commands.
const interruptGrace = 3 * time.Second

// job is what a schedule.JobID stands for.
type job struct {
	task.Job
	id     schedule.JobID
	result *task.Result
	took   time.Duration
	// promise is set for a moved task whose result hosts see in each other's variables before all have come to it.
	promise *vars.Promise
}

// workers run jobs, each in a goroutine. Goroutines are kept, because growing a new one's stack costs as much as a short task.
type workers struct {
	runner              *task.Runner
	queue               chan func()
	ended               chan *job
	running, goroutines int

	// Only a host's own tasks count against hostTimeout, or one slow host would use up the time of all who wait for it.
	hostTimeout time.Duration
	spent       map[*vars.Host]time.Duration
}

func newWorkers(runner *task.Runner, most int, hostTimeout time.Duration) *workers {
	return &workers{
		runner: runner, queue: make(chan func(), most), ended: make(chan *job, most),
		hostTimeout: hostTimeout, spent: map[*vars.Host]time.Duration{},
	}
}

func (w *workers) start(ctx context.Context, j *job) {
	cancel := func() {}
	if w.hostTimeout > 0 {
		ctx, cancel = context.WithTimeoutCause(ctx, w.hostTimeout-w.spent[j.Host], fmt.Errorf("%w of %s", task.ErrHostTimeout, w.hostTimeout))
	}
	w.running++
	if w.goroutines < w.running {
		w.goroutines++
		go w.work()
	}
	w.queue <- func() {
		defer cancel()
		began := time.Now()
		j.result = w.runner.Run(ctx, j.Job)
		j.took = time.Since(began)
		w.ended <- j
	}
}

func (w *workers) work() {
	for run := range w.queue {
		run()
	}
}

// await returns the next job that has ended, or nil if an interrupt gave up on the rest.
func (w *workers) await(ctx context.Context) *job {
	var j *job
	select {
	case j = <-w.ended:
	case <-ctx.Done():
		select {
		case j = <-w.ended:
		case <-time.After(interruptGrace):
			return nil
		}
	}
	w.running--
	w.spent[j.Host] += j.took
	return j
}

func (w *workers) close() { close(w.queue) }
