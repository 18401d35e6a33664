package diag

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func write(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "play.yml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestRenderShowsThePlaceAndTheHint(t *testing.T) {
	path := write(t, "one\r\ntwo\nthree\n  four\nfive\n")
	err := Syntaxf(Pos{File: path, Line: 4, Col: 3}, "bad word").WithHint("Try another.")
	assert.Equal(t, "bad word\nOrigin: "+path+":4:3\n\n2 two\n3 three\n4   four\n    ^ column 3\n\nTry another.\n", RenderMasked(err, strings.Clone))
	assert.Equal(t, "bad word ("+path+":4:3). Try another.", Line(err))
}

func TestExcerptLeavesOutWhatItCannotShow(t *testing.T) {
	for _, text := range []string{"$ANSIBLE_VAULT;1.1;AES256\n3132\n", "\xff\xfea\x00\n\x00b", ""} {
		assert.Empty(t, excerpt(Pos{File: write(t, text), Line: 2}, strings.TrimSpace))
	}
}

func TestWrappingKeepsTheInnermostPlaceAndTheCause(t *testing.T) {
	inner := Syntaxf(Pos{File: "inner.j2", Line: 2}, "reading: %w", fs.ErrNotExist)
	outer := At(Pos{File: "play.yml", Line: 9}, fmt.Errorf("rendering: %w", inner))
	assert.Equal(t, "inner.j2", PosOf(outer).File)
	assert.ErrorIs(t, outer, fs.ErrNotExist)
	assert.Equal(t, 4, ExitCode(outer))
	assert.Equal(t, 1, ExitCode(errors.New("plain")))
	assert.NoError(t, At(Pos{File: "play.yml"}, nil))
}

func TestNearest(t *testing.T) {
	names := []string{"state", "template", "owner", "group", "ip"}
	for name, want := range map[string]string{"stat": "state", "tempalte": "template", "OWNER": "owner", "x": "", "database": "", "state": ""} {
		assert.Equal(t, want, Nearest(name, names), name)
	}
}
