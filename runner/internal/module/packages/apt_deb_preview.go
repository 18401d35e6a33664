package packages

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// readControl returns a package's paragraph. The file may be one that only the shadow has, and `dpkg-deb --show` would
// unpack into a temporary folder.
func (a *aptRun) readControl(deb string) (string, error) {
	a.Varies("msg")
	file, err := a.FS.Open(deb)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	var archive bytes.Buffer
	if _, err := a.Must(host.Command{Argv: []string{"dpkg-deb", "--ctrl-tarfile", "-"}, Stdin: file, Stdout: &archive}.Asking()); err != nil {
		return "", err
	}
	members := tar.NewReader(&archive)
	for {
		member, err := members.Next()
		if err != nil {
			return "", fmt.Errorf("%s has no control file: %w", deb, err)
		}
		if path.Clean(member.Name) == "control" {
			text, err := io.ReadAll(members)
			return resolverFields(string(text)), err
		}
	}
}

// foreseeFiles simulates what the files need. The files themselves are taken to fit, since apt would unpack them to tell.
func (a *aptRun) foreseeFiles(files []debFile) error {
	outputVaries(a.Host)
	a.Assume("installs a package from a file")
	transaction := host.Transaction{Database: dpkgDatabase}
	var steps []host.PackageStep
	var needs []string
	for _, file := range files {
		target := a.status.target(file.dpkgEntry)
		transaction.Install = append(transaction.Install, target)
		steps = append(steps, host.PackageStep{Package: host.Package{Name: target.Name, Version: target.Version}, Control: file.control})
		needs = append(needs, a.needsBesides(files, file)...)
	}
	if needs != nil {
		words := machine.Argv{"-o", fmt.Sprint("APT::Install-Recommends=", a.wantsRecommends())}.Option("-t", a.DefaultRelease)
		err := a.foresee(&host.Transaction{Database: dpkgDatabase}, words.With("satisfy", strings.Join(needs, ", ")))
		if err != nil && !a.listsAreStale && !a.Force {
			return errors.Join(a.Unforeseeable("installs a file whose dependencies apt cannot resolve"), err)
		}
	}
	return installLocks.whenFree(a.Host, a.LockTimeout, func() error {
		a.noteChange("The following packages will be installed from files:\n  " + strings.Join(aptArguments(transaction.Install), " "))
		return a.commit(transaction, steps)
	})
}

// needsBesides returns a file's dependencies, but for those that one of the files meets.
func (a *aptRun) needsBesides(files []debFile, file debFile) (needs []string) {
	for name, content := range host.ControlFields(file.control) {
		if name != "Depends" && name != "Pre-Depends" {
			continue
		}
		for need := range strings.SplitSeq(content, ",") {
			isMet := false
			for _, other := range files {
				isMet = isMet || namesPackage(need, other.dpkgEntry)
			}
			if !isMet && strings.TrimSpace(need) != "" {
				needs = append(needs, strings.TrimSpace(need))
			}
		}
	}
	return needs
}
