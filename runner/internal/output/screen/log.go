package screen

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"time"
)

// Log is the Screen behind log_path. Each line is one appending write, so concurrent runs can share the file.
type Log struct {
	file   *os.File
	source string
	err    error
}

// OpenLog opens a log file for appending.
func OpenLog(path string) (*Log, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	name := "uid=" + strconv.Itoa(os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return &Log{file: file, source: fmt.Sprintf("p=%d u=%s n=ansible", os.Getpid(), name)}, nil
}

// Columns implements Screen.
func (*Log) Columns() int { return minColumns }

// Write implements Screen.
func (l *Log) Write(line Line) {
	if line.Spacing || len(line.Spans) == 0 {
		return
	}
	level := "INFO"
	switch line.Spans[0].Tone {
	case Failed, Unreachable:
		level = "ERROR"
	case Warning, Deprecation:
		level = "WARNING"
	}
	text := bytes.Trim(Palette(nil).render(nil, line), "\n")
	_, err := fmt.Fprintf(l.file, "%s %s %s| %s\n", time.Now().Format("2006-01-02 15:04:05,000"), l.source, level, text)
	if l.err == nil {
		l.err = err
	}
}

// Close closes the file, and returns the first failure to write to it.
func (l *Log) Close() error { return errors.Join(l.err, l.file.Close()) }
