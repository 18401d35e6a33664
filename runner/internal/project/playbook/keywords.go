package playbook

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// The keywords that each kind of entry takes.
var (
	commonKeywords = []string{
		"any_errors_fatal", "become", "become_exe", "become_flags", "become_method", "become_user", "check_mode", "collections",
		"connection", "debugger", "diff", "environment", "ignore_errors", "ignore_unreachable", "module_defaults", "name", "no_log",
		"port", "remote_user", "run_once", "tags", "throttle", "timeout", "vars",
	}
	playKeywords = extended(commonKeywords, "fact_path", "force_handlers", "gather_facts", "gather_subset", "gather_timeout", "handlers",
		"hosts", "max_fail_percentage", "order", "post_tasks", "pre_tasks", "roles", "serial", "strategy", "tasks", "user",
		"validate_argspec", "vars_files", "vars_prompt")
	roleKeywords  = extended(commonKeywords, "delegate_facts", "delegate_to", "when")
	blockKeywords = extended(roleKeywords, "always", "block", "notify", "rescue")
	taskKeywords  = extended(roleKeywords, "action", "args", "async", "changed_when", "delay", "failed_when", "local_action", "loop",
		"loop_control", "notify", "poll", "register", "retries", "until")
	handlerKeywords = extended(taskKeywords, "listen")
	includeKeywords = []string{
		"action", "args", "collections", "debugger", "ignore_errors", "listen", "loop", "loop_control", "name", "no_log", "register",
		"run_once", "tags", "timeout", "vars", "when",
	}
	nearestWins = []Keyword{
		AnyErrorsFatal, Become, BecomeExe, BecomeFlags, BecomeMethod, BecomeUser, CheckMode, Connection, DelegateFacts, DelegateTo, Diff,
		IgnoreErrors, IgnoreUnreachable, NoLog, Notify, Port, RemoteUser, RunOnce, Throttle, Timeout,
	}
)

func unknownKeyword(entry *value.Map, key, owner string, known []string) error {
	return diag.Syntaxf(entry.PosOf(key), "'%s' is not a valid attribute for a %s", key, owner).WithHint(diag.Suggest(key, known))
}

func checkKeywords(entry *value.Map, owner string, known []string) error {
	for key := range entry.Fields() {
		if !slices.Contains(known, key) {
			return unknownKeyword(entry, key, owner, known)
		}
	}
	return nil
}

// inherit adds an entry's inheritable keywords to c, which is the entry's own copy.
func (l *load) inherit(c *Context, entry *value.Map) error {
	for key, v := range entry.Fields() {
		if err := l.inheritOne(c, key, v, entry.PosOf(key)); err != nil {
			return err
		}
	}
	// Tags come last, because a tag may be a template over the entry's own variables.
	return l.addTags(c, entry.At("tags"), entry.PosOf("tags"))
}

func (l *load) inheritOne(c *Context, key string, v any, pos diag.Pos) error {
	switch key {
	case "when":
		c.When = extended(c.When, conditions(v, pos)...)
	case "environment":
		c.Environment = extended(c.Environment, value.Listify(v)...)
	case "collections":
		c.Collections = value.Strs(v)
	case "vars":
		vars, err := l.variables(v, pos)
		c.Vars = layered(c.Vars, vars)
		return err
	case "module_defaults":
		for _, item := range value.Listify(v) {
			defaults, ok := item.(*value.Map)
			if !ok {
				return diag.Syntaxf(pos, "module_defaults must map the names of modules to their arguments")
			}
			c.ModuleDefaults = extended(c.ModuleDefaults, defaults)
		}
	case "debugger":
		if v != nil && value.Str(v) != "never" {
			return diag.Syntaxf(pos, "hoist cannot honour 'debugger: %s': it has no interactive debugger", value.Str(v)).
				WithHint("`hoist vars` shows a host's variables, and --step asks before each task.")
		}
	default:
		if slices.Contains(nearestWins, Keyword(key)) {
			c.settings = extended(c.settings, Setting{Keyword(key), v, pos})
		}
	}
	return nil
}

func conditions(v any, pos diag.Pos) []Condition {
	var tests []Condition
	list, _ := v.(*value.List)
	for i, test := range value.Listify(v) {
		if list != nil && list.PosOf(i).Known() {
			pos = list.PosOf(i)
		}
		tests = append(tests, Condition{test, pos})
	}
	return tests
}

// variables reads a `vars` keyword.
func (l *load) variables(v any, pos diag.Pos) (*value.Map, error) {
	vars, isMap := v.(*value.Map)
	if list, isList := v.(*value.List); isList {
		l.deprecated(pos, "`vars` as a list of mappings is an old form that ansible-core 2.20 refuses. Write one mapping.")
		vars, isMap = MergedMaps(list.Items)
	}
	if !isMap && v != nil {
		return nil, diag.Syntaxf(pos, "vars must be a mapping of names to values, not a %s", value.TypeName(v))
	}
	for name := range vars.All() {
		if err := CheckName(name); err != nil {
			return nil, diag.Syntaxf(vars.PosOf(value.Str(name)), "%w", err)
		}
	}
	return vars, nil
}

// MergedMaps overlays a list of mappings, if that is what items are.
func MergedMaps(items []any) (*value.Map, bool) {
	merged := value.NewMap()
	for _, item := range items {
		part, ok := item.(*value.Map)
		if !ok {
			return nil, false
		}
		merged.Update(part)
	}
	return merged, true
}

// CheckName refuses what a template could not use as a variable's name.
func CheckName(name any) error {
	text, _ := name.(string)
	isWordRune := func(r rune) bool {
		return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
	}
	reserved := slices.Contains([]string{"true", "True", "false", "False", "none", "None", "not"}, text)
	if text == "" || text[0] <= '9' || strings.TrimFunc(text, isWordRune) != "" || reserved {
		return diag.Errorf(diag.Pos{}, "Invalid variable name %s.", value.Repr(name)).
			WithHint("A name has only ASCII letters, digits and underscores, and does not start with a digit.")
	}
	return nil
}
