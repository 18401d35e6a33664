package mask

import (
	"hash/maphash"
	"strings"

	"hoist/runner/internal/base/event"
)

// HiddenReason stands for a cause's reason under no_log, since that may quote an argument or a host.
const HiddenReason = "cannot be foreseen, and no_log hides why"

// The seed differs for each process, so a thing's number tells nothing of its name.
var thingSeed = maphash.MakeSeed()

// withoutHidden returns a result's foresight with its things numbered, and less what no_log hides.
func withoutHidden(seen event.Foresight, noLog bool) *event.Foresight {
	changes := seen.Changes
	seen.Cause, seen.Changes, seen.Things = causeWithoutHidden(seen.Cause, noLog), nil, nil
	for _, change := range changes {
		seen.Things = append(seen.Things, thingOf(change))
		if noLog {
			change.Name, change.Detail = "", ""
		}
		seen.Changes = append(seen.Changes, change)
	}
	return &seen
}

func thingOf(change event.Change) uint64 {
	kind := change.Kind
	if strings.HasPrefix(change.Name, "/") && (kind == "folder" || kind == "link") {
		kind = "file" // a path holds one thing, even if a link takes the place of a file
	}
	return maphash.Comparable(thingSeed, [2]string{kind, change.Name})
}

func causeWithoutHidden(cause *event.Cause, noLog bool) *event.Cause {
	if cause == nil || !noLog && (cause.Task == nil || !cause.Task.NoLog) {
		return cause
	}
	bare := *cause
	bare.Reason = HiddenReason
	return &bare
}
