package system

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// moduleLoadedKey names the note that a preview would have loaded some module, which may bring kernel parameters.
const moduleLoadedKey = "kernel modules"

type modprobeParams struct {
	Name       string `arg:"name,required" out:"name" doc:"The kernel module."`
	State      string `arg:"state" default:"present" choices:"absent,present" out:"state" doc:"Whether it should be loaded now."`
	Params     string `arg:"params" out:"params" doc:"Its parameters, as NAME=VALUE words. They apply when it is next loaded."`
	Persistent string `arg:"persistent" default:"disabled" choices:"disabled,present,absent" doc:"Whether it is loaded at boot, with those parameters. disabled leaves that as it is."`
}

type modprobeResult struct {
	module.Result
	*modprobeParams
}

func init() {
	machine.Define(modspec.Spec{
		Name: "modprobe", Collection: "community.general", Summary: "Loads and unloads kernel modules, now and at boot.", Notes: untried,
		Traits: modspec.Probed,
	}, machine.InTurn("the kernel's modules", modprobe))
}

func modprobe(h *machine.Host, p *modprobeParams) (*modprobeResult, error) {
	params, err := shell.Split(p.Params)
	if err := errors.Join(err, machine.CheckName("name", p.Name)); err != nil {
		return nil, err
	}
	if strings.ContainsAny(p.Name, "/ ") {
		return nil, fmt.Errorf("%q is not the name of a kernel module", p.Name)
	}
	result := &modprobeResult{modprobeParams: p}
	result.Changed, err = p.ensureLoaded(h, params)
	if err != nil || p.Persistent == "disabled" {
		return result, err
	}
	var load, options []string
	if p.Persistent == "present" {
		load, options = []string{p.Name}, strings.Fields(p.Params)
	}
	loadChanged, loadErr := bootList{h, "/etc/modules-load.d", p.Name, "", p.loadedBy}.ensure(load)
	optionsChanged, optionsErr := bootList{h, "/etc/modprobe.d", p.Name, "options " + p.Name + " ", p.optionsOn}.ensure(options)
	result.Changed = result.Changed || loadChanged || optionsChanged
	return result, errors.Join(loadErr, optionsErr)
}

// is compares names as the kernel does, to which a dash is an underscore.
func (p *modprobeParams) is(name string) bool {
	return strings.ReplaceAll(name, "-", "_") == strings.ReplaceAll(p.Name, "-", "_")
}

// key names the note of the state that a preview has left the module in.
func (p *modprobeParams) key() string { return "kernel module:" + strings.ReplaceAll(p.Name, "-", "_") }

func (p *modprobeParams) isLoaded(h *machine.Host) bool {
	state, found := h.Kept(p.key())
	if found {
		return state == "present"
	}
	return p.isInKernel(h)
}

func (p *modprobeParams) isInKernel(h *machine.Host) bool {
	loaded, _ := h.Read("/proc/modules")
	builtIn, _ := h.Read("/lib/modules/" + setting{path: "/proc/sys/kernel/osrelease"}.get(h) + "/modules.builtin")
	return slices.ContainsFunc(machine.Lines(loaded+builtIn), func(line string) bool {
		first, _, _ := strings.Cut(line, " ")
		return p.is(strings.TrimSuffix(filepath.Base(first), ".ko"))
	})
}

func (p *modprobeParams) ensureLoaded(h *machine.Host, params []string) (changed bool, err error) {
	wanted := p.State == "present"
	if p.isLoaded(h) == wanted {
		return false, nil
	}
	before, _ := h.Read("/proc/modules")
	words := machine.Argv{}.If(!wanted, "-r").With(p.Name).If(wanted, params...)
	if h.Check || h.Previewing() {
		return p.tryOut(h, words)
	}
	if _, err := h.Run(machine.Argv{"modprobe"}.With(words...)...); err != nil {
		return false, err
	}
	// An alias loads a module of another name, which may have been there already.
	after, _ := h.Read("/proc/modules")
	return p.isLoaded(h) == wanted || len(machine.Lines(after)) != len(machine.Lines(before)), nil
}

// tryOut has modprobe do all but load or unload the module, so that one which does not exist fails.
func (p *modprobeParams) tryOut(h *machine.Host, words []string) (changed bool, err error) {
	question := h.About("/etc/modprobe.d", "/run/modprobe.d", "/lib/modprobe.d", "/lib/modules")
	if _, err := question.Run(machine.Argv{"modprobe", "-n"}.With(words...)...); err != nil {
		h.Varies("msg")
		return false, err
	}
	if !foresees(h) {
		return true, nil
	}
	h.Forecast.Keep(p.key(), p.State, wire.Everyone)
	if p.State == "present" {
		h.Assume("loads the kernel module " + p.Name)
		h.Forecast.Keep(moduleLoadedKey, p.Name, wire.Everyone)
		foresee(h, event.Add, "kernel module", p.Name, "")
	} else {
		h.Assume("unloads the kernel module " + p.Name)
		foresee(h, event.Remove, "kernel module", p.Name, "")
	}
	return true, nil
}

func (p *modprobeParams) loadedBy(words []string) []string {
	if len(words) == 1 && p.is(words[0]) {
		return []string{p.Name}
	}
	return nil
}

func (p *modprobeParams) optionsOn(words []string) []string {
	if len(words) > 2 && words[0] == "options" && p.is(words[1]) {
		return words[2:]
	}
	return nil
}

// bootList is what the files of a folder say about one module.
type bootList struct {
	*machine.Host
	folder, module, linePrefix string
	// itemsOn returns the module's items among the words of a line.
	itemsOn func(words []string) []string
}

// ensure, unless the items are right, comments out the lines that have any and writes them in the module's own file.
func (b bootList) ensure(wanted []string) (changed bool, err error) {
	var found, paths []string
	own := filepath.Join(b.folder, b.module+".conf")
	for _, path := range b.Glob(b.folder + "/*.conf") {
		text, err := b.Read(path)
		if err != nil {
			return false, err
		}
		if _, items := b.commentOut(text); items != nil {
			found = append(found, items...)
			paths = append(paths, path)
		}
	}
	if slices.Equal(slices.Compact(slices.Sorted(slices.Values(found))), slices.Compact(slices.Sorted(slices.Values(wanted)))) {
		return false, nil
	}
	if wanted != nil && !slices.Contains(paths, own) {
		paths = append(paths, own)
	}
	for _, path := range paths {
		err = errors.Join(err, b.Rewrite(path, func(text string) (string, error) {
			lines, _ := b.commentOut(text)
			if path == own {
				for _, item := range wanted {
					lines = append(lines, b.linePrefix+item)
				}
			}
			return machine.Text(lines), nil
		}))
	}
	return true, err
}

// commentOut returns a file's lines with none that has the module's items in force, and those items.
func (b bootList) commentOut(text string) (lines, found []string) {
	lines = machine.Lines(text)
	for i, line := range lines {
		uncommented, _, _ := strings.Cut(line, "#")
		if items := b.itemsOn(strings.Fields(uncommented)); items != nil {
			found = append(found, items...)
			lines[i] = "#" + line
		}
	}
	return lines, found
}
