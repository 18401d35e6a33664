package network

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/host/web"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type getURLParams struct {
	URL      string     `arg:"url,required" doc:"An http, https, ftp or file URL."`
	Dest     string     `arg:"dest,required,path" doc:"The file to write, or a folder to put it in under the server's name for it."`
	Checksum string     `arg:"checksum" doc:"ALGORITHM:DIGEST, or ALGORITHM:URL of a list of digests. A file that already matches is not fetched."`
	Force    bool       `arg:"force" doc:"Fetch even if the file is no older than the server's. It is still replaced only if it differs."`
	Backup   bool       `arg:"backup" doc:"Keep a dated copy of the old file."`
	Headers  *value.Map `arg:"headers" doc:"Headers to send."`
	Timeout  int        `arg:"timeout" default:"10" doc:"Seconds to wait for the server at any one time."`
	TmpDest  string     `arg:"tmp_dest,path" doc:"A folder to download into first. Without it, the download goes beside dest."`
	Username string     `arg:"url_username" alias:"username" doc:"The user, for basic or digest authentication."`
	Password string     `arg:"url_password,secret" alias:"password" doc:"That user's password."`
	web.Options
	fsutil.Attrs
}

type getURLResult struct {
	module.Result
	URL        string  `out:"url"`
	Dest       string  `out:"dest"`
	Status     int     `out:"status_code,omitempty"`
	Response   string  `out:"response,omitempty"`
	Elapsed    int     `out:"elapsed"`
	NewSHA1    *string `out:"checksum_src"`
	OldSHA1    *string `out:"checksum_dest"`
	MD5        string  `out:"md5sum,omitempty"`
	BackupFile string  `out:"backup_file,omitempty"`
	*fsutil.Info
}

func init() {
	module.Define(modspec.Spec{
		Name: "get_url", Summary: "Downloads a file to a host.", Notes: "ftp was tried only against the tests' own server.",
		Traits: modspec.Probed,
	}, getURL)
}

func getURL(c *host.Call, p *getURLParams) (*getURLResult, error) {
	r := &getURLResult{URL: p.URL, Dest: p.Dest}
	if err := p.Validate(); err != nil {
		return r, err
	}
	expected, err := p.expected(c)
	if err != nil {
		return r, err
	}
	start := time.Now()
	s := &saving{dest: p.Dest, expected: expected, heedsReadOnly: true, options: fsutil.WriteOptions{Attrs: &p.Attrs, Backup: p.Backup}}
	if held, _ := fsutil.Checksum(c.FS, p.Dest, expected.algorithm); held != "" && held == expected.digest && !p.Force {
		err = s.applyAttrs(c)
		r.Msg = "file already exists"
		if s.changed {
			r.Msg += " but file attributes changed"
		}
	} else {
		err = p.download(c, s, r)
	}
	r.Changed, r.Dest, r.OldSHA1, r.MD5, r.BackupFile = s.changed, s.dest, s.oldSHA1, s.md5, s.backupFile
	if s.sha1 != "" {
		r.NewSHA1 = &s.sha1
	}
	r.Elapsed = elapsed(start)
	c.Varies("elapsed")
	if !s.obscured {
		r.Info = fsutil.Describe(c, s.dest)
	}
	return r, err
}

func (p *getURLParams) request(fsys host.FS, address, dest string, force bool) web.Request {
	return web.Request{
		Options: p.Options, URL: address, Header: headersFor(fsys, p.Headers, dest, force),
		Username: p.Username, Password: p.Password, Timeout: seconds(p.Timeout),
	}
}

func (p *getURLParams) download(c *host.Call, s *saving, r *getURLResult) error {
	if p.TmpDest != "" && !c.FS.IsDir(p.TmpDest) {
		return fmt.Errorf("%s directory does not exist.", p.TmpDest)
	}
	// A file with the wrong checksum is wrong whatever its date.
	request := p.request(c.FS, p.URL, p.Dest, p.Force || s.expected.digest != "")
	foresees := c.Previewing() && !c.Check && !web.IsLocal(p.URL)
	send := web.Do
	if foresees {
		send = p.askFirst
	}
	response, err := send(c, request)
	if err != nil {
		return requestFailed(err)
	}
	defer func() { _ = response.Body.Close() }()
	r.Status, r.Msg = response.StatusCode, response.Summary()
	switch {
	case r.Status == http.StatusNotModified && c.FS.Exists(p.Dest) && !c.FS.IsDir(p.Dest):
		return s.applyAttrs(c)
	case r.Status != http.StatusOK:
		r.Response = r.Msg
		return errors.New("Request failed")
	case c.FS.IsDir(p.Dest):
		s.dest = tree.Join(p.Dest, response.FileName())
	}
	if foresees {
		return s.foresee(c, p.URL, response)
	}
	if p.TmpDest == "" || c.Check || c.Previewing() {
		return s.save(c, response.Body)
	}
	spool, err := c.FS.CreateTemp(p.TmpDest, ".hoist-download-")
	if err != nil {
		return err
	}
	defer func() { _, _ = spool.Close(), c.FS.Remove(spool.Name()) }()
	size, err := io.Copy(spool, response.Body)
	if err != nil {
		return fmt.Errorf("the download broke off: %w", connectionFailed(err))
	}
	return s.save(c, io.NewSectionReader(spool, 0, size))
}
