package moduletest

import (
	"errors"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Dice draw the same inputs on every run.
type Dice struct{ *rand.Rand }

// NewDice returns the dice of a seed.
func NewDice(seed int) Dice { return Dice{rand.New(rand.NewPCG(uint64(seed), 0))} } //nolint:gosec // for tests

// Pick returns one of the choices.
func (d Dice) Pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// Saved joins lines as some editor would: with LF or CRLF, and perhaps with no ending on the last.
func (d Dice) Saved(lines []string) (text, ending string) {
	ending = d.Pick("\n", "\r\n")
	if len(lines) < 2 {
		return strings.Join(append(lines, ""), ending), ending
	}
	return strings.Join(lines, ending) + d.Pick(ending, ending, ""), ending
}

// Program runs a real program in a folder, and returns its output. It must succeed.
func Program(t testing.TB, folder, program string, args ...string) string {
	t.Helper()
	stdout, stderr, err := runProgram(t, folder, program, args)
	require.NoError(t, err, "%s %q: %s", program, args, stderr)
	return stdout
}

// Ask returns the lines that a real program prints, whatever its status.
func Ask(t testing.TB, program string, args ...string) []string {
	t.Helper()
	stdout, _, err := runProgram(t, "", program, args)
	if _, ran := errors.AsType[*exec.ExitError](err); !ran {
		require.NoError(t, err)
	}
	return strings.FieldsFunc(stdout, func(r rune) bool { return r == '\n' })
}

// runProgram skips the test on a machine that lacks the program.
func runProgram(t testing.TB, folder, program string, args []string) (stdout, stderr string, err error) {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stderr = folder, &complaints
	output, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		t.Skip(program + " is not installed")
	}
	return string(output), complaints.String(), err
}

// KeepsLines checks that an edited text still has the given lines, in order, and only one kind of line ending.
func KeepsLines(t testing.TB, text, ending string, kept []string) {
	t.Helper()
	lines := strings.Split(text, ending)
	require.NotContains(t, strings.Join(lines, ""), "\n", "mixed endings in %q", text)
	require.NotContains(t, strings.Join(lines, ""), "\r", "mixed endings in %q", text)
	for _, line := range lines {
		if len(kept) > 0 && line == kept[0] {
			kept = kept[1:]
		}
	}
	require.Empty(t, kept, "lines are lost from %q", text)
}
