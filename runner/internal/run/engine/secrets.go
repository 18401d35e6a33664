package engine

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// hideWrittenSecrets masks the passwords that stand in a task's own text, which its banner and its errors may quote.
func (b *batch) hideWrittenSecrets(task *playbook.Task) {
	b.Secrets.NotePasswords(task.Args)
	if task.Module.Spec == nil {
		return
	}
	for _, text := range task.Module.Spec.Secrets(task.Args) {
		if !value.HasMarkers(text) {
			b.Secrets.AddPassword(text)
		}
	}
}

// storedTitle is a task's title for a text that is not masked again.
func (e *Engine) storedTitle(task *event.Task) string {
	masked := *task
	masked.Name = e.Secrets.MaskName(secret.Strict, task.Name, task.Written)
	return masked.Title()
}

// hidePlayPasswords masks the passwords of all of a play's hosts before the first of them runs a task.
// A fault is left for the task that meets it.
func (e *Engine) hidePlayPasswords(setup *playSetup) {
	e.Secrets.NotePasswords(setup.answers)
	seen := map[*value.Map]bool{}
	for _, name := range setup.hosts {
		host := e.Vars.Inventory.Host(name)
		if host == nil {
			continue
		}
		layers, _ := e.Vars.Inventory.Layers(host, []string{setup.Dir})
		for _, layer := range layers {
			if !seen[layer] {
				seen[layer] = true
				e.Secrets.NotePasswords(layer)
			}
		}
	}
	if e.Secrets.UnresolvedPasswords() == nil {
		return
	}
	play := e.playVars(setup, setup.hosts)
	for _, name := range setup.hosts {
		if scope, err := play.Scope(e.Vars.Host(name), setup.Context); err == nil {
			scope.ResolvePasswords(e.Secrets)
		}
	}
}
