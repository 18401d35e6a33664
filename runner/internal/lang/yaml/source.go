package yaml

import (
	"errors"
	"io"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// A source is one text on its way to a value.
type source struct {
	text, name string
	// loader is nil for untrusted text.
	loader *Loader
	// encrypted text is never quoted in a message.
	encrypted bool
}

func (s *source) load() (any, error) {
	document, err := s.parse()
	if err == nil {
		s.loader.noteSecrets(document, s.encrypted)
	}
	return document, err
}

// parse tries JSON first, because YAML 1.1 reads some of it differently (1e3, surrogate pairs, tabs).
func (s *source) parse() (any, error) {
	if start := strings.TrimSpace(s.text); start != "" && strings.ContainsRune(`{["`, rune(start[0])) {
		if data, err := value.ParseJSON(s.text); err == nil {
			return s.adoptJSON(data), nil
		}
	}
	return s.single()
}

func (s *source) single() (any, error) {
	nodes, err := s.documents()
	if err != nil || len(nodes) == 0 {
		return nil, err
	}
	if len(nodes) > 1 {
		return nil, s.errorf(s.pos(nodes[1]), "expected a single document, but found another").
			WithHint("A line of '---' starts a new document. Remove it, or move what follows to its own file.")
	}
	return s.build(nodes[0])
}

func (s *source) documents() ([]*yaml.Node, error) {
	nodes, failed := decodeNodes(s.text)
	if failed == nil {
		return nodes, nil
	}
	if masked := maskGaps(s.text); masked.text != s.text {
		nodes, failed = decodeNodes(masked.text)
		if failed == nil {
			masked.restore(nodes)
			return nodes, nil
		}
	}
	return nil, s.explain(failed)
}

func decodeNodes(text string) ([]*yaml.Node, *failure) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var nodes []*yaml.Node
	for {
		node := &yaml.Node{}
		if err := decoder.Decode(node); errors.Is(err, io.EOF) {
			return nodes, nil
		} else if err != nil {
			return nil, failureOf(decoder, err, text)
		}
		nodes = append(nodes, node)
	}
}

func (s *source) pos(node *yaml.Node) diag.Pos {
	return diag.Pos{File: s.name, Line: node.Line, Col: node.Column}
}

// errorf makes a syntax error. Text with no name has no origin to show, so its place goes in the message.
func (s *source) errorf(pos diag.Pos, format string, args ...any) *diag.Error {
	err := diag.Syntaxf(pos, "YAML parsing failed: "+format, args...)
	if !pos.Known() && pos.Line > 0 {
		return diag.Syntaxf(diag.Pos{}, "%s at line %d, column %d", err.Msg, pos.Line, pos.Col)
	}
	return err
}

// quote returns a piece of the text for a message.
func (s *source) quote(piece any) string {
	if s.encrypted {
		return "(encrypted)"
	}
	return value.Repr(piece)
}

func (s *source) warn(pos diag.Pos, text string) {
	if s.loader != nil && s.loader.Warn != nil {
		s.loader.Warn(text, pos)
	}
}

// str returns a string that is a value, and not a key.
func (s *source) str(text string, pos diag.Pos, unsafe bool) any {
	switch {
	case s.loader == nil:
		return text
	case unsafe:
		return value.Unsafe{Value: text}
	}
	return value.Trust(text, pos)
}

func (s *source) vault(ciphertext string, pos diag.Pos) *value.Vault {
	loader := s.loader
	sealed := &value.Vault{Ciphertext: ciphertext, Pos: pos, Open: sync.OnceValues(func() (string, error) {
		data, err := loader.decrypt([]byte(ciphertext))
		if err != nil {
			return "", diag.At(pos, err)
		}
		loader.Secrets.Add(string(data))
		return string(data), nil
	})}
	if loader != nil && loader.Decrypt != nil {
		loader.Secrets.AddSealed(func() { _, _ = sealed.Open() })
	}
	return sealed
}

// adoptJSON trusts the strings of freshly parsed JSON, and reads the objects that stand for !vault and !unsafe.
func (s *source) adoptJSON(data any) any {
	pos := diag.Pos{File: s.name}
	switch data := data.(type) {
	case string:
		return s.str(data, pos, false)
	case *value.List:
		for i, item := range data.Items {
			data.Items[i] = s.adoptJSON(item)
			data.Positions = append(data.Positions, pos)
		}
	case *value.Map:
		if ciphertext, ok := data.At("__ansible_vault").(string); ok {
			return s.vault(ciphertext, pos)
		}
		if text, ok := data.At("__ansible_unsafe").(string); ok {
			return s.str(text, pos, true)
		}
		data.Pos = pos
		for key, item := range data.All() {
			data.SetKey(key, s.adoptJSON(item))
		}
	}
	return data
}
