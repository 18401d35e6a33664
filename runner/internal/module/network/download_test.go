package network

import (
	"crypto/sha3"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/moduletest"
)

type args = moduletest.Args

const payload = "payload\n"

func site(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := payload
		switch r.URL.Path {
		case "/SUMS":
			body = fmt.Sprintf("00  other\nSHA1 (tool) = %s\n", fsutil.SHA1([]byte(payload)))
		case "/cached":
			if r.Header.Get("If-Modified-Since") != "" {
				w.WriteHeader(http.StatusNotModified)
			}
		case "/named":
			w.Header().Set("Content-Disposition", `attachment; filename="../given"`)
		case "/short":
			w.Header().Set("Content-Length", "100")
		case "/stalled":
			w.Header().Set("Content-Length", "100")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		case "/unzipped":
			w.Header().Set("Content-Encoding", "gzip")
		case "/typed":
			w.Header().Set("Content-Type", r.FormValue("type"))
			body = r.FormValue("body")
		case "/absent":
			w.WriteHeader(http.StatusNotFound)
		case "/moved":
			http.Redirect(w, r, "/echo", http.StatusFound)
		case "/echo":
			sent, _ := io.ReadAll(r.Body)
			w.Header().Set("Content-Type", "application/problem+json")
			w.Header().Set("Failed", "true")
			w.Header().Set("X-Build-Id", "42")
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "abc"})
			body = value.JSON(value.NewList(r.Header.Get("Content-Type"), string(sent)), value.JSONOptions{})
		}
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestGetURLConverges(t *testing.T) {
	base, root := site(t), moduletest.Tree(t, map[string]string{"stale": "old", "forced": "old", "dated": "old", "spool/": "", "source": payload})
	for _, task := range []args{
		{"url": base + "/tool", "dest": root + "/new", "mode": "0750", "tmp_dest": root + "/spool"},
		{"url": base + "/tool#part", "dest": root + "/stale", "checksum": "sha1:" + base + "/SUMS"},
		{"url": base + "/cached", "dest": root + "/forced", "force": true},
		{"url": base + "/cached", "dest": root + "/dated", "mode": "0600"},
		{"url": base + "/tool", "dest": root + "/sha3", "checksum": fmt.Sprintf("sha3_256:%x", sha3.Sum256([]byte(payload)))},
		{"url": base + "/named", "dest": root},
		{"url": "file://" + root + "/source", "dest": root + "/local"},
	} {
		moduletest.Converges(t, root, "get_url", task)
	}
	assert.Subset(t, moduletest.Snapshot(t, root), map[string]string{
		"new": "750 " + payload, "stale": "644 " + payload, "forced": "644 " + payload, "dated": "600 old",
	})
	assert.Equal(t, payload+payload, moduletest.Read(t, root+"/given")+moduletest.Read(t, root+"/local"))
}

func TestFailedDownloadsKeepTheOldFile(t *testing.T) {
	base, root := site(t), moduletest.Tree(t, map[string]string{"file": "old"})
	before, dest := moduletest.Snapshot(t, root), root+"/file"
	for _, name := range []string{"get_url", "uri"} {
		moduletest.Fails(t, name, args{"url": base + "/short", "dest": dest}, "sent 8 of 100 bytes")
		moduletest.Fails(t, name, args{"url": base + "/stalled", "dest": dest, "timeout": 1}, "timed out")
		moduletest.Fails(t, name, args{"url": base + "/unzipped", "dest": dest}, "says that it is gzip")
	}
	moduletest.Fails(t, "get_url", args{"url": base, "dest": dest, "backup": true, "checksum": "md5:00"}, "did not match")
	moduletest.Fails(t, "get_url", args{"url": base, "dest": dest, "checksum": "md5:xyz"}, "format is invalid")
	moduletest.Fails(t, "get_url", args{"url": base + "/x", "dest": dest, "checksum": "sha1:" + base + "/SUMS"}, "Unable to find a checksum")
	moduletest.Fails(t, "get_url", args{"url": base, "dest": root + "/no/parent"}, "does not exist")
	moduletest.Fails(t, "get_url", args{"url": "tool.bin", "dest": dest}, "unknown url type")
	assert.Equal(t, 404, moduletest.Fails(t, "get_url", args{"url": base + "/absent", "dest": dest}, "Request failed").At("status_code"))
	assert.Equal(t, before, moduletest.Snapshot(t, root))
}

func TestFindDigest(t *testing.T) {
	for _, list := range []string{"abc\n", "1  xa b\nabc *./a b\r\n", "abc\ta b", "SHA256(a b)= abc"} {
		assert.Equal(t, "abc", findDigest(list, "a%20b"), list)
	}
}

func TestURIEncodesBodies(t *testing.T) {
	echo, file := site(t)+"/echo", filepath.Join(moduletest.Tree(t, map[string]string{"a.bin": "hi"}), "a.bin")
	sent := func(task args) string {
		task["url"], task["method"] = echo, "post"
		return value.Repr(moduletest.Run(t, "uri", task).At("json"))
	}
	assert.Equal(t, `['application/json', '{"n": [1, true]}']`, sent(args{"body_format": "json", "body": args{"n": []any{1, true}}}))
	assert.Equal(t, `['application/x-www-form-urlencoded', 'q=a+b&t=x&t=y']`,
		sent(args{"body_format": "form-urlencoded", "body": []any{[]any{"q", "a b"}, []any{"t", []string{"x", "y"}}}}))
	assert.Equal(t, `['text/x', 'hi']`, sent(args{"src": file, "remote_src": true, "headers": args{"content-type": "text/x"}}))
	form := sent(args{"body_format": "form-multipart", "remote_src": true, "body": args{"note": "text", "upload": args{"filename": file}}})
	for _, piece := range []string{"multipart/form-data; boundary=", `\r\n\r\ntext\r\n`, `filename="a.bin"`, "aGk="} {
		assert.Contains(t, form, piece)
	}
	moduletest.Fails(t, "uri", args{"url": echo, "body": args{"a": 1}}, "set body_format")
	moduletest.Fails(t, "uri", args{"url": echo, "body_format": "form-multipart", "body": args{"a": 1}}, "cannot be type int")
}

func TestURIResult(t *testing.T) {
	base := site(t)
	result := moduletest.Run(t, "uri", args{"url": base + "/moved"})
	assert.Equal(t, []any{true, base + "/echo", "42", "session=abc", nil, nil},
		[]any{result.At("redirected"), result.At("url"), result.At("x_build_id"), result.At("cookies_string"), result.At("content"), result.At("failed")})
	result = moduletest.Fails(t, "uri", args{"url": base + "/moved", "method": "POST", "return_content": true}, "Status code was 302 and not [200]: HTTP Error 302: Found")
	assert.Equal(t, base+"/echo", result.At("location"))
	assert.True(t, strings.HasSuffix(value.Str(result.At("content")), payload))
	dest := filepath.Join(t.TempDir(), "saved")
	for _, changed := range []bool{true, false} {
		assert.Equal(t, changed, moduletest.Run(t, "uri", args{"url": base + "/cached", "dest": dest, "status_code": []int{200, 304}}).At("changed"))
	}
	assert.Contains(t, moduletest.Run(t, "uri", args{"url": base + "/absent", "creates": dest}).At("stdout"), "skipped")
	assert.NoError(t, os.Remove(dest))
}

func TestURIDecodesWhatItReturns(t *testing.T) {
	base := site(t)
	answering := func(kind, body string) args {
		return args{"url": base + "/typed?" + url.Values{"type": {kind}, "body": {body}}.Encode()}
	}
	assert.Equal(t, "[nan, 1]", value.Repr(moduletest.Run(t, "uri", answering("application/json", "[NaN, 1]")).At("json")))
	moduletest.Fails(t, "uri", answering("application/json; charset=us-ascii", `["é"]`), "can't decode")
	moduletest.Fails(t, "uri", answering("application/json; charset=binary", "[]"), "unknown encoding")
	script := answering("application/javascript; charset=us-ascii", "// é")
	assert.Equal(t, 200, moduletest.Run(t, "uri", script).At("status"))
	script["return_content"] = true
	moduletest.Fails(t, "uri", script, "can't decode")
}
