package hiera

import (
	"strings"

	"hoist/runner/internal/base/once"
)

// fixedInterpolation matches %{literal('x')} and %{}, which Hiera replaces by the same text on every host.
var fixedInterpolation = once.Regexp(`%\{\s*(?:literal\(["']([^"']*)["']\))?\s*\}`)

// withPieces returns a secret, and what is left of it once Hiera has filled in each %{...}.
func withPieces(plain string) []string {
	texts := []string{plain}
	if !interpolation().MatchString(plain) {
		return texts
	}
	var piece string
	end := 0
	for _, at := range interpolation().FindAllStringIndex(plain, -1) {
		piece += plain[end:at[0]]
		end = at[1]
		if fixed := fixedInterpolation().FindStringSubmatch(plain[at[0]:end]); fixed != nil {
			piece += fixed[1]
			continue
		}
		texts = appendPiece(texts, piece)
		piece = ""
	}
	return appendPiece(texts, piece+plain[end:])
}

func appendPiece(texts []string, piece string) []string {
	piece = strings.TrimSpace(piece)
	if piece == "" {
		return texts
	}
	return append(texts, piece)
}

func (p *Plan) addSecret(plain string) {
	for _, text := range withPieces(plain) {
		p.secret(text)
	}
}
