package hiera

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
)

// NameKind says which of a host's names a variable holds.
type NameKind int

// The names that Puppet knows a host by.
const (
	Certname NameKind = iota + 1
	// ShortCertname is the certname up to its first dot.
	ShortCertname
	FQDN
	Hostname
)

// IsName reports which of the host's names a variable holds.
func IsName(variable string) (NameKind, bool) {
	switch strings.TrimPrefix(normalize(variable), "facts.") {
	case "trusted.certname", "clientcert", "certname":
		return Certname, true
	case "trusted.hostname":
		return ShortCertname, true
	case "networking.fqdn", "fqdn":
		return FQDN, true
	case "networking.hostname", "hostname":
		return Hostname, true
	}
	return 0, false
}

// variable returns the spelling of a name that every version of Puppet has.
func (k NameKind) variable() string {
	return [...]string{
		Certname:      "trusted.certname",
		ShortCertname: "trusted.hostname",
		FQDN:          "facts.networking.fqdn",
		Hostname:      "facts.networking.hostname",
	}[k]
}

const keySegment = `(?:\s*"[^"]+"\s*|\s*'[^']+'\s*|[^'".]+)`

var (
	segmentSyntax  = once.Regexp(keySegment)
	variableSyntax = once.Regexp(`^` + keySegment + `(?:\.` + keySegment + `)*$`)
	callSyntax     = once.Regexp(`^\w+\(["'].+["']\)$`)
	getvarSyntax   = once.Regexp(`^[a-z_]\w*(?:\.|$)`)
)

// normalize drops what does not change a variable's meaning: the leading "::", spaces and needless quotes.
func normalize(variable string) string {
	segments := segmentSyntax().FindAllString(variable, -1)
	for i, segment := range segments {
		segment = strings.TrimSpace(segment)
		bare := strings.Trim(segment, `"'`)
		if !strings.ContainsAny(bare, `."' `) && strings.Trim(bare, "+-0123456789") != "" {
			segment = bare
		}
		segments[i] = segment
	}
	return strings.TrimPrefix(strings.Join(segments, "."), "::")
}

// parseVariable reads the inside of %{...}. It returns "" for those that Hiera reads as nothing.
func parseVariable(written string) (string, error) {
	written = strings.TrimSpace(written)
	switch {
	case strings.Trim(written, `:"'`) == "":
		return "", nil
	case callSyntax().MatchString(written):
		return "", fmt.Errorf("%%{%s} calls a function, and Puppet allows only variables in hiera.yaml", written)
	case !variableSyntax().MatchString(written):
		return "", fmt.Errorf("%%{%s} is not a variable; write it with dots, as in %%{facts.os.family}", written)
	}
	return normalize(written), nil
}

func rootOf(variable string) string {
	root, _, _ := strings.Cut(variable, ".")
	return root
}

// canAsk reports whether a variable has one value, which Puppet knows before it reads a manifest.
func canAsk(variable string) bool {
	perClass := []string{"name", "title", "module_name", "caller_module_name"}
	isSetting := strings.HasPrefix(variable, "settings::") && !strings.ContainsAny(variable, `."' `)
	return isSetting || getvarSyntax().MatchString(variable) && !slices.Contains(perClass, rootOf(variable))
}

// answers are the values of variables on one host.
type answers map[string]string

// lookup returns a variable's value before any manifest is read, and whether the bridge goes by that value.
func (a answers) lookup(variable string) (text string, final bool) {
	if text, answered := a[variable]; answered {
		return text, true
	}
	// Where Puppet has dropped $fqdn and its like, a manifest may set them again. They never stand for another node.
	if kind, isName := IsName(variable); isName {
		return a[kind.variable()], true
	}
	return "", isReserved(variable)
}

// isReserved reports whether no manifest can set a variable, in any scope.
func isReserved(variable string) bool {
	return slices.Contains([]string{"facts", "trusted", "server_facts"}, rootOf(variable))
}

// settle reports whether they leave no doubt which files a source reads.
func (a answers) settle(s source) bool {
	for _, variable := range s.variables() {
		if _, final := a.lookup(variable); !final {
			return false
		}
	}
	return true
}

// mapped returns the answers for each turn of mapped_paths: item is one value of list, and item.key a part of that.
func (a answers) mapped(list, item string) []answers {
	text, _ := a.lookup(list)
	var values []json.RawMessage
	if json.Unmarshal([]byte(text), &values) != nil {
		return []answers{{item: text}}
	}
	turns := make([]answers, len(values))
	for i, v := range values {
		turns[i] = answers{}
		turns[i].set(item, v)
	}
	return turns
}

func (a answers) set(variable string, v json.RawMessage) {
	const deepestPart = 8
	var text string
	if json.Unmarshal(v, &text) != nil {
		text = string(v)
	}
	a[variable] = text
	var parts map[string]json.RawMessage
	if strings.Count(variable, ".") < deepestPart && json.Unmarshal(v, &parts) == nil {
		for key, part := range parts {
			a.set(variable+"."+key, part)
		}
	}
}
