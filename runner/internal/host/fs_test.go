package host

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var samplePaths = []string{
	"file", "file/", "file/x/y", "dir", "dir/", "dir/.", "dir/sub", "empty", "link", "link/", "link/../new", "dangling", "dangling/x",
	"new", "new/a//b/", "new/a/.", "loop",
}

// inSample runs work in a fresh tree, and describes its outcome and what it left.
func inSample(t *testing.T, work func() (any, error)) string {
	t.Chdir(t.TempDir())
	for _, err := range []error{
		os.MkdirAll("dir/sub", 0o755), os.Mkdir("empty", 0o700), os.WriteFile("file", []byte("text"), 0o644), os.WriteFile("dir/sub/.f", nil, 0o600),
		os.Symlink("dir/sub", "link"), os.Symlink("nowhere", "dangling"), os.Symlink("loop", "loop"),
	} {
		require.NoError(t, err)
	}
	result, err := work()
	left, _ := listing(filepath.WalkDir, ".")
	return fmt.Sprintf("%q, %v, %s", result, err, left)
}

func listing(walk func(string, fs.WalkDirFunc) error, root string) (lines []string, err error) {
	err = walk(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		lines = append(lines, fmt.Sprint(path, info.Mode(), info.Size()))
		return err
	})
	return lines, err
}

func TestFSDoesAsTheStandardLibrary(t *testing.T) {
	files := Real().FS
	same := func(what string, standard, own func() (any, error)) {
		assert.Equal(t, inSample(t, standard), inSample(t, own), what)
	}
	for _, path := range samplePaths {
		same("ReadFile "+path, func() (any, error) { return os.ReadFile(path) }, func() (any, error) { return files.ReadFile(path) })
		same("WriteFile "+path,
			func() (any, error) { return "", os.WriteFile(path, []byte("x"), 0o640) },
			func() (any, error) { return "", files.WriteFile(path, []byte("x"), 0o640) })
		same("MkdirAll "+path,
			func() (any, error) { return "", os.MkdirAll(path, 0o750) }, func() (any, error) { return "", files.MkdirAll(path, 0o750) })
		same("WalkDir "+path,
			func() (any, error) { return listing(filepath.WalkDir, path) }, func() (any, error) { return listing(files.WalkDir, path) })
		for _, from := range []string{"file", "dir", "new"} {
			same("Rename "+from+" "+path,
				func() (any, error) { return "", os.Rename(from, path) }, func() (any, error) { return "", files.Rename(from, path) })
		}
	}
	for _, pattern := range append(samplePaths, "*", "*/*", "*/*/*", "*/", "l*/.?", "./d[a-i]*", "dir//s*", `fil\e`, "/et?", "/e?c/passw?", "[", "*/[") {
		same("Glob "+pattern, func() (any, error) { return filepath.Glob(pattern) }, func() (any, error) { return files.Glob(pattern) })
	}
}

func TestTemporaryNamesAreNewAndPrivate(t *testing.T) {
	files, root := Real().FS, t.TempDir()
	folder, err := files.MkdirTemp(root+"/", "a*b-*.d")
	require.NoError(t, err)
	assert.Regexp(t, `^/a\*b-\d+\.d$`, strings.TrimPrefix(folder, root))
	file, err := files.CreateTemp(folder, "f")
	require.NoError(t, err)
	require.NoError(t, file.Close())
	for path, want := range map[string]fs.FileMode{folder: 0o700, file.Name(): 0o600} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode().Perm())
	}
	for _, c := range [][2]string{{root + "/missing", "x"}, {root, "../x"}} {
		_, want := os.MkdirTemp(c[0], c[1])
		_, err = files.MkdirTemp(c[0], c[1])
		assert.EqualError(t, err, want.Error())
	}
}

func TestTimesAreSetThroughALinkOrOnIt(t *testing.T) {
	files, file := Real().FS, t.TempDir()+"/file"
	link := file + ".link"
	require.NoError(t, files.WriteFile(file, nil, 0o600))
	require.NoError(t, files.Symlink(file, link))
	modified := func(path string) int64 {
		info, err := os.Lstat(path)
		require.NoError(t, err)
		return info.ModTime().Unix()
	}
	require.NoError(t, files.Chtimes(link, time.Time{}, time.Unix(100, 0)))
	require.NoError(t, files.Chtimes(link, time.Unix(200, 0), time.Time{}))
	require.NoError(t, files.SetModTime(link, time.Unix(300, 0)))
	assert.EqualValues(t, 100, modified(file))
	assert.EqualValues(t, 300, modified(link))
	require.NoError(t, files.SetTimes(link, nil, true))
	assert.Greater(t, modified(file), int64(300))
	assert.EqualError(t, files.Chtimes(file+"s", time.Now(), time.Now()), os.Chtimes(file+"s", time.Now(), time.Now()).Error())
}
