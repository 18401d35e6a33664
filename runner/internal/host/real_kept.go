package host

import (
	"context"
	"slices"

	"hoist/runner/internal/host/keptfile"
)

var keptFile = keptfile.New()

// askKept puts a command to the `file` that is kept, if it is one for that.
func askKept(ctx context.Context, program Program) (out Output, answered bool) {
	if program.MimeOf == "" {
		if program.Reads == nil { // it may look at the host's processes, or need their files to be free
			keptFile.EndIfIdle()
		}
		return Output{}, false
	}
	options := program.Argv[:slices.Index(program.Argv, "--")]
	out.Stdout, answered = keptFile.Describe(ctx, keptfile.Program{Path: program.Path, Argv: options, Environ: program.Environ}, program.MimeOf)
	return out, answered
}
