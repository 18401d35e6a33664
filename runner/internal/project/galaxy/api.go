package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// resolve makes a link absolute against the page that gave it.
func resolve(base, link string) string {
	page, err := url.Parse(base)
	if err == nil {
		page, err = page.Parse(link)
	}
	if err != nil {
		return link
	}
	return page.String()
}

// maxPages ends a list whose every page names another.
const maxPages = 2000

func (s *Server) unusable(cause error) error {
	return fmt.Errorf("the Galaxy server %s cannot be used: %w", redact(s.URL), cause)
}

// endpoint returns the URL of one version of the API, with a slash at its end.
func (s *Server) endpoint(ctx context.Context, version string) (string, error) {
	if s.silent != nil {
		return "", s.silent
	}
	if s.endpoints == nil {
		err := s.discover(ctx)
		if isTimeout(err) {
			s.silent = err
		}
		if err != nil {
			return "", err
		}
	}
	if s.endpoints[version] == "" {
		return "", fmt.Errorf("it has no %s API", version)
	}
	return s.endpoints[version], nil
}

// discover finds the API at the server's URL, or else under api/.
func (s *Server) discover(ctx context.Context) error {
	base := strings.TrimRight(s.URL, "/")
	first := s.readIndex(ctx, base+"/")
	if first == nil || isTimeout(first) || strings.HasSuffix(base, "/api") {
		return first
	}
	if second := s.readIndex(ctx, base+"/api/"); !isNotFound(second) {
		return second
	}
	return first
}

func (s *Server) readIndex(ctx context.Context, root string) error {
	var index struct {
		Versions map[string]string `json:"available_versions"`
	}
	if err := s.getJSON(ctx, root, &index); err != nil {
		return err
	}
	if len(index.Versions) == 0 {
		return errors.New("it lists no versions of its API")
	}
	s.endpoints = map[string]string{}
	for version, path := range index.Versions {
		s.endpoints[version] = root + strings.Trim(path, "/") + "/"
	}
	return nil
}

// listPage returns one page of a list, in either of the layouts that servers use, and the address of the next, if any.
func listPage[T any](ctx context.Context, s *Server, address string) (items []T, next string, err error) {
	var page struct {
		Data, Results []T
		Next          string
		NextLink      string `json:"next_link"`
		Links         struct{ Next string }
	}
	if err := s.getJSON(ctx, address, &page); err != nil {
		return nil, "", err
	}
	if page.Data == nil && page.Results == nil {
		return nil, "", fmt.Errorf("%s did not answer with a list", redact(address))
	}
	if link := cmp.Or(page.Links.Next, page.NextLink, page.Next); link != "" {
		next = resolve(address, link)
	}
	return append(page.Data, page.Results...), next, nil
}

// listAll follows the pages of a list. With an error, it returns what came before the page that failed.
func listAll[T any](ctx context.Context, s *Server, address string) ([]T, error) {
	var all []T
	for seen := map[string]bool{}; address != "" && !seen[address]; {
		if len(seen) == maxPages {
			return all, fmt.Errorf("%s is in a list of more than %d pages", redact(address), maxPages)
		}
		seen[address] = true
		items, next, err := listPage[T](ctx, s, address)
		if err != nil {
			return all, err
		}
		all, address = append(all, items...), next
	}
	return all, nil
}

func (s *Server) versionsURL(ctx context.Context, collection string) (string, error) {
	api, err := s.endpoint(ctx, "v3")
	return api + "collections/" + strings.Replace(collection, ".", "/", 1) + "/versions/", err
}

// collectionVersions returns none for a collection that the server lacks.
func (s *Server) collectionVersions(ctx context.Context, collection string) ([]string, error) {
	address, err := s.versionsURL(ctx, collection)
	if err != nil {
		return nil, err
	}
	entries, err := listAll[struct{ Version string }](ctx, s, address+"?limit=100")
	if isNotFound(err) && len(entries) == 0 {
		return nil, nil
	}
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	return versions, err
}

type collectionRelease struct {
	DownloadURL string `json:"download_url"`
	Artifact    struct{ SHA256 string }
	Metadata    struct{ Dependencies map[string]string }
}

func (s *Server) collectionRelease(ctx context.Context, collection, version string) (release collectionRelease, err error) {
	address, err := s.versionsURL(ctx, collection)
	if err == nil {
		err = s.getJSON(ctx, address+url.PathEscape(version)+"/", &release)
	}
	if err == nil && release.DownloadURL == "" {
		err = fmt.Errorf("%s gives no download_url for %s:%s", redact(s.URL), collection, version)
	}
	release.DownloadURL = resolve(address, release.DownloadURL)
	return release, err
}
