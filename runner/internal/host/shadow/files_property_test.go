//go:build linux

package shadow

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/posixacl"
	"hoist/runner/internal/protocol/wire"
)

const testUser, testGroup, otherUser = 4001, 4002, 4003

// primitive does one thing below a root, and returns all that it was told.
type primitive func(fsys host.FS, root string) string

func drawPath(t *rapid.T) string {
	first := rapid.SampledFrom([]string{"a", "b", "d", "d", "d/e", "f", "l", "d/f", "d/h"}).Draw(t, "start")
	// No link leads to the root, so one ".." after a name stays within it.
	rest := rapid.SampledFrom([]string{"", "", "", "", "", "", "/a", "/a", "/e", "/f", "/", "/.", "/../b", "/" + strings.Repeat("n", 256)})
	return "/" + first + rest.Draw(t, "rest")
}

func drawACL(t *rapid.T) []byte {
	rights := func() uint16 { return rapid.Uint16Range(0, 7).Draw(t, "rights") }
	list := acl{{Tag: posixacl.Owner, Perm: rights() | 5}, {Tag: posixacl.OwningGroup, Perm: rights()}, {Tag: posixacl.Other, Perm: rights()}}
	if rapid.Bool().Draw(t, "named") {
		list = acl{list[0], {Tag: posixacl.User, Perm: rights(), ID: testUser}, list[1], {Tag: posixacl.Group, Perm: rights(), ID: testGroup}, {Tag: posixacl.Mask, Perm: rights()}, list[2]}
	}
	return []byte(list.xattr().Value)
}

func said(answers ...any) string {
	var text strings.Builder
	for _, answer := range answers {
		if err, failed := answer.(error); failed {
			fmt.Fprintf(&text, "%T ", err)
		}
		fmt.Fprintf(&text, "%v; ", answer)
	}
	return text.String()
}

func described(info fs.FileInfo, err error) string {
	if err != nil {
		return said(err)
	}
	stat := nodeOf(info, "").Stat
	if info.IsDir() {
		stat.Size, stat.Nlink = 0, 0
	}
	modified := info.ModTime().Unix()
	if info.ModTime().Year() > 2001 {
		modified = 0
	}
	return said(info.Mode(), stat.Uid, stat.Gid, stat.Nlink, stat.Size, modified)
}

func drawPrimitive(t *rapid.T) primitive {
	p, q := drawPath(t), drawPath(t)
	perm := rapid.SampledFrom([]uint32{0o777, 0o755, 0o755, 0o700, 0o644, 0o555, 0o333, 0o666, 0o2775, 0o1777, 0o6755, 0o2644, 0}).Draw(t, "perm")
	name := rapid.SampledFrom([]string{"user.one", "user.two", posixacl.Access, posixacl.Default}).Draw(t, "xattr")
	uid := rapid.SampledFrom([]int{-1, 0, testUser, otherUser}).Draw(t, "uid")
	gid := rapid.SampledFrom([]int{-1, 0, testUser, testGroup}).Draw(t, "gid")
	target := rapid.SampledFrom([]string{"a", "d", "f", "e", "d/e", "l", "b/", "missing"}).Draw(t, "target")
	// Which of two faults a rename reports depends on the kernel's version.
	from, to := strings.TrimSuffix(fmt.Sprintf("%.20s", p), "/"), strings.TrimSuffix(fmt.Sprintf("%.20s", q), "/")
	list, open := drawACL(t), drawOpen(t, p, perm)
	primitives := map[string]primitive{
		"stat":      func(f host.FS, r string) string { return described(f.Stat(r+p)) + described(f.Lstat(r+p)) },
		"readlink":  func(f host.FS, r string) string { return said(f.Readlink(r + p)) },
		"access":    func(f host.FS, r string) string { return said(f.Access(r+p, perm&7)) },
		"mkdir":     func(f host.FS, r string) string { return said(f.Mkdir(r+p, fs.FileMode(perm&0o777))) },
		"symlink":   func(f host.FS, r string) string { return said(f.Symlink(target, r+p)) },
		"link":      func(f host.FS, r string) string { return said(f.Link(r+p, r+q)) },
		"mknod":     func(f host.FS, r string) string { return said(f.Mknod(r+p, syscall.S_IFREG|perm&0o777, 0)) },
		"rename":    func(f host.FS, r string) string { return said(f.RenameOver(r+from, r+to)) },
		"renameNew": func(f host.FS, r string) string { return said(f.RenameNew(r+from, r+to)) },
		"remove":    func(f host.FS, r string) string { return said(f.Remove(r + p)) },
		"rmdir":     func(f host.FS, r string) string { return said(f.Rmdir(r + p)) },
		// Which failure comes first depends on the order of a folder's names.
		"removeAll": func(f host.FS, r string) string { return said(f.RemoveAll(r+p) == nil) },
		"chmod":     func(f host.FS, r string) string { return said(f.Chmod(r+p, perm)) },
		"chown":     func(f host.FS, r string) string { return said(f.Lchown(r+p, uid, gid)) },
		"touch":     func(f host.FS, r string) string { return said(f.SetTimes(r+p, nil, true)) },
		"setTime":   func(f host.FS, r string) string { return said(f.SetModTime(r+p, time.Unix(int64(perm), 0))) },
		"xattr":     func(f host.FS, r string) string { return said(f.Xattr(r+p, name)) },
		"setXattr":  func(f host.FS, r string) string { return said(f.SetXattr(r+p, name, list)) },
		"dropXattr": func(f host.FS, r string) string { return said(f.RemoveXattr(r+p, name)) },
		"list":      func(f host.FS, r string) string { return listed(f, r+p) },
		"open":      open,
		"write":     func(f host.FS, r string) string { return said(f.WriteFile(r+p, []byte(q), fs.FileMode(perm))) },
	}
	kind := rapid.SampledFrom(sortedKeys(primitives)).Draw(t, "primitive")
	t.Logf("do %s: %.20s %.20s %o %s %d:%d %s", kind, p, q, perm, name, uid, gid, target)
	return primitives[kind]
}

func drawOpen(t *rapid.T, path string, perm uint32) primitive {
	flag := rapid.SampledFrom([]int{os.O_RDONLY, os.O_WRONLY, os.O_RDWR}).Draw(t, "access") | rapid.SampledFrom([]int{
		0, os.O_CREATE, os.O_CREATE | os.O_EXCL, os.O_TRUNC, os.O_CREATE | os.O_APPEND, syscall.O_NOFOLLOW, syscall.O_DIRECTORY,
	}).Draw(t, "flag")
	offset := rapid.Int64Range(0, 12).Draw(t, "offset")
	return func(fsys host.FS, root string) string {
		file, err := fsys.OpenFile(root+path, flag, fs.FileMode(perm))
		if err != nil {
			return said(err)
		}
		answers := said(file.Seek(offset, io.SeekStart)) + said(file.Write([]byte("xyz"))) + described(file.Stat())
		answers += said(file.Seek(1, io.SeekStart)) + said(io.ReadAll(file))
		if offset%2 == 1 {
			answers += said(file.Truncate(offset))
		}
		return answers + said(file.Close())
	}
}

func listed(fsys host.FS, path string) string {
	entries, err := fsys.ReadDir(path)
	text := said(err)
	for _, entry := range entries {
		text += said(entry.Name(), entry.Type())
	}
	return text
}

// surveyed describes all below a root that this user can see. Each file names the first that is the same one.
func surveyed(fsys host.FS, root string) (lines []string) {
	var seen []fs.FileInfo
	_ = fsys.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		info, err := fsys.Lstat(path)
		seen = append(seen, info)
		line := said(path, described(info, err), slices.IndexFunc(seen, func(other fs.FileInfo) bool { return host.SameFile(info, other) }))
		line += said(fsys.Readlink(path)) + said(fsys.ReadFile(path))
		names, _ := fsys.XattrNames(path)
		slices.Sort(names)
		for _, name := range names {
			line += name + said(fsys.Xattr(path, name))
		}
		lines = append(lines, strings.ReplaceAll(line, root, ""))
		return nil
	})
	return lines
}

func plant(t require.TestingT, root string) {
	require.NoError(t, errors.Join(
		os.MkdirAll(root+"/d/e", 0o755), os.WriteFile(root+"/f", []byte("top file"), 0o644), os.WriteFile(root+"/d/f", []byte("inner"), 0o600),
		os.Link(root+"/f", root+"/d/h"), os.Symlink("d/e", root+"/l"),
	))
}

func removePlanted(root string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(root)
}

func TestTheShadowAnswersAsTheDiskDoes(t *testing.T) {
	base := t.TempDir()
	if os.Getenv("SHADOW_TEST_FOLDER") != "" {
		base = os.Getenv("SHADOW_TEST_FOLDER")
	}
	disk := host.Real().FS
	rapid.Check(t, func(t *rapid.T) {
		real, twin := base+"/real", base+"/twin"
		if os.Getenv("SHADOW_TEST_FOLDER") == "" {
			defer removePlanted(real)
			defer removePlanted(twin)
		} else {
			real, twin = claimPlanted(t, base)
		}
		plant(t, real)
		plant(t, twin)
		untouched := surveyed(disk, twin)
		m := newTestMachine()
		for range rapid.IntRange(1, 8).Draw(t, "requests") {
			if rapid.Bool().Draw(t, "another agent") {
				m.newAgent()
			}
			verdict := m.request(t, func(fsys host.FS, _ host.Forecast) {
				for range rapid.IntRange(1, 12).Draw(t, "primitives") {
					do := drawPrimitive(t)
					want, got := strings.ReplaceAll(do(disk, real), real, ""), strings.ReplaceAll(do(fsys, twin), twin, "")
					skipIfUnknown(t, fsys)
					require.Equal(t, want, got)
				}
			})
			require.NotEqual(t, event.Unknown, verdict.Certainty, verdict.Reason)
			checkTotals(t, m.agent.tree)
		}
		m.newAgent()
		m.request(t, func(fsys host.FS, _ host.Forecast) {
			got := surveyed(fsys, twin)
			skipIfUnknown(t, fsys)
			require.Equal(t, surveyed(disk, real), got)
		})
		require.Equal(t, untouched, surveyed(disk, twin))
	})
}

// checkTotals counts a tree afresh.
func checkTotals(t *rapid.T, kept *tree) {
	fresh := newTree()
	for id, n := range kept.nodes {
		fresh.setNode(id, n)
	}
	for id, c := range kept.contents {
		fresh.setContent(id, c)
	}
	require.Equal(t, fresh.totals.carried, kept.totals.carried)
	require.Equal(t, fresh.totals.nodesIn, kept.totals.nodesIn)
	for device, taken := range kept.totals.room {
		require.Equal(t, fresh.totals.room[device], taken)
	}
}

// skipIfUnknown ends a case in which the shadow lets an unprivileged user read what the disk does not. Root has no such case.
func skipIfUnknown(t *rapid.T, fsys host.FS) {
	if verdict := fsys.Files.(*files).view.verdict; verdict.Certainty == event.Unknown && os.Geteuid() != 0 {
		t.Skip(verdict.Reason)
	}
}

// claimPlanted takes the next pair of roots that root has prepared with files of other users.
func claimPlanted(t *rapid.T, base string) (real, twin string) {
	free, err := filepath.Glob(base + "/free*")
	require.NoError(t, err)
	require.NotEmpty(t, free)
	taken := strings.Replace(free[0], "/free", "/taken", 1)
	require.NoError(t, os.Rename(free[0], taken))
	return taken + "/real", taken + "/twin"
}

func TestTheShadowAnswersAsTheDiskDoesToAnUnprivilegedUser(t *testing.T) {
	if os.Geteuid() != 0 || !userIDs().has(otherUser) {
		t.Skip("needs root, to become another user")
	}
	const cases = 100
	base := t.TempDir()
	require.NoError(t, errors.Join(os.Chmod(filepath.Dir(base), 0o755), os.Chown(base, testUser, testUser)))
	for i := range 3 * cases {
		for _, side := range []string{"real", "twin"} {
			root := fmt.Sprintf("%s/free%d/%s", base, i, side)
			require.NoError(t, errors.Join(
				os.MkdirAll(root+"/a", 0o755), os.Chown(root, testUser, testUser), os.WriteFile(root+"/a/f", []byte("another's"), 0o644),
				os.Chown(root+"/a", otherUser, testGroup), syscall.Chmod(root+"/a", []uint32{0o755, 0o1777, 0o2770}[i%3]),
				os.Chown(root+"/a/f", otherUser, testGroup), syscall.Chmod(root+"/a/f", []uint32{0o644, 0o4666}[i%2]),
			))
		}
	}
	program, err := os.ReadFile("/proc/self/exe")
	require.NoError(t, err)
	require.NoError(t, host.Real().FS.WriteProgram(base+"/test", program))
	require.NoError(t, os.Chmod(base+"/test", 0o755))
	child := exec.CommandContext(t.Context(), base+"/test", "-test.run=^TestTheShadowAnswersAsTheDiskDoes$", "-rapid.nofailfile",
		"-rapid.shrinktime=0s", fmt.Sprint("-rapid.checks=", cases))
	child.Dir, child.Env = base, append(os.Environ(), "SHADOW_TEST_FOLDER="+base, "TMPDIR="+base)
	child.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: testUser, Gid: testUser, Groups: []uint32{testGroup}}}
	out, err := child.CombinedOutput()
	require.NoError(t, err, string(out))
}

// testMachine stands for the controller and an agent.
type testMachine struct {
	agent   *Shadow
	preview wire.Preview
	entries []wire.Entry
}

func newTestMachine() *testMachine { return &testMachine{agent: New(host.Real())} }

// newAgent gives the next request all entries so far, those that were replaced too.
func (m *testMachine) newAgent() { m.agent, m.preview.Entries = New(host.Real()), m.entries }

func (m *testMachine) request(t require.TestingT, work func(host.FS, host.Forecast)) (verdict wire.Verdict) {
	m.preview.Step++
	result := m.agent.Run(&m.preview, func(on host.Host) *value.Map {
		work(on.FS, on.Forecast)
		return value.NewMap()
	})
	packed, _ := result.At(wire.VerdictKey).(value.Bytes)
	require.NoError(t, wire.Unpack([]byte(packed), &verdict))
	m.entries, m.preview.Entries = append(m.entries, verdict.Entries...), nil
	return verdict
}
