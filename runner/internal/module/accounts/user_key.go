package accounts

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"hoist/runner/internal/base/event"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/wire"
)

type keyFields struct {
	Fingerprint string  `out:"ssh_fingerprint"`
	KeyFile     string  `out:"ssh_key_file"`
	PublicKey   *string `out:"ssh_public_key"`
}

func (a *account) ensureKey() error {
	path := cmp.Or(a.KeyFile, ".ssh/id_"+a.KeyType)
	if home := a.entry.Text(host.FieldHome); !filepath.IsAbs(path) {
		if !a.FS.Exists(home) && !a.Check {
			return fmt.Errorf("the home folder of %s does not exist, so it can hold no SSH key", a.Name)
		}
		path = filepath.Join(home, path)
	}
	if a.Force || !a.FS.Exists(path) && !a.FS.Exists(path+".pub") {
		if a.Previewing() && !a.Check {
			return a.did(a.foreseeKey(path))
		}
		if err := a.did(a.generateKey(path)); err != nil {
			return err
		}
	}
	a.result.keyFields = &keyFields{KeyFile: path}
	if a.FS.Exists(path) {
		out, err := a.About(path, path+".pub").Ask("ssh-keygen", "-l", "-f", path)
		if err != nil {
			return err
		}
		a.result.Fingerprint = strings.TrimSpace(cmp.Or(out.Stdout, out.Stderr))
	}
	if public, _ := a.Read(path + ".pub"); strings.HasPrefix(public, "ssh-") || strings.HasPrefix(public, "ecdsa-") || strings.HasPrefix(public, "sk-") {
		a.result.PublicKey = new(strings.TrimSpace(public))
	}
	return nil
}

// foreseeKey stands for generateKey in a preview, as a key is a matter of chance.
func (a *account) foreseeKey(path string) error {
	command := a.keygenCommand(path)
	command.Effect = "makes an SSH key"
	if _, err := a.Must(command); err != nil {
		return err
	}
	if err := ensureKeyFolder(a.Host, a.entry, pypath.Dir(path)); err != nil {
		return err
	}
	for _, file := range []string{path, path + ".pub"} {
		change := event.Change{Action: event.Add, Kind: "file", Name: file, Detail: "new " + a.KeyType + " key"}
		if a.FS.Exists(file) {
			change.Action = event.Modify
		}
		a.Foresee(wire.Change{Change: change, After: strings.Join(command.Argv, " ")})
		a.Obscure(file)
	}
	a.result.keyFields = &keyFields{KeyFile: path, PublicKey: new("")}
	a.Varies("ssh_fingerprint", "ssh_public_key")
	return nil
}

// generateKey has ssh-keygen write in a private folder, because it would follow the user's links.
func (a *account) generateKey(path string) error {
	if a.Check {
		return nil
	}
	scratch, err := a.FS.MkdirTemp("", "hoist-key-")
	if err != nil {
		return err
	}
	defer func() { _ = a.FS.RemoveAll(scratch) }()
	made := filepath.Join(scratch, "key")
	if _, err := a.Must(a.keygenCommand(made)); err != nil {
		return err
	}
	if err := ensureKeyFolder(a.Host, a.entry, pypath.Dir(path)); err != nil {
		return err
	}
	for suffix, mode := range map[string]fs.FileMode{"": 0o600, ".pub": 0o644} {
		content, err := a.FS.ReadFile(made + suffix)
		if err != nil {
			return err
		}
		if err := a.WriteOwned(path+suffix, string(content), a.entry.Number(host.FieldID), a.entry.Number(host.FieldPrimary), mode); err != nil {
			return err
		}
	}
	return nil
}

func (a *account) keygenCommand(path string) host.Command {
	comment := a.KeyComment
	if comment == nil {
		hostname, _ := a.Process.Hostname()
		comment = new("ansible-generated on " + hostname)
	}
	return host.Command{
		Argv: machine.Argv{"ssh-keygen", "-q", "-t", a.KeyType, "-C", *comment, "-f", path}.If(a.KeyBits > 0, "-b", strconv.Itoa(a.KeyBits)),
		// With no terminal and no helper to ask, ssh-keygen reads the passphrase, twice, from its input.
		Stdin: strings.NewReader(strings.Repeat(a.KeyPassphrase+"\n", 2)),
		Env:   []string{"SSH_ASKPASS_REQUIRE=never", "DISPLAY="},
	}
}

func ensureKeyFolder(h *machine.Host, user host.Account, folder string) error {
	if h.FS.Exists(folder) {
		return nil
	}
	if err := h.FS.Mkdir(folder, 0o700); err != nil && h.FS.IsDir(folder) {
		return nil // another task made it meanwhile
	} else if err != nil {
		return err
	}
	if err := h.Relabel(folder); err != nil {
		return err
	}
	return giveTo(h.FS, user, folder)
}
