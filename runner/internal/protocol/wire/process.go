package wire

import "sync/atomic"

// AgentFlag starts a program as the agent when it is the first argument. The second is one of the modes.
const AgentFlag = "--hoist-agent"

// The agent's modes.
const (
	// ModeServe answers requests on stdin and stdout. Its arguments are a token, which starts
	// the line that it prints when it is ready, the folder to work in, and its Session.
	ModeServe = "serve"
	// ModeJob runs one request in the background.
	ModeJob = "job"
	// ModeTerminal runs a shell command with a controlling terminal that it does not read.
	ModeTerminal = "terminal"
	// ModeTyped runs a shell command whose input is a terminal. The first line of stdin is typed there;
	// the rest can be read from the command's stdout, which is a socket.
	ModeTyped = "typed"
)

// Ready follows the token on the agent's first line, and is followed by its Outset.
const Ready = "ready"

// SelfIsAgent is set in a program that acts as the agent when it is given AgentFlag.
var SelfIsAgent atomic.Bool
