package play

import (
	"context"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/prompt"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// Typed holds the answers that were typed to each question, in order, so that a later pass over the same plays need not ask.
type Typed map[diag.Pos][]any

// Prompter asks the questions of one pass over the plays.
type Prompter struct {
	manager *vars.Manager
	secrets *secret.Set
	typed   Typed
	asked   map[diag.Pos]int
}

// NewPrompter returns one that adds to typed, which may be nil.
func NewPrompter(manager *vars.Manager, secrets *secret.Set, typed Typed) *Prompter {
	if typed == nil {
		typed = Typed{}
	}
	return &Prompter{manager: manager, secrets: secrets, typed: typed, asked: map[diag.Pos]int{}}
}

func (p *Prompter) answer(ctx context.Context, question *value.Map, pos diag.Pos) (any, error) {
	earlier := p.asked[pos]
	p.asked[pos]++
	if earlier < len(p.typed[pos]) {
		return p.typed[pos][earlier], nil
	}
	answer, err := answerTo(ctx, question, p.manager.Events, p.secrets)
	if err == nil && prompt.Interactive() {
		p.typed[pos] = append(p.typed[pos], answer)
	}
	return answer, err
}

// Ask gets the answers to a play's vars_prompt. Without a terminal they are the defaults.
func (p *Prompter) Ask(ctx context.Context, play *playbook.Play) (*value.Map, error) {
	manager := p.manager
	answers := value.NewMap()
	for _, written := range play.Prompts {
		scope, err := manager.Play(play, answers).Scope(nil, play.Context)
		if err != nil {
			return nil, err
		}
		var rendered any
		templar := scope.Templar()
		templar.ForPlay(written.Pos, func() { rendered, err = templar.Resolve(written) })
		if err != nil {
			return nil, diag.At(written.Pos, err)
		}
		question, _ := rendered.(*value.Map)
		name := value.Str(question.At("name"))
		if manager.Extra.Has(name) {
			continue
		}
		answer, err := p.answer(ctx, question, written.Pos)
		if err == nil && value.Truthy(question.At("encrypt")) {
			given := value.NewMap("salt", nil, "salt_size", nil)
			given.Update(question)
			given.Set("answer", value.Str(answer))
			const hash = "answer | password_hash(encrypt, salt=salt, salt_size=salt_size)"
			hashing := scope.With(given).Templar()
			hashing.ForPlay(written.Pos, func() { answer, err = hashing.Expression(hash, written.Pos) })
		}
		if err != nil {
			return nil, diag.At(written.Pos, err)
		}
		if text, isText := answer.(string); isText && question.BoolOr("unsafe", false) {
			answer = value.Unsafe{Value: text}
		} else if isText {
			answer = value.Trust(text, written.Pos)
		}
		answers.Set(name, answer)
	}
	return answers, nil
}

// DefaultAnswers stands in for Ask where nothing is run.
func DefaultAnswers(play *playbook.Play) *value.Map {
	answers := value.NewMap()
	for _, question := range play.Prompts {
		answers.Set(value.Str(question.At("name")), question.At("default"))
	}
	return answers
}

func answerTo(ctx context.Context, question *value.Map, events event.Sink, secrets *secret.Set) (any, error) {
	fallback := question.At("default")
	if !prompt.Interactive() {
		events.Emit(&event.Warning{Text: "Not prompting as we are not in interactive mode"})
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
	read, private := prompt.Line, question.BoolOr("private", true)
	if private {
		read = prompt.Password
	}
	for {
		answer, err := read(ctx, text+": ")
		again := answer
		if err == nil && question.BoolOr("confirm", false) {
			again, err = read(ctx, "confirm "+text+": ")
		}
		switch {
		case err == nil && again != answer:
			events.Emit(&event.Message{Text: "***** VALUES ENTERED DO NOT MATCH ****"})
		case answer == "" && fallback != nil:
			return fallback, err
		default:
			if private {
				secrets.Add(answer)
			}
			return answer, err
		}
	}
}
