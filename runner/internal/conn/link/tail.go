package link

import (
	"cmp"
	"strings"
	"sync"
)

// Tail keeps the last of what is written to it. It is safe for concurrent use.
type Tail struct {
	// Limit is how many bytes are kept; zero is enough for an error message.
	Limit int
	mu    sync.Mutex
	data  []byte
}

func (t *Tail) limit() int { return cmp.Or(t.Limit, 4096) }

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if len(t.data)/2 > t.limit() {
		t.data = append(t.data[:0], t.data[len(t.data)-t.limit():]...)
	}
	return len(p), nil
}

// Reset forgets what was written.
func (t *Tail) Reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data[max(0, len(t.data)-t.limit()):])
}

// Explain follows a message with the text, if there is any.
func (t *Tail) Explain(message string) string {
	if said := strings.TrimSpace(strings.ReplaceAll(t.String(), "\r", "")); said != "" {
		return message + ": " + said
	}
	return message
}
