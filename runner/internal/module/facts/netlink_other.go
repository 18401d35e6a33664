//go:build !linux

package facts

import "errors"

func readRouting() (routing, error) {
	return routing{}, errors.New("hoist gathers them on Linux alone")
}
