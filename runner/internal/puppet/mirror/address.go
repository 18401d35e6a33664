package mirror

import (
	"errors"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// An address is where a repository is. Its password is kept apart, and off command lines.
type address struct {
	url      string
	password string
}

func parseAddress(text string) (address, error) {
	switch {
	case text == "" || strings.HasPrefix(text, "-") || strings.ContainsAny(text, "\x00\n"):
		return address{}, errors.New("this is not a repository's URL or path")
	case IsPath(text):
		// git runs in another folder. What is not here may be a name for its insteadOf.
		if _, err := os.Stat(text); err != nil {
			return address{url: text}, nil
		}
		absolute, err := filepath.Abs(text)
		return address{url: absolute}, err
	case !isHTTP(text):
		return address{url: text}, nil
	}
	parsed, err := url.Parse(text)
	if err != nil {
		return address{}, errors.New("the URL is not valid: characters such as # / ? and % in its user or password must be percent-encoded")
	}
	password, _ := parsed.User.Password()
	if password == "" {
		return address{url: text}, nil
	}
	parsed.User = url.User(parsed.User.Username())
	return address{url: parsed.String(), password: password}, nil
}

// IsPath follows git: a colon before any slash makes a URL, or host:path.
func IsPath(text string) bool {
	first, _, _ := strings.Cut(text, "/")
	return !strings.Contains(first, ":")
}

func isLocal(text string) bool { return IsPath(text) || strings.HasPrefix(text, "file://") }

func isHTTP(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// relativeTo resolves a submodule's URL, which may start with ./ or ../, against that of its repository.
func relativeTo(base, reference string) string {
	if !strings.HasPrefix(reference, "./") && !strings.HasPrefix(reference, "../") {
		return reference
	}
	if scheme, rest, found := strings.Cut(base, "://"); found {
		host, folder, _ := strings.Cut(rest, "/")
		return scheme + "://" + host + path.Join("/", folder, reference)
	}
	if IsPath(base) {
		return path.Join(base, reference)
	}
	host, folder, _ := strings.Cut(base, ":")
	return host + ":" + path.Join(folder, reference)
}
