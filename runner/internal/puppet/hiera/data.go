package hiera

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	yamlv3 "gopkg.in/yaml.v3"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/puppet/eyaml"
)

// noData stands in for an empty file, of which Puppet would warn.
const noData = "{}\n"

// A sealedValue is an encrypted value in a data file.
type sealedValue struct {
	value eyaml.Value
	line  int
	// missedByEyaml is set where eyaml_lookup_key would take it for text: it is damaged, or has a line break in it.
	missedByEyaml bool
}

func sealedIn(text string, line int) []sealedValue {
	var found []sealedValue
	for _, written := range eyaml.Find(text) {
		found = append(found, sealedValue{eyaml.Unfold(written), line, !eyaml.IsWellFormed(written)})
	}
	return found
}

// A dataFile is a file's content as a host gets it.
type dataFile struct {
	content []byte
	sealed  []sealedValue
	// secrets are the plain texts of its inline !vault values, and those values of a vault file that Hiera interpolates.
	secrets []string
}

// A dataReader checks one file of the bridge's, or finds the encrypted values in one of the repo's.
type dataReader struct {
	file      string
	fromVault bool
	// decrypt opens inline !vault values. Without it they stay as they are.
	decrypt func(ciphertext []byte) ([]byte, error)
	// opened is set once there has been such a value.
	opened bool
	dataFile
}

func (r *dataReader) read(content []byte, b backend) (*dataFile, error) {
	if !b.isKnown() {
		return &dataFile{content: content}, nil
	}
	text, err := yaml.DecodeText(content, r.file)
	if err != nil {
		return nil, err
	}
	r.content = []byte(text)
	switch {
	case b == jsonData():
		err = r.readJSON()
	case b == yamlData() || b.isEyaml():
		err = r.readYAML(text)
	default:
		r.sealed = sealedInText(text)
	}
	return &r.dataFile, err
}

// sealedInText is for a file that hoist cannot parse. It passes over lines that are comments.
func sealedInText(text string) []sealedValue {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "// ") {
			lines[i] = ""
		}
	}
	text = strings.Join(lines, "\n")
	var found []sealedValue
	line := 1
	for _, written := range eyaml.Find(text) {
		before, after, _ := strings.Cut(text, written)
		line += strings.Count(before, "\n")
		found = append(found, sealedIn(written, line)...)
		line += strings.Count(written, "\n")
		text = after
	}
	return found
}

func (r *dataReader) readJSON() error {
	if len(bytes.TrimSpace(r.content)) == 0 {
		r.content = []byte(noData)
		return nil
	}
	var top map[string]json.RawMessage
	err := json.Unmarshal(r.content, &top)
	if broken, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		pos := diag.Pos{File: r.file, Line: 1 + bytes.Count(r.content[:max(broken.Offset-1, 0)], []byte("\n"))}
		return diag.Syntaxf(pos, "JSON parsing failed: %v", broken)
	}
	if err != nil || top == nil {
		return r.notAMapping(1)
	}
	decoder := json.NewDecoder(bytes.NewReader(r.content))
	decoder.UseNumber()
	line, counted := 1, int64(0)
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		line += bytes.Count(r.content[counted:decoder.InputOffset()], []byte("\n"))
		counted = decoder.InputOffset()
		text, _ := token.(string)
		if text == "__ansible_vault" && r.decrypt != nil {
			return diag.Errorf(diag.Pos{File: r.file, Line: line}, "Puppet cannot read a vault value in JSON").
				WithHint("Encrypt the whole file, or write it as YAML with !vault.")
		}
		r.noteText(text, line)
	}
	return nil
}

func (r *dataReader) noteText(text string, line int) {
	r.sealed = append(r.sealed, sealedIn(text, line)...)
	if r.fromVault && strings.Contains(text, "%{") {
		r.secrets = append(r.secrets, text)
	}
}

func (r *dataReader) notAMapping(line int) error {
	return diag.Errorf(diag.Pos{File: r.file, Line: line}, "Hiera data must be a mapping of keys to values")
}

func (r *dataReader) readYAML(text string) error {
	root, err := yaml.FirstNode(text, r.file, r.fromVault)
	if err != nil {
		return err
	}
	if root == nil || root.Tag == "!!null" {
		r.content = []byte(noData)
		return nil
	}
	if root.Kind != yamlv3.MappingNode {
		return r.notAMapping(root.Line)
	}
	if err := r.visit(root); err != nil || !r.opened {
		return err
	}
	keepMeaning(root)
	r.content, err = yamlv3.Marshal(root)
	return err
}

func (r *dataReader) visit(node *yamlv3.Node) error {
	if (node.Tag == "!vault" || node.Tag == "!vault-encrypted") && r.decrypt != nil {
		if err := r.openVault(node); err != nil {
			return diag.At(diag.Pos{File: r.file, Line: node.Line}, err)
		}
	}
	if node.Kind == yamlv3.ScalarNode {
		r.noteText(node.Value, node.Line)
	}
	for i, child := range node.Content {
		if node.Kind == yamlv3.MappingNode && i%2 == 0 {
			continue
		}
		if err := r.visit(child); err != nil {
			return err
		}
	}
	return nil
}

func (r *dataReader) openVault(node *yamlv3.Node) error {
	plain, err := r.decrypt([]byte(node.Value))
	if err != nil {
		return err
	}
	// With no tag, yaml.v3 writes bytes that are not UTF-8 as !!binary.
	node.Tag, node.Style, node.Value = "", yamlv3.DoubleQuotedStyle, string(plain)
	r.secrets = append(r.secrets, node.Value)
	r.opened = true
	return nil
}

// keepMeaning avoids what yaml.v3 writes back wrongly: comments, blocks, and a null that is spelt as nothing.
func keepMeaning(node *yamlv3.Node) {
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	node.Style &^= yamlv3.FlowStyle
	if node.Style&(yamlv3.LiteralStyle|yamlv3.FoldedStyle|yamlv3.SingleQuotedStyle) != 0 || strings.Contains(node.Value, "\n") {
		node.Style = node.Style&yamlv3.TaggedStyle | yamlv3.DoubleQuotedStyle
	}
	if node.Tag == "!!null" {
		node.Value = "null"
	}
	for _, child := range node.Content {
		keepMeaning(child)
	}
}
