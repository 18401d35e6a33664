package sshlink

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"hoist/runner/internal/base/askpass"
	"hoist/runner/internal/base/prompt"
)

const passphraseQuestion = "Enter passphrase for key '"

func passphrasePrompt(key string) string { return passphraseQuestion + key + "': " }

// asker answers the questions of the system's ssh, which has no terminal, for one connection.
type asker struct {
	*Dialer
	target Target
	// waiting is set while a person is asked, and waited once one has been.
	waiting, waited atomic.Bool
	// used are the questions that got a person's passphrase. The console lock guards them.
	used []string
}

// listen returns the environment in which ssh can ask until ctx ends, or nil if there is nobody and nothing to answer.
func (a *asker) listen(ctx context.Context, folder string) ([]string, error) {
	if a.target.Password == "" && a.target.Passphrase == "" && !prompt.Interactive() && os.Getenv("SSH_ASKPASS") == "" {
		return nil, nil
	}
	return askpass.Serve(ctx, folder, func(question string) string { return a.answer(ctx, question) })
}

// answer gives a passphrase only for a key: any other prompt may be a host's. With "" it declines.
func (a *asker) answer(ctx context.Context, question string) string {
	switch {
	case strings.HasPrefix(question, passphraseQuestion) && a.target.Passphrase != "":
		return a.target.Passphrase
	case strings.HasPrefix(question, passphraseQuestion):
		return a.fromPerson(func() string { return a.passphrase(ctx, question) })
	case strings.Contains(question, "(yes/no"):
		return a.fromPerson(func() string {
			if confirm(ctx, printable(question)) {
				return "yes"
			}
			return "no"
		})
	case a.target.Password != "":
		return a.target.Password
	}
	return a.fromPerson(func() string {
		secret, _ := askSecret(ctx, printable(question)) // ssh says what it could not do without
		return secret
	})
}

// printable keeps a host's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}

func (a *asker) fromPerson(ask func() string) string {
	a.waiting.Store(true)
	defer a.waiting.Store(false)
	defer a.waited.Store(true)
	a.console.Lock()
	defer a.console.Unlock()
	return ask()
}

// passphrase asks once for all hosts.
func (a *asker) passphrase(ctx context.Context, question string) string {
	if a.passphrases[question] == "" {
		a.passphrases[question], _ = askSecret(ctx, printable(question)) // ssh says which key it could not open
	}
	a.used = append(a.used, question)
	return a.passphrases[question]
}

// forget has the next login ask again for passphrases, which may have been mistyped.
func (a *asker) forget() {
	a.console.Lock()
	defer a.console.Unlock()
	for _, question := range a.used {
		delete(a.passphrases, question)
	}
}

// timeOut cancels a login after a whole period in which no person was waited for.
func (a *asker) timeOut(ctx context.Context, period time.Duration, cancel context.CancelCauseFunc) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !a.waiting.Load() && !a.waited.Swap(false) {
			cancel(errors.New("ssh timed out while logging in"))
		}
	}
}
