package edit

import (
	"slices"
	"strings"
)

const blanks = " \t"

// setting is a line that gives an option.
type setting struct {
	value     string
	commented bool
}

// readSetting reads a line, if it is about the option.
func readSetting(line, option string) (s setting, ok bool) {
	line = strings.TrimLeft(bare(line), blanks)
	if s.commented = line != "" && (line[0] == '#' || line[0] == ';') && !strings.HasPrefix(line, option); s.commented {
		line = strings.TrimLeft(line[1:], blanks)
	}
	rest, named := strings.CutPrefix(line, option)
	rest, assigned := strings.CutPrefix(strings.TrimLeft(rest, blanks), "=")
	s.value = strings.TrimLeft(rest, blanks)
	return s, named && (assigned || rest == "")
}

// findSection returns the lines of the section, after its heading. A missing one is at the end.
func (p *iniParams) findSection(lines []string) (start, end int, found bool) {
	isHeading := func(line string) bool { return strings.HasPrefix(line, "[") }
	for heading := ""; start <= len(lines); start = end + 1 {
		if end = start + slices.IndexFunc(lines[start:], isHeading); end < start {
			end = len(lines)
		}
		if start > 0 {
			heading = lines[start-1]
		}
		if p.names(heading) && p.satisfiedBy(lines[start:end]) {
			return start, end, true
		}
	}
	return len(lines), len(lines), false
}

// names reports whether a heading, which is empty above the first one, is that of the section.
func (p *iniParams) names(heading string) bool {
	if heading == "" || p.Section == "" {
		return heading == p.Section
	}
	rest, named := strings.CutPrefix(strings.TrimSpace(heading[1:]), strings.TrimSpace(p.Section))
	return named && strings.HasPrefix(strings.TrimSpace(rest), "]")
}

func (p *iniParams) satisfiedBy(body []string) bool {
	return !slices.ContainsFunc(p.HasValues, func(condition iniCondition) bool {
		return !slices.ContainsFunc(body, func(line string) bool {
			s, ok := readSetting(line, condition.Option)
			return ok && (len(condition.Values) == 0 || slices.Contains(condition.Values, s.value))
		})
	})
}

// format writes an option once for each value, or alone if it has none and may.
func (p *iniParams) format(option string, values ...string) (lines []string) {
	if len(values) == 0 && p.AllowNoValue {
		return []string{option + "\n"}
	}
	equals := " = "
	if p.NoExtraSpaces {
		equals = "="
	}
	for _, text := range values {
		lines = append(lines, option+equals+text+"\n")
	}
	return lines
}

func (p *iniParams) newSection() (lines []string, message string) {
	if p.Section != "" {
		lines = []string{"[" + p.Section + "]\n"}
	}
	values := p.Values
	for _, condition := range p.HasValues {
		if condition.Option != p.Option {
			lines = append(lines, p.format(condition.Option, condition.Values...)...)
		} else if !p.Exclusive {
			values = appendNew(values, condition.Values)
		}
	}
	if p.Option == "" {
		return lines, "only section added"
	}
	return append(lines, p.format(p.Option, values...)...), "section and option added"
}

func (p *iniParams) removeOption(body []string) []string {
	return slices.DeleteFunc(body, func(line string) bool {
		s, ok := readSetting(line, p.Option)
		return ok && !s.commented && (p.Exclusive || slices.Contains(p.Values, s.value))
	})
}

// setOption gives each value a line: the one that has it, else one that `exclusive` frees, else a new one.
func (p *iniParams) setOption(body []string) (edited []string, message string) {
	if p.Option == "" {
		return body, ""
	}
	missing, spare := p.claimLines(body)
	if p.Exclusive && !p.AllowNoValue {
		reused := min(len(missing), len(spare))
		for n, i := range spare {
			if body[i] = ""; n < reused {
				body[i] = missing[n]
			}
		}
		missing = missing[reused:]
	}
	if len(missing) == 0 {
		return body, "option changed"
	}
	at := len(body)
	for at > 0 && strings.IndexAny(strings.TrimLeft(body[at-1], blanks)+"\n", "#;\n") == 0 {
		at--
	}
	return slices.Insert(body, at, missing...), "option added"
}

// claimLines tidies the lines that have a wanted value. It returns the lines still needed, and the option's others.
func (p *iniParams) claimLines(body []string) (missing []string, spare []int) {
	values, missing := slices.Clone(p.Values), p.format(p.Option, p.Values...)
	for i, line := range body {
		s, ok := readSetting(line, p.Option)
		if !ok || s.commented && !p.ModifyInactive {
			continue
		}
		n := slices.Index(values, s.value)
		switch {
		case len(p.Values) == 0 && len(missing) > 0:
			if !p.IgnoreSpaces || s.commented || s.value != "" {
				body[i] = missing[0]
			}
			missing = nil
		case n < 0:
			spare = append(spare, i)
		default:
			if s.value == "" && p.AllowNoValue {
				missing[n] = p.format(p.Option)[0]
			}
			if !p.IgnoreSpaces || s.commented {
				body[i] = missing[n]
			}
			values, missing = slices.Delete(values, n, n+1), slices.Delete(missing, n, n+1)
		}
	}
	return missing, spare
}
