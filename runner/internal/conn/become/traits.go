package become

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/conn/link"
)

// maxListing bounds what is kept of a user's rules.
const maxListing = 1 << 20

// UsesSudo reports whether sudo is on the way, by itself or before su.
func (m Method) UsesSudo() bool {
	_, _, viaSudo := m.cutSudo()
	return m.Name == Sudo || viaSudo
}

// IsPlainSudo reports whether the method is sudo itself, with no flag but the usual ones.
func (m Method) IsPlainSudo() bool {
	isUnusual := func(word string) bool { return !slices.Contains([]string{Sudo, "-H", "-S", "-n"}, word) }
	return m.Name == Sudo && m.Dir == "" && !slices.ContainsFunc(m.words(), isUnusual)
}

// StartsLoginShell reports whether the user's profile is read, as under `sudo -i` and `su -`.
func (m Method) StartsLoginShell() bool {
	return m.hasFlag("--login", "il") || slices.Contains(m.words(), "-")
}

// ExpandsVariables reports whether sudo hands the command to a shell, with every character quoted but the dollar sign.
func (m Method) ExpandsVariables() bool {
	return m.UsesSudo() && (m.hasFlag("--login", "i") || m.hasFlag("--shell", "s"))
}

// SetsTimeout reports whether sudo is told to end the command after a time.
func (m Method) SetsTimeout() bool { return m.UsesSudo() && m.hasFlag("--command-timeout", "T") }

func (m Method) words() []string { return strings.Fields(m.Exe + " " + m.Flags) }

// hasFlag may take a flag's value for a flag, which costs its callers only time.
func (m Method) hasFlag(long, letters string) bool {
	return slices.ContainsFunc(m.words(), func(word string) bool {
		if strings.HasPrefix(word, "--") {
			return strings.HasPrefix(word, long)
		}
		return strings.HasPrefix(word, "-") && strings.ContainsAny(word, letters)
	})
}

// ListRules returns what `sudo -l` prints for the login user: the Defaults and rules that apply, in the syntax of sudoers.
func (m Method) ListRules(ctx context.Context, via link.Link, terminal bool) (string, error) {
	program := cmp.Or(m.Exe, Sudo)
	if sudo, _, viaSudo := m.cutSudo(); viaSudo {
		program = sudo
	}
	asking, token := Method{Name: Sudo, Password: m.Password}, NewToken()
	flags := "-n"
	if m.Password != "" {
		flags = "-S -p " + sudoPrompt(token)
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	d := &Dialogue{Said: link.Tail{Limit: maxListing}}
	line := fmt.Sprintf("%s %s -l && echo %s", program, flags, marker(token))
	if err := d.Begin(ctx, via, link.Command{Line: line, Terminal: terminal}, asking, token, abort); err != nil {
		return "", err
	}
	defer d.Close()
	return await.Call(ctx, func() (string, error) {
		_, _, err := d.Next()
		if errors.Is(err, io.EOF) {
			err = errors.New(d.Said.Explain("sudo does not list its rules"))
		}
		return d.Said.String(), err
	})
}
