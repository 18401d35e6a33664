package facts

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"hoist/runner/internal/host"
)

// interpreter is a Python that was found, and not started.
type interpreter struct {
	path                string
	major, minor, micro int
}

// standIn answers for a host with no Python. Roles read the version to choose between the names of packages, and such a host needs those for Python 3.
var standIn = interpreter{path: "/usr/bin/python3", major: 3, minor: 11}

// findPython describes the Python that is named for the host, or else the one that discovery finds.
func (p *probe) findPython() interpreter {
	named, _ := p.call.LookPath(p.call.ExpandPath(p.options.Python))
	if found, ok := p.describePython(named); ok {
		return found
	}
	if found, ok := p.describePython(p.call.FindPython(p.options.Candidates)); ok {
		return found
	}
	return standIn
}

// describePython starts the program only if its files do not tell its version, as those of a wrapper script do not.
func (p *probe) describePython(path string) (interpreter, bool) {
	if !p.call.FS.IsProgram(path) {
		return interpreter{}, false
	}
	found, ok := inspectPython(p.call.FS, path)
	if ok {
		return found, true
	}
	said := p.output(path, "-c", "import sys; print('%d.%d.%d' % sys.version_info[:3])")
	_, err := fmt.Sscanf(said, "%d.%d.%d", &found.major, &found.minor, &found.micro)
	return found, err == nil
}

// inspectPython takes the series from the name that the links lead to, and the rest from the files that go with it.
func inspectPython(fsys host.FS, path string) (interpreter, bool) {
	found := interpreter{path: path}
	program, err := fsys.Resolve(path)
	if err != nil {
		return found, false
	}
	prefix := filepath.Dir(filepath.Dir(program))
	_, series, _ := strings.Cut(filepath.Base(program), "python")
	if _, err := fmt.Sscanf(series, "%d.%d", &found.major, &found.minor); err != nil {
		// A virtual environment may hold a copy under a plain name.
		settings := tree{fsys, prefix}.settings("/pyvenv.cfg")
		_, err = fmt.Sscanf(settings["version"], "%d.%d.%d", &found.major, &found.minor, &found.micro)
		return found, err == nil
	}
	series = fmt.Sprintf("%d.%d", found.major, found.minor)
	if micro, ok := microVersion(fsys, prefix+"/include/python"+series+"/patchlevel.h", series); ok {
		found.micro = micro
		return found, true
	}
	libraries, _ := fsys.Glob(prefix + "/lib*/libpython" + series + "*.so*")
	for _, file := range append([]string{program}, libraries...) {
		if micro, ok := microVersion(fsys, file, series); ok {
			found.micro = micro
			return found, true
		}
	}
	return found, false
}

// scanned remembers microVersion's answers, by file, size and time.
var scanned sync.Map

// microVersion finds the whole version, which every build of Python holds as a C string.
func microVersion(fsys host.FS, path, series string) (int, bool) {
	file, err := fsys.Open(path)
	if err != nil {
		return 0, false
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return 0, false
	}
	known, _ := scanned.LoadOrStore(fmt.Sprint(path, info.Size(), info.ModTime()), sync.OnceValue(func() int { return scanVersion(file, series) }))
	scan, _ := known.(func() int)
	return scan(), scan() >= 0
}

func scanVersion(file io.ReaderAt, series string) int {
	const chunk, overlap = 128 << 10, 32
	buffer := make([]byte, chunk+overlap)
	for offset := int64(0); ; offset += chunk {
		n, err := file.ReadAt(buffer, offset)
		for _, rest, ok := bytes.Cut(buffer[:n], []byte(series+".")); ok; _, rest, ok = bytes.Cut(rest, []byte(series+".")) {
			after := bytes.TrimLeft(rest, "0123456789")
			if digits := len(rest) - len(after); digits > 0 && len(after) > 0 && strings.IndexByte("\x00\"+", after[0]) >= 0 {
				return atoi(string(rest[:digits]))
			}
		}
		if err != nil {
			return -1
		}
	}
}

func (p *probe) pythonVersion() any {
	found := p.findPython()
	return one("python_version", fmt.Sprintf("%d.%d.%d", found.major, found.minor, found.micro))
}

type pythonFacts struct {
	Version    pythonRelease `out:"version"`
	Info       []any         `out:"version_info"`
	Executable string        `out:"executable"`
	SSLContext bool          `out:"has_sslcontext"`
	Type       string        `out:"type"`
}

type pythonRelease struct {
	Major  int    `out:"major"`
	Minor  int    `out:"minor"`
	Micro  int    `out:"micro"`
	Level  string `out:"releaselevel"`
	Serial int    `out:"serial"`
}

func (p *probe) python() any {
	found := p.findPython()
	v := pythonRelease{Major: found.major, Minor: found.minor, Micro: found.micro, Level: "final"}
	return one("python", pythonFacts{
		Version: v, Info: []any{v.Major, v.Minor, v.Micro, v.Level, v.Serial}, Executable: found.path, SSLContext: true, Type: "cpython",
	})
}
