package moddoc

import (
	"cmp"
	"fmt"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/protocol/modspec"
)

const lineWidth = 100

// Index lists every module with its summary.
func Index() string {
	specs, width := modspec.All(), 0
	for _, spec := range specs {
		width = max(width, len(spec.Name))
	}
	var text strings.Builder
	for _, spec := range specs {
		text.WriteString(wrap(fmt.Sprintf("%-*s  ", width, spec.Name), spec.Summary))
	}
	return text.String()
}

// Page describes the module that has the given short or full name.
func Page(name string) (string, error) {
	spec := modspec.Lookup(name)
	if spec == nil {
		hint := diag.Suggest(name[strings.LastIndexByte(name, '.')+1:], modspec.Names())
		return "", diag.Errorf(diag.Pos{}, "hoist has no native module named '%s'", name).WithHint(cmp.Or(hint, "`hoist doc` lists them."))
	}
	var text strings.Builder
	text.WriteString(spec.FullName() + "\n\n" + wrap("", strings.Join(append([]string{spec.Summary}, remarks(spec)...), " ")))
	for _, p := range parameters(spec) {
		facts := p.Type()
		if p.Required {
			facts += ", required"
		} else if p.Default != "" {
			facts += ", default " + p.Default
		}
		text.WriteString("\n  " + nameOf(p) + " (" + facts + ")\n" + wrap("      ", explain(p)))
	}
	return text.String(), nil
}

// wrap fills lines with text. The first starts with lead, and the others are indented as far.
func wrap(lead, text string) string {
	var lines []string
	line := lead
	for word := range strings.FieldsSeq(text) {
		if len(line) > len(lead) && len(line)+len(word) > lineWidth {
			lines, line = append(lines, strings.TrimRight(line, " ")), strings.Repeat(" ", len(lead))
		}
		line += word + " "
	}
	return strings.Join(append(lines, strings.TrimRight(line, " ")), "\n") + "\n"
}
