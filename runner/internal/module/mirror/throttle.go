package mirror

import (
	"io"
	"time"
)

// throttle holds a stream to a rate, if one is given.
func throttle(stream io.Reader, bytesPerSecond int64) io.Reader {
	if bytesPerSecond <= 0 {
		return stream
	}
	return &throttled{stream: stream, rate: bytesPerSecond, due: time.Now()}
}

type throttled struct {
	stream io.Reader
	rate   int64
	due    time.Time
}

func (t *throttled) Read(p []byte) (int, error) {
	time.Sleep(time.Until(t.due))
	n, err := t.stream.Read(p[:min(int64(len(p)), t.rate)])
	t.due = t.due.Add(time.Duration(n) * time.Second / time.Duration(t.rate))
	return n, err
}
