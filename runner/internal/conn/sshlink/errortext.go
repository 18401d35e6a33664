package sshlink

import (
	"errors"
	"slices"
	"strings"
)

// Some failures come only as text: from x/crypto, from the server, or on the stderr of ssh or a ProxyCommand.
// This file gives them types, and nothing else in the package reads an error's text.

var (
	errTooManyKeys    = errors.New("the host hung up before every key was tried")
	errNoMethodLeft   = errors.New("every way to log in was tried")
	errNoKeyAlgorithm = errors.New("the host lists no signature that the key can make")
	errPortRefused    = errors.New("the jump host was refused at the port")
)

var libraryPhrases = []struct {
	phrase string
	kind   error
}{
	{"Too many authentication failures", errTooManyKeys},
	{"unable to authenticate", errNoMethodLeft},
	{"no common public key signature algorithm", errNoKeyAlgorithm},
	{"Connection refused", errPortRefused},
}

// libraryError is an error of x/crypto, with the kinds that its text shows.
type libraryError struct {
	error
	kinds []error
}

func (e libraryError) Unwrap() error      { return e.error }
func (e libraryError) Is(kind error) bool { return slices.Contains(e.kinds, kind) }

// fromLibrary returns an error of the same text, which errors.Is can tell by the sentinels above.
func fromLibrary(err error) error {
	typed := libraryError{error: err}
	for _, known := range libraryPhrases {
		if strings.Contains(err.Error(), known.phrase) {
			typed.kinds = append(typed.kinds, known.kind)
		}
	}
	return typed
}

// fromStderr marks another program's failure to connect as transient, if its words show that it is.
func fromStderr(err error, stderr string) error {
	stderr = strings.ToLower(stderr)
	switch {
	case strings.Contains(stderr, "permission denied"), strings.Contains(stderr, "verification failed"):
		return err
	case stderr == "", strings.Contains(stderr, "connection refused"):
		return transientError{err, retryRefused}
	case strings.Contains(stderr, "exchange_identification") && !strings.Contains(stderr, "unknown port"):
		return transientError{err, retryBusy}
	}
	return transientError{error: err}
}
