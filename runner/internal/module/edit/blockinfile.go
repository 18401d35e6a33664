package edit

import (
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/textfile"
	"hoist/runner/internal/protocol/modspec"
)

type blockParams struct {
	Target
	State          string `arg:"state" default:"present" choices:"absent,present" doc:"Whether the block is to be there."`
	Block          string `arg:"block" alias:"content" doc:"The text between the markers. If it is empty, the block is removed."`
	Marker         string `arg:"marker" default:"# {mark} ANSIBLE MANAGED BLOCK" doc:"The line around the block, where {mark} stands for marker_begin or marker_end."`
	MarkerBegin    string `arg:"marker_begin" default:"BEGIN" doc:"The {mark} of the opening line."`
	MarkerEnd      string `arg:"marker_end" default:"END" doc:"The {mark} of the closing line."`
	InsertAfter    string `arg:"insertafter" doc:"A new block goes after the last line that this pattern matches. EOF, the default, is the end."`
	InsertBefore   string `arg:"insertbefore" doc:"A new block goes before the last line that this pattern matches. BOF is the start."`
	PrependNewline bool   `arg:"prepend_newline" doc:"Keeps a blank line before the block, unless it starts the file."`
	AppendNewline  bool   `arg:"append_newline" doc:"Keeps a blank line after the block, unless it ends the file."`
	Create         bool   `arg:"create" doc:"Makes the file, and its directory, if missing."`
}

func init() {
	module.Define(modspec.Spec{
		Name: "blockinfile", Summary: "Keeps a block of text between two marker lines in a file.",
		Rules:  modspec.Rules{Exclusive: [][]string{{"insertbefore", "insertafter"}}},
		Traits: modspec.FilesOnly | modspec.Probed,
	}, blockInFile)
}

func blockInFile(c *host.Call, p *blockParams) (*Edited, error) {
	return rewrite(c, &p.Target, p.apply)
}

func (p *blockParams) apply(d *document) error {
	switch {
	case !d.exists && !p.Create:
		return d.missing("Path")
	case !d.exists && p.State == "absent":
		d.result.Msg = "File " + p.Path + " not present"
		return nil
	}
	text, err := p.edit(d.text)
	if err != nil {
		return err
	}
	var message string
	switch {
	case !d.exists:
		message = "File created"
	case text == d.text:
	case p.State == "absent" || p.Block == "":
		message = "Block removed"
	default:
		message = "Block inserted"
	}
	return d.save(text, message)
}

func (p *blockParams) edit(text string) (string, error) {
	lines, ending := textfile.Lines(text), textfile.Ending(text)
	at, err := p.insertionPoint(strings.ReplaceAll(text, "\r\n", "\n"))
	if err != nil {
		return "", err
	}
	around := markers{strings.ReplaceAll(p.Marker, "{mark}", p.MarkerBegin), strings.ReplaceAll(p.Marker, "{mark}", p.MarkerEnd)}
	blocks := around.find(lines, p.Block, p.State == "present")
	if p.State == "present" && p.Block != "" && len(blocks) > 1 {
		blocks = blocks[:1] // the earlier ones may hold other text, as in a file that was put together from several
	}
	for number, old := range blocks {
		if number == 0 {
			at, ending = old.first, textfile.Ending(lines[old.first])
		} else {
			at -= old.last + 1 - old.first
		}
		lines = slices.Delete(lines, old.first, old.last+1)
	}
	var block []string
	if p.State == "present" {
		if p.PrependNewline && at > 0 && textfile.Bare(lines[at-1]) != "" {
			block = append(block, ending)
		}
		if p.Block != "" {
			block = append(block, withEnding(around.surround(p.Block), ending))
		}
		if p.AppendNewline && at < len(lines) && textfile.Bare(lines[at]) != "" {
			block = append(block, ending)
		}
	}
	return textfile.Join(slices.Insert(lines, at, block...), ending), nil
}

// insertionPoint returns the line at which a new block starts.
func (p *blockParams) insertionPoint(text string) (int, error) {
	lines := textfile.Lines(text)
	parameter, pattern, offset := "insertafter", p.InsertAfter, 1
	if p.InsertBefore != "" {
		parameter, pattern, offset = "insertbefore", p.InsertBefore, 0
	}
	if p.InsertBefore == "BOF" {
		return 0, nil
	} else if pattern == "" || p.InsertAfter == "EOF" {
		return len(lines), nil
	}
	re, err := compile(parameter, pattern, 0)
	if err != nil {
		return 0, err
	}
	if !spansLines(pattern) {
		at, _, err := searchLines(re, lines, false)
		if at < 0 {
			return len(lines), err
		}
		return at + offset, err
	}
	match, err := re.Search(text)
	if match == nil {
		return len(lines), err
	}
	start, end := match.Span(0)
	return min(len(lines), strings.Count(text[:[]int{start, end}[offset]], "\n")+offset), nil
}

// spansLines reports whether a pattern starts with the flag (?m), which makes it search the whole file.
func spansLines(pattern string) bool {
	for rest, flagged := strings.CutPrefix(pattern, "(?"); flagged; rest, flagged = strings.CutPrefix(pattern, "(?") {
		flags, after, _ := strings.Cut(rest, ")")
		if strings.Trim(flags, "aiLmsux") != "" {
			break
		} else if strings.Contains(flags, "m") {
			return true
		}
		pattern = after
	}
	return false
}
