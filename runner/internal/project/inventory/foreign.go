package inventory

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// ErrNoPlugin says that the user has no inventory plugin of a name.
var ErrNoPlugin = errors.New("no such plugin")

// Listing is hosts and groups as a plugin sees them, in the order of their first mention.
type Listing struct{ Hosts, Groups []Entry }

// Entry is a host or a group. Hosts and Children are a group's direct members.
type Entry struct {
	Name            string
	Vars            *value.Map
	Hosts, Children []string
	Priority        int
}

func (g *graph) listing() (listing Listing) {
	for _, h := range g.hosts {
		listing.Hosts = append(listing.Hosts, Entry{Name: h.Name, Vars: h.vars})
	}
	for _, in := range g.groups {
		entry := Entry{Name: in.name, Vars: in.vars, Hosts: Names(in.directHosts()), Children: in.childNames(), Priority: in.rank()}
		listing.Groups = append(listing.Groups, entry)
	}
	return listing
}

// requireForeign gives the source to the plugin that it names.
func (d *draft) requireForeign(ctx context.Context, name string) error {
	err := d.readForeign(ctx, name)
	if errors.Is(err, errDeclined) {
		return fmt.Errorf("the inventory plugin '%s' does not read %s: most go by how the file's name ends", name, d.path)
	} else if !errors.Is(err, ErrNoPlugin) {
		return err
	}
	hint := diag.Suggest(name, []string{"constructed", "generator"})
	if parts := strings.Split(name, "."); len(parts) > 2 {
		hint = "Install its collection with `hoist galaxy collection install " + parts[0] + "." + parts[1] + "`."
	}
	return diag.Errorf(diag.Pos{}, "the inventory plugin '%s' is not available", name).WithHint(hint)
}

func (d *draft) readForeign(ctx context.Context, name string) error {
	if d.options.Plugin == nil {
		return ErrNoPlugin
	}
	listing, err := d.options.Plugin(ctx, name, d.path, d.earlier.graph.listing())
	if err != nil {
		return err
	} else if listing == nil {
		return errDeclined
	}
	for _, entry := range listing.Hosts {
		h, _ := d.host(entry.Name, 0)
		h.vars.Update(entry.Vars)
	}
	for _, entry := range listing.Groups {
		d.exactGroup(entry.Name)
	}
	for _, entry := range listing.Groups {
		g := d.exactGroup(entry.Name)
		g.vars, g.priority = entry.Vars.Clone(), &entry.Priority
		for _, name := range entry.Hosts {
			h, _ := d.host(name, 0)
			g.join(h)
		}
		for _, child := range entry.Children {
			if _, err := g.adopt(d.exactGroup(child)); err != nil {
				return err
			}
		}
	}
	return nil
}
