package filters

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/lang/template"
)

func init() {
	pathFilter("basename", func(path string) any { _, base := pypath.Split(path); return base })
	pathFilter("dirname", func(path string) any { dir, _ := pypath.Split(path); return dir })
	pathFilter("splitext", func(path string) any { root, ext := pypath.SplitExt(path); return value.Tuple{root, ext} })
	pathFilter("normpath", func(path string) any { return pypath.Norm(path) })
	pathFilter("expanduser", func(path string) any { return pypath.ExpandUser(path, pypath.Home) })
	pathFilter("expandvars", func(path string) any { return pypath.ExpandVars(path, os.LookupEnv) })
	Register("fileglob", "path", func(c *call) (any, error) {
		pattern := c.Text("path")
		fixed := pattern[:strings.IndexAny(pattern+"*", "*?[")]
		template.TemplarOf(c).ReadsFile(filepath.Dir(fixed))
		return fileGlob(pattern), nil
	})
	pathFilter("win_basename", func(path string) any { _, base := splitWindows(path); return base })
	pathFilter("win_dirname", func(path string) any { dir, _ := splitWindows(path); return dir })
	pathFilter("win_splitdrive", func(path string) any { drive, rest := splitDrive(path); return value.Tuple{drive, rest} })
	Register("realpath", "path, *, strict=False", func(c *call) (any, error) {
		if _, err := os.Stat(c.Text("path")); err != nil && c.Bool("strict") {
			return nil, err
		}
		return pypath.Real(c.Text("path")), nil
	})
	Register("relpath", "path, start=None", relativePath)
	Register("path_join", "paths", func(c *call) (any, error) {
		if path, ok := c.Input().(string); ok {
			return path, nil
		}
		paths, err := pathList(c.Input())
		return pypath.Join(paths...), err
	})
	Register("commonpath", "paths", commonPath)
}

func pathFilter(name string, run func(path string) any) {
	Register(name, "path", func(c *call) (any, error) { return run(c.Text("path")), nil })
}

func pathList(v any) (paths []string, err error) {
	items, ok := value.Items(v)
	if !ok {
		return nil, wrongType(v, "the filter expects string or sequence, got %s instead")
	} else if len(items) == 0 {
		return nil, errors.New("the sequence of paths is empty")
	}
	for _, item := range items {
		path, ok := item.(string)
		if !ok {
			return nil, wrongType(item, "each part of a path must be a string, not %s")
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func relativePath(c *call) (any, error) {
	if c.Text("path") == "" {
		return nil, errors.New("no path specified")
	}
	path, pathErr := filepath.Abs(c.Text("path"))
	start, startErr := filepath.Abs(textOr(c, "start", "."))
	if err := errors.Join(pathErr, startErr); err != nil {
		return nil, err
	}
	return filepath.Rel(start, path)
}

func commonPath(c *call) (any, error) {
	paths, err := pathList(c.Input())
	if _, isText := c.Input().(string); isText {
		return nil, errors.New("commonpath expects a sequence, not one path")
	} else if err != nil {
		return nil, err
	}
	var common []string
	for i, path := range paths {
		if filepath.IsAbs(path) != filepath.IsAbs(paths[0]) {
			return nil, errors.New("absolute and relative paths cannot be mixed")
		}
		names := slices.DeleteFunc(strings.Split(path, "/"), func(name string) bool { return name == "" || name == "." })
		if i == 0 {
			common = names
		}
		shared := 0
		for shared < min(len(common), len(names)) && common[shared] == names[shared] {
			shared++
		}
		common = common[:shared]
	}
	if filepath.IsAbs(paths[0]) {
		return "/" + strings.Join(common, "/"), nil
	}
	return strings.Join(common, "/"), nil
}

// splitDrive cuts after the C: or the \\server\share of a Windows path.
func splitDrive(path string) (drive, rest string) {
	const longUNC = `\\?\UNC\`
	normal := strings.ReplaceAll(path, "/", `\`)
	if !strings.HasPrefix(normal, `\\`) {
		if len(path) > 1 && path[1] == ':' && normal[0] != '\\' {
			return path[:2], path[2:]
		}
		return "", path
	}
	start := len(`\\`)
	if strings.HasPrefix(strings.ToUpper(normal), longUNC) {
		start = len(longUNC)
	}
	names := strings.SplitN(normal[start:], `\`, 3)
	if len(names) < 3 {
		return path, ""
	}
	end := len(path) - len(names[2]) - 1
	return path[:end], path[end:]
}

func splitWindows(path string) (dir, base string) {
	drive, rest := splitDrive(path)
	if strings.IndexAny(rest, `\/`) == 0 {
		drive, rest = drive+rest[:1], rest[1:]
	}
	cut := strings.LastIndexAny(rest, `\/`) + 1
	return drive + strings.TrimRight(rest[:cut], `\/`), rest[cut:]
}

func fileGlob(pattern string) any {
	// Python keeps doubled slashes only within the folder that the pattern starts from.
	if wildcard := strings.IndexAny(pattern, "*?["); wildcard >= 0 {
		folder, name := pypath.Split(pattern[:wildcard])
		pattern = pypath.Join(folder, name+pypath.Join(strings.Split(pattern[wildcard:], "/")...))
	}
	matches := fsutil.Glob(host.Real().FS, pattern)
	return value.Strings(slices.DeleteFunc(matches, func(path string) bool { return !pypath.IsFile(path) }))
}
