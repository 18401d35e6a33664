package packages

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type debconfParams struct {
	Name     string `arg:"name,required" alias:"pkg" doc:"The package. With no question, its answers are returned in current."`
	Question string `arg:"question" alias:"selection,setting" doc:"The question's name."`
	Type     string `arg:"vtype" choices:"boolean,error,multiselect,note,password,seen,select,string,text,title" doc:"The question's type."`
	Value    any    `arg:"value" alias:"answer" doc:"The answer. A multiselect takes a list."`
	Unseen   bool   `arg:"unseen" default:"false" doc:"Leave the question marked as not yet asked."`
}

type debconfResult struct {
	machine.Result
	Current  *value.Map `out:"current"`
	Previous *value.Map `out:"previous,omitempty"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "debconf", Summary: "Reads and sets the answers that configure Debian packages.",
		Rules: modspec.Rules{Together: [][]string{{"question", "vtype", "value"}}},
	}, machine.InTurn("debconf's database", debconf))
}

func debconf(h *machine.Host, p *debconfParams) (*debconfResult, error) {
	if err := machine.CheckName("name", p.Name); err != nil {
		return nil, err
	}
	// debconf-set-selections would take the next word for the question, or the line for a comment.
	if strings.ContainsFunc(p.Name+p.Question, unicode.IsSpace) || p.Name[0] == '#' {
		return nil, errors.New("the names of a package and of a question must each be one word")
	}
	answers, seen, err := readAnswers(h, p.Name)
	if err != nil || p.Question == "" {
		return &debconfResult{Current: answers}, err
	}
	answer, err := p.answer(answers.Has(p.Question))
	if err != nil {
		return nil, err
	}
	if same, err := p.isAnswered(h, answers, seen[p.Question], answer); same || err != nil {
		return &debconfResult{Current: answers}, err
	}
	line := strings.Join([]string{p.Name, p.Question, p.Type, answer}, " ") + "\n"
	if h.Previewing() {
		err = p.foresee(h, answers, seen[p.Question], answer)
	} else {
		err = h.ApplyInput(line, machine.Argv{"debconf-set-selections"}.If(p.Unseen, "-u")...)
	}
	if err != nil {
		return nil, err
	}
	return p.changed(h, answers, answer), nil
}

func readAnswers(h *machine.Host, name string) (answers *value.Map, seen map[string]bool, err error) {
	noted, err := recallDebconf(h)
	if err != nil {
		return nil, nil, err
	}
	out, err := showAnswers(h, name, noted)
	answers, seen = value.NewMap(), map[string]bool{}
	for _, line := range machine.Lines(out.Stdout) {
		question, answer, _ := strings.Cut(strings.TrimLeft(line, "* "), ":")
		answers.Set(question, strings.TrimSpace(answer))
		seen[question] = strings.HasPrefix(line, "*")
	}
	noted.overlay(name, answers, seen)
	return answers, seen, err
}

func (p *debconfParams) answer(isKnown bool) (string, error) {
	text := value.Str(p.Value)
	if items, isList := value.Items(p.Value); isList {
		choices := make([]string, len(items))
		for i, item := range items {
			choice, isText := item.(string)
			choices[i] = choice
			if !isText || p.Type != "multiselect" {
				return "", fmt.Errorf("Invalid value provided for '%s': only a multiselect takes a list, and only of text", p.Type)
			}
		}
		if isKnown {
			slices.Sort(choices) // as Ansible leaves them
		}
		text = strings.Join(choices, ", ")
	}
	if p.Type == "boolean" || p.Type == "seen" {
		text = strings.ToLower(text)
	}
	text = strings.TrimRight(text, "\r\n")
	if strings.Contains(text, "\n") {
		return "", errors.New("an answer must be one line")
	}
	return text, nil
}

func (p *debconfParams) isAnswered(h *machine.Host, answers *value.Map, seen bool, answer string) (bool, error) {
	current, known := answers.At(p.Question).(string)
	_, isList := value.Items(p.Value)
	switch {
	case !known:
		return false, nil
	case p.Type == "password" && h.Previewing():
		return p.hasPassword(h, answer)
	case p.Type == "password":
		// debconf-show hides passwords.
		out, err := h.Must(host.Command{Argv: []string{"debconf-communicate", p.Name}, Stdin: strings.NewReader("GET " + p.Question + "\n")})
		return strings.TrimSuffix(out.Stdout, "\n") == "0 "+answer, err
	case p.Type == "seen":
		return seen == (answer == "true"), nil
	case p.Type == "boolean":
		return strings.EqualFold(current, answer), nil
	case p.Type == "multiselect" && isList:
		return slices.Equal(sortedChoices(current), sortedChoices(answer)), nil
	}
	return current == strings.TrimSpace(answer), nil
}

func sortedChoices(answer string) []string {
	choices := strings.Split(answer, ",")
	for i := range choices {
		choices[i] = strings.TrimSpace(choices[i])
	}
	slices.Sort(choices)
	return choices
}

func (p *debconfParams) changed(h *machine.Host, answers *value.Map, answer string) *debconfResult {
	result := &debconfResult{Current: value.NewMap(p.Question, answer), Previous: value.NewMap(p.Question, answers.At(p.Question))}
	if !answers.Has(p.Question) {
		answers.Set(p.Question, "")
		result.Previous = answers
	}
	result.Changed = true
	if h.Diff {
		result.Change = &host.Diff{Before: result.Previous, After: value.Merge(result.Previous, result.Current)}
	}
	return result
}
