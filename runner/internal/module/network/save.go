// Package network holds the modules that fetch URLs, wait for ports and keep SSH host keys.
package network

import (
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"net"
	"net/http"
	"time"

	"golang.org/x/sys/unix"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/web"
)

// saving stores a download. The old file stays unless the new one is whole, has the right checksum, and differs.
type saving struct {
	dest     string
	options  fsutil.WriteOptions
	expected checksum
	// heedsReadOnly keeps a file that this user could replace, but may not write.
	heedsReadOnly bool

	// The rest is what was found.
	old                   fs.FileInfo
	oldSHA1               *string
	sha1, md5, backupFile string
	changed               bool
	// obscured says that a preview does not know the new file.
	obscured bool
}

var errUnchanged = errors.New("the content is the same")

func (s *saving) save(c *host.Call, content io.Reader) error {
	if s.dest == "/dev/null" {
		_, err := io.Copy(io.Discard, s.checked(c.FS, content))
		return err
	}
	if err := s.findOld(c); err != nil {
		return err
	}
	return s.replace(c, s.checked(c.FS, content))
}

// findOld notes the file that is at dest, and fails if none could be put there.
func (s *saving) findOld(c *host.Call) error {
	info, err := c.FS.Stat(s.dest)
	switch {
	case err == nil && !info.Mode().IsRegular():
		return fmt.Errorf("the destination %s is not a regular file", s.dest)
	case err == nil:
		s.old = info
		old, err := fsutil.Checksum(c.FS, s.dest, "sha1")
		s.oldSHA1 = &old
		if err != nil {
			return fmt.Errorf("Destination %s is not readable: %w", s.dest, fsutil.Cause(err))
		}
	case !c.Check && !c.FS.IsDir(pypath.Dir(s.dest)):
		return fmt.Errorf("Destination %s does not exist", pypath.Dir(s.dest))
	}
	return nil
}

func (s *saving) replace(c *host.Call, content *checkedReader) (err error) {
	switch {
	case !c.Check:
		s.options.Settled = func(current fs.FileInfo) bool { return s.arrivedMeanwhile(c.FS, current) }
		s.backupFile, err = fsutil.Write(c, s.dest, content, s.options)
	case s.oldSHA1 != nil:
		_, err = io.Copy(io.Discard, content)
	}
	// A file whose folder is closed to this user may still be up to date.
	if errors.Is(err, fs.ErrPermission) && s.oldSHA1 != nil {
		_, _ = io.Copy(io.Discard, content)
	}
	switch {
	case content.isUnchanged(), errors.Is(err, fsutil.ErrSettled):
		return s.applyAttrs(c)
	case content.verdict != nil:
		return content.verdict
	}
	s.changed = err == nil
	return err
}

// arrivedMeanwhile reports whether another task has stored the same download.
func (s *saving) arrivedMeanwhile(fsys host.FS, current fs.FileInfo) bool {
	if current == nil || !current.Mode().IsRegular() || fsutil.Unchanged(s.old, current) {
		return false
	}
	sum, _ := fsutil.Checksum(fsys, s.dest, "sha1")
	return sum == s.sha1
}

func (s *saving) applyAttrs(c *host.Call) error {
	changes, err := s.options.Attrs.Apply(c, c.FS.Follow(s.dest))
	s.changed = changes.Any()
	return err
}

// checkedReader hashes what passes. At the end, a verdict takes the place of io.EOF, which makes the write give up.
type checkedReader struct {
	io.Reader
	judge   func() error
	verdict error
}

func (r *checkedReader) isUnchanged() bool { return errors.Is(r.verdict, errUnchanged) }

func (r *checkedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	switch {
	case errors.Is(err, io.EOF):
		r.verdict = r.judge()
	case err != nil:
		r.verdict = fmt.Errorf("the download broke off: %w", connectionFailed(err))
	}
	if r.verdict != nil {
		return n, r.verdict
	}
	return n, err
}

func (s *saving) checked(fsys host.FS, content io.Reader) *checkedReader {
	hashes := map[string]hash.Hash{}
	for _, algorithm := range []string{"sha1", "md5", s.expected.algorithm} {
		if digest, err := fsutil.NewHash(algorithm); err == nil && hashes[algorithm] == nil {
			hashes[algorithm], content = digest, io.TeeReader(content, digest)
		}
	}
	return &checkedReader{Reader: content, judge: func() error {
		s.sha1, s.md5 = fsutil.Hex(hashes["sha1"]), fsutil.Hex(hashes["md5"])
		if digest := hashes[s.expected.algorithm]; digest != nil && fsutil.Hex(digest) != s.expected.digest {
			return fmt.Errorf("The checksum for %s did not match %s; it was %s.", s.dest, s.expected.digest, fsutil.Hex(digest))
		}
		if s.oldSHA1 != nil && *s.oldSHA1 == s.sha1 {
			return errUnchanged
		}
		if s.heedsReadOnly && s.oldSHA1 != nil && fsys.Access(s.dest, unix.W_OK) != nil {
			return fmt.Errorf("Destination %s is not writable", s.dest)
		}
		return nil
	}}
}

// headersFor asks for content only if it is newer than dest, or with force past every cache. The task's own headers win.
func headersFor(fsys host.FS, own *value.Map, dest string, force bool) http.Header {
	header := http.Header{}
	if force {
		header.Set("Cache-Control", "no-cache")
	} else if info, err := fsys.Stat(dest); err == nil && info.Mode().IsRegular() {
		header.Set("If-Modified-Since", info.ModTime().UTC().Format(http.TimeFormat))
	}
	for name, v := range own.Fields() {
		header.Set(name, value.Str(v))
	}
	return header
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func elapsed(start time.Time) int { return int(time.Since(start).Seconds()) }

// requestFailed words a failure to get any answer as playbooks expect it.
func requestFailed(err error) error {
	if _, wasSent := errors.AsType[*web.ReplyError](err); wasSent {
		return fmt.Errorf("Connection failure: %w", connectionFailed(err))
	}
	reason := ""
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		reason = "Name or service not known: "
	} else if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		reason = "timed out: "
	}
	return fmt.Errorf("Request failed: <urlopen error %s%w>", reason, err)
}

// connectionFailed words a silence as playbooks expect it.
func connectionFailed(err error) error {
	if errors.Is(err, host.ErrDeadline) {
		return fmt.Errorf("The read operation timed out: %w", err)
	}
	return err
}
