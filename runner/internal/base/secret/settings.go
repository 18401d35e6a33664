package secret

import (
	"html"
	"iter"
	"strconv"
	"strings"
)

// valuesOn yields what looks like a value, and not like a key, on a line of a file of any format.
// Each reader goes over the line once. They may find the same value.
func valuesOn(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		wanted := true
		found := func(text string) { wanted = wanted && yield(text) }
		for _, read := range []func(string, func(string)){readSetting, readQuoted, readBracketed, readElements, readFields, readWords} {
			if wanted {
				read(line, found)
			}
		}
	}
}

// readSetting reads `key = value`, `key: value` and `- value`, with and without what may be a comment.
func readSetting(line string, found func(string)) {
	item, isItem := strings.CutPrefix(line, "- ")
	text, isSetting := afterKey(item)
	if !isSetting && (!isItem || strings.HasSuffix(item, ":")) {
		return
	}
	text = strings.TrimSpace(text)
	found(strings.Trim(strings.TrimRight(text, ",;"), `'"`))
	if strings.IndexAny(text, `'"`) == 0 {
		return // readQuoted knows where it ends
	}
	for _, mark := range []string{" #", "\t#", " ;", "\t;", " //"} {
		text, _, _ = strings.Cut(text, mark)
	}
	found(text)
	found(strings.TrimRight(text, ",;"))
}

// afterKey returns what follows the key of a setting, or else the line.
func afterKey(line string) (text string, isSetting bool) {
	const maxKeyWords = 3
	end := strings.IndexAny(line, "=:")
	if end <= 0 || strings.ContainsAny(line[:end], "#;{[(<") || len(strings.Fields(line[:end])) > maxKeyWords {
		return line, false
	}
	rest := line[end+1:]
	if line[end] == '=' {
		return strings.TrimPrefix(rest, ">"), true
	}
	if strings.IndexAny(rest, " \t") == 0 {
		return rest, true
	}
	return line, false
}

// readQuoted reads the strings in quotes that name no setting, as written and as they are meant.
func readQuoted(line string, found func(string)) {
	quotes := `'"`
	for {
		start := strings.IndexAny(line, quotes)
		if start < 0 {
			return
		}
		before, quote, rest := line[:start], line[start:start+1], line[start+1:]
		if quote == "'" && isApostrophe(before, rest) {
			line = rest
			continue
		}
		end := closingQuote(rest, quote[0])
		if end < 0 {
			line, quotes = rest, strings.ReplaceAll(quotes, quote, "")
			continue
		}
		text := rest[:end]
		line = rest[end+1:]
		if namesSetting(before, text, strings.TrimLeft(line, " \t")) {
			continue
		}
		found(text)
		found(unquoted(text, quote))
	}
}

func isApostrophe(before, after string) bool {
	return before != "" && after != "" && isLower(before[len(before)-1]) && isLower(after[0]) && !strings.HasSuffix(before, "-p")
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

// closingQuote passes over a quote that is escaped or doubled. It returns -1 if there is none.
func closingQuote(text string, quote byte) int {
	escaped := -1
	for i := 0; i < len(text); i++ {
		nextIsQuote := i+1 < len(text) && text[i+1] == quote
		switch {
		case text[i] == '\\' || text[i] == quote && nextIsQuote && i > 0:
			i++
			if nextIsQuote {
				escaped = i
			}
		case text[i] == quote:
			return i
		}
	}
	return escaped // the format has no escapes after all
}

// namesSetting tells the key of "key": 1, 'key' => 1, $a['key'] = 1 and define('KEY', 1).
func namesSetting(before, text, after string) bool {
	if strings.HasSuffix(before, "[") {
		after = strings.TrimLeft(strings.TrimPrefix(after, "]"), " ")
		if strings.HasPrefix(after, "[") {
			return true
		}
	}
	if strings.HasPrefix(after, ":") || strings.HasPrefix(after, "=") {
		return true
	}
	isConstant := strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
	return isConstant && strings.HasSuffix(strings.TrimRight(before, " "), "(") && strings.HasPrefix(after, ",")
}

func unquoted(text, quote string) string {
	if quote == `"` {
		if plain, err := strconv.Unquote(quote + strings.ReplaceAll(text, `\/`, "/") + quote); err == nil {
			return html.UnescapeString(plain)
		}
	}
	return strings.ReplaceAll(text, quote+quote, quote)
}

// readBracketed reads the bare values of [a, b] and {key: a}.
func readBracketed(line string, found func(string)) {
	start := strings.IndexAny(line, "[{")
	if start < 0 {
		return
	}
	before := strings.TrimSpace(line[:start])
	isSection := before == "" && line[start] == '[' && !strings.Contains(line, ",")
	if isSection || before != "" && !strings.ContainsAny(before[len(before)-1:], ":=-") {
		return
	}
	inside := line[start : max(start, strings.LastIndexAny(line, "]}"))+1]
	for item := range strings.FieldsFuncSeq(inside, func(r rune) bool { return strings.ContainsRune("[]{},", r) }) {
		text, _ := afterKey(strings.TrimSpace(item))
		if _, number, isJSON := strings.Cut(text, `":`); isJSON {
			text = number
		}
		text = strings.TrimSpace(text)
		if !strings.ContainsAny(text, `'"`) && !strings.HasSuffix(text, ":") {
			found(text)
		}
	}
}

// readElements reads the text of XML's elements.
func readElements(line string, found func(string)) {
	for {
		before, after, closes := strings.Cut(line, "</")
		if !closes {
			return
		}
		line = after
		if _, data, isData := strings.Cut(before, "<![CDATA["); isData {
			found(strings.TrimSuffix(data, "]]>"))
			continue
		}
		_, text, _ := strings.Cut(before[strings.LastIndexByte(before, '<')+1:], ">")
		found(text)
		found(html.UnescapeString(text))
	}
}

// readFields reads the password of user:password, and of host:port:database:user:password.
func readFields(line string, found func(string)) {
	const pgpassFields = 5
	fields := strings.SplitN(line, ":", pgpassFields)
	password := fields[len(fields)-1]
	if len(fields) == 1 || strings.ContainsAny(line[:len(line)-len(password)], " \t=\"'<#") || strings.HasPrefix(fields[1], "//") {
		return
	}
	if !strings.HasPrefix(password, " ") {
		found(password)
		found(fieldEscapes.Replace(password))
	}
}

var fieldEscapes = strings.NewReplacer(`\:`, ":", `\\`, `\`)
