package project

import (
	"io/fs"
	"os"
	"path/filepath"

	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/project/inventory"
)

// A vault's password that is shorter may well be an ordinary word, and nothing in a run has cause to print it.
const minVaultPassword = 8

// notePasswords remembers the passwords that are known before any play: those of the settings, of -e and of the inventory.
func (p *Project) notePasswords() {
	cfg := p.Config
	for _, password := range []string{cfg.BecomePass, cfg.SudoPass, cfg.SuPass, cfg.PrivateKey, cfg.PrivateKeyPassphrase} {
		p.Secrets.AddPassword(password)
	}
	for _, key := range p.Keyring.Secrets {
		if len(key.Password) >= minVaultPassword {
			p.Secrets.AddPassword(string(key.Password))
		}
	}
	p.Secrets.NotePasswords(p.ExtraVars)
	for _, vars := range p.Inventory.SourceVars() {
		p.Secrets.NotePasswords(vars)
	}
	for _, dir := range p.Inventory.SourceDirs() {
		p.NotePasswordsBeside(dir)
	}
	p.Secrets.IsHost = func(name string) bool { return inventory.IsLocalhost(name) || p.Inventory.Host(name) != nil }
	// A group that a play makes may be named after a secret.
	p.Secrets.IsGroup = p.Inventory.IsSourceGroup()
}

// NotePasswordsBeside remembers the passwords in a folder's group_vars and host_vars, even of hosts that no play will have.
// It decrypts nothing yet, and leaves a file's faults to whoever needs that file.
func (p *Project) NotePasswordsBeside(dir string) {
	dir, _ = filepath.Abs(dir)
	if p.skimmed[dir] {
		return
	}
	p.skimmed[dir] = true
	p.Vaults.Beside(dir)
	quiet := &yaml.Loader{Secrets: p.Secrets}
	for _, folder := range []string{"group_vars", "host_vars"} {
		// The slash follows a link to the folder.
		_ = filepath.WalkDir(filepath.Join(dir, folder)+"/", func(path string, _ fs.DirEntry, _ error) error {
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
				return nil
			}
			if text, err := os.ReadFile(path); err == nil && secret.MentionsPassword(string(text)) {
				_, _ = quiet.Load(string(text), path)
			}
			return nil
		})
	}
}
