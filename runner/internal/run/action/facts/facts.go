// Package facts is the controller's half of setup and gather_facts.
package facts

import (
	"slices"
	"strings"

	"hoist/runner/internal/module/facts"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

func init() {
	action.Register("setup", setup)
	action.Register("gather_facts", gather)
}

// setup tells the host which Python the python facts are about.
func setup(c *action.Context) (*action.Outcome, error) {
	// The variable may be built from the very facts that are being gathered.
	line, _ := c.Python()
	// The last word that is no option also serves "/usr/bin/env python3".
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word[0] == '-' })
	var options facts.Options
	if len(words) > 0 {
		options.Python = words[len(words)-1]
	}
	options.Candidates, _ = c.PythonCandidates()
	return action.Done(c.SendWith(c.Request, options, wire.Peer{}))
}
