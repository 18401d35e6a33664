package keptfile

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hoist/runner/internal/base/filestamp"
)

// leastMinor is that of the oldest version which is known to answer each name as it comes.
const leastMinor = 44

// unwatchable begin the variables that make the program read other files, or follow links.
var unwatchable = []string{"MAGIC=", "LD_", "POSIXLY_CORRECT="}

// installation is the files that the program reads only as it starts.
type installation struct {
	program  Program
	keepable bool
	stamps   map[string]filestamp.Stamp
	// unsettled says that a file might change again and keep its stamp.
	unsettled bool
}

func examine(ctx context.Context, program Program) *installation {
	i := &installation{program: program, stamps: map[string]filestamp.Stamp{}}
	i.watch(program.Path)
	// What a script does cannot be watched.
	if runtime.GOOS != "linux" || slices.ContainsFunc(program.Environ, isUnwatchable) || !IsCompiled(program.Path) {
		return i
	}
	i.watch("/etc/ld.so.cache")
	i.watch("/etc/ld.so.preload")
	databases := databasesOf(ctx, program)
	i.unsettled = i.unsettled || ctx.Err() != nil // the next question asks again
	for _, pair := range program.Environ {
		if home, found := strings.CutPrefix(pair, "HOME="); found && databases != nil {
			databases = append(databases, home+"/.magic")
		}
	}
	for _, database := range databases {
		i.watchDatabase(database)
	}
	isRelative := func(path string) bool { return !filepath.IsAbs(path) }
	i.keepable = databases != nil && !slices.ContainsFunc(databases, isRelative) && !i.unsettled
	return i
}

func isUnwatchable(pair string) bool {
	return slices.ContainsFunc(unwatchable, func(start string) bool { return strings.HasPrefix(pair, start) })
}

// IsCompiled is false for a script, such as a site's own wrapper, which may do anything.
func IsCompiled(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var mark [4]byte
	_, _ = io.ReadFull(file, mark[:]) // a shorter file does not match
	return string(mark[:]) == "\x7fELF"
}

// databasesOf asks where the program looks for its magic. It is nil for another program of that name, or an older one.
func databasesOf(ctx context.Context, program Program) []string {
	cmd := exec.CommandContext(ctx, program.Path)
	cmd.Args, cmd.Env = []string{program.Argv[0], "--version"}, program.Environ
	printed, err := cmd.Output()
	if err != nil {
		return nil
	}
	return parseVersion(string(printed))
}

func parseVersion(printed string) (databases []string) {
	var minor int
	_, err := fmt.Sscanf(printed, "file-5.%d\n", &minor)
	_, list, found := strings.Cut(printed, "\nmagic file from ")
	if err != nil || minor < leastMinor || !found {
		return nil
	}
	list, _, _ = strings.Cut(list, "\n")
	return filepath.SplitList(list)
}

// watchDatabase watches each form that a database may have: text, compiled, or a folder of texts.
func (i *installation) watchDatabase(path string) {
	for _, suffix := range []string{"", ".mgc", ".mime", ".mime.mgc"} {
		i.watch(path + suffix)
	}
	if stamp := i.stamps[path]; stamp.Exists() && !stamp.IsRegular() {
		entries, _ := os.ReadDir(path) // the program cannot read it either
		for _, entry := range entries {
			i.watch(filepath.Join(path, entry.Name()))
		}
	}
}

// addMapped watches the libraries of a process that has answered, and reports whether it may stay.
func (i *installation) addMapped(p *process) bool {
	if p.mapsRead {
		return true
	}
	p.mapsRead = true
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", p.cmd.Process.Pid))
	for line := range strings.Lines(string(maps)) {
		if _, rest, isFile := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); isFile {
			i.watch("/" + rest)
			// The name of a file that has been replaced since ends in "(deleted)".
			i.unsettled = i.unsettled || !i.stamps["/"+rest].Exists()
		}
	}
	return err == nil && !i.unsettled
}

func (i *installation) watch(path string) {
	if _, known := i.stamps[path]; !known {
		stamp := filestamp.Of(path)
		i.stamps[path] = stamp
		i.unsettled = i.unsettled || !stamp.Settled()
	}
}

func (i *installation) changed() bool {
	for path, stamp := range i.stamps {
		if filestamp.Of(path) != stamp {
			return true
		}
	}
	return i.unsettled
}
