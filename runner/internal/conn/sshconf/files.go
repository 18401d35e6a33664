package sshconf

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/filestamp"
)

const maxIncludeDepth = 16

// directive is one line of a configuration file, or one option.
type directive struct {
	// name is the keyword as it was written.
	name, keyword, text string
	words               []string
}

// parseDirective reads "Keyword value" or "Keyword=value".
func parseDirective(line string) directive {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line+" ", " \t=")
	text := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line[end:]), "="))
	return directive{name: line[:end], keyword: canonical(line[:end]), text: text, words: splitWords(text)}
}

func (d directive) isStructure() bool {
	return d.keyword == "host" || d.keyword == "match" || d.keyword == "include"
}

// file is one configuration file.
type file struct {
	directives []directive
	// doubt is a line that OpenSSH may refuse, whichever host it is for.
	doubt string
}

func parseFile(content string, _ filestamp.Stamp) file {
	var f file
	for line := range strings.Lines(content) {
		d := parseDirective(line)
		if text := strings.TrimSpace(line); text == "" || text[0] == '#' {
			continue
		}
		f.directives = append(f.directives, d)
		if f.doubt == "" && (len(d.words) == 0 || !d.isStructure() && d.doubtful()) {
			f.doubt = d.name
		}
	}
	return f
}

// source is a file to read, and the folder in which it includes others.
type source struct {
	path, base string
	// optional says that ssh goes on without it, and private that ssh minds who may write it.
	optional, private bool
}

// sources returns the files that ssh starts from, given the argument of -F.
func (r *Resolver) sources(named string) []source {
	userDir := filepath.Join(r.Home, ".ssh")
	switch named {
	case "none":
		return nil
	case "":
		system := filepath.Join(r.SystemDir, "ssh_config")
		if _, err := os.Stat(system); errors.Is(err, fs.ErrNotExist) {
			system = filepath.Join("/usr", system) // where openSUSE keeps its own
		}
		return []source{
			{path: filepath.Join(userDir, "config"), base: userDir, optional: true, private: true},
			{path: system, base: r.SystemDir, optional: true},
		}
	}
	return []source{{path: r.expandHome(named), base: userDir}}
}

func (r *Resolver) load(from source) (file, error) {
	f, err := r.files.Get(from.path, parseFile)
	if from.optional && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
		return file{}, nil
	} else if err != nil {
		return f, fmt.Errorf("the ssh configuration cannot be read: %w", err)
	}
	if from.private && othersMayWrite(filestamp.Of(from.path)) {
		f.doubt = "a file that others may write, " + from.path
	}
	return f, nil
}

func othersMayWrite(stamp filestamp.Stamp) bool {
	return stamp.IsRegular() && (stamp.Mode&0o022 != 0 || stamp.Owner != 0 && int(stamp.Owner) != os.Getuid())
}

// hasTokens reports whether an Include is one that newer releases of ssh expand.
func hasTokens(include directive) bool {
	return slices.ContainsFunc(include.words, func(pattern string) bool { return strings.ContainsAny(pattern, "%$") })
}

func (r *Resolver) included(include directive, base string) (sources []source) {
	for _, pattern := range include.words {
		pattern = r.expandHome(pattern)
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(base, pattern)
		}
		paths, _ := filepath.Glob(strings.ReplaceAll(pattern, "[!", "[^")) // a bad pattern matches nothing
		for _, path := range paths {
			info, err := os.Stat(path)
			if err == nil && !info.IsDir() && !hidden(pattern, path) {
				sources = append(sources, source{path: path, base: base, private: true})
			}
		}
	}
	return sources
}

// hidden reports whether a wildcard has matched the dot that starts a name, as it does not for ssh.
func hidden(pattern, path string) bool {
	return strings.Count(filepath.Clean(path), "/.") > strings.Count(filepath.Clean(pattern), "/.")
}

// walker gathers the directives that apply to one host.
type walker struct {
	*Resolver
	options options
	host    string
	// final is set during the second reading, which `Match final` asks for.
	final, wantsFinal bool
	// doubt is why OpenSSH has to be asked.
	doubt string
}

func (w *walker) read(sources []source, depth int) error {
	for _, from := range sources {
		if depth > maxIncludeDepth {
			return fmt.Errorf("%s is included more than %d deep", from.path, maxIncludeDepth)
		}
		f, err := w.load(from)
		if err != nil {
			return err
		}
		w.doubt = cmp.Or(w.doubt, f.doubt)
		if err := w.follow(f.directives, from.base, depth); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) follow(directives []directive, base string, depth int) error {
	applies := true
	for _, d := range directives {
		switch {
		case d.keyword == "host":
			applies = Match(d.words, w.host)
		case d.keyword == "match":
			applies = w.matches(d)
		case !applies:
		case d.keyword != "include":
			w.options.add(d.keyword, d.text)
		case hasTokens(d):
			w.doubt = cmp.Or(w.doubt, d.name)
		default:
			if err := w.read(w.included(d, base), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// matches knows the forms of Match that distributions ship.
func (w *walker) matches(d directive) bool {
	switch strings.ToLower(strings.Join(d.words, " ")) {
	case "all":
		return true
	case "final all":
		w.wantsFinal = true
		return w.final
	}
	w.doubt = cmp.Or(w.doubt, d.name)
	return false
}
