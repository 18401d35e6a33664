package puppet

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// A value as Puppet writes it in a message: quoted, in brackets, or one bare word.
const (
	quotedValue  = `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`
	writtenValue = `(` + quotedValue + `|\[(?:` + quotedValue + `|[^\]'"])*\]|[\w.,:/-]*)`
)

// changeSyntax matches the messages of a change that was made, is pending, or failed. Each form has two groups.
var changeSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`(?:\S+ )?changed ` + writtenValue + ` to ` + writtenValue + `(?: \(|$)`,
		`current_value ` + writtenValue + `, should be ` + writtenValue + ` \(noop\)`,
		`change from ` + writtenValue + ` to ` + writtenValue + ` failed: `,
		`defined '\w+' as ()` + writtenValue + `(?: \(|$)`,
		`undefined '\w+' from ` + writtenValue + `()(?: \(|$)`,
	}, "|") + `)`)
})

// change takes the values from the message where it can. The event's own fields are not fit to show: they hold what a type
// hides in its messages (ini_setting with `show_diff => false`, a password's hash), an owner as a number, and checksums in base64.
func (e resourceEvent) change() Change {
	c := Change{Property: cmp.Or(e.Property, e.Name), Message: e.Message}
	groups := changeSyntax().FindStringSubmatch(e.Message)
	switch {
	case groups != nil:
		for i := 1; i < len(groups); i += 2 {
			c.Old += unquoted(groups[i])
			c.New += unquoted(groups[i+1])
		}
		if strings.HasPrefix(e.Message, "defined ") {
			c.Old = "absent"
		} else if strings.HasPrefix(e.Message, "undefined ") {
			c.New = "absent"
		}
	case e.Property == "ensure" || e.Property == "returns": // their messages say only "created" or "executed successfully"
		c.Old, c.New = fieldText(e.Previous), fieldText(e.Desired)
	}
	return c
}

// cause is a failure's message without the values, which its change has.
func (e resourceEvent) cause() string {
	if !strings.HasPrefix(e.Message, "change from ") {
		return e.Message
	}
	return e.Message[len(changeSyntax().FindString(e.Message)):]
}

// unquoted leaves the escapes as they are: those are spellings in which secrets are found.
func unquoted(written string) string {
	if strings.HasPrefix(written, "'") || strings.HasPrefix(written, `"`) {
		return written[1 : len(written)-1]
	}
	return written
}

func fieldText(field any) string {
	if field == nil {
		return ""
	}
	return fmt.Sprint(field)
}
