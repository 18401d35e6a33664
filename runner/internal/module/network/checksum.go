package network

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/web"
)

// checksum is what a download must hash to. The zero value asks for nothing.
type checksum struct{ algorithm, digest string }

const maxChecksumList = 16 << 20

func (p *getURLParams) expected(c *host.Call) (checksum, error) {
	if p.Checksum == "" {
		return checksum{}, nil
	}
	algorithm, digest, ok := strings.Cut(p.Checksum, ":")
	if !ok {
		return checksum{}, errors.New("The checksum parameter has to be in format <algorithm>:<checksum>")
	}
	algorithm = strings.ToLower(strings.TrimSpace(algorithm))
	if _, err := fsutil.NewHash(algorithm); err != nil {
		return checksum{}, err
	}
	if strings.Contains(digest, ":/") {
		var err error
		digest, err = p.listedDigest(c, strings.TrimSpace(digest))
		if err != nil {
			return checksum{}, err
		}
	}
	digest = strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' {
			return r
		}
		return -1
	}, strings.ToLower(digest))
	if digest == "" || strings.Trim(digest, "0123456789abcdef") != "" {
		return checksum{}, errors.New("The checksum format is invalid")
	}
	return checksum{algorithm, digest}, nil
}

func (p *getURLParams) listedDigest(c *host.Call, listURL string) (string, error) {
	request := p.request(c.FS, listURL, "", p.Force)
	request.Decompress = true
	response, err := web.Do(c, request)
	if err != nil {
		return "", requestFailed(err)
	}
	defer func() { _ = response.Body.Close() }()
	list, err := io.ReadAll(io.LimitReader(response.Body, maxChecksumList))
	if response.StatusCode != http.StatusOK {
		err = errors.New(response.Summary())
	}
	if err != nil {
		return "", fmt.Errorf("Request failed for the checksums at %s: %w", listURL, err)
	}
	address, _, _ := strings.Cut(p.URL, "#")
	address, _, _ = strings.Cut(address, "?")
	name := path.Base(address)
	if digest := findDigest(string(list), name); digest != "" {
		return digest, nil
	}
	return "", fmt.Errorf("Unable to find a checksum for file '%s' in '%s'", name, listURL)
}

// findDigest reads a lone digest, or lines in the forms "DIGEST  NAME" and "SHA256 (NAME) = DIGEST".
func findDigest(list, name string) string {
	if words := strings.Fields(list); len(words) == 1 {
		return words[0]
	}
	unescaped, _ := url.PathUnescape(name)
	for line := range strings.Lines(strings.ReplaceAll(list, "\t", " ")) {
		digest, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if opening, closing := strings.Index(line, "("), strings.LastIndex(line, ")"); opening >= 0 && closing > opening {
			if sum, ok := strings.CutPrefix(strings.TrimSpace(line[closing+1:]), "="); ok {
				digest, file = strings.TrimSpace(sum), line[opening+1:closing]
			}
		}
		file = strings.TrimLeft(file, " *./")
		if file != "" && (file == name || file == unescaped) {
			return digest
		}
	}
	return ""
}
