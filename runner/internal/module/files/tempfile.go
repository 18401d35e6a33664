package files

import (
	"cmp"
	"errors"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"syscall"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type tempfileParams struct {
	State  string `arg:"state" default:"file" choices:"file,directory" doc:"What to make."`
	Path   string `arg:"path,path" use:"written" doc:"The directory to make it in. By default the system's temporary directory."`
	Prefix string `arg:"prefix" default:"ansible." doc:"The start of the name."`
	Suffix string `arg:"suffix" doc:"The end of the name."`
}

type tempfileResult struct {
	module.Result
	Path string `out:"path"`
	*fsutil.Info
}

func init() {
	module.Define(modspec.Spec{
		Name: "tempfile", Summary: "Makes a private file or directory with a new name.", Traits: modspec.NoCheckMode | modspec.FilesOnly,
	}, tempfile)
}

func tempfile(c *host.Call, p *tempfileParams) (*tempfileResult, error) {
	folder, err := filepath.Abs(cmp.Or(p.Path, fsutil.TempDir(c, "/tmp", "/var/tmp")))
	for err == nil {
		const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789_"
		random := make([]byte, 8)
		for i := range random {
			random[i] = alphabet[rand.IntN(len(alphabet))]
		}
		path := filepath.Join(folder, p.Prefix+string(random)+p.Suffix)
		if err = makePrivate(c.FS, path, p.State == "directory"); err == nil {
			c.Incidental(path)
			c.Varies("")
			return &tempfileResult{Result: module.Result{Changed: true}, Path: path, Info: fsutil.Describe(c, path)}, nil
		} else if errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return nil, err
}

func makePrivate(fsys host.FS, path string, isDir bool) error {
	if isDir {
		return fsys.Mkdir(path, 0o700)
	}
	created, err := fsys.OpenFile(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return created.Close()
}
