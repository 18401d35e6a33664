package bridge

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
)

const codeName = "code"

// fillStage makes the new release. It shares files with the current one by hard links, so it never writes to a file that exists.
func (r *hostRun) fillStage() error {
	for _, folder := range []string{codeName, "hieradata"} {
		if err := r.call.FS.MkdirAll(filepath.Join(r.stage, folder), 0o700); err != nil {
			return err
		}
	}
	if err := r.receiveCode(); err != nil {
		return err
	}
	r.expandModulePath()
	if err := r.writePrivate(File{"facts/bridge.json", r.Facts}); err != nil {
		return err
	}
	if err := r.answerQuestions(); err != nil {
		return err
	}
	var own []File
	if err := r.fetch(FilesStream, &own); err != nil {
		return err
	}
	if err := r.writePrivate(own...); err != nil {
		return err
	}
	return r.writePrivate(File{"apply.sh", r.script()})
}

func (r *hostRun) receiveCode() error {
	code := filepath.Join(r.stage, codeName)
	held := heldEnvironment(r.call.FS, r.current)
	var wanted []int
	for i, entry := range r.Code {
		path := filepath.Join(code, r.Environment, entry.Name)
		var err error
		switch {
		case entry.IsDir():
			err = errors.Join(r.call.FS.Mkdir(path, 0o700), r.call.FS.Chmod(path, entry.Perm()))
		case entry.IsLink():
			err = r.call.FS.Symlink(entry.Link, path)
		case held == "" || !r.reuseIfSame(filepath.Join(held, entry.Name), path, entry):
			wanted = append(wanted, i)
		}
		if err := errors.Join(err, r.call.Ctx.Err()); err != nil {
			return err
		}
	}
	return tree.Receive(r.call.Peer.Open, wanted, func(index int, content io.Reader) error {
		entry := r.Code[index]
		return create(r.call.FS, filepath.Join(code, r.Environment, entry.Name), content, entry.Perm()&0o777)
	})
}

// heldEnvironment returns the folder of a release's environment, whatever its name, or "".
func heldEnvironment(fsys host.FS, release string) string {
	name := readStamp(fsys, release).Environment
	if name == "" {
		return ""
	}
	return filepath.Join(release, codeName, name)
}

// reuseIfSame reads the old file whole, so one that was edited on the host is sent again.
func (r *hostRun) reuseIfSame(old, path string, entry tree.Entry) bool {
	c := r.call
	info, err := c.FS.Lstat(old)
	if err != nil || !info.Mode().IsRegular() || info.Size() != entry.Size || fsutil.Perm(info) != entry.Perm() {
		return false
	}
	if owner, _ := fsutil.Owner(info); owner != c.Process.Geteuid() {
		return false
	}
	sum, err := fsutil.Checksum(c.FS, old, "sha1")
	if err != nil || sum != entry.Sum {
		return false
	}
	if r.rehearsal == nil {
		return c.FS.Link(old, path) == nil
	}
	// A link would change the old file's count of links, and its ctime.
	content, err := c.FS.ReadFile(old)
	return err == nil && create(c.FS, path, bytes.NewReader(content), entry.Perm()&0o777) == nil
}

func create(fsys host.FS, path string, content io.Reader, perm uint32) error {
	file, err := fsys.OpenFile(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = fsutil.Copy(file, content)
	return errors.Join(err, file.Close(), fsys.Chmod(path, perm))
}

// writePrivate puts files into the stage, in place of any of the code's. No link in the code can lead one out of it.
func (r *hostRun) writePrivate(files ...File) error {
	fsys := r.call.FS
	for _, file := range files {
		folder, err := r.folderInStage(filepath.Dir(file.Name))
		if err != nil {
			return err
		}
		if err := fsys.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		path := filepath.Join(folder, filepath.Base(file.Name))
		if err := fsys.Remove(path); err != nil && !fsutil.Missing(err) {
			return err
		}
		if err := create(fsys, path, bytes.NewReader(file.Content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// folderInStage returns a path with no link in it. That holds until it is used, because nobody else can enter the stage.
func (r *hostRun) folderInStage(name string) (string, error) {
	fsys := r.call.FS
	stage := fsys.RealPath(r.stage)
	folder := fsys.RealPath(stage + "/" + name)
	// RealPath gives up on a long chain of links, and leaves the rest of it in the path.
	resolved := fsys.RealPath(folder) == folder
	if !resolved || !filepath.IsLocal(name) || !strings.HasPrefix(folder+"/", stage+"/") {
		return "", &fs.PathError{Op: "mkdirat", Path: name, Err: errors.New("path escapes from parent")}
	}
	return folder, nil
}
