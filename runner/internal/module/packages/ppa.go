package packages

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/machine"
)

// ppa is a personal package archive on Launchpad.
type ppa struct{ owner, name string }

func parsePPA(repo string) (ppa, bool) {
	path, ok := strings.CutPrefix(strings.TrimSpace(repo), "ppa:")
	owner, name, _ := strings.Cut(path, "/")
	return ppa{url.PathEscape(owner), url.PathEscape(cmp.Or(strings.TrimPrefix(name, "ubuntu/"), "ppa"))}, ok && owner != ""
}

func (p ppa) source(codename string) string {
	return fmt.Sprintf("deb https://ppa.launchpadcontent.net/%s/%s/ubuntu %s main", p.owner, p.name, codename)
}

func ubuntuCodename(h *machine.Host, given string) (string, error) {
	text, err := h.Read("/etc/os-release")
	fields := map[string]string{}
	for _, line := range machine.Lines(text) {
		name, content, _ := strings.Cut(line, "=")
		fields[name] = strings.Trim(content, `"'`)
	}
	codename := cmp.Or(given, fields["UBUNTU_CODENAME"], fields["VERSION_CODENAME"])
	if codename == "" && err == nil {
		err = errors.New("/etc/os-release names no release: give 'codename'")
	}
	return codename, err
}

// trust installs the archive's signing key, which Launchpad gives as a JSON string.
func (p ppa) trust(h *machine.Host, validateCerts bool) error {
	answer, err := h.Fetch(fmt.Sprintf("https://api.launchpad.net/devel/~%s/+archive/ubuntu/%s?ws.op=getSigningKeyData", p.owner, p.name), validateCerts)
	if err != nil {
		return fmt.Errorf("failed to fetch PPA information: %w", err)
	}
	parsed, _ := value.ParseJSON(answer)
	key, _ := parsed.(string)
	if !isArmored(key) {
		return fmt.Errorf("ppa:%s/%s has no signing key yet", p.owner, p.name)
	}
	return h.Write("/etc/apt/trusted.gpg.d/"+p.owner+"-ubuntu-"+p.name+".asc", key)
}
