package keptfile

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// process is a `file` that reads names from its input, a line each. It exits at the end of that, so it cannot outlive this process.
type process struct {
	cmd     *exec.Cmd
	names   io.Writer
	answers *bufio.Reader
	// mapsRead says that the files which it has mapped are watched.
	mapsRead bool
}

func start(program Program) (*process, error) {
	cmd := &exec.Cmd{
		Path: program.Path, Args: slices.Concat(program.Argv, []string{"--no-buffer", "--files-from", "-"}), Env: program.Environ,
		Dir:         "/", // it keeps no mount busy
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	names, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &process{cmd: cmd, names: names, answers: bufio.NewReader(answers)}, nil
}

// ask takes nothing for an answer but one line with a type and a charset. After any other, the process must be ended.
func (p *process) ask(ctx context.Context, path string) (line string, answered bool) {
	defer context.AfterFunc(ctx, func() { _ = p.cmd.Process.Kill() })()
	if _, err := io.WriteString(p.names, path+"\n"); err != nil {
		return "", false
	}
	line, err := p.answers.ReadString('\n')
	kind, charset, found := strings.Cut(line, "; charset=")
	if err != nil || !found || strings.Contains(kind+charset, " ") || p.answers.Buffered() > 0 {
		return "", false
	}
	return line, true
}

func (p *process) end() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait() // it was killed
}
