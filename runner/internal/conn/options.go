package conn

import "hoist/runner/internal/base/event"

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
