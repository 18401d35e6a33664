package runreport

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/record"
)

// What a failure meant for its host.
const (
	FateFailed      = "failed"
	FateUnreachable = "unreachable"
	FateIgnored     = "ignored"
	FateRescued     = "rescued"
)

// Failure is the hosts on which one task failed, with one fate and one cause, for the same items.
type Failure struct {
	Task *Task
	// Name is the task's, as it holds for these hosts.
	Name  string
	Fate  string
	Cause *grouping.Cause
	// Items are the labels of the items that failed so, on each of the hosts. Those of looped includes come first, as in "alice > id_rsa".
	Items []string
	Hosts []string
	// Quotes are the hosts' own words, if the cause has placeholders or leaves some out.
	Quotes []*grouping.Quote
}

type failureKey struct {
	task *Task
	fate string
}

// taskFailures is what hosts said of one task.
type taskFailures struct {
	failureKey
	statements []grouping.Statement
	// settings has one for each statement.
	settings []setting
}

// setting is where in a task a host failed.
type setting struct {
	// name is the task's, for that host.
	name string
	// labels are those of the loops that it was in, outermost first.
	labels []string
}

// saysNothing tells the messages that a command has for any exit status.
func saysNothing(message string) bool {
	return slices.Contains([]string{"", "non-zero return code", "The command exited with a non-zero return code."}, message)
}

// statementOf takes a failed result or item. byResources says that it is explained by resources that failed.
func statementOf(line *record.Line, byResources bool) grouping.Statement {
	var out record.Output
	if line.Output != nil {
		out = *line.Output
	}
	var status string
	switch {
	case out.RC == nil:
	case saysNothing(out.Message):
		out.Message = fmt.Sprintf("exit status %d", *out.RC)
	default:
		status = strconv.Itoa(*out.RC)
	}
	statement := grouping.Statement{Host: hostOf(line), Time: line.Time}
	for _, field := range []grouping.Field{
		{Text: out.Message}, {Label: "exit status", Text: status}, {Label: "delegated to", Text: line.Delegate},
		{Label: grouping.Details, Text: out.Details}, {Label: grouping.Stderr, Text: out.Stderr}, {Label: grouping.Stdout, Text: out.Stdout},
	} {
		switch {
		case field.Text == "":
		case byResources && field.Label == grouping.Stdout: // Puppet's log of all that went well
			statement.Aside = append(statement.Aside, field)
		default:
			statement.Fields = append(statement.Fields, field)
		}
	}
	return statement
}

func hostOf(line *record.Line) grouping.Host {
	return grouping.Host{Name: line.Host, Address: line.Address}
}

// failuresWith returns the failures that have one of the fates, those on most hosts first.
func (r *reader) failuresWith(fates ...string) []*Failure {
	var found []*Failure
	for _, task := range r.failures.All {
		if slices.Contains(fates, task.fate) {
			for _, cause := range grouping.Causes(task.statements) {
				found = append(found, task.byItems(cause)...)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *Failure) int { return len(b.Hosts) - len(a.Hosts) })
	grouping.NewHostsFirst(found, func(f *Failure) []string { return f.Hosts })
	return found
}

// byItems tells apart the hosts of a cause that met it at different items.
func (t *taskFailures) byItems(cause *grouping.Cause) []*Failure {
	items, members := map[string][]string{}, map[string][]int{}
	for _, i := range cause.Members {
		host := t.statements[i].Host.Name
		members[host] = append(members[host], i)
		if labels := t.settings[i].labels; len(labels) > 0 {
			items[host] = append(items[host], strings.Join(labels, " > "))
		}
	}
	var alike grouping.Index[string, Failure]
	membersOf := map[*Failure][]int{}
	for _, host := range slices.Sorted(maps.Keys(members)) {
		failure := alike.At(fmt.Sprintf("%q", slices.Sorted(slices.Values(items[host]))))
		if failure.Hosts == nil {
			*failure = Failure{Task: t.task, Fate: t.fate, Cause: cause, Items: items[host]}
		}
		failure.Hosts = append(failure.Hosts, host)
		membersOf[failure] = append(membersOf[failure], members[host]...)
	}
	for _, failure := range alike.All {
		failure.Name = t.settings[membersOf[failure][0]].name
		for _, i := range membersOf[failure] {
			failure.Name = t.task.commonName(failure.Name, t.settings[i].name)
		}
		failure.Quotes = cause.Quotes(t.statements, membersOf[failure])
	}
	return alike.All
}
