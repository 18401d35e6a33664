package reporter

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/linediff"
	"hoist/runner/internal/output/screen"
	"hoist/runner/internal/project/config"
)

// DiffText is what the console shows of a result's diffs.
func DiffText(diffs []*value.Map, context int) string {
	p := &Printer{cfg: &config.Config{Output: config.Output{DiffContext: context}}, format: format{indent: 4}}
	var text strings.Builder
	for _, span := range p.diffLine(diffs).Spans {
		text.WriteString(span.Text)
	}
	return text.String()
}

// diffLine renders a result's diffs. It has no spans if they show nothing.
func (p *Printer) diffLine(diffs []*value.Map) screen.Line {
	var spans []screen.Span
	note := func(text string) { spans = append(spans, screen.Span{Text: text}) }
	for _, diff := range diffs {
		for _, side := range [][2]string{{"dst", "destination"}, {"src", "source"}} {
			if diff.Has(side[0] + "_binary") {
				note("diff skipped: " + side[1] + " file appears to be binary\n")
			}
			if limit, ok := diff.Get(side[0] + "_larger"); ok {
				note("diff skipped: " + side[1] + " file size is greater than " + value.Str(limit) + "\n")
			}
		}
		if diff.Has("before") && diff.Has("after") {
			spans = append(spans, p.unified(diff)...)
		}
		if prepared := diff.StrOr("prepared", ""); prepared != "" {
			note(prepared)
		}
	}
	return screen.Line{Spans: spans}
}

func (p *Printer) unified(diff *value.Map) []screen.Span {
	hunks := linediff.Unified(p.diffSide(diff.At("before")), p.diffSide(diff.At("after")), p.cfg.DiffContext)
	if len(hunks) == 0 {
		return nil
	}
	header := func(side string) string {
		if diff.Has(side + "_header") {
			side += ": " + diff.StrOr(side+"_header", "")
		}
		return side + "\n"
	}
	spans := []screen.Span{{Tone: screen.Removed, Text: "--- " + header("before")}, {Tone: screen.Added, Text: "+++ " + header("after")}}
	tones := map[byte]screen.Tone{'-': screen.Removed, '+': screen.Added, '@': screen.Hunk}
	for _, line := range hunks {
		spans = append(spans, screen.Span{Tone: tones[line.Sign], Text: choose(line.Sign == '@', "", string(line.Sign)) + line.Text})
	}
	return append(spans, screen.Span{Text: "\n"})
}

// diffSide returns the lines of one side of a diff, which is text or a mapping.
func (p *Printer) diffSide(side any) []string {
	var text string
	switch side := side.(type) {
	case nil:
	case value.Bytes:
		text = string(side)
	case *value.Map:
		text = p.format.document(side)
	default:
		text = value.Str(side)
	}
	lines := slices.Collect(strings.Lines(text))
	if text != "" && !strings.HasSuffix(text, "\n") {
		lines[len(lines)-1] += "\n\\ No newline at end of file\n"
	}
	return lines
}

// document writes a mapping as the text that a diff compares.
func (f format) document(data *value.Map) string {
	if f.yaml {
		return indented(f.yamlText(data), " ") + "\n"
	}
	return value.JSON(data, value.JSONOptions{SortKeys: true, ASCII: true, Pretty: true, Indent: strings.Repeat(" ", max(f.indent, 0))}) + "\n"
}
