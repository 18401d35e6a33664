package inventory

import (
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/once"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
)

var (
	sectionSyntax = once.Regexp(`^\[([^\s:\]]+)(?::(\w+))?\]\s*(?:#.*)?$`)
	childSyntax   = once.Regexp(`^([^\s:\]]+)\s*(?:#.*)?$`)
)

// iniParser reads a file of [group], [group:vars] and [group:children] sections.
type iniParser struct {
	*draft
	pos     diag.Pos
	current *group
	// readEntry reads one line of the current section.
	readEntry func(line string) error
	declared  map[string]bool
	// early holds the mentions of groups that have no section yet, in order. waiting holds the parents of each.
	early   []mention
	waiting map[string][]*group
}

type mention struct {
	group, fault string
	pos          diag.Pos
}

func (d *draft) readINI() error {
	data, encrypted, err := d.options.Loader.ReadPlain(d.path)
	if err != nil {
		return err
	}
	if encrypted {
		defer d.hideVars()
	}
	text, err := yaml.DecodeText(data, d.path)
	if err != nil {
		// Comments may be in any encoding.
		text, _ = yaml.DecodeText([]byte(withoutComments(string(data))), d.path)
		if text == "" {
			return err
		}
	}
	return d.parseINI(text)
}

func withoutComments(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if isComment(strings.TrimSpace(line)) {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

func isComment(line string) bool { return line == "" || line[0] == '#' || line[0] == ';' }

func (d *draft) parseINI(text string) error {
	p := &iniParser{draft: d, current: d.ungrouped, declared: map[string]bool{}, waiting: map[string][]*group{}}
	p.readEntry, d.matchesAnything = p.readHost, true
	for i, line := range strings.Split(value.UnixNewlines(text), "\n") {
		p.pos = diag.Pos{File: d.path, Line: i + 1}
		if err := p.readLine(strings.TrimSpace(line)); err != nil {
			return diag.At(p.pos, err)
		}
	}
	for _, m := range p.early {
		if !p.declared[m.group] {
			return diag.Errorf(m.pos, "%s undefined group '%s'.", m.fault, m.group).WithHint(p.suggest(m.group))
		}
	}
	return nil
}

func (p *iniParser) readLine(line string) error {
	if isComment(line) {
		return nil
	}
	if line[0] == '[' {
		if header := sectionSyntax().FindStringSubmatch(line); header != nil {
			return p.openSection(p.groupName(header[1]), header[2])
		}
		if strings.HasSuffix(line, "]") {
			return fmt.Errorf("invalid section entry '%s': a group's name has no spaces, and ends at a colon", line)
		}
	}
	return p.readEntry(line)
}

func (p *iniParser) known(name string) bool {
	return p.declared[name] || p.earlier.graph.groupByName[name] != nil
}

func (p *iniParser) openSection(name, kind string) error {
	p.current, p.matchesAnything = p.exactGroup(name), false
	switch kind {
	case "vars":
		if !p.known(name) {
			p.early = append(p.early, mention{name, "Section [" + name + ":vars] not valid for", p.pos})
		}
		p.readEntry = p.readVariable
		return nil
	case "children":
		p.readEntry = p.readChild
	case "", "hosts":
		p.readEntry = p.readHost
	default:
		return diag.Errorf(p.pos, "Section [%s:%s] has unknown type: %s", name, kind, kind).WithHint(diag.Suggest(kind, []string{"vars", "children"}))
	}
	p.declared[name] = true
	for _, parent := range p.waiting[name] {
		if _, err := parent.adopt(p.current); err != nil {
			return err
		}
	}
	return nil
}

func (p *iniParser) readChild(line string) error {
	match := childSyntax().FindStringSubmatch(line)
	if match == nil {
		return errors.New("expected a group's name")
	}
	name := p.groupName(match[1])
	if !p.known(name) {
		p.early = append(p.early, mention{name, "Section [" + p.current.name + ":children] includes", p.pos})
		if p.groupByName[name] == nil {
			p.waiting[name] = append(p.waiting[name], p.current)
			return nil
		}
	}
	_, err := p.current.adopt(p.exactGroup(name))
	return err
}

func (p *iniParser) readVariable(line string) error {
	vars := value.NewMap()
	key, text, ok := strings.Cut(line, "=")
	if !ok {
		return errors.New("expected key=value")
	}
	p.assign(vars, strings.TrimSpace(key), strings.TrimSpace(text))
	return p.setGroupVars(p.current, vars)
}

func (p *iniParser) readHost(line string) error {
	words, err := shell.SplitUncommented(line)
	if err != nil || len(words) == 0 {
		return errors.Join(errors.New("the host's line cannot be split into words"), err)
	}
	if _, _, isAddress := splitAddress(words[0]); words[0] == "---" || strings.HasSuffix(words[0], ":") && !isAddress {
		return diag.Errorf(p.pos, "Invalid host pattern '%s'", words[0]).WithHint("If this file is YAML, end its name in .yml.")
	}
	vars := value.NewMap()
	for i, word := range words[1:] {
		key, text, ok := strings.Cut(word, "=")
		if !ok {
			return diag.Errorf(p.pos, "Expected key=value host variable assignment, which word %d is not", i+2).
				WithHint("Quote a value that holds spaces, and put none around the = sign.")
		}
		p.assign(vars, key, text)
	}
	return p.addHosts(p.current, words[0], vars, p.pos)
}

// assign takes text as a Python literal if it is one.
func (p *iniParser) assign(vars *value.Map, key, text string) {
	parsed, ok := value.ParseLiteral(text)
	if !ok && strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") && !value.HasMarkers(text) {
		// A set becomes a list.
		parsed, ok = value.ParseLiteral("[" + text[1:len(text)-1] + "]")
	}
	if !ok {
		parsed = text
	}
	vars.Set(key, trust(parsed, p.pos))
	vars.SetPos(key, p.pos)
}

// trust makes templates of the strings in data that a source gave.
func trust(v any, pos diag.Pos) any {
	switch v := v.(type) {
	case string:
		return value.Trust(v, pos)
	case value.Bytes:
		return value.Trust(string(v), pos)
	}
	trusted := value.Convert(v, func(item any) any { return trust(item, pos) })
	if m, ok := trusted.(*value.Map); ok {
		m.Pos = pos
	}
	return trusted
}
