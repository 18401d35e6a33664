package playbook

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSelection(t *testing.T) {
	tasks := []string{"", "web", "always", "never", "never,debug"}
	for _, c := range []struct{ only, skip, want string }{
		{"", "", "|web|always"},
		{"web", "", "web|always"},
		{"debug", "", "always|never,debug"},
		{"tagged", "", "web|always"},
		{"untagged", "", "|always"},
		{"web", "always", "web"},
		{"", "tagged", ""},
		{"", "all", "always"},
	} {
		split := func(list string) []string { return strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) }
		var selected []string
		for _, tags := range tasks {
			if (Selection{Only: split(c.only), Skip: split(c.skip)}).Selects(split(tags)) {
				selected = append(selected, tags)
			}
		}
		assert.Equal(t, c.want, strings.Join(selected, "|"), "--tags %q --skip-tags %q", c.only, c.skip)
	}
}
