// Package moddoc describes the native modules from their specs, for the terminal and for docs/modules.md.
package moddoc

//go:generate go test -run TestTheManualIsCurrent . -update

import (
	"slices"
	"strings"

	_ "hoist/runner/internal/module/all" // registers those that run on hosts
	"hoist/runner/internal/protocol/modspec"
	_ "hoist/runner/internal/run/action/all" // registers the modules that run on the controller
)

// parameters lists what a playbook can write, the required first. A name that starts with _ is internal.
func parameters(spec *modspec.Spec) []modspec.Param {
	var required, optional []modspec.Param
	for _, p := range spec.Params() {
		switch {
		case strings.HasPrefix(p.Name, "_") && p.Name != modspec.RawParams:
		case p.Required || p.Name == modspec.RawParams:
			required = append(required, p)
		default:
			optional = append(optional, p)
		}
	}
	return slices.Concat(required, optional)
}

func nameOf(p modspec.Param) string {
	if p.Name == modspec.RawParams {
		return "(free form)"
	}
	return p.Name
}

// quoted marks each name as code.
func quoted(names ...string) string { return "`" + strings.Join(names, "`, `") + "`" }

// explain returns the sentences about one parameter.
func explain(p modspec.Param) string {
	text := p.Doc
	if p.Choices != nil {
		text += " One of " + quoted(p.Choices...) + "."
	}
	if p.Aliases != nil {
		text += " Also " + quoted(p.Aliases...) + "."
	}
	if p.Refuse != "" {
		text += " Refused: " + strings.TrimSuffix(p.Refuse, ".") + "."
	}
	return strings.TrimSpace(text)
}

// remarks returns the sentences about a module that follow its summary.
func remarks(spec *modspec.Spec) []string {
	var sentences []string
	if spec.Aliases != nil {
		sentences = append(sentences, "Also called "+quoted(spec.Aliases...)+".")
	}
	if spec.Has(modspec.NoConnection) {
		sentences = append(sentences, "Runs on the controller.")
	}
	if spec.Has(modspec.Probed) {
		sentences = append(sentences, "It is read ahead.")
	}
	if spec.Has(modspec.NoCheckMode) {
		sentences = append(sentences, "Skipped in check mode.")
	}
	for _, group := range spec.Rules.OneOf {
		sentences = append(sentences, "Needs one of "+quoted(group...)+".")
	}
	for _, group := range spec.Rules.Exclusive {
		sentences = append(sentences, "Takes only one of "+quoted(group...)+".")
	}
	for _, group := range spec.Rules.Together {
		sentences = append(sentences, "Takes all or none of "+quoted(group...)+".")
	}
	if spec.Notes != "" {
		sentences = append(sentences, spec.Notes)
	}
	return sentences
}
