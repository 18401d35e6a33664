package packages

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/module/web"
)

func (a *aptRun) installFiles(sources []string) error {
	scratch, err := os.MkdirTemp("", "hoist-deb-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	var files []string
	mayRemove := false
	for i, source := range sources {
		file, err := a.stage(source, filepath.Join(scratch, strconv.Itoa(i)+".deb"))
		if err != nil {
			return err
		}
		needed, replaces, err := a.examine(file)
		if err != nil {
			return err
		}
		if needed {
			files, mayRemove = append(files, file), mayRemove || replaces
		}
	}
	if files == nil {
		return nil
	}
	// A file that conflicts with an installed package must not push it out, unless it says that it replaces something.
	err = a.aptGet(a.installOptions().If(a.InstallRecommends == nil, "--no-install-recommends").If(!mayRemove, "--no-remove").With("install").With(files...))
	if err != nil && a.Force {
		_, err = a.runUnderPolicy(machine.Argv{"dpkg", "--force-all"}.With(a.dpkgOptions("")...).If(a.Check, "--simulate").With("-i").With(files...))
		a.result.Changed = err == nil
	}
	return err
}

// stage returns a path to the package that apt-get takes for a file: absolute, and ending in .deb.
func (a *aptRun) stage(source, spare string) (string, error) {
	if strings.Contains(source, "://") {
		return spare, web.Download(a.Call, source, spare, true)
	}
	path, err := filepath.Abs(a.Path(source))
	if err != nil || strings.HasSuffix(path, ".deb") {
		return path, err
	}
	return spare, os.Symlink(path, spare)
}

func (a *aptRun) examine(file string) (needed, replaces bool, err error) {
	out, err := a.Run("dpkg-deb", "--field", file)
	if err != nil {
		return false, false, fmt.Errorf("Unable to install package: %w", err)
	}
	offered := parseDpkgEntry(out.Stdout)
	order := 1
	if current := a.status.find(offered.name + ":" + offered.arch); current.isInstalled() {
		order = compareDebian(offered.version, current.version)
	}
	if order < 0 && !a.AllowDowngrade && !a.Force {
		return false, false, errors.New("A later version is already installed")
	}
	return order != 0, strings.Contains(out.Stdout, "\nReplaces:"), nil
}
