package sshlink

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/base/prompt"
)

func confirm(ctx context.Context, question string) bool {
	if !prompt.Interactive() {
		return false
	}
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer func() { _ = tty.Close() }()
	defer prompt.TakeTerminal()()
	_, _ = fmt.Fprint(tty, question)
	answer, _ := await.Call(ctx, func() (string, error) { return bufio.NewReader(tty).ReadString('\n') })
	return strings.EqualFold(strings.TrimSpace(answer), "yes")
}

var errUnattended = errors.New("it is encrypted: add it to ssh-agent, or set ansible_private_key_passphrase")

// askpassProgram returns SSH_ASKPASS where OpenSSH would use it, or "".
func askpassProgram() string {
	require := os.Getenv("SSH_ASKPASS_REQUIRE")
	graphical := os.Getenv("DISPLAY") != "" && require != "never" && (require == "prefer" || !prompt.Interactive())
	if require == "force" || graphical {
		return os.Getenv("SSH_ASKPASS")
	}
	return ""
}

// canAsk reports whether anyone is there to answer. Under cron, a question would be a hang.
func canAsk() bool { return prompt.Interactive() || askpassProgram() != "" }

// askSecret asks through SSH_ASKPASS, or on the terminal.
func askSecret(ctx context.Context, question string) (string, error) {
	if program := askpassProgram(); program != "" {
		answer, err := exec.CommandContext(ctx, program, question).Output()
		return strings.TrimRight(string(answer), "\r\n"), err
	}
	if !prompt.Interactive() {
		return "", errUnattended
	}
	return prompt.Password(ctx, question)
}
