package accounts

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type getentParams struct {
	Database string  `arg:"database,required" doc:"The database, such as passwd, group or hosts."`
	Key      *string `arg:"key" doc:"The entry to fetch. By default, all of them."`
	Service  string  `arg:"service" doc:"The one name service to ask."`
	Split    string  `arg:"split" doc:"What separates fields. By default a colon in the account databases, else blanks."`
	FailKey  bool    `arg:"fail_key" default:"true" doc:"Fail if the key is not found. Otherwise its value is null."`
}

// The statuses of getent(1).
const (
	unknownDatabase = 1 + iota
	keyNotFound
	cannotList
)

const keyNotFoundText = "One or more supplied key could not be found in the database."

func init() {
	machine.Define(modspec.Spec{
		Name: "getent", Summary: "Reads a name service database into the fact getent_DATABASE.",
		Traits: modspec.ReadsOnly | modspec.SetsFacts | modspec.Probed,
	}, getent)
}

func getent(h *machine.Host, p *getentParams) (*module.Result, error) {
	out, err := p.query(h)
	if err != nil {
		return nil, err
	}
	fact := "getent_" + p.Database
	switch {
	case out.RC == 0:
		return &module.Result{Facts: value.NewMap(fact, p.parse(out.Stdout))}, nil
	case out.RC == keyNotFound && !p.FailKey:
		return &module.Result{Msg: keyNotFoundText, Facts: value.NewMap(fact, value.NewMap(value.From(p.Key), nil))}, nil
	case out.RC == keyNotFound:
		return nil, errors.New(keyNotFoundText)
	case out.RC == unknownDatabase:
		return nil, fmt.Errorf("getent does not know the database '%s', or needs a key for it", p.Database)
	case out.RC == cannotList:
		return nil, fmt.Errorf("the database '%s' cannot be listed: give a key", p.Database)
	}
	return nil, &host.CommandError{Line: "getent " + p.Database, Output: out}
}

func (p *getentParams) isAccounts() bool {
	return slices.Contains([]string{"passwd", "shadow", "group", "gshadow"}, p.Database)
}

func (p *getentParams) query(h *machine.Host) (host.Output, error) {
	if h.Has("getent") || !p.isAccounts() {
		return h.Accounts.Getent(h.Call, host.NameQuery{Database: p.Database, Key: p.Key, Service: p.Service})
	}
	// BusyBox has no getent, and no name service but the files.
	table, err := h.Accounts.Table(h.Call, p.Database)
	if err != nil {
		return host.Output{}, err
	}
	var found []host.Account
	for _, r := range table.Entries() {
		if p.Key == nil || r.Text(host.FieldName) == *p.Key || r.Text(host.FieldID) == *p.Key && !strings.HasSuffix(p.Database, "shadow") {
			found = append(found, r)
		}
	}
	if found == nil && p.Key != nil {
		return host.Output{RC: keyNotFound}, nil
	}
	return host.Output{Stdout: tableText(found)}, nil
}

// parse maps each first field to the other fields; a key that is on several lines, to a list of those.
func (p *getentParams) parse(text string) *value.Map {
	entries, rows := value.NewMap(), map[string][]any{}
	for _, line := range machine.Lines(text) {
		fields := strings.Fields(line)
		if p.Split != "" {
			fields = strings.Split(line, p.Split)
		} else if p.isAccounts() {
			fields = strings.Split(line, ":")
		}
		if len(fields) == 0 {
			continue
		}
		key := fields[0]
		rows[key] = append(rows[key], value.Strings(fields[1:]))
		if len(rows[key]) == 1 {
			entries.Set(key, rows[key][0])
		} else {
			entries.Set(key, value.NewList(rows[key]...))
		}
	}
	return entries
}
