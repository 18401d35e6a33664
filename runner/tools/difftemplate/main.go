// Command difftemplate renders templates with hoist and with a real Ansible, and prints those on which they differ.
//
//	go run ./runner/tools/difftemplate -ansible PATH/TO/ansible-playbook [-seed N] [-count N] [-classic | -older PATH] [-strict]
//	go run ./runner/tools/difftemplate -ansible PATH/TO/ansible-playbook [-record] TABLE...
//
// Package templatetest describes the tables.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"hoist/runner/internal/lang/template/templatetest"
	_ "hoist/runner/internal/project" // registers the native filters, tests and lookups
)

type options struct {
	ansible, older          string
	classic, strict, record bool
}

var errDifferent = errors.New("the results differ")

func main() {
	var o options
	flag.StringVar(&o.ansible, "ansible", "ansible-playbook", "the real ansible-playbook")
	flag.StringVar(&o.older, "older", "", "an ansible-playbook before 2.19, whose result counts where the other refuses a template")
	flag.BoolVar(&o.classic, "classic", false, "use the classic dialect, to compare with an Ansible before 2.19")
	flag.BoolVar(&o.strict, "strict", false, "also print what Ansible refuses and hoist renders without a warning")
	flag.BoolVar(&o.record, "record", false, "write Ansible's results into the tables")
	seed := flag.Uint64("seed", 1, "the seed of the generated templates")
	count := flag.Int("count", 2000, "how many templates to generate")
	flag.Parse()

	var err error
	if flag.NArg() == 0 {
		_, err = o.compare(generate(*seed, *count), "")
	}
	for _, table := range flag.Args() {
		err = errors.Join(err, o.compareTable(table))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "difftemplate:", err)
		os.Exit(1)
	}
}

func (o options) compareTable(path string) error {
	rows, err := templatetest.ReadTable(path)
	if err != nil {
		return err
	}
	templates := make([]string, len(rows))
	for i, row := range rows {
		templates[i] = row.Template
	}
	theirs, err := o.compare(templates, filepath.Dir(path))
	if !o.record || theirs == nil {
		return err
	}
	var table strings.Builder
	for i, row := range rows {
		table.WriteString(row.Written)
		switch {
		case row.Template == "":
		case theirs[i].Error == "":
			table.WriteString(templatetest.Arrow + theirs[i].Value)
		case strings.HasPrefix(row.Want, "error"):
			table.WriteString(templatetest.Arrow + row.Want)
		default:
			table.WriteString(templatetest.Arrow + "error")
		}
		table.WriteByte('\n')
	}
	return errors.Join(err, os.WriteFile(path, []byte(table.String()), 0o644))
}

// compare gives each side its own copy of the folder of files, if there is one, and returns Ansible's outcomes.
func (o options) compare(templates []string, files string) ([]templatetest.Outcome, error) {
	scratch, err := os.MkdirTemp("", "difftemplate")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	renderer := templatetest.Renderer{Folder: filepath.Join(scratch, "hoist"), Classic: o.classic}
	if err := prepare(renderer.Folder, files); err != nil {
		return nil, err
	}
	theirs, err := renderWithAnsible(o.ansible, filepath.Join(scratch, "ansible"), files, templates)
	if err == nil && o.older != "" {
		err = retryRefused(o.older, filepath.Join(scratch, "older"), files, templates, theirs)
	}
	if err != nil {
		return nil, err
	}
	var different, refused, lenient int
	for i, text := range templates {
		switch ours := renderer.Render(text); {
		case theirs[i].Error != "" && ours.Error != "":
			refused++
		case theirs[i].Error != "" && (ours.Warned || !o.strict):
			lenient++
		case theirs[i].Error != "" || ours.Error != "" || theirs[i].Value != ours.Value:
			different++
			fmt.Printf("%q\n  ansible: %s\n  hoist:   %s\n", text, describe(theirs[i]), describe(ours))
		}
	}
	fmt.Printf("%d templates: %d differ, %d fail in both, %d fail only in Ansible\n", len(templates), different, refused, lenient)
	if different > 0 {
		return theirs, errDifferent
	}
	return theirs, nil
}

func describe(outcome templatetest.Outcome) string {
	if outcome.Error != "" {
		return fmt.Sprintf("error: %.200s", outcome.Error)
	}
	return outcome.Value
}
