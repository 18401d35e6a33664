package deploy

import (
	"time"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/puppet/mirror"
)

// Memory makes later calls of Deploy agree with the earlier ones on every branch, tag and latest release. The zero value is ready.
type Memory struct {
	began  time.Time
	refs   mirror.Seen
	latest once.Map[string, string]
}
