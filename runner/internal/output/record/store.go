package record

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/project/config"
)

const (
	idLayout  = "20060102-150405.000000"
	extension = ".jsonl"
	// maxStoreSize bounds the folder, whatever the count allows.
	maxStoreSize = 1 << 30
)

// Store is the folder of a user's records. Each is named ID.SERIES.jsonl, so that a run finds its predecessor without opening any.
type Store struct {
	Dir string
	// Keep is how many records stay, and MaxAge for how long. With Keep at 0 none is written; with MaxAge at 0 none expires.
	Keep   int
	MaxAge time.Duration
}

// NewStore returns the store that the configuration names. Its Dir is "" for a user with no home.
func NewStore(cfg *config.Config) Store {
	s := Store{Dir: cfg.RunsDir, Keep: max(cfg.KeepRuns, 0), MaxAge: time.Duration(min(max(cfg.KeepDays, 0), 100_000)) * 24 * time.Hour}
	state := config.StateDir()
	if s.Dir == "" && state != "" {
		s.Dir = filepath.Join(state, "runs")
	}
	return s
}

// Series names the runs that follow on from one another: those for which all the parts are equal.
func Series(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}

// Entry is a record in the store.
type Entry struct {
	ID, Series, Path string
	started          time.Time
}

func newID(started time.Time) string {
	return strings.Replace(started.UTC().Format(idLayout), ".", "-", 1)
}

func (s Store) entry(name string) (Entry, bool) {
	stem, isRecord := strings.CutSuffix(name, extension)
	id, series, _ := strings.Cut(stem, ".")
	if !isRecord || len(id) != len(idLayout) {
		return Entry{}, false
	}
	dot := strings.IndexByte(idLayout, '.')
	started, err := time.Parse(idLayout, id[:dot]+"."+id[dot+1:])
	return Entry{ID: id, Series: series, Path: filepath.Join(s.Dir, name), started: started}, err == nil
}

// List returns the records, newest first. Other files in the folder are none of its business.
func (s Store) List() ([]Entry, error) {
	files, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the records of runs: %w", err)
	}
	var entries []Entry
	for _, file := range slices.Backward(files) {
		if entry, ok := s.entry(file.Name()); ok {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// Find returns the path of a record, given its id, a part of that which no other has, or its path. "" finds the newest.
func (s Store) Find(name string) (string, error) {
	if strings.HasSuffix(name, extension) || strings.Contains(name, "/") {
		return name, nil
	}
	entries, err := s.List()
	if err != nil {
		return "", err
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return !strings.Contains(e.ID, name) })
	switch {
	case len(entries) == 0 && name == "":
		return "", diag.Errorf(diag.Pos{}, "No run is recorded in %s", s.Dir)
	case len(entries) == 0:
		return "", diag.Errorf(diag.Pos{}, "No run has the id %s", name).WithHint("hoist runs lists them.")
	case len(entries) > 1 && name != "":
		return "", diag.Errorf(diag.Pos{}, "%d runs have %s in their id", len(entries), name).WithHint("hoist runs lists them.")
	}
	return entries[0].Path, nil
}

// create makes a record, and locks it for as long as it is open. That tells a run which is going on from one that crashed.
func (s Store) create(id, series string) (*os.File, error) {
	if s.Dir == "" {
		return nil, errors.New("the user has no home folder")
	}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(s.Dir, id+"."+series+extension), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX) // a file system without locks shows the run as crashed until it ends
	}
	return file, err
}

func isInUse(file *os.File) bool {
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB); err != nil {
		return errors.Is(err, syscall.EWOULDBLOCK)
	}
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	return false
}

// prune removes what is too old or too much. The newest record of a series may stay past the count,
// so that a job which runs every minute does not take away another's retry.
func (s Store) prune(now time.Time) {
	entries, _ := s.List()
	seen := map[string]bool{}
	var size int64
	spared := 0
	for i, entry := range entries {
		newest := !seen[entry.Series]
		seen[entry.Series] = true
		if info, err := os.Stat(entry.Path); err == nil {
			size += info.Size()
		}
		switch expired := s.MaxAge > 0 && now.Sub(entry.started) > s.MaxAge; {
		case expired:
			removeUnused(entry.Path)
		case i == 0 || i < s.Keep && size <= maxStoreSize:
		case newest && spared < s.Keep && leavesWork(entry.Path):
			spared++
		default:
			removeUnused(entry.Path)
		}
	}
}

func leavesWork(path string) bool {
	summary, err := Summarise(path)
	return err == nil && len(summary.ForRetry())+len(summary.Owed) > 0
}

func removeUnused(path string) {
	if file, err := os.Open(path); err == nil {
		if !isInUse(file) {
			_ = os.Remove(path)
		}
		_ = file.Close()
	}
}
