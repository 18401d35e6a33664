package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"hoist/runner/internal/lang/template/templatetest"
)

//go:embed render_all.py
var actionPlugin string

const playbook = `
- hosts: localhost
  gather_facts: false
  vars_files: [variables.yml]
  tasks: [{render_all: {}}]
`

// prepare makes a folder, as a copy of source if there is one.
func prepare(folder, source string) error {
	if source == "" {
		return os.Mkdir(folder, 0o700)
	}
	return os.CopyFS(folder, os.DirFS(source))
}

// retryRefused replaces each failure among the outcomes with what another Ansible gives.
func retryRefused(program, folder, source string, templates []string, outcomes []templatetest.Outcome) error {
	refused := make([]string, len(templates))
	for i, outcome := range outcomes {
		if outcome.Error != "" {
			refused[i] = templates[i]
		}
	}
	retried, err := renderWithAnsible(program, folder, source, refused)
	for i, outcome := range retried {
		if refused[i] != "" {
			outcomes[i] = outcome
		}
	}
	return err
}

// renderWithAnsible renders all the templates in one task.
func renderWithAnsible(program, folder, source string, templates []string) ([]templatetest.Outcome, error) {
	if err := prepare(folder, source); err != nil {
		return nil, err
	}
	input, err := json.Marshal(templates)
	if err != nil {
		return nil, err
	}
	files := map[string]string{"play.yml": playbook, "variables.yml": templatetest.Variables, "render_all.py": actionPlugin, "templates.json": string(input)}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	command := exec.Command(program, "play.yml")
	command.Dir, command.Env = folder, append(os.Environ(), "ANSIBLE_ACTION_PLUGINS="+folder, "LC_ALL=C.UTF-8")
	if output, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	data, err := os.ReadFile(filepath.Join(folder, "outcomes.json"))
	if err != nil {
		return nil, err
	}
	var outcomes []templatetest.Outcome
	err = json.Unmarshal(bytes.ReplaceAll(data, []byte(folder), []byte(templatetest.FolderMark)), &outcomes)
	return outcomes, err
}
