package jinja

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"hoist/runner/internal/base/value"
)

func textMethod(names, parameters string, run func(c *Call, text string) (any, error)) {
	textMethods.add(names, "self, "+parameters, fresh, func(c *Call) (any, error) { return run(c, c.Input().(string)) })
}

func init() {
	for name, convert := range map[string]func(string) string{
		"upper": upper, "lower": lower, "casefold": caseFold, "capitalize": capitalize, "title": title, "swapcase": swapCase,
	} {
		textMethod(name, "", func(_ *Call, text string) (any, error) { return convert(text), nil })
	}
	addTextPredicates()
	addTextSearches()
	addTextSplits()
	addTextPadding()
	textMethod("strip lstrip rstrip", "chars=None", func(c *Call, text string) (any, error) {
		return strip(c, text, c.function.Name != "rstrip", c.function.Name != "lstrip"), nil
	})
	textMethod("removeprefix", "prefix", func(c *Call, text string) (any, error) { return strings.TrimPrefix(text, c.Text("prefix")), nil })
	textMethod("removesuffix", "suffix", func(c *Call, text string) (any, error) { return strings.TrimSuffix(text, c.Text("suffix")), nil })
	textMethod("replace", "old, new, count=-1", func(c *Call, text string) (any, error) {
		return replace(text, c.Text("old"), c.Text("new"), c.Int("count"))
	})
	textMethod("join", "iterable", joinStrings)
	textMethod("maketrans", "x, y=None, z=''", makeTranslation)
	textMethod("translate", "table", translate)
	textMethods.add("format", "self, *args, **kwargs", inPlace, func(c *Call) (any, error) {
		return Format(c.Text("self"), c.Rest, c.Keywords)
	})
	textMethods.add("format_map", "self, mapping", inPlace, func(c *Call) (any, error) {
		return Format(c.Text("self"), nil, c.Map("mapping"))
	})
}

func every(test func(rune) bool) func(string) bool {
	return func(text string) bool { return text != "" && strings.TrimLeftFunc(text, test) == "" }
}

func addTextPredicates() {
	isDigit := func(r rune) bool {
		return unicode.IsDigit(r) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", r)
	}
	for name, test := range map[string]func(string) bool{
		"isalpha":     every(unicode.IsLetter),
		"isalnum":     every(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }),
		"isdecimal":   every(unicode.IsDigit),
		"isdigit":     every(isDigit),
		"isnumeric":   every(unicode.IsNumber),
		"isspace":     every(isSpace),
		"isascii":     isASCII,
		"isprintable": func(text string) bool { return text == "" || every(unicode.IsPrint)(text) },
		"islower":     func(text string) bool { return onlyCase(text, isLowerRune) },
		"isupper":     func(text string) bool { return onlyCase(text, isUpperRune) },
		"istitle":     func(text string) bool { return strings.ContainsFunc(text, isCased) && title(text) == text },
		"isidentifier": func(text string) bool {
			return every(isWordRune)(text) && strings.IndexFunc(text, unicode.IsNumber) != 0
		},
	} {
		textMethod(name, "", func(_ *Call, text string) (any, error) { return test(text), nil })
	}
}

// window returns the part of text between the arguments start and end, and the index of its first character.
func window(c *Call, text string) (part string, start int, ok bool) {
	if c.Arg("start") == nil && c.Arg("end") == nil {
		return text, 0, true
	}
	size := utf8.RuneCountInString(text)
	within := must(sliceIndexes(size, value.Tuple{c.Arg("start"), c.Arg("end"), nil}))
	if within.Start > within.Stop || must(sliceBound(c.Arg("start"), 0)) > size {
		return "", 0, false
	}
	return text[byteOffset(text, within.Start):byteOffset(text, within.Stop)], within.Start, true
}

func addTextSearches() {
	textMethod("find rfind index rindex", "sub, start=None, end=None", func(c *Call, text string) (any, error) {
		search := strings.Index
		if c.function.Name[0] == 'r' {
			search = strings.LastIndex
		}
		part, start, ok := window(c, text)
		if at := search(part, c.Text("sub")); ok && at >= 0 {
			return start + utf8.RuneCountInString(part[:at]), nil
		} else if strings.HasSuffix(c.function.Name, "index") {
			return nil, errors.New("substring not found")
		}
		return -1, nil
	})
	textMethod("count", "sub, start=None, end=None", func(c *Call, text string) (any, error) {
		if part, _, ok := window(c, text); ok {
			return strings.Count(part, c.Text("sub")), nil
		}
		return 0, nil
	})
	textMethod("startswith endswith", "affix, start=None, end=None", func(c *Call, text string) (any, error) {
		has := strings.HasPrefix
		if c.function.Name == "endswith" {
			has = strings.HasSuffix
		}
		affixes, isTuple := c.Arg("affix").(value.Tuple)
		if !isTuple {
			affixes = value.Tuple{c.Arg("affix")}
		}
		part, _, inRange := window(c, text)
		for _, v := range affixes {
			if affix, ok := v.(string); !ok {
				return nil, fmt.Errorf("%s first arg must be str or a tuple of str, not %s", c.function.Name, value.TypeName(v))
			} else if inRange && has(part, affix) {
				return true, nil
			}
		}
		return false, nil
	})
}

func addTextSplits() {
	textMethod("split rsplit", "sep=None, maxsplit=-1", func(c *Call, text string) (any, error) {
		limit, fromRight := c.Int("maxsplit"), c.function.Name == "rsplit"
		if c.Arg("sep") == nil {
			return value.Strings(splitOnSpace(text, limit, fromRight)), nil
		} else if c.Text("sep") == "" {
			return nil, errors.New("empty separator")
		}
		return value.Strings(splitOn(text, c.Text("sep"), limit, fromRight)), nil
	})
	textMethod("splitlines", "keepends=False", func(c *Call, text string) (any, error) {
		return value.Strings(value.SplitLines(text, c.Bool("keepends"))), nil
	})
	textMethod("partition rpartition", "sep", func(c *Call, text string) (any, error) {
		sep, fromRight := c.Text("sep"), c.function.Name == "rpartition"
		if sep == "" {
			return nil, errors.New("empty separator")
		} else if parts := splitOn(text, sep, 1, fromRight); len(parts) == 2 {
			return value.Tuple{parts[0], sep, parts[1]}, nil
		} else if fromRight {
			return value.Tuple{"", "", text}, nil
		}
		return value.Tuple{text, "", ""}, nil
	})
}

func addTextPadding() {
	textMethod("ljust rjust center", "width, fillchar=' '", func(c *Call, text string) (any, error) {
		fill := c.Text("fillchar")
		if utf8.RuneCountInString(fill) != 1 {
			return nil, errors.New("the fill character must be exactly one character long")
		}
		return pad(text, c.Int("width"), fill, c.function.Name[0])
	})
	textMethod("zfill", "width", func(c *Call, text string) (any, error) {
		sign := ""
		if strings.IndexAny(text, "+-") == 0 {
			sign, text = text[:1], text[1:]
		}
		text, err := pad(text, c.Int("width")-len(sign), "0", 'r')
		return sign + text, err
	})
	textMethod("expandtabs", "tabsize=8", func(c *Call, text string) (any, error) {
		size := min(max(c.Int("tabsize"), 0), MaxText+1)
		if err := checkText(size * strings.Count(text, "\t")); err != nil {
			return nil, err
		}
		return expandTabs(text, size), nil
	})
}

func strip(c *Call, text string, left, right bool) string {
	unwanted := isSpace
	if c.Arg("chars") != nil {
		chars := c.Text("chars")
		unwanted = func(r rune) bool { return strings.ContainsRune(chars, r) }
	}
	if left {
		text = strings.TrimLeftFunc(text, unwanted)
	}
	if right {
		text = strings.TrimRightFunc(text, unwanted)
	}
	return text
}

func joinStrings(c *Call, separator string) (any, error) {
	items := c.Items("iterable")
	parts := make([]string, len(items))
	for i, element := range items {
		var ok bool
		parts[i], ok = element.(string)
		if !ok {
			return nil, fmt.Errorf("sequence item %d: expected str instance, %s found", i, value.TypeName(element))
		}
	}
	return join(parts, separator)
}

func makeTranslation(c *Call, _ string) (any, error) {
	translation := value.NewMap()
	if c.Arg("y") == nil {
		for key, v := range c.Map("x").All() {
			if letter, ok := key.(string); ok && utf8.RuneCountInString(letter) == 1 {
				key = int([]rune(letter)[0])
			} else if _, ok := key.(int); !ok {
				return nil, errors.New("keys in translate table must be single characters or integers")
			}
			translation.SetKey(key, v)
		}
		return translation, nil
	}
	from, to := []rune(c.Text("x")), []rune(c.Text("y"))
	if len(from) != len(to) {
		return nil, errors.New("the first two maketrans arguments must have equal length")
	}
	for i, r := range from {
		translation.SetKey(int(r), int(to[i]))
	}
	for _, r := range c.Text("z") {
		translation.SetKey(int(r), nil)
	}
	return translation, nil
}

func translate(c *Call, text string) (any, error) {
	var out strings.Builder
	for _, r := range text {
		replacement, ok := item(c.Arg("table"), int(r))
		if !ok {
			replacement = int(r)
		}
		switch replacement := replacement.(type) {
		case nil:
		case int:
			out.WriteRune(rune(replacement))
		case string:
			out.WriteString(replacement)
		default:
			return nil, errors.New("character mapping must return integer, None or str")
		}
	}
	return out.String(), nil
}

// TextMethod returns a method of str as a function whose first argument is the text.
func TextMethod(name string) *Func { return textMethods[name] }
