package fsutil

import (
	"strings"

	"hoist/runner/internal/host"
)

// MaxDiffSize is the size of the largest content that --diff shows.
const MaxDiffSize = 104448

// TextDiff shows a change of content under the given header. It is nil without --diff.
func TextDiff(c *host.Call, header, before, after string) []host.Diff {
	if !c.Diff {
		return nil
	}
	diff := host.Diff{BeforeHeader: header, AfterHeader: header, Before: before, After: after}
	if strings.Contains(before, "\x00") {
		diff.Before, diff.DestBinary = nil, true
	}
	if strings.Contains(after, "\x00") {
		diff.After, diff.SourceBinary = nil, true
	}
	return []host.Diff{diff}
}

// ReadIfExists returns a file's content, and whether there is such a file.
func ReadIfExists(fsys host.FS, path string) (content string, exists bool, err error) {
	data, err := fsys.ReadFile(path)
	if Missing(err) {
		return "", false, nil
	}
	return string(data), err == nil, err
}

// Updated is what Update did, or would do.
type Updated struct {
	// Changed is true if the content or an attribute differed.
	Changed bool
	Diff    []host.Diff
}

// Update makes the file at path, or behind a link there, hold content and have options.Attrs.
// It writes only if the content differs, and serves check mode and --diff.
func Update(c *host.Call, path string, content []byte, options WriteOptions) (updated Updated, err error) {
	err = Edit(c, path, func(f *File) (err error) {
		updated, err = f.Update(string(content), options)
		return err
	})
	return updated, err
}

// Update is the function Update within an edit.
func (f *File) Update(text string, options WriteOptions) (Updated, error) {
	c, path := f.guard.call, f.guard.path
	if !f.Exists || f.Text != text {
		if _, err := f.Write(text, options); err != nil {
			return Updated{}, err
		}
		return Updated{Changed: true, Diff: TextDiff(c, path, f.Text, text)}, nil
	}
	if options.Attrs == nil {
		return Updated{}, nil
	}
	changes, err := options.Attrs.Apply(c, f.Real)
	updated := Updated{Changed: changes.Any()}
	if c.Diff && changes.Any() {
		updated.Diff = []host.Diff{changes.Diff(path + " (file attributes)")}
	}
	return updated, err
}
