package python

import (
	"strconv"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
)

// hook is a call of one of a callback's methods. Each argument is a kind that callbacks.py builds, and its description.
type hook struct {
	method   string
	args     []any
	keywords *value.Map
}

func newHook(method string, kindsAndValues ...any) hook {
	h := hook{method: "v2_" + method}
	for i := 0; i < len(kindsAndValues); i += 2 {
		h.args = append(h.args, value.NewList(kindsAndValues[i], kindsAndValues[i+1]))
	}
	return h
}

func hooksOf(e event.Event) []hook {
	one := func(method string, kindsAndValues ...any) []hook { return []hook{newHook(method, kindsAndValues...)} }
	switch e := e.(type) {
	case *event.PlaybookStart:
		return one("playbook_on_start", "playbook", e.Path)
	case *event.PlayStart:
		return one("playbook_on_play_start", "play", value.NewMap(
			"name", e.Name, "hosts", value.Strings(strings.Split(e.Pattern, ",")), "strategy", e.Strategy, "check_mode", e.Check, "path", place(e.Pos),
			"vars", e.Vars.Clone(), "extra_vars", e.ExtraVars.Clone()))
	case *event.NoHostsMatched:
		return one("playbook_on_no_hosts_matched")
	case *event.NoHostsRemaining:
		return one("playbook_on_no_hosts_remaining")
	case *event.TaskStart:
		if e.Task.Handler {
			return one("playbook_on_handler_task_start", "task", describeAnnounced(e.Task))
		}
		return one("playbook_on_task_start", "task", describeAnnounced(e.Task), "plain", false)
	case *event.HostStart:
		return one("runner_on_start", "host", e.Host, "task", describeAnnounced(e.Task))
	case *event.Result:
		return resultHooks(e)
	case *event.Retry:
		data := forCallbacks(e.Data)
		attempts, _ := data.At("attempts").(int)
		data.Update(value.NewMap("attempts", attempts, "retries", attempts+e.Left))
		return one("runner_retry", "result", value.NewMap("host", e.Host, "task", describeAnnounced(e.Task), "data", data))
	case *event.Async:
		return one("runner_on_async_"+e.State, "result", value.NewMap("host", e.Host, "task", describeAnnounced(e.Task), "data", value.NewMap("ansible_job_id", e.JobID)))
	case *event.Included:
		vars := value.NewMap()
		if e.IsItem {
			vars.Set("item", e.Label)
		}
		return one("playbook_on_include", "include", value.NewMap("name", e.Name, "hosts", value.Strings(e.Hosts), "task", describeAnnounced(e.Task), "vars", vars))
	case *event.Stats:
		hosts := value.NewMap()
		for _, h := range e.Hosts {
			hosts.Set(h.Host, value.NewMap("ok", h.OK, "changed", h.Changed, "unreachable", h.Unreachable, "failed", h.Failed,
				"skipped", h.Skipped, "rescued", h.Rescued, "ignored", h.Ignored))
		}
		return one("playbook_on_stats", "stats", value.NewMap("hosts", hosts, "custom", e.Custom.Clone()))
	}
	return nil
}

// withoutVaults masks the vault strings, which would be opened on their way to a plugin.
func withoutVaults(v any) any {
	switch v := v.(type) {
	case *value.Vault:
		return secret.Masked
	case value.Unsafe:
		return value.Unsafe{Value: withoutVaults(v.Value)}
	case *value.List:
		masked := value.NewList()
		for _, item := range v.Items {
			masked.Items = append(masked.Items, withoutVaults(item))
		}
		return masked
	case *value.Map:
		masked := value.NewMap()
		for key, item := range v.All() {
			masked.SetKey(key, withoutVaults(item))
		}
		return masked
	}
	return v
}

func place(pos diag.Pos) string { return pos.File + ":" + strconv.Itoa(pos.Line) }

func describeAnnounced(t *event.Task) *value.Map {
	name, args := t.Name, t.Args.Clone()
	if name == t.Action {
		name = ""
	}
	if t.NoLog {
		args = value.NewMap()
	}
	return value.NewMap("id", t.ID, "resolved", t.Resolved, "path", place(t.Pos), "role", t.Role, "keywords", value.NewMap(
		"name", name, "action", t.Action, "args", args, "tags", value.Strings(t.Tags), "check_mode", t.Check, "no_log", t.NoLog))
}

// forCallbacks drops the keys that Ansible keeps from callbacks, and those that newer releases hold as objects of their own.
func forCallbacks(data *value.Map) *value.Map {
	data = data.Clone()
	for _, key := range []string{"failed", "skipped", "warnings", "deprecations", "exception"} {
		data.Delete(key)
	}
	return data
}

func resultHooks(r *event.Result) (hooks []hook) {
	data := forCallbacks(r.Data)
	data.Set("_ansible_no_log", r.NoLog)
	switch r.Style {
	case event.Verbose, event.Printed:
		data.Set("_ansible_verbose_always", true)
	case event.Quiet:
		data.Set("_ansible_verbose_override", true)
	}
	described := value.NewMap("host", r.Host, "task", describeAnnounced(r.Task), "data", data, "ignored", r.Ignored)
	if r.Delegate != "" {
		described.Set("delegate", r.Delegate)
		data.Set("_ansible_delegated_vars", value.NewMap("ansible_host", r.Address))
	}
	if r.IsItem || r.Looped {
		described.Set("loop", value.NewList(r.Label))
	}
	if len(r.Diffs) > 0 && r.Changed && !r.Looped {
		hooks = append(hooks, newHook("on_file_diff", "result", described))
	}
	method := "runner_on_"
	status := map[event.Status]string{event.OK: "ok", event.Failed: "failed", event.Skipped: "skipped", event.Unreachable: "unreachable"}[r.Status]
	if r.IsItem {
		data.Set("_ansible_item_label", r.Label)
		method, status = "runner_item_on_", strings.Replace(status, "unreachable", "failed", 1)
	}
	last := newHook(method+status, "result", described)
	if r.Status == event.Failed && !r.IsItem {
		last.keywords = value.NewMap("ignore_errors", r.Ignored)
	}
	if r.Style == event.Silent && r.Status == event.OK {
		return hooks
	}
	return append(hooks, last)
}
