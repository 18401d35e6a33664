package basic

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/module/basic"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

func init() { action.Register("script", script) }

// script sends the file with the request, so that the guards and the run take one round trip.
func script(c *action.Context) (*action.Outcome, error) {
	var p basic.ScriptParams
	if err := c.Spec.Decode(c.Args, &p, nil); err != nil {
		return nil, err
	}
	name, arguments, err := firstWord(strings.TrimSpace(p.FreeForm + p.Cmd))
	if err != nil {
		return nil, err
	}
	sent := basic.Script{Name: filepath.Base(name), Arguments: arguments}
	sent.Content, err = readScript(c, name, p.Decrypt)
	if err != nil {
		sent.Problem = diag.Line(err)
	}
	c.Discovery = nil // in Ansible a script needs no Python, so none is looked for
	return action.Done(c.SendWith(c.Request, sent, wire.Peer{}))
}

func readScript(c *action.Context, name string, decrypt bool) ([]byte, error) {
	path, err := c.Templar.FindFile("files", name)
	switch {
	case err != nil:
		return nil, err
	case decrypt:
		return c.Loader.ReadFile(path)
	}
	return os.ReadFile(path)
}

// firstWord unquotes a line's first word, and leaves the rest for the host's shell.
func firstWord(line string) (word, rest string, err error) {
	for end, r := range line + " " {
		if !strings.ContainsRune(" \t\n", r) {
			continue
		}
		if words, err := shell.Split(line[:end]); err == nil && len(words) == 1 {
			return words[0], strings.TrimSpace(line[end:]), nil
		}
	}
	return "", "", errors.New("the line names no script, or a quotation in its name is not closed")
}
