package edit

import (
	"fmt"
	"strings"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type replaceParams struct {
	Target
	Regexp  string `arg:"regexp,required" doc:"The pattern to replace everywhere. ^ and $ match at each line."`
	Replace string `arg:"replace" doc:"The replacement, which may name groups."`
	After   string `arg:"after" doc:"Only text after the first match of this pattern is searched."`
	Before  string `arg:"before" doc:"Only text before a match of this pattern is searched."`
}

type replaceResult struct {
	*Edited
	// Change is the diff of the content alone, which Ansible does not put in a list here.
	Change *host.Diff `out:"diff,omitempty"`
}

func init() {
	module.Define(modspec.Spec{
		Name: "replace", Summary: "Replaces every match of a pattern in a file.",
		Traits: modspec.FilesOnly | modspec.Probed,
	}, replace)
}

func replace(c *host.Call, p *replaceParams) (*replaceResult, error) {
	re, err := compile("regexp", p.Regexp, pyre.Multiline)
	if err != nil {
		return nil, err
	}
	result := &replaceResult{}
	result.Edited, err = rewrite(c, &p.Target, func(d *document) (err error) {
		result.Change, err = p.apply(d, re)
		return err
	})
	return result, err
}

// apply returns the diff of the content, if there is one to show.
func (p *replaceParams) apply(d *document, re *pyre.Regexp) (*host.Diff, error) {
	if !d.exists {
		return nil, d.missing("Path")
	}
	outcome, err := p.substitute(re, unixEndings(d.text))
	if err != nil {
		return nil, err
	}
	save := d.saveLines
	if p.maySeekHiddenText(d) {
		raw, err := p.substitute(re, d.bom+d.text)
		if err != nil {
			return nil, err
		}
		converts := strings.Contains(d.text, "\r") && !strings.Contains(raw.text, "\r")
		if converts || outcome.count == 0 && raw.count > 0 && namesHiddenText(p.Regexp+p.sectionPattern()) {
			d.bom, d.text = "", d.bom+d.text
			outcome, save = raw, d.save
		}
	}
	if !outcome.hasSection {
		d.result.RC, d.result.Msg = new(0), "Pattern for before/after params did not match the given file: "+p.sectionPattern()
		return nil, nil
	}
	var message string
	if outcome.changed {
		message = fmt.Sprintf("%d replacements made", outcome.count)
	}
	if err := save(outcome.text, message); err != nil {
		return nil, err
	}
	d.result.RC = new(0)
	if !d.call.Diff || message == "" {
		return nil, nil
	}
	change := &d.result.Diff[0]
	change.BeforeHeader, change.AfterHeader = p.Path, p.Path
	return change, nil
}

// maySeekHiddenText reports whether the task could be about the carriage returns or the byte order mark themselves.
// It is if it takes out every carriage return, as `\r?\n` or `\s+$` may, or spells one out and matches nothing without.
func (p *replaceParams) maySeekHiddenText(d *document) bool {
	hasHiddenText := d.bom != "" || strings.Contains(d.text, "\r")
	return hasHiddenText && (namesHiddenText(p.Regexp+p.sectionPattern()) || strings.Contains(strings.ToLower(p.Regexp), `\s`))
}

// substitution is what the task makes of a text.
type substitution struct {
	text                string
	count               int
	hasSection, changed bool
}

func (p *replaceParams) substitute(re *pyre.Regexp, text string) (substitution, error) {
	start, end, err := p.section(text)
	if err != nil || start < 0 {
		return substitution{text: text}, err
	}
	replaced, count, err := re.Sub(p.Replace, text[start:end], 0)
	if err != nil {
		return substitution{}, fmt.Errorf("Unable to process replace due to error: %w", err)
	}
	return substitution{text: text[:start] + replaced + text[end:], count: count, hasSection: true, changed: replaced != text[start:end]}, nil
}

func (p *replaceParams) sectionPattern() string {
	if p.After != "" && p.Before != "" {
		return p.After + "(?P<subsection>.*?)" + p.Before
	}
	return p.After + "(?P<subsection>.*)" + p.Before
}

// section returns the part of text that after and before mark out, or -1 if they do not match.
func (p *replaceParams) section(text string) (start, end int, err error) {
	if p.After == "" && p.Before == "" {
		return 0, len(text), nil
	}
	re, err := compile("after or before", p.sectionPattern(), pyre.DotAll)
	if err != nil {
		return 0, 0, err
	}
	find := re.Search
	if p.After == "" {
		find = re.Match // the same result, without trying again from every character
	}
	match, err := find(text)
	if match == nil {
		return -1, -1, err
	}
	group, _ := re.GroupIndex("subsection")
	start, end = match.Span(group)
	return start, end, nil
}
