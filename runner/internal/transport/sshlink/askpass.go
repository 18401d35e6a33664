package sshlink

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"syscall"
)

// askpassScript takes one line from the pipe beside it. It declines to vouch for a host key.
const askpassScript = `#!/bin/sh
case $1 in *yes/no*) exit 1 ;; esac
IFS= read -r secret <"${0%/*}/secret" && printf '%s\n' "$secret"
`

// offerSecret returns the environment in which ssh can ask for a secret until ctx ends, or nil if there is none.
// The secret waits in a named pipe in a private folder, so it is on no disk, command line or environment.
func offerSecret(ctx context.Context, folder, secret string) ([]string, error) {
	if secret == "" {
		return nil, nil
	}
	script, path := filepath.Join(folder, "askpass"), filepath.Join(folder, "secret")
	if err := cmp.Or(os.WriteFile(script, []byte(askpassScript), 0o700), syscall.Mkfifo(path, 0o600)); err != nil {
		return nil, err
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = pipe.Close() })
	go func() {
		// The pipe is kept full, and each reader takes one line.
		for err := error(nil); err == nil; {
			_, err = pipe.WriteString(secret + "\n")
		}
	}()
	return append(os.Environ(), "SSH_ASKPASS="+script, "SSH_ASKPASS_REQUIRE=force", "DISPLAY="+cmp.Or(os.Getenv("DISPLAY"), "-")), nil
}
