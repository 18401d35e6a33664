package conn

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/conn/become"
)

// Options are what the command line sets. A zero field leaves the setting to the configuration.
type Options struct {
	Connection, User, PrivateKeyFile, Password string
	Become                                     bool
	BecomeMethod, BecomeUser, BecomePassword   string
	SSHCommonArgs, SSHExtraArgs                string
	// Timeout, for connecting, is in seconds.
	Timeout int

	// Secret is told each password, so that it can be masked. It may be nil.
	Secret func(string)
	// Changed is called after work that may have changed a host, or the controller. It may be nil.
	Changed func(controller bool)
	// Events takes warnings, and messages for -vvv. It may be nil.
	Events event.Sink
}

const connectionLocal = "local"

var (
	connections   = []string{"ssh", connectionLocal, "smart", "paramiko", "paramiko_ssh"}
	becomeMethods = []string{become.Sudo, become.Su}
)

// CheckConnection refuses a connection plugin that hoist lacks.
func CheckConnection(name string) error {
	return checkPlugin("connection", name, connections, "hoist has ssh and local.")
}

// CheckBecomeMethod refuses a become plugin that hoist lacks.
func CheckBecomeMethod(name string) error {
	return checkPlugin("become", name, becomeMethods, "hoist has sudo and su.")
}

func checkPlugin(kind, name string, known []string, available string) error {
	if slices.Contains(known, shortName(name)) {
		return nil
	}
	return &diag.Error{
		Msg:  "the " + kind + " plugin '" + name + "' was not found",
		Hint: strings.TrimSpace(available + " " + diag.Suggest(shortName(name), known)),
	}
}

// IsLocal reports whether a connection plugin's name means the controller itself.
func IsLocal(connection string) bool { return shortName(connection) == connectionLocal }

func shortName(plugin string) string {
	return strings.TrimPrefix(strings.TrimPrefix(plugin, "ansible.builtin."), "ansible.legacy.")
}
