package screen

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/diag"
)

// Palette holds each tone's terminal code. With a nil palette nothing is coloured.
type Palette map[Tone]string

// NewPalette reads colours as ansible.cfg names them: "bright red", "color123", "rgb520" or "gray12".
func NewPalette(names map[Tone]string) (Palette, error) {
	codes := map[string]string{
		"normal": "0", "black": "0;30", "red": "0;31", "green": "0;32", "yellow": "0;33", "blue": "0;34",
		"purple": "0;35", "magenta": "0;35", "cyan": "0;36", "bright gray": "0;37",
		"dark gray": "1;30", "bright red": "1;31", "bright green": "1;32", "bright yellow": "1;33", "bright blue": "1;34",
		"bright purple": "1;35", "bright magenta": "1;35", "bright cyan": "1;36", "white": "1;37",
	}
	palette := Palette{}
	for tone, name := range names {
		if code, ok := codes[name]; ok {
			palette[tone] = code
		} else if index, ok := colorIndex(name); ok {
			palette[tone] = fmt.Sprintf("38;5;%d", index)
		} else if name != "" {
			return nil, diag.Usagef("[colors] names an unknown colour: %s", name).WithHint(diag.Suggest(name, slices.Collect(maps.Keys(codes))))
		}
	}
	return palette, nil
}

// colorIndex finds a colour among a terminal's 256.
func colorIndex(name string) (int, bool) {
	for _, scale := range []struct {
		prefix      string
		base, first int
	}{{"color", 10, 0}, {"rgb", 6, 16}, {"gray", 10, 232}} {
		if digits, ok := strings.CutPrefix(name, scale.prefix); ok {
			n, err := strconv.ParseUint(digits, scale.base, 8)
			return scale.first + int(n), err == nil
		}
	}
	return 0, false
}

// render appends a line's safe text. Each row is coloured by itself, so that a pager or grep can cut anywhere.
func (p Palette) render(out []byte, line Line) []byte {
	ended := false
	for _, span := range line.Spans {
		text, code := Sanitize(span.Text), p[span.Tone]
		if text == "" {
			continue
		}
		text, ended = strings.CutSuffix(text, "\n")
		if code != "" {
			start := "\x1b[" + code + "m"
			text = start + strings.ReplaceAll(text, "\n", "\x1b[0m\n"+start) + "\x1b[0m"
		}
		out = append(out, text...)
		if ended {
			out = append(out, '\n')
		}
	}
	if !ended {
		out = append(out, '\n')
	}
	return out
}
