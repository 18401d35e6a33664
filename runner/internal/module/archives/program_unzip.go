package archives

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/tree"
)

// hostUnzip is the host's Info-ZIP unzip.
type hostUnzip struct {
	*programJob
	// mayWarn says that unzip brought out every file although it warned, as it does of backslashes.
	mayWarn bool
}

const unzipWarned = 1

func (u *hostUnzip) unzip(folder string, own ...string) (host.Output, error) {
	args := slices.Concat([]string{"-o", "-d", folder}, u.words, own, []string{u.archive}, u.params.Include)
	if len(u.params.Exclude) > 0 {
		args = slices.Concat(args, []string{"-x"}, u.params.Exclude)
	}
	if u.password == "" {
		return u.run(args)
	}
	// Any user can read a command line. unzip takes options from this variable too.
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(u.password)
	return u.run(args, "UNZIP="+u.call.Getenv("UNZIP")+` -P "`+quoted+`"`)
}

// members unpacks, since no listing shows what options and code pages make of the names.
func (u *hostUnzip) members() (names []string, err error) {
	stored, storedFiles, err := u.storedNames()
	if err != nil {
		return nil, err
	}
	out, failure := u.unzip(u.staging, "--f") // this undoes -f, with which an empty folder would get nothing
	if failure != nil && out.RC != unzipWarned {
		return nil, failure
	}
	files := 0
	err = tree.Walker{Visit: func(_, name string, info fs.FileInfo) error {
		if !info.IsDir() {
			names = append(names, name)
			files++
		} else if name != "." && (stored[name+"/"] || info.ModTime().Before(u.started)) {
			names = append(names, name+"/") // any other was made only to hold a member
		}
		return nil
	}}.Walk(u.call.FS, u.staging, ".")
	u.mayWarn = storedFiles > 0 && files >= storedFiles
	if failure != nil && !u.mayWarn {
		return nil, failure
	} else if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s unpacks nothing of it", u.program)
	}
	return names, err
}

// storedNames returns the selected members, and how many are no folders, if the list of members can be read.
func (u *hostUnzip) storedNames() (names map[string]bool, files int, err error) {
	names = map[string]bool{}
	if u.source.zip == nil {
		return names, 0, nil
	}
	for _, file := range u.source.zip.File {
		name := zipName(file)
		if names[name] || !u.selects(name, map[string]bool{}) {
			continue
		}
		if err := checkName(name); err != nil {
			return nil, 0, err
		}
		names[name] = true
		if !strings.HasSuffix(name, "/") {
			files++
		}
	}
	return names, files, nil
}

func (*hostUnzip) stage() error { return nil }

func (u *hostUnzip) unpack() (host.Output, error) {
	var own []string
	if u.params.KeepNewer {
		own = []string{"-u"}
	}
	out, err := u.unzip(u.root, own...)
	if out.RC == unzipWarned && u.mayWarn {
		return out, nil
	}
	return out, err
}
