package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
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

// endpoint returns the URL of one version of the API, with a slash at its end. It wraps errNotFound if the server lacks that version.
func (s *Server) endpoint(ctx context.Context, version string) (string, error) {
	if s.endpoints == nil {
		if err := s.discover(ctx); err != nil {
			return "", fmt.Errorf("the Galaxy server %s cannot be used: %s", redact(s.URL), err.Error())
		}
	}
	if s.endpoints[version] == "" {
		return "", fmt.Errorf("the %s API of %s was %w", version, redact(s.URL), errNotFound)
	}
	return s.endpoints[version], nil
}

func (s *Server) discover(ctx context.Context) error {
	var failure error
	for _, suffix := range []string{"/", "/api/"} {
		root := strings.TrimSuffix(s.URL, "/") + suffix
		var index struct {
			Versions map[string]string `json:"available_versions"`
		}
		if err := s.getJSON(ctx, root, &index); failure == nil || !errors.Is(err, errNotFound) {
			failure = cmp.Or(err, errors.New("it lists no versions of its API"))
		}
		if len(index.Versions) > 0 {
			s.endpoints = map[string]string{}
			for version, path := range index.Versions {
				s.endpoints[version] = strings.TrimSuffix(resolve(root, path), "/") + "/"
			}
			return nil
		}
	}
	return failure
}

// listAll follows the pages of a list, in either of the layouts that servers use.
func listAll[T any](ctx context.Context, s *Server, address string) ([]T, error) {
	var items []T
	for seen := map[string]bool{}; !seen[address]; {
		seen[address] = true
		var page struct {
			Data, Results []T
			Next          string
			NextLink      string `json:"next_link"`
			Links         struct{ Next string }
		}
		if err := s.getJSON(ctx, address, &page); err != nil {
			return nil, err
		}
		items = slices.Concat(items, page.Data, page.Results)
		address = resolve(address, cmp.Or(page.Links.Next, page.NextLink, page.Next))
	}
	return items, nil
}

type roleRecord struct {
	ID           int
	GithubUser   string `json:"github_user"`
	GithubRepo   string `json:"github_repo"`
	GithubBranch string `json:"github_branch"`
}

type roleRelease struct {
	Name        string
	DownloadURL string `json:"download_url"`
}

// findRole returns where to download a version of owner.name, the newest if none is given.
func (s *Server) findRole(ctx context.Context, fullName, version string) (roleRelease, error) {
	dot := strings.LastIndexByte(fullName, '.')
	if dot <= 0 {
		return roleRelease{}, fmt.Errorf("%s is not a file or a URL, nor the owner.name of a role on a Galaxy server", fullName)
	}
	api, err := s.endpoint(ctx, "v1")
	if err != nil {
		return roleRelease{}, err
	}
	query := url.Values{"owner__username": {fullName[:dot]}, "name": {fullName[dot+1:]}}
	records, err := listAll[roleRecord](ctx, s, api+"roles/?"+query.Encode())
	if err != nil || len(records) == 0 {
		return roleRelease{}, cmp.Or(err, fmt.Errorf("%s was %w on %s", fullName, errNotFound, redact(s.URL)))
	}
	record := records[0]
	releases, err := listAll[roleRelease](ctx, s, fmt.Sprintf("%sroles/%d/versions/?page_size=50", api, record.ID))
	if err != nil {
		return roleRelease{}, err
	}
	release, err := record.choose(releases, version)
	if release.DownloadURL == "" {
		release.DownloadURL = fmt.Sprintf("https://github.com/%s/%s/archive/%s.tar.gz", record.GithubUser, record.GithubRepo, release.Name)
	}
	release.DownloadURL = resolve(api, release.DownloadURL)
	return release, err
}

func (r roleRecord) choose(releases []roleRelease, version string) (roleRelease, error) {
	slices.SortFunc(releases, func(a, b roleRelease) int { return compareVersions(b.Name, a.Name) })
	var names []string
	for _, release := range releases {
		if version == "" || release.Name == version {
			return release, nil
		}
		names = append(names, release.Name)
	}
	if len(releases) > 0 && version != "master" && version != r.GithubBranch {
		return roleRelease{}, fmt.Errorf("the version %s is not among those available: %s", version, strings.Join(names, ", "))
	}
	return roleRelease{Name: cmp.Or(version, r.GithubBranch, "master")}, nil
}

func (s *Server) versionsURL(ctx context.Context, collection string) (string, error) {
	api, err := s.endpoint(ctx, "v3")
	return api + "collections/" + strings.Replace(collection, ".", "/", 1) + "/versions/", err
}

// collectionVersions returns none for a collection that the server lacks.
func (s *Server) collectionVersions(ctx context.Context, collection string) ([]string, error) {
	address, err := s.versionsURL(ctx, collection)
	var entries []struct{ Version string }
	if err == nil {
		entries, err = listAll[struct{ Version string }](ctx, s, address+"?limit=100")
	}
	if errors.Is(err, errNotFound) {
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
	release.DownloadURL = resolve(address, release.DownloadURL)
	return release, err
}
