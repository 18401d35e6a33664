// Package files is the controller's half of the modules that move files.
package files

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module/files"
	"hoist/runner/internal/project/vault"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

// Content up to this size travels with the request, so that even a change takes one round trip.
const inlineSize = 64 << 10

// findSource looks for a task's file, and points an error at the line that names it.
func findSource(c *action.Context, subfolder, name string) (string, error) {
	path, err := c.Templar.FindFile(subfolder, name)
	return path, diag.At(c.Args.PosOf("src"), err)
}

// fingerprint is what one reading of a source tells.
type fingerprint struct {
	sum       string
	encrypted bool
}

var fingerprints tree.Memo[fingerprint]

func fingerprintOf(path string, info fs.FileInfo) (fingerprint, error) {
	return fingerprints.Of(path, info, func() (f fingerprint, err error) {
		file, err := host.Real().FS.Open(path)
		if err != nil {
			return f, err
		}
		defer func() { _ = file.Close() }()
		content := bufio.NewReader(file)
		start, _ := content.Peek(64)
		f.encrypted = vault.IsEncrypted(start)
		f.sum, err = fsutil.Digest(content, "sha1")
		return f, err
	})
}

// source is content that a task offers: a file, or else bytes.
type source struct {
	path    string
	content []byte
}

// readSource fills in an entry's checksum. A vault file is offered as its plain text, which never touches the disk.
func readSource(c *action.Context, path string, info fs.FileInfo, entry *tree.Entry, decrypt bool) (source, error) {
	if c.Guessed && info.Size() > wire.MaxProbedFile {
		return source{}, fmt.Errorf("%s is too large to be read ahead", path)
	}
	f, err := fingerprintOf(path, info)
	entry.Sum = f.sum
	if err != nil || !f.encrypted || !decrypt {
		return source{path: path}, err
	}
	content, err := c.Loader.ReadFile(path)
	entry.Size, entry.Sum = int64(len(content)), fsutil.SHA1(content)
	return source{content: content}, err
}

func (s source) open() (io.ReadCloser, error) {
	if s.path == "" {
		return io.NopCloser(bytes.NewReader(s.content)), nil
	}
	return host.Real().FS.Open(s.path)
}

// send runs the request, and lets the host read the sources of the offer's entries and nothing else.
func send(c *action.Context, request wire.Request, offer files.Offer, sources []source) (outcome *action.Outcome, err error) {
	if err := c.Sending("content", func(out io.Writer) error { return writeOffer(out, c, offer) }); err != nil {
		return nil, err
	}
	if !offer.Tree && offer.Entries[0].Size <= inlineSize {
		request.Content = sources[0].content
		if sources[0].path != "" {
			request.Content, err = os.ReadFile(sources[0].path)
			if err != nil {
				return nil, err
			}
		}
	}
	offer.MaxDiffSize = c.Config.MaxDiffSize
	open := tree.Serve(offer.Entries, func(index int) (io.ReadCloser, error) { return sources[index].open() })
	return action.Done(c.SendWith(request, offer, wire.Peer{Open: open}))
}

// writeOffer gives what stands for an offer in a review. The sources' modes count only where the host is to keep them.
func writeOffer(out io.Writer, c *action.Context, offer files.Offer) error {
	for _, entry := range offer.Entries {
		mode := entry.Kind()
		if c.Args.At("mode") == "preserve" {
			mode = entry.Mode
		}
		if _, err := fmt.Fprintf(out, "%q %o %q %s\n", entry.Name, mode, entry.Link, entry.Sum); err != nil {
			return err
		}
	}
	return nil
}

// sendContent is send for one file whose content is at hand.
func sendContent(c *action.Context, request wire.Request, origin string, entry tree.Entry, content []byte) (*action.Outcome, error) {
	return send(c, request, files.Offer{Entries: []tree.Entry{entry}, Origin: origin}, []source{{content: content}})
}
