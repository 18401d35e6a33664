package basic

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/protocol/wire"
)

type args = moduletest.Args

func TestCommandWords(t *testing.T) {
	t.Setenv("COLOUR", "sea green")
	for want, task := range map[string]args{
		"<a b><|><sea green><$UNSET_NAME>": {"cmd": `printf <%s> "a b" | $COLOUR $UNSET_NAME`},
		"<$COLOUR><7>":                     {"argv": []any{"printf", "<%s>", "$COLOUR", 7}, "expand_argument_vars": false},
		"in\n":                             {"cmd": "cat", "stdin": "in", "strip_empty_ends": false},
		"/":                                {"_raw_params": "pwd", "chdir": "/"},
	} {
		assert.Equal(t, want, moduletest.Run(t, "command", task).At("stdout"))
	}
}

func TestCommandFailures(t *testing.T) {
	result := moduletest.Fails(t, "shell", args{"cmd": "echo oops >&2; exit 3"}, "non-zero return code")
	assert.Equal(t, []any{3, true, "oops"}, []any{result.At("rc"), result.At("changed"), result.At("stderr")})
	assert.Regexp(t, `^0:00:\d\d\.\d{6}$`, result.At("delta"))
	result = moduletest.Fails(t, "command", args{"cmd": "no-such-program"}, "no-such-program")
	assert.Equal(t, []any{2, false}, []any{result.At("rc"), result.At("changed")})
	moduletest.Fails(t, "command", args{"cmd": "pwd", "chdir": "/absent"}, "/absent")
	moduletest.Fails(t, "command", args{"cmd": "echo 'open"}, "quotation")
	moduletest.Fails(t, "command", args{"cmd": " "}, "no command given")
}

func TestGuards(t *testing.T) {
	root := moduletest.Tree(t, map[string]string{"logs/old-1": "", ".hidden-7": ""})
	moduletest.Converges(t, root, "shell", args{"cmd": "echo >build-7", "chdir": root, "creates": "*-[!a-z]"})
	moduletest.Converges(t, root, "shell", args{"cmd": "rm logs/*", "chdir": root, "removes": root + "/*/old-?"})
	request := moduletest.Request("command", args{"cmd": "false"})
	request.Check = true
	assert.Equal(t, true, moduletest.Send(t, request).At("skipped"))
}

func TestLiveOutput(t *testing.T) {
	var lines []string
	module.Run(t.Context(), moduletest.Request("shell", args{"cmd": "echo a; printf b"}), wire.Peer{Output: func(line string, _ bool) { lines = append(lines, line) }})
	assert.Equal(t, []string{"a", "b"}, lines)
}

func TestScript(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	request := moduletest.Request("script", args{"cmd": "named elsewhere", "chdir": "/"})
	var err error
	request.Payload, err = wire.Pack(Script{Name: "my script", Content: []byte(`echo "$1|$2|$(pwd)"`), Arguments: `"a b" $((1 + 1))`})
	require.NoError(t, err)
	assert.Equal(t, "a b|2|/\n", moduletest.Send(t, request).At("stdout"))
	assert.Empty(t, moduletest.Snapshot(t, scratch))
	request.Args.Set("creates", "/")
	assert.Equal(t, true, moduletest.Send(t, request).At("skipped"))
}

func TestExpect(t *testing.T) {
	const asks = `sh -c 'printf "Name: "; read a; printf "Name: "; read b; printf "Sure? "; read c; echo "$a $b $c"'`
	result := moduletest.Run(t, "expect", args{"command": asks, "responses": args{"(?i)name": []string{"ann", "bob"}, `Sure\?`: "yes"}})
	assert.Equal(t, "Name: Name: Sure? ann bob yes", result.At("stdout"))
	result = moduletest.Run(t, "expect", args{"command": asks, "responses": args{"[:?] ": 1}, "echo": true})
	assert.Equal(t, "Name: 1\r\nName: 1\r\nSure? 1\r\n1 1 1", result.At("stdout"))
	moduletest.Fails(t, "expect", args{"command": asks, "responses": args{"Name": []string{"ann"}}}, "No remaining responses for 'Name'")
	assert.Nil(t, moduletest.Fails(t, "expect", args{"command": asks, "responses": args{}, "timeout": 0}, "exceeded timeout").At("rc"))
	assert.Equal(t, 1, moduletest.Fails(t, "expect", args{"command": "false", "responses": args{}}, "non-zero").At("rc"))
	assert.Equal(t, 256, moduletest.Fails(t, "expect", args{"command": " ", "responses": args{}}, "no command given").At("rc"))
}

func TestCancellingEndsTheWaitForADaemonThatKeepsPrinting(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// The loop ignores the signal, and ends when its pipe is closed.
	request := moduletest.Request("shell", args{"cmd": "(trap '' TERM; while echo more; do sleep 0.05; done) &"})
	result := module.Run(ctx, request, wire.Peer{Output: func(string, bool) { cancel() }})
	assert.Contains(t, result.At("stdout"), "more")
}
