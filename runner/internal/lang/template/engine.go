// Package template renders Ansible's templates, conditions and lookups against a scope of variables.
//
// Only a *value.Template is ever rendered. What a template gives is data, and is not rendered again.
package template

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/yaml"
)

// Options configure an Engine. Every field may be left out.
type Options struct {
	// Classic gives the results of ansible-core before 2.19.
	Classic bool
	Loader  *yaml.Loader
	// Secrets is told what templates make of secrets.
	Secrets *secret.Set
	// Warn is called once for each text and place, from any goroutine.
	Warn     func(*event.Warning)
	Settings Settings
	// Hosts returns the names of the hosts that match a pattern.
	Hosts func(pattern string) ([]string, error)
	// Plugins serves the filters, tests and lookups that are not native.
	Plugins Plugins
	// Context ends the lookups and plugins that are under way.
	Context context.Context //nolint:containedctx // an Engine lives no longer than its run
}

// Settings is the configuration, as templates and lookups read it. Settings go by Ansible's names, such as DEFAULT_MANAGED_STR.
type Settings interface {
	Get(name string) (any, bool)
	// Origin says where a setting's value came from.
	Origin(name string) string
	// Option returns the text of a plugin's own option: from the environment variable, or else from the key in ansible.cfg.
	Option(variable, section, key string) (string, bool)
}

type noSettings struct{}

func (noSettings) Get(string) (any, bool)               { return nil, false }
func (noSettings) Origin(string) string                 { return "" }
func (noSettings) Option(_, _, _ string) (string, bool) { return "", false }

// Engine compiles each template once, and makes Templars. It is safe for concurrent use.
type Engine struct {
	options Options
	// syntax is that of template files. A setting that hoist cannot honour is in syntaxErr.
	syntax    jinja.Syntax
	syntaxErr error
	// preview is nil for a real run.
	preview Preview
	// guessing is set in the engine that Guessing returns. acting is nil unless OnActing has set it.
	guessing bool
	acting   func() (end func())

	compiled memo[compileKey, *compiled]
	files    memo[fileKey, *compiled]
	warned   memo[event.Warning, bool]
	// facts holds what set_fact made of some text before 2.19.
	facts memo[fact, any]
}

// New returns an Engine.
func New(options Options) *Engine {
	if options.Settings == nil {
		options.Settings = noSettings{}
	}
	e := &Engine{options: options, syntax: jinja.DefaultSyntax()}
	e.syntax.TrimBlocks = true
	extensions, _ := options.Settings.Get("DEFAULT_JINJA2_EXTENSIONS")
	for _, list := range value.Listify(value.From(extensions)) {
		for name := range strings.SplitSeq(value.Str(list), ",") {
			e.enable(strings.TrimSpace(name))
		}
	}
	return e
}

func (e *Engine) enable(extension string) {
	switch extension {
	case "jinja2.ext.do", "jinja2.ext.ExprStmtExtension":
		e.syntax.Do = true
	case "jinja2.ext.loopcontrols", "jinja2.ext.LoopControlExtension":
		e.syntax.LoopControls = true
	case "", "jinja2.ext.with_", "jinja2.ext.autoescape": // part of the language
	case "jinja2.ext.i18n", "jinja2.ext.debug": // their tags are refused where they are used
	default:
		e.syntaxErr = fmt.Errorf("jinja2_extensions names %s, but only jinja2.ext.do and jinja2.ext.loopcontrols are supported", extension)
	}
}

// Classic reports whether templates give the results of ansible-core before 2.19.
func (e *Engine) Classic() bool { return e.options.Classic }

func (e *Engine) warn(text string, pos diag.Pos, deprecation bool) {
	warning := event.Warning{Text: text, Pos: pos, Deprecation: deprecation}
	if _, seen := e.warned.get(warning); seen {
		return
	}
	isFirst := e.warned.put(warning, true)
	if isFirst && e.options.Warn != nil {
		e.options.Warn(new(warning))
	}
}

// memo is a map for many readers and few writers.
type memo[K comparable, V any] struct {
	mu      sync.RWMutex
	entries map[K]V
}

func (m *memo[K, V]) get(key K) (V, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	v, ok := m.entries[key]
	return v, ok
}

// put stores v, and reports whether the key is new.
func (m *memo[K, V]) put(key K, v V) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = map[K]V{}
	}
	_, known := m.entries[key]
	m.entries[key] = v
	return !known
}
