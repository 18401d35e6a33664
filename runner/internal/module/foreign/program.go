package foreign

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

//go:embed cold.py
var coldSource []byte

// tempDir makes a folder that only this user can enter.
func tempDir(c *host.Call, parents []string) (string, error) {
	var faults []error
	for _, parent := range append(slices.Clone(parents), c.FS.TempDir()) {
		parent = c.ExpandPath(parent)
		// A login's HOME may outlast su, and root must not make folders in it.
		if !filepath.IsAbs(parent) || belongsToAnother(c, parent) {
			continue
		}
		_ = c.FS.MkdirAll(parent, 0o700)
		dir, err := c.FS.MkdirTemp(parent, "hoist-module-")
		if err == nil {
			return dir, nil
		}
		faults = append(faults, err)
	}
	return "", errors.Join(append(faults, errors.New("no folder can hold its files: set remote_tmp"))...)
}

// belongsToAnother reports whether the nearest folder of path that exists is that of a user other than root and this one.
func belongsToAnother(c *host.Call, path string) bool {
	info, err := c.FS.Stat(path)
	if err != nil {
		return path != "/" && belongsToAnother(c, filepath.Dir(path))
	}
	owner, _ := fsutil.Owner(info)
	return owner != 0 && owner != c.Process.Geteuid()
}

// runProgram runs a module that needs nothing of Ansible.
func (j *Job) runProgram(c *host.Call, argv []string) (host.Output, error) {
	code, err := j.Code.load(c)
	if err != nil {
		return host.Output{}, err
	}
	dir, err := tempDir(c, j.TempDirs)
	if err != nil {
		return host.Output{}, err
	}
	defer func() { _ = c.FS.RemoveAll(dir) }()
	// The prefix keeps a script named after a library, such as json.py, from importing itself.
	program, argsFile := filepath.Join(dir, "hoist_"+filepath.Base(j.Path)), filepath.Join(dir, "args")
	args := asJSON(c.Args)
	argv = append(argv, program, argsFile)
	switch j.Style {
	case Words:
		args = words(c.Args)
	case Embedded:
		code, argv = bytes.ReplaceAll(code, []byte(EmbeddedMark), []byte(args)), argv[:len(argv)-1]
	}
	if err := errors.Join(c.FS.WriteFile(program, code, 0o700), c.FS.WriteFile(argsFile, []byte(args), 0o600)); err != nil {
		return host.Output{}, err
	}
	for try := 0; ; try++ {
		out, err := c.Exec(host.Command{Argv: argv, Dir: j.Dir})
		// A program that another goroutine is starting may hold the new file open for a moment.
		if !errors.Is(err, syscall.ETXTBSY) || try == 100 {
			return out, err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// runCold runs a Python module in an interpreter of its own, from files.
func (j *Job) runCold(c *host.Call, argv []string, args string, archives ...[]byte) (host.Output, error) {
	dir, err := tempDir(c, j.TempDirs)
	if err != nil {
		return host.Output{}, err
	}
	defer func() { _ = c.FS.RemoveAll(dir) }()
	for _, data := range archives {
		if err := unzip(c.FS, data, dir); err != nil {
			return host.Output{}, err
		}
	}
	script := filepath.Join(dir, "hoist_cold.py")
	if err := c.FS.WriteFile(script, coldSource, 0o600); err != nil {
		return host.Output{}, err
	}
	return c.Exec(host.Command{Argv: append(argv, script, j.Entry), Dir: j.Dir, Stdin: strings.NewReader(args)})
}

func unzip(fsys host.FS, data []byte, folder string) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	return fs.WalkDir(archive, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(folder, name)
		if entry.IsDir() {
			return fsys.MkdirAll(path, 0o777)
		}
		content, err := fs.ReadFile(archive, name)
		if err != nil {
			return err
		}
		return fsys.WriteFile(path, content, 0o666)
	})
}
