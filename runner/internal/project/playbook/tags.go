package playbook

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// Selection is --tags and --skip-tags. With Everything, even tasks tagged `never` are selected.
type Selection struct {
	Only, Skip []string
	Everything bool
}

// Selects reports whether a task with these tags runs.
func (s Selection) Selects(tags []string) bool {
	if s.Everything {
		return true
	}
	tagged := len(tags) > 0 && !slices.Equal(tags, []string{"untagged"})
	if !tagged {
		tags = []string{"untagged"}
	}
	namedIn := func(list []string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(list, tag) })
	}
	always, never := slices.Contains(tags, "always"), slices.Contains(tags, "never")
	byDefault := len(s.Only) == 0 || slices.Contains(s.Only, "all") || tagged && slices.Contains(s.Only, "tagged")
	switch {
	case !always && !namedIn(s.Only) && (never || !byDefault):
		return false
	case slices.Contains(s.Skip, "all"):
		return always && !slices.Contains(s.Skip, "always")
	}
	return !namedIn(s.Skip) && (!tagged || !slices.Contains(s.Skip, "tagged"))
}

func (l *load) addTags(c *Context, tags any, pos diag.Pos) error {
	if text, ok := tags.(string); ok {
		tags = value.Strings(strings.Split(text, ","))
	}
	tags, err := l.static(c, tags)
	if err != nil {
		return diag.At(pos, err)
	}
	for pending := value.Listify(tags); len(pending) > 0; pending = pending[1:] {
		if nested, ok := value.Items(pending[0]); ok {
			pending = extended(pending, nested...)
		} else if _, isMap := pending[0].(*value.Map); isMap {
			return diag.Syntaxf(pos, "tags must be a list of names")
		} else if tag := strings.TrimSpace(value.Str(pending[0])); !slices.Contains(c.Tags, tag) {
			c.Tags = extended(c.Tags, tag)
		}
	}
	return nil
}
