package puppet

import (
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/protocol/wire"
)

// Rehearsal is a preview's run of Puppet with --noop. It runs on the real host, and keeps what Puppet writes in a scratch folder.
type Rehearsal struct {
	// Real is the call on the real host, and Scratch the only folder there that may be written.
	Real    *host.Call
	Scratch string

	shadow *host.Call
	// kept are the files in which a real run leaves its state.
	kept []string
}

// Rehearse gives work a rehearsal of the program, and removes its scratch folder afterwards.
func Rehearse(c *host.Call, program string, work func(*Rehearsal) error) error {
	return c.Rehearse(program, func(real *host.Call) error {
		scratch, err := real.FS.MkdirTemp("", "hoist-puppet-")
		if err != nil {
			return c.Unforeseeable("needs a temporary folder to run Puppet in")
		}
		defer func() { _ = real.FS.RemoveAll(scratch) }()
		// Nothing tells which files a catalog manages, or its facts read.
		if c.Shadowed("/") {
			c.Assume("runs Puppet, which does not see what earlier tasks change")
		}
		return work(&Rehearsal{Real: real, Scratch: scratch, shadow: c})
	})
}

// stateSettings name the files that even a run with --noop writes.
var stateSettings = []string{"statefile", "transactionstorefile", "classfile", "resourcefile"}

// Confine returns the options that keep a run from writing outside the scratch folder. They must come after the user's own.
func (r *Rehearsal) Confine(run host.Command) ([]string, error) {
	names := append([]string{"settings_catalog", "prerun_command", "postrun_command", "catalog_cache_terminus", "lastrunfile", "lastrunreport"}, stateSettings...)
	said, err := askSettings(r.Real, run, names...)
	if err != nil || said["statefile"] == "" {
		return nil, r.shadow.Unforeseeable("runs " + run.Argv[0] + ", which does not tell where Puppet keeps its state")
	}
	r.kept = []string{said["statefile"], said["transactionstorefile"], said["lastrunfile"], said["lastrunreport"]}
	options := []string{"--no-graph", "--no-splay"}
	for _, name := range stateSettings {
		// Schedules and audits depend on the state of earlier runs.
		copied := filepath.Join(r.Scratch, name)
		if state, err := r.Real.FS.ReadFile(said[name]); err == nil {
			if err := r.Real.FS.WriteFile(copied, state, 0o600); err != nil {
				return nil, err
			}
		}
		options = append(options, "--"+name+"="+copied)
	}
	// Puppet makes its own folders with a catalog that ignores --noop. Older versions cannot be told not to.
	if said["settings_catalog"] != "" {
		options = append(options, "--no-settings_catalog")
	}
	if said["catalog_cache_terminus"] != "" {
		options = append(options, "--client_datadir="+r.Scratch, "--clientyamldir="+r.Scratch)
	}
	for _, name := range []string{"prerun_command", "postrun_command"} {
		if said[name] != "" {
			r.shadow.Assume("runs Puppet's " + name)
			options = append(options, "--"+name+"=/bin/true")
		}
	}
	return options, nil
}

// Environment returns what a run needs to heed --noop in every resource. Puppet would apply one that says `noop => false`.
func (r *Rehearsal) Environment() ([]string, error) {
	folder := filepath.Join(r.Scratch, "facter")
	if err := r.Real.FS.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	path := folder
	if own := r.Real.Getenv("FACTERLIB"); own != "" {
		path += ":" + own
	}
	return []string{"FACTERLIB=" + path}, r.Real.FS.WriteFile(filepath.Join(folder, "hoist_noop.rb"), []byte(alwaysNoop), 0o600)
}

// alwaysNoop is loaded with the custom facts, which is before any resource is applied.
const alwaysNoop = `if defined?(Puppet::Type)
  Puppet::Type.prepend(Module.new { def noop?; true; end })
end
`

// DoubtPrograms comes before a run whose code is in the scratch folder. If nothing there can be run, its external facts are lost.
func (r *Rehearsal) DoubtPrograms() {
	probe := filepath.Join(r.Scratch, "program")
	if r.Real.FS.WriteFile(probe, nil, 0o700) != nil || r.Real.FS.Access(probe, unix.X_OK) != nil {
		r.shadow.Assume("tries Puppet's code in a temporary folder where no program can run")
	}
}

// Foresee lists the resources that a real run would change. code stands for the manifests, since a report does not show all that it would write.
func (r *Rehearsal) Foresee(report Report, code string) {
	c := r.shadow
	if !report.Found && len(report.Errors) == 0 {
		c.Assume("runs Puppet, which wrote no report")
	}
	for _, resource := range report.Resources {
		if resource.Status == statusPending {
			c.Assume("has Puppet change resources")
			c.Varies("resources", "resource_counts")
			c.Foresee(resource.foreseen(code))
		}
	}
	for _, path := range r.kept {
		if filepath.IsAbs(path) {
			c.Obscure(path)
		}
	}
	c.Varies("noop")
}

func (r Resource) foreseen(code string) wire.Change {
	change := wire.Change{Change: event.Change{Action: event.Modify, Kind: "resource", Name: r.Name}}
	var properties, before, after []string
	for _, property := range r.Changes {
		properties = append(properties, property.Property)
		before, after = append(before, property.Old), append(after, property.New)
		switch {
		case property.Property != "ensure":
		case isAbsent(property.Old):
			change.Action = event.Add
		case isAbsent(property.New):
			change.Action = event.Remove
		}
	}
	if change.Action == event.Modify {
		change.Detail = strings.Join(properties, ", ")
	}
	change.Before = fsutil.SHA1(fmt.Appendf(nil, "%q %q", properties, before))
	change.After = fsutil.SHA1(fmt.Appendf(nil, "%q %q %s", properties, after, code))
	return change
}

func isAbsent(ensure string) bool { return ensure == "absent" || ensure == "purged" }

// Varying names the fields of a result that differ from one run of Puppet to the next.
var Varying = []string{"stdout", "stdout_lines", "stderr", "stderr_lines", "config_version", "puppet_warnings"}
