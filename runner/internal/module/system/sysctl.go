package system

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/value"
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
		Notes: "Changing a running kernel was tested against a stand-in for sysctl.",
		Rules: modspec.Rules{If: []modspec.RequiredIf{{Param: "state", Value: "present", Needs: []string{"value"}}}},
	}, sysctl)
}

func (p *sysctlParams) normalise() error {
	p.Name, p.Value = strings.TrimSpace(p.Name), strings.TrimSpace(p.Value)
	if on, isBool := value.ParseBool(p.Value); isBool {
		p.Value = map[bool]string{true: "1", false: "0"}[on]
	}
	if p.Name == "" || p.State == "present" && p.Value == "" || strings.Contains(p.Name+p.Value, "\n") {
		return errors.New("name and value must each be one line, and cannot be blank")
	}
	return nil
}

func sysctl(h *machine.Host, p *sysctlParams) (*module.Result, error) {
	if err := p.normalise(); err != nil {
		return nil, err
	}
	// The turn covers the reload too, or a slow one could bring back the value that a later task replaced.
	release, err := h.TakeTurn(p.File)
	if err != nil {
		return nil, err
	}
	defer release()
	stale := p.State == "present" && p.kernelDiffers(h)
	if stale && p.Set {
		err = p.tell(h, "setting "+p.Name+" failed", "-w", p.Name+"="+p.Value)
	}
	var edited bool
	if err == nil {
		err = h.Edit(p.File, func(f *machine.File) error {
			var after string
			after, edited = p.edit(f.Text)
			if !edited {
				return nil
			}
			return f.Save(after)
		})
	}
	if err == nil && p.Reload && (edited || stale) {
		err = p.tell(h, "Failed to reload sysctl", "-p", h.Path(p.File))
	}
	return &module.Result{Changed: err == nil && (edited || stale && (p.Set || p.Reload))}, err
}

// edit returns the file with each setting as KEY=VALUE, and whether it now means something else.
func (p *sysctlParams) edit(before string) (after string, edited bool) {
	var lines, old []string
	for _, line := range machine.Lines(before) {
		line = strings.TrimSpace(line)
		key, content, isSetting := strings.Cut(line, "=")
		key, content = strings.TrimSpace(key), strings.TrimSpace(content)
		switch {
		case !isSetting || line[0] == '#' || line[0] == ';':
			lines = append(lines, line)
		case key != p.Name:
			lines = append(lines, key+"="+content)
		default:
			if old = append(old, content); len(old) == 1 && p.State == "present" {
				lines = append(lines, key+"="+p.Value)
			}
		}
	}
	if p.State == "absent" {
		return machine.Text(lines), old != nil
	}
	if old == nil {
		lines = append(lines, p.Name+"="+p.Value)
	}
	return machine.Text(lines), old == nil || old[len(old)-1] != p.Value
}

func (p *sysctlParams) kernelDiffers(h *machine.Host) bool {
	// In a dotted name, a slash stands for a dot, as in an interface's name.
	path := p.Name
	if at := strings.IndexAny(path, "./"); at >= 0 && path[at] == '.' {
		path = strings.NewReplacer(".", "/", "/", ".").Replace(path)
	}
	content, err := os.ReadFile(h.Path("/proc/sys/" + path))
	if err != nil {
		return !p.IgnoreErrors || !errors.Is(err, os.ErrNotExist)
	}
	return !slices.Equal(strings.Fields(string(content)), strings.Fields(p.Value))
}

// tell runs sysctl, some versions of which end with 0 when the kernel refuses a value.
func (p *sysctlParams) tell(h *machine.Host, failure string, words ...string) error {
	if h.Check {
		return nil
	}
	out, err := h.Ask(machine.Argv{"sysctl"}.If(p.IgnoreErrors, "-e").With(words...)...)
	complaint := strings.TrimSpace(out.Stderr)
	switch {
	case err != nil:
		return err
	case out.RC != 0 || strings.Contains(complaint, `": Invalid argument`) || strings.Contains(complaint, `": Read-only file system`):
		return fmt.Errorf("%s: %s", failure, out.Stdout+complaint)
	case complaint != "":
		h.Warnf("%s", complaint)
	}
	return nil
}
