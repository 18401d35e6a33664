package project

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/lang/yaml"
)

// maxEarlyFile is the size up to which a file is looked into before anything needs it.
const maxEarlyFile = 4 << 20

// Vaults finds the vaults that a run has not come to, since a host may have their values from an earlier run.
// Nothing is read until there is text to mask. A file's faults are left to whoever needs that file.
type Vaults struct {
	secrets *secret.Set
	// quiet is nil in a run without a vault password.
	quiet *yaml.Loader
	seen  sync.Map
}

// Wanted reports whether the run could open any vault.
func (v *Vaults) Wanted() bool { return v.quiet != nil }

// Beside notes the vaults in a folder's group_vars and host_vars.
func (v *Vaults) Beside(dir string) {
	v.below(filepath.Join(dir, "group_vars"), v.openData)
	v.below(filepath.Join(dir, "host_vars"), v.openData)
}

// InRole notes the vaults of a role, or those in the same folders beside a playbook.
func (v *Vaults) InRole(dir string) {
	for _, folder := range []string{"vars", "defaults", "tasks", "handlers"} {
		v.below(filepath.Join(dir, folder), v.openData)
	}
	v.below(filepath.Join(dir, "files"), v.openFile)
	v.below(filepath.Join(dir, "templates"), v.openTemplate)
}

// InRoles is InRole for each role in a folder.
func (v *Vaults) InRoles(dir string) {
	v.once("roles in "+dir, func() {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			v.InRole(filepath.Join(dir, entry.Name()))
		}
	})
}

// Matching notes the vaults in the files of variables that match a pattern.
func (v *Vaults) Matching(pattern string) {
	v.once("matches of "+pattern, func() {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			v.file(path, v.openData)
		}
	})
}

func (v *Vaults) once(key string, look func()) {
	if !v.Wanted() {
		return
	}
	if _, seen := v.seen.LoadOrStore(key, true); !seen {
		v.secrets.AddSealed(look)
	}
}

func (v *Vaults) below(dir string, open func(path string)) {
	v.once("files in "+dir, func() {
		// The slash follows a link to the folder.
		_ = filepath.WalkDir(dir+"/", func(path string, _ fs.DirEntry, _ error) error {
			v.file(path, open)
			return nil
		})
	})
}

func (v *Vaults) file(path string, open func(path string)) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxEarlyFile {
		v.once(path, func() { open(path) })
	}
}

// openData opens a file of variables or tasks. The loader notes its !vault strings in turn.
func (v *Vaults) openData(path string) {
	if !slices.Contains([]string{"", ".yml", ".yaml", ".json"}, strings.ToLower(filepath.Ext(path))) {
		v.openFile(path)
		return
	}
	raw, _ := os.ReadFile(path)
	if !bytes.Contains(raw, []byte("$ANSIBLE_VAULT;")) {
		return
	}
	if _, err := v.quiet.LoadFile(path); err != nil {
		v.openFile(path)
	}
}

func (v *Vaults) openFile(path string)     { v.secrets.AddFile(v.plainText(path)) }
func (v *Vaults) openTemplate(path string) { v.secrets.AddTemplate(v.plainText(path)) }

// plainText returns "" unless the file is a vault that opens.
func (v *Vaults) plainText(path string) string {
	if !yaml.IsVaultFile(path) {
		return ""
	}
	data, _, _ := v.quiet.ReadPlain(path)
	return string(data)
}
