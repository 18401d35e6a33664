package puppet

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/host"
)

const (
	warningLabel = "Warning: "
	errorLabel   = "Error: "
)

// rubyCrash matches the first line of what Ruby prints as it dies: "FILE:LINE:in METHOD: MESSAGE".
var rubyCrash = once.Regexp(`^\S+:\d+:in .*: `)

// consoleMessages splits stderr into Puppet's warnings and errors, each with its label. It alone has those of the compiler.
// In a run that ended badly, Ruby's own error is one more.
func consoleMessages(stderr string, endedBadly bool) []string {
	var messages []string
	start, at := -1, 0
	for line := range strings.Lines(stderr) {
		if isLabelled(line) || endedBadly && rubyCrash().MatchString(line) {
			if start >= 0 {
				messages = append(messages, strings.TrimSpace(stderr[start:at]))
			}
			start = at
		}
		at += len(line)
	}
	if start >= 0 {
		messages = append(messages, strings.TrimSpace(stderr[start:]))
	}
	return messages
}

func isLabelled(line string) bool {
	label, _, _ := strings.Cut(line, ": ")
	return slices.Contains([]string{"Warning", "Error", "Alert", "Emergency", "Critical"}, label)
}

func (e logEntry) isError() bool {
	return slices.Contains([]string{"err", "alert", "emerg", "crit"}, e.Level)
}

// messages gives the report's warnings and errors as the console would have, for a run that logged elsewhere.
func (d *document) messages() []string {
	var messages []string
	for _, entry := range d.Logs {
		text := entry.Message
		if entry.Source != "Puppet" {
			text = entry.Source + ": " + text
		}
		if entry.isError() {
			messages = append(messages, errorLabel+text)
		} else if entry.Level == "warning" {
			messages = append(messages, warningLabel+text)
		}
	}
	return messages
}

// withoutEchoes drops the bare error that Puppet logs just before it logs the same under its resource's name.
func withoutEchoes(errors []string) []string {
	var kept []string
	for _, text := range errors {
		for len(kept) > 0 && repeats(text, kept[len(kept)-1]) {
			kept = kept[:len(kept)-1]
		}
		kept = append(kept, text)
	}
	return kept
}

func repeats(later, earlier string) bool {
	said, _, _ := strings.Cut(strings.TrimPrefix(earlier, errorLabel), "\nWrapped exception:")
	return strings.HasSuffix(later, " failed: "+said)
}

// lastWords are all there is of a failure for which Puppet logged no error: a shell's, say, or a wrapper's.
func lastWords(out host.Output) string {
	if strings.TrimSpace(out.Stderr) == "" {
		stdout := strings.TrimSpace(out.Stdout)
		return stdout[strings.LastIndexByte(stdout, '\n')+1:]
	}
	// Puppet indents what it adds to a warning, such as its location.
	var words strings.Builder
	inWarning := false
	for line := range strings.Lines(out.Stderr) {
		inWarning = isLabelled(line) || inWarning && strings.ContainsAny(line[:1], " \t\r\n")
		if !inWarning {
			words.WriteString(line)
		}
	}
	return strings.TrimSpace(words.String())
}
