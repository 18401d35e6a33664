package host

import (
	"context"
	"net"
	"time"
)

// asker is the part of a shadow's Network that really connects.
type asker interface {
	DialToAsk(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error)
}

// DialToAsk is Network.Dial for a connection that changes nothing at its other end. A preview makes no other.
func (c *Call) DialToAsk(network, address string, timeout time.Duration) (net.Conn, error) {
	if shadow, ok := c.Network.(asker); ok {
		return shadow.DialToAsk(c.Ctx, network, address, timeout)
	}
	return c.Network.Dial(c.Ctx, network, address, timeout)
}

// Rehearse does work on the real host behind a preview's shadow, for a program that has a dry run of its own and needs real files for it.
// Nothing guards that host: work must write only in a temporary folder, and remove it.
func (c *Call) Rehearse(program string, work func(real *Call) error) error {
	if c.Forecast.Impersonates() {
		return c.Unforeseeable("runs " + program + " as a user who does not exist yet")
	}
	if c.Shadowed(program) {
		return c.Unforeseeable("runs " + program + ", which an earlier task changes")
	}
	real := *c
	real.Host = Real()
	err := work(&real)
	for _, warning := range real.warnings {
		c.Warnf("%s", warning)
	}
	return err
}
