package inventory

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/once"
	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/lang/yaml"
)

var (
	termSyntax      = once.Regexp(`(?:\[[^\]]*\]|[^\s:\[\]])+`)
	subscriptSyntax = once.Regexp(`^(.+)\[(?:(-?\d+)|(\d+)[:-](\d*))\]$`)
)

// Match returns the hosts that any of the patterns, taken as one, select. It ignores the limit. The slice is the caller's.
func (inv *Inventory) Match(patterns ...string) ([]*Host, error) {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	return inv.evaluate(splitPatterns(patterns))
}

// Select is Match, narrowed by the limit.
func (inv *Inventory) Select(patterns ...string) ([]*Host, error) {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	hosts, err := inv.evaluate(splitPatterns(patterns))
	if inv.allows != nil {
		hosts = slices.DeleteFunc(hosts, func(h *Host) bool { return !inv.allows(h.Name) })
	}
	if err != nil || inv.limit == nil {
		return hosts, err
	}
	if inv.derived.limited == nil {
		// A limit file with no line, such as the retry file of a clean run, allows no host.
		var allowed []*Host
		if len(inv.limit) > 0 {
			allowed, err = inv.evaluate(inv.limit)
			if err != nil {
				return nil, err
			}
		}
		inv.derived.limited = setOf(allowed)
	}
	return slices.DeleteFunc(hosts, func(h *Host) bool { return !inv.derived.limited[h] }), nil
}

// Foresee is Select for a play that is yet to come, and warns of nothing.
// It returns no host if a term names nothing so far, as an earlier play may still make that group.
func (inv *Inventory) Foresee(patterns ...string) []*Host {
	if slices.ContainsFunc(splitPatterns(patterns), inv.namesNothing) {
		return nil
	}
	hosts, _ := inv.Select(patterns...) // a fault is reported when the play comes
	return hosts
}

func (inv *Inventory) namesNothing(term string) bool {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	if term[0] == '&' || term[0] == '!' {
		term = term[1:]
	}
	if term == "" {
		return true
	}
	name, _ := cutSubscript(term)
	groups, hosts, _ := inv.graph.search(name)
	return len(groups)+len(hosts) == 0
}

// Restrict narrows the limit to the hosts that allows accepts, those that are added later included.
func (inv *Inventory) Restrict(allows func(name string) bool) {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	inv.allows = allows
}

// Targets is Select for the start of a command: it is an error if there are hosts and none is selected.
func (inv *Inventory) Targets(pattern string) ([]*Host, error) {
	listed := len(inv.Hosts()) > 0
	if !listed && inv.options.Config.LocalhostWarning && !IsLocalhost(pattern) {
		inv.options.warnf(diag.Pos{}, "provided hosts list is empty, only localhost is available. Note that the implicit localhost does not match 'all'")
	}
	hosts, err := inv.Select(pattern)
	if err == nil && listed && len(hosts) == 0 {
		return nil, &diag.Error{Msg: "Specified inventory, host pattern and/or --limit leaves us with no hosts to target.", Cause: ErrNoHosts}
	}
	return hosts, err
}

// ErrNoHosts is wrapped by the error of Targets that selects nothing.
var ErrNoHosts = errors.New("no hosts")

// splitPatterns cuts at commas, or else at the colons and spaces outside brackets, unless they are part of an address.
func splitPatterns(patterns []string) []string {
	var terms []string
	for _, pattern := range patterns {
		parts := strings.Split(pattern, ",")
		if _, _, isOne := splitAddress(pattern); len(parts) == 1 && !isOne {
			parts = termSyntax().FindAllString(pattern, -1)
		}
		for _, part := range parts {
			part = strings.TrimSpace(part)
			if part != "" {
				terms = append(terms, part)
			}
		}
	}
	return terms
}

// splitLimit returns nil if there is no limit.
func splitLimit(limit string) ([]string, error) {
	given := splitPatterns([]string{limit})
	if len(given) == 0 {
		return nil, nil
	}
	terms := []string{}
	for _, term := range given {
		path, isFile := strings.CutPrefix(term, "@")
		if !isFile {
			terms = append(terms, term)
			continue
		}
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, diag.Errorf(diag.Pos{}, "Unable to find limit file %s", path)
		} else if err != nil {
			return nil, diag.Errorf(diag.Pos{}, "Unable to read the limit file: %w", err)
		}
		text, err := yaml.DecodeText(data, path)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if line != "" {
				terms = append(terms, line)
			}
		}
	}
	return terms, nil
}

// evaluate unites the plain terms, then applies those that start with & or !, wherever they were written.
func (inv *Inventory) evaluate(terms []string) ([]*Host, error) {
	isFilter := func(term string) bool { return term[0] == '&' || term[0] == '!' }
	plain := slices.DeleteFunc(slices.Clone(terms), isFilter)
	if len(plain) == 0 {
		plain = []string{allGroup}
	}
	var hosts []*Host
	for _, term := range plain {
		if h, ok := inv.graph.hostByName[term]; ok {
			hosts = append(hosts, h)
			continue
		}
		matched, err := inv.matchTerm(term)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, matched...)
	}
	hosts = unique(hosts)
	for _, term := range terms {
		if !isFilter(term) {
			continue
		}
		matched, err := inv.matchTerm(term[1:])
		if err != nil {
			return nil, err
		}
		set, drop := setOf(matched), term[0] == '!'
		hosts = slices.DeleteFunc(hosts, func(h *Host) bool { return set[h] == drop })
	}
	return hosts, nil
}

func setOf(hosts []*Host) map[*Host]bool {
	set := make(map[*Host]bool, len(hosts))
	for _, h := range hosts {
		set[h] = true
	}
	return set
}

func (inv *Inventory) matchTerm(term string) ([]*Host, error) {
	if hosts, ok := inv.derived.matches[term]; ok {
		return hosts, nil
	}
	if term == "" {
		return nil, diag.Errorf(diag.Pos{}, "Invalid host list pattern: & and ! must be followed by a name")
	}
	name, subscript := cutSubscript(term)
	hosts, err := inv.graph.matchName(name)
	if err == nil && name != term && len(hosts) > 0 {
		hosts, err = slice(hosts, subscript)
	}
	if err != nil {
		return nil, err
	}
	if inv.derived.matches == nil {
		inv.derived.matches = map[string][]*Host{}
	}
	inv.derived.matches[term] = hosts
	return hosts, nil
}

func cutSubscript(term string) (name string, subscript []string) {
	subscript = subscriptSyntax().FindStringSubmatch(term)
	if subscript == nil || term[0] == '~' {
		return term, nil
	}
	return subscript[1], subscript
}

// slice applies [i], [i:] or [i:j], where j is included.
func slice(hosts []*Host, subscript []string) ([]*Host, error) {
	// Atoi gives the nearest integer for one that is too large.
	number := func(text string) int { n, _ := strconv.Atoi(text); return n }
	if subscript[2] != "" {
		i := number(subscript[2])
		if i < 0 {
			i += len(hosts)
		}
		if i < 0 || i >= len(hosts) {
			return nil, diag.Errorf(diag.Pos{}, "No hosts matched the subscripted pattern '%s'", subscript[0])
		}
		return hosts[i : i+1], nil
	}
	end := len(hosts)
	if subscript[4] != "" {
		end = min(end-1, number(subscript[4])) + 1
	}
	return hosts[min(number(subscript[3]), end):end], nil
}

// matchName returns the members of the groups that a name, a glob or a ~regex matches, then the hosts that it matches.
func (g *graph) matchName(pattern string) ([]*Host, error) {
	groups, named, err := g.search(pattern)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "Invalid host list pattern: %s: %w", pattern, err)
	}
	var hosts []*Host
	for _, matched := range groups {
		hosts = append(hosts, matched.members()...)
	}
	hosts = unique(append(hosts, named...))
	if len(hosts) == 0 && IsLocalhost(pattern) {
		return []*Host{g.findHost(pattern)}, nil
	}
	if len(hosts) > 0 || len(groups) > 0 || g.options.Config.HostPatternMismatch == "ignore" {
		return hosts, nil
	}
	mismatch := diag.Errorf(diag.Pos{}, "Could not match supplied host pattern, ignoring: %s", pattern)
	if g.options.Config.HostPatternMismatch == "error" {
		return nil, mismatch.WithHint(g.suggest(pattern))
	}
	g.options.warnf(diag.Pos{}, "%s", mismatch.Msg)
	if hint := g.suggest(pattern); hint != "" {
		g.options.warnf(diag.Pos{}, "No host or group is named '%s'. %s", pattern, hint)
	}
	return nil, nil
}

func (g *graph) search(pattern string) (groups []*group, hosts []*Host, err error) {
	if pattern[0] != '~' && !strings.ContainsAny(pattern, "*?[") {
		if found, ok := g.groupByName[pattern]; ok {
			groups = []*group{found}
		}
		if h, ok := g.hostByName[pattern]; ok && (groups == nil || strings.Contains(pattern, ".")) {
			hosts = []*Host{h}
		}
		return groups, hosts, nil
	}
	matches := func(name string) bool { return pyre.Fnmatch(pattern, name) }
	if pattern[0] == '~' {
		re, compileErr := pyre.Compile(pattern[1:], 0)
		if compileErr != nil {
			return nil, nil, compileErr
		}
		matches = func(name string) bool {
			match, matchErr := re.Match(name)
			if matchErr != nil {
				err = fmt.Errorf("against %s: %w", name, matchErr)
			}
			return match != nil
		}
	}
	groups = slices.DeleteFunc(slices.Clone(g.groups), func(in *group) bool { return err != nil || !matches(in.name) })
	hosts = slices.DeleteFunc(slices.Clone(g.hosts), func(h *Host) bool { return err != nil || !matches(h.Name) })
	return groups, hosts, err
}

// Suggest returns a hint that names the host or group which name most likely misspells, or "".
func (inv *Inventory) Suggest(name string) string {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	return inv.graph.suggest(name)
}

func (g *graph) suggest(name string) string {
	names := Names(g.hosts)
	for _, in := range g.groups {
		names = append(names, in.name)
	}
	return diag.Suggest(name, names)
}
