package host

import (
	"path/filepath"
	"strings"
)

func pacmanInstalled(c *Call, database PackageDatabase, query PackageQuery) (packages []Package, err error) {
	if query.Details {
		return pacmanDetails(c)
	}
	argv := database.command("--query", "--color=never")
	if query.Reason != "" {
		argv = append(argv, "--"+query.Reason)
	}
	out, err := c.Exec(Command{Argv: argv}.InEnglish())
	if err == nil && out.RC != 0 {
		// A query ends with 1 both when it finds nothing and when it fails. This fails only if the database cannot be read.
		_, err = c.Must(Command{Argv: database.command("--deptest")}.InEnglish())
	}
	if err != nil {
		return nil, err
	}
	for _, row := range parseTable(out.Stdout, 2) {
		packages = append(packages, Package{Name: row[0], Version: row[1]})
	}
	return packages, nil
}

// pacmanDetails reads pacman's database, because `pacman -Qi` is laid out for people.
func pacmanDetails(c *Call) (packages []Package, err error) {
	folder, err := c.Must(Command{Argv: []string{"pacman-conf", "DBPath"}}.InEnglish())
	if err != nil {
		return nil, err
	}
	files, err := c.FS.Glob(filepath.Join(strings.TrimSpace(folder.Stdout), "local/*/desc"))
	for _, file := range files {
		text, err := c.FS.ReadFile(file)
		if err != nil {
			return nil, err
		}
		fields := map[string]string{}
		for paragraph := range strings.SplitSeq(string(text), "\n\n") {
			name, content, _ := strings.Cut(paragraph, "\n")
			fields[name] = content
		}
		packages = append(packages, Package{Name: fields["%NAME%"], Version: fields["%VERSION%"], Arch: fields["%ARCH%"], Provides: fields["%PROVIDES%"]})
	}
	return packages, err
}
