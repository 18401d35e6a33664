package task

import (
	"io"

	"hoist/runner/internal/run/action"
)

// offerReview gives an action the hooks by which it tells what it has fetched and what it sends.
func (it *item) offerReview(c *action.Context) {
	c.Fetched = func(string, string) error { return nil }
	c.Sending = func(string, func(io.Writer) error) error { return nil }
}
