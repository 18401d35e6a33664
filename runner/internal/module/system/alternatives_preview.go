package system

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/wire"
)

const alternativesFolder = "/etc/alternatives/"

func (p *alternativesParams) key() string { return "alternatives:" + p.Name }

// doubtListing is for a choice whose program earlier tasks make or remove: the listing leaves out those that are missing.
func (p *alternativesParams) doubtListing(h *machine.Host, out host.Output) {
	for path := range parseChoices(out.Stdout).byPath {
		if !h.FS.Exists(path) {
			h.Assume("asks update-alternatives, which does not see that " + path + " is gone")
		}
	}
	if p.Path != "" && strings.Contains(out.Stderr, p.Path) && h.Shadowed(p.Path) {
		h.Assume("asks update-alternatives, which does not see " + p.Path)
	}
}

// foresee carries out the steps on the group, keeps its listing for later tasks, and makes its links in the shadow.
func (p *alternativesParams) foresee(h *machine.Host, group *choices, steps []machine.Argv) error {
	for _, step := range steps {
		p.follow(group, step[0])
		foresee(h, event.Modify, "alternative", p.Name, strings.TrimSpace(strings.TrimPrefix(step[0], "--")+" "+cmp.Or(p.Path, p.Family)))
	}
	if !group.manual {
		group.selectBest()
	}
	h.Forecast.Keep(p.key(), group.listing(p.Name), wire.Everyone)
	var followers map[string]string
	if selected := group.byPath[group.selected]; selected != nil {
		followers = selected.followers
	}
	for _, name := range slices.Sorted(maps.Keys(group.followerLinks)) {
		if err := linkAlternative(h, name, group.followerLinks[name], followers[name]); err != nil {
			return err
		}
	}
	return linkAlternative(h, p.Name, group.link, group.selected)
}

func (p *alternativesParams) follow(group *choices, verb string) {
	switch verb {
	case "--install":
		current := group.byPath[p.Path]
		installed := &choice{priority: p.priority(current), family: p.Family, followers: map[string]string{}}
		if p.Subcommands == nil && current != nil {
			installed.followers = current.followers
		}
		for _, s := range p.Subcommands {
			installed.followers[s.Name], group.followerLinks[s.Name] = s.Path, s.Link
		}
		group.link, group.byPath[p.Path] = cmp.Or(p.Link, group.link), installed
	case "--set":
		group.manual, group.selected = true, p.Path
		for path, offered := range group.byPath {
			if p.Path == "" && offered.family == p.Family {
				group.selected = path
			}
		}
	case "--auto":
		group.manual = false
	case "--remove":
		delete(group.byPath, p.Path)
		group.manual = group.manual && group.selected != p.Path
	}
}

// selectBest keeps the selected choice among equals.
func (c *choices) selectBest() {
	if c.byPath[c.selected] == nil {
		c.selected = ""
	}
	for _, path := range slices.Sorted(maps.Keys(c.byPath)) {
		if c.selected == "" || c.byPath[path].priority > c.byPath[c.selected].priority {
			c.selected = path
		}
	}
}

// listing is the reverse of parseChoices.
func (c *choices) listing(name string) string {
	if len(c.byPath) == 0 {
		return ""
	}
	lines := []string{name + " - auto mode", "link currently points to " + c.selected, "link " + name + " is " + c.link}
	if c.manual {
		lines[0] = name + " - manual mode"
	}
	for follower, link := range c.followerLinks {
		lines = append(lines, "slave "+follower+" is "+link)
	}
	for path, offered := range c.byPath {
		words := machine.Argv{path, "-"}.Option("family", offered.family)
		lines = append(lines, fmt.Sprintf("%s priority %d", strings.Join(words, " "), offered.priority))
		for follower, target := range offered.followers {
			lines = append(lines, "slave "+follower+": "+target)
		}
	}
	return machine.Text(lines)
}

// linkAlternative leads a link to a program by way of the folder of alternatives. With no program, both links go.
func linkAlternative(h *machine.Host, name, link, program string) error {
	between := alternativesFolder + name
	if program == "" || !h.FS.Exists(program) {
		program, between = "", ""
	}
	if err := relink(h, alternativesFolder+name, program); err != nil || link == "" {
		return err
	}
	return relink(h, link, between)
}

// relink leaves what is not a link, as update-alternatives does.
func relink(h *machine.Host, path, target string) error {
	current, err := h.FS.Readlink(path)
	if current == target || err != nil && h.FS.Exists(path) {
		return nil
	}
	if err := h.Remove(path); err != nil || target == "" {
		return err
	}
	return h.FS.Symlink(target, path)
}
