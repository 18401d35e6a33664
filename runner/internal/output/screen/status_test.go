package screen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestACutLineTakesOneRow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a日\u0301\n\t\x1b")))
		columns := rapid.IntRange(0, 30).Draw(t, "columns")
		line := cut(Line{Spans: []Span{{Text: text.Draw(t, "first")}, {Text: text.Draw(t, "second")}}}, columns)
		row := line.Spans[0].Text + line.Spans[1].Text
		assert.LessOrEqual(t, cells(row), columns)
		assert.NotRegexp(t, "[\n\t\x1b]", row)
	})
}

func TestOutputGoesAboveTheStatus(t *testing.T) {
	var out strings.Builder
	c := NewConsole(&out, &out, nil)
	c.setStatus([]Line{Text(Plain, "a long status")}, 9)
	c.Write(Text(Plain, "one"))
	resume := c.Yield()
	assert.Zero(t, c.Silence())
	resume()
	c.Write(Text(Plain, "two").OnStderr(true))
	const status = "\na long...\r\x1b[1A"
	assert.Equal(t, eraseBelow+status+eraseBelow+"one\n"+status+eraseBelow+"two\n", out.String())
}
