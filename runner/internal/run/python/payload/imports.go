package payload

import (
	"slices"
	"strings"
)

// imports lists the dotted names that Python source may import, wherever in it. For `from a import b` that is a.b,
// whose prefixes include a. Relative names are taken from the package pkg.
func imports(source, pkg string) []string {
	var names []string
	for _, words := range statements(source) {
		at := slices.Index(words, "import")
		if at < 0 {
			continue
		}
		prefix := ""
		if words[0] == "from" {
			prefix = absolute(strings.Join(words[1:max(at, 1)], ""), pkg) + "."
		}
		for clause := range strings.SplitSeq(strings.Join(words[at+1:], " "), ",") {
			name, _, _ := strings.Cut(clause, " as ")
			name = strings.ReplaceAll(name, " ", "")
			if name != "" {
				names = append(names, prefix+name)
			}
		}
	}
	return names
}

func absolute(name, pkg string) string {
	rest := strings.TrimLeft(name, ".")
	up := len(name) - len(rest)
	if up == 0 {
		return name
	}
	parts := strings.Split(pkg, ".")
	return strings.TrimSuffix(strings.Join(parts[:max(0, len(parts)-up+1)], ".")+"."+rest, ".")
}

// statements returns the names, dots, commas and stars of each statement that starts with `from` or `import`.
func statements(source string) [][]string {
	var all [][]string
	var words []string
	depth := 0
	end := func() {
		if len(words) > 0 && (words[0] == "from" || words[0] == "import") {
			all = append(all, slices.Clone(words))
		}
		words = words[:0]
	}
	for i := 0; i < len(source); {
		start, c := i, source[i]
		i++
		switch {
		case isNameByte(c):
			for i < len(source) && isNameByte(source[i]) {
				i++
			}
			words = append(words, source[start:i])
		case c == '#':
			for i < len(source) && source[i] != '\n' {
				i++
			}
		case c == '"' || c == '\'':
			i = stringEnd(source, start)
		case c == '\\':
			i += 1 + len(source[i:]) - len(strings.TrimPrefix(source[i:], "\r"))
		case c == '.' || c == ',' || c == '*':
			words = append(words, source[start:i])
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(0, depth-1)
		case depth == 0 && (c == '\n' || c == ';' || c == ':'):
			end()
		}
	}
	end()
	return all
}

func isNameByte(c byte) bool {
	return c == '_' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// stringEnd returns the index after the string that opens at start. One that is not closed ends with its line.
func stringEnd(source string, start int) int {
	quote := source[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(source[start:], triple) {
		quote = triple
	}
	for i := start + len(quote); i < len(source); i++ {
		switch {
		case strings.HasPrefix(source[i:], "\\\r\n"):
			i += 2
		case source[i] == '\\':
			i++
		case strings.HasPrefix(source[i:], quote):
			return i + len(quote)
		case source[i] == '\n' && len(quote) == 1:
			return i
		}
	}
	return len(source)
}
