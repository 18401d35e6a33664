package shadow

import (
	"fmt"
	"strconv"
	"strings"

	"hoist/runner/internal/protocol/wire"
)

// The most content that entries carry: of one file, and of all.
const mostCarriedOfOne, mostCarried = 1 << 20, 16 << 20

// The kinds of entry. Content is apart from its node, since an agent may change a node whose content it does not have.
const (
	nodeEntry     = "file"
	nameEntry     = "name"
	contentEntry  = "content"
	overflowEntry = "overflow"
)

// Why an agent lacks a file's content.
const (
	tooLargeToCarry = "an earlier task writes as another user, and which is too large to pass between users in a preview"
	withheld        = "an earlier task writes as another user, and which a preview withholds from this one"
)

type entryKey struct {
	kind string
	id   nodeID
	name string
}

func (k entryKey) String() string {
	return fmt.Sprintf("%s:%x:%x:%s", k.kind, k.id.Dev, k.id.Ino, k.name)
}

func parseEntryKey(text string) (key entryKey, ok bool) {
	parts := strings.SplitN(text, ":", 4)
	if len(parts) != 4 {
		return key, false
	}
	dev, devErr := strconv.ParseUint(parts[1], 16, 64)
	ino, inoErr := strconv.ParseUint(parts[2], 16, 64)
	return entryKey{kind: parts[0], id: nodeID{dev, ino}, name: parts[3]}, devErr == nil && inoErr == nil
}

// contentLabel is the Data of a content's entry.
type contentLabel struct {
	Version uint64
	Carried bool
}

// take adopts an entry that another agent has made.
func (t *tree) take(entry wire.Entry) {
	key, ok := parseEntryKey(entry.Key)
	if !ok {
		return
	}
	switch key.kind {
	case nodeEntry:
		t.setNode(key.id, unpacked[node](entry.Data))
	case nameEntry:
		t.setName(key.id, key.name, unpacked[binding](entry.Data))
	case contentEntry:
		t.takeContent(key.id, entry)
	case overflowEntry:
		t.full = unpacked[overflow](entry.Data)
	}
}

func (t *tree) takeContent(id nodeID, entry wire.Entry) {
	label := unpacked[contentLabel](entry.Data)
	if label == nil {
		t.setContent(id, nil)
		return
	}
	taken := &content{version: label.Version, carried: label.Carried, readers: entry.Readers}
	switch known := t.contents[id]; {
	case known != nil && known.version == label.Version && known.missing == "":
		taken.data = known.data
	case !label.Carried:
		taken.missing = tooLargeToCarry
	case entry.Withheld:
		taken.missing = withheld
	default:
		taken.data = []byte(entry.Content)
	}
	t.setContent(id, taken)
}

// unsent returns the entries that have changed since it was last called.
func (t *tree) unsent() (entries []wire.Entry) {
	for key := range t.pending {
		entry := wire.Entry{Key: key.String()}
		switch key.kind {
		case nodeEntry:
			entry.Data = packed(t.nodes[key.id])
		case nameEntry:
			entry.Data = packed(t.bindingOf(key.id, key.name))
		case contentEntry:
			t.contents[key.id].fill(&entry)
		case overflowEntry:
			entry.Data = packed(t.full)
		}
		entries = append(entries, entry)
	}
	clear(t.pending)
	return entries
}

func (c *content) fill(entry *wire.Entry) {
	if c == nil {
		return
	}
	entry.Data = packed(&contentLabel{Version: c.version, Carried: c.carried})
	if c.carried {
		entry.Content, entry.Readers = string(c.data), c.readers
	}
}

// packed is empty for nil.
func packed[T any](data *T) string {
	if data == nil {
		return ""
	}
	bytes, _ := wire.Pack(data) // structs of plain data cannot fail
	return string(bytes)
}

func unpacked[T any](text string) *T {
	var data T
	if text == "" || wire.Unpack([]byte(text), &data) != nil {
		return nil
	}
	return &data
}
