package previewreport

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/mask"
)

// blame is an event.Cause, less its task's arguments.
type blame struct {
	step int
	host string
	blamedTask
}

type blamedTask struct {
	title, reason string
	pos           diag.Pos
}

// blames holds what is said of causes until the end, since a later event may alter any of it.
type blames struct {
	known map[blame]*blame
	// These are by step. reasons has the first that no_log did not hide.
	revised map[int]*blame
	hidden  map[int]bool
	reasons map[int]string
}

func newBlames() blames {
	return blames{known: map[blame]*blame{}, revised: map[int]*blame{}, hidden: map[int]bool{}, reasons: map[int]string{}}
}

func (b *blames) of(cause *event.Cause) *blame {
	if cause == nil {
		return nil
	}
	found := blame{step: cause.Step, host: cause.Host, blamedTask: blamedTask{reason: cause.Reason}}
	if cause.Task != nil {
		found.title, found.pos = cause.Task.Title(), cause.Pos()
	}
	if b.reasons[cause.Step] == "" && cause.Reason != mask.HiddenReason {
		b.reasons[cause.Step] = cause.Reason
	}
	if b.known[found] == nil {
		b.known[found] = &found
	}
	return b.known[found]
}

func (b *blames) revise(e *event.Revised) {
	blamed := b.of(e.Cause)
	for _, step := range e.Steps {
		if b.revised[step] == nil {
			b.revised[step] = blamed
		}
	}
}

// hide notes a step under no_log. Its task alone does not tell that, if no_log is a template.
func (b *blames) hide(step int) { b.hidden[step] = true }

// settle gives each entry its last certainty and its cause, and returns the causes.
func (b *blames) settle(entries []*Entry) []*Cause {
	var causes grouping.Index[blamedTask, Cause]
	for _, entry := range entries {
		if revised, ok := b.revised[entry.step]; ok && entry.Certainty == event.Certain {
			entry.Certainty, entry.blame = event.Assumed, revised
		}
		if entry.blame == nil {
			continue
		}
		task := b.shown(entry.blame)
		cause := causes.At(task)
		if cause.Number == 0 {
			*cause = Cause{Number: len(causes.All), Title: task.title, File: task.pos.File, Line: task.pos.Line, Reason: task.reason}
		}
		cause.Hosts = append(cause.Hosts, entry.blame.host)
		if entry.Certainty == event.Unknown {
			cause.Unknown++
		} else {
			cause.Assumed++
		}
		entry.Cause, entry.BlamedHost = cause, entry.blame.host
		entry.blamesItself = entry.blame.step == entry.step
	}
	for _, cause := range causes.All {
		cause.Hosts = grouping.Distinct(cause.Hosts)
	}
	return causes.All
}

// shown hides the reason of a step under no_log, and tells that of any other step, even to a result under no_log.
func (b *blames) shown(blamed *blame) blamedTask {
	task := blamed.blamedTask
	switch {
	case b.hidden[blamed.step]:
		task.reason = mask.HiddenReason
	case task.reason == mask.HiddenReason && b.reasons[blamed.step] != "":
		task.reason = b.reasons[blamed.step]
	}
	return task
}
