// Package reporter holds the built-in formats of a run's output, which Ansible calls callbacks.
//
// A reporter is an event.Sink. Package stream gives it one event at a time, already masked,
// and closes it at the end of the run if it is an io.Closer.
package reporter

import (
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/base/secret"
)

// Kinds has a row for each reporter that the configuration can name.
var Kinds = []Kind{
	{"default", Stdout, ConsoleWithDebug, newDefault},
	{"yaml", Stdout, ConsoleWithDebug, newYAML},
	{"debug", Stdout, ConsoleWithDebug, newDebug},
	{"minimal", Stdout, ConsoleWithDebug, newMinimal},
	{"oneline", Stdout, ConsoleWithDebug, newOneline},
	{"json", Stdout, Stored, newJSON},
	{"profile_tasks", ExtraLines, Console, newProfile},
	{"timer", ExtraLines, Console, newTimer},
	{"tree", Files, Unmasked, newTree},
	{"junit", Files, Stored, newJUnit},
}

// Kind describes a reporter.
type Kind struct {
	Name string
	Role Role
	// Audience holds unless it writes to the log, which is Stored.
	Audience Audience
	New      func(*Printer) (event.Sink, error)
}

// Role says where a reporter's output goes.
type Role int

// A reporter that prints is made once for the console, and once more for the log.
const (
	// Stdout is the one format that stdout_callback names.
	Stdout Role = iota
	// ExtraLines adds to that format's lines, if callbacks_enabled names it.
	ExtraLines
	// Files writes files of its own, if callbacks_enabled names it.
	Files
)

// Audience decides what a reporter may see.
type Audience int

// The audiences. no_log hides a result from all of them.
const (
	// Stored is files and programs. They get no secret.
	Stored Audience = iota
	// Console also gets short vault values, so that it stays readable.
	Console
	// ConsoleWithDebug also gets what debug was told to print.
	ConsoleWithDebug
	// Unmasked is a program that asked for results as data, in private files.
	Unmasked
)

// Level is how strictly text is masked for the audience.
func (a Audience) Level() secret.Level {
	if a == Stored {
		return secret.Strict
	}
	return secret.Console
}

// Find takes a short or a full name.
func Find(name string) (Kind, bool) {
	for _, kind := range Kinds {
		if kind.Name == ShortName(name) {
			return kind, true
		}
	}
	return Kind{}, false
}

// ShortName drops the collection from the name of a callback or a module that hoist has built in.
func ShortName(name string) string {
	name = strings.TrimPrefix(fqcn.Short(name), "ansible.posix.")
	return strings.TrimPrefix(name, "community.general.")
}

// Suggest returns a hint that names the reporter nearest to an unknown name, or "".
func Suggest(name string) string {
	var names []string
	for _, kind := range Kinds {
		names = append(names, kind.Name)
	}
	return diag.Suggest(ShortName(name), names)
}

// StdoutNames lists the reporters that stdout_callback may name, as in "a, b or c".
func StdoutNames() string {
	var names []string
	for _, kind := range Kinds {
		if kind.Role == Stdout {
			names = append(names, kind.Name)
		}
	}
	return diag.Enumerate(names, "or")
}
