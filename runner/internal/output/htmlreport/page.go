// Package htmlreport writes a run's report as one HTML page that needs no other file.
package htmlreport

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/runreport"
	"hoist/runner/internal/output/screen"
)

var (
	//go:embed page.html
	layout string
	//go:embed cards.html
	cards string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

type view struct {
	*runreport.Report
	Style  template.CSS
	Script template.JS
	// Policy lets the page load nothing, and run no script but its own.
	Policy string
	Matrix matrix

	all bool
	// lists has the id of each long list of hosts that is written. nested counts the variants and quotes that are.
	lists  map[string]string
	nested int
}

// Write writes the page. With all, it leaves out nothing that the record has.
func Write(w io.Writer, s *runreport.Report, all bool) error {
	sum := sha256.Sum256([]byte(script))
	v := &view{
		Report: s, Style: template.CSS(style), Script: template.JS(script), Matrix: newMatrix(s), all: all, lists: map[string]string{},
		Policy: "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'",
	}
	page, err := template.New("page").Funcs(template.FuncMap{
		"duration": runreport.Duration, "count": grouping.Count, "title": runreport.Title, "some": event.SomeOf, "text": screen.Sanitize,
		"join": strings.Join, "diff": diffLines, "class": classOf, "list": v.listOf,
		"failures": v.someFailures, "resources": v.someResources, "groups": v.someGroups, "variants": v.someVariants, "quotes": v.someQuotes,
		"headline": func(cause *grouping.Cause) string { return cause.Excerpt(0).Headline },
		"mean":     func(t *runreport.Task) float64 { return t.Total / float64(max(t.Results, 1)) },
		"at":       func(span runreport.Span) template.CSS { return position(span, s.Took) },
	}).Parse(cards + layout)
	if err != nil {
		return err
	}
	return page.Execute(w, v)
}

func classOf(mark runreport.Mark) string { return string("nsoctkrxfu"[mark]) }

func position(span runreport.Span, whole float64) template.CSS {
	whole = max(whole, 0.001)
	return template.CSS(fmt.Sprintf("left:%.2f%%;width:%.2f%%", 100*span.Start/whole, 100*span.Length()/whole))
}

type diffLine struct{ Class, Text string }

func diffLines(diff string) []diffLine {
	var lines []diffLine
	classes := map[byte]string{'+': "added", '-': "removed", '@': "hunk"}
	for line := range strings.Lines(strings.TrimRight(screen.Sanitize(diff), "\n")) {
		lines = append(lines, diffLine{classes[line[0]], line})
	}
	return lines
}
