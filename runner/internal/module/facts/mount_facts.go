package facts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type mountParams struct {
	Sources   []string `arg:"sources" doc:"Files to read mounts from, or the words all, static, dynamic and mount. The first to name a mount point wins."`
	Binary    string   `arg:"mount_binary" default:"mount" doc:"The program to run for the source 'mount', and when no dynamic file lists anything."`
	Devices   []string `arg:"devices" doc:"Keep only the mounts whose device matches one of these globs."`
	Types     []string `arg:"fstypes" doc:"Keep only the mounts whose type matches one of these globs."`
	Timeout   *float64 `arg:"timeout" doc:"Seconds to wait for each mount's size. With none, it waits for ever."`
	OnTimeout string   `arg:"on_timeout" default:"error" choices:"error,warn,ignore" doc:"What a timeout leads to."`
	Aggregate *bool    `arg:"include_aggregate_mounts" doc:"Also list every mount, with those that share a mount point."`
}

type sourcedMount struct {
	mountEntry
	*Usage
	UUID   *string     `out:"uuid"`
	Origin mountOrigin `out:"ansible_context"`
}

type mountOrigin struct {
	Source string `out:"source"`
	Line   string `out:"source_data"`
}

func init() {
	module.Define(modspec.Spec{
		Name: "mount_facts", Summary: "Lists the mounts that are in use or configured.", Traits: modspec.ReadsOnly | modspec.SetsFacts,
		Notes: "It reads the formats of Linux alone.",
	}, mountFacts)
}

func mountFacts(c *host.Call, p *mountParams) (*module.Result, error) {
	if p.Timeout != nil && *p.Timeout <= 0 {
		return nil, fmt.Errorf("argument 'timeout' must be a positive number or null, not %s", value.FormatFloat(*p.Timeout))
	}
	mounts, err := p.read(c)
	if err != nil {
		return nil, err
	}
	points, every := value.NewMap(), value.NewList()
	seen := map[[2]string]bool{}
	uuidOf := (&probe{tree: tree{fsys: c.FS}, call: c}).uuidFinder()
	for _, m := range mounts {
		if !p.identify(c.FS, &m, uuidOf) {
			continue
		}
		if err := p.measure(c, &m); err != nil {
			return nil, err
		}
		if !points.Has(m.Point) {
			points.Set(m.Point, value.From(m))
		}
		if p.Aggregate != nil && *p.Aggregate {
			every.Items = append(every.Items, value.From(m))
		}
		if key := [2]string{m.Origin.Source, m.Point}; !seen[key] {
			seen[key] = true
		} else if p.Aggregate == nil {
			c.Warnf("mount_facts: ignoring repeat mounts at %s in %s. Set include_aggregate_mounts to list them, or to silence this.", m.Point, key[0])
		}
	}
	if c.Previewing() {
		noteVaryingMounts(c, points)
	}
	return &module.Result{Facts: value.NewMap("mount_points", points, "aggregate_mounts", every)}, nil
}

// sources expands the words that stand for files.
func (p *mountParams) sources() []string {
	dynamic, static := []string{"/etc/mtab", "/proc/mounts"}, []string{"/etc/fstab"}
	groups := map[string][]string{"dynamic": dynamic, "static": static, "all": slices.Concat(dynamic, static)}
	if len(p.Sources) == 0 {
		return groups["all"]
	}
	var sources []string
	for _, source := range p.Sources {
		if files, ok := groups[source]; ok {
			sources = append(sources, files...)
		} else {
			sources = append(sources, source)
		}
	}
	return sources
}

func (p *mountParams) read(c *host.Call) ([]sourcedMount, error) {
	sources := p.sources()
	if slices.Contains(sources, "") {
		return nil, errors.New("sources contains an empty string")
	}
	if slices.Contains(sources, "/proc/mounts") && !c.FS.Exists("/proc/mounts") {
		sources = append(sources, "mount")
	}
	var mounts []sourcedMount
	seen := map[string]bool{}
	for _, source := range sources {
		resolved, _ := c.FS.Resolve(source)
		resolved = cmp.Or(resolved, source)
		if seen[resolved] {
			continue
		}
		seen[resolved] = true
		text, parse := tree{c.FS, ""}.read(source), parseMount
		if source == "mount" {
			out, err := c.Must(p.listing(c))
			if err != nil {
				return nil, err
			}
			text, parse = out.Stdout, parseMountOutput
		}
		for line := range strings.Lines(text) {
			if entry, ok := parse(line); ok {
				mounts = append(mounts, sourcedMount{mountEntry: entry, Origin: mountOrigin{source, strings.TrimSpace(line)}})
			}
		}
	}
	return mounts, nil
}

// listing is the command for the source "mount". Of a program by another name, a preview cannot tell what it does.
func (p *mountParams) listing(c *host.Call) host.Command {
	command := question(c, p.Binary)
	if filepath.Base(p.Binary) != "mount" {
		command.Reads = nil
	}
	return command
}

// parseMountOutput reads "DEVICE on POINT type TYPE (OPTIONS)".
func parseMountOutput(line string) (mountEntry, bool) {
	device, rest, _ := strings.Cut(line, " on ")
	point, rest, ok := strings.Cut(rest, " type ")
	return mountEntry{Device: device, Point: point, Type: firstWord(rest), Options: between(rest, "(", ")")}, ok
}

// identify gives a mount its UUID, and reports whether the filters keep it.
func (p *mountParams) identify(fsys host.FS, m *sourcedMount, uuidOf func(string) string) bool {
	device := m.Device
	uuid, named := strings.CutPrefix(device, "UUID=")
	if !named {
		uuid = uuidOf(device)
	} else if resolved, err := fsys.Resolve("/dev/disk/by-uuid/" + uuid); err == nil {
		device = resolved
	}
	if uuid != "" {
		m.UUID = &uuid
	}
	matches := func(patterns []string, text string) bool {
		return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool { return pyre.Fnmatch(pattern, text) })
	}
	return matches(p.Devices, device) && matches(p.Types, m.Type)
}

func (p *mountParams) measure(c *host.Call, m *sourcedMount) error {
	ctx, point := c.Ctx, m.Point
	if p.Timeout != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(*p.Timeout*float64(time.Second)))
		defer cancel()
	}
	var finished bool
	m.Usage, finished = start(func() *Usage { return tree{fsys: c.FS}.usageOf(point) })(ctx)
	if finished {
		return nil
	}
	problem := fmt.Sprintf("Timed out getting mount size for mount %s (type %s)", m.Point, m.Type)
	switch p.OnTimeout {
	case "error":
		return errors.New(problem)
	case "warn":
		c.Warnf("%s", problem)
	}
	return c.Ctx.Err()
}
