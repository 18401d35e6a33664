// Package pypath handles paths as Python's os.path and glob do, where Go's own functions answer differently.
package pypath

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/nss"
)

// Split returns the folder and the last name, which is empty after a trailing slash.
func Split(name string) (dir, base string) {
	dir, base = path.Split(name)
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		dir = trimmed
	}
	return dir, base
}

// Dir is the folder of Split, or "." for a bare name. It keeps a "..", which filepath.Dir drops even after a link.
func Dir(name string) string {
	dir, _ := Split(name)
	// With a final dot, Lstat would follow a link and Mkdir would fail.
	for strings.HasSuffix(dir, "/.") {
		dir, _ = Split(dir)
	}
	return cmp.Or(dir, ".")
}

// SplitExt cuts before the last dot of the last name. Leading dots do not count.
func SplitExt(name string) (root, ext string) {
	_, base := Split(name)
	ext = path.Ext(strings.TrimLeft(base, "."))
	return strings.TrimSuffix(name, ext), ext
}

// Join cleans nothing, and starts again at each absolute part.
func Join(parts ...string) string {
	joined := ""
	for _, part := range parts {
		switch {
		case strings.HasPrefix(part, "/"):
			joined = part
		case joined == "" || strings.HasSuffix(joined, "/"):
			joined += part
		default:
			joined += "/" + part
		}
	}
	return joined
}

// Norm is path.Clean, but keeps exactly two leading slashes.
func Norm(name string) string {
	if strings.HasPrefix(name, "//") && !strings.HasPrefix(name, "///") {
		return "/" + path.Clean(name)
	}
	return path.Clean(name)
}

// Abs returns name as a clean, absolute path, or as it is if the working folder has gone.
func Abs(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		return absolute
	}
	return name
}

// Real returns name as an absolute path with every link resolved. What it leads to need not exist.
func Real(name string) string { return RealBy(name, os.Readlink) }

// RealBy is Real, with the function that reads a link.
func RealBy(name string, readlink func(string) (string, error)) string {
	const maxLinks = 40
	if !path.IsAbs(name) {
		here, _ := os.Getwd()
		name = here + "/" + name
	}
	resolved, links := "/", 0
	for name != "" {
		var step string
		step, name, _ = strings.Cut(name, "/")
		next := path.Join(resolved, step)
		target, err := readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		if path.IsAbs(target) {
			resolved = "/"
		}
		name, links = target+"/"+name, links+1
	}
	return resolved
}

// ExpandVars expands $NAME and ${NAME}, where lookup knows the name.
func ExpandVars(text string, lookup func(name string) (string, bool)) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		if !found {
			return out.String() + text
		}
		name := after[:len(after)-len(strings.TrimLeftFunc(after, isNameRune))]
		length := len(name)
		if end := strings.IndexByte(after, '}'); strings.HasPrefix(after, "{") && end > 0 {
			name, length = after[1:end], end+1
		}
		replacement, ok := lookup(name)
		if !ok {
			replacement = "$" + after[:length]
		}
		out.WriteString(before + replacement)
		text = after[length:]
	}
}

func isNameRune(r rune) bool {
	return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

// ExpandUser expands a leading ~ or ~user, where homeOf gives a folder for the name.
func ExpandUser(name string, homeOf func(account string) string) string {
	if !strings.HasPrefix(name, "~") {
		return name
	}
	account, _, _ := strings.Cut(name[1:], "/")
	home := homeOf(account)
	if home == "" {
		return name
	}
	if expanded := strings.TrimRight(home, "/") + name[1+len(account):]; expanded != "" {
		return expanded
	}
	return "/"
}

// Expand expands the variables of this process's environment, and then a leading ~.
func Expand(name string) string { return ExpandUser(ExpandVars(name, os.LookupEnv), Home) }

// Home returns an account's folder, or "". The empty name stands for this process's.
func Home(account string) string {
	if home := os.Getenv("HOME"); account == "" && home != "" {
		return home
	}
	return AccountHome(account)
}

// AccountHome is Home, whatever $HOME says.
func AccountHome(account string) string {
	if account == "" {
		found, _ := nss.CurrentUser()
		return found.Home
	}
	found, _ := nss.UserByName(account)
	return found.Home
}
