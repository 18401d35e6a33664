package files

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/protocol/wire"
)

const vaultText = "$ANSIBLE_VAULT;1.1;AES256\n00\n"

func TestSmallFilesTakeOneRoundTrip(t *testing.T) {
	f := newFixture(t, map[string]string{"files/a": "a", "files/v": vaultText, "templates/t.j2": "é {{ port }}\n", "parts/1": "1", "parts/2": vaultText, "out/": ""})
	f.converges("copy", args{"src": "a", "dest": f.root + "/out", "mode": "0600"})
	f.converges("copy", args{"src": "v", "dest": f.root + "/out/new/"})
	f.converges("copy", args{"src": "v", "dest": f.root + "/out/sealed", "decrypt": false})
	f.converges("copy", args{"content": args{"k": []any{true, nil}}, "dest": f.root + "/out/json"})
	f.converges("template", args{"src": "t.j2", "dest": f.root + "/out/t", "newline_sequence": `\r\n`, "output_encoding": "cp1252"})
	f.converges("assemble", args{"src": "parts", "dest": f.root + "/out/all", "remote_src": false})
	assert.Equal(t, map[string]string{
		"a": "600 a", "new": "755/", "new/v": "644 plain", "sealed": "644 " + vaultText, "json": `644 {"k": [true, null]}`,
		"t": "644 \xe9 80\r\n", "all": "644 1\nplain",
	}, f.snapshot("out"))
	assert.Equal(t, [2]int{6 * 4, 0}, [2]int{f.requests, f.streams})
}

func TestATreeTakesOneStream(t *testing.T) {
	f := newFixture(t, map[string]string{
		"files/site/a": "a", "files/site/d/big": strings.Repeat("x", 3*inlineSize), "files/site/e/": "", "files/site/gone": "-> none",
		"files/site/d/up": "-> ..",
	})
	f.converges("copy", args{"src": "site", "dest": f.root + "/out"})
	assert.Equal(t, f.snapshot("files"), f.snapshot("out"))
	assert.Equal(t, [2]int{4, 1}, [2]int{f.requests, f.streams})
}

func TestBadParametersFailBeforeTheHostIsAsked(t *testing.T) {
	f := newFixture(t, map[string]string{"files/banner": ""})
	for text, arguments := range map[string]args{
		"Did you mean 'mode'": {"src": "banner", "dest": "x", "mdoe": "0600"},
		"'banner'":            {"src": "baner", "dest": "x"},
		"mutually exclusive":  {"src": "banner", "content": "", "dest": "x"},
		"dest is required":    {"src": "banner"},
	} {
		assert.Contains(t, f.try("copy", arguments, false).At("msg"), text)
	}
	assert.Zero(t, f.requests)
}

func TestFetchStaysInsideDest(t *testing.T) {
	f := newFixture(t, map[string]string{"log": "one"})
	arguments := args{"src": "/../.." + f.root + "/log", "dest": "got"}
	for _, changed := range []bool{true, false} {
		result := f.try("fetch", arguments, false)
		assert.Equal(t, changed, result.At("changed"))
		assert.Equal(t, f.root+"/got/web1"+f.root+"/log", result.At("dest"))
	}
	assert.Equal(t, "one", moduletest.Read(t, f.root+"/got/web1"+f.root+"/log"))
	assert.Contains(t, f.try("fetch", args{"src": f.root + "/none", "dest": "got", "fail_on_missing": false}, false).At("msg"), "ignored")
}

func TestFetchKeepsTheOldFileIfTheNewOneIsDamaged(t *testing.T) {
	f := newFixture(t, map[string]string{"got/log": "old"})
	f.answer = func(peer wire.Peer) *value.Map {
		stream, err := peer.Create("0644")
		require.NoError(t, err)
		_, err = stream.Write([]byte("damaged"))
		require.NoError(t, err)
		require.NoError(t, stream.Close())
		return value.NewMap("checksum", "00")
	}
	assert.Equal(t, "checksum mismatch", f.try("fetch", args{"src": "/log", "dest": "got/", "flat": true}, false).At("msg"))
	assert.Equal(t, map[string]string{"log": "644 old"}, f.snapshot("got"))
}

func TestUnarchiveMissesItsSourceOnlyIfItIsNeeded(t *testing.T) {
	f := newFixture(t, map[string]string{"src/f": "x", "out/": ""})
	arguments := args{"src": "a.tar", "dest": f.root + "/out", "creates": f.root + "/out/f"}
	assert.Contains(t, f.try("unarchive", arguments, false).At("msg"), "a.tar")
	moduletest.Run(t, "archive", args{"path": f.root + "/src/", "dest": f.root + "/a.tar"})
	assert.Equal(t, true, f.try("unarchive", arguments, false).At("changed"))
	arguments["src"] = "gone.tar"
	assert.Equal(t, true, f.try("unarchive", arguments, false).At("skipped"))
}
