package packages

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/wire"
)

const (
	debconfNote      = "debconf"
	debconfAnswers   = "/var/cache/debconf/config.dat"
	debconfPasswords = "/var/cache/debconf/passwords.dat"
	debconfTemplates = "/var/cache/debconf/templates.dat"
	hiddenPassword   = "(password omitted)"
)

// debconfChanges is what a preview remembers of debconf's database.
type debconfChanges struct {
	// LacksFiles is true if the real database lacks a file, which even debconf-show would make.
	LacksFiles bool
	Questions  map[string]notedQuestion
}

// notedQuestion has what any user could read in the real database, and so no password.
type notedQuestion struct {
	Owners []string
	Answer string
	Seen   bool
}

func recallDebconf(h *machine.Host) (changes debconfChanges, err error) {
	if !h.Previewing() {
		return changes, nil
	}
	if err := h.Forecast.Recall(debconfNote, &changes); err != nil || changes.Questions != nil {
		return changes, err
	}
	changes.LacksFiles = !h.FS.Exists(debconfAnswers) || !h.FS.Exists(debconfPasswords) || !h.FS.Exists(debconfTemplates)
	changes.Questions = map[string]notedQuestion{}
	return changes, nil
}

func showAnswers(h *machine.Host, name string, changes debconfChanges) (host.Output, error) {
	command := host.Command{Argv: []string{"debconf-show", name}, AsNobody: changes.LacksFiles}.Asking("/etc/debconf.conf")
	if len(changes.Questions) == 0 {
		command.Reads = append(command.Reads, "/var/cache/debconf")
	}
	out, err := h.Must(command)
	if err != nil && changes.LacksFiles {
		err = errors.Join(h.Unforeseeable("needs debconf's database, which is not there yet"), err)
	}
	return out, err
}

// overlay corrects what debconf-show says of a package.
func (c debconfChanges) overlay(owner string, answers *value.Map, seen map[string]bool) {
	for _, name := range slices.Sorted(maps.Keys(c.Questions)) {
		question := c.Questions[name]
		if answers.Has(name) || slices.Contains(question.Owners, owner) {
			answers.Set(name, question.Answer)
			seen[name] = question.Seen
		}
	}
}

// hasPassword reads the database's file, because debconf-communicate writes it anew.
func (p *debconfParams) hasPassword(h *machine.Host, answer string) (bool, error) {
	text, err := h.Read(debconfPasswords)
	if err != nil {
		return false, errors.Join(h.Unforeseeable("compares a password that it cannot read"), err)
	}
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		lines := strings.Split(paragraph, "\n")
		if slices.Contains(lines, "Name: "+p.Question) && isKeptAsItIs(answer) {
			return slices.Contains(lines, "Value: "+answer), nil
		}
	}
	return false, h.Unforeseeable("compares a password that only debconf can read")
}

// isKeptAsItIs is false for an answer that debconf's files may spell in another way.
func isKeptAsItIs(answer string) bool {
	return answer != "" && answer == strings.TrimSpace(answer) && !strings.Contains(answer, `\`)
}

// foresee stands for debconf-set-selections in a preview.
func (p *debconfParams) foresee(h *machine.Host, answers *value.Map, wasSeen bool, answer string) error {
	if h.Check {
		return nil
	}
	changes, err := recallDebconf(h)
	if err != nil {
		return err
	}
	before, isKnown := answers.At(p.Question).(string)
	if h.Process.Geteuid() != 0 || p.Type == "error" || p.Type == "seen" && !isKnown {
		return h.Unforeseeable("gives an answer that debconf may not take")
	}
	if answer != "" && !isKeptAsItIs(answer) {
		h.Assume("gives an answer that debconf may store in another form")
	}
	question := notedQuestion{Owners: append(changes.Questions[p.Question].Owners, p.Name), Answer: strings.TrimSpace(answer), Seen: wasSeen || !p.Unseen}
	switch p.Type {
	case "seen":
		question.Answer, question.Seen = before, answer == "true"
	case "password":
		question.Answer = hiddenPassword
		h.Obscure(debconfPasswords)
	}
	h.Obscure(debconfAnswers)
	h.Obscure(debconfTemplates)
	changes.Questions[p.Question] = question

	change := event.Change{Action: event.Add, Kind: "debconf answer", Name: p.Question}
	if isKnown {
		change.Action = event.Modify
	}
	h.Foresee(wire.Change{Change: change, Before: before, After: answer})
	return h.Forecast.Remember(debconfNote, changes)
}
