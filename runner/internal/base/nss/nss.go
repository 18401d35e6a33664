// Package nss looks up hosts and accounts as a new process that has the C library would.
//
// Static Go loads no module of the name service (LDAP, mDNS, systemd-resolved), goes on using /etc/hosts and
// /etc/resolv.conf for seconds after they have changed, and looks up its own user once. So this package reads the plain
// files itself, leaves to Go only the DNS that it would get right, and asks getent for the rest.
package nss

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"hoist/runner/internal/base/filestamp"
)

// service is the name service that one folder's files configure.
type service struct {
	// folder is /etc, and getentPaths are tried in turn.
	folder      string
	getentPaths []string

	switches filestamp.Cache[map[string][]string]
	hosts    filestamp.Cache[*hostsFile]
	goDNS    goResolver
}

var system = &service{folder: "/etc", getentPaths: []string{"/usr/bin/getent", "/bin/getent", "getent"}}

func (s *service) path(name string) string { return filepath.Join(s.folder, name) }

// Sources returns the words that nsswitch.conf has for a database, or nil if it has none.
func Sources(database string) []string { return system.sources(database) }

func (s *service) sources(database string) []string {
	databases, _ := s.switches.Get(s.path("nsswitch.conf"), func(text string, _ filestamp.Stamp) map[string][]string {
		databases := map[string][]string{}
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, "#")
			name, sources, _ := strings.Cut(line, ":")
			databases[strings.TrimSpace(name)] = strings.Fields(sources)
		}
		return databases
	})
	return databases[database]
}

// filesDecide reports whether an entry in the plain file is the answer, whatever other sources know.
func filesDecide(sources []string) bool {
	if len(sources) == 0 {
		return true
	}
	hasAction := len(sources) > 1 && strings.Contains(strings.ToUpper(sources[1]), "SUCCESS")
	return (sources[0] == "files" || sources[0] == "compat") && !hasAction
}

var errNoGetent = errors.New("getent cannot be asked")

// getent returns the lines that the name service has for a key. There are none if it does not know the key.
func (s *service) getent(ctx context.Context, database, key string) ([]string, error) {
	const statusNotFound = 2
	if key == "" || key[0] == '-' {
		return nil, nil
	}
	for _, program := range s.getentPaths {
		cmd := exec.CommandContext(ctx, program, database, key)
		cmd.Dir, cmd.WaitDelay = "/", time.Second
		printed, err := cmd.Output()
		exit, ran := errors.AsType[*exec.ExitError](err)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err == nil:
			return strings.FieldsFunc(string(printed), func(r rune) bool { return r == '\n' }), nil
		case ran && exit.ExitCode() == statusNotFound:
			return nil, nil
		}
	}
	return nil, errNoGetent
}
