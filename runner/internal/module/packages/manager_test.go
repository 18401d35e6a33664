package packages

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine/machinetest"
)

// packagesInMemory does what a transaction says, and runs no command.
type packagesInMemory struct{ installed []host.Package }

func (m *packagesInMemory) Installed(_ *host.Call, _ host.PackageDatabase, query host.PackageQuery) ([]host.Package, error) {
	return slices.DeleteFunc(slices.Clone(m.installed), func(p host.Package) bool {
		return query.Names != nil && !slices.Contains(query.Names, p.Name)
	}), nil
}

func (m *packagesInMemory) Provides(c *host.Call, database host.PackageDatabase, names ...string) (bool, error) {
	found, err := m.Installed(c, database, host.PackageQuery{Names: names})
	return len(found) > 0, err
}

func (m *packagesInMemory) Transact(c *host.Call, transaction host.Transaction, _ host.Command) (host.Output, error) {
	for _, target := range transaction.Remove {
		m.installed = slices.DeleteFunc(m.installed, func(p host.Package) bool { return p.Name == target.Name })
	}
	for _, target := range transaction.Install {
		m.installed = append(m.installed, host.Package{Name: target.Name, Version: "1.0", Label: target.Name + "-1.0", State: "installed"})
	}
	if transaction.Database.Manager == host.Apk && transaction.Install != nil {
		return host.Output{}, c.FS.WriteFile("/etc/apk/world", []byte(transaction.Install[0].Name), 0o644)
	}
	return host.Output{}, nil
}

func TestModulesKnowTheInstalledPackagesOnlyThroughTheHost(t *testing.T) {
	// Each program answers what its resolver is asked, and fails at anything else.
	for module, programs := range map[string]machinetest.Files{
		"apt":    {"bin/apt-cache": `printf 'web:\n  Candidate: 1.0\n     1.0 500\n'`, "bin/apt-get": "exit 1"},
		"dnf":    {"bin/dnf5": `case "$*" in *repoquery*) echo 'web 0 1.0 1 noarch base' ;; *) exit 1 ;; esac`, "bin/rpm": "exit 1"},
		"apk":    {"bin/apk": "exit 1", "etc/apk/world": ""},
		"pacman": {"bin/pacman": `case "$*" in *--print-format*) echo 'target: web 1.0' ;; *) exit 1 ;; esac`},
	} {
		t.Run(module, func(t *testing.T) {
			s := machinetest.New(t, programs)
			s.Packages = &packagesInMemory{}
			s.Changes(module, args{"name": "web"})
			s.OK(module, args{"name": "web"})
			assert.Contains(t, value.Repr(s.OK("package_facts", nil).At("ansible_facts")), "'name': 'web', 'version': '1.0'")
			s.Changes(module, args{"name": "web", "state": "absent"})
			s.OK(module, args{"name": "web", "state": "absent"})
			assert.NotContains(t, strings.Join(s.Calls(), "\n"), "rpm ")
		})
	}
}

func TestDnf4SaysWhatItsDriverIsMeantToDo(t *testing.T) {
	rpm := host.PackageDatabase{Manager: host.RPM}
	web := []host.PackageTarget{{Name: "web"}}
	for name, test := range map[string]struct {
		params dnfParams
		want   *host.Transaction
	}{
		"present":     {dnfParams{Name: []string{"web"}, State: "present"}, &host.Transaction{Database: rpm, Install: web}},
		"latest":      {dnfParams{Name: []string{"web"}, State: "latest"}, &host.Transaction{Database: rpm, Install: web, Upgrade: web}},
		"update_only": {dnfParams{Name: []string{"web"}, State: "latest", UpdateOnly: true}, &host.Transaction{Database: rpm, Upgrade: web}},
		"everything":  {dnfParams{Name: []string{"*"}, State: "latest"}, &host.Transaction{Database: rpm, Unlisted: true}},
		"autoremove":  {dnfParams{Name: []string{"web"}, State: "absent", Autoremove: true}, &host.Transaction{Database: rpm, Remove: web, Unlisted: true}},
		"download":    {dnfParams{Name: []string{"web"}, State: "present", DownloadOnly: true}, nil},
		"list":        {dnfParams{List: "installed", State: "present"}, nil},
	} {
		test.params.InstallRoot = "/"
		run := &dnfRun{dnfParams: &test.params, dnfTargets: dnfTargets{Specs: test.params.Name}}
		assert.Equal(t, test.want, run.wholeTransaction(), name)
	}
}
