package lookups

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
)

var errNoKey = errors.New("Search key is required but was not found")

func init() {
	template.RegisterLookup("csvfile", func(c *call) ([]any, error) {
		if len(c.Terms) == 0 {
			return nil, errNoKey
		}
		return eachText(csvfile)(c)
	}, template.ReadsFiles)
}

func csvfile(c *call, term string) ([]any, error) {
	key, inline, err := splitTerm(c, term)
	if err != nil {
		return nil, err
	} else if key == "" {
		return nil, errNoKey
	}
	// A term's options hold for the terms after it.
	c.Options, err = withInline(c.Options, inline, "col", "keycol", "default", "delimiter", "file", "encoding")
	if err != nil {
		return nil, err
	}
	column, columnErr := integer(c.Options, "col", 1)
	keyColumn, keyErr := integer(c.Options, "keycol", 0)
	delimiter, delimiterErr := csvDelimiter(c.Options)
	content, err := readEncoded(c, "ansible.csv")
	if err := errors.Join(keyErr, delimiterErr, err); err != nil {
		return nil, err
	} else if columnErr != nil && !c.Templar.Classic() { // older releases read it only for a row that matches
		return nil, columnErr
	}
	for row := range csvRows(content, delimiter) {
		if found, err := cell(row, keyColumn); err != nil {
			return nil, err
		} else if found == key && columnErr != nil {
			return nil, columnErr
		} else if found == key {
			found, err = cell(row, column)
			return []any{found}, err
		}
	}
	return value.Listify(c.Options.At("default")), nil
}

func csvDelimiter(options *value.Map) (rune, error) {
	written := options.StrOr("delimiter", "TAB")
	if written == "TAB" {
		return '\t', nil
	} else if utf8.RuneCountInString(written) != 1 {
		return 0, fmt.Errorf("the delimiter must be one character or TAB, not %s", value.Repr(written))
	}
	return []rune(written)[0], nil
}

func cell(row []string, column int) (string, error) {
	if column < -len(row) || column >= len(row) {
		return "", fmt.Errorf("list index out of range: there is no column %d in a row of %d", column, len(row))
	}
	return row[(column+len(row))%len(row)], nil
}

// csvRows yields the rows that are not empty. Unlike encoding/csv, Python ends the quoting at a lone quote within a field.
func csvRows(content string, delimiter rune) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var row []string
		var field strings.Builder
		started, quoted, justClosed := false, false, false
		for _, r := range strings.Join(splitLines(content), "\n") + "\n" {
			wasClosed := justClosed
			justClosed = false
			switch {
			case r == '"' && quoted:
				quoted, justClosed = false, true
			case r == '"' && !started:
				started, quoted = true, true
			case quoted || r != delimiter && r != '\n':
				field.WriteRune(r)
				started, quoted = true, quoted || wasClosed && r == '"'
			case r == delimiter || started || row != nil:
				row, started = append(row, field.String()), false
				field.Reset()
				if r == '\n' {
					if !yield(row) {
						return
					}
					row = nil
				}
			}
		}
		if quoted {
			yield(append(row, field.String()))
		}
	}
}
