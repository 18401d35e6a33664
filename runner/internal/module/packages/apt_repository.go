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
	}, aptRepository)
}

func aptRepository(h *machine.Host, p *aptRepositoryParams) (*aptRepositoryResult, error) {
	source, stem, err := p.source(h)
	if err != nil {
		return nil, err
	}
	edits, err := p.plan(h, source, stem)
	result := &aptRepositoryResult{Repo: p.Repo, State: p.State}
	if err != nil || edits == nil {
		return result, err
	}
	if err := p.apply(h, edits); err != nil {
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

// parseSourceLine returns a line's source with single blanks, even if it is commented out; or "".
func parseSourceLine(line string) (source string, enabled bool) {
	line, disabled := strings.CutPrefix(strings.TrimSpace(line), "#")
	line, _, _ = strings.Cut(line, "#")
	words := strings.Fields(line)
	if len(words) == 0 || words[0] != "deb" && words[0] != "deb-src" {
		return "", false
	}
	return strings.Join(words, " "), !disabled
}

func (p *aptRepositoryParams) plan(h *machine.Host, source, stem string) ([]sourceEdit, error) {
	matcher := func(wantEnabled bool) func(string) bool {
		return func(line string) bool {
			found, enabled := parseSourceLine(line)
			return found == source && enabled == wantEnabled
		}
	}
	var edits []sourceEdit
	for _, path := range append([]string{"/etc/apt/sources.list"}, h.Glob(sourcesFolder+"/*.list")...) {
		before, err := h.Read(path)
		lines := machine.Lines(before)
		isActive, commented := slices.ContainsFunc(lines, matcher(true)), slices.IndexFunc(lines, matcher(false))
		switch {
		case err != nil || p.State == "present" && isActive:
			return nil, err
		case isActive:
			edits = append(edits, sourceEdit{path: path, before: before, after: machine.Text(slices.DeleteFunc(lines, matcher(true)))})
		case p.State == "present" && commented >= 0 && edits == nil:
			lines[commented] = strings.TrimLeft(lines[commented], "# \t")
			edits = append(edits, sourceEdit{path: path, before: before, after: machine.Text(lines)})
		}
	}
	if p.State == "absent" || edits != nil {
		return edits, nil
	}
	path := p.newFile(stem)
	before, err := h.Read(path)
	return []sourceEdit{{path, before, machine.Text(append(machine.Lines(before), source)), &fsutil.Attrs{Mode: p.Mode}}}, err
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

func (p *aptRepositoryParams) apply(h *machine.Host, edits []sourceEdit) (err error) {
	if h.Check {
		return nil
	}
	if archive, ok := parsePPA(p.Repo); ok && p.State == "present" {
		err = archive.trust(h, p.ValidateCerts)
	}
	for _, edit := range edits {
		if err == nil {
			err = putSource(h, edit.path, edit.after, edit.attrs)
		}
	}
	if err == nil && p.UpdateCache {
		err = p.update(h, defaultLockTimeout)
	}
	if err != nil {
		// A source that does not work would fail every later update.
		for _, edit := range edits {
			err = errors.Join(err, putSource(h, edit.path, edit.before, nil))
		}
	}
	return err
}

func putSource(h *machine.Host, path, content string, attrs *fsutil.Attrs) error {
	if content == "" {
		return h.Remove(path)
	}
	_, err := h.Update(path, content, attrs)
	return err
}
