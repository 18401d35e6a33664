package packages

import (
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// queryRPM returns the format, filled in for each package that a query finds.
func queryRPM(h *machine.Host, format string, query ...string) ([]string, error) {
	// rpm prints a sentence among the answers for each name that it does not find, and counts those in its status.
	const start, end = "\x02", "\x03"
	argv := machine.Argv{"rpm", "--query", "--queryformat", start + format + end}.With(query...)
	out, err := h.Ask(argv...)
	var answers []string
	for _, part := range strings.Split(out.Stdout, start)[1:] {
		answer, _, _ := strings.Cut(part, end)
		answers = append(answers, answer)
	}
	if err == nil && out.RC != 0 && out.Stderr != "" && answers == nil {
		err = &host.CommandError{Line: shell.Join(machine.Argv{"rpm", "--query"}.With(query...)), Output: out}
	}
	return answers, err
}
