package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type iniParams struct {
	Path           string         `arg:"path,required,path" alias:"dest" use:"written" doc:"The file to edit."`
	Section        string         `arg:"section" doc:"The section. Without one, the option goes above the first section."`
	HasValues      []iniCondition `arg:"section_has_values" doc:"Among sections of one name, picks the first that has all these options and values."`
	Option         string         `arg:"option" doc:"The option. Without one, the task is about the whole section."`
	Value          *string        `arg:"value" doc:"The option's value."`
	Values         []string       `arg:"values" doc:"The values of an option that is given once for each."`
	State          string         `arg:"state" default:"present" choices:"absent,present" doc:"Whether the option or section is to be there."`
	Exclusive      bool           `arg:"exclusive" default:"true" doc:"Removes the option's other lines. If false, only the given values are added or removed."`
	NoExtraSpaces  bool           `arg:"no_extra_spaces" doc:"Writes no spaces around the equals sign."`
	IgnoreSpaces   bool           `arg:"ignore_spaces" doc:"Leaves a line that differs only in the spaces around its equals sign."`
	AllowNoValue   bool           `arg:"allow_no_value" doc:"Allows an option that has no value and no equals sign."`
	ModifyInactive bool           `arg:"modify_inactive_option" default:"true" doc:"Reuses a line where the option is commented out."`
	Create         bool           `arg:"create" default:"true" doc:"Makes the file, and its directory, if missing."`
	Follow         bool           `arg:"follow" doc:"Writes through a link at path, instead of replacing it."`
	Backup         bool           `arg:"backup" doc:"Keeps a dated copy of the file when it changes."`
	fsutil.Attrs
}

type iniCondition struct {
	Option string   `arg:"option,required" doc:"An option that the section has."`
	Value  *string  `arg:"value" doc:"Its value."`
	Values []string `arg:"values" doc:"Values, of which it has one."`
}

type iniResult struct {
	*Edited
	Path string `out:"path"`
	*fsutil.Info
	Change *host.Diff `out:"diff,omitempty"`
}

func init() {
	module.Define(modspec.Spec{
		Name: "ini_file", Collection: "community.general", Summary: "Sets or removes options and sections in an INI file.",
		Rules:  modspec.Rules{Exclusive: [][]string{{"value", "values"}}},
		Traits: modspec.FilesOnly | modspec.Probed,
	}, iniFile)
}

func iniFile(c *host.Call, p *iniParams) (*iniResult, error) {
	if err := p.gatherValues(); err != nil {
		return nil, err
	}
	var message string
	edited, err := rewrite(c, &Target{Path: p.Path, Backup: p.Backup, Attrs: p.Attrs}, func(d *document) error {
		if !d.exists && !p.Create {
			d.result.RC = new(rcMissing)
			return fmt.Errorf("Destination %s does not exist!", p.Path)
		}
		// As in Ansible, a write drops the byte order mark, which few readers of INI files accept.
		d.bom, d.replaceLink = "", !p.Follow
		var text string
		text, message = p.edit(unixEndings(d.text))
		return d.saveLines(text, message)
	})
	result := &iniResult{Edited: edited, Path: p.Path}
	if err != nil {
		return result, err
	}
	result.Msg, result.Info = cmp.Or(message, "OK"), fsutil.Describe(c, p.Path)
	if c.Diff {
		result.Change = &edited.Diff[0]
	}
	return result, nil
}

// gatherValues moves each `value` into its `values`.
func (p *iniParams) gatherValues() error {
	if p.Value != nil {
		p.Values = []string{*p.Value}
	}
	if p.State == "present" && !p.AllowNoValue && len(p.Values) == 0 {
		return errors.New("Parameter 'value(s)' must be defined if state=present and allow_no_value=False.")
	}
	for i, value := range p.Values {
		p.Values[i] = unixEndings(value)
	}
	p.Values = appendNew(nil, p.Values)
	for i, condition := range p.HasValues {
		if condition.Value != nil && condition.Values != nil {
			return errors.New("parameters are mutually exclusive: value|values found in section_has_values")
		} else if condition.Value != nil {
			p.HasValues[i].Values = []string{*condition.Value}
		}
	}
	return nil
}

func appendNew(list, items []string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// edit returns the new text, and a message if it differs.
func (p *iniParams) edit(text string) (edited, message string) {
	// Ansible starts an empty file with a blank line, and ends an unfinished last line.
	base := strings.TrimSuffix(text, "\n") + "\n"
	sections := readSections(readEntries(base, p.format(p.Option, p.Values...)))
	picked := p.pick(p.named(sections))
	switch {
	case p.State == "present" && picked == nil:
		var added *iniSection
		added, message = p.newSection()
		sections = append(sections, added)
	case p.State == "present" && p.Option != "":
		message = p.setOption(picked)
	case picked == nil:
	case p.State == "absent" && p.Option != "":
		p.removeOption(picked)
		message = "option changed"
	case p.State == "absent":
		*picked = iniSection{}
		message = "section removed"
	}
	edited = joinSections(sections)
	if edited != base {
		return edited, message
	} else if text == "" || text == base {
		return text, ""
	}
	return base, "OK"
}
