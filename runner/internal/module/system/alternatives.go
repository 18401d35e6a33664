package system

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

const defaultPriority = 50

type alternativesParams struct {
	Name        string       `arg:"name,required" doc:"The group of alternatives, such as editor."`
	Path        string       `arg:"path,path" doc:"The program that is one of its choices."`
	Family      string       `arg:"family" doc:"The choice's family, on Red Hat systems."`
	Link        string       `arg:"link,path" doc:"The link that leads to the choice. A new group needs it, and so does Red Hat."`
	Priority    *int         `arg:"priority" doc:"The choice's rank in automatic mode. 50 for a new one."`
	State       string       `arg:"state" default:"selected" choices:"present,selected,absent,auto" doc:"Offer the choice; also select it; withdraw it; or offer it and let the ranks decide."`
	Subcommands []subcommand `arg:"subcommands" alias:"slaves" doc:"Links that follow the choice, each a mapping of name, link and path."`
}

type subcommand struct {
	Name string `arg:"name,required" doc:"The follower's name."`
	Path string `arg:"path,required,path" doc:"What it leads to."`
	Link string `arg:"link,required,path" doc:"Its link."`
}

// choices is a group of alternatives.
type choices struct {
	link, selected string
	manual         bool
	byPath         map[string]*choice
	followerLinks  map[string]string
}

type choice struct {
	priority  int
	family    string
	followers map[string]string
}

func init() {
	machine.Define(modspec.Spec{
		Name: "alternatives", Collection: "community.general", Summary: "Offers and selects programs with update-alternatives.",
		Notes: "Red Hat's alternatives was not tried on a real system.", Rules: modspec.Rules{OneOf: [][]string{{"path", "family"}}},
		Traits: modspec.Probed,
	}, machine.InTurn("the alternatives", alternatives))
}

// parseChoices reads --display, the one listing that Debian's and Red Hat's programs share.
func parseChoices(text string) *choices {
	group := &choices{byPath: map[string]*choice{}, followerLinks: map[string]string{}}
	last := &choice{followers: map[string]string{}}
	for i, line := range machine.Lines(text) {
		line = strings.TrimSpace(line)
		first, rest, _ := strings.Cut(line, " ")
		name, target, _ := strings.Cut(rest, " ")
		isFollower := first == "slave" || first == "follower"
		switch {
		case i == 0:
			group.manual = strings.Contains(rest, "manual")
		case first == "link" && name == "currently" && strings.HasPrefix(target, "points to "):
			group.selected = strings.TrimPrefix(target, "points to ")
		case first == "link" && strings.HasPrefix(target, "is "):
			group.link = strings.TrimPrefix(target, "is ")
		case isFollower && !strings.HasSuffix(name, ":"):
			group.followerLinks[name] = strings.TrimPrefix(target, "is ")
		case isFollower && target != "(null)":
			last.followers[strings.TrimSuffix(name, ":")] = target
		case strings.HasPrefix(line, "/") && strings.Contains(line, " - "):
			at := strings.LastIndex(line, " - ")
			last = parseChoice(strings.Fields(line[at+3:]))
			group.byPath[line[:at]] = last
		}
	}
	return group
}

func parseChoice(words []string) *choice {
	c := &choice{followers: map[string]string{}}
	for pair := range slices.Chunk(words, 2) {
		switch pair[0] {
		case "family":
			c.family = pair[len(pair)-1]
		case "priority":
			c.priority, _ = strconv.Atoi(pair[len(pair)-1])
		}
	}
	return c
}

func alternatives(h *machine.Host, p *alternativesParams) (*machine.Result, error) {
	if err := machine.CheckName("name", p.Name); err != nil {
		return nil, err
	}
	listing, err := p.display(h)
	if err != nil {
		return nil, err
	}
	group := parseChoices(listing)
	steps, err := p.plan(h, group)
	result := &machine.Result{}
	for _, step := range steps {
		if err == nil {
			err = h.Apply(machine.Argv{"update-alternatives"}.With(step...)...)
			result.Changed = result.Changed || err == nil
		}
	}
	if h.Diff && result.Changed {
		result.Change = p.diff(group)
	}
	if err == nil && result.Changed && foresees(h) {
		err = p.foresee(h, group, steps)
	}
	return result, err
}

// display is empty for a group that does not exist yet.
func (p *alternativesParams) display(h *machine.Host) (string, error) {
	listing, found := h.Kept(p.key())
	if found {
		return listing, nil
	}
	question := h.About("/var/lib/dpkg/alternatives/"+p.Name, "/var/lib/alternatives/"+p.Name, alternativesFolder+p.Name)
	out, err := question.Ask("update-alternatives", "--display", p.Name)
	if h.Previewing() {
		p.doubtListing(h, out)
	}
	return out.Stdout, err
}

func (p *alternativesParams) plan(h *machine.Host, group *choices) (steps []machine.Argv, err error) {
	current := group.byPath[p.Path]
	if p.State == "absent" {
		if current != nil {
			steps = append(steps, machine.Argv{"--remove", p.Name, p.Path})
		}
		return steps, nil
	}
	if p.Path != "" && (current == nil || p.differs(group, current)) {
		install, err := p.install(h, group)
		steps = append(steps, install)
		if err != nil {
			return nil, err
		}
	}
	selected := group.byPath[group.selected]
	isSelected := p.Path != "" && group.selected == p.Path || p.Family != "" && selected != nil && selected.family == p.Family
	if p.State == "selected" && !isSelected {
		steps = append(steps, machine.Argv{"--set", p.Name, cmp.Or(p.Path, p.Family)})
	}
	if p.State == "auto" && group.manual {
		steps = append(steps, machine.Argv{"--auto", p.Name})
	}
	return steps, nil
}

func (p *alternativesParams) differs(group *choices, current *choice) bool {
	followers := map[string]string{}
	for _, s := range p.Subcommands {
		followers[s.Name] = s.Path
		if cmp.Or(group.followerLinks[s.Name], s.Link) != s.Link {
			return true
		}
	}
	return p.Priority != nil && *p.Priority != current.priority || p.Link != "" && cmp.Or(group.link, p.Link) != p.Link ||
		p.Subcommands != nil && !maps.Equal(followers, current.followers)
}

func (p *alternativesParams) priority(current *choice) int {
	switch {
	case p.Priority != nil:
		return *p.Priority
	case current != nil:
		return current.priority
	}
	return defaultPriority
}

func (p *alternativesParams) install(h *machine.Host, group *choices) (machine.Argv, error) {
	link, current := cmp.Or(p.Link, group.link), group.byPath[p.Path]
	if !h.FS.Exists(p.Path) {
		return nil, fmt.Errorf("Specified path %s does not exist", p.Path)
	}
	if link == "" {
		return nil, errors.New("'link' is needed to install the alternative")
	}
	argv := machine.Argv{"--install", link, p.Name, p.Path, strconv.Itoa(p.priority(current))}.Option("--family", p.Family)
	for _, s := range p.Subcommands {
		argv = argv.With("--slave", s.Link, s.Name, s.Path)
	}
	if p.Subcommands == nil && current != nil {
		// Installing again would drop the followers that it does not name.
		for _, name := range slices.Sorted(maps.Keys(current.followers)) {
			argv = argv.If(group.followerLinks[name] != "", "--slave", group.followerLinks[name], name, current.followers[name])
		}
	}
	return argv, nil
}

func (p *alternativesParams) diff(group *choices) *host.Diff {
	before, after := value.NewMap("state", "absent"), value.NewMap("state", p.State)
	current := group.byPath[p.Path]
	if current != nil {
		before = value.NewMap("state", "present", "path", p.Path, "priority", current.priority, "link", group.link)
		if group.manual && group.selected == p.Path {
			before.Set("state", "selected")
		}
	}
	if p.State != "absent" {
		after.Update(value.NewMap("path", p.Path, "priority", p.priority(current), "link", cmp.Or(p.Link, group.link)))
	}
	return &host.Diff{Before: before, After: after}
}
