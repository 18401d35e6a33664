package facts

import (
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"hoist/runner/internal/host"
)

// tree is the folder that stands for the host's root: "" on a real host, a folder of samples in tests.
// Facts are best effort, so what cannot be read is empty.
type tree struct {
	fsys host.FS
	root string
}

func (t tree) path(name string) string { return t.root + name }

// read returns a file's text, without the blanks around it.
func (t tree) read(name string) string {
	// Opening a FIFO would otherwise wait for a writer.
	file, err := t.fsys.OpenFile(t.path(name), syscall.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(file)
	return strings.TrimSpace(string(data))
}

// optional is read, with nil for nothing.
func (t tree) optional(name string) *string {
	if text := t.read(name); text != "" {
		return &text
	}
	return nil
}

func (t tree) number(name string) int { return atoi(t.read(name)) }

func (t tree) lines(name string) []string {
	if text := t.read(name); text != "" {
		return strings.Split(text, "\n")
	}
	return nil
}

func (t tree) exists(name string) bool {
	_, err := t.fsys.Stat(t.path(name))
	return err == nil
}

// list returns the names in a folder, sorted.
func (t tree) list(folder string) []string {
	names := t.unsorted(folder)
	slices.Sort(names)
	return names
}

func (t tree) unsorted(folder string) []string {
	file, err := t.fsys.OpenFile(t.path(folder), syscall.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	names, _ := file.Readdirnames(0)
	return names
}

// target returns the last element of what a link finally points to, or "" if name is no link.
func (t tree) target(name string) string {
	target, err := t.fsys.Readlink(t.path(name))
	if err != nil {
		return ""
	}
	if resolved, err := t.fsys.Resolve(t.path(name)); err == nil {
		target = resolved
	}
	return filepath.Base(target)
}

// settings reads NAME=value lines, as in os-release.
func (t tree) settings(name string) map[string]string { return pairs(t.lines(name), "=") }

func pairs(lines []string, separator string) map[string]string {
	found := map[string]string{}
	for _, line := range lines {
		if key, text, ok := strings.Cut(line, separator); ok {
			found[strings.TrimSpace(key)] = strings.Trim(strings.TrimSpace(text), `"'`)
		}
	}
	return found
}

func atoi(text string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(text))
	return n
}

func firstWord(text string) string {
	for word := range strings.FieldsSeq(text) {
		return word
	}
	return ""
}

func before(text, separator string) string {
	head, _, _ := strings.Cut(text, separator)
	return head
}

// between returns what the first pair of brackets holds.
func between(text, opening, closing string) string {
	_, rest, _ := strings.Cut(text, opening)
	if inner, _, ok := strings.Cut(rest, closing); ok {
		return inner
	}
	return ""
}
