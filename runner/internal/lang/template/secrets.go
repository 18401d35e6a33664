package template

import (
	"strings"

	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// Secrets returns the run's secrets. They may be nil, which works.
func (t *Templar) Secrets() *secret.Set { return t.engine.options.Secrets }

// observer follows secrets through the operations of a template.
type observer struct{ *trace }

// makesNothing tells the functions that only pick among their arguments or measure them.
// Lookups are followed one by one.
func makesNothing(name string) bool {
	switch name {
	case "default", "d", "ternary", "mandatory", "first", "last", "min", "max", "random", "attr", "extract", "get", "pop", "setdefault",
		"cycle", "__getitem__", "length", "count", "__len__", "wordcount", "index", "rindex", "find", "rfind", "type_debug",
		"lookup", "query", "q":
		return true
	}
	return false
}

func kindOf(function string) secret.Kind {
	switch function {
	case "b64encode", "hash", "checksum", "md5", "sha1", "password_hash", "to_uuid", "vault":
		return secret.Scrambles
	case "b64decode":
		return secret.Decodes
	}
	return secret.Rewrites
}

func (o observer) Watches(name string) bool { return !o.follower.Set.Empty() && !makesNothing(name) }

func (o observer) Made(name string, inputs, results []any) {
	o.follower.Follow(kindOf(name), inputs, results)
}

func (o observer) WatchesJoins() bool     { return o.follower.HasFragments() }
func (o observer) Joined(pieces []string) { o.follower.Join(pieces) }

func (h host) Recall(v any) any {
	if sealed, ok := v.(*value.Vault); ok {
		text, _ := sealed.Open()
		return text
	}
	source := v.(*value.Template)
	if known, ok := h.acted[actedKey{h.Templar, source}]; ok {
		return known.value
	}
	return h.rendered[source].value
}

// followPlugin remembers what a user's filter or lookup made of secrets.
func (t *Templar) followPlugin(call PluginCall, result any) {
	if !t.Secrets().Empty() {
		inputs := jinja.LeavesAndKeys(value.Tuple{value.Tuple(call.Args), call.Keywords})
		t.follower.Follow(secret.Foreign, inputs, jinja.Leaves(result))
	}
}

// followLookup returns a native lookup that remembers the secrets among its results.
func (t *Templar) followLookup(name string, native lookup) lookup {
	run := native.run
	switch name {
	case "pipe", "lines":
		native.run = func(c *LookupCall) ([]any, error) {
			items, err := run(c)
			t.followPlugin(PluginCall{Args: c.Terms}, value.Tuple(items))
			return items, err
		}
	case "url":
		native.run = func(c *LookupCall) ([]any, error) {
			t.Secrets().NotePasswords(value.NewList(c.Terms...))
			t.Secrets().AddPasswordValue(c.Options.At("password"))
			return run(c)
		}
	case "ini", "csvfile":
		native.run = func(c *LookupCall) ([]any, error) {
			before := t.decrypted
			items, err := run(c)
			if t.decrypted > before {
				t.Secrets().AddValues(value.Tuple(items))
			}
			return items, err
		}
	}
	return native
}

// ReadFile returns a file's bytes for a lookup, decrypted if it is a vault file.
func (t *Templar) ReadFile(path string) ([]byte, error) {
	type content struct {
		data      []byte
		encrypted bool
	}
	file, err := ReadBounded(t, path, func(path string) (content, error) {
		data, encrypted, err := t.Loader().ReadPlain(path)
		return content{data, encrypted}, err
	})
	if file.encrypted {
		t.decrypted++
		t.Secrets().AddFile(string(file.data))
	}
	return file.data, err
}

// noteRendered remembers the secrets in an inline template's result.
func (t *Templar) noteRendered(source *value.Template, result any) {
	secrets := t.Secrets()
	if text, ok := result.(string); ok {
		secrets.NoteURLs(text)
	}
	if t.follower.HasFragments() {
		items, _ := value.Items(result)
		t.follower.NoteList(items)
	}
	if secrets.GivesPassword(source) {
		for _, password := range jinja.Leaves(result) {
			secrets.AddPasswordValue(password)
		}
	}
	if secrets.Has(source.Text) && hasTextOfItsOwn(source.Text) {
		secrets.AddRendered(jinja.Leaves(result))
	}
}

// hasTextOfItsOwn is false for a template such as {{ a.b | c }}, which holds nothing but names.
func hasTextOfItsOwn(template string) bool {
	inner, opened := strings.CutPrefix(template, "{{")
	inner, closed := strings.CutSuffix(inner, "}}")
	return !opened || !closed || strings.ContainsAny(inner, `{'"`)
}

// noteRenderedFile is noteRendered for a template file.
func (t *Templar) noteRenderedFile(c *compiled, result any) {
	if text, ok := result.(string); ok {
		t.Secrets().NoteURLs(text)
	}
	if c.encrypted && hasTextOfItsOwn(strings.TrimSpace(c.text)) {
		t.Secrets().AddRendered(jinja.Leaves(result))
	}
}

// quotesSecret reports whether a template came out of a vault, and has a string in it that an error must not quote.
func (e *Engine) quotesSecret(text string) bool {
	return e.options.Secrets.Has(text) && hasTextOfItsOwn(text)
}
