package task

import (
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

// hideSplitSecrets masks the words into which a command's line splits a secret.
func (p *pass) hideSplitSecrets(c *call) {
	if p.Secrets.Empty() || !c.Spec.Has(modspec.RunsCommand) {
		return
	}
	for _, name := range []string{modspec.RawParams, "cmd"} {
		line, _ := value.Text(c.Args.At(name))
		p.Secrets.NoteCommand(line)
	}
}

// hideUnlogged makes secrets of what a no_log task hands to later tasks: the variables that it sets, and the output that it registers.
func (p *pass) hideUnlogged(outcome *action.Outcome) {
	for _, effect := range outcome.Effects {
		switch effect := effect.(type) {
		case action.SetVars:
			p.Secrets.AddValues(effect.Vars)
		case action.IncludeVars:
			p.Secrets.AddValues(effect.Vars)
		}
	}
	if p.task.Register != "" {
		for _, key := range []string{"stdout", "content", "json", "user_input"} {
			p.Secrets.AddValues(outcome.Data.At(key))
		}
	}
}
