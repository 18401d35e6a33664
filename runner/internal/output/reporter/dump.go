package reporter

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
)

// format is how a result's data is written.
type format struct {
	yaml   bool
	indent int
	// sections puts messages and output below the rest, as plain text.
	sections bool
	// pretty overrides the choice between one line and many, if it is set.
	pretty *bool
}

// dump writes data on one line, or on many if spread is set.
func (f format) dump(data *value.Map, spread bool) string {
	if f.sections {
		return f.dumpSections(data)
	}
	if f.pretty != nil {
		spread = *f.pretty
	}
	if f.yaml {
		return f.dumpYAML(data)
	}
	return value.JSON(data, value.JSONOptions{SortKeys: true, Pretty: spread, Indent: strings.Repeat(" ", max(f.indent, 0))})
}

func (f format) dumpSections(data *value.Map) string {
	keys := []string{"stdout", "stderr", "msg", "module_stdout", "module_stderr"}
	f.sections = false
	text := f.dump(without(data, append(keys, "stdout_lines", "stderr_lines")...), true)
	for _, key := range keys {
		if value.Truthy(data.At(key)) {
			text += "\n\n" + strings.ToUpper(key) + ":\n\n" + data.StrOr(key, "") + "\n"
		}
	}
	return text
}

// dump writes a result as the default format does.
func (p *Printer) dump(r *event.Result) string {
	return p.format.dump(p.shown(r), showsData(r) || p.Verbosity > 2)
}

// showsData reports whether a result's data is the point of its task.
func showsData(r *event.Result) bool {
	return r.Status != event.Skipped && !r.Looped && (r.Style == event.Verbose || r.Style == event.Printed)
}

// shown returns the part of a result that a person is shown.
func (p *Printer) shown(r *event.Result) *value.Map {
	data := p.abridgedResult(r)
	switch {
	case r.Status != event.Unreachable && isDebug(r):
		return Printed(data)
	case r.Status == event.Failed && !r.NoLog && !data.Has("msg") && !p.cfg.Classic():
		data.Set("msg", failure(r).Error())
	}
	return data
}

func isDebug(r *event.Result) bool {
	spec := specOf(r)
	return r.Style == event.Printed || spec.Has(modspec.ShowsMessage) && !spec.Has(modspec.Guard)
}

// abridged leaves out what a result's line says in other ways, and the bulky parts unless they are asked for.
func (p *Printer) abridged(data *value.Map) *value.Map {
	data = without(data, "failed", "skipped", "exception", "warnings", "deprecations")
	if p.Verbosity < 3 {
		data.Delete("invocation")
		data.Delete("diff")
	}
	return data
}

// abridgedResult also leaves out what has lines of its own.
func (p *Printer) abridgedResult(r *event.Result) *value.Map {
	data := p.abridged(r.Data)
	if p.Verbosity < 3 && len(r.Resources)+len(r.Warnings) > 0 {
		data.Delete("resources")
		data.Delete("puppet_warnings")
	}
	return data
}

// Printed returns what debug was told to print.
func Printed(data *value.Map) *value.Map {
	if message, ok := data.Get("msg"); ok {
		return value.NewMap("msg", message)
	}
	return without(data, "changed", "failed", "invocation", "skip_reason", "ansible_loop_var", "ansible_index_var", "ansible_loop")
}

// without copies data, less the given keys and the internal ones.
func without(data *value.Map, keys ...string) *value.Map {
	kept := &value.Map{}
	for key, v := range data.All() {
		if name, _ := key.(string); !slices.Contains(keys, name) && !strings.HasPrefix(name, "_ansible_") {
			kept.SetKey(key, v)
		}
	}
	return kept
}

// compact writes JSON as the one-line formats do: spread with the given indent, then without its line breaks.
func compact(v any, indent string) string {
	return strings.ReplaceAll(value.JSON(v, value.JSONOptions{SortKeys: true, Pretty: true, Indent: indent}), "\n", "")
}
