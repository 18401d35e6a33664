package packages

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/host"
)

func TestApkSimulationGivesBuildsAndTheWorld(t *testing.T) {
	steps := parseApkSteps("(1/3) Purging old (1.0-r0)\n(2/3) Upgrading lib (1.0-r0 -> 1.1-r2)\n(3/3) Installing web@edge (2.0-r0)\nOK: 9 MiB in 3 packages\n")
	assert.Equal(t, []host.PackageStep{
		{Package: host.Package{Name: "old", Version: "1.0", Release: "r0"}, Removes: true},
		{Package: host.Package{Name: "lib", Version: "1.1", Release: "r2"}},
		{Package: host.Package{Name: "web", Version: "2.0", Release: "r0"}},
	}, steps)

	transaction := &host.Transaction{Install: unresolved([]string{"web=2.0-r0"}), Remove: unresolved([]string{"old"})}
	assert.Equal(t, "older\nweb=2.0-r0\n", worldAfter("old@edge\nolder\nweb\n", transaction))
}

func TestSelectionsAreReadFromAStatusFile(t *testing.T) {
	const status = "Package: lib\nArchitecture: amd64\nStatus: hold ok installed\n\nPackage: lib\nArchitecture: i386\nStatus: install ok installed\n\n"
	assert.Equal(t, []dpkgSelection{{"lib:amd64", "hold"}, {"lib:i386", "install"}}, selectionsIn(status, "l*"))
	assert.Equal(t, []dpkgSelection{{"lib:i386", "install"}}, selectionsIn(status, "lib:i386"))
	assert.Empty(t, selectionsIn(status, "li"))
}

func TestStepsOfAnAptThatMissedTheShadowAreCorrected(t *testing.T) {
	run := &aptRun{status: &dpkgStatus{entries: map[string]*dpkgEntry{"lib": {Name: "lib", Version: "1.0", State: "installed"}}}}
	lib := host.PackageStep{Package: host.Package{Name: "lib", Version: "1.0"}}
	web := host.PackageStep{Package: host.Package{Name: "web", Version: "2.0"}}

	install := host.Transaction{Install: []host.PackageTarget{{Name: "web", Version: "2.0"}}}
	assert.Equal(t, []host.PackageStep{web}, run.reconcile(install, []host.PackageStep{lib, web}))

	removal := host.Transaction{Remove: []host.PackageTarget{{Name: "lib", Version: "1.0"}}}
	assert.Equal(t, []host.PackageStep{{Package: host.Package{Name: "lib"}, Removes: true}}, run.reconcile(removal, nil))
}

func TestOnlyPlainRequirementsCanBeCertain(t *testing.T) {
	for text, want := range map[string]bool{
		"web": true, "Web_App >= 1.2, <2": true, "web[tls]": false, "web; python_version<'3'": false, "web==2.0rc1": false, "./web": false,
	} {
		assert.Equal(t, want, plainRequirement().MatchString(text), text)
	}
}
