package engine

import (
	"context"
	"fmt"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	runtask "hoist/runner/internal/run/task"
)

// job is one task for one host. The scheduler fills in the first part, and the worker the result.
type job struct {
	cursor    *cursor
	task      *playbook.Task
	announced *event.Task
	// once says that the task runs for a group of hosts, and so takes the project's lock if it changes the controller.
	once bool

	result *runtask.Result
	took   time.Duration
	// ended is the scheduler's note that it has the result.
	ended bool
}

// start hands a job to a worker.
func (b *batch) start(j *job) {
	c := j.cursor
	// Only a host's own tasks count against it, or one slow host would use up the time of all who wait for it.
	ctx, cancel := b.ctx, func() {}
	if b.HostTimeout > 0 {
		ctx, cancel = context.WithTimeoutCause(b.ctx, b.HostTimeout-c.spent, fmt.Errorf("%w of %s", runtask.ErrHostTimeout, b.HostTimeout))
	}
	b.running++
	b.Events.Emit(&event.HostStart{Host: c.host.Name, Task: j.announced})
	work := runtask.Job{Play: b.play, Kept: &b.setup.kept, Host: c.host, Task: j.task, Announced: j.announced, Once: j.once}
	b.queue <- func() {
		defer cancel()
		began := time.Now()
		j.result = b.tasks.Run(ctx, work)
		j.took = time.Since(began)
		b.finished <- j
	}
	// Goroutines are kept, because growing a new one's stack costs as much as a short task.
	for ; b.goroutines < b.running; b.goroutines++ {
		go func() {
			for work := range b.queue {
				work()
			}
		}()
	}
}

func (b *batch) keywordsOf(c *cursor, t *playbook.Task) *runtask.Keywords {
	return runtask.KeywordsFor(b.play, c.host, t)
}

type announcementKey struct {
	task *playbook.Task
	name string
	// stalled stands in for a name that could not be rendered in time. The scheduler does not wait for it again with each host.
	stalled bool
}

// announce tells of a task. Under linear each step is announced; otherwise each task once, whichever host reaches it first.
func (b *batch) announce(c *cursor, task *playbook.Task, interleaved bool) *event.Task {
	keywords := b.keywordsOf(c, task)
	name, stalled := task.ShownName(), false
	if _, templated := task.Name.(*value.Template); templated {
		if known := b.announcements[announcementKey{task: task, stalled: true}]; known != nil && interleaved {
			return known
		}
		if scope, err := b.play.TaskScope(c.host, task); err == nil {
			name, stalled = runtask.RenderName(scope.Templar(), task.Name)
		}
	}
	if name == "" {
		name = task.ActionName()
	}
	key := announcementKey{task: task, name: name}
	if stalled {
		key = announcementKey{task: task, stalled: true}
	}
	if known := b.announcements[key]; known != nil && interleaved {
		return known
	}
	b.announced++
	b.hideWrittenSecrets(task)
	announced := &event.Task{
		ID: b.announced, Name: name, Written: task.ShownName(), Role: task.ShownRole(), Action: task.ActionName(), Resolved: task.Module.FullName(),
		Args: task.Args, Tags: task.Tags, Pos: task.Pos, Handler: task.Handler,
		Check: keywords.Flag(playbook.CheckMode, b.Check), NoLog: keywords.NoLog(b.Vars.Config.NoLog),
	}
	if task.Loop != nil {
		announced.Lookup = task.Loop.Lookup
	}
	if interleaved {
		b.announcements[key] = announced
	} else if _, templated := task.Name.(*value.Template); templated && !stalled {
		announced.NamedFor = c.host.Name
	}
	b.Events.Emit(&event.TaskStart{Task: announced, Interleaved: interleaved})
	return announced
}
