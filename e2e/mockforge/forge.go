// Package mockforge serves module releases as version 3 of the Puppet Forge's API does, for tests.
package mockforge

import (
	"cmp"
	"crypto/md5"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"sync"
)

// A Release is one version of a module.
type Release struct {
	Owner, Name, Version string
	Archive              []byte
	// Listed is the content whose checksums the API gives, if that is not Archive.
	Listed []byte
	// OnlyMD5 leaves out file_sha256, as old servers do.
	OnlyMD5 bool
	// FileURI replaces the address of the archive.
	FileURI string
}

func (r Release) module() string { return r.Owner + "-" + r.Name }

func (r Release) slug() string { return r.module() + "-" + r.Version }

// Forge is an http.Handler. Its zero value has no modules, and wants no token.
type Forge struct {
	// Token must come as "Authorization: Bearer TOKEN", if it is set.
	Token string

	mutex    sync.Mutex
	releases []Release
	requests []string
}

// Add publishes releases. The last one of a module is its current release.
func (f *Forge) Add(releases ...Release) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.releases = append(f.releases, releases...)
}

// Requests returns the paths that were asked for since the last call.
func (f *Forge) Requests() []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	paths := f.requests
	f.requests = nil
	return paths
}

func (f *Forge) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	f.mutex.Lock()
	f.requests = append(f.requests, request.URL.Path)
	releases := slices.Clone(f.releases)
	f.mutex.Unlock()
	switch {
	case request.UserAgent() == "":
		refuse(w, http.StatusBadRequest, "A User-Agent header is required")
		return
	case f.Token != "" && request.Header.Get("Authorization") != "Bearer "+f.Token:
		refuse(w, http.StatusUnauthorized, "This Forge needs a valid token")
		return
	}
	for _, release := range slices.Backward(releases) {
		switch request.URL.Path {
		case "/v3/modules/" + release.module():
			answer(w, http.StatusOK, describeModule(release, releases))
		case "/v3/releases/" + release.slug():
			answer(w, http.StatusOK, describe(release))
		case "/v3/files/" + release.slug() + ".tar.gz":
			w.Header().Set("Content-Type", "application/octet-stream")
			_, _ = w.Write(release.Archive)
		default:
			continue
		}
		return
	}
	refuse(w, http.StatusNotFound, "The requested resource could not be found")
}

type moduleJSON struct {
	URI          string        `json:"uri"`
	Slug         string        `json:"slug"`
	Name         string        `json:"name"`
	DeprecatedAt *string       `json:"deprecated_at"`
	Current      *releaseJSON  `json:"current_release,omitempty"`
	Releases     []releaseJSON `json:"releases,omitempty"`
}

type releaseJSON struct {
	URI       string     `json:"uri"`
	Slug      string     `json:"slug"`
	Module    moduleJSON `json:"module"`
	Version   string     `json:"version"`
	FileURI   string     `json:"file_uri"`
	FileSize  int        `json:"file_size"`
	MD5       string     `json:"file_md5"`
	SHA256    string     `json:"file_sha256,omitempty"`
	DeletedAt *string    `json:"deleted_at"`
}

func describe(r Release) releaseJSON {
	listed := r.Archive
	if r.Listed != nil {
		listed = r.Listed
	}
	described := releaseJSON{
		URI: "/v3/releases/" + r.slug(), Slug: r.slug(), Version: r.Version,
		Module:  moduleJSON{URI: "/v3/modules/" + r.module(), Slug: r.module(), Name: r.Name},
		FileURI: cmp.Or(r.FileURI, "/v3/files/"+r.slug()+".tar.gz"), FileSize: len(listed),
		MD5: fmt.Sprintf("%x", md5.Sum(listed)),
	}
	if !r.OnlyMD5 {
		described.SHA256 = fmt.Sprintf("%x", sha256.Sum256(listed))
	}
	return described
}

func describeModule(current Release, all []Release) moduleJSON {
	described := describe(current)
	module := described.Module
	module.Current = &described
	for _, release := range slices.Backward(all) {
		if release.module() == current.module() {
			module.Releases = append(module.Releases, describe(release))
		}
	}
	return module
}

func refuse(w http.ResponseWriter, status int, reason string) {
	answer(w, status, struct {
		Message string   `json:"message"`
		Errors  []string `json:"errors"`
	}{fmt.Sprint(status, " ", http.StatusText(status)), []string{reason}})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
