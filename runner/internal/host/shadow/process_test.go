package shadow

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// shapingFiles is the origin of a session that depends on some files, and on no account.
type shapingFiles []string

func (shapingFiles) Users() (login, own nss.User)       { return }
func (s shapingFiles) Paths() (files, folders []string) { return s, nil }

func (shapingFiles) SudoForNewUser(bool) (files []string, isPlain bool) { return }

func TestOnlyAChangeToWhatShapesASessionCastsDoubt(t *testing.T) {
	folder := t.TempDir()
	rules := filepath.Join(folder, "rules")
	require.NoError(t, os.WriteFile(rules, []byte("old"), 0o600))
	s := New(host.Real())
	s.StartedBy(wire.Session{Su: true}, shapingFiles{rules, filepath.Join(folder, "new/rc")})
	after := func(step int, work func(files host.FS) error) wire.Verdict {
		v := s.newView(&wire.Preview{Step: step})
		require.NoError(t, work(v.host().FS))
		v.finish()
		return s.newView(&wire.Preview{Step: step + 1}).finish()
	}

	onTheWay := after(1, func(files host.FS) error { return files.Mkdir(filepath.Join(folder, "new"), 0o700) })
	assert.Equal(t, event.Certain, onTheWay.Certainty)
	sameText := after(3, func(files host.FS) error { return files.WriteFile(rules, []byte("old"), 0o600) })
	assert.Equal(t, event.Certain, sameText.Certainty)
	newText := after(5, func(files host.FS) error { return files.WriteFile(rules, []byte("new"), 0o600) })
	assert.Equal(t, event.Assumed, newText.Certainty)
	assert.Equal(t, 5, newText.Blamed)
}

func TestBecomingAUserWhomTheShadowLacksIsUnknown(t *testing.T) {
	verdict := New(host.Real()).newView(&wire.Preview{As: "no-such-user"}).finish()
	assert.Equal(t, event.Unknown, verdict.Certainty)
}

func TestABecomeUserHasWhatSudoWouldSet(t *testing.T) {
	t.Setenv("HOME", "/root")
	ann := host.Account{"ann", "x", "1004", "100", "", "/home/ann", ""}
	process := become(host.Real().Process, ann, groupsOf(host.AccountTable{Text: "adm:x:4:bob,ann\ncrew:x:5:anna\n"}, ann))
	groups, err := process.Getgroups()
	require.NoError(t, err)
	assert.Equal(t, []int{4, 100}, groups)
	assert.Equal(t, 1004, process.Geteuid())
	assert.Subset(t, process.Environ(), []string{"HOME=/home/ann", "USER=ann", "LOGNAME=ann", "SHELL=/bin/sh"})
	assert.NotContains(t, process.Environ(), "HOME=/root")
}
