package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/textfile"
	"hoist/runner/internal/protocol/modspec"
)

type lineParams struct {
	Target
	State        string  `arg:"state" default:"present" choices:"absent,present" doc:"Whether the line is to be there."`
	Line         *string `arg:"line" alias:"value" doc:"The line."`
	Regexp       *string `arg:"regexp" alias:"regex" doc:"Finds the line to replace, which is the last that matches, or the lines to remove."`
	SearchString *string `arg:"search_string" doc:"Like regexp, but literal text."`
	Backrefs     bool    `arg:"backrefs" doc:"Fills the groups of regexp into line. If nothing matches, nothing is added."`
	InsertAfter  string  `arg:"insertafter" doc:"A new line goes after the last line that this pattern matches. EOF, the default, is the end."`
	InsertBefore string  `arg:"insertbefore" doc:"A new line goes before the last line that this pattern matches. BOF is the start."`
	FirstMatch   bool    `arg:"firstmatch" doc:"Takes the first line that matches, not the last."`
	Create       bool    `arg:"create" doc:"Makes the file, and its directory, if missing."`
}

type lineResult struct {
	*Edited
	Backup string `out:"backup"`
	Found  *int   `out:"found,omitempty"`
}

func init() {
	module.Define(modspec.Spec{
		Name: "lineinfile", Summary: "Makes sure that a line is in a file, or is not.",
		Rules:  modspec.Rules{Exclusive: [][]string{{"insertbefore", "insertafter"}, {"regexp", "search_string"}}},
		Traits: modspec.FilesOnly | modspec.Probed,
	}, lineInFile)
}

func lineInFile(c *host.Call, p *lineParams) (*lineResult, error) {
	finder, err := p.finder(c)
	if err != nil {
		return nil, err
	}
	result := &lineResult{}
	result.Edited, err = rewrite(c, &p.Target, func(d *document) (err error) {
		result.Found, err = p.apply(d, finder)
		return err
	})
	result.Backup = result.BackupFile
	return result, err
}

// apply returns the number of lines that it removed, if that is the task.
func (p *lineParams) apply(d *document, finder *pyre.Regexp) (found *int, err error) {
	lines, message := textfile.Lines(unixEndings(d.text)), ""
	switch {
	case p.State == "absent" && !d.exists:
		d.result.Msg = "file not present"
		return nil, nil
	case p.State == "absent":
		count := len(lines)
		lines, err = p.remove(lines, d.text, finder)
		found = new(count - len(lines))
		if count > len(lines) {
			message = fmt.Sprintf("%d line(s) removed", *found)
		}
	case !d.exists && !p.Create:
		err = d.missing("Destination")
	default:
		lines, message, err = p.put(lines, d.text, finder)
	}
	if err != nil {
		return found, err
	}
	return found, d.saveLines(textfile.Join(lines, "\n"), message)
}

// finder checks the parameters, and returns the pattern of regexp or search_string if there is one.
func (p *lineParams) finder(c *host.Call) (*pyre.Regexp, error) {
	const warning = "The %s is an empty string, which will match every line in the file. " +
		"This may have unintended consequences, such as replacing the last line in the file rather than appending."
	switch present := p.State == "present"; {
	case p.Backrefs && p.SearchString != nil:
		return nil, errors.New("parameters are mutually exclusive: backrefs|search_string")
	case present && p.Backrefs && p.Regexp == nil:
		return nil, errors.New("regexp is required with backrefs=true")
	case present && p.Line == nil:
		return nil, errors.New("line is required with state=present")
	case p.Regexp != nil:
		if *p.Regexp == "" {
			c.Warnf(warning+" If this is desired, use '^' to match every line in the file and avoid this warning.", "regular expression")
		}
		return compile("regexp", *p.Regexp, 0)
	case p.SearchString != nil:
		if *p.SearchString == "" {
			c.Warnf(warning, "search string")
		}
		return compile("search_string", pyre.Escape(*p.SearchString), 0)
	case p.Line == nil:
		return nil, errors.New("one of line, search_string, or regexp is required with state=absent")
	}
	return nil, nil
}

// isLine allows for a task that spells out the carriage return of a CRLF file.
func (p *lineParams) isLine(line string) bool {
	return textfile.Bare(line) == strings.TrimSuffix(*p.Line, "\r")
}

func (p *lineParams) remove(lines []string, text string, finder *pyre.Regexp) (kept []string, err error) {
	if finder == nil {
		return slices.DeleteFunc(lines, p.isLine), nil
	}
	for i, line := range linesSeenBy(finder, lines, text) {
		match, err := finder.Search(line)
		if err != nil {
			return nil, err
		}
		if match == nil {
			kept = append(kept, lines[i])
		}
	}
	return kept, nil
}

func (p *lineParams) put(lines []string, text string, finder *pyre.Regexp) (edited []string, message string, err error) {
	place, err := p.insertionPoint(lines, text)
	if err != nil {
		return nil, "", err
	}
	at, line := -1, *p.Line
	if finder != nil {
		var match *pyre.Match
		at, match, err = searchLines(finder, linesSeenBy(finder, lines, text), p.FirstMatch)
		if err == nil && match != nil && p.Backrefs {
			line, err = match.Expand(line)
		}
		if err != nil {
			return nil, "", err
		}
	}
	for i := len(lines) - 1; at < 0 && i >= 0; i-- {
		if p.isLine(lines[i]) {
			at = i
		}
	}
	switch whole := strings.TrimSuffix(line, "\n") + "\n"; {
	case at >= 0 && lines[at] != whole:
		lines[at] = whole
		return lines, "line replaced", nil
	case at >= 0 || p.Backrefs:
		return lines, "", nil
	}
	return slices.Insert(lines, place, line+"\n"), "line added", nil
}

// insertionPoint returns the index that a new line gets.
func (p *lineParams) insertionPoint(lines []string, text string) (int, error) {
	parameter, pattern, offset := "insertafter", p.InsertAfter, 1
	if p.InsertBefore != "" {
		parameter, pattern, offset = "insertbefore", p.InsertBefore, 0
	}
	if pattern == "BOF" {
		return 0, nil
	} else if pattern == "" || p.InsertAfter == "EOF" {
		return len(lines), nil
	}
	re, err := compile(parameter, pattern, 0)
	if err != nil {
		return 0, err
	}
	at, _, err := searchLines(re, linesSeenBy(re, lines, text), p.FirstMatch)
	if at < 0 {
		return len(lines), err
	}
	return at + offset, err
}
