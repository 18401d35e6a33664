package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"
)

func replace(text, old, replacement string, count int) (string, error) {
	if growth := len(replacement) - len(old); growth > 0 && count < 0 {
		if err := checkText(len(text) + growth*strings.Count(text, old)); err != nil {
			return "", err
		}
	}
	return strings.Replace(text, old, replacement, count), nil
}

func join(parts []string, separator string) (string, error) {
	size := 0
	for _, part := range parts {
		size += len(part) + len(separator)
	}
	if err := checkText(size); err != nil {
		return "", err
	}
	return strings.Join(parts, separator), nil
}

// pad fills text to a width. The alignment is 'l', 'r', 'c' as str.center rounds, or '^' as format rounds.
func pad(text string, width int, fill string, alignment byte) (string, error) {
	missing := max(width, 0) - utf8.RuneCountInString(text)
	if missing <= 0 {
		return text, nil
	} else if err := checkText(missing); err != nil {
		return "", err
	}
	left := 0
	switch alignment {
	case 'r':
		left = missing
	case 'c':
		left = missing/2 + missing&width&1
	case '^':
		left = missing / 2
	}
	return strings.Repeat(fill, left) + text + strings.Repeat(fill, missing-left), nil
}

func expandTabs(text string, size int) string {
	var out strings.Builder
	column := 0
	for _, r := range text {
		switch {
		case r != '\t':
			out.WriteRune(r)
			column++
			if r == '\n' || r == '\r' {
				column = 0
			}
		case size > 0:
			out.WriteString(strings.Repeat(" ", size-column%size))
			column = 0
		}
	}
	return out.String()
}

// splitOn splits at most limit times, or everywhere if limit is negative.
func splitOn(text, separator string, limit int, fromRight bool) []string {
	if limit < 0 || limit > len(text) {
		limit = len(text)
	}
	if !fromRight {
		return strings.SplitN(text, separator, limit+1)
	}
	var parts []string
	for at := strings.LastIndex(text, separator); at >= 0 && len(parts) < limit; at = strings.LastIndex(text, separator) {
		parts, text = append(parts, text[at+len(separator):]), text[:at]
	}
	parts = append(parts, text)
	slices.Reverse(parts)
	return parts
}

func splitOnSpace(text string, limit int, fromRight bool) []string {
	words := strings.FieldsFunc(text, isSpace)
	if limit < 0 || limit >= len(words) {
		return words
	}
	if fromRight {
		words = words[len(words)-limit:]
		for _, word := range slices.Backward(words) {
			text = strings.TrimSuffix(strings.TrimRightFunc(text, isSpace), word)
		}
		return append([]string{strings.TrimRightFunc(text, isSpace)}, words...)
	}
	for _, word := range words[:limit] {
		text = strings.TrimLeftFunc(text, isSpace)[len(word):]
	}
	return append(words[:limit], strings.TrimLeftFunc(text, isSpace))
}
