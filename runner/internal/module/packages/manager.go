package packages

import (
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

const lockPoll = 500 * time.Millisecond

// runManager runs a package manager to its end, even if the task is cancelled. The transaction is nil for a command
// that installs and removes none of the system's packages. In check mode the command must be a simulation.
func runManager(h *machine.Host, transaction *host.Transaction, command host.Command) (host.Output, error) {
	command.Finish, command.Stream = true, true
	if transaction == nil || h.Check {
		return h.Must(command)
	}
	return h.Packages.Transact(h.Call, *transaction, command)
}

// unresolved returns targets whose packages and versions are left to the resolver.
func unresolved(names []string) (targets []host.PackageTarget) {
	for _, name := range names {
		targets = append(targets, host.PackageTarget{Name: name})
	}
	return targets
}
