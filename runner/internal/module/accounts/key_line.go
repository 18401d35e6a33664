package accounts

import (
	"slices"
	"strings"
)

// keyLine is a line of authorized_keys. One that holds no key has only its text.
type keyLine struct {
	text                string
	options             []string
	kind, blob, comment string
}

func isKeyType(word string) bool {
	word = strings.TrimSuffix(strings.TrimSuffix(word, "@openssh.com"), "-cert-v01")
	word = strings.TrimPrefix(strings.TrimPrefix(word, "webauthn-"), "sk-")
	return slices.Contains([]string{
		"ssh-ed25519", "ssh-rsa", "rsa-sha2-256", "rsa-sha2-512", "ssh-dss", "ssh-xmss",
		"ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521",
	}, word)
}

// splitUnquoted cuts text at the separators that no double quote protects.
func splitUnquoted(text, separators string) []string {
	quoted, escaped := false, false
	return strings.FieldsFunc(text, func(r rune) bool {
		if r == '"' && !escaped {
			quoted = !quoted
		}
		escaped = r == '\\'
		return !quoted && strings.ContainsRune(separators, r)
	})
}

func parseKeyLine(text string) keyLine {
	words := splitUnquoted(text, " \t\r")
	at := slices.IndexFunc(words, isKeyType)
	if at < 0 || at+1 == len(words) || strings.HasPrefix(strings.TrimLeft(text, ", \t"), "#") {
		return keyLine{text: text}
	}
	return keyLine{
		text: text, options: splitUnquoted(strings.Join(words[:at], " "), ","),
		kind: words[at], blob: words[at+1], comment: strings.Join(words[at+2:], " "),
	}
}

func (k keyLine) equals(other keyLine) bool {
	return k.kind == other.kind && k.blob == other.blob && k.comment == other.comment &&
		slices.Equal(slices.Sorted(slices.Values(k.options)), slices.Sorted(slices.Values(other.options)))
}

func (k keyLine) String() string {
	if k.blob == "" {
		return k.text
	}
	return strings.TrimPrefix(strings.Join(k.options, ",")+" "+k.kind+" "+k.blob+" "+k.comment, " ")
}
