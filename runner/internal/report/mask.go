package report

import (
	"errors"
	"slices"
	"strings"

	"hoist/runner/internal/diag"
	"hoist/runner/internal/event"
	"hoist/runner/internal/secret"
	"hoist/runner/internal/value"
)

// masker copies events without their secrets, and without what no_log hides.
// Host names and paths of the project's files stay, because they identify things.
type masker struct{ secrets *secret.Set }

// event returns nil for an event that must not be seen at all.
func (m masker) event(e event.Event) event.Event {
	e = censor(e)
	if m.secrets.Empty() {
		return e
	}
	mask := m.secrets.Mask
	switch e := e.(type) {
	case *event.PlayStart:
		return edit(e, func(e *event.PlayStart) { e.Name = mask(e.Name) })
	case *event.TaskStart:
		return edit(e, func(e *event.TaskStart) { e.Task = m.task(e.Task) })
	case *event.HostStart:
		return edit(e, func(e *event.HostStart) { e.Task = m.task(e.Task) })
	case *event.Result:
		return edit(e, m.result)
	case *event.Retry:
		return edit(e, func(e *event.Retry) { e.Task, e.Data = m.task(e.Task), m.data(e.Data) })
	case *event.Async:
		return edit(e, func(e *event.Async) { e.Task = m.task(e.Task) })
	case *event.Output:
		return edit(e, func(e *event.Output) { e.Task, e.Line = m.task(e.Task), mask(e.Line) })
	case *event.Included:
		return edit(e, func(e *event.Included) { e.Task, e.Label = m.task(e.Task), m.value(e.Label) })
	case *event.Notified:
		return edit(e, func(e *event.Notified) { e.Play, e.Handler = mask(e.Play), mask(e.Handler) })
	case *event.HandlerDone:
		return edit(e, func(e *event.HandlerDone) { e.Play, e.Handler = mask(e.Play), mask(e.Handler) })
	case *event.HostStopped:
		return edit(e, func(e *event.HostStopped) { e.Reason = mask(e.Reason) })
	case *event.Message:
		return edit(e, func(e *event.Message) { e.Text = mask(e.Text) })
	case *event.Notice:
		return &event.Notice{Text: mask(e.Text)}
	case *event.Warning:
		return edit(e, func(e *event.Warning) { e.Text = mask(e.Text) })
	case *event.Error:
		return &event.Error{Err: m.err(e.Err)}
	case *event.Stats:
		return edit(e, func(e *event.Stats) { e.Custom = m.data(e.Custom) })
	}
	return e
}

func edit[T any](original *T, change func(*T)) *T {
	copied := *original
	change(&copied)
	return &copied
}

// censor drops the parts of a no_log task's events that the engine leaves whole.
func censor(e event.Event) event.Event {
	switch e := e.(type) {
	case *event.Result:
		if e.NoLog {
			return edit(e, func(e *event.Result) { e.Diffs, e.Err, e.Style = nil, nil, plainUnlessSilent(e.Style) })
		}
	case *event.Retry:
		if e.Task.NoLog {
			return edit(e, func(e *event.Retry) { e.Data = nil })
		}
	case *event.Output:
		if e.Task.NoLog {
			return nil
		}
	}
	return e
}

func plainUnlessSilent(style event.Style) event.Style {
	if style == event.Silent {
		return style
	}
	return event.Plain
}

// reveal gives a masked debug result its data back, and its label if the data shows that anyway.
func reveal(masked, original event.Event) event.Event {
	result, ok := masked.(*event.Result)
	raw, _ := original.(*event.Result)
	if !ok || result == raw || result.Style != event.Printed || result.Status != event.OK {
		return masked
	}
	return edit(result, func(e *event.Result) {
		if e.Data = raw.Data; e.IsItem && strings.Contains(value.Str(printed(raw.Data)), value.Str(raw.Label)) {
			e.Label = raw.Label
		}
	})
}

func (m masker) result(r *event.Result) {
	r.Task, r.Data, r.Label, r.Err = m.task(r.Task), m.data(r.Data), m.value(r.Label), m.err(r.Err)
	r.Diffs = slices.Clone(r.Diffs)
	for i, diff := range r.Diffs {
		r.Diffs[i] = m.data(diff)
	}
}

func (m masker) task(t *event.Task) *event.Task {
	if t == nil {
		return nil
	}
	name, args := m.secrets.Mask(t.Name), m.data(t.Args)
	if name == t.Name && args == t.Args {
		return t
	}
	return edit(t, func(t *event.Task) { t.Name, t.Args = name, args })
}

// err keeps the places and hints that diag renders, and nothing that could give the original text back.
func (m masker) err(err error) error {
	if err == nil {
		return nil
	}
	masked := &diag.Error{Msg: m.secrets.Mask(err.Error()), Cause: m.err(errors.Unwrap(err))}
	if located, ok := err.(*diag.Error); ok { //nolint:errorlint // each link is copied in turn
		masked.Pos, masked.Kind, masked.Hint = located.Pos, located.Kind, m.secrets.Mask(located.Hint)
	}
	return masked
}

func (m masker) data(data *value.Map) *value.Map {
	masked, _ := m.mapping(data)
	return masked
}

func (m masker) value(v any) any {
	masked, _ := m.walk(v)
	return masked
}

// walk shares whatever holds no secret.
func (m masker) walk(v any) (masked any, changed bool) {
	switch v := v.(type) {
	case *value.Map:
		return m.mapping(v)
	case value.Unsafe:
		return m.walk(v.Value)
	case value.Bytes:
		text := m.secrets.Mask(string(v))
		return value.Bytes(text), text != string(v)
	}
	if text, ok := value.Text(v); ok {
		if masked := m.secrets.Mask(text); masked != text {
			return masked, true
		}
	} else if items, ok := value.Items(v); ok {
		if masked, changed := m.sequence(items); changed {
			return value.NewList(masked...), true
		}
	}
	return v, false
}

func (m masker) sequence(items []any) (masked []any, changed bool) {
	for i, item := range items {
		if item, differs := m.walk(item); differs {
			if !changed {
				masked, changed = slices.Clone(items), true
			}
			masked[i] = item
		}
	}
	return masked, changed
}

func (m masker) mapping(data *value.Map) (*value.Map, bool) {
	pairs, split := make([]any, 0, 2*data.Len()), false
	for key, v := range data.All() {
		pairs = append(pairs, key, v)
		if argv, ok := v.(*value.List); ok && key == "cmd" {
			if words, changed := m.words(argv); changed {
				pairs[len(pairs)-1], split = words, true
			}
		}
	}
	if masked, changed := m.sequence(pairs); changed {
		return value.NewMap(masked...), true
	}
	if split {
		return value.NewMap(pairs...), true
	}
	return data, false
}

// words masks a secret that holds spaces, and so has been split over a command's arguments.
func (m masker) words(argv *value.List) (*value.List, bool) {
	words := make([]string, len(argv.Items))
	for i, item := range argv.Items {
		words[i] = m.secrets.Mask(value.Str(item))
	}
	line := strings.Join(words, " ")
	if masked := m.secrets.Mask(line); masked != line {
		return value.Strings(strings.Split(masked, " ")), true
	}
	return argv, false
}
