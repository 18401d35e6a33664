package strptime

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	for _, c := range [][3]string{
		{"2024-2-9 1:2:3", "%Y-%m-%d %H:%M:%S", "2024-02-09T01:02:03"},
		{"MAR  1 69 12:05am", "%b %d %y %I:%M%p", "1969-03-01T00:05:00"},
		{"12.5-0030", "%S.%f%z", "1900-01-01T00:00:12.500000-00:30"},
		{"2020 53 7", "%G %V %u", "2021-01-03T00:00:00"},
		{"2024 060 100%", "%Y %j 100%%", "2024-02-29T00:00:00"},
	} {
		moment, err := Parse(c[0], c[1])
		require.NoError(t, err, c[0])
		assert.Equal(t, c[2], moment.ISO("T"))
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"2023-02-29", "%Y-%m-%d", "day is out of range"},
		{"2023x", "%Y", "unconverted data remains: x"},
		{"x", "%Y", "does not match format"},
		{"1", "%Q", "bad directive"},
		{"1", "1%", "stray %"},
		{"2021 53 1", "%G %V %u", "a week that the year has"},
	} {
		_, err := Parse(c[0], c[1])
		assert.ErrorContains(t, err, c[2])
	}
}
