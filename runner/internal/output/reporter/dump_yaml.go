package reporter

import (
	"strings"
	"unicode"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
)

// readable reports whether YAML may give up exactness for the sake of whoever reads it.
func (f format) readable() bool { return f.pretty == nil || *f.pretty }

func (f format) dumpYAML(data *value.Map) string {
	indent := 4
	if f.readable() {
		data, indent = data.Clone(), max(f.indent, 1)
		for _, stream := range []string{"stdout", "stderr"} {
			if data.Has(stream) && data.Has(stream+"_lines") {
				data.Set(stream+"_lines", "<omitted>")
			}
		}
	}
	return "\n" + indented(f.yamlText(data), strings.Repeat(" ", indent))
}

// yamlText falls back on JSON, which is YAML too, for what the dumper refuses.
func (f format) yamlText(data *value.Map) string {
	options := yaml.DumpOptions{Multiline: func(text string) string { return text }}
	if f.readable() {
		options = yaml.DumpOptions{Multiline: fitForBlock, Indent: f.indent}
	}
	text, err := yaml.Dump(data, options)
	if err != nil {
		return value.JSON(data, value.JSONOptions{SortKeys: true}) + "\n"
	}
	return text
}

// fitForBlock removes what would force text into quotes: tabs, control characters and spaces that end a line.
func fitForBlock(text string) string {
	const tabStop = 8
	var rows []string
	for line := range strings.Lines(strings.TrimRightFunc(text, unicode.IsSpace)) {
		var row []rune
		for _, r := range line {
			if r == '\t' {
				row = append(row, []rune(strings.Repeat(" ", tabStop-len(row)%tabStop))...)
			} else if !unicode.IsControl(r) && r != '\ufeff' {
				row = append(row, r)
			}
		}
		rows = append(rows, strings.TrimRight(string(row), " "))
	}
	return strings.Join(rows, "\n")
}

func indented(text, prefix string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(choose(line == "\n", "", prefix) + line)
	}
	return out.String()
}
