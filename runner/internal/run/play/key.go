package play

import (
	"strconv"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// WrittenName is a play's name, or else its pattern, before it is rendered.
func WrittenName(play *playbook.Play) string {
	if value.Truthy(play.Name) {
		return value.Str(play.Name)
	}
	return value.Str(play.Hosts)
}

// Key names one of a playbook's plays for a later run. It outlasts the edits that a failure calls for, which a number or a line would not.
func Key(plays []*playbook.Play, index int) string {
	key, namesakes := WrittenName(plays[index]), 0
	for _, earlier := range plays[:index] {
		if WrittenName(earlier) == key {
			namesakes++
		}
	}
	if namesakes > 0 {
		key += " #" + strconv.Itoa(namesakes+1)
	}
	return key
}
