package task

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/vars"
)

// ownTask renders, for a failure's report, a name that the banner has from another host. It returns nil if there is no need.
func (j *runningJob) ownTask(scope *vars.Scope) *event.Task {
	own := *j.Announced
	if own.NamedFor == "" || own.NamedFor == j.Host.Name {
		return nil
	}
	name, _ := RenderName(j.newTemplar(scope), j.Task.Name)
	own.Name = cmp.Or(name, own.Action)
	own.NamedFor = j.Host.Name
	return &own
}

// RenderName renders a play's or a task's name, and reports whether a lookup in it had to be stopped. A fault in a name never stops a run.
func RenderName(templar *template.Templar, name any) (shown string, stalled bool) {
	var rendered any
	var err error
	source, templated := name.(*value.Template)
	templar.Retry(func() bool {
		rendered, err = templar.Resolve(name)
		return template.IsUndefined(err) && templated && !templar.Classic()
	}, func() {
		rendered, err = withGaps(templar, source), nil
	})
	switch {
	case errors.Is(err, template.ErrOmitted) || rendered == nil && err == nil:
		return "", false
	case err != nil:
		rendered = name
	}
	return strings.TrimSpace(value.Str(rendered)), jinja.IsLimit(err)
}

// withGaps renders each expression of a name alone, and marks the undefined ones. Any other fault leaves the name as it is written.
func withGaps(templar *template.Templar, name *value.Template) string {
	var shown strings.Builder
	gaps := 0
	for rest := name.Text; rest != ""; {
		before, after, found := strings.Cut(rest, "{{")
		if value.HasMarkers(before) {
			return name.Text
		}
		shown.WriteString(before)
		if !found {
			break
		}
		expression, after, _ := strings.Cut(after, "}}")
		v, err := templar.Resolve(value.Trust("{{"+expression+"}}", name.Pos))
		if cause, ok := errors.AsType[*jinja.Undefined](err); ok && template.IsUndefined(err) {
			gaps++
			v = fmt.Sprintf("<< error %d - %s >>", gaps, cause)
		} else if err != nil {
			return name.Text
		}
		shown.WriteString(value.Str(v))
		rest = after
	}
	return shown.String()
}
