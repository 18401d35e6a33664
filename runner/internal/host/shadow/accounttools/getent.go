package accounttools

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
)

// statusNoKey is getent's for a key that no source has.
const statusNoKey = 2

// NameService answers as getent would if it saw the call's files.
type NameService struct {
	// Ask puts a question to the real getent, which sees the real files.
	Ask func(query host.NameQuery) (host.Output, error)
	// Real is the machine's own file system.
	Real host.FS
}

// Answer reports false for a question that it cannot answer for certain.
func (n NameService) Answer(c *host.Call, query host.NameQuery) (out host.Output, known bool, err error) {
	sources := sourcesOf(c.FS, query.Database)
	if query.Service != "" {
		sources = []string{query.Service}
	}
	switch query.Database {
	case host.Passwd, host.Group, host.Shadow, host.GShadow:
		return n.accounts(c, query, sources)
	case "hosts", "ahosts", "ahostsv4", "ahostsv6":
		return n.hosts(c, query, sources)
	}
	return host.Output{}, false, nil
}

// accounts goes through the sources as the C library does, with the call's file in the place of the real one.
func (n NameService) accounts(c *host.Call, query host.NameQuery, sources []string) (out host.Output, known bool, err error) {
	for _, source := range sources {
		var part host.Output
		switch {
		case isFiles(source):
			part.Stdout, err = n.fromFile(c, query)
		case isAction(source) || strings.ContainsAny(source, ": "):
			c.Assume("asks getent, whose sources of " + query.Database + " have rules of their own")
		default:
			query.Service = source
			part, err = n.Ask(query)
		}
		out.Stdout += part.Stdout
		if err != nil || query.Key != nil && out.Stdout != "" {
			return out, true, err
		}
	}
	if query.Key != nil {
		out.RC = statusNoKey
	}
	return out, true, nil
}

func (n NameService) fromFile(c *host.Call, query host.NameQuery) (string, error) {
	table, err := readTable(c.FS, query.Database)
	if errors.Is(err, fs.ErrPermission) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	if !table.isWellFormed() {
		c.Assume("asks getent, and " + table.path + " has an irregular line")
	}
	found := table.entries()
	if query.Key != nil {
		field, key := host.FieldName, *query.Key
		if id, err := strconv.ParseUint(key, 10, 32); err == nil && table.ids != nil {
			field, key = host.FieldID, strconv.FormatUint(id, 10)
		}
		found = nil
		if entry := table.find(field, key); entry != nil {
			found = []host.Account{entry}
		}
	}
	if query.Database == host.Shadow && n.holdsNewDay(found) {
		c.Varies("ansible_facts.getent_shadow")
	}
	return linesOf(found), nil
}

// holdsNewDay reports whether an entry of shadow has the day of the preview, which need not be that of the run.
func (n NameService) holdsNewDay(entries []host.Account) bool {
	real, _ := readTable(n.Real, host.Shadow)
	return slices.ContainsFunc(entries, func(entry host.Account) bool {
		return entry[host.FieldChanged] == today() && real.named(entry[host.FieldName]).Text(host.FieldChanged) != today()
	})
}
