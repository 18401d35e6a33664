package system

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type sysctlParams struct {
	Name         string `arg:"name,required" alias:"key" doc:"The kernel parameter."`
	Value        string `arg:"value" alias:"val" doc:"Its value. A boolean becomes 1 or 0."`
	State        string `arg:"state" default:"present" choices:"present,absent" doc:"Whether the file should set it."`
	File         string `arg:"sysctl_file,path" default:"/etc/sysctl.conf" doc:"The file."`
	Reload       bool   `arg:"reload" default:"true" doc:"Load the file if it changed, or if the kernel has another value."`
	Set          bool   `arg:"sysctl_set" default:"false" doc:"Give the kernel this one value directly."`
	IgnoreErrors bool   `arg:"ignoreerrors" default:"false" doc:"Accept parameters that the kernel does not have."`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "sysctl", Collection: "ansible.posix", Summary: "Sets kernel parameters, in a file and in the running kernel.",
		Notes:  "A value that the kernel accepts was tested against a stand-in for sysctl.",
		Rules:  modspec.Rules{If: []modspec.RequiredIf{{Param: "state", Value: "present", Needs: []string{"value"}}}},
		Traits: modspec.Probed,
	}, sysctl)
}

func (p *sysctlParams) normalise() error {
	p.Name, p.Value = strings.TrimSpace(p.Name), strings.TrimSpace(p.Value)
	if on, isBool := value.ParseBool(p.Value); isBool {
		p.Value = map[bool]string{true: "1", false: "0"}[on]
	}
	switch {
	case p.Name == "":
		return errors.New("name cannot be blank")
	case p.State == "present" && p.Value == "":
		return errors.New("value cannot be blank")
	case strings.Contains(p.Name+p.Value, "\n"):
		return errors.New("name and value must each be one line")
	case strings.Contains(p.Name, "=") || strings.ContainsAny(p.Name[:1], "#;"):
		return fmt.Errorf("%q is not the name of a kernel parameter", p.Name)
	}
	return nil
}

func sysctl(h *machine.Host, p *sysctlParams) (*module.Result, error) {
	if err := p.normalise(); err != nil {
		return nil, err
	}
	// The turn covers the reload too, or a slow one could bring back the value that a later task replaced.
	release, err := fsutil.TakeTurn(h.Call, p.File)
	if err != nil {
		return nil, err
	}
	defer release()
	stale := p.State == "present" && p.kernelDiffers(h)
	if stale && p.Set {
		err = p.run(h, "setting "+p.Name+" failed", "-w", strings.TrimPrefix(p.Name, "-")+"="+p.Value)
	}
	var edited bool
	if err == nil {
		err = h.Edit(p.File, func(f *machine.File) error {
			after := p.edit(f.Text)
			edited = after != f.Text
			if !edited {
				return nil
			}
			return f.Save(after)
		})
	}
	if err == nil && p.Reload && (edited || stale) {
		err = p.run(h, "Failed to reload sysctl", "-p", p.File)
	}
	return &module.Result{Changed: err == nil && (edited || stale && (p.Set || p.Reload))}, err
}

// kernelDiffers also serves a name with a wildcard.
func (p *sysctlParams) kernelDiffers(h *machine.Host) bool {
	key := sysctlKey(p.Name)
	paths := kernelPaths(h, key)
	if len(paths) == 0 {
		return !p.IgnoreErrors && !key.isOptional()
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		content, err := kernelValue(h, path)
		return err != nil || !sameSysctlValue(content, p.Value)
	})
}

// run starts sysctl, some versions of which end with 0 when the kernel refuses a value. So after a complaint the kernel is asked.
func (p *sysctlParams) run(h *machine.Host, failure string, words ...string) error {
	if h.Check {
		return nil
	}
	out, err := h.Exec(host.Command{Argv: machine.Argv{"sysctl"}.If(p.IgnoreErrors, "-e").With(words...), Effect: "sets kernel parameters"})
	if err == nil && h.Previewing() {
		out, err = p.foresee(h, words[0], words[1])
	}
	complaint := strings.TrimSpace(out.Stderr)
	switch {
	case err != nil:
		return err
	case out.RC != 0 || complaint != "" && p.State == "present" && !sysctlKey(p.Name).isOptional() && p.kernelDiffers(h):
		return fmt.Errorf("%s: %s", failure, out.Stdout+complaint)
	case complaint != "":
		h.Warnf("%s", complaint)
	}
	return nil
}
