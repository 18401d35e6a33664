package machine

import (
	"errors"
	"io"
	"strings"

	"hoist/runner/internal/host/web"
)

// Fetch returns what is at a URL.
func (h *Host) Fetch(address string, validateCerts bool) (string, error) {
	if path, isFile := strings.CutPrefix(address, "file:///"); isFile {
		address = "file://" + h.Path("/"+path)
	}
	body, err := web.Open(h.Call, address, validateCerts)
	if err != nil {
		return "", err
	}
	content, err := io.ReadAll(body)
	return string(content), errors.Join(err, body.Close())
}
