package foreign

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// readResult finds the JSON object in what a module printed. Without one, the result is a failure that holds all of it.
func readResult(out host.Output, path string) *value.Map {
	result, junk := findObject(out.Stdout)
	if result == nil {
		return value.NewMap("changed", false, "failed", true, "msg", "MODULE FAILURE: "+path+" "+failure(out),
			"module_stdout", out.Stdout, "module_stderr", out.Stderr, "rc", out.RC)
	}
	dropInternalKeys(result)
	for _, key := range []string{wire.PythonKey, wire.NoLogKey, "add_host", "add_group"} {
		result.Delete(key)
	}
	flattenNotices(result)
	warn := func(text string) {
		result.Set("warnings", value.NewList(append(value.Listify(result.At("warnings")), text)...))
	}
	if junk != "" {
		warn("Module invocation had junk after the JSON data: " + junk)
	}
	if results, has := result.Get("results"); has && value.TypeName(results) != "list" {
		result.Delete("results")
		result.Set("ansible_module_results", results)
		warn("The module's 'results' is not a list, and is renamed to 'ansible_module_results'.")
	}
	return result
}

// dropInternalKeys goes to any depth, since a module may echo its arguments.
func dropInternalKeys(v any) {
	switch v := v.(type) {
	case *value.List:
		for _, item := range v.Items {
			dropInternalKeys(item)
		}
	case *value.Map:
		for _, key := range v.Keys() {
			if strings.HasPrefix(key, "_ansible_") {
				v.Delete(key)
			} else {
				dropInternalKeys(v.At(key))
			}
		}
	}
}

// findObject takes the text from the first line that starts with a brace to the last that ends with one.
func findObject(stdout string) (object *value.Map, junk string) {
	lines := strings.Split(stdout, "\n")
	first := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "{") })
	last := len(lines) - 1
	for last >= 0 && !strings.HasSuffix(strings.TrimSpace(lines[last]), "}") {
		last--
	}
	if first < 0 || last < first {
		return nil, ""
	}
	parsed, _ := value.ParseJSON(strings.Join(lines[first:last+1], "\n"))
	object, _ = parsed.(*value.Map)
	return object, strings.TrimSpace(strings.Join(lines[last+1:], "\n"))
}

func failure(out host.Output) string {
	said := strings.TrimSpace(out.Stderr)
	// A traceback ends with the error, after its last indented line.
	if _, trace, traced := strings.Cut(said, "Traceback (most recent call last):"); traced {
		_, last, _ := strings.Cut(trace[max(0, strings.LastIndex(trace, "\n  File ")):], "\n")
		lines := slices.DeleteFunc(strings.Split(last, "\n"), func(line string) bool { return strings.HasPrefix(line, " ") })
		return "raised " + strings.Join(lines, "\n")
	}
	how := fmt.Sprintf("ended with status %d and printed no JSON result", out.RC)
	if out.RC < 0 {
		how = fmt.Sprintf("was ended by signal %d", -out.RC)
	}
	return strings.TrimSuffix(how+": "+said[strings.LastIndexByte(said, '\n')+1:], ": ")
}

// flattenNotices turns the objects in which ansible-core 2.19 and later wrap warnings and errors into the plain forms.
func flattenNotices(result *value.Map) {
	for _, key := range []string{"warnings", "deprecations"} {
		notices := value.Listify(result.At(key))
		for i, notice := range notices {
			summary, _ := notice.(*value.Map)
			event, wrapped := summary.At("event").(*value.Map)
			if wrapped && key == "warnings" {
				notices[i] = eventText(event)
			} else if wrapped {
				notices[i] = value.NewMap("msg", eventText(event), "version", summary.At("version"), "date", summary.At("date"))
			}
		}
		if result.Has(key) && len(notices) == 0 {
			result.Delete(key)
		}
	}
	summary, _ := result.At("exception").(*value.Map)
	if event, wrapped := summary.At("event").(*value.Map); wrapped {
		result.Set("exception", "(traceback unavailable)")
		if trace := event.At("formatted_traceback"); value.Truthy(trace) {
			result.Set("exception", trace)
		}
		if !result.Has("msg") {
			result.Set("msg", eventText(event))
		}
	}
}

func eventText(event *value.Map) string {
	text := value.Str(event.At("msg"))
	chain, _ := event.At("chain").(*value.Map)
	if cause, chained := chain.At("event").(*value.Map); chained && chain.At("follow") != false {
		text = strings.TrimSuffix(text, ".") + ": " + eventText(cause)
	}
	return text
}
