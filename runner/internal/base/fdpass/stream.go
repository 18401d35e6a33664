package fdpass

import (
	"bytes"
	"io"
	"os"
	"time"
)

// Stream gathers what another process writes to a pipe.
type Stream struct {
	pipe *os.File
	text bytes.Buffer
	done chan struct{}
	keep int
}

// NewStream returns a stream and the file that feeds it. With keep above 0, only about that many of the last bytes are kept.
func NewStream(keep int) (*Stream, *os.File, error) {
	from, to, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	s := &Stream{pipe: from, done: make(chan struct{}), keep: keep}
	go func() {
		defer close(s.done)
		_, _ = io.Copy(writer{s}, from)
	}()
	return s, to, nil
}

type writer struct{ *Stream }

func (w writer) Write(p []byte) (int, error) {
	if extra := w.text.Len() - w.keep; w.keep > 0 && extra > 0 {
		w.text.Next(extra)
	}
	return w.text.Write(p)
}

// End returns the text. It waits no longer than grace for the pipe to close, because a daemon may hold it for ever.
func (s *Stream) End(grace time.Duration) string {
	_ = s.pipe.SetReadDeadline(time.Now().Add(grace))
	<-s.done
	_ = s.pipe.Close()
	return s.text.String()
}
