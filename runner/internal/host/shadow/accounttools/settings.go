package accounttools

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
)

// settings are those of login.defs or /etc/default/useradd.
type settings map[string]string

// readText gives no text for a file that is missing.
func readText(files host.FS, path string) (string, error) {
	content, err := files.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(content), err
}

func readLoginDefs(files host.FS) (settings, error) {
	text, err := readText(files, "/etc/login.defs")
	found := settings{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		end := strings.IndexAny(line, " \t")
		if end > 0 {
			found[line[:end]], _, _ = strings.Cut(strings.TrimLeft(line[end:], " \t\""), `"`)
		}
	}
	return found, err
}

func readUseraddDefaults(files host.FS) (settings, error) {
	text, err := readText(files, "/etc/default/useradd")
	found := settings{}
	for line := range strings.Lines(text) {
		if name, text, assigns := strings.Cut(strings.TrimSuffix(line, "\n"), "="); assigns {
			found[name] = text
		}
	}
	return found, err
}

// number reads a setting in C's notation, where a leading 0 means octal.
func (s settings) number(name string, usual int) int {
	n, err := strconv.ParseInt(s[name], 0, 0)
	if err != nil {
		return usual
	}
	return int(n)
}

func (s settings) says(name string) bool { return strings.EqualFold(s[name], "yes") }

// sourcesOf returns the words that nsswitch.conf has for a database.
func sourcesOf(files host.FS, database string) []string {
	text, _ := readText(files, "/etc/nsswitch.conf") // the C library too goes on without it
	sources := []string{"files"}
	if database == "hosts" {
		sources = append(sources, "dns")
	}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		if name, words, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == database {
			sources = strings.Fields(words)
		}
	}
	return sources
}

// isFiles takes compat for files, which it is unless they have irregular lines.
func isFiles(source string) bool { return source == "files" || source == "compat" }

func isAction(word string) bool { return strings.ContainsAny(word, "[=]") }
