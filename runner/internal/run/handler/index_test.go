package handler

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/project/playbook"
)

func TestALaterHandlerHidesOneOfItsName(t *testing.T) {
	x, labels := newIndex(), map[*playbook.Task]string{}
	add := func(label, role, name string, listen ...string) {
		handler := &playbook.Task{Context: &playbook.Context{Role: &playbook.Role{Name: role, Collection: "a.b"}}, Listen: listen}
		labels[handler] = label
		x.add(handler, name)
	}
	add("web's", "web", "restart", "all")
	add("unnamed", "web", "", "all")
	add("db's", "db", "restart", "all")
	add("unnamed too", "db", "", "all")
	for name, want := range map[string][]string{
		"restart": {"db's"}, "web : restart": {"web's"}, "a.b.web : restart": {"web's"}, "": nil, "other : restart": nil,
		"all": {"unnamed too", "db's", "unnamed"}, "web : all": {"unnamed", "web's"},
	} {
		var found []string
		for _, handler := range x.find(name) {
			found = append(found, labels[handler])
		}
		assert.Equal(t, want, found, name)
	}
}
