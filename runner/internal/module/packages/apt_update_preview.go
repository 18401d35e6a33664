package packages

import (
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/module/machine"
)

const (
	listsNote = "apt:lists"
	// expiryMargin is how long lists must stay valid for the real run to be sure to find them so.
	expiryMargin = time.Minute
)

// skippedUpdate is what a preview remembers of an update of the lists.
type skippedUpdate struct {
	Skipped bool
	// Time is what listsTime would give, in nanoseconds, or 0 if that stays as it is.
	Time int64
}

func recallUpdate(h *machine.Host) (update skippedUpdate, err error) {
	if h.Previewing() {
		err = h.Forecast.Recall(listsNote, &update)
	}
	return update, err
}

// skipUpdate stands for `apt-get update` in a preview.
func skipUpdate(h *machine.Host) error {
	h.Assume("updates apt's package lists")
	h.Varies("cache_update_time")
	update := skippedUpdate{Skipped: true}
	if !h.FS.Exists(updateStamp) || hasStampHook(h) {
		update.Time = time.Now().UnixNano()
	}
	return h.Forecast.Remember(listsNote, update)
}

// hasStampHook reports whether apt is set up to touch the stamp. One that was left behind never changes.
func hasStampHook(h *machine.Host) bool {
	return slices.ContainsFunc(h.Glob("/etc/apt/apt.conf.d/*"), func(path string) bool {
		text, _ := h.Read(path)
		return strings.Contains(text, updateStamp)
	})
}
