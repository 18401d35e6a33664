package bridge

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module/bridge"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/puppet/hiera"
)

// maxAnswers bounds what a host may say of its names and facts.
const maxAnswers = 1 << 20

// offer is all that one host may ask of the bridge while it applies.
type offer struct {
	job     *bridge.Job
	plan    *hiera.Plan
	dir     string
	fetched time.Time
	// sending is action.Context.Sending.
	sending func(name string, write func(io.Writer) error) error

	mu      sync.Mutex
	answers []byte
	// filesSent keeps a host from asking again under another name.
	filesSent bool
}

func (o *offer) open(stream string) (io.ReadCloser, error) {
	switch stream {
	case bridge.AgeStream:
		return packed(time.Since(o.fetched))
	case bridge.FilesStream:
		files, err := o.ownFiles()
		if err != nil {
			return nil, errors.New(diag.Line(err)) // only its text comes back from the host
		}
		return packed(files)
	}
	return tree.Serve(o.job.Code, func(index int) (io.ReadCloser, error) {
		return os.Open(filepath.Join(o.dir, o.job.Code[index].Name))
	})(stream)
}

func packed(v any) (io.ReadCloser, error) {
	content, err := wire.Pack(v)
	return io.NopCloser(bytes.NewReader(content)), err
}

func (o *offer) ownFiles() ([]bridge.File, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.filesSent {
		return nil, errors.New("the host has had its own files")
	}
	o.filesSent = true
	var answers bridge.Answers
	if len(o.job.Questions) > 0 {
		if err := wire.Unpack(o.answers, &answers); err != nil {
			return nil, err
		}
	}
	own, err := o.plan.Files(answersOf(answers, o.job.Questions, o.job.CertName))
	files := make([]bridge.File, len(own))
	for i, file := range own {
		files[i] = bridge.File(file)
	}
	if err != nil {
		return nil, err
	}
	return files, o.sending("Hiera data", func(out io.Writer) error {
		content, err := wire.Pack(files)
		if err == nil {
			_, err = out.Write(content)
		}
		return err
	})
}

func (o *offer) create(string) (io.WriteCloser, error) { return o, nil }

// Write takes the host's answers.
func (o *offer) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.answers)+len(p) > maxAnswers {
		return 0, errors.New("the names and facts that the hierarchy reads are larger than 1 MB")
	}
	o.answers = append(o.answers, p...)
	return len(p), nil
}

func (o *offer) Close() error { return nil }
