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

// roleServer returns the first server that serves roles. As with ansible-galaxy, no later one is asked for what it lacks.
func (in *Installer) roleServer(ctx context.Context) (*Server, error) {
	var failures []error
	for _, server := range in.Servers {
		_, err := server.endpoint(ctx, "v1")
		if err == nil {
			return server, nil
		}
		failures = append(failures, server.unusable(err))
	}
	return nil, errors.Join(failures...)
}

// findRole returns where to download a version of owner.name, the newest if none is given.
func (in *Installer) findRole(ctx context.Context, fullName, version string) (roleRelease, error) {
	dot := strings.LastIndexByte(fullName, '.')
	if dot <= 0 {
		return roleRelease{}, fmt.Errorf("%s is not a file or a URL, nor the owner.name of a role on a Galaxy server", fullName)
	}
	s, err := in.roleServer(ctx)
	if err != nil {
		return roleRelease{}, err
	}
	api := s.endpoints["v1"]
	query := url.Values{"owner__username": {fullName[:dot]}, "name": {fullName[dot+1:]}}
	records, _, err := listPage[roleRecord](ctx, s, api+"roles/?"+query.Encode())
	if err != nil || len(records) == 0 {
		return roleRelease{}, cmp.Or(err, fmt.Errorf("%s was not found on %s", fullName, redact(s.URL)))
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
