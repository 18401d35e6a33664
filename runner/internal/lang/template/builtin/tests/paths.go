package tests

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/yaml"
)

// These tests look at the controller's files.
func init() {
	anyMode := func(fs.FileMode) bool { return true }
	modeTest("directory is_dir", os.Stat, fs.FileMode.IsDir)
	modeTest("file is_file", os.Stat, fs.FileMode.IsRegular)
	modeTest("link is_link", os.Lstat, func(mode fs.FileMode) bool { return mode&fs.ModeSymlink != 0 })
	modeTest("exists", os.Stat, anyMode)
	modeTest("link_exists", os.Lstat, anyMode)
	template.RegisterTest("abs is_abs", "path", func(c *template.Call) (bool, error) { return filepath.IsAbs(c.Text("path")), nil })
	template.RegisterTest("mount is_mount", "path", func(c *template.Call) (bool, error) { return isMountPoint(c.Text("path")), nil })
	template.RegisterTest("same_file is_same_file", "f1, f2", sameFile)
	template.RegisterTest("vaulted_file", "path", isVaultedFile)
}

// pathRead returns an argument that names a file which the test looks at.
func pathRead(c *template.Call, name string) string {
	template.TemplarOf(c).ReadsFile(c.Text(name))
	return c.Text(name)
}

func modeTest(names string, stat func(string) (fs.FileInfo, error), accepts func(fs.FileMode) bool) {
	template.RegisterTest(names, "path", func(c *template.Call) (bool, error) {
		info, err := stat(pathRead(c, "path"))
		return err == nil && accepts(info.Mode()), nil
	})
}

func isMountPoint(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return false
	}
	parent, err := os.Lstat(filepath.Dir(pypath.Real(path)))
	return err == nil && (os.SameFile(info, parent) || info.Sys().(*syscall.Stat_t).Dev != parent.Sys().(*syscall.Stat_t).Dev)
}

func sameFile(c *template.Call) (bool, error) {
	first, err := os.Stat(pathRead(c, "f1"))
	if err != nil {
		return false, err
	}
	second, err := os.Stat(pathRead(c, "f2"))
	return err == nil && os.SameFile(first, second), err
}

func isVaultedFile(c *template.Call) (bool, error) {
	file, err := os.Open(pathRead(c, "path"))
	if err != nil {
		return false, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 64))
	return yaml.IsVault(start), err
}
