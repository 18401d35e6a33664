package become

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"hoist/runner/internal/conn/link"
)

// Granted is the report that stands for the marker, which the other user's shell prints first.
const Granted = "granted"

const (
	// A login may print this much before the command's first report.
	maxNoise = 4 << 20
	// Text that ends in a colon is a prompt if no more follows it for this long.
	promptSettle = 300 * time.Millisecond
)

// ErrNeedsTerminal says that sudo or su refused because it had no terminal.
var ErrNeedsTerminal = errors.New("become needs a terminal")

// NewToken returns a word that no login's noise holds. It is 32 small letters, which sudoers rules for Ansible may insist on.
func NewToken() string {
	token := make([]byte, 32)
	_, _ = rand.Read(token) // it never fails
	for i, b := range token {
		token[i] = 'a' + b%26
	}
	return string(token)
}

func marker(token string) string { return "BECOME-SUCCESS-" + token }

// Dialogue is the start of a command that makes reports: lines that hold a token. It sets aside all
// other text, which is a login's noise or an error, and answers a password prompt until Granted.
type Dialogue struct {
	link.Process
	// Said is the command's stderr, and the noise on its stdout.
	Said link.Tail

	method Method
	token  string
	stdout *bufio.Reader
	abort  context.CancelCauseFunc

	mu                sync.Mutex
	unfinished        []byte // the line that may be a prompt
	heard             int
	answered, granted bool
}

// Begin starts a command whose line came from m.Wrap. A prompt that cannot be answered calls abort.
func (d *Dialogue) Begin(ctx context.Context, via link.Link, command link.Command, m Method, token string, abort context.CancelCauseFunc) error {
	d.method, d.token, d.abort, d.granted = m, token, abort, m.Name == ""
	command.Stderr = listener{d}
	d.mu.Lock()
	defer d.mu.Unlock()
	process, err := via.Start(ctx, command)
	if err != nil {
		d.granted = true
		return err
	}
	d.Process, d.stdout = process, bufio.NewReader(process)
	return nil
}

// Read gives what follows the last report.
func (d *Dialogue) Read(p []byte) (int, error) { return d.stdout.Read(p) }

// Next waits for a report, and returns its first word and the rest.
func (d *Dialogue) Next() (word, rest string, err error) {
	var line []byte
	heard := 0
	for range maxNoise {
		b, err := d.stdout.ReadByte()
		if err != nil {
			return "", "", err
		}
		line = append(line, b)
		if b != '\n' && d.stdout.Buffered() > 0 {
			continue
		}
		if report, found := d.reportIn(string(line)); !found {
			d.hear(line[heard:])
			heard = len(line)
		} else if b == '\n' {
			word, rest, _ = strings.Cut(report, " ")
			d.note(word)
			return word, rest, nil
		}
		if b == '\n' {
			line, heard = line[:0], 0
		}
	}
	return "", "", fmt.Errorf("the login printed more than %d MB before the command started", maxNoise>>20)
}

func (d *Dialogue) reportIn(line string) (report string, found bool) {
	line = strings.TrimRight(line, "\r\n")
	if _, rest, marked := strings.Cut(line, marker(d.token)); marked {
		return Granted, rest == "" // a refusal quotes the whole command
	}
	_, report, found = strings.Cut(line, d.token+" ")
	return report, found
}

func (d *Dialogue) note(report string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if report == Granted {
		d.granted = true
	}
}

// Answered reports whether the password was asked for and given.
func (d *Dialogue) Answered() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.answered
}

// Pending reports whether become has yet to succeed.
func (d *Dialogue) Pending() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return !d.granted
}

type listener struct{ d *Dialogue }

func (l listener) Write(p []byte) (int, error) {
	l.d.hear(p)
	return len(p), nil
}

func (d *Dialogue) hear(text []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, _ = d.Said.Write(text)
	if d.granted {
		return
	}
	d.heard++
	d.unfinished = append(d.unfinished, text...)
	d.unfinished = d.unfinished[max(bytes.LastIndexByte(d.unfinished, '\n')+1, len(d.unfinished)-256):]
	line := strings.TrimSpace(string(d.unfinished))
	switch {
	case !strings.HasSuffix(line, ":") && !strings.HasSuffix(line, "："):
	case strings.Contains(line, sudoPrompt(d.token)), d.method.Name == Su && strings.EqualFold(line, "password:"):
		d.answer()
	case d.method.Name == Su:
		d.answerIfQuiet()
	}
}

// answerIfQuiet recognises su's prompt in any language: it is what su stops at.
func (d *Dialogue) answerIfQuiet() {
	heard := d.heard
	time.AfterFunc(promptSettle, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.heard == heard && !d.granted {
			d.answer()
		}
	})
}

func (d *Dialogue) answer() {
	switch {
	case d.method.Password == "":
		d.abort(d.missing())
	case d.answered:
		d.abort(d.incorrect())
	default:
		d.answered, d.unfinished = true, nil
		d.Said.Reset()
		go func() { _, _ = d.Write([]byte(d.method.Password + "\n")) }() // Next sees a command that has gone
	}
}
