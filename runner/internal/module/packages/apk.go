package packages

import (
	"slices"
	"strings"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
)

type apkParams struct {
	Name        []string `arg:"name" doc:"The packages: foo, foo=1.0-r0, foo@edge."`
	State       string   `arg:"state" default:"present" choices:"present,installed,absent,removed,latest" doc:"What should hold."`
	UpdateCache bool     `arg:"update_cache" default:"false" doc:"First fetch the indexes."`
	Upgrade     bool     `arg:"upgrade" default:"false" doc:"Upgrade every package."`
	Available   bool     `arg:"available" default:"false" doc:"With upgrade, take the repositories' version even if it is not higher."`
	NoCache     bool     `arg:"no_cache" default:"false" doc:"Keep no index on the host."`
	Repository  []string `arg:"repository" doc:"Repositories to use in place of the host's."`
	World       string   `arg:"world" default:"/etc/apk/world" doc:"The file that lists the packages installed by name."`
}

// transactionResult is the result of apk and pacman.
type transactionResult struct {
	machine.Result
	machine.Streams
	Packages     []string `out:"packages"`
	CacheUpdated *bool    `out:"cache_updated,omitempty"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "apk", Collection: "community.general", Summary: "Installs, upgrades and removes Alpine packages.", Notes: untried,
		Rules: modspec.Rules{Exclusive: [][]string{{"name", "upgrade"}}},
	}, apk)
}

type apkRun struct {
	*machine.Host
	*apkParams
	result *transactionResult
}

func apk(h *machine.Host, p *apkParams) (*transactionResult, error) {
	names, err := machine.Names("name", p.Name)
	if err != nil {
		return nil, err
	}
	a := &apkRun{Host: h, apkParams: p, result: &transactionResult{}}
	if p.UpdateCache {
		if err := h.Apply(a.command("update")...); err != nil {
			return nil, err
		}
		a.result.Changed = len(names) == 0 && !p.Upgrade
	}
	switch {
	case p.Upgrade:
		err = a.transact(a.command("upgrade").If(p.Available, "--available"))
	case p.State == "absent" || p.State == "removed":
		err = a.removeAll(names)
	default:
		err = a.add(names)
	}
	return a.result, err
}

func (a *apkRun) command(words ...string) machine.Argv {
	argv := machine.Argv{"apk"}.If(a.NoCache, "--no-cache").If(len(a.Repository) > 0, "--repositories-file", "/dev/null")
	for _, repository := range a.Repository {
		argv = argv.With("--repository", repository)
	}
	return argv.With(words...)
}

// transact takes what changed from apk's lines of the form "(1/2) Installing foo (1.0-r0)".
func (a *apkRun) transact(argv machine.Argv) error {
	out, err := manage(a.Host, module.Command{Argv: argv.If(a.Check, "--simulate")}, 0, nil)
	a.result.Record(out)
	for _, line := range machine.Lines(out.Stdout) {
		_, step, _ := strings.Cut(line, ") ")
		if words := strings.Fields(step); strings.HasPrefix(line, "(") && len(words) > 1 {
			a.result.Packages, a.result.Changed = append(a.result.Packages, words[1]), true
		}
	}
	return err
}

func (a *apkRun) add(names []string) error {
	text, err := a.Read(a.World)
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(strings.Fields(text), func(entry string) bool {
			constraint, found := strings.CutPrefix(entry, name)
			return found && (constraint == "" || strings.ContainsAny(constraint[:1], "@=<>~"))
		})
	})
	switch {
	case err != nil || len(names) == 0:
	case a.State == "latest":
		err = a.transact(a.command("add", "--upgrade").With(names...))
	case len(missing) > 0:
		err = a.transact(a.command("add").With(missing...))
	}
	// A package that came as a dependency changes only the world file.
	a.result.Changed = a.result.Changed || err == nil && len(missing) > 0
	return err
}

func (a *apkRun) installed(names []string) (found []string, err error) {
	for _, name := range names {
		out, err := a.Ask(a.command("info", "--installed", name)...)
		if err != nil {
			return nil, err
		}
		if out.RC == 0 {
			found = append(found, name)
		}
	}
	return found, nil
}

func (a *apkRun) removeAll(names []string) error {
	doomed, err := a.installed(names)
	if err != nil || doomed == nil {
		return err
	}
	if err := a.transact(a.command("del", "--purge").With(doomed...)); err != nil || a.Check {
		return err
	}
	// apk ends with 0 when it keeps a package that another needs.
	kept, err := a.installed(doomed)
	if kept != nil {
		return &module.CommandError{Line: "apk del", Output: module.Output{RC: 1, Stderr: "other packages need " + strings.Join(kept, ", ")}}
	}
	return err
}
