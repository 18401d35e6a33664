package sshconf

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestTimes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(0, 999)
		weeks, minutes, seconds := count.Draw(t, "weeks"), count.Draw(t, "minutes"), count.Draw(t, "seconds")
		got, valid := parseTime(fmt.Sprintf("%dw%dM%d", weeks, minutes, seconds))
		assert.True(t, valid)
		assert.Equal(t, time.Duration(weeks*604800+minutes*60+seconds)*time.Second, got)
	})
	for _, word := range []string{"", "yes", "m", "1x", "-1", "1mm", "999999999w"} {
		_, valid := parseTime(word)
		assert.False(t, valid, word)
	}
}
