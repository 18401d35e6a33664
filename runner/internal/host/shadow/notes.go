package shadow

import (
	"strings"

	"hoist/runner/internal/protocol/wire"
)

const notePrefix = "note:"

// notes hold the changes that are not to files, such as packages and units. Every user's agent gets them, so they hold no secret.
type notes struct {
	packed  map[string]string
	changed map[string]bool
}

func newNotes() notes { return notes{packed: map[string]string{}, changed: map[string]bool{}} }

// take reports whether the entry is a note.
func (n notes) take(entry wire.Entry) bool {
	key, isNote := strings.CutPrefix(entry.Key, notePrefix)
	if isNote {
		n.packed[key] = entry.Data
	}
	return isNote
}

func (n notes) unsent() (entries []wire.Entry) {
	for key := range n.changed {
		entries = append(entries, wire.Entry{Key: notePrefix + key, Data: n.packed[key]})
	}
	clear(n.changed)
	return entries
}

// Remember keeps a struct of plain data under a key, for the rest of the preview.
func (v *view) Remember(key string, note any) error {
	packed, err := wire.Pack(note)
	if err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.notes.packed[key], v.notes.changed[key] = string(packed), true
	v.noteWrote(key)
	return nil
}

// Recall fills in a note, and leaves it as it is if there is none under the key.
func (v *view) Recall(key string, note any) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.noteLooked(key)
	if packed, found := v.notes.packed[key]; found {
		return wire.Unpack([]byte(packed), note)
	}
	return nil
}
