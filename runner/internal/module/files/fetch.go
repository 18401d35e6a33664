package files

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"io"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

// FetchParams are the parameters of fetch.
type FetchParams struct {
	Src              string `arg:"src,required,path" doc:"The file on the host."`
	Dest             string `arg:"dest,required" doc:"A folder on the controller. The file goes to DEST/HOST/SRC."`
	Flat             bool   `arg:"flat" null:"off" doc:"Stores the file as dest itself, or directly in it if dest ends in a slash."`
	FailOnMissing    bool   `arg:"fail_on_missing" default:"true" null:"off" doc:"Fails if the file is missing or cannot be read."`
	ValidateChecksum bool   `arg:"validate_checksum" default:"true" null:"off" doc:"Keeps the file only if both ends have the same checksum."`
}

type fetchReply struct {
	module.Result
	// Checksum is absent if the file is missing and that is allowed.
	Checksum string `out:"checksum,omitempty"`
}

func init() {
	module.Define(modspec.Spec{
		Name: "fetch", Summary: "Copies a file from the host to the controller.", Traits: modspec.ChangesController | modspec.NoAsync,
	}, fetch)
}

// fetch sends the file unless its checksum is the payload. The stream's name is the file's mode.
func fetch(c *host.Call, p *FetchParams) (*fetchReply, error) {
	source, perm, err := openToFetch(c.FS, p.Src)
	if err != nil && !p.FailOnMissing {
		return &fetchReply{Result: module.Result{Msg: err.Error() + ", not transferring, ignored"}}, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	if len(c.Payload) > 0 {
		if sum, err := fsutil.Checksum(c.FS, p.Src, "sha1"); err != nil || sum == string(c.Payload) {
			return &fetchReply{Checksum: sum}, err
		}
	}
	if c.Peer.Create == nil {
		return nil, errors.New("the controller accepts no file from this task")
	}
	stream, err := c.Peer.Create(fsutil.FormatMode(perm))
	if err != nil {
		return nil, err
	}
	digest := sha1.New()
	_, err = fsutil.Copy(stream, io.TeeReader(source, digest))
	return &fetchReply{Checksum: fsutil.Hex(digest)}, errors.Join(err, stream.Close())
}

func openToFetch(fsys host.FS, path string) (host.File, uint32, error) {
	info, err := fsys.Stat(path)
	switch {
	case fsutil.Missing(err):
		return nil, 0, fmt.Errorf("the remote file does not exist: %s", path)
	case err == nil && info.IsDir():
		return nil, 0, fmt.Errorf("remote file is a directory, fetch cannot work on directories: %s", path)
	}
	var source host.File
	if err == nil {
		source, err = fsys.Open(path)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("file is not readable: %w", err)
	}
	return source, fsutil.Perm(info), nil
}
