package sshlink

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/crypto/ssh"
)

func TestTheLibrarysTextBecomesAKind(t *testing.T) {
	original := &ssh.OpenChannelError{Reason: ssh.ConnectionFailed, Message: "Connection refused"}
	err := fromLibrary(original)
	assert.ErrorIs(t, err, errPortRefused)
	assert.NotErrorIs(t, err, errNoMethodLeft)
	assert.ErrorIs(t, err, original)
	assert.EqualError(t, err, original.Error())
}

func TestStderrSaysHowLongToTryAgain(t *testing.T) {
	failure := errors.New("ssh ended")
	for stderr, want := range map[string]error{
		"root@h1: Permission denied (publickey).":  failure,
		"Host key verification failed.":            failure,
		"":                                         transientError{failure, retryRefused},
		"connect to host h1: Connection refused":   transientError{failure, retryRefused},
		"kex_exchange_identification: read: reset": transientError{failure, retryBusy},
		"No route to host":                         transientError{failure, 0},
	} {
		assert.Equal(t, want, fromStderr(failure, stderr), stderr)
	}
}
