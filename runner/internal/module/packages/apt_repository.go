package packages

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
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

func init() {
	machine.Define(modspec.Spec{
		Name: "apt_repository", Summary: "Adds and removes one-line apt sources.", Notes: "Fetching a PPA's key was not tried against Launchpad.",
		Traits: modspec.Probed,
	}, machine.InTurn("apt's sources", aptRepository))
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
	if err := p.apply(h, source, edits); err != nil {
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

// notInFileNames matches what is in brackets, and a scheme.
var notInFileNames = once.Regexp(`\[[^\]]+\]|\w+://`)

// source returns the line that the task means, and the text that its file is named after.
func (p *aptRepositoryParams) source(h *machine.Host) (source sourceLine, stem string, err error) {
	if p.Repo == "" {
		return source, "", errors.New("Please set argument 'repo' to a non-empty value")
	}
	if archive, ok := parsePPA(p.Repo); ok {
		codename, err := ubuntuCodename(h, p.Codename)
		source, _ = parseSourceLine(archive.source(codename))
		return source, p.Repo + "_" + codename, err
	}
	source, enabled := parseSourceLine(p.Repo)
	words := strings.Fields(notInFileNames().ReplaceAllString(source.text, ""))
	if !enabled || len(words) < 2 {
		return source, "", fmt.Errorf("Invalid repository string: %s", p.Repo)
	}
	return source, words[1][strings.LastIndexByte(words[1], '@')+1:], nil
}

// plan picks the files to edit.
func (p *aptRepositoryParams) plan(h *machine.Host, source sourceLine, stem string) ([]sourceEdit, error) {
	files, err := askSourceFiles(h)
	if err != nil {
		return nil, err
	}
	own := p.newFile(files.folder, stem)
	paths := files.list(h)
	if p.State == "present" {
		paths = slices.DeleteFunc(paths, func(path string) bool { return !files.isRead(path) })
	}
	if !slices.Contains(paths, own) {
		paths = append(paths, own)
	}
	var active, dormant []sourceEdit
	for _, path := range paths {
		text, err := h.Read(path)
		if err != nil {
			return nil, err
		}
		lines := sourceLines(text)
		isActive := slices.ContainsFunc(lines, source.isActiveOn)
		switch {
		case isActive && p.State == "present" && source.edit(text, true) == text:
			return nil, nil
		case isActive:
			active = append(active, sourceEdit{path: path})
		case slices.ContainsFunc(lines, source.isCommentOn):
			dormant = append(dormant, sourceEdit{path: path})
		}
	}
	switch {
	case p.State == "absent" || active != nil:
		return active, nil
	case dormant != nil:
		return dormant[:1], nil
	case !files.isRead(own):
		h.Warnf("apt does not read %s: it takes files in %s whose names have only letters, digits and _-:.", own, files.folder)
	}
	return []sourceEdit{{path: own, attrs: &fsutil.Attrs{Mode: p.Mode}}}, nil
}

func (p *aptRepositoryParams) newFile(folder, stem string) string {
	name := strings.Join(strings.FieldsFunc(stem, func(r rune) bool { return !isAlphanumeric(r) }), "_")
	if p.Filename != nil {
		name = *p.Filename
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name + ".list")
	}
	return filepath.Join(folder, name+".list")
}

func isAlphanumeric(r rune) bool {
	return r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

func (p *aptRepositoryParams) apply(h *machine.Host, source sourceLine, edits []sourceEdit) (err error) {
	present := p.State == "present"
	if archive, ok := parsePPA(p.Repo); ok && present && !h.Check {
		err = archive.trust(h, p.ValidateCerts)
	}
	var done []*sourceEdit
	for i := 0; i < len(edits) && err == nil; i++ {
		err = edits[i].apply(h, source, present)
		if err == nil {
			done = append(done, &edits[i])
		}
	}
	if err == nil && p.UpdateCache && !h.Check {
		err = p.update(h, defaultLockTimeout)
	}
	failed := err != nil
	for _, edit := range done {
		if failed {
			// A source that does not work would fail every later update.
			err = errors.Join(err, edit.undo(h, source, present))
		} else if edit.after == "" {
			err = errors.Join(err, edit.removeIfEmpty(h))
		}
	}
	return err
}
