package files

import (
	"errors"
	"fmt"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// Destination holds the parameters that copy and template share.
type Destination struct {
	Dest          string `arg:"dest,required,path" use:"written" doc:"The path on the host. If it is a directory or ends in a slash, the source goes inside."`
	Backup        bool   `arg:"backup" null:"idle" doc:"Keeps a dated copy of a file that is replaced."`
	Force         bool   `arg:"force" default:"true" null:"idle" doc:"Replaces a file that differs. If false, only a missing file is written."`
	Follow        bool   `arg:"follow" null:"off" doc:"Writes through a link at dest, instead of replacing it."`
	Check         string `arg:"validate" use:"command" doc:"A command that must accept the new file, whose path stands for %s, before it is put in place."`
	DirectoryMode any    `arg:"directory_mode" doc:"The mode of the directories that are made."`
	Checksum      string `arg:"checksum" doc:"The SHA-1 that the source must have."`
	fsutil.Attrs
}

// CopyParams are the parameters of copy.
type CopyParams struct {
	Src         string `arg:"src,path" use:"sent" doc:"The file or directory to copy. With a final slash, only a directory's content is copied."`
	Content     any    `arg:"content" doc:"The file's text, in place of src. A list or mapping is written as JSON."`
	RemoteSrc   bool   `arg:"remote_src" null:"idle" use:"source_on_host" doc:"Takes src from the host itself."`
	Decrypt     bool   `arg:"decrypt" default:"true" null:"off" doc:"Decrypts a source that is a vault file."`
	LocalFollow *bool  `arg:"local_follow" null:"off" doc:"Copies what the links in a source directory lead to. On by default, except with remote_src."`
	Destination
}

// Offer is the payload of copy: what the controller has for the host.
type Offer struct {
	// Entries is one file, or with Tree the manifest of a directory.
	Entries []tree.Entry
	Tree    bool
	// Origin is the source's path on the controller. It is empty for the `content` parameter.
	Origin string
	// MaxDiffSize is the size of the largest content that --diff shows, or 0 for any.
	MaxDiffSize int
}

type copyResult struct {
	module.Result
	Dest       string `out:"dest,omitempty"`
	Path       string `out:"path,omitempty"`
	Src        string `out:"src,omitempty"`
	Checksum   string `out:"checksum,omitempty"`
	MD5        string `out:"md5sum,omitempty"`
	BackupFile string `out:"backup_file,omitempty"`
	ExitStatus int    `out:"exit_status,omitempty"`
	*fsutil.Info
}

// ErrContentIntoDirectory refuses text that has no name to be stored under.
var ErrContentIntoDirectory = errors.New("can not use content with a dir as dest")

func init() {
	module.Define(modspec.Spec{
		Name: "copy", Summary: "Puts a file, a directory or given text on the host.", Traits: modspec.NoAsync | modspec.FilesOnly | modspec.Probed,
		Notes: "The mode 'preserve' gives each file the mode of its source.",
	}, copyFiles)
}

func copyFiles(c *host.Call, p *CopyParams) (*copyResult, error) {
	k, err := newCopier(c, &p.Destination)
	if err != nil {
		return nil, err
	}
	if c.Payload == nil {
		err = k.offerFromHost(p)
	} else {
		err = wire.Unpack(c.Payload, &k.Offer)
	}
	if err != nil {
		return nil, err
	}
	if k.Tree {
		err = k.copyTree()
	} else {
		err = k.copyOne()
	}
	if failure, ok := errors.AsType[*host.CommandError](err); ok {
		k.result.ExitStatus = failure.RC
	}
	if err != nil && !k.Tree {
		k.result.Changed = false
	}
	return &k.result, err
}

func (k *copier) copyOne() error {
	source, path := &k.Entries[0], k.Dest
	if k.Checksum != "" && !strings.EqualFold(k.Checksum, source.Sum) {
		k.result.Checksum = source.Sum
		return fmt.Errorf("the source does not match the expected checksum %s: it has %s", k.Checksum, source.Sum)
	}
	if strings.HasSuffix(path, "/") || k.call.FS.IsDir(path) {
		if k.Origin == "" {
			return ErrContentIntoDirectory
		}
		if err := k.makeDir(path); err != nil {
			return err
		}
		path = tree.Join(path, source.Name)
	} else if folder := pypath.Dir(path); !k.call.Check && !k.call.FS.Exists(folder) {
		return fmt.Errorf("Destination directory %s does not exist", folder)
	}
	if err := k.compare(0, path, k.Follow); err != nil {
		return err
	}
	return k.transfer()
}

func (k *copier) copyTree() error {
	if err := k.compareTree(); err != nil {
		return err
	}
	if err := errors.Join(k.transfer(), k.setCopiedDirAttrs()); err != nil {
		return err
	}
	if k.files != 1 || k.onHost {
		k.result = copyResult{Result: k.result.Result, Dest: k.Dest, Src: k.Origin}
	}
	if k.onHost {
		k.result.Info = fsutil.Describe(k.call, k.Dest)
	}
	return nil
}
