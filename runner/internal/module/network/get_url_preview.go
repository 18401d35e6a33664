package network

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strconv"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/base/event"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/web"
	"hoist/runner/internal/protocol/wire"
)

// mostCompared bounds the download that a preview reads, to tell whether a file is up to date.
const mostCompared = 16 << 20

// askFirst spares a preview the request for content, if there is no file to compare that with. Not every server takes a HEAD.
func (p *getURLParams) askFirst(c *host.Call, request web.Request) (*web.Response, error) {
	if info, err := c.FS.Stat(p.Dest); err == nil && (info.Mode().IsRegular() || info.IsDir()) {
		return web.Do(c, request)
	}
	head := request
	head.Method, head.Decompress = http.MethodHead, false
	response, err := web.Do(c, head)
	if err == nil && response.StatusCode == http.StatusOK {
		return response, nil
	}
	if err == nil {
		_ = response.Body.Close()
	}
	return web.Do(c, request)
}

// foresee is save in a preview, which stores no download.
func (s *saving) foresee(c *host.Call, address string, response *web.Response) error {
	change := wire.Change{
		Change: event.Change{Action: event.Add, Kind: "file", Name: c.FS.RealPath(s.dest), Detail: "download"},
		After:  fmt.Sprint(address, " ", s.expected.digest, " ", response.Header.Get("Content-Length")),
	}
	if s.dest == "/dev/null" {
		c.Assume("downloads a file")
		c.Varies("checksum_src", "md5sum")
		return nil
	}
	if err := s.findOld(c); err != nil {
		return err
	}
	if s.old != nil {
		if same, err := s.foreseeSame(c, response); same || err != nil {
			return err
		}
		change.Action, change.Before, change.After = event.Modify, *s.oldSHA1, cmp.Or(s.sha1, change.After)
	}
	c.Assume("downloads a file")
	if err := c.FS.Access(pypath.Dir(s.dest), unix.W_OK); err != nil {
		return &fs.PathError{Op: "write", Path: s.dest, Err: fsutil.Cause(err)}
	}
	c.Varies("checksum_src", "md5sum", "backup_file", "uid", "gid", "owner", "group", "mode", "state", "secontext", "size")
	c.Foresee(change)
	c.Obscure(s.dest)
	s.changed, s.obscured = true, true
	return nil
}

// foreseeSame reports whether the download is the file that is there, which then gets its attributes.
func (s *saving) foreseeSame(c *host.Call, response *web.Response) (bool, error) {
	size, unsized := strconv.ParseInt(response.Header.Get("Content-Length"), 10, 64)
	sized := unsized == nil && response.Header.Get("Content-Encoding") == ""
	switch {
	case sized && size != s.old.Size():
		return false, nil
	case s.old.Size() > mostCompared && s.expected.digest != "":
		held, _ := fsutil.Checksum(c.FS, s.dest, s.expected.algorithm)
		if held != s.expected.digest {
			return false, nil
		}
		fallthrough
	case s.old.Size() > mostCompared:
		c.Assume("downloads a file that is too large to compare")
		c.Varies("checksum_src", "md5sum")
		return true, s.applyAttrs(c)
	}
	content := s.checked(c.FS, response.Body)
	_, _ = io.CopyN(io.Discard, content, mostCompared+1) // the verdict has any fault
	if content.isUnchanged() {
		return true, s.applyAttrs(c)
	}
	return false, content.verdict
}
