package host

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/shell"
)

func rpmInstalled(c *Call, database PackageDatabase, query PackageQuery) (packages []Package, err error) {
	if query.Details {
		return rpmDetails(c, database)
	}
	if len(query.Names) > 0 {
		names, err := QueryRPM(c, database.Root, "%{NAME}", query.Names...)
		for _, name := range names {
			packages = append(packages, Package{Name: name})
		}
		return packages, err
	}
	labels, err := QueryRPM(c, database.Root, "%{NEVRA}", "--all")
	for _, label := range labels {
		packages = append(packages, Package{Name: parseLabel(label).Name, Label: label})
	}
	return packages, err
}

func rpmDetails(c *Call, database PackageDatabase) (packages []Package, err error) {
	const format = `%{NAME} %{VERSION} %{RELEASE} %{EPOCH} %{ARCH}\n`
	rows, err := tableOf(c, 5, slices.Concat([]string{"rpm", "-qa", "--qf", format}, rpmRoot(database.Root))...)
	for _, row := range rows {
		epoch, arch := strings.TrimPrefix(row[3], "(none)"), strings.TrimPrefix(row[4], "(none)")
		packages = append(packages, Package{Name: row[0], Version: row[1], Release: row[2], Epoch: epoch, Arch: arch})
	}
	return packages, err
}

func rpmRoot(root string) []string {
	if root == "" {
		return nil
	}
	return []string{"--root", root}
}

// QueryRPM returns the format, filled in for each package that a query finds. The root may be empty.
// Modules use it for package files and keys only: what is installed is for Packages to say.
func QueryRPM(c *Call, root, format string, query ...string) ([]string, error) {
	// rpm prints a sentence among the answers for each name that it does not find, and counts those in its status.
	const start, end = "\x02", "\x03"
	query = slices.Concat(rpmRoot(root), query)
	argv := slices.Concat([]string{"rpm", "--query", "--queryformat", start + format + end}, query)
	command := Command{Argv: argv}.InEnglish()
	if c.Previewing() {
		command = PackageDatabase{Manager: RPM, Root: root}.Question(command)
	}
	out, err := c.Exec(command)
	var answers []string
	for _, part := range strings.Split(out.Stdout, start)[1:] {
		answer, _, _ := strings.Cut(part, end)
		answers = append(answers, answer)
	}
	if err == nil && out.RC != 0 && out.Stderr != "" && answers == nil {
		err = &CommandError{Line: shell.Join(slices.Concat([]string{"rpm", "--query"}, query)), Output: out}
	}
	if err != nil || out.Stderr != "" {
		c.Assume("asks rpm without the rights of root")
	}
	return answers, err
}
