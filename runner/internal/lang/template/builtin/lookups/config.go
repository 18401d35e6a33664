package lookups

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
)

func init() { template.RegisterLookup("config", settings) }

// source says where a value comes from: the last of the variables that is defined, else the setting.
type source struct{ setting, variables string }

// sources holds the settings that a variable can override, and the options of plugins as "type name option".
var sources = map[string]source{
	"INTERPRETER_PYTHON":                     {"INTERPRETER_PYTHON", "ansible_python_interpreter"},
	"connection ssh host":                    {"", "inventory_hostname ansible_host ansible_ssh_host"},
	"connection ssh port":                    {"DEFAULT_REMOTE_PORT", "ansible_port ansible_ssh_port"},
	"connection ssh remote_user":             {"DEFAULT_REMOTE_USER", "ansible_user ansible_ssh_user"},
	"connection ssh private_key_file":        {"DEFAULT_PRIVATE_KEY_FILE", "ansible_private_key_file ansible_ssh_private_key_file"},
	"connection ssh host_key_checking":       {"HOST_KEY_CHECKING", "ansible_host_key_checking ansible_ssh_host_key_checking"},
	"connection ssh timeout":                 {"DEFAULT_TIMEOUT", "ansible_ssh_timeout"},
	"connection ssh pipelining":              {"ANSIBLE_PIPELINING", "ansible_pipelining ansible_ssh_pipelining"},
	"connection ssh ssh_args":                {"SSH_ARGS", "ansible_ssh_args"},
	"connection ssh ssh_common_args":         {"SSH_COMMON_ARGS", "ansible_ssh_common_args"},
	"connection ssh ssh_extra_args":          {"SSH_EXTRA_ARGS", "ansible_ssh_extra_args"},
	"connection ssh ssh_executable":          {"SSH_EXECUTABLE", "ansible_ssh_executable"},
	"shell sh remote_tmp":                    {"REMOTE_TMP", "ansible_remote_tmp"},
	"shell sh system_tmpdirs":                {"SYSTEM_TMPDIRS", "ansible_system_tmpdirs"},
	"shell sh async_dir":                     {"ASYNC_DIR", "ansible_async_dir"},
	"shell sh admin_users":                   {"ADMIN_USERS", "ansible_admin_users"},
	"callback default display_ok_hosts":      {"DISPLAY_OK_HOSTS", ""},
	"callback default result_format":         {"CALLBACK_RESULT_FORMAT", ""},
	"callback default display_skipped_hosts": {"DISPLAY_SKIPPED_HOSTS", ""},
}

func settings(c *call) (values []any, err error) {
	onMissing := c.Options.StrOr("on_missing", "error")
	kind, plugin := c.Options.StrOr("plugin_type", ""), strings.TrimPrefix(c.Options.StrOr("plugin_name", ""), "ansible.builtin.")
	if !slices.Contains([]string{"error", "warn", "skip"}, onMissing) {
		return nil, fmt.Errorf("Invalid value '%s' for on_missing: valid values are error, warn, skip", onMissing)
	} else if (kind == "") != (plugin == "") {
		return nil, errors.New("Both plugin_type and plugin_name are required")
	}
	for _, term := range c.Terms {
		name, isText := term.(string)
		if !isText {
			return nil, fmt.Errorf("Invalid setting identifier, %s is not a string", value.Repr(term))
		}
		from, known := sources[strings.TrimSpace(kind+" "+plugin+" "+name)]
		if !known && kind != "" {
			return nil, fmt.Errorf("hoist does not know the option '%s' of the %s plugin '%s'", name, kind, plugin)
		} else if !known {
			from.setting = name
		}
		switch v, origin, err := from.read(c.Templar); {
		case err != nil:
			return nil, err
		case origin != "" && flag(c.Options, "show_origin", false):
			values = append(values, value.NewList(v, origin))
		case origin != "":
			values = append(values, v)
		case onMissing == "error":
			return nil, fmt.Errorf("Unable to find setting '%s'", name)
		case onMissing == "warn":
			c.Templar.Warn("Skipping "+name+": hoist has no such setting.", c.Pos)
		}
	}
	return values, nil
}

// read gives no origin if there is no such setting.
func (s source) read(t *template.Templar) (v any, origin string, err error) {
	for _, name := range slices.Backward(strings.Fields(s.variables)) {
		if v, defined, err := t.Variable(name); defined || err != nil {
			return v, "var: " + name, err
		}
	}
	v, known := t.Settings().Get(s.setting)
	if !known {
		return nil, "", nil
	}
	return v, t.Settings().Origin(s.setting), nil
}
