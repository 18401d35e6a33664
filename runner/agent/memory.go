package agent

import (
	"runtime/debug"
	"sync"
	"time"
)

// An agent that has had no request for this long gives back what its last ones used. Go alone would take minutes.
const trimAfter = 2 * time.Second

var trimmer = sync.OnceValue(func() *time.Timer { return time.AfterFunc(trimAfter, debug.FreeOSMemory) })

func trimSoon() { trimmer().Reset(trimAfter) }
