package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/keyvalue"
)

// unsupported lists Ansible's settings that change what a run does and that hoist cannot honour.
// Those that only tune Ansible's own machinery (control sockets, compression, worker polling) need no warning.
var unsupported = []struct {
	key, variable string
	// harmless is the value at which hoist already behaves as asked.
	harmless any
	instead  string
}{
	{"enable_task_debugger", "ANSIBLE_ENABLE_TASK_DEBUGGER", false, "there is no task debugger"},
	{"error_on_undefined_vars", "ANSIBLE_ERROR_ON_UNDEFINED_VARS", true, "an undefined variable is always an error"},
	{"allow_unsafe_lookups", "", false, "what a lookup returns is never rendered"},
	{"null_representation", "ANSIBLE_NULL_REPRESENTATION", "", "a template that gives none gives null"},
	{"plugin_filters_cfg", "", "", "no module is rejected by name"},
	{"keep_remote_files", "ANSIBLE_KEEP_REMOTE_FILES", false, "native modules leave no files to keep"},
	{"use_persistent_connections", "ANSIBLE_USE_PERSISTENT_CONNECTIONS", false, "each host has one connection for the run"},
	{"syslog_facility", "ANSIBLE_SYSLOG_FACILITY", "LOG_USER", "native modules do not write to syslog"},
	{"target_log_info", "ANSIBLE_TARGET_LOG_INFO", "", "native modules do not write to syslog"},
	{"log_filter", "ANSIBLE_LOG_FILTER", "", "the log has no Python loggers to filter"},
	{"python_module_rlimit_nofile", "ANSIBLE_PYTHON_MODULE_RLIMIT_NOFILE", "0", "modules keep the login's limit on open files"},
	{"connection.ssh_agent", "ANSIBLE_SSH_AGENT", "none", "the agent at SSH_AUTH_SOCK is used"},
	{"ssh_connection.sftp_extra_args", "ANSIBLE_SFTP_EXTRA_ARGS", "", "files travel over the task's own connection"},
	{"ssh_connection.scp_extra_args", "ANSIBLE_SCP_EXTRA_ARGS", "", "files travel over the task's own connection"},
	{"galaxy.role_skeleton", "ANSIBLE_GALAXY_ROLE_SKELETON", "", "init writes its own skeleton"},
	{"galaxy.collection_skeleton", "ANSIBLE_GALAXY_COLLECTION_SKELETON", "", "init writes its own skeleton"},
	{"galaxy.gpg_keyring", "ANSIBLE_GALAXY_GPG_KEYRING", "", "collections are checked by checksum, not by signature"},
}

func (c *Config) warnOfUnsupported() {
	for _, setting := range unsupported {
		source, found := c.find(splitList(setting.variable), fullKeys(setting.key))
		if found && !isHarmless(keyvalue.Unquote(source.text), setting.harmless) {
			c.warn(source.pos, "hoist cannot honour the setting %s: %s", source.label, setting.instead)
		}
	}
	for _, extension := range c.Jinja2Extensions {
		if !slices.Contains([]string{"do", "loopcontrols", "with_", "autoescape"}, strings.TrimPrefix(extension, "jinja2.ext.")) {
			c.warn(diag.Pos{File: c.File}, "hoist cannot honour the setting jinja2_extensions: it lacks %s", extension)
		}
	}
	known := c.keysOf("hoist")
	for _, key := range slices.Sorted(maps.Keys(c.ini["hoist"])) {
		if !slices.Contains(known, key) {
			c.warn(c.ini["hoist"][key].Pos, "[hoist] has no setting %s. %s", key, diag.Suggest(key, known))
		}
	}
}

// keysOf lists the keys that hoist knows in a section.
func (c *Config) keysOf(section string) (keys []string) {
	var all []string
	for _, setting := range c.settings {
		all = append(all, setting.Keys...)
	}
	for _, setting := range unsupported {
		all = append(all, fullKeys(setting.key)...)
	}
	for _, full := range all {
		if key, ok := strings.CutPrefix(full, section+"."); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// Misspelt lists the keys that are nearly a setting's. A key that is nothing like one may be a plugin's.
func (c *Config) Misspelt() (found []*event.Warning) {
	for _, section := range []string{"defaults", "privilege_escalation"} {
		known := c.keysOf(section)
		for _, key := range slices.Sorted(maps.Keys(c.ini[section])) {
			if hint := diag.Suggest(key, known); hint != "" && !slices.Contains(known, key) && !strings.HasSuffix(key, "_plugins") {
				found = append(found, &event.Warning{Text: "[" + section + "] has no setting " + key + ". " + hint, Pos: c.ini[section][key].Pos})
			}
		}
	}
	return found
}

func isHarmless(text string, harmless any) bool {
	if wanted, isBool := harmless.(bool); isBool {
		got, _ := value.ParseBool(text)
		return got == wanted
	}
	return text == "" || text == harmless
}

func (c *Config) warn(pos diag.Pos, format string, args ...any) {
	c.Warnings = append(c.Warnings, &event.Warning{Text: strings.TrimSpace(fmt.Sprintf(format, args...)), Pos: pos})
}
