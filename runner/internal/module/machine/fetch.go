package machine

import (
	"errors"
	"io"

	"hoist/runner/internal/host/web"
)

// Fetch returns what is at a URL.
func (h *Host) Fetch(address string, validateCerts bool) (string, error) {
	body, err := web.Open(h.Call, address, validateCerts)
	if err != nil {
		return "", err
	}
	content, err := io.ReadAll(body)
	return string(content), errors.Join(err, body.Close())
}
