package yaml

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// maskedText is text in which what libyaml accepts and the Go parser refuses is replaced, column for column,
// by characters that the text does not use: the escape `\/`, and `?` inside a plain scalar in brackets.
type maskedText struct {
	text            string
	slash, question string
}

func maskGaps(text string) maskedText {
	unused := unusedRunes(text, 2)
	masked := maskedText{slash: unused[0] + "/", question: unused[1]}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "%YAML 1.2") {
			line = strings.Replace(line, "1.2", "1.1", 1)
		}
		for i := 0; i < len(line); i++ {
			switch {
			case strings.HasPrefix(line[i:], `\\`):
				out.WriteString(`\\`)
				i++
			case strings.HasPrefix(line[i:], `\/`):
				out.WriteString(masked.slash)
				i++
			case line[i] == '?' && continuesScalar(line[:i]):
				out.WriteString(masked.question)
			default:
				out.WriteByte(line[i])
			}
		}
	}
	masked.text = out.String()
	return masked
}

// continuesScalar reports whether a '?' after this start of a line cannot be the mark of a key.
func continuesScalar(before string) bool {
	trimmed := strings.TrimRight(before, " \t")
	if trimmed == "" {
		return false
	}
	indicators := "[{,"
	if len(trimmed) < len(before) {
		indicators += "-?:"
	}
	return !strings.ContainsRune(indicators, rune(trimmed[len(trimmed)-1]))
}

// unusedRunes picks from a private use plane.
func unusedRunes(text string, count int) []string {
	used := map[rune]bool{}
	const first = 0x10f000
	for _, r := range text {
		if r >= first {
			used[r] = true
		}
	}
	var found []string
	for r := rune(first); len(found) < count; r++ {
		if !used[r] {
			found = append(found, string(r))
		}
	}
	return found
}

func (m maskedText) restore(nodes []*yaml.Node) {
	for _, node := range nodes {
		slash := `\/`
		if node.Style&yaml.DoubleQuotedStyle != 0 {
			slash = "/"
		}
		node.Value = strings.ReplaceAll(strings.ReplaceAll(node.Value, m.slash, slash), m.question, "?")
		m.restore(node.Content)
	}
}
