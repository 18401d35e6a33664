package packages

import (
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

const lockPoll = 500 * time.Millisecond

// manage runs a package manager to its end, even if the task is cancelled, and again for as long as it finds its lock held.
func manage(h *machine.Host, command host.Command, timeoutSeconds int, isLocked func(host.Output) bool) (host.Output, error) {
	command.Finish, command.Stream = true, true
	deadline := time.Now().Add(time.Duration(timeoutSeconds) * time.Second)
	for {
		out, err := h.Must(command)
		if err == nil || isLocked == nil || !isLocked(out) || time.Now().After(deadline) {
			return out, err
		}
		if err := host.Sleep(h.Ctx, lockPoll); err != nil {
			return out, err
		}
	}
}
