package facts

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
)

// local reads facts.d. A file that cannot be read gives a warning, which also stands as its value.
func (p *probe) local() any {
	facts := value.NewMap()
	for _, file := range p.list(p.factPath) {
		name, ok := strings.CutSuffix(file, ".fact")
		if !ok || strings.HasPrefix(file, ".") {
			continue
		}
		fact, err := p.localFact(p.path(filepath.Join(p.factPath, file)))
		if err != nil {
			fact = err.Error()
			p.warnf("%v", err)
		}
		facts.Set(name, fact)
	}
	return one("local", facts)
}

func (p *probe) localFact(path string) (any, error) {
	info, err := p.call.FS.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("Could not stat fact (%s): %w", path, errors.Unwrap(err))
	}
	var text string
	switch {
	case info.Mode()&0o100 == 0:
		text = tree{p.call.FS, ""}.read(path)
	case p.call.Previewing():
		// A user's program may change the host, and may answer otherwise each time.
		p.call.Varies(factKey("ansible_local", strings.TrimSuffix(filepath.Base(path), ".fact")))
		return value.NewMap(), nil
	default:
		out, err := p.call.Exec(host.Command{Argv: []string{path}})
		if err != nil {
			return nil, fmt.Errorf("Could not execute fact script (%s): %w", path, err)
		}
		text = out.Stdout
		if out.RC != 0 {
			return nil, fmt.Errorf("Failure executing fact script (%s), rc: %d, err: %s", path, out.RC, out.Stderr)
		}
	}
	if fact, err := value.ParseJSON(text); err == nil {
		return fact, nil
	}
	sections, ok := parseINI(text)
	if !ok {
		return nil, fmt.Errorf("error loading facts as JSON or ini - please check content: %s", path)
	}
	for title, section := range sections.Clone().Fields() {
		options, _ := section.(*value.Map)
		options, err = interpolate(options)
		if err != nil {
			return nil, fmt.Errorf("error loading facts as ini - please check content: %s (%w)", path, err)
		}
		sections.Set(title, options)
	}
	return sections, nil
}

// parseINI reads Python's dialect: names in lower case, values that go on in deeper lines, and a DEFAULT section.
func parseINI(text string) (*value.Map, bool) {
	sections := value.NewMap()
	var section *value.Map
	var name string
	var depth int
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		indent, cut := len(line)-len(strings.TrimLeft(line, " \t")), strings.IndexAny(content, "=:")
		switch {
		case content == "" || content[0] == '#' || content[0] == ';':
		case name != "" && indent > depth:
			section.Set(name, value.Str(section.At(name))+"\n"+content)
		case content[0] == '[' && between(content, "[", "]") != "":
			section, name = value.NewMap(), ""
			sections.Set(between(content, "[", "]"), section)
		case section == nil || cut < 1:
			return nil, false
		default:
			name, depth = strings.ToLower(strings.TrimSpace(content[:cut])), indent
			section.Set(name, strings.TrimSpace(content[cut+1:]))
		}
	}
	shared, _ := sections.Delete("DEFAULT")
	defaults, _ := shared.(*value.Map)
	for title, own := range sections.Clone().Fields() {
		options, _ := own.(*value.Map)
		sections.Set(title, value.Merge(defaults, options))
	}
	return sections, true
}

// interpolate expands %(name)s and %%. Any other % is a fault.
func interpolate(options *value.Map) (*value.Map, error) {
	forms, blanks := []string{"%%", "%"}, []string{"%%", ""}
	for name, v := range options.Fields() {
		forms = append(forms, "%("+name+")s", value.Str(v))
		blanks = append(blanks, "%("+name+")s", "")
	}
	replacer, remover, expanded := strings.NewReplacer(forms...), strings.NewReplacer(blanks...), value.NewMap()
	for name, v := range options.Fields() {
		if strings.Contains(remover.Replace(value.Str(v)), "%") {
			return nil, fmt.Errorf("write %%%% for the %% in %s", name)
		}
		expanded.Set(name, replacer.Replace(value.Str(v)))
	}
	return expanded, nil
}

func (p *probe) facter() any {
	program := "/opt/puppetlabs/bin/facter"
	if !p.exists(program) {
		program = "facter"
	}
	options := []string{"--json"}
	if p.call.Previewing() {
		options = append(options, "--no-cache")
	}
	if p.call.Previewing() && p.puppetWouldMakeFolders() {
		facts, _ := p.foreignFacts(slices.Concat([]string{program}, options)...)
		// Without those folders, that is the one fact that Puppet adds. Its value counts as unknown.
		if named, isMap := facts.(*value.Map); isMap && p.has("puppet") {
			named.Set("puppetversion", "")
		}
		return facts
	}
	facts, ran := p.foreignFacts(slices.Concat([]string{program, "--puppet"}, options)...)
	if !ran {
		facts, _ = p.foreignFacts(slices.Concat([]string{program}, options)...)
	}
	return facts
}

// puppetWouldMakeFolders reports whether this is Puppet's first start for an ordinary user, at which it writes in the home folder.
func (p *probe) puppetWouldMakeFolders() bool {
	exists := func(folder string) bool { return p.exists(p.call.ExpandUser(folder)) }
	return p.call.Process.Geteuid() != 0 && !slices.ContainsFunc([]string{"~/.puppet/var", "~/.puppetlabs/var"}, exists)
}

func (p *probe) ohai() any {
	facts, _ := p.foreignFacts("ohai")
	return facts
}

func (p *probe) foreignFacts(argv ...string) (facts any, ran bool) {
	out, err := p.call.Must(host.Command{Argv: argv}.Asking())
	if err != nil {
		return nil, false
	}
	facts, err = value.ParseJSON(out.Stdout)
	if err != nil {
		p.warnf("What %s printed is not JSON, so its facts are missing: %v", argv[0], err)
	}
	return facts, true
}
