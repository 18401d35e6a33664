package htmlreport

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/atomicfile"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/previewreport"
)

var (
	//go:embed preview.html
	previewLayout string
	//go:embed preview.css
	previewStyle string
)

// Destination makes sure that a page can be saved at path, and returns the path with its links followed.
func Destination(path string) (string, error) {
	destination := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		destination = resolved
	}
	// The page takes the place of what is there, which must never happen to /dev/null.
	if info, err := os.Lstat(destination); err == nil && !info.Mode().IsRegular() {
		return "", cannotSave(path, errors.New("it is not a regular file"))
	}
	if err := atomicfile.Try(destination); err != nil {
		return "", cannotSave(path, err)
	}
	return destination, nil
}

func cannotSave(path string, err error) error {
	if ofTemporary, ok := errors.AsType[*fs.PathError](err); ok {
		err = ofTemporary.Err
	}
	return fmt.Errorf("cannot write the page %s: %w", path, err)
}

// SavePreview writes a preview's page, which only its owner may read, to a path that Destination gave.
func SavePreview(path string, report *previewreport.Report) error {
	var page bytes.Buffer
	if err := writePreview(&page, report); err != nil {
		return err
	}
	if err := atomicfile.Write(path, page.Bytes(), 0o600); err != nil {
		return cannotSave(path, err)
	}
	return nil
}

type previewView struct {
	*previewreport.Report
	Style template.CSS
	Plays []*previewPlay
}

type previewPlay struct {
	Name string
	// Quiet has the tasks that would change nothing on any host.
	Notable, Quiet []*previewreport.Task
}

func writePreview(w io.Writer, report *previewreport.Report) error {
	var plays grouping.Index[*previewreport.Play, previewPlay]
	for _, task := range report.Tasks {
		play := plays.At(task.Play)
		play.Name = task.Play.Name
		if len(task.Shown(false)) > 0 {
			play.Notable = append(play.Notable, task)
		} else {
			play.Quiet = append(play.Quiet, task)
		}
	}
	page, err := template.New("page").Funcs(template.FuncMap{
		"count": grouping.Count, "some": event.SomeOf, "join": strings.Join, "text": previewreport.Safe,
		"resource": previewreport.DescribeResource, "lines": safeLines,
		"diff": func(diff string) []diffLine { return diffLines(safeLines(diff)) },
	}).Parse(previewLayout)
	if err != nil {
		return err
	}
	return page.Execute(w, previewView{Report: report, Style: template.CSS(style + previewStyle), Plays: plays.All})
}

func safeLines(text string) string { return strings.Join(previewreport.Lines(text), "\n") }
