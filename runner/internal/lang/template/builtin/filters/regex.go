package filters

import (
	"fmt"
	"strconv"
	"strings"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
)

func init() {
	Register("regex_replace", "value='', pattern='', replacement='', ignorecase=False, multiline=False, count=0, mandatory_count=0", regexReplace)
	Register("regex_findall", "value, regex, multiline=False, ignorecase=False", regexFindAll)
	Register("regex_search", "value, regex, *groups, ignorecase=False, multiline=False, **ignored", regexSearch)
	Register("regex_escape", "string, re_type='python'", regexEscape)
}

func compile(c *call, parameter string) (*pyre.Regexp, error) {
	return pyre.Compile(c.Text(parameter), pyre.IgnoreCase.If(c.Bool("ignorecase"))|pyre.Multiline.If(c.Bool("multiline")))
}

func regexReplace(c *call) (any, error) {
	re, err := compile(c, "pattern")
	if err != nil {
		return nil, err
	}
	result, replaced, err := re.Sub(c.Text("replacement"), value.AsText(c.Input()), c.Int("count"))
	if err == nil && c.Bool("mandatory_count") && c.Int("mandatory_count") != replaced {
		err = fmt.Errorf("'%s' should match %d times, but matches %d times", re, c.Int("mandatory_count"), replaced)
	}
	return result, err
}

func regexFindAll(c *call) (any, error) {
	re, err := compile(c, "regex")
	if err != nil {
		return nil, err
	}
	matches, err := re.FindAll(value.AsText(c.Input()))
	found := make([]any, len(matches))
	for i, match := range matches {
		if re.Groups() <= 1 {
			found[i] = match.Group(re.Groups())
			continue
		}
		groups := make(value.Tuple, re.Groups())
		for j := range groups {
			groups[j] = match.Group(j + 1)
		}
		found[i] = groups
	}
	return value.NewList(found...), err
}

func regexSearch(c *call) (any, error) {
	re, err := compile(c, "regex")
	if err != nil {
		return nil, err
	}
	groups := make([]int, len(c.Rest))
	for i, reference := range c.Rest {
		groups[i], err = groupNumber(re, value.Str(reference))
		if err != nil {
			return nil, err
		}
	}
	match, err := re.Search(value.AsText(c.Input()))
	if match == nil {
		return nil, err
	} else if len(groups) == 0 {
		return match.Group(0), nil
	}
	found := make([]any, len(groups))
	for i, group := range groups {
		if group < 0 || group > re.Groups() {
			return nil, fmt.Errorf("no such group: %s", c.Rest[i])
		}
		found[i] = match.Value(group)
	}
	return value.NewList(found...), nil
}

// groupNumber reads \1 or \g<name>. A name that the pattern lacks gives -1.
func groupNumber(re *pyre.Regexp, reference string) (int, error) {
	if rest, ok := strings.CutPrefix(reference, `\g<`); ok && strings.Contains(rest, ">") {
		if group, ok := re.GroupIndex(rest[:strings.LastIndex(rest, ">")]); ok {
			return group, nil
		}
		return -1, nil
	}
	if rest, ok := strings.CutPrefix(reference, `\`); ok {
		if group, err := strconv.Atoi(strings.TrimSuffix(rest, strings.TrimLeft(rest, "0123456789"))); err == nil {
			return group, nil
		}
	}
	return 0, phrase(`Unknown argument %s: a group is written \1 or \g<name>`, value.Repr(reference))
}

func regexEscape(c *call) (any, error) {
	text := value.AsText(c.Input())
	switch kind := c.Str("re_type"); kind {
	case "python":
		return pyre.Escape(text), nil
	case "posix_basic":
		return strings.NewReplacer(`]`, `\]`, `.`, `\.`, `[`, `\[`, `^`, `\^`, `$`, `\$`, `*`, `\*`, `\`, `\\`).Replace(text), nil
	case "posix_extended": // Ansible refuses this type too.
		return nil, phrase("Regex type (%s) not yet implemented", kind)
	default:
		return nil, phrase("Invalid regex type (%s)", kind).WithHint("Use python or posix_basic.")
	}
}
