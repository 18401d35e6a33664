// Package page writes a run's story as one HTML page that needs no other file.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"hoist/runner/internal/event"
	"hoist/runner/internal/report/screen"
	"hoist/runner/internal/story"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

type view struct {
	*story.Story
	Style  template.CSS
	Script template.JS
	// Policy lets the page load nothing, and run no script but its own.
	Policy string
	Matrix matrix
}

// Write writes the page.
func Write(w io.Writer, s *story.Story) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"duration": story.Duration, "count": story.Count, "title": story.Title, "some": event.SomeOf, "text": screen.Sanitize,
		"join": strings.Join, "diff": diffLines, "class": classOf, "marks": allMarks,
		"mean": func(t *story.Task) float64 { return t.Total / float64(max(t.Results, 1)) },
		"at":   func(span story.Span) template.CSS { return position(span, s.Took) },
	}).Parse(layout)
	if err != nil {
		return err
	}
	sum := sha256.Sum256([]byte(script))
	return page.Execute(w, &view{
		Story: s, Style: template.CSS(style), Script: template.JS(script), Matrix: newMatrix(s),
		Policy: "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'",
	})
}

func classOf(mark story.Mark) string { return string("nsoctfu"[mark]) }

func allMarks() []story.Mark {
	return []story.Mark{story.OK, story.Changed, story.Skipped, story.Tolerated, story.Failed, story.Unreachable, story.NotRun}
}

func position(span story.Span, whole float64) template.CSS {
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
