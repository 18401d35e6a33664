package boot

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/conn/link"
)

// A host that is near gets the agent in pieces, each when the last is stored. For every packet that it takes in, sshd copies
// all that it has yet to pass on, and a whole window of that takes longer than the round trips do.
const (
	pieceSize     = 256 << 10
	nearRoundTrip = 10 * time.Millisecond
	// sshWindow is how much OpenSSH takes before it answers.
	sshWindow = 2 << 20
)

// deliver answers the script's need for an agent, on the script's own input: that works as any user and with no
// SFTP. It leaves errors of writing to the next read, which finds out why the command has gone.
func (a *attempt) deliver(ctx context.Context, need string) error {
	fields := strings.SplitN(need, " ", 4)
	if len(fields) != 4 {
		return fmt.Errorf("the host did not name its platform: %q", need)
	}
	system, machine, form, folder := fields[0], fields[1], fields[2], fields[3]
	if slices.Contains(a.spoiled, folder) {
		_, _ = io.WriteString(a, "skip\n")
		return nil
	}
	agent, err := imageFor(system, machine, form)
	if err != nil {
		return err
	}
	if waited, err := a.takeTurn(ctx); err != nil {
		return err
	} else if waited {
		// Hosts may share a home, where another has put the agent by now.
		_, _ = io.WriteString(a, "look\n")
		return nil
	}
	a.folder, a.cached = folder, false
	a.Said.Reset()
	a.unsent = agent.reader()
	a.sendPiece(ctx, fmt.Sprintf("%s %d ", agent.form, agent.size))
	return nil
}

// sendPiece sends a line that ends with the next piece's length and whether more follow, and then the piece.
func (a *attempt) sendPiece(ctx context.Context, lineStart string) {
	if a.unsent == nil {
		return
	}
	length, sequel := a.unsent.Size(), "last"
	var pace time.Duration
	if timed, ok := a.Process.(link.Timed); ok && timed.RoundTrip() >= nearRoundTrip {
		pace = timed.RoundTrip()
	} else if ok && length > pieceSize {
		length, sequel = pieceSize, "more"
	}
	piece := io.NewSectionReader(a.unsent, 0, length)
	content, offset, size := a.unsent.Outer()
	a.unsent = io.NewSectionReader(content, offset+length, size-length)
	// A script that gives up stops reading, and must still be heard.
	go func() {
		_, _ = fmt.Fprintf(a, "%s%d %s\n", lineStart, length, sequel)
		_, _ = io.Copy(a, &paced{Reader: watched{piece, func() { a.progress(ctx) }}, perWindow: pace})
	}()
}

// takeTurn stops the clock until the agent may be sent. The turn ends with ctx.
func (a *attempt) takeTurn(ctx context.Context) (waited bool, err error) {
	if a.hasTurn {
		return false, nil
	}
	a.deadline.Stop()
	defer a.progress(ctx)
	waited = a.Uploads.Full()
	turn, err := a.Uploads.Take(ctx)
	if err != nil {
		return waited, err
	}
	a.hasTurn = true
	context.AfterFunc(ctx, turn.End)
	return waited, nil
}

// watched reports each read, so that a slow upload is not taken for a stalled one.
type watched struct {
	io.Reader
	progress func()
}

func (w watched) Read(p []byte) (int, error) {
	w.progress()
	return w.Reader.Read(p)
}

// paced spreads each window over the round trip that it has to last anyway, so that sshd passes it on as it comes.
type paced struct {
	io.Reader
	perWindow time.Duration
	due       time.Time
}

func (p *paced) Read(buffer []byte) (int, error) {
	if now := time.Now(); p.due.Before(now.Add(-p.perWindow / 8)) {
		p.due = now // what a full window has held up is not made up for
	}
	time.Sleep(time.Until(p.due))
	n, err := p.Reader.Read(buffer)
	p.due = p.due.Add(p.perWindow * time.Duration(n) / sshWindow)
	return n, err
}
