package become

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/conn/link"
)

func (d *Dialogue) missing() error {
	return &diag.Error{
		Msg:  "Missing " + d.method.Name + " password",
		Hint: "Give it with -K, --become-password-file or ansible_become_password.",
	}
}

func (d *Dialogue) incorrect() error {
	return &diag.Error{Msg: "Incorrect " + d.method.Name + " password"}
}

// Refusal explains why the command ended, with the given status, before it reported Granted.
// It may ask sudo for its rules, on a terminal if told to.
func (d *Dialogue) Refusal(ctx context.Context, status int, via link.Link, terminal bool) error {
	quoted := d.shortenQuotedCommand()
	said := strings.ToLower(d.Said.String())
	mentions := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	message := d.Said.Explain(fmt.Sprintf("%s could not become %s (status %d)", d.method.Name, d.method.User, status))
	switch {
	case d.Answered() && mentions("authentication failure", "incorrect password", "sorry, try again", "su: sorry"):
		return d.incorrect()
	case d.method.Password == "" && mentions("password is required"):
		if d.hasRuleForAnsible(ctx, via, terminal) {
			return &diag.Error{Msg: "Missing sudo password, or no sudoers rule allows the command", Hint: d.ruleAdvice()}
		}
		return d.missing()
	case quoted && d.method.UsesSudo():
		return &diag.Error{Msg: message, Hint: d.ruleAdvice()}
	case !d.Answered() && mentions("tty", "terminal"):
		return &diag.Error{Msg: message, Cause: ErrNeedsTerminal}
	}
	return &diag.Error{Msg: message}
}

// hasRuleForAnsible reports whether sudoers was written for Ansible's command line.
// sudo wants a password before it admits that no rule matches.
func (d *Dialogue) hasRuleForAnsible(ctx context.Context, via link.Link, terminal bool) bool {
	if !d.method.UsesSudo() {
		return false
	}
	rules, err := d.method.ListRules(ctx, via, terminal)
	return err == nil && (strings.Contains(rules, "BECOME-SUCCESS") || strings.Contains(rules, "python") || strings.Contains(rules, "AnsiballZ"))
}

func (d *Dialogue) ruleAdvice() string {
	tag := ""
	if d.method.Password == "" {
		tag = "NOPASSWD: "
	}
	return fmt.Sprintf("A sudoers rule that names Python or a module's file does not match, because hoist runs neither. "+
		"End the rule at the marker, as in `USER ALL=(%s) %s/bin/sh -c echo BECOME-SUCCESS-*`.", d.method.User, tag)
}

// shortenQuotedCommand drops the script where sudo has quoted it, and reports whether it had.
func (d *Dialogue) shortenQuotedCommand() bool {
	before, command, quoted := strings.Cut(d.Said.String(), d.token)
	end := strings.LastIndexByte(command, '\'')
	if !quoted || end < 0 {
		return false
	}
	d.Said.Reset()
	_, _ = d.Said.Write([]byte(before + "..." + command[end:]))
	return true
}

// Stalled explains why nothing has come of the command for the given time.
func (d *Dialogue) Stalled(seconds int) string {
	if d.Pending() {
		return d.Said.Explain(fmt.Sprintf("Timeout (%ds) waiting for privilege escalation prompt", seconds))
	}
	return d.Said.Explain(fmt.Sprintf("Timeout (%ds) waiting for the agent to start", seconds))
}
