package packages

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/web"
	"hoist/runner/internal/module/machine"
)

// debFile is a package in a file.
type debFile struct {
	*dpkgEntry
	path, replaces string
	// needs is what must come with it.
	needs       []debRelation
	isDowngrade bool
	// control is its paragraph, in a preview.
	control string
}

// installFiles lets apt-get bring what the files need, and dpkg install the files. apt-get would remove whatever is in their way.
func (a *aptRun) installFiles() error {
	scratch, err := a.FS.MkdirTemp("", "hoist-deb-")
	if err != nil {
		return err
	}
	defer func() { _ = a.FS.RemoveAll(scratch) }()
	// As in Ansible, the result has stdout and stderr even if nothing runs.
	a.result.Record(host.Output{})
	files, err := a.neededFiles(scratch)
	if err != nil || files == nil {
		return err
	}
	if a.Previewing() {
		return a.foreseeFiles(files)
	}
	needed, err := a.planFiles(files)
	// As in Ansible, a downgrade is left to dpkg: packages that need each other's version can only go down one at a time.
	if err != nil && !a.Force && (!hasDowngrade(files) || a.FailOnAutoremove) {
		return err
	}
	if needed != nil {
		if err := a.installNeeded(files, needed); err != nil || a.Check {
			return err
		}
	}
	dpkg := machine.Argv{"dpkg"}.With(a.dpkgOptions("")...).If(a.Force, "--force-all").If(a.Check, "--simulate")
	transaction := &host.Transaction{Database: dpkgDatabase}
	for _, file := range files {
		transaction.Install = append(transaction.Install, a.status.target(file.dpkgEntry))
	}
	out, _, err := a.transact(transaction, dpkg.With("--install").With(pathsOf(files)...))
	if err == nil {
		a.noteChange(out.Stdout)
	}
	return err
}

func hasDowngrade(files []debFile) bool {
	return slices.ContainsFunc(files, func(f debFile) bool { return f.isDowngrade })
}

func pathsOf(files []debFile) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.path)
	}
	return paths
}

// neededFiles returns the task's files whose version is not installed.
func (a *aptRun) neededFiles(scratch string) (files []debFile, err error) {
	for i, source := range splitDebSources(a.Deb) {
		path, err := a.localPath(source, filepath.Join(scratch, strconv.Itoa(i)+".deb"))
		if err != nil {
			return nil, err
		}
		file, err := a.examine(path)
		if err != nil {
			return nil, fmt.Errorf("Unable to install package: %w", err)
		}
		current := a.status.entries[a.status.keyOf(file.dpkgEntry)]
		order := 1
		if current.isUnpacked() {
			order = compareDebian(file.Version, current.Version)
		}
		file.isDowngrade = order < 0
		if file.isDowngrade && !a.AllowDowngrade && !a.Force {
			return nil, errors.New("A later version is already installed")
		}
		if order != 0 || !current.isInstalled() {
			files = append(files, file)
		}
	}
	return files, nil
}

// splitDebSources cuts at commas, but for those within a URL.
func splitDebSources(text string) (sources []string) {
	for part := range strings.SplitSeq(text, ",") {
		last := len(sources) - 1
		if last >= 0 && strings.Contains(sources[last], "://") && !strings.Contains(part, "://") && !filepath.IsAbs(part) {
			sources[last] += "," + part
		} else {
			sources = append(sources, part)
		}
	}
	return sources
}

// localPath returns a path to the package that apt-get takes for a file: absolute, and ending in .deb.
func (a *aptRun) localPath(source, spare string) (string, error) {
	if strings.Contains(source, "://") {
		if err := a.Unforeseeable("downloads a package"); err != nil {
			return "", err
		}
		return spare, web.Download(a.Call, source, spare, true)
	}
	path, err := filepath.Abs(source)
	if err != nil || strings.HasSuffix(path, ".deb") {
		return path, err
	}
	if _, err := a.FS.Stat(path); err != nil {
		return "", fmt.Errorf("Unable to install package: %w", err)
	}
	return spare, a.FS.Symlink(path, spare)
}

func (a *aptRun) wantsRecommends() bool { return a.InstallRecommends != nil && *a.InstallRecommends }

func (a *aptRun) examine(path string) (debFile, error) {
	if a.Previewing() {
		control, err := a.readControl(path)
		return debFile{dpkgEntry: parseDpkgEntry(control), path: path, control: control}, err
	}
	const format = host.ControlFormat + `Replaces: ${Replaces}\nDepends: ${Pre-Depends}, ${Depends}\nRecommends: ${Recommends}\n`
	out, err := a.Run("dpkg-deb", "--show", "--showformat="+format, path)
	file := debFile{dpkgEntry: parseDpkgEntry(out.Stdout), path: path}
	for name, content := range host.ControlFields(out.Stdout) {
		switch {
		case name == "Replaces":
			file.replaces = content
		case name == "Depends" || name == "Recommends" && a.wantsRecommends():
			file.needs = append(file.needs, parseDebRelations(content)...)
		}
	}
	return file, err
}

func (a *aptRun) installNeeded(files []debFile, needed []aptStep) error {
	// A file that is cut short must fail before anything is installed for it.
	for _, file := range files {
		if _, err := a.Run("dpkg-deb", "--contents", file.path); err != nil {
			return fmt.Errorf("Unable to install package: %w", err)
		}
	}
	transaction := &host.Transaction{Database: dpkgDatabase, Install: targetsOfSteps(needed)}
	if err := a.aptGet(transaction, a.installSteps(files, needed)); err != nil {
		return err
	}
	automatic := machine.Argv{}
	for _, step := range needed {
		automatic = automatic.If(step.from == "", step.name)
	}
	return a.mark(automatic, true)
}
