package files

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/protocol/wire"
)

// previewRsync is runRsync in a preview: a dry run, which sees the real files at both ends.
func (t *transfer) previewRsync() (report, error) {
	forecast := t.context.Forecast
	switch {
	case !t.relays() && (!t.within || t.ownConnection):
		return report{}, forecast.GiveUp("has rsync make its own connection")
	case t.relays() && t.farProgram == "":
		return report{}, forecast.GiveUp("starts rsync by a command of its own")
	case slices.ContainsFunc(t.flags, actsInDryRun):
		return report{}, forecast.GiveUp("gives rsync an option that may write even in a dry run")
	}
	done, err := t.runRsync()
	if done.changed && !t.context.Check {
		forecast.Foresee(wire.Change{Change: event.Change{Action: event.Modify, Kind: "folder", Name: t.job.Dest, Detail: "rsync"}, After: done.output})
	}
	return done, err
}

func actsInDryRun(flag string) bool {
	if !strings.HasPrefix(flag, "--") {
		return strings.HasPrefix(flag, "-") && strings.Contains(flag, "M")
	}
	return slices.ContainsFunc([]string{"--log-file", "--write-batch", "--only-write-batch", "--remote-option", "--daemon", "--mkpath"}, func(name string) bool {
		return strings.HasPrefix(flag, name)
	})
}

// useRsync is runRsync, or what a preview makes of that.
func (t *transfer) useRsync() (report, error) {
	if !t.context.Previewing() {
		return t.runRsync()
	}
	t.context.Forecast.Assume("runs rsync")
	return t.previewRsync()
}

// retryWithRsync is useRsync after the native code has failed. If both fail, so will the real run.
func (t *transfer) retryWithRsync() (report, error) {
	if !t.context.Previewing() {
		return t.runRsync()
	}
	done, err := t.previewRsync()
	if err == nil {
		t.context.Forecast.Assume("runs rsync")
	}
	return done, err
}
