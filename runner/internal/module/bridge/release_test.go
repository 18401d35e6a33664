package bridge

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/host"
)

func TestOnlyAnotherRunsLaterStampInThePastFollows(t *testing.T) {
	now := time.Now()
	own := stamp{Run: "own", Fetched: now.Add(-time.Hour)}
	assert.True(t, stamp{Run: "other", Fetched: now.Add(-time.Minute)}.follows(own))
	assert.False(t, stamp{Run: "other", Fetched: now.Add(-2 * time.Hour)}.follows(own))
	assert.False(t, stamp{Run: "other", Fetched: now.Add(time.Hour)}.follows(own))
	assert.False(t, stamp{Run: "own", Fetched: now.Add(-time.Minute)}.follows(own), "two names of one machine")
	assert.False(t, stamp{}.follows(own))
}

func makeRelease(t *testing.T) string {
	r := &hostRun{call: host.NewCall(t.Context(), host.Real()), stage: t.TempDir()}
	require.NoError(t, r.writePrivate(File{"code/production/site.pp", []byte("one")}, File{stampName, []byte(r.stage)}))
	require.NoError(t, os.Symlink("code", filepath.Join(r.stage, "link")))
	return r.stage
}

func TestReleasesDifferInAnythingButTheirStamps(t *testing.T) {
	const manifest = "/code/production/site.pp"
	for name, change := range map[string]func(release string) error{
		"nothing": func(string) error { return nil },
		"content": func(release string) error { return os.WriteFile(release+manifest, []byte("two"), 0o600) },
		"mode":    func(release string) error { return os.Chmod(release+manifest, 0o700) },
		"more":    func(release string) error { return os.Mkdir(release+"/more", 0o700) },
		"less":    func(release string) error { return os.Remove(release + manifest) },
		"link": func(release string) error {
			_ = os.Remove(release + "/link")
			return os.Symlink("data", release+"/link")
		},
	} {
		stage, current := makeRelease(t), makeRelease(t)
		require.NoError(t, change(current))
		same, err := sameRelease(host.Real().FS, stage, current)
		require.NoError(t, err)
		assert.Equal(t, name == "nothing", same, name)
	}
}

func TestAPrivateFileChangesNothingOutsideTheStage(t *testing.T) {
	current := makeRelease(t)
	r := &hostRun{call: host.NewCall(t.Context(), host.Real()), stage: t.TempDir()}
	shared := filepath.Join(current, "code/production/site.pp")
	require.NoError(t, os.Link(shared, filepath.Join(r.stage, "shared")))
	require.NoError(t, os.Symlink(filepath.Dir(shared), filepath.Join(r.stage, "out")))
	require.NoError(t, r.writePrivate(File{"shared", []byte("two")}))
	require.Error(t, r.writePrivate(File{"out/site.pp", []byte("two")}))
	require.Error(t, r.writePrivate(File{"../beside", nil}))
	for links := 1; links < 100; links++ {
		name := "out" + strings.Repeat("t", links)
		require.NoError(t, os.Symlink(name[:len(name)-1], filepath.Join(r.stage, name)))
		require.Error(t, r.writePrivate(File{name + "/site.pp", []byte("two")}), "through %d links", links)
	}
	content, err := os.ReadFile(shared)
	require.NoError(t, err)
	assert.Equal(t, "one", string(content))
}

func TestAPrivateFileFollowsALinkWithinTheStage(t *testing.T) {
	r := &hostRun{call: host.NewCall(t.Context(), host.Real()), stage: makeRelease(t)}
	require.NoError(t, r.writePrivate(File{"link/nodes/web.yaml", []byte("own")}))
	assert.FileExists(t, r.stage+"/code/nodes/web.yaml")
}
