package tree

import (
	"io/fs"
	"sync"
	"time"

	"hoist/runner/internal/host"
)

// A file that changed this recently may change again within the same tick of its filesystem's clock.
const settleTime = time.Second

// Memo keeps what was worked out from each file's content until the file changes, so that many hosts cost one reading.
// It is safe for concurrent use, and the zero value is ready.
type Memo[T any] struct{ files sync.Map }

type memoEntry[T any] struct {
	sync.Mutex
	info   fs.FileInfo
	result T
}

// Of returns compute's result for the file at path, which info describes as it is now.
func (m *Memo[T]) Of(path string, info fs.FileInfo, compute func() (T, error)) (T, error) {
	stored, _ := m.files.LoadOrStore(path, &memoEntry[T]{})
	entry, _ := stored.(*memoEntry[T])
	entry.Lock()
	defer entry.Unlock()
	if entry.info != nil && unchanged(entry.info, info) {
		return entry.result, nil
	}
	_, changed := host.TimesOf(info)
	// Files under /proc and /sys claim to be empty, and never show a change.
	settled := time.Since(changed) > settleTime && info.Size() > 0
	result, err := compute()
	entry.info = nil
	if err == nil && settled {
		entry.info, entry.result = info, result
	}
	return result, err
}

func unchanged(old, current fs.FileInfo) bool {
	_, oldChange := host.TimesOf(old)
	_, change := host.TimesOf(current)
	return host.SameFile(old, current) && old.Size() == current.Size() && old.ModTime().Equal(current.ModTime()) && oldChange.Equal(change)
}
