package packages

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

const keyringsFolder = "/etc/apt/keyrings"

// deb822Params has the fields of the file in the order that Ansible writes them, so that a host which it managed does not change.
type deb822Params struct {
	AllowDowngrade  *bool    `arg:"allow_downgrade_to_insecure" out:"Allow-Downgrade-To-Insecure,omitempty" doc:"Keep using a repository that has stopped being signed."`
	AllowInsecure   *bool    `arg:"allow_insecure" out:"Allow-Insecure,omitempty" doc:"Use the repository although it is not signed."`
	AllowWeak       *bool    `arg:"allow_weak" out:"Allow-Weak,omitempty" doc:"Accept signatures with weak digests."`
	Architectures   []string `arg:"architectures" out:"Architectures,omitempty" doc:"The architectures to fetch lists for."`
	ByHash          *bool    `arg:"by_hash" out:"By-Hash,omitempty" doc:"Fetch lists by their hashes."`
	CheckDate       *bool    `arg:"check_date" out:"Check-Date,omitempty" doc:"Check the Release file's dates against the clock."`
	CheckValidUntil *bool    `arg:"check_valid_until" out:"Check-Valid-Until,omitempty" doc:"Refuse a Release file that has expired."`
	Components      []string `arg:"components" out:"Components,omitempty" doc:"The components, such as main."`
	DateMaxFuture   *int     `arg:"date_max_future" out:"Date-Max-Future,omitempty" doc:"Seconds by which a Release file may be ahead of the clock."`
	Enabled         *bool    `arg:"enabled" out:"Enabled,omitempty" doc:"Whether apt uses the source."`
	InReleasePath   string   `arg:"inrelease_path" out:"Inrelease-Path,omitempty" doc:"Where the InRelease file is, from its usual place."`
	Languages       []string `arg:"languages" out:"Languages,omitempty" doc:"The translations to fetch."`
	Name            string   `arg:"name,required" out:"X-Repolib-Name" doc:"The source's name, which also names its file."`
	PDiffs          *bool    `arg:"pdiffs" out:"Pdiffs,omitempty" doc:"Update lists by their differences."`
	SignedBy        string   `arg:"signed_by" out:"Signed-By,omitempty" doc:"The key: a path, a URL to download into /etc/apt/keyrings, fingerprints, or the armored key itself."`
	Suites          []string `arg:"suites" out:"Suites,omitempty" doc:"The suites, or a path that ends in a slash."`
	Targets         []string `arg:"targets" out:"Targets,omitempty" doc:"The kinds of list to fetch."`
	Trusted         *bool    `arg:"trusted" out:"Trusted,omitempty" doc:"Trust or distrust the source, whatever its signatures."`
	Types           []string `arg:"types" default:"deb" choices:"deb,deb-src" out:"Types" doc:"Binary packages, source packages, or both."`
	URIs            []string `arg:"uris" out:"URIs,omitempty" doc:"The repository's addresses."`

	State               string `arg:"state" default:"present" choices:"present,absent" doc:"Whether the file, and a key downloaded for it, should exist."`
	Mode                any    `arg:"mode" default:"0644" doc:"The file's permissions."`
	InstallPythonDebian bool   `arg:"install_python_debian" default:"false" doc:"Has no effect: hoist needs no Python library."`
}

type deb822Result struct {
	module.Result
	*fsutil.Info
	Repo        *string `out:"repo"`
	Dest        string  `out:"dest"`
	KeyFilename *string `out:"key_filename"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "deb822_repository", Summary: "Writes and removes apt sources in the deb822 format.",
		Traits: modspec.Probed,
	}, deb822Repository)
}

func deb822Repository(h *machine.Host, p *deb822Params) (*deb822Result, error) {
	slug := slugOf(p.Name)
	if slug == "" {
		return nil, fmt.Errorf("the name %q has no letter or digit to name a file with", p.Name)
	}
	result := &deb822Result{Dest: sourcesFolder + "/" + slug + ".sources"}
	keyStem := keyringsFolder + "/" + slug
	if p.State == "absent" {
		return result, removeDeb822(h, keyStem, result)
	}
	if err := p.placeKey(h, keyStem, result); err != nil {
		return nil, err
	}
	result.Repo = new(p.render())
	updated, err := h.Update(result.Dest, *result.Repo, &fsutil.Attrs{Mode: p.Mode})
	result.Changed, result.Diff = result.Changed || updated.Changed, updated.Diff
	result.Info = fsutil.Describe(h.Call, result.Dest)
	return result, err
}

// removeDeb822 removes a source, and the key that was downloaded for it unless another source names that.
func removeDeb822(h *machine.Host, keyStem string, result *deb822Result) error {
	result.KeyFilename = new(keyStem + ".gpg")
	others := slices.Concat([]string{mainSourcesFile}, h.Glob(sourcesFolder+"/*.list"), h.Glob(sourcesFolder+"/*.sources"))
	var inForce strings.Builder
	for _, path := range others {
		if path == result.Dest || h.FS.IsDir(path) {
			continue
		}
		text, err := h.Read(path)
		if err != nil {
			return err
		}
		for _, line := range machine.Lines(text) {
			inForce.WriteString(withoutSourceComment(line) + "\n")
		}
	}
	for _, path := range []string{result.Dest, keyStem + ".asc", keyStem + ".gpg"} {
		if !h.FS.Exists(path) || strings.Contains(inForce.String(), path) {
			continue
		}
		if err := h.Remove(path); err != nil {
			return err
		}
		result.Changed = true
	}
	return nil
}

func slugOf(name string) string {
	var slug []rune
	inGap := false
	for _, r := range strings.ToLower(name) {
		isGap := r == '_' || unicode.IsSpace(r)
		if isGap && !inGap {
			slug = append(slug, '-')
		} else if r == '-' || isAlphanumeric(r) {
			slug = append(slug, r)
		}
		inGap = isGap
	}
	return string(slug)
}

func (p *deb822Params) placeKey(h *machine.Host, stem string, result *deb822Result) error {
	if strings.HasPrefix(p.SignedBy, "/") && h.FS.Exists(p.SignedBy) {
		result.KeyFilename = &p.SignedBy
	}
	if address, err := url.Parse(p.SignedBy); err != nil || address.Scheme == "" {
		return nil //nolint:nilerr // what is no URL goes into the file as it is
	}
	key, err := h.Fetch(p.SignedBy, true)
	if err != nil {
		return fmt.Errorf("Could not fetch signed_by key: %w", err)
	}
	if !looksLikeKey(key) {
		return errors.New("Could not fetch signed_by key: the reply is not a whole OpenPGP public key")
	}
	p.SignedBy = stem + ".gpg"
	if isArmored(key) {
		p.SignedBy = stem + ".asc"
	}
	// apt checks signatures as a user of its own, whatever the umask was.
	if _, err := fsutil.MakeDirs(h.Call, keyringsFolder, &fsutil.Attrs{Mode: 0o755}); err != nil {
		return err
	}
	updated, err := h.Update(p.SignedBy, key, &fsutil.Attrs{Mode: 0o644})
	result.Changed, result.KeyFilename = updated.Changed, &p.SignedBy
	return err
}

func (p *deb822Params) render() string {
	var text strings.Builder
	fields, _ := value.From(p).(*value.Map)
	for name, v := range fields.Fields() {
		content := settingText(v, "yes", "no", " ")
		text.WriteString(name + ":")
		if !strings.Contains(content, "\n") {
			text.WriteString(strings.TrimRight(" "+content, " ") + "\n")
			continue
		}
		for _, line := range machine.Lines(strings.TrimSpace(content)) {
			text.WriteString("\n    " + cmp.Or(strings.TrimSpace(line), "."))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// settingText writes a value as a configuration file wants it.
func settingText(v any, yes, no, separator string) string {
	switch v {
	case true:
		return yes
	case false:
		return no
	}
	var words []string
	for _, item := range value.Listify(v) {
		words = append(words, value.Str(item))
	}
	return strings.Join(words, separator)
}
