package files

import (
	"crypto/md5"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/files"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

type fetchResult struct {
	module.Result
	File           string `out:"file"`
	Dest           string `out:"dest,omitempty"`
	Checksum       string `out:"checksum,omitempty"`
	RemoteChecksum string `out:"remote_checksum,omitempty"`
	MD5            string `out:"md5sum,omitempty"`
}

func init() { action.Register("fetch", fetch) }

func fetch(c *action.Context) (*action.Outcome, error) {
	p := &files.FetchParams{}
	if err := c.Spec.DecodeAction(c.Args, p); err != nil {
		return nil, err
	} else if c.Check {
		return action.Done(module.Result{Skipped: true, Msg: "check mode not (yet) supported for this module"}, nil)
	}
	dest, err := fetchDest(c, p)
	if err != nil {
		return nil, err
	}
	if !c.Previewing() {
		dest, err = settleDest(host.Real().FS, p, dest)
	}
	if err != nil {
		return nil, err
	}
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	// Ansible's sftp keeps a private file private. Its other ways give the usual mode.
	keepMode := !session.Endpoint().Local && session.Endpoint().BecomeUser == ""
	result := &fetchResult{File: p.Src, Dest: dest}
	in, err := openTarget(c, p, result, keepMode)
	if err != nil {
		return nil, err
	}
	defer in.discard()
	request := c.Request
	request.Payload = []byte(result.Checksum)
	reply, err := c.Send(request, wire.Peer{Create: in.create})
	switch {
	case err != nil || reply.Err() != nil:
		return action.Done(reply, err)
	case !reply.Data.Has("checksum"):
		return action.Done(fetchResult{Result: module.Result{Msg: value.Str(reply.Data.At("msg"))}, File: p.Src}, nil)
	}
	remote := value.Str(reply.Data.At("checksum"))
	if remote == result.Checksum {
		return action.Done(result, nil)
	}
	result.RemoteChecksum = remote
	result.Checksum, result.MD5, err = in.sums()
	if err == nil && p.ValidateChecksum && result.Checksum != remote {
		err = errors.New("checksum mismatch")
	}
	if err == nil {
		err = in.commit()
	}
	result.Changed = err == nil
	return action.Done(result, err)
}

// fetchTarget takes the file that a host sends.
type fetchTarget interface {
	create(mode string) (io.WriteCloser, error)
	sums() (sha, legacy string, err error)
	commit() error
	discard()
}

// openTarget also gives the result the checksums of the file that is at its Dest.
func openTarget(c *action.Context, p *files.FetchParams, result *fetchResult, keepMode bool) (fetchTarget, error) {
	if c.Previewing() {
		target := &foreseenFile{controller: end{context: c}, keepMode: keepMode, file: shadowedFile{Params: *p, Dest: result.Dest}}
		return target, target.look(result)
	}
	result.Checksum, result.MD5, _ = digests(host.Real().FS, result.Dest)
	return &incomingFile{call: host.NewCall(c.Ctx, host.Real()), dest: result.Dest, keepMode: keepMode}, nil
}

// fetchDest returns where the file goes. The source's name may come from the host, so it cannot lead out of dest.
func fetchDest(c *action.Context, p *files.FetchParams) (string, error) {
	if err := expandRemoteHome(c, p); err != nil {
		return "", err
	}
	dest, confined := controllerPath(c, p.Dest), path.Clean("/"+p.Src)
	switch {
	case !p.Flat:
		return filepath.Join(dest, path.Clean("/"+c.Host), confined), nil
	case strings.HasSuffix(p.Dest, "/"):
		return filepath.Join(dest, path.Base(confined)), nil
	}
	return dest, nil
}

// settleDest checks what fetchDest gave against the controller's files.
func settleDest(fsys host.FS, p *files.FetchParams, dest string) (string, error) {
	inFolder := strings.HasSuffix(p.Dest, "/")
	switch {
	case !p.Flat:
		return dest, nil
	case fsys.IsDir(dest) && inFolder:
		return "", fmt.Errorf("calculated dest '%s' is an existing directory", dest)
	case fsys.IsDir(dest):
		return "", errors.New("dest is an existing directory, use a trailing slash if you want to fetch src into that directory")
	case inFolder:
		return dest, nil
	}
	return fsys.Follow(filepath.Clean(dest)), nil
}

// expandRemoteHome asks the host what a leading ~ in src stands for.
func expandRemoteHome(c *action.Context, p *files.FetchParams) error {
	if !strings.HasPrefix(p.Src, "~") {
		return nil
	}
	home, _, _ := strings.Cut(p.Src, "/")
	request := c.Request
	request.Module, request.Args = "stat", value.NewMap("path", home, "get_mime", false, "get_attributes", false)
	reply, err := c.Send(request, wire.Peer{})
	if found, _ := reply.Data.At("stat").(*value.Map); found.Has("path") {
		p.Src = value.Str(found.At("path")) + p.Src[len(home):]
	}
	return err
}

// controllerPath expands ~, and makes a relative path start at the playbook's folder.
func controllerPath(c *action.Context, name string) string {
	name = host.NewCall(c.Ctx, host.Real()).ExpandUser(name)
	if filepath.IsAbs(name) {
		return name
	}
	return host.Real().FS.RealPath(c.SearchPath[len(c.SearchPath)-1]) + "/" + name
}

func digests(fsys host.FS, path string) (sha, legacy string, err error) {
	if info, err := fsys.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", "", err
	}
	file, err := fsys.Open(path)
	if err != nil {
		return "", "", err
	}
	defer func() { _ = file.Close() }()
	first, second := sha1.New(), md5.New()
	_, err = fsutil.Copy(io.MultiWriter(first, second), file)
	if err != nil {
		return "", "", err
	}
	return fsutil.Hex(first), fsutil.Hex(second), nil
}
