package accounts

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/module/textfile"
	"hoist/runner/internal/protocol/modspec"
)

type authorizedKeyParams struct {
	User          string  `arg:"user,required" out:"user" doc:"The account that the keys open."`
	Key           string  `arg:"key,required" out:"key" doc:"Public keys, one a line, or an http(s):// or file:// address that holds them."`
	State         string  `arg:"state" default:"present" choices:"absent,present" out:"state" doc:"Whether the keys should be listed."`
	KeyOptions    *string `arg:"key_options" out:"key_options" doc:"Options to put before each key, in place of its own."`
	Comment       *string `arg:"comment" out:"comment" doc:"A comment to put after each key, in place of its own."`
	Exclusive     bool    `arg:"exclusive" default:"false" out:"exclusive" doc:"Remove every other line."`
	Path          *string `arg:"path,path" out:"path" doc:"The file. By default ~/.ssh/authorized_keys of the user."`
	ManageDir     bool    `arg:"manage_dir" default:"true" out:"manage_dir" doc:"Make the file's folder private to the user."`
	Follow        bool    `arg:"follow" default:"false" out:"follow" doc:"If the file is a link, write to its target rather than replace it."`
	ValidateCerts bool    `arg:"validate_certs" default:"true" out:"validate_certs" doc:"Verify the certificate of an https address."`
}

type authorizedKeyResult struct {
	machine.Result
	*authorizedKeyParams
	KeyFile string `out:"keyfile"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "authorized_key", Collection: "ansible.posix", Summary: "Adds and removes the SSH keys that may log in as a user.",
		Traits: modspec.Probed,
	}, authorizedKey)
}

func authorizedKey(h *machine.Host, p *authorizedKeyParams) (*authorizedKeyResult, error) {
	keys, err := p.keys(h)
	if err != nil {
		return nil, err
	}
	owner, path, err := p.locate(h)
	if err != nil {
		return nil, err
	}
	result := &authorizedKeyResult{authorizedKeyParams: p, KeyFile: path}
	err = h.Edit(path, func(f *machine.File) error {
		after := p.edit(f.Text, keys)
		if after == f.Text {
			return nil
		}
		if !h.Check {
			if err := p.save(h, f, owner, path, after); err != nil {
				return err
			}
		}
		result.Changed = true
		if h.Diff {
			result.Change = &host.Diff{Before: f.Text, After: after, BeforeHeader: path, AfterHeader: path}
		}
		return nil
	})
	return result, err
}

func (p *authorizedKeyParams) keys(h *machine.Host) ([]keyLine, error) {
	text := p.Key
	if strings.HasPrefix(text, "http") || strings.HasPrefix(text, "file:") {
		var err error
		text, err = h.Fetch(strings.TrimSpace(text), p.ValidateCerts)
		if err != nil {
			return nil, fmt.Errorf("cannot get the key: %w", err)
		}
	}
	var keys []keyLine
	for _, line := range machine.Lines(strings.TrimPrefix(text, textfile.BOM)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		key := parseKeyLine(line)
		if key.blob == "" {
			return nil, fmt.Errorf("invalid key specified: %s", line)
		}
		if p.KeyOptions != nil {
			key.options = splitUnquoted(strings.TrimSpace(*p.KeyOptions), ",")
		}
		if p.Comment != nil {
			key.comment = strings.TrimSpace(*p.Comment)
		}
		if strings.ContainsAny(key.String(), "\r\n") {
			return nil, errors.New("'key_options' and 'comment' must each be one line")
		}
		written := parseKeyLine(key.String())
		if written.blob != key.blob || written.broken && p.State == "present" {
			return nil, fmt.Errorf("sshd would not read the options %s: each quote must be closed, and blanks must be in quotes", strings.Join(key.options, ","))
		}
		keys = append(slices.DeleteFunc(keys, written.grantsAs), written)
	}
	return keys, nil
}

func (p *authorizedKeyParams) locate(h *machine.Host) (owner host.Account, path string, err error) {
	if err := machine.CheckName("user", p.User); err != nil {
		return nil, "", err
	}
	owner, err = lookUp(h, host.Passwd, p.User, false)
	switch {
	case err != nil:
		return nil, "", err
	case p.Path != nil && (owner != nil || h.Check):
		return owner, *p.Path, nil
	case owner != nil:
		return owner, filepath.Join(owner.Text(host.FieldHome), ".ssh/authorized_keys"), nil
	case h.Check:
		return nil, "", fmt.Errorf("the user %s does not exist yet, so check mode needs 'path'", p.User)
	}
	return nil, "", fmt.Errorf("Failed to lookup user %s: no such user", p.User)
}

// edit leaves the lines that stay as they were written.
func (p *authorizedKeyParams) edit(before string, keys []keyLine) string {
	var lines []string
	missing := slices.Clone(keys)
	for text := range strings.Lines(before) {
		line := parseKeyLine(text)
		isNamed := slices.ContainsFunc(keys, func(key keyLine) bool { return key.blob == line.blob })
		switch {
		case p.State == "present" && slices.ContainsFunc(keys, line.equals):
			lines = append(lines, text)
			missing = slices.DeleteFunc(missing, line.equals)
		case isNamed: // sshd obeys the first line that fits, so a copy with other options goes too
		case p.State == "absent" || !p.Exclusive:
			lines = append(lines, text)
		}
	}
	ending := textfile.Ending(before)
	if p.State == "present" {
		for _, key := range missing {
			lines = append(lines, key.String()+ending)
		}
	}
	return textfile.Join(lines, ending)
}

func (p *authorizedKeyParams) save(h *machine.Host, f *machine.File, owner host.Account, path, content string) error {
	if err := p.prepareFolder(h, owner, pypath.Dir(path)); err != nil {
		return err
	}
	attrs := h.Owned(owner.Number(host.FieldID), owner.Number(host.FieldPrimary), 0o600)
	_, err := f.Write(content, fsutil.WriteOptions{Attrs: attrs, ReplaceLink: !p.Follow})
	return err
}

func (p *authorizedKeyParams) prepareFolder(h *machine.Host, owner host.Account, folder string) error {
	if !p.ManageDir {
		return h.FS.MkdirAll(folder, 0o755)
	}
	if err := ensureKeyFolder(h, owner, folder); err != nil {
		return err
	}
	// A user could point a link at a folder of root's, and so be given it.
	if info, err := h.FS.Lstat(folder); err != nil || !info.IsDir() {
		return err
	}
	return errors.Join(giveTo(h.FS, owner, folder), h.FS.Chmod(folder, 0o700))
}
