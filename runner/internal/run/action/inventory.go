package action

import (
	"slices"

	"hoist/runner/internal/base/value"
)

// Changes reports whether the inventory lacks the host, or any of its groups or variables.
func (added AddHost) Changes(c *Context) bool {
	if !c.inGroups(added.Name, added.Groups) {
		return true
	}
	known, _ := c.Inventory.Vars(c.Inventory.Host(added.Name), nil)
	for name, v := range added.Vars.Fields() {
		if old, ok := known.Get(name); !ok || !value.Equal(unmarked(old), unmarked(v)) {
			return true
		}
	}
	return false
}

// Changes reports whether the task's host is new to the group or to any of its parents.
func (joined JoinGroup) Changes(c *Context) bool {
	return !c.inGroups(c.Host, append([]string{joined.Group}, joined.Parents...))
}

func unmarked(v any) any {
	if unsafe, marked := v.(value.Unsafe); marked {
		return unsafe.Value
	}
	return v
}

func (c *Context) inGroups(name string, groups []string) bool {
	host := c.Inventory.Host(name)
	if host == nil {
		return false
	}
	own := c.Inventory.GroupNames(host)
	return !slices.ContainsFunc(groups, func(group string) bool { return group != "all" && !slices.Contains(own, group) })
}
