package puppet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"gopkg.in/yaml.v3"

	"hoist/runner/internal/host"
)

// document is the part of Puppet's report that hoist reads.
type document struct {
	Format        int    `yaml:"report_format"`
	ConfigVersion string `yaml:"configuration_version"`
	Noop          bool
	Completed     *bool `yaml:"transaction_completed"`
	Logs          []logEntry
	Statuses      statuses `yaml:"resource_statuses"`
}

type logEntry struct{ Level, Source, Message string }

type status struct {
	Resource, Title, File    string
	Type                     string `yaml:"resource_type"`
	Provider                 string `yaml:"provider_used"`
	Line                     int
	Containers               []string `yaml:"containment_path"`
	Tags                     []string
	Seconds                  *float64 `yaml:"evaluation_time"`
	Changed, Failed, Skipped bool
	FailedToRestart          bool `yaml:"failed_to_restart"`
	Events                   []resourceEvent
}

type resourceEvent struct {
	Property, Name, Status, Message string
	Previous                        any `yaml:"previous_value"`
	Desired                         any `yaml:"desired_value"`
}

// statuses keep the order of the report's mapping, which is that of the run.
type statuses []status

func (s *statuses) UnmarshalYAML(mapping *yaml.Node) error {
	for i := 1; i < len(mapping.Content); i += 2 {
		var one status
		if err := mapping.Content[i].Decode(&one); err != nil {
			return err
		}
		*s = append(*s, one)
	}
	return nil
}

// pieceSize is about how much YAML is decoded at once. The tree of a whole report takes many times its size.
const pieceSize = 64 << 10

func readDocument(fsys host.FS, path string) (*document, error) {
	file, err := fsys.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	doc, err := decodeInPieces(file, pieceSize)
	if err != nil {
		// An alias may name an anchor in another piece.
		doc, err = decodeWhole(fsys, path)
	}
	if err == nil && doc.Format == 0 {
		return nil, errors.New("it has no report_format")
	}
	return doc, err
}

func decodeWhole(fsys host.FS, path string) (*document, error) {
	text, err := fsys.ReadFile(path)
	if err != nil {
		return nil, err
	}
	doc := &document{}
	return doc, doc.add(text)
}

// decodeInPieces cuts the two long sections between their entries, and gives each piece its section's key again.
func decodeInPieces(from io.Reader, size int) (*document, error) {
	doc := &document{}
	lines := bufio.NewReader(from)
	var piece bytes.Buffer
	section := ""
	for {
		line, err := lines.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if piece.Len() >= size && startsEntry(section, line) {
			if err := doc.add(piece.Bytes()); err != nil {
				return nil, err
			}
			piece.Reset()
			piece.WriteString(section)
		}
		piece.WriteString(line)
		if err != nil {
			return doc, doc.add(piece.Bytes())
		}
		if !strings.ContainsAny(line[:1], " -\n") {
			section = line
		}
	}
}

// startsEntry goes by the indent: Ruby indents all that is inside an entry further, the lines of a text too.
func startsEntry(section, line string) bool {
	switch section {
	case "logs:\n":
		return strings.HasPrefix(line, "- ")
	case "resource_statuses:\n":
		key, indented := strings.CutPrefix(line, "  ")
		return indented && key != "" && !strings.ContainsAny(key[:1], " :\n")
	}
	return false
}

func (d *document) add(piece []byte) error {
	var root yaml.Node
	if err := yaml.Unmarshal(piece, &root); err != nil {
		return err
	}
	retagBinary(&root)
	earlier := d.Logs
	d.Logs = nil
	err := root.Decode(d)
	d.Logs = append(earlier, d.Logs...)
	// A type error quotes the value, which may be one that Puppet redacts.
	if _, mistyped := errors.AsType[*yaml.TypeError](err); mistyped {
		return fmt.Errorf("its format (%d) is not one that hoist knows", d.Format)
	}
	return err
}

// retagBinary gives the standard tag to the text that Ruby wrote in base64, under a tag of its own.
func retagBinary(node *yaml.Node) {
	if node.Tag == "!binary" {
		node.Tag = "!!binary"
	}
	for _, child := range node.Content {
		retagBinary(child)
	}
}
