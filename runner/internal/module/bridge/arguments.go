package bridge

import (
	"path/filepath"
	"strings"

	"hoist/runner/internal/host/fsutil"
)

// settings are the arguments of every puppet apply on the release in the given folder. Packagings differ, so no path is left to a default.
func (r *hostRun) settings(release string) []string {
	arguments := []string{
		"apply", "--detailed-exitcodes", "--color=false",
		"--environmentpath=" + filepath.Join(release, codeName), "--environment=" + r.Environment,
		"--modulepath=" + strings.Join(r.moduleFolders(release), ":"),
		"--hiera_config=" + filepath.Join(release, "hiera.yaml"), "--pluginfactdest=" + filepath.Join(release, "facts"),
	}
	if r.CertName != "" {
		arguments = append(arguments, "--certname="+r.CertName)
	}
	return append(arguments, r.Options...)
}

func (r *hostRun) moduleFolders(release string) (folders []string) {
	for _, folder := range r.ModulePath {
		folders = append(folders, r.locate(release, folder))
	}
	return folders
}

// expandModulePath expands patterns against the stage. Puppet does that in environment.conf, but not on its command line.
func (r *hostRun) expandModulePath() {
	var folders []string
	for _, folder := range r.ModulePath {
		if !strings.ContainsAny(folder, "*?[") {
			folders = append(folders, folder)
			continue
		}
		for _, match := range fsutil.Glob(r.call.FS, r.locate(r.stage, folder)) {
			folders = append(folders, strings.TrimPrefix(match, r.locate(r.stage, ".")+"/"))
		}
	}
	r.ModulePath = folders
}

// locate returns the path of something that the environment names.
func (r *hostRun) locate(release, name string) string {
	if filepath.IsAbs(name) || strings.HasPrefix(name, "$") {
		return name
	}
	return filepath.Join(release, codeName, r.Environment, name)
}
