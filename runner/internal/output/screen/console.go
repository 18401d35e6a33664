package screen

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"
)

// A line after a quiet spell is written at once. Those that follow hard on it share one write.
const (
	flushDelay = 10 * time.Millisecond
	flushSize  = 64 << 10
)

// Console is the Screen on stdout and stderr. It is safe for concurrent use.
type Console struct {
	stdout, stderr io.Writer
	palette        Palette
	columns        int
	terminal       *terminal

	mu      sync.Mutex
	pending []byte
	timer   *time.Timer
	flushed time.Time
	broken  bool
	// written is when the last line came.
	written time.Time
	// status is drawn under the output. yielded counts the questions that have the terminal.
	status  []byte
	yielded int
}

// surviveBrokenPipes turns a write to a closed stdout into an error. Unlike ignoring the signal, it is not inherited.
var surviveBrokenPipes = sync.OnceFunc(func() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) })

// NewConsole returns a console that colours with palette.
func NewConsole(stdout, stderr io.Writer, palette Palette) *Console {
	c := &Console{stdout: stdout, stderr: stderr, palette: palette, columns: minColumns, written: time.Now()}
	if terminalOf(stderr) != nil {
		c.terminal = terminalOf(stdout)
	}
	if file, ok := stdout.(*os.File); ok {
		surviveBrokenPipes()
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil {
			c.columns = max(minColumns, columns-1)
		}
	}
	return c
}

// ShowsColor reports whether w is a terminal that has colours.
func ShowsColor(w io.Writer) bool {
	file, ok := w.(*os.File)
	kind := os.Getenv("TERM")
	return ok && kind != "" && kind != "dumb" && term.IsTerminal(int(file.Fd()))
}

// Columns implements Screen.
func (c *Console) Columns() int { return c.columns }

// Write implements Screen. Lines keep their order across the two streams.
func (c *Console) Write(line Line) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if line.Stderr {
		c.flush()
		c.written = time.Now()
		_, _ = c.stderr.Write(c.aboveStatus(c.palette.render(nil, line)))
		return
	}
	c.pending = c.palette.render(c.pending, line)
	c.flushSoon()
}

// WriteFramed puts lines on stdout, whichever stream they ask for, between two markers that are written as they are.
func (c *Console) WriteFramed(before string, lines []Line, after string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending = append(c.pending, before...)
	for _, line := range lines {
		c.pending = c.palette.render(c.pending, line)
	}
	c.pending = append(c.pending, after...)
	c.flushSoon()
}

func (c *Console) flushSoon() {
	c.written = time.Now()
	if len(c.pending) >= flushSize || c.written.Sub(c.flushed) >= flushDelay {
		c.flush()
	} else if c.timer == nil {
		c.timer = time.AfterFunc(flushDelay, c.Flush)
	}
}

// Flush writes what is buffered.
func (c *Console) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flush()
}

// flush gives up on stdout after a failure: stopping hosts half way would be worse than losing the report.
func (c *Console) flush() {
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
	}
	if len(c.pending) > 0 && !c.broken {
		if _, err := c.stdout.Write(c.aboveStatus(c.pending)); err != nil {
			c.broken = true
			_, _ = fmt.Fprintf(c.stderr, "[WARNING]: The run goes on without its output: %v\n", err)
		}
	}
	c.pending = c.pending[:0]
	if cap(c.pending) > 4*flushSize {
		c.pending = nil
	}
	c.flushed = time.Now()
}
