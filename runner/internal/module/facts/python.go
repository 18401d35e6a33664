package facts

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// interpreter is a Python that was found, and not started.
type interpreter struct {
	path                string
	major, minor, micro int
}

// The newest and oldest versions of Python 3 that Ansible looks for by name.
const newestPython, oldestPython = 14, 9

func (p *probe) findPython() (interpreter, bool) {
	candidates := []string{p.options.Python}
	if p.options.Python == "" {
		candidates = nil
		for minor := newestPython; minor >= oldestPython; minor-- {
			candidates = append(candidates, fmt.Sprintf("python3.%d", minor))
		}
		candidates = append(candidates, "/usr/bin/python3", "python3", "/usr/libexec/platform-python", "/usr/bin/python")
	}
	for _, candidate := range candidates {
		if path, err := p.call.LookPath(candidate); err == nil {
			if found, ok := inspectPython(path); ok {
				return found, true
			}
		}
	}
	return interpreter{}, false
}

// inspectPython takes the series from the name that the links lead to, and the rest from the files that go with it.
func inspectPython(path string) (interpreter, bool) {
	found := interpreter{path: path}
	program, err := filepath.EvalSymlinks(path)
	if err != nil {
		return found, false
	}
	prefix := filepath.Dir(filepath.Dir(program))
	_, series, _ := strings.Cut(filepath.Base(program), "python")
	if _, err := fmt.Sscanf(series, "%d.%d", &found.major, &found.minor); err != nil {
		// A virtual environment may hold a copy under a plain name.
		settings := tree(prefix).settings("/pyvenv.cfg")
		_, err = fmt.Sscanf(settings["version"], "%d.%d.%d", &found.major, &found.minor, &found.micro)
		return found, err == nil
	}
	series = fmt.Sprintf("%d.%d", found.major, found.minor)
	if micro, ok := microVersion(prefix+"/include/python"+series+"/patchlevel.h", series); ok {
		found.micro = micro
		return found, true
	}
	libraries, _ := filepath.Glob(prefix + "/lib*/libpython" + series + "*.so*")
	for _, file := range append([]string{program}, libraries...) {
		if micro, ok := microVersion(file, series); ok {
			found.micro = micro
			return found, true
		}
	}
	return found, false
}

// scanned remembers microVersion's answers, by file, size and time.
var scanned sync.Map

// microVersion finds the whole version, which every build of Python holds as a C string.
func microVersion(path, series string) (int, bool) {
	file, err := os.Open(path)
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
	found, ok := p.findPython()
	if !ok {
		return nil
	}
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
	found, ok := p.findPython()
	if !ok {
		return nil
	}
	v := pythonRelease{Major: found.major, Minor: found.minor, Micro: found.micro, Level: "final"}
	return one("python", pythonFacts{
		Version: v, Info: []any{v.Major, v.Minor, v.Micro, v.Level, v.Serial}, Executable: found.path, SSLContext: true, Type: "cpython",
	})
}
