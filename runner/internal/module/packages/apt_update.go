package packages

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

const (
	listsFolder = "/var/lib/apt/lists"
	updateStamp = "/var/lib/apt/periodic/update-success-stamp"
)

type updateRetries struct {
	Retries  int `arg:"update_cache_retries" default:"5" doc:"How many times to try fetching the lists."`
	MaxDelay int `arg:"update_cache_retry_max_delay" default:"12" doc:"The longest wait between tries, in seconds. Waits double from one second."`
}

// update fetches the package lists.
func (r updateRetries) update(h *machine.Host, lockTimeout int) error {
	if h.Previewing() {
		return listLocks.whenFree(h, lockTimeout, func() error { return skipUpdate(h) })
	}
	for try := 1; ; try++ {
		err := listLocks.whenFree(h, lockTimeout, func() error {
			// Without Error-Mode, apt-get ends with 0 when a mirror is unreachable.
			_, err := runApt(h, nil, "apt-get", "-q", "-oAPT::Update::Error-Mode=any", "update")
			return err
		})
		if err == nil || errors.As(err, new(aptLockError)) {
			return err
		}
		if try >= r.Retries || !canReadSources(h) {
			return fmt.Errorf("Failed to update apt cache after %d retries: %w", try, err)
		}
		delay := time.Duration(min(1<<min(try-1, 30), r.MaxDelay))*time.Second + rand.N(time.Second)
		if err := host.Sleep(h.Ctx, delay); err != nil {
			return err
		}
	}
}

// canReadSources is false for a malformed source, a fault that will not pass with time.
func canReadSources(h *machine.Host) bool {
	_, err := h.Run("apt-get", "indextargets", "--no-release-info")
	return err == nil
}

// listsTime is when the package lists were last fetched.
func listsTime(h *machine.Host) time.Time {
	if update, err := recallUpdate(h); err == nil && update.Time != 0 {
		h.Varies("cache_update_time")
		return time.Unix(0, update.Time)
	}
	for _, path := range []string{updateStamp, listsFolder} {
		if info, err := h.FS.Stat(path); err == nil {
			return info.ModTime()
		}
	}
	return time.Unix(0, 0)
}

func (a *aptRun) refreshLists() error {
	before := listsTime(a.Host)
	a.result.CacheUpdateTime = int(before.Unix())
	if !a.UpdateCache && a.CacheValidTime == 0 {
		return nil
	}
	secondsLeft := float64(a.CacheValidTime) - time.Since(before).Seconds()
	if a.CacheValidTime > 0 && secondsLeft >= 0 {
		if secondsLeft < expiryMargin.Seconds() {
			a.Assume("takes the package lists for valid, which they are about to stop being")
		}
		return nil
	}
	if a.Check {
		a.result.CacheUpdated = true
		return nil
	}
	if err := a.update(a.Host, a.LockTimeout); err != nil {
		return err
	}
	after := listsTime(a.Host)
	a.result.CacheUpdated, a.result.CacheUpdateTime = !after.Equal(before), int(after.Unix())
	return nil
}
