package host

import (
	"errors"
	"io/fs"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
)

// realAccounts works through the call's files and programs, except for Home.
type realAccounts struct{}

func (realAccounts) Table(c *Call, database string) (AccountTable, error) {
	text, err := c.FS.ReadFile("/etc/" + database)
	if errors.Is(err, fs.ErrNotExist) || database == Shadow && errors.Is(err, fs.ErrPermission) {
		err = nil
	}
	return AccountTable{Database: database, Text: string(text)}, err
}

func (realAccounts) Getent(c *Call, query NameQuery) (Output, error) {
	argv := []string{"getent"}
	if query.Service != "" {
		argv = append(argv, "-s", query.Service)
	}
	argv = append(argv, query.Database)
	if query.Key != nil {
		if strings.HasPrefix(*query.Key, "-") {
			argv = append(argv, "--")
		}
		argv = append(argv, *query.Key)
	}
	return c.Exec(Command{Argv: argv}.InEnglish().Asking(query.Files()...))
}

func (realAccounts) Home(name string) string { return pypath.AccountHome(name) }

func (realAccounts) Change(c *Call, _ AccountChange, commands ...Command) error {
	for _, command := range commands {
		if _, err := c.Must(command.InEnglish()); err != nil {
			return err
		}
	}
	return nil
}
