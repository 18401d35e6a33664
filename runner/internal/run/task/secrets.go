package task

import (
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

// hideArguments masks the secrets among a module's arguments. A module that is not native has no spec.
func (it *item) hideArguments(spec *modspec.Spec, args *value.Map) {
	secrets := it.runner.Secrets
	secrets.NotePasswords(args)
	if spec == nil {
		return
	}
	for _, text := range spec.Secrets(args) {
		secrets.AddPassword(text)
	}
	if secrets.Empty() || !spec.Has(modspec.RunsCommand) {
		return
	}
	// A command's line may split a secret into words.
	for _, name := range []string{modspec.RawParams, "cmd"} {
		line, _ := value.Text(args.At(name))
		secrets.NoteCommand(line)
	}
}

// hideUnlogged makes secrets of what a no_log task hands to later tasks: the variables that it sets, and the output that it registers.
func (it *item) hideUnlogged(outcome action.Outcome) {
	for _, effect := range outcome.Effects {
		switch effect := effect.(type) {
		case action.SetVars:
			it.runner.Secrets.AddValues(effect.Vars)
		case action.IncludeVars:
			it.runner.Secrets.AddValues(effect.Vars)
		}
	}
	if it.task.Register != "" {
		for _, key := range []string{"stdout", "content", "json", "user_input"} {
			it.runner.Secrets.AddValues(outcome.Reply.Data.At(key))
		}
	}
}
