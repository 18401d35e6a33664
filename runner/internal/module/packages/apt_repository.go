package packages

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/module/machine"
)

const (
	sourcesFolder      = "/etc/apt/sources.list.d"
	defaultLockTimeout = 60
)

type aptRepositoryParams struct {
	Repo        string  `arg:"repo,required" doc:"A line for sources.list, or ppa:OWNER/NAME."`
	State       string  `arg:"state" default:"present" choices:"absent,present" doc:"Whether any source file should have the line."`
	Filename    *string `arg:"filename" doc:"The file for a new line, without .list. By default it is named after the address."`
	Mode        any     `arg:"mode" doc:"The permissions of that file. 0644 by default."`
	Codename    string  `arg:"codename" doc:"The Ubuntu release that a PPA is for. By default the host's."`
	UpdateCache bool    `arg:"update_cache" alias:"update-cache" default:"true" doc:"Fetch the package lists after a change, and undo it if that fails."`
	updateRetries
	ValidateCerts    bool `arg:"validate_certs" default:"true" doc:"Verify Launchpad's certificate."`
	InstallPythonApt bool `arg:"install_python_apt" default:"true" doc:"Has no effect: hoist needs no Python library."`
}

type aptRepositoryResult struct {
	module.Result
	Repo    string   `out:"repo"`
	State   string   `out:"state"`
	Added   []string `out:"sources_added"`
	Removed []string `out:"sources_removed"`
}

// sourceEdit is a change to one file. Empty content is no file.
type sourceEdit struct {
	path, before, after string
	attrs               *fsutil.Attrs
}

func init() {
	machine.Define(modspec.Spec{
		Name: "apt_repository", Summary: "Adds and removes one-line apt sources.", Notes: "Fetching a PPA's key was not tried against Launchpad.",
	}, machine.InTurn("apt's sources", aptRepository))
}

func aptRepository(h *machine.Host, p *aptRepositoryParams) (*aptRepositoryResult, error) {
	source, stem, err := p.source(h)
	if err != nil {
		return nil, err
	}
	edits, err := p.plan(h, sourceLine(source), stem)
	result := &aptRepositoryResult{Repo: p.Repo, State: p.State}
	if err != nil || edits == nil {
		return result, err
	}
	if err := p.apply(h, sourceLine(source), edits); err != nil {
		return result, err
	}
	result.Changed = true
	for _, edit := range edits {
		result.Diff = append(result.Diff, fsutil.TextDiff(h.Call, edit.path, edit.before, edit.after)...)
		if edit.before == "" {
			result.Added = append(result.Added, edit.path)
		} else if edit.after == "" {
			result.Removed = append(result.Removed, edit.path)
		}
	}
	return result, nil
}

// source returns the line that the task means, and the text that its file is named after.
func (p *aptRepositoryParams) source(h *machine.Host) (line, stem string, err error) {
	if p.Repo == "" {
		return "", "", errors.New("Please set argument 'repo' to a non-empty value")
	}
	if archive, ok := parsePPA(p.Repo); ok {
		codename, err := ubuntuCodename(h, p.Codename)
		return archive.source(codename), p.Repo + "_" + codename, err
	}
	line, enabled := parseSourceLine(p.Repo)
	_, address, _ := strings.Cut(line, " ")
	if strings.HasPrefix(address, "[") {
		_, address, _ = strings.Cut(address, "]")
	}
	words := strings.Fields(address)
	if !enabled || len(words) < 2 {
		return "", "", fmt.Errorf("Invalid repository string: %s", p.Repo)
	}
	if stem = words[0]; strings.Contains(stem, "://") {
		_, stem, _ = strings.Cut(stem, "://")
	}
	return line, stem[strings.IndexByte(stem, '@')+1:], nil
}

// plan picks the files to edit.
func (p *aptRepositoryParams) plan(h *machine.Host, source sourceLine, stem string) ([]sourceEdit, error) {
	var edits []sourceEdit
	for _, path := range append([]string{"/etc/apt/sources.list"}, h.Glob(sourcesFolder+"/*.list")...) {
		text, err := h.Read(path)
		lines := machine.Lines(text)
		isActive := slices.ContainsFunc(lines, source.isActiveOn)
		switch {
		case err != nil || p.State == "present" && isActive:
			return nil, err
		case isActive, p.State == "present" && edits == nil && slices.ContainsFunc(lines, source.isCommentOn):
			edits = append(edits, sourceEdit{path: path})
		}
	}
	if p.State == "absent" || edits != nil {
		return edits, nil
	}
	return []sourceEdit{{path: p.newFile(stem), attrs: &fsutil.Attrs{Mode: p.Mode}}}, nil
}

func (p *aptRepositoryParams) newFile(stem string) string {
	name := strings.Join(strings.FieldsFunc(stem, func(r rune) bool { return !isAlphanumeric(r) }), "_")
	if p.Filename != nil {
		name = *p.Filename
	}
	if filepath.IsAbs(name) {
		return name + ".list"
	}
	return filepath.Join(sourcesFolder, name+".list")
}

func isAlphanumeric(r rune) bool {
	return r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

func (p *aptRepositoryParams) apply(h *machine.Host, source sourceLine, edits []sourceEdit) (err error) {
	present := p.State == "present"
	if archive, ok := parsePPA(p.Repo); ok && present && !h.Check {
		err = archive.trust(h, p.ValidateCerts)
	}
	var done []sourceEdit
	for i := 0; i < len(edits) && err == nil; i++ {
		edit := &edits[i]
		err = h.Edit(edit.path, func(f *machine.File) error {
			edit.before, edit.after = f.Text, source.edit(f.Text, present)
			return putSource(f, edit.after, edit.attrs)
		})
		if err == nil {
			done = append(done, *edit)
		}
	}
	if err == nil && p.UpdateCache && !h.Check {
		err = p.update(h, defaultLockTimeout)
	}
	if err == nil {
		return nil
	}
	// A source that does not work would fail every later update.
	for _, edit := range done {
		err = errors.Join(err, h.Edit(edit.path, func(f *machine.File) error {
			if f.Text == edit.after {
				return putSource(f, edit.before, nil)
			}
			return putSource(f, source.edit(f.Text, !present), nil) // keeps what others have written since
		}))
	}
	return err
}

func putSource(f *machine.File, content string, attrs *fsutil.Attrs) error {
	if content == "" {
		return f.Remove()
	}
	_, err := f.Ensure(content, attrs)
	return err
}
