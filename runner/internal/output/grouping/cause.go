// Package grouping puts together the hosts to which the same thing happened, for the recap, the report and its page.
//
// What a group says holds for each of its hosts. Where their words differ, it has a placeholder and no host's value.
package grouping

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Host is a host as its own messages may name it. Address may be empty.
type Host struct{ Name, Address string }

// Field is one of the texts of a failure. The message has no label.
type Field struct{ Label, Text string }

// Statement is what one host said of one failure.
type Statement struct {
	Host Host
	// Time is when it was said, which tells a temporary name from one that holds a date.
	Time   time.Time
	Fields []Field
	// Aside has no part in the cause.
	Aside []Field
}

// Cause is the statements that differ in nothing but their host's own name or address, and incidental parts.
type Cause struct {
	// Members are places in the list of statements, in order.
	Members []int
	// Fields have a placeholder wherever the members differ.
	Fields []Field
	// shapes have one wherever members might, so that the lines of two causes can be compared.
	shapes []string
	// shared counts the causes that have each line, out of causeCount.
	shared     map[string]int
	causeCount int
}

// splitFields is the fields of a statement, each cut into parts.
type splitFields [][]part

// class gathers the members of a cause.
type class struct {
	members []int
	// splits are those of its members. They have the same parts, but for the text of those with a placeholder.
	splits []splitFields
}

// Causes sorts statements by cause, in the order of their first member.
func Causes(statements []Statement) []*Cause {
	var causes []*Cause
	shared := map[string]int{}
	for _, class := range classify(statements) {
		slices.Sort(class.members)
		cause := class.cause(statements[class.members[0]].Fields)
		cause.shared = shared
		for line := range cause.distinctLines() {
			shared[line]++
		}
		causes = append(causes, cause)
	}
	for _, cause := range causes {
		cause.causeCount = len(causes)
	}
	slices.SortFunc(causes, func(a, b *Cause) int { return a.Members[0] - b.Members[0] })
	return causes
}

// classify looks for a host's own name only in what no other host said: "db1 is down" is one cause, on db1 too.
func classify(statements []Statement) []*class {
	var first, final Index[string, class]
	byText := map[string]*class{}
	for i, statement := range statements {
		text := exactKey(statement.Fields)
		if byText[text] == nil {
			var said splitFields
			for _, field := range statement.Fields {
				said = append(said, splitIncidentals(field.Text, statement.Time))
			}
			byText[text] = first.At(said.key(statement.Fields))
			byText[text].splits = append(byText[text].splits, said)
		}
		byText[text].members = append(byText[text].members, i)
	}
	for _, c := range first.All {
		speaker := statements[c.members[0]]
		if !slices.ContainsFunc(c.members, func(i int) bool { return statements[i].Host != speaker.Host }) {
			for _, said := range c.splits {
				for i := range said {
					said[i] = splitOwn(said[i], speaker.Host)
				}
			}
		}
		merged := final.At(c.splits[0].key(speaker.Fields))
		merged.members = append(merged.members, c.members...)
		merged.splits = append(merged.splits, c.splits...)
	}
	return final.All
}

// appendKey adds texts to a key so that no others give the same one.
func appendKey(key []byte, texts ...string) []byte {
	for _, text := range texts {
		key = strconv.AppendInt(key, int64(len(text)), 10)
		key = append(append(key, ':'), text...)
	}
	return key
}

func exactKey(fields []Field) string {
	var key []byte
	for _, field := range fields {
		key = appendKey(key, field.Label, field.Text)
	}
	return string(key)
}

func (w splitFields) key(fields []Field) string {
	var key []byte
	for i, parts := range w {
		key = appendKey(append(key, '|'), fields[i].Label)
		for _, p := range parts {
			if p.placeholder == "" {
				key = appendKey(key, p.text)
			} else {
				key = append(key, p.placeholder...)
			}
		}
	}
	return string(key)
}

func (c *class) cause(labelled []Field) *Cause {
	cause := &Cause{Members: c.members}
	for i, parts := range c.splits[0] {
		var text, shape strings.Builder
		for n, p := range parts {
			switch {
			case p.placeholder == "":
				text.WriteString(p.text)
				shape.WriteString(p.text)
			case slices.ContainsFunc(c.splits, func(other splitFields) bool { return other[i][n].text != p.text }):
				text.WriteString(p.placeholder)
				shape.WriteString(p.placeholder)
			default:
				text.WriteString(p.text)
				shape.WriteString(p.placeholder)
			}
		}
		cause.Fields = append(cause.Fields, Field{labelled[i].Label, text.String()})
		cause.shapes = append(cause.shapes, shape.String())
	}
	return cause
}
