package prephase

import (
	"regexp"
	"sync"

	"hoist/runner/internal/value"
)

// gap stands for the part of a text that is not known before the run. It is plain to a shell, and in no real name.
const gap = "HOIST_UNKNOWN"

var markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`) })

// sketch renders as much of an argument as is known before the run. An expression that is not leaves a gap, and a statement a new line.
func (p *planner) sketch(s *step, v any) string {
	source, templated := v.(*value.Template)
	if v == nil {
		return ""
	} else if !templated {
		return value.Str(v)
	}
	if rendered, why := p.known(s, v); why == "" {
		return value.Str(rendered)
	}
	return markup().ReplaceAllStringFunc(source.Text, func(part string) string {
		if part[1] == '%' {
			return "\n"
		}
		if rendered, why := p.known(s, value.Trust(part, source.Pos)); why == "" {
			return value.Str(rendered)
		}
		return gap
	})
}
