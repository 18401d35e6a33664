package shadow

import (
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/protocol/wire"
)

const textPrefix = "text:"

// texts are the notes that may hold a secret, such as a user's crontab. The controller withholds them from other users' agents.
type texts struct {
	entries map[string]wire.Entry
	changed map[string]bool
}

func newTexts() texts { return texts{entries: map[string]wire.Entry{}, changed: map[string]bool{}} }

// take reports whether the entry is a text.
func (t texts) take(entry wire.Entry) bool {
	key, isText := strings.CutPrefix(entry.Key, textPrefix)
	if isText {
		t.entries[key] = entry
	}
	return isText
}

func (t texts) unsent() (entries []wire.Entry) {
	for key := range t.changed {
		entries = append(entries, t.entries[key])
	}
	clear(t.changed)
	return entries
}

func (v *view) Keep(key, text string, readers ...string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.texts.entries[key] = wire.Entry{Key: textPrefix + key, Data: "kept", Content: text, Readers: readers}
	v.texts.changed[key] = true
	v.noteWrote(key)
}

func (v *view) Kept(key string) (text string, found bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.noteLooked(key)
	entry, found := v.texts.entries[key]
	if entry.Withheld {
		v.doubt(event.Unknown, 0, "needs what another user's task has changed")
	}
	return entry.Content, found
}
