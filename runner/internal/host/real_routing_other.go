//go:build !linux

package host

import "errors"

func (realKernel) Routing() (Routing, error) {
	return Routing{}, errors.New("hoist gathers them on Linux alone")
}
