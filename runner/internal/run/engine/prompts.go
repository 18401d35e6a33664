package engine

import (
	"context"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/prompt"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// ask gets the answers to a play's vars_prompt. Without a terminal they are the defaults.
func (e *Engine) ask(ctx context.Context, play *playbook.Play) (*value.Map, error) {
	answers := value.NewMap()
	for _, written := range play.Prompts {
		scope, err := e.Vars.Play(play, answers).Scope(nil, play.Context)
		if err != nil {
			return nil, err
		}
		rendered, err := scope.Templar().Resolve(written)
		if err != nil {
			return nil, diag.At(written.Pos, err)
		}
		question, _ := rendered.(*value.Map)
		name := value.Str(question.At("name"))
		if e.Vars.Extra.Has(name) {
			continue
		}
		answer, err := e.answer(ctx, question)
		if err == nil && value.Truthy(question.At("encrypt")) {
			given := value.NewMap("salt", nil, "salt_size", nil)
			given.Update(question)
			given.Set("answer", value.Str(answer))
			answer, err = scope.With(given).Templar().Expression("answer | password_hash(encrypt, salt=salt, salt_size=salt_size)", written.Pos)
		}
		if err != nil {
			return nil, diag.At(written.Pos, err)
		}
		if text, isText := answer.(string); isText && option(question, "unsafe", false) {
			answer = value.Unsafe{Value: text}
		} else if isText {
			answer = value.Trust(text, written.Pos)
		}
		answers.Set(name, answer)
	}
	return answers, nil
}

func defaultAnswers(play *playbook.Play) *value.Map {
	answers := value.NewMap()
	for _, question := range play.Prompts {
		answers.Set(value.Str(question.At("name")), question.At("default"))
	}
	return answers
}

func option(question *value.Map, key string, otherwise bool) bool {
	if flag, ok := value.ParseBool(question.At(key)); ok {
		return flag
	}
	return otherwise
}

func (e *Engine) answer(ctx context.Context, question *value.Map) (any, error) {
	fallback := question.At("default")
	if !prompt.Interactive() {
		e.Events.Emit(&event.Warning{Text: "Not prompting as we are not in interactive mode"})
		if fallback == nil {
			return "None", nil
		}
		return fallback, nil
	}
	text := value.Str(question.At("name"))
	if question.Has("prompt") {
		text = value.Str(question.At("prompt"))
	}
	if fallback != nil {
		text += " [" + value.Str(fallback) + "]"
	}
	read, private := prompt.Line, option(question, "private", true)
	if private {
		read = prompt.Password
	}
	for {
		answer, err := read(ctx, text+": ")
		again := answer
		if err == nil && option(question, "confirm", false) {
			again, err = read(ctx, "confirm "+text+": ")
		}
		switch {
		case err == nil && again != answer:
			e.Events.Emit(&event.Message{Text: "***** VALUES ENTERED DO NOT MATCH ****"})
		case answer == "" && fallback != nil:
			return fallback, err
		default:
			if private {
				e.Secrets.Add(answer)
			}
			return answer, err
		}
	}
}

// confirmed asks whether to run a task, under --step.
func (b *batch) confirmed(task *playbook.Task) bool {
	if !b.Step || task.Kind == playbook.Meta {
		return true
	}
	answer, err := prompt.Line(b.ctx, "Perform task: TASK: "+task.Title()+" (N)o/(y)es/(c)ontinue: ")
	if err != nil {
		b.abort(diag.Errorf(task.Pos, "--step got no answer: %w", err))
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	b.Step = answer != "c" && answer != "continue"
	return !b.Step || answer == "y" || answer == "yes"
}
