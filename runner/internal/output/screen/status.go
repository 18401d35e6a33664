package screen

import (
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// The status is drawn below the cursor, which then goes back to where output goes on.
// So erasing it needs no count of rows, and holds when a resize has folded them.
const eraseBelow = "\r\x1b[J"

// terminal is one that a status can be drawn on.
type terminal struct {
	fd int
	// modes are those at the start. A program that changes them, as ssh does to read a password, has the terminal.
	modes term.State
}

func terminalOf(w io.Writer) *terminal {
	if !ShowsColor(w) {
		return nil
	}
	file, _ := w.(*os.File)
	modes, err := term.GetState(int(file.Fd()))
	if err != nil {
		return nil
	}
	return &terminal{fd: int(file.Fd()), modes: *modes}
}

// room returns the terminal's size, or zeros while it is someone else's.
func (t *terminal) room() (columns, rows int) {
	foreground, err := unix.IoctlGetInt(t.fd, unix.TIOCGPGRP)
	if err != nil || foreground != unix.Getpgrp() {
		return 0, 0
	}
	if modes, err := term.GetState(t.fd); err != nil || *modes != t.modes {
		return 0, 0
	}
	columns, rows, _ = term.GetSize(t.fd)
	return columns, rows
}

// CanShowStatus reports whether both streams are a terminal. Output through a pipe, as to tee, would cut across a status.
func (c *Console) CanShowStatus() bool { return c.terminal != nil }

// ShowStatus replaces the status under the output. draw gets the room that there is, and returns one line for each row.
func (c *Console) ShowStatus(draw func(columns, rows int) []Line) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.terminal == nil || c.yielded > 0 {
		return
	}
	columns, rows := c.terminal.room()
	if columns < 2 || rows < 2 {
		c.status = nil // what is left of it is no longer ours to erase
		return
	}
	// The last column stays empty, since some terminals wrap as soon as it is filled.
	c.setStatus(draw(columns-1, rows-1), columns-1)
}

// HideStatus erases the status.
func (c *Console) HideStatus() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setStatus(nil, 0)
}

func (c *Console) setStatus(lines []Line, columns int) {
	var status []byte
	for _, line := range lines {
		status = c.palette.render(append(status, '\n'), cut(line, columns))
		status = status[:len(status)-1]
	}
	if len(lines) > 0 {
		status = append(status, "\r\x1b["+strconv.Itoa(len(lines))+"A"...)
	}
	if old := c.status; string(old) != string(status) {
		c.status = status
		_, _ = c.stdout.Write(append([]byte(eraseBelow), status...))
	}
}

// aboveStatus returns what writes text in the status's place, and the status under it.
func (c *Console) aboveStatus(text []byte) []byte {
	if c.status == nil {
		return text
	}
	return append(append([]byte(eraseBelow), text...), c.status...)
}

// Yield implements prompt.Yielder.
func (c *Console) Yield() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setStatus(nil, 0)
	c.flush()
	c.yielded++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.yielded, c.written = c.yielded-1, time.Now()
	}
}

// Silence is how long nothing has been written. A question that waits for its answer is no silence.
func (c *Console) Silence() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.yielded > 0 {
		return 0
	}
	return time.Since(c.written)
}

// cut keeps a line to one row.
func cut(line Line, columns int) Line {
	var kept Line
	for _, span := range line.Spans {
		span.Text = Fit(span.Text, columns)
		columns -= cells(span.Text)
		kept.Spans = append(kept.Spans, span)
	}
	return kept
}

// Fit returns text as one safe row of at most the given width, with dots in place of what is cut off.
func Fit(text string, columns int) string {
	const dots = "..."
	text = strings.NewReplacer("\n", " ", "\t", " ").Replace(Sanitize(text))
	if cells(text) <= columns {
		return text
	}
	used := len(dots)
	for at, r := range text {
		used += cells(string(r))
		if used > columns {
			return text[:at] + dots[:max(0, min(len(dots), columns))]
		}
	}
	return text
}

// Pad is Fit, filled out to the width with spaces.
func Pad(text string, columns int) string {
	text = Fit(text, columns)
	return text + strings.Repeat(" ", max(0, columns-cells(text)))
}
