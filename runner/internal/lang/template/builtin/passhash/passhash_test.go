package passhash

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKnownHashes(t *testing.T) {
	for want, request := range map[string]Request{
		"$1$saltsalt$NuzA7WTAelpl95xgBGWN60":                                  {Scheme: "md5", Password: "correct horse", Salt: "saltsalt"},
		"$5$rounds=6000$saltsalt$mLNPMuq8whd9yKGJ1pRVC6ZP4MSOn/Ve7aZRadFPM4B": {Scheme: "sha256", Password: "correct horse", Salt: "saltsalt", Rounds: 6000},
		"$2a$05$CCCCCCCCCCCCCCCCCCCCC.E5YPO9kmyuRGyh0XouQYb4YMJKvyOeW":        {Scheme: "blowfish", Password: "U*U", Salt: "CCCCCCCCCCCCCCCCCCCCC.", Rounds: 5, Ident: "2a"},
	} {
		got, err := Hash(request)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestADefaultSaltIsRandom(t *testing.T) {
	first, err := Hash(Request{Scheme: "sha512", Rounds: 5000})
	require.NoError(t, err)
	second, err := Hash(Request{Scheme: "sha512", Rounds: 5000})
	require.NoError(t, err)
	assert.Regexp(t, `^\$6\$[./\w]{16}\$[./\w]{86}$`, first)
	assert.NotEqual(t, first, second)
}

func TestBadRequests(t *testing.T) {
	for want, request := range map[string]Request{
		"does not support":   {Scheme: "rot13"},
		"invalid characters": {Scheme: "md5", Salt: "a$b"},
		"rounds must be":     {Scheme: "sha512", Rounds: 10},
		"exactly 22":         {Scheme: "bcrypt", Salt: "short"},
	} {
		_, err := Hash(request)
		assert.ErrorContains(t, err, want)
	}
}
