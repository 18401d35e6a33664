package host

import (
	"errors"
	"io/fs"
	"strings"
)

func dpkgInstalled(c *Call) ([]Package, error) {
	text, err := dpkgStatus(c)
	if err != nil {
		return nil, err
	}
	return ParseDpkgStatus(text), nil
}

// ParseDpkgStatus returns the packages in dpkg's status file that have left a file.
func ParseDpkgStatus(text string) []Package {
	packages := make([]Package, 0, strings.Count(text, "\n\n")+1)
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if p := ParseControl(paragraph); p.Name != "" && p.State != "not-installed" {
			packages = append(packages, p)
		}
	}
	return packages
}

// dpkgStatus reads dpkg's status file, which is far quicker than asking dpkg. It asks while the file lags behind
// the journal: during a run, and after one that was cut short.
func dpkgStatus(c *Call) (string, error) {
	if _, err := c.LookPath("dpkg-query"); err != nil {
		return "", errors.New("this host does not use dpkg: dpkg-query is missing")
	}
	journal, err := c.FS.ReadDir("/var/lib/dpkg/updates")
	if err != nil || len(journal) > 0 {
		out, err := c.Must(Command{Argv: []string{"dpkg-query", "--show", "--showformat=" + ControlFormat}}.InEnglish())
		return out.Stdout, err
	}
	text, err := c.FS.ReadText("/var/lib/dpkg/status")
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return text, err
}
