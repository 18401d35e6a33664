package archives

import (
	"archive/tar"
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	. "hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/protocol/wire"
)

// tarOf packs members given as "name", "name/", "name -> target" or "name => target". A file holds its own name.
func tarOf(t *testing.T, members ...string) string {
	t.Helper()
	var data bytes.Buffer
	out := tar.NewWriter(&data)
	for _, text := range members {
		words := strings.Fields(text)
		header := &tar.Header{Name: words[0], Mode: 0o755, Uid: os.Getuid(), Gid: os.Getgid()}
		if len(words) == 3 {
			header.Linkname, header.Typeflag = words[2], map[string]byte{"->": tar.TypeSymlink, "=>": tar.TypeLink}[words[1]]
		} else if !strings.HasSuffix(text, "/") {
			header.Size = int64(len(text))
		}
		require.NoError(t, out.WriteHeader(header))
		_, err := out.Write([]byte(text[:header.Size]))
		require.NoError(t, err)
	}
	require.NoError(t, out.Close())
	return data.String()
}

func unpackArgs(root string, args Args) Args {
	args["src"], args["dest"], args["remote_src"] = root+"/a", root+"/out", true
	return args
}

func TestMembersAreSelectedAndRenamed(t *testing.T) {
	for want, args := range map[string]Args{
		"['p/', 'p/bin/x', 'p/l', 'p/h']":  {"exclude": "doc"},
		"['p/doc/y']":                      {"include": "p/doc"},
		"['p/bin/x']":                      {"extra_opts": []string{"--wildcards", "*/x"}},
		"['', 'bin/x', 'doc/y', 'l', 'h']": {"extra_opts": []string{"--strip-components", "1"}},
		"['y']":                            {"include": "p/doc", "extra_opts": []string{"--strip-components=2", "--show-stored-names"}},
		"['p/y.doc']":                      {"include": "p/doc", "extra_opts": []string{`--transform=s,\(doc\)/\(.\),\2.\1,`}},
	} {
		root := Tree(t, map[string]string{"a": tarOf(t, "p/", "p/bin/x", "p/doc/y", "p/l -> bin/x", "p/h => p/bin/x"), "out/": ""})
		args["list_files"] = true
		assert.Equal(t, want, value.Repr(Run(t, "unarchive", unpackArgs(root, args)).At("files")))
		assert.Equal(t, false, Run(t, "unarchive", args).At("changed"), want)
	}
}

func TestTheTopFolderTakesTheTasksMode(t *testing.T) {
	for member, want := range map[string][2]string{"p/f": {"755/", "700/"}, "./p/f": {"700/", "755/"}} {
		root := Tree(t, map[string]string{"a": tarOf(t, member), "out/p/": ""})
		Run(t, "unarchive", unpackArgs(root, Args{"mode": "0700"}))
		got := Snapshot(t, root)
		assert.Equal(t, want, [2]string{got["out"], got["out/p"]}, member)
	}
}

func TestContentOfTheSameSizeAndDateIsPutBack(t *testing.T) {
	root := Tree(t, map[string]string{"a": tarOf(t, "f"), "out/": ""})
	Run(t, "unarchive", unpackArgs(root, Args{}))
	info, err := os.Stat(root + "/out/f")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(root+"/out/f", []byte("g"), 0o755))
	require.NoError(t, os.Chtimes(root+"/out/f", info.ModTime(), info.ModTime()))
	assert.Equal(t, true, Run(t, "unarchive", unpackArgs(root, Args{})).At("changed"))
	assert.Equal(t, "f", Read(t, root+"/out/f"))
}

func TestNothingIsWrittenOutsideDest(t *testing.T) {
	for _, members := range [][]string{
		{"../safe/f"}, {"l -> ../safe", "l/f"}, {"l -> m", "m -> ../safe", "l/f"}, {"l -> ../safe", "h => l", "h/f"}, {"h => ../safe/f"}, {"l -> ../safe", "h => l/f"},
		{"d/", "d/x", "l -> d", "l/y", "l/../../safe/f"},
	} {
		root := Tree(t, map[string]string{"a": tarOf(t, members...), "out/": "", "safe/f": "mine"})
		Fails(t, "unarchive", unpackArgs(root, Args{"mode": "0777"}), "outside dest")
		assert.Equal(t, map[string]string{"f": "644 mine"}, Snapshot(t, root+"/safe"), members)
	}
}

func TestBadInputChangesNothing(t *testing.T) {
	whole := tarOf(t, "f", "g")
	for text, c := range map[string]struct {
		content string
		args    Args
	}{
		"unexpected EOF":          {whole[:1536], Args{}},
		"neither a zip nor a tar": {"text", Args{}},
		"not found in archive":    {whole, Args{"include": "f,z"}},
		"cut short":               {whole[:700], Args{}},
		"'--no-such-option'":      {whole, Args{"extra_opts": "--no-such-option"}},
		"which is not unpacked":   {tarOf(t, "f", "g", "h => f"), Args{"exclude": "f"}},
		"is in the way":           {tarOf(t, "e", "f", "f/g"), Args{}},
	} {
		root := Tree(t, map[string]string{"a": c.content, "out/": ""})
		Fails(t, "unarchive", unpackArgs(root, c.args), text)
		assert.Empty(t, Snapshot(t, root+"/out"))
	}
}

func TestSourceMayBeAURL(t *testing.T) {
	content := tarOf(t, "f")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(content)) }))
	defer server.Close()
	root := t.TempDir()
	request := Request("unarchive", Args{"src": server.URL + "/a.tar", "dest": root, "remote_src": true})
	request.Env = []string{"TMPDIR=" + root}
	Send(t, request)
	assert.Equal(t, map[string]string{"f": "755 f"}, Snapshot(t, root))
}

func TestWithoutTheProgramTheErrorNamesBoth(t *testing.T) {
	root := Tree(t, map[string]string{"a": tarOf(t, "f"), "out/": ""})
	request := Request("unarchive", unpackArgs(root, Args{"extra_opts": "--xattrs"}))
	request.Env = []string{"PATH=" + root}
	result := module.Run(t.Context(), request, wire.Peer{})
	assert.Contains(t, result.At("msg"), "'--xattrs'")
	assert.Contains(t, result.At("msg"), `the program "tar" is not in`)
}

func TestLinksToFoldersStayWhenDestIsTheRoot(t *testing.T) {
	root := Tree(t, map[string]string{"usr/": "", "lib": "-> usr"})
	below := strings.TrimPrefix(host.Real().FS.RealPath(root), "/")
	require.NoError(t, os.WriteFile(root+"/a", []byte(tarOf(t, below+"/lib/", below+"/lib/f")), 0o600))
	Run(t, "unarchive", Args{"src": root + "/a", "dest": "/", "remote_src": true})
	assert.Equal(t, "-> usr", Snapshot(t, root)["lib"])
	assert.FileExists(t, root+"/usr/f")
}
