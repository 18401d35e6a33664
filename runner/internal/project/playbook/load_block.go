package playbook

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// nodes reads a list of tasks and blocks, less the tasks that the tags leave out.
func (l *load) nodes(v any, parent *Context, pos diag.Pos) ([]Node, error) {
	list, err := entries(v, "task", pos)
	if err != nil {
		return nil, l.recoverFrom(err)
	}
	var nodes []Node
	for i, entry := range list {
		node, err := l.node(entry, parent.child(i))
		if err != nil {
			if err = l.recoverFrom(err); err != nil {
				return nil, err
			}
			continue
		}
		switch node := node.(type) {
		case *Task:
			if node.Handler || l.Tags.Selects(node.Tags) {
				nodes = append(nodes, node)
			}
		case *Block:
			if len(node.Tasks)+len(node.Rescue)+len(node.Always) > 0 {
				nodes = append(nodes, node)
			}
		}
	}
	return nodes, nil
}

func (l *load) node(entry *value.Map, c *Context) (Node, error) {
	if entry.Has("block") || entry.Has("rescue") || entry.Has("always") {
		return l.block(entry, c)
	}
	return l.task(entry, c)
}

func (l *load) block(entry *value.Map, c *Context) (*Block, error) {
	if err := checkKeywords(entry, "Block", blockKeywords); err != nil {
		return nil, err
	}
	if !value.Truthy(entry.At("block")) && (value.Truthy(entry.At("rescue")) || value.Truthy(entry.At("always"))) {
		return nil, diag.Syntaxf(entry.Pos, "'rescue' and 'always' cannot be used without 'block'")
	}
	if c.Handler && c.inBlock {
		return nil, diag.Syntaxf(entry.Pos, "Using a block as a handler is not supported.")
	}
	c.inBlock = true
	if err := l.inherit(c, entry); err != nil {
		return nil, err
	}
	var sections [3][]Node
	for i, key := range []string{"block", "rescue", "always"} {
		var err error
		sections[i], err = l.nodes(entry.At(key), c.via(key), entry.PosOf(key))
		if err != nil {
			return nil, err
		}
	}
	return &Block{Tasks: sections[0], Rescue: sections[1], Always: sections[2]}, nil
}

// handlers reads a list of handlers and adds it to the play. Blocks and imports give their tasks, each a handler.
func (l *load) handlers(v any, c *Context, pos diag.Pos) error {
	c.Handler, c.inBlock = true, false
	nodes, err := l.nodes(v, c, pos)
	var group []*Task
	var add func(nodes []Node)
	add = func(nodes []Node) {
		for _, node := range nodes {
			switch node := node.(type) {
			case *Task:
				group = append(group, node)
				if name, plain := node.Name.(string); !plain || name == "" {
					l.noteVariation() // no later copy is sure to hide it
				}
			case *Block:
				if len(node.Rescue)+len(node.Always) > 0 {
					l.Events.Emit(&event.Warning{Pos: pos, Text: "`rescue` and `always` never run in a list of handlers."})
				}
				add(node.Tasks)
			}
		}
	}
	add(nodes)
	if group != nil {
		l.added.Handlers = append(l.added.Handlers, group)
	}
	return err
}
