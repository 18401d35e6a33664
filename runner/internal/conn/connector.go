package conn

import (
	"context"
	"slices"
	"time"

	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/conn/link"
)

// connectors has a row for each way to reach a host, which Ansible calls a connection plugin.
var connectors = []connectorType{
	{resolveSSH, []string{"ssh", "smart", "paramiko", "paramiko_ssh"}},
	{resolveLocal, []string{"local"}},
}

// A connector opens the link to one host. The pool does the rest over that link: become, the agent, raw commands and renewal.
//
// Its type must be comparable. A host's sessions share a connection if their connectors are equal.
type connector interface {
	// connect returns an *UnreachableError if the host cannot be reached.
	connect(ctx context.Context, c *connection) (link.Link, error)
}

type connectorType struct {
	// resolve reads a task's settings, and does not connect. It leaves a fault in their err.
	// Its own variables start with ansible_NAME_, which keeps a host's facts from setting them.
	resolve func(s *settings) destination
	// names has its own name first, then its aliases and its full names in collections.
	names []string
}

// destination is what a connector makes of a task's settings. Only the first two fields are needed.
type destination struct {
	connector connector
	endpoint  Endpoint
	// timeout is the user's limit on connecting.
	timeout time.Duration
	// terminal says that raw commands get one.
	terminal bool
	// start is where work begins, unless the link decides that.
	start workFolder
}

func findConnector(name string) (connectorType, error) {
	for _, kind := range connectors {
		if slices.Contains(kind.names, fqcn.Short(name)) {
			return kind, nil
		}
	}
	var all []string
	for _, kind := range connectors {
		all = append(all, kind.names...)
	}
	return connectorType{}, unknownPlugin("connection", name, Names(), all)
}

// Names lists each connector's own name.
func Names() []string {
	var names []string
	for _, kind := range connectors {
		names = append(names, kind.names[0])
	}
	return names
}

// CheckConnection refuses a connection plugin that hoist lacks.
func CheckConnection(name string) error {
	_, err := findConnector(name)
	return err
}
