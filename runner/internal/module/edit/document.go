// Package edit holds the modules that change part of a text file.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/py/codec"
	pypath "hoist/runner/internal/base/py/path"
	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/textfile"
)

// Target holds the parameters that name the file and say how it is written.
type Target struct {
	Path     string `arg:"path,required,path" alias:"dest,destfile,name" use:"written" doc:"The file to edit."`
	Backup   bool   `arg:"backup" doc:"Keeps a dated copy of the file when it changes."`
	Check    string `arg:"validate" use:"command" doc:"A command that must accept the new file, whose path stands for %s, before it is put in place."`
	Encoding string `arg:"encoding" default:"utf-8" doc:"The file's encoding."`
	fsutil.Attrs
}

// Edited holds the result fields that the editors share.
type Edited struct {
	Changed    bool        `out:"changed"`
	Msg        string      `out:"msg"`
	RC         *int        `out:"rc,omitempty"`
	BackupFile string      `out:"backup_file,omitempty"`
	Diff       []host.Diff `out:"diff,omitempty"`
}

// document is a file that is being edited.
type document struct {
	*Target
	call *host.Call
	file *fsutil.File
	// replaceLink writes a file in place of a link, and not through it.
	replaceLink bool
	exists      bool
	// bom and text are the content, decoded.
	bom, text string
	result    Edited
}

// The rc values are Ansible's.
const (
	rcDirectory = 256
	rcMissing   = 257
)

// rewrite calls change with the file's text, and again with a fresh document if the file changes before it is saved.
// It returns a result even with an error.
func rewrite(c *host.Call, t *Target, change func(*document) error) (*Edited, error) {
	if c.FS.IsDir(t.Path) {
		return &Edited{RC: new(rcDirectory)}, fmt.Errorf("Path %s is a directory !", t.Path)
	}
	result := &Edited{}
	if err := errors.Join(t.Validate(), fsutil.CheckValidate(t.Check)); err != nil {
		return result, err
	}
	if t.WritesInPlace(c) {
		// Even reading must wait for a task that is half way through the file.
		release, err := fsutil.TakeTurn(c, t.Path)
		if err != nil {
			return result, err
		}
		defer release()
	}
	err := fsutil.Edit(c, t.Path, func(f *fsutil.File) error {
		text, err := codec.Decode(f.Text, t.Encoding, codec.KeepBytes)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", t.Path, err)
		}
		if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
			return fmt.Errorf("cannot read %s: it is in UTF-16, and the task's encoding is UTF-8", t.Path)
		}
		d := &document{Target: t, call: c, file: f, exists: f.Exists, text: strings.TrimPrefix(text, textfile.BOM)}
		d.bom = text[:len(text)-len(d.text)]
		result = &d.result
		return change(d)
	})
	return result, err
}

// saveLines is save for an edit of unixEndings(d.text).
func (d *document) saveLines(edited, message string) error {
	text := restoreEndings(d.text, edited)
	if d.exists && text == d.text {
		message = ""
	}
	return d.save(text, message)
}

// missing is the error for a file that is not there and may not be made.
func (d *document) missing(noun string) error {
	d.result.RC = new(rcMissing)
	return fmt.Errorf("%s %s does not exist !", noun, d.Path)
}

// save writes text if there is a message that says what changed, and sees to the file's attributes.
func (d *document) save(text, message string) error {
	var changes fsutil.Changes
	if d.exists {
		var err error
		changes, err = d.applyAttrs(message != "")
		if fsutil.Missing(err) {
			return fsutil.ErrChanged
		} else if err != nil {
			return err
		}
	}
	if message != "" {
		if err := d.write(d.bom + text); err != nil {
			return err
		}
	}
	if d.call.Diff {
		d.result.Diff = append(fsutil.TextDiff(d.call, d.Path+" (content)", d.text, text), changes.Diff(d.Path+" (file attributes)"))
	}
	if changes.Any() || !d.exists && message != "" && !d.call.Check && d.Mode != nil {
		message = strings.TrimPrefix(message+" and ownership, perms or SE linux context changed", " and ")
	}
	d.result.Changed, d.result.Msg = message != "", cmp.Or(message, d.result.Msg)
	return nil
}

// applyAttrs only looks at which attributes differ if the file is to be written, since that sets them as well.
func (d *document) applyAttrs(willWrite bool) (fsutil.Changes, error) {
	if !willWrite {
		return d.Apply(d.call, d.file.Real)
	}
	return d.Apply(d.call.DryRun(), d.written())
}

// written is the path that a write replaces.
func (d *document) written() string {
	if d.replaceLink {
		return d.Path
	}
	return d.file.Real
}

func (d *document) write(text string) error {
	encoded, err := codec.Encode(text, d.Encoding, codec.KeepBytes)
	if err == nil {
		_, err = fsutil.MakeDirs(d.call, pypath.Dir(d.written()), nil)
	}
	if err != nil {
		return err
	}
	options := fsutil.WriteOptions{Attrs: &d.Attrs, Backup: d.Backup, Validate: d.Check, ReplaceLink: d.replaceLink}
	d.result.BackupFile, err = d.file.Write(encoded, options)
	return err
}

func compile(parameter, pattern string, flags pyre.Flags) (*pyre.Regexp, error) {
	re, err := pyre.Compile(pattern, flags)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid regular expression: %w", parameter, err)
	}
	return re, nil
}

// searchLines returns the first or last line that a pattern matches, or -1.
func searchLines(re *pyre.Regexp, lines []string, first bool) (int, *pyre.Match, error) {
	order := slices.Backward(lines)
	if first {
		order = slices.All(lines)
	}
	for i, line := range order {
		if match, err := re.Search(line); match != nil || err != nil {
			return i, match, err
		}
	}
	return -1, nil, nil
}
