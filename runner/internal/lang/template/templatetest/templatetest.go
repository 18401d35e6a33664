// Package templatetest replays tables of templates whose results were recorded from Ansible by tools/difftemplate.
//
// A table has one "TEMPLATE ⟹ RESULT" a line. ¶ in a template is a line end, and a line that starts with "# " is a comment.
// The result is Python's repr of the value, or "error". After "error: " comes a phrase that hoist's message must hold.
package templatetest

import (
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/yaml"
)

// Variables is the YAML of the variables that every template sees.
//
//go:embed variables.yml
var Variables string

// Marks of a table. FolderMark stands for the playbook's folder in a result.
const (
	Arrow      = " ⟹ "
	FolderMark = "<folder>"
)

// Row is one line of a table. A comment or an empty line has no Template.
type Row struct{ Written, Template, Want string }

// ReadTable reads a table, in which the results may be missing.
func ReadTable(path string) (rows []Row, err error) {
	data, err := os.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		var row Row
		row.Written, row.Want, _ = strings.Cut(strings.TrimSuffix(line, "\n"), Arrow)
		if !strings.HasPrefix(line, "# ") {
			row.Template = strings.ReplaceAll(row.Written, "¶", "\n")
		}
		rows = append(rows, row)
	}
	return rows, err
}

// Outcome is the repr of a template's result, or its error.
type Outcome struct {
	Value  string `json:"value"`
	Error  string `json:"error"`
	Warned bool   `json:"-"`
}

// Renderer renders templates as a playbook in a folder would.
type Renderer struct {
	Folder    string
	Classic   bool
	variables *value.Map
}

// Render renders one template with an Engine of its own.
func (r *Renderer) Render(text string) (outcome Outcome) {
	if r.variables == nil {
		loaded, err := new(yaml.Loader).Load(Variables, "variables.yml")
		if err != nil {
			return Outcome{Error: err.Error()}
		}
		r.variables = loaded.(*value.Map)
	}
	engine := template.New(template.Options{Classic: r.Classic, Warn: func(*event.Warning) { outcome.Warned = true }})
	v, err := engine.For(nil, []string{r.Folder}).With(r.variables).Resolve(value.Trust(text, diag.Pos{}))
	if err != nil {
		outcome.Error = err.Error()
	} else {
		outcome.Value = strings.ReplaceAll(value.Repr(v), r.Folder, FolderMark)
	}
	return outcome
}

// Replay checks every table in a folder, on a copy of that folder. One named *.classic.txt uses the classic dialect.
func Replay(t *testing.T, folder string) {
	t.Helper()
	tables, _ := filepath.Glob(filepath.Join(folder, "*.txt"))
	if len(tables) == 0 {
		t.Fatalf("%s holds no table", folder)
	}
	for _, table := range tables {
		t.Run(filepath.Base(table), func(t *testing.T) {
			renderer := Renderer{Folder: t.TempDir(), Classic: strings.HasSuffix(table, ".classic.txt")}
			rows, err := ReadTable(table)
			if err == nil {
				err = os.CopyFS(renderer.Folder, os.DirFS(folder))
			}
			if err != nil {
				t.Fatal(err)
			}
			for i, row := range rows {
				if row.Template == "" {
					continue
				} else if got := renderer.Render(row.Template); !row.accepts(got) {
					t.Errorf("%s:%d: %s\nwant %s\ngot  %s%s", table, i+1, row.Written, row.Want, got.Value, got.Error)
				}
			}
		})
	}
}

func (r Row) accepts(got Outcome) bool {
	if phrase, fails := strings.CutPrefix(r.Want, "error"); fails {
		return got.Error != "" && strings.Contains(got.Error, strings.TrimPrefix(phrase, ": "))
	}
	return got.Error == "" && got.Value == r.Want
}

// RequireNames checks that each full name in a file is a native plugin, and its short name too.
func RequireNames(t *testing.T, kind template.PluginKind, path string) {
	t.Helper()
	names, err := os.ReadFile(path)
	if err != nil || len(names) == 0 {
		t.Fatalf("%s holds no names: %v", path, err)
	}
	templar := template.New(template.Options{}).For(nil, nil)
	for full := range strings.FieldsSeq(string(names)) {
		for _, name := range []string{full, strings.TrimPrefix(full, "ansible.builtin.")} {
			if _, err := templar.Check(kind, name); err != nil {
				t.Error(err)
			}
		}
	}
}
