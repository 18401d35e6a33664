package fsutil

import (
	"fmt"
	"io/fs"
	"strings"

	"hoist/runner/internal/host"
)

type inodeFlag struct {
	letter rune
	bit    uint32
	name   string
}

// inodeFlags are in the order that lsattr prints them.
var inodeFlags = [...]inodeFlag{
	{'s', 0x1, "zero"}, {'u', 0x2, "undelete"}, {'S', 0x8, "synchronous"}, {'D', 0x10000, "dirsync"},
	{'i', 0x10, "immutable"}, {'a', 0x20, "append"}, {'d', 0x40, "nodump"}, {'A', 0x80, "noatime"},
	{'c', 0x4, "compressed"}, {'E', 0x800, "encrypted"}, {'j', 0x4000, "journaled"}, {'I', 0x1000, "indexed"},
	{'t', 0x8000, "notail"}, {'T', 0x20000, "blockroot"}, {'e', 0x80000, "extents"}, {'C', 0x800000, "nocow"},
	{'x', 0x2000000, ""}, {'F', 0x40000000, ""}, {'N', 0x10000000, "inline"}, {'P', 0x20000000, ""},
	{'V', 0x100000, ""}, {'m', 0x400, ""},
}

const (
	// The filesystem manages E, I, e, N and V itself.
	managedFlags = 0x800 | 0x1000 | 0x80000 | 0x10000000 | 0x100000
	lockingFlags = 0x10 | 0x20
)

// Flags are a file's chattr flags.
type Flags uint32

// String returns the flags' letters.
func (f Flags) String() string {
	var letters []rune
	for _, flag := range inodeFlags {
		if uint32(f)&flag.bit != 0 {
			letters = append(letters, flag.letter)
		}
	}
	return string(letters)
}

// Names returns the flags' long names.
func (f Flags) Names() []string {
	var names []string
	for _, flag := range inodeFlags {
		if uint32(f)&flag.bit != 0 && flag.name != "" {
			names = append(names, flag.name)
		}
	}
	return names
}

func flagOf(letter rune) Flags {
	for _, flag := range inodeFlags {
		if flag.letter == letter {
			return Flags(flag.bit)
		}
	}
	return 0
}

// resolveFlags returns the flags that an `attributes` parameter gives to a file that has current.
func resolveFlags(text string, current Flags) (Flags, error) {
	letters := strings.TrimLeft(text, "+-=")
	var named Flags
	for _, letter := range letters {
		if flagOf(letter) == 0 {
			return 0, fmt.Errorf("chattr failed: %q in attributes '%s' is not a flag", letter, text)
		}
		named |= flagOf(letter)
	}
	switch {
	case letters == "":
		return current, nil
	case text[0] == '+':
		return current | named, nil
	case text[0] == '-':
		return current &^ named, nil
	}
	return current&managedFlags | named, nil
}

// ReadFlags returns the chattr flags of a regular file or folder, and its version number if it has one.
func ReadFlags(fsys host.FS, path string) (Flags, *uint32, error) {
	bits, version, err := fsys.Flags(path)
	return Flags(bits), version, err
}

// applyFlags sets the flags: early if that unlocks the file, and otherwise when it is called again.
func (a *Attrs) applyFlags(c *host.Call, path string, info fs.FileInfo, changes *Changes, early bool) error {
	if a.Attributes == "" || !info.IsDir() && !info.Mode().IsRegular() {
		return nil
	}
	current, _, readErr := ReadFlags(c.FS, path)
	wanted, err := resolveFlags(a.Attributes, current)
	if err != nil || wanted == current || early && current&^wanted&lockingFlags == 0 {
		return err
	}
	if readErr != nil {
		return fmt.Errorf("chattr failed: %w", readErr)
	}
	changes.Add("attributes", current.String(), wanted.String())
	if c.Check {
		return nil
	}
	if err := c.FS.SetFlags(path, uint32(wanted)); err != nil {
		return fmt.Errorf("chattr failed: %w", err)
	}
	return nil
}
