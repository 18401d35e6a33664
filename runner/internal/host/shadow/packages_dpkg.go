package shadow

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/host"
)

const (
	dpkgStatusFile = "/var/lib/dpkg/status"
	dpkgNoteKey    = "packages:dpkg"
)

// dpkgDatabase is dpkg's status file. The whole of it is too large to carry between agents, so a note has what differs.
// The keys are names, with :ARCH only where that is foreign.
type dpkgDatabase struct {
	arch string
	// real and changed hold paragraphs. An empty one among the changed is gone.
	real, changed map[string]string
}

func (p packages) readDpkg() (*dpkgDatabase, error) {
	d := &dpkgDatabase{real: map[string]string{}, changed: map[string]string{}}
	if err := p.Recall(dpkgNoteKey, &d.changed); err != nil {
		return nil, err
	}
	text, err := p.real.FS.ReadFile(dpkgStatusFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	paragraphs := strings.Split(string(text), "\n\n")
	for _, paragraph := range paragraphs {
		if strings.HasPrefix(paragraph, "Package: dpkg\n") {
			d.arch = host.ParseControl(paragraph).Arch
		}
	}
	for _, paragraph := range paragraphs {
		listed := host.ParseControl(paragraph)
		if listed.Name != "" {
			d.real[d.key(listed)] = strings.TrimRight(paragraph, "\n")
		}
	}
	return d, nil
}

func (d *dpkgDatabase) key(p host.Package) string {
	name, arch, _ := strings.Cut(p.Name, ":")
	arch = cmp.Or(arch, p.Arch)
	if arch == "" || arch == "all" || arch == d.arch {
		return name
	}
	return name + ":" + arch
}

func (d *dpkgDatabase) paragraph(key string) string {
	if paragraph, found := d.changed[key]; found {
		return paragraph
	}
	return d.real[key]
}

func (p packages) saveDpkg(d *dpkgDatabase) error {
	p.Obscure(dpkgStatusFile)
	return p.Remember(dpkgNoteKey, d.changed)
}

func (p packages) DpkgStatus() (string, error) {
	var changed map[string]string
	if err := p.Recall(dpkgNoteKey, &changed); err != nil || changed == nil {
		return "", err
	}
	d, err := p.readDpkg()
	if err != nil {
		return "", err
	}
	maps.Copy(d.real, d.changed)
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(d.real)) {
		if d.real[key] != "" {
			text.WriteString(d.real[key] + "\n\n")
		}
	}
	return cmp.Or(text.String(), "\n"), nil
}

func (p packages) dpkgInstalled(c *host.Call) ([]host.Package, error) {
	text, err := p.DpkgStatus()
	if err != nil || text != "" {
		return host.ParseDpkgStatus(text), err
	}
	database := host.PackageDatabase{Manager: host.Dpkg}
	return p.real.Packages.Installed(asking(c, database), database, host.PackageQuery{})
}

func (p packages) Select(name, selection string) error {
	d, err := p.readDpkg()
	if err != nil {
		return err
	}
	key := d.key(host.Package{Name: name})
	state := host.ParseControl(d.paragraph(key)).State
	if state == "" {
		return p.GiveUp("makes a selection for " + name + ", which dpkg does not list")
	}
	d.changed[key] = withStatus(d.paragraph(key), selection, state)
	return p.saveDpkg(d)
}

// withStatus sets a paragraph's field Status.
func withStatus(paragraph, selection, state string) string {
	lines := slices.DeleteFunc(strings.Split(paragraph, "\n"), func(line string) bool { return strings.HasPrefix(line, "Status:") })
	return strings.Join(append(lines, "Status: "+selection+" ok "+state), "\n")
}

func (p packages) recordDpkg(steps []host.PackageStep) error {
	d, err := p.readDpkg()
	if err != nil {
		return err
	}
	for _, step := range steps {
		key := d.key(step.Package)
		old := host.ParseControl(d.paragraph(key))
		switch {
		case !step.Removes:
			d.changed[key] = withStatus(d.control(step), "install", "installed")
		case step.Purges || !p.leavesConfiguration(d, key):
			d.changed[key] = ""
		default:
			d.changed[key] = withStatus(d.paragraph(key), "deinstall", "config-files")
		}
		switch {
		case step.Removes:
			p.foreseePackage(key, old.Version, "")
		case old.State == "config-files":
			p.foreseePackage(key, "", step.Version)
		default:
			p.foreseePackage(key, old.Version, step.Version)
		}
	}
	return p.saveDpkg(d)
}

// control returns the paragraph of a package that is to be installed.
func (d *dpkgDatabase) control(step host.PackageStep) string {
	if step.Control != "" {
		return strings.TrimRight(step.Control, "\n")
	}
	name, arch, _ := strings.Cut(step.Name, ":")
	return fmt.Sprintf("Package: %s\nArchitecture: %s\nVersion: %s", name, cmp.Or(arch, step.Arch, d.arch, "all"), step.Version)
}

// leavesConfiguration reports whether dpkg goes on listing a package that is removed. Of a new one, that is a guess.
func (p packages) leavesConfiguration(d *dpkgDatabase, key string) bool {
	real, wasThere := d.real[key]
	if !wasThere {
		return d.changed[key] != ""
	}
	listed := host.ParseControl(real)
	info := "/var/lib/dpkg/info/" + listed.Name
	return strings.Contains(real, "\nConffiles:") || p.real.FS.Exists(info+".postrm") || p.real.FS.Exists(info+":"+listed.Arch+".postrm")
}
