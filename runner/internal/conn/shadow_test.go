package conn

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/protocol/wire"
)

// exchangeEntries sends a request for which the user's agent makes entries. It returns those that the agent was given, and its verdict.
func exchangeEntries(t *testing.T, s *shadowCopy, user shadowUser, made ...wire.Entry) (given []wire.Entry, verdict *wire.Verdict) {
	t.Helper()
	reply, err := s.run(t.Context(), user, wire.Request{Preview: &wire.Preview{}}, func(request wire.Request) (wire.Reply, error) {
		given = request.Preview.Entries
		return wire.Reply{Verdict: &wire.Verdict{Entries: made}}, nil
	})
	require.NoError(t, err)
	return given, reply.Verdict
}

func newShadowUser(name string) shadowUser {
	return shadowUser{name: name, isAdmin: name == "root", heard: new(int)}
}

func TestAShadowsContentGoesOnlyToItsReaders(t *testing.T) {
	s := newShadowCopy()
	exchangeEntries(t, s, newShadowUser("maker"), wire.Entry{Key: "/key", Data: "mode", Content: "private", Readers: []string{"reader"}})
	for name, content := range map[string]string{"root": "private", "maker": "private", "reader": "private", "other": ""} {
		given, _ := exchangeEntries(t, s, newShadowUser(name))
		want := wire.Entry{Key: "/key", Data: "mode", Content: content, Readers: []string{"reader"}, Withheld: content == ""}
		assert.Equal(t, []wire.Entry{want}, given, name)
	}
}

func TestAnAgentIsGivenOnlyTheLatestOfWhatItMissed(t *testing.T) {
	s, first, second := newShadowCopy(), newShadowUser("root"), newShadowUser("deploy")
	exchangeEntries(t, s, first, wire.Entry{Key: "a", Data: "old"})
	given, _ := exchangeEntries(t, s, first, wire.Entry{Key: "a", Data: "new"})
	assert.Empty(t, given)
	given, _ = exchangeEntries(t, s, second)
	assert.Equal(t, []wire.Entry{{Key: "a", Data: "new"}}, given)
	given, _ = exchangeEntries(t, s, second)
	assert.Empty(t, given)
}

func TestAnAgentThatSendsTooMuchOfItsShadowGivesNoResult(t *testing.T) {
	_, verdict := exchangeEntries(t, newShadowCopy(), newShadowUser("root"), wire.Entry{Key: "a", Content: strings.Repeat("x", mostOverLimit)})
	assert.Equal(t, event.Unknown, verdict.Certainty)
}
