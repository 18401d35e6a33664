package deploy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// prune removes old snapshots, and then what only those needed. A snapshot's time is that of its last use.
func (c *cache) prune(options Options, current []Snapshot) error {
	snapshots, err := list(c.path(snapshotsDir))
	if err != nil {
		return err
	}
	snapshots = slices.DeleteFunc(snapshots, func(info fs.FileInfo) bool {
		return !info.IsDir() || strings.Trim(info.Name(), "0123456789abcdef") != ""
	})
	slices.SortFunc(snapshots, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	needed, unrecorded := map[string]bool{}, false
	for rank, info := range snapshots {
		dir := c.path(snapshotsDir, info.Name())
		isCurrent := slices.ContainsFunc(current, func(s Snapshot) bool { return s.Dir == dir })
		if !isCurrent && rank >= options.Kept && time.Since(info.ModTime()) >= options.Grace {
			err = errors.Join(err, c.discard(dir))
			continue
		}
		var known record
		if readJSON(c.recordFile(info.Name()), &known) != nil {
			unrecorded = true
		}
		needed[filepath.Base(c.recordFile(info.Name()))] = true
		for _, name := range known.Uses {
			needed[name] = true
		}
	}
	// The grace spares what a source that is being mended has fetched.
	for folder, grace := range map[string]time.Duration{recordsDir: 0, mirrorsDir: options.Grace, releasesDir: options.Grace} {
		err = errors.Join(err, c.sweep(folder, grace, func(name string) bool { return !needed[name] }))
	}
	// The layout before v1 kept clones and drafts at the top, and no records.
	return errors.Join(err, c.sweep(".", options.Grace, func(name string) bool {
		return !unrecorded && (name == "clones" || strings.HasPrefix(name, "draft."))
	}))
}

// sweep discards the unwanted entries of a folder that have not changed within grace.
func (c *cache) sweep(folder string, grace time.Duration, unwanted func(name string) bool) error {
	entries, err := list(c.path(folder))
	for _, info := range entries {
		if unwanted(info.Name()) && time.Since(info.ModTime()) >= grace {
			err = errors.Join(err, c.discard(c.path(folder, info.Name())))
		}
	}
	return err
}

func list(dir string) ([]fs.FileInfo, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdir(0)
}
