package files

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	. "hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/protocol/wire"
)

func TestFileStates(t *testing.T) {
	root := Tree(t, map[string]string{"f": "x", "g": "y", "old/deep/x": "", "old/out": "-> ../keep", "keep/k": "", "empty/": "", "l": "-> g"})
	for _, args := range []Args{
		{"path": root + "/a/b", "state": "directory", "mode": "0750"},
		{"path": root + "/old", "state": "absent"},
		{"path": root + "/l", "mode": "go="},
		{"path": root + "/l", "state": "link", "src": "f"},
		{"path": root + "/empty", "state": "link", "src": "keep", "force": true},
		{"path": root + "/twin", "state": "hard", "src": root + "/f"},
		{"path": root + "/keep", "recurse": true, "mode": "u=rwX,go="},
		{"path": root + "/dated", "state": "touch", "modification_time": "202001021304.05", "access_time": "preserve"},
	} {
		Converges(t, root, "file", args)
	}
	assert.Equal(t, map[string]string{
		"a": "750/", "a/b": "750/", "f": "644 x", "twin": "644 x", "g": "600 y", "l": "-> f", "empty": "-> keep",
		"keep": "700/", "keep/k": "600 ", "dated": "644 ",
	}, Snapshot(t, root))
	info, err := os.Stat(root + "/dated")
	require.NoError(t, err)
	assert.Equal(t, "2020-01-02 13:04:05", info.ModTime().Format(time.DateTime))
}

func TestFileRefusesBeforeItChangesAnything(t *testing.T) {
	root := Tree(t, map[string]string{"f": "x", "full/x": "", "alias": "-> f"})
	before := Snapshot(t, root)
	for text, args := range map[string]Args{
		"is absent, cannot continue": {"path": root + "/none"},
		"already exists as a file":   {"path": root + "/f", "state": "directory"},
		"octal or symbolic":          {"path": root + "/d", "state": "directory", "mode": "u=q"},
		"failed to look up user":     {"path": root + "/d", "state": "directory", "owner": "no-such-user"},
		"refusing to convert from":   {"path": root + "/f", "state": "link", "src": "full"},
		"is not empty":               {"path": root + "/full", "state": "link", "src": "f", "force": true},
		"a link to itself":           {"path": root + "/f", "state": "link", "src": "alias", "force": true},
		"src file does not exist":    {"path": root + "/l", "state": "link", "src": "none"},
		"obtaining timestamp":        {"path": root + "/t", "state": "touch", "access_time": "yesterday"},
	} {
		Fails(t, "file", args, text)
	}
	assert.Equal(t, before, Snapshot(t, root))
}

func TestTheRootDirectoryIsNeverRemoved(t *testing.T) {
	for _, path := range []string{"/", "//", "/tmp/.."} {
		request := Request("file", Args{"path": path, "state": "absent"})
		request.Check = true // so that a fault here costs nothing
		assert.Contains(t, module.Run(t.Context(), request, wire.Peer{}).At("msg"), "it is the root directory")
	}
}

func TestADeviceIsNeverReplaced(t *testing.T) {
	root := Tree(t, map[string]string{"f": "x"})
	if err := fsutil.MakeNode(host.Real().FS, root+"/null", syscall.S_IFCHR|0o666, 1<<8|3); err != nil {
		t.Skip("this user cannot make a device:", err)
	}
	before := Snapshot(t, root)
	Fails(t, "copy", Args{"src": root + "/f", "dest": root + "/null", "remote_src": true}, "it is a device")
	assert.Equal(t, before, Snapshot(t, root))
}

func TestRecurseEndsAtALinkLoop(t *testing.T) {
	root := Tree(t, map[string]string{"d/up": "-> .", "d/f": ""})
	Converges(t, root, "file", Args{"path": root + "/d", "recurse": true, "mode": "o="})
}

func TestStrptime(t *testing.T) {
	for text, format := range map[string]string{
		"202403051504.00": "%Y%m%d%H%M.%S", "2024-03-05T15:04:00": "%FT%T", "Tue 5 Mar 24, 3:04 PM 1%": "%a %d %b %y, %I:%M %p 1%%",
	} {
		moment, err := strptime(text, format, time.Local)
		require.NoError(t, err)
		assert.Equal(t, "2024-03-05 15:04:00", moment.Format(time.DateTime))
	}
}

func TestStatAndSlurp(t *testing.T) {
	root := Tree(t, map[string]string{"f": "hello\n", "l": "-> f"})
	stat := func(args Args) *value.Map {
		fields, _ := Run(t, "stat", args).At("stat").(*value.Map)
		return fields
	}
	assert.Equal(t, "{'exists': False}", value.Repr(stat(Args{"path": root + "/none"})))
	assert.Equal(t, root+"/f", stat(Args{"path": root + "/l"}).At("lnk_source"))
	followed := stat(Args{"path": root + "/l", "follow": true, "checksum": "md5"})
	assert.Equal(t, "b1946ac92492d2347c6235b4d2611184", followed.At("checksum"))
	assert.Equal(t, "0644", followed.At("mode"))
	assert.Equal(t, "aGVsbG8K", Run(t, "slurp", Args{"src": root + "/f"}).At("content"))
	Fails(t, "slurp", Args{"src": root}, "is a directory")
}

func TestCopyWithinTheHost(t *testing.T) {
	root := Tree(t, map[string]string{"src/a": "a", "src/sub/b": "b", "src/l": "-> a", "merged/a": "stale", "merged/extra": ""})
	require.NoError(t, os.Chmod(root+"/src/a", 0o600))
	Converges(t, root, "copy", Args{"src": root + "/src/", "dest": root + "/merged", "remote_src": true})
	Converges(t, root, "copy", Args{"src": root + "/src/a", "dest": root + "/merged/new/", "remote_src": true, "mode": "preserve"})
	assert.Equal(t, map[string]string{
		"a": "600 a", "extra": "644 ", "l": "-> a", "sub": "755/", "sub/b": "644 b", "new": "755/", "new/a": "600 a",
	}, Snapshot(t, root+"/merged"))
	Fails(t, "copy", Args{"src": root + "/src/a", "dest": root + "/c", "remote_src": true, "checksum": "00"}, "expected checksum")
}

func TestAssemble(t *testing.T) {
	root := Tree(t, map[string]string{"parts/1.c": "one", "parts/2.c": "two\n", "parts/.3.c": "", "parts/4": "four"})
	Converges(t, root, "assemble", Args{"src": root + "/parts", "dest": root + "/all", "regexp": `\.c$`, "ignore_hidden": true, "delimiter": `#\t-`})
	assert.Equal(t, "one\n#\t-\ntwo\n", Read(t, root+"/all"))
}

func TestTempfileIsPrivate(t *testing.T) {
	result := Run(t, "tempfile", Args{"path": t.TempDir(), "state": "directory", "suffix": ".x"})
	assert.Regexp(t, `/ansible\.\w{8}\.x$`, result.At("path"))
	assert.Equal(t, "0700", result.At("mode"))
}

func TestFind(t *testing.T) {
	root := Tree(t, map[string]string{"a.log": "x\nkey=1\r\n", "b.txt": "", ".h.log": "", "d/c.log": "long enough", "d/e/f.log": "", "d/up": "-> .."})
	require.NoError(t, os.Chtimes(root+"/b.txt", time.Time{}, time.Now().AddDate(0, 0, -3)))
	for want, args := range map[string]Args{
		"a.log b.txt":             {},
		".h.log a.log":            {"patterns": "*.log", "hidden": true},
		"a.log d/c.log d/e/f.log": {"excludes": "b", "use_regex": true, "recurse": true, "follow": true},
		"a.log d/c.log":           {"recurse": true, "depth": 2, "patterns": "*.log"},
		"a.log":                   {"contains": "key=1$", "recurse": true},
		"b.txt":                   {"age": "2d"},
		"d/c.log":                 {"size": "11b", "recurse": true},
		"d d/e":                   {"file_type": "any", "mode": "0755", "recurse": true},
	} {
		args["paths"] = root
		var found []string
		for _, item := range value.Listify(Run(t, "find", args).At("files")) {
			fields, _ := item.(*value.Map)
			found = append(found, strings.TrimPrefix(value.Str(fields.At("path")), root+"/"))
		}
		assert.Equal(t, want, strings.Join(found, " "))
	}
	Fails(t, "find", Args{"paths": root, "age": "soon"}, "failed to process age")
}
